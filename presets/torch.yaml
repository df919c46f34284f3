# The containers that libtorch's signatures use, over PyTorch's own Tensor, dtype, device and Tag.
module: torch_cpp
headers:
  - ATen/ATen.h
  - ATen/core/Tensor.h
  - ATen/core/enum_tag.h
  - ATen/core/IListRef.h
  - torch/types.h
namespaces: [at, c10]
declarations: false
imports: torch
packages:
  torch:
    include_dirs: [include, include/torch/csrc/api/include]
    library_dirs: lib
    pybind11: include
    install: pip install torch==2.13.0
libraries: [c10, torch_cpu, torch_python]
compile_flags: -O1 # the work is done in libtorch; its headers only forward

casters:
  headers: torch/csrc/utils/pybind.h
  types:
    at::Tensor: torch.Tensor
    at::Tag: torch.Tag
    at::Generator: torch.Generator
    c10::Device: torch.device
    c10::Layout: torch.layout
    c10::MemoryFormat: torch.memory_format
    c10::ScalarType: torch.dtype
    c10::Storage: torch.UntypedStorage
    c10::Stream: torch.Stream

proxies:
  at::TensorBase: {type: at::Tensor}

counted:
  c10::intrusive_ptr_target:
    retain: c10::raw::intrusive_ptr::incref(self)
    release: c10::raw::intrusive_ptr::decref(self)

