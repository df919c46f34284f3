# PyTorch's C++ front end, as JavaCPP has it: modules, optimizers, data loaders, archives, autograd and TorchScript.
module: libtorch_cpp
inherit: torch
headers: [torch/torch.h, torch/script.h]
namespaces: torch

skip:
  - torch::{detail,dynamo,headeronly,profiler,torch_dispatch_mode}
  - torch::{autograd,data,jit,nn::functional,optim}::detail
  - torch::autograd::{impl,profiler}
  # Python's own Tensor has all that these do.
  - at::TensorBase
  - c10::{StorageImpl,TensorImpl}
  # A container takes any module as it is.
  - torch::nn::{AnyModule,AnyModulePlaceholder,AnyValue,NamedAnyModule}

instantiate:
  - torch::nn::Module::register_module(std::string, std::shared_ptr<torch::nn::Module>)
  - torch::nn::Module::replace_module(std::string, std::shared_ptr<torch::nn::Module>)
  - torch::nn::SequentialImpl::forward(const at::Tensor &)
  - torch::save(const std::shared_ptr<torch::nn::Module> &, std::string)
  - torch::load(const std::shared_ptr<torch::nn::Module> &, std::string)
  - torch::save(const torch::optim::Optimizer &, std::string)
  - torch::load(torch::optim::Optimizer &, std::string)
  - torch::save(const std::vector<at::Tensor> &, std::string)
  - torch::load(std::vector<at::Tensor> &, std::string)
  - data.transforms.Normalize: torch::data::transforms::Normalize<>
    data.transforms.Stack: torch::data::transforms::Stack<>
  - torch::data::datasets::MNIST::map($):
      - torch::data::transforms::Normalize<>
      - torch::data::transforms::Stack<>
  - torch::data::datasets::MapDataset<torch::data::datasets::MNIST, torch::data::transforms::Normalize<>>::map(torch::data::transforms::Stack<>)
  - torch::data::make_data_loader($, torch::data::DataLoaderOptions): &datasets
      - torch::data::datasets::MNIST
      - torch::data::datasets::MapDataset<torch::data::datasets::MNIST, torch::data::transforms::Stack<>>
      - torch::data::datasets::MapDataset<torch::data::datasets::MapDataset<torch::data::datasets::MNIST, torch::data::transforms::Normalize<>>, torch::data::transforms::Stack<>>
  - torch::data::make_data_loader($, torch::data::samplers::SequentialSampler, torch::data::DataLoaderOptions): *datasets

rules:
  torch::autograd::{backward,grad}: {release_gil: true} # the engine refuses to run with it
  torch::nn::ModuleHolder: {flatten: true}
  # Python derives from Module itself.
  torch::nn::*Impl: {overridable: false}
  torch::nn::*::forward: {callable: true}
  torch::jit::*: {deduce: false}
  torch::nn::{ModuleDict,ModuleList,ParameterList}Impl::*: {deduce: false}
  torch::nn::*::operator(): {deduce: false}