# A named container is returned as an instance of its class. So the commonest results of operators have no name
# here, and stay lists and tuples: vectors of tensors or of int64_t, and tuples of two or three tensors.
instantiate:
  TagArrayRef: c10::ArrayRef<at::Tag>
  FloatComplexArrayRef: c10::ArrayRef<c10::complex<float>>
  T_TensorTensorDoubleLong_T: std::tuple<torch::Tensor, torch::Tensor, double, int64_t>
  Scalar: c10::Scalar::Scalar(bool) # a template, unlike its constructors from other numbers
  IValueTuple: c10::ivalue::Tuple
  c10::IValue::IValue($): # from lists and tuples
    - const std::vector<at::Tensor> &
    - const std::vector<bool> &
    - const std::vector<int64_t> &
    - const std::vector<double> &
    - const std::vector<std::string> &
    - const std::tuple<at::Tensor, at::Tensor> &
    - const std::tuple<at::Tensor, at::Tensor, at::Tensor> &
    - const std::tuple<c10::IValue, c10::IValue> &
    - const std::tuple<c10::IValue, c10::IValue, c10::IValue> &
    - const std::tuple<c10::IValue, c10::IValue, c10::IValue, c10::IValue> &
  OptionalIntArrayRef: c10::OptionalArrayRef<int64_t>
  OptionalSymIntArrayRef: c10::OptionalArrayRef<c10::SymInt>
  c10::ArrayRef<$>:
    - at::Tensor
    - bool
    - c10::BFloat16
    - c10::Half
    - c10::IValue
    - c10::ScalarType
    - c10::Stream
    - c10::SymInt
    - c10::Symbol
    - c10::complex<double>
    - double
    - float
    - int16_t
    - int64_t
    - int8_t
    - int
    - size_t
    - std::optional<at::Tensor>
    - std::optional<int64_t>
    - std::pair<std::string, c10::IValue>
    - std::string
    - std::variant<std::vector<int64_t>, std::vector<std::vector<int64_t>>>
    - std::vector<int64_t>
    - uint8_t
  c10::Dict<$>:
    - std::string, at::Tensor
  c10::IListRef<$>:
    - at::Tensor
  c10::List<$>:
    - at::Tensor
    - bool
    - c10::SymInt
    - c10::complex<double>
    - double
    - int64_t
    - std::optional<at::Tensor>
  c10::SmallVector<$>:
    - c10::SymInt, 5
    - int64_t, 5
    - int64_t, 6
  ska::flat_hash_map<$>:
    - std::string, c10::IValue
  std::array<$>:
    - bool, 2
    - bool, 3
    - bool, 4
  std::deque<$>:
    - at::Tensor
  std::map<$>:
    - std::string, std::string
  std::optional<$>:
    - at::Generator
    - at::Tensor
    - bool
    - c10::ArrayRef<at::Tensor>
    - c10::ArrayRef<c10::SymInt>
    - c10::ArrayRef<double>
    - c10::ArrayRef<int64_t>
    - c10::Device
    - c10::DeviceType
    - c10::DispatchKey
    - c10::IValue
    - c10::Layout
    - c10::MemoryFormat
    - c10::Scalar
    - c10::ScalarType
    - c10::SmallVector<c10::SymInt, 5>
    - c10::SmallVector<int64_t, 5>
    - c10::Stream
    - c10::SymInt
    - double
    - float
    - int64_t
    - int8_t
    - int
    - size_t
    - std::pair<const char *, const char *>
    - std::string
    - std::string_view
    - std::tuple<at::Tensor, at::Tensor>
    - std::tuple<std::string, size_t, size_t>
    - std::vector<at::Tensor>
    - std::vector<bool>
    - std::vector<c10::SymInt>
    - std::vector<double>
    - std::vector<int64_t>
    - std::vector<size_t>
    - std::vector<std::string>
    - std::vector<std::string_view>
  std::pair<$>:
    - bool, std::variant<int, std::vector<int>>
    - const char *, const char *
    - size_t, int
    - size_t, size_t
    - std::string, c10::IValue
    - std::string_view, std::string_view
    - unsigned long long, unsigned long long
  std::set<$>:
    - std::string
  std::tuple<$>:
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor, at::Tensor, at::Tensor, at::Tensor
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor, at::Tensor, at::Tensor
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor, at::Tensor
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor, c10::SymInt, c10::SymInt, at::Tensor, at::Tensor, at::Tensor
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor, c10::SymInt, c10::SymInt
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor, int64_t
    - at::Tensor, at::Tensor, at::Tensor, at::Tensor
    - at::Tensor, at::Tensor, at::Tensor, std::vector<at::Tensor>
    - at::Tensor, std::optional<std::vector<int64_t>>, std::optional<std::vector<double>>, std::optional<bool>
    - at::Tensor, std::tuple<at::Tensor, at::Tensor>
    - at::Tensor, std::vector<at::Tensor>, std::vector<at::Tensor>
    - at::Tensor, std::vector<at::Tensor>
    - double, at::Tensor
    - double, double
    - double, int64_t
    - int64_t, int64_t, int64_t
    - int64_t, int64_t
    - size_t, size_t
    - size_t, std::optional<size_t>, std::vector<size_t>
    - std::optional<bool>, std::optional<c10::MemoryFormat>, std::optional<c10::Device>, std::optional<c10::ScalarType>, std::optional<c10::Layout>, std::optional<bool>
    - std::string, size_t, size_t
    - std::vector<at::Tensor>, at::Tensor
    - std::vector<at::Tensor>, std::vector<at::Tensor>, std::vector<at::Tensor>, std::vector<at::Tensor>, std::vector<at::Tensor>
    - std::vector<at::Tensor>, std::vector<at::Tensor>, std::vector<at::Tensor>, std::vector<at::Tensor>
    - std::vector<at::Tensor>, std::vector<at::Tensor>, std::vector<at::Tensor>
    - std::vector<int64_t>, std::vector<int64_t>
  std::unordered_map<$>:
    - std::string, bool
    - std::string, c10::IValue
    - std::string, c10::ScalarType
    - std::string, size_t
    - std::string, std::string
  std::unordered_set<$>:
    - c10::DeviceType
    - c10::Symbol
    - std::string
  std::variant<$>:
    - c10::SmallVector<c10::SymInt, 5>, at::Tensor
    - int, std::vector<int>
    - std::vector<int64_t>, std::vector<std::vector<int64_t>>
  std::vector<$>:
    - at::Tag
    - bool
    - c10::BFloat16
    - c10::Device
    - c10::Half
    - c10::IValue
    - c10::QEngine
    - c10::SymInt
    - c10::Symbol
    - c10::complex<double>
    - c10::complex<float>
    - char
    - const char *
    - double
    - float
    - int16_t
    - int8_t
    - int
    - size_t
    - std::optional<at::Tensor>
    - std::optional<c10::IValue>
    - std::optional<c10::SymInt>
    - std::optional<int64_t>
    - std::pair<std::string, c10::IValue>
    - std::string
    - std::string_view
    - std::variant<std::vector<int64_t>, std::vector<std::vector<int64_t>>>
    - std::vector<int64_t>
    - uint8_t
