"""PyTorch's C++ front end, compared with torch's own modules and optimizers."""

import gc
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

EXAMPLE = Path(__file__).parents[2] / "examples" / "libtorch" / "digits.py"
ROWS, LINES, IMAGES, VOLUMES = (3, 4), (2, 4, 8), (2, 4, 6, 6), (1, 4, 4, 4, 4)
ACTIVATIONS = """
ReLU ReLU6 LeakyReLU PReLU ELU SELU CELU GELU SiLU Mish Sigmoid LogSigmoid Tanh Tanhshrink Hardtanh Hardshrink
Softshrink Softplus Softsign GLU Identity Flatten
"""
# Each module's name: its arguments, and the shape of its input.
MODULES = {
    **dict.fromkeys(ACTIVATIONS.split(), ((), ROWS)),
    **dict.fromkeys(("Softmax", "Softmin", "LogSoftmax"), ((1,), ROWS)),
    "Threshold": ((0.1, 2.0), ROWS),
    "Linear": ((4, 2), ROWS),
    "LayerNorm": (([4],), ROWS),
    "GroupNorm": ((2, 4), IMAGES),
    "LocalResponseNorm": ((2,), IMAGES),
    "PixelShuffle": ((2,), IMAGES),
    "ZeroPad2d": ((1,), IMAGES),
    "Unfold": (((2, 3),), IMAGES),
    **{
        f"{name}{axes}d": (arguments, shape)
        for axes, shape in enumerate((LINES, IMAGES, VOLUMES), 1)
        for name, arguments in {
            "Conv": (4, 2, 3),
            "ConvTranspose": (4, 2, 3),
            "BatchNorm": (4,),
            "InstanceNorm": (4,),
            "MaxPool": (2,),
            "AvgPool": (2,),
            "AdaptiveAvgPool": (2,),
            "ReplicationPad": (1,),
        }.items()
    },
}
OPTIMIZERS = {
    "SGD": {"momentum": 0.9},
    "Adam": {"betas": (0.8, 0.9)},
    "AdamW": {"weight_decay": 0.1},
    "Adagrad": {"lr_decay": 0.1},
    "RMSprop": {"alpha": 0.9},
    "LBFGS": {"max_iter": 3},
}


@pytest.fixture(scope="module")
def lt(build):
    return build("libtorch")


def sample(shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(1))


def copy_parameters(source, target):
    with torch.no_grad():
        for given, taken in zip(source.parameters(), target.parameters(), strict=True):
            taken.copy_(given)


@pytest.mark.parametrize("name", MODULES)
def test_a_module_agrees_with_torchs(lt, name):
    arguments, shape = MODULES[name]
    if name in ("GroupNorm", "LayerNorm"):
        ours = getattr(lt.nn, name)(getattr(lt.nn, f"{name}Options")(*arguments))
    else:
        ours = getattr(lt.nn, name)(*arguments)
    theirs = getattr(torch.nn, name)(*arguments)
    copy_parameters(theirs, ours)
    torch.testing.assert_close(ours.forward(sample(shape)), theirs(sample(shape)))


def test_a_recurrent_module_agrees_with_torchs(lt):
    ours, theirs = lt.nn.LSTM(8, 3), torch.nn.LSTM(8, 3)
    copy_parameters(theirs, ours)
    output, state = ours.forward(sample(LINES))
    torch.testing.assert_close((output, tuple(state)), theirs(sample(LINES)))


@pytest.mark.parametrize("name", ["L1Loss", "MSELoss", "SmoothL1Loss", "HuberLoss", "BCEWithLogitsLoss"])
def test_a_loss_agrees_with_torchs(lt, name):
    x, y = sample(ROWS), sample(ROWS).sigmoid()
    torch.testing.assert_close(getattr(lt.nn, name)().forward(x, y), getattr(torch.nn, name)()(x, y))


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_agrees_with_torchs(lt, name):
    def descend(optimizer, weight):
        def loss():
            optimizer.zero_grad()
            (value := (weight - 1).pow(4).sum()).backward()
            return value

        for _ in range(3):
            optimizer.step(loss)
        return weight

    ours, theirs = (sample(ROWS).requires_grad_() for _ in range(2))
    options = getattr(lt.optim, f"{name}Options")(0.05)
    for key, value in OPTIMIZERS[name].items():
        getattr(options, key)(value)
    descend(getattr(lt.optim, name)([ours], options), ours)
    descend(getattr(torch.optim, name)([theirs], lr=0.05, **OPTIMIZERS[name]), theirs)
    torch.testing.assert_close(ours, theirs)


def test_options_chain(lt):
    convolution = lt.nn.Conv2d(lt.nn.Conv2dOptions(4, 2, 3).stride(2).padding((1, 0)))
    x = sample(IMAGES)
    expected = torch.conv2d(x, convolution.weight, convolution.bias, stride=2, padding=(1, 0))
    torch.testing.assert_close(convolution.forward(x), expected)


def test_a_sequence_shares_its_modules(lt):
    layers, linear = lt.nn.Sequential(), lt.nn.Linear(4, 2)
    layers.push_back(linear)
    layers.push_back("last", lt.nn.ReLUImpl())
    linear.bias.detach().fill_(5)
    torch.testing.assert_close(layers(sample(ROWS)), linear(sample(ROWS)).relu())
    assert list(layers.named_children().keys()) == ["0", "last"]


def test_a_python_module_registers_others(lt):
    class Net(lt.nn.Module):
        def __init__(self):
            super().__init__()
            self.first = self.register_module("first", lt.nn.LinearImpl(4, 8))
            self.register_module("second", lt.nn.Linear(8, 2))

    outer = lt.nn.Module()
    outer.register_module("net", Net())
    gc.collect()
    assert list(outer.named_parameters().keys()) == [
        f"net.{layer}.{name}" for layer in ("first", "second") for name in ("weight", "bias")
    ]
    assert "net.first.bias" in outer.named_parameters()
    assert type(outer.children()[0].first) is lt.nn.LinearImpl


def test_an_optimizer_is_saved_and_loaded(lt, tmp_path):
    linear = lt.nn.Linear(4, 2)
    saved, loaded = (lt.optim.Adam(linear.parameters(), lt.optim.AdamOptions(rate)) for rate in (0.5, 0.1))
    lt.save(saved, str(tmp_path / "adam.pt"))
    lt.load(loaded, str(tmp_path / "adam.pt"))
    assert loaded.param_groups()[0].options().get_lr() == 0.5


def test_an_archive(lt, tmp_path):
    written, read = lt.serialize.OutputArchive(), lt.serialize.InputArchive()
    written.write("x", sample(ROWS))
    written.save_to(str(tmp_path / "x.pt"))
    read.load_from(str(tmp_path / "x.pt"))
    read.read("x", tensor := torch.empty(ROWS))
    torch.testing.assert_close(tensor, sample(ROWS))


def test_tensors_are_saved_and_loaded(lt, tmp_path):
    lt.save([sample(ROWS)], str(tmp_path / "x.pt"))
    torch.testing.assert_close(list(lt.load([], str(tmp_path / "x.pt"))), [sample(ROWS)])


def test_an_initializer(lt):
    assert lt.nn.init.kaiming_normal_(torch.zeros(50, 50)).std() == pytest.approx(0.2, rel=0.1)


def test_the_engine_runs_before_the_library_has_had_any_callable(build):
    code = "import torch, libtorch_cpp as lt; x = torch.ones(1, requires_grad=True)\n"
    code += "lt.autograd.backward([x * 2]); print(x.grad)"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=build.folder("libtorch"), text=True)
    assert said == "tensor([2.])\n"


def test_autograd(lt):
    x = sample(ROWS).requires_grad_()
    (gradient,) = lt.autograd.grad([(x * x).sum()], [x])
    torch.testing.assert_close(gradient, 2 * x)
    with lt.cxx.scope():
        _guard = lt.NoGradGuard()
        assert not (x * x).requires_grad
    assert (x * x).requires_grad


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_torchscript(lt, tmp_path):
    model, x = torch.nn.Linear(4, 2), sample(ROWS)
    torch.jit.trace(model, x).save(tmp_path / "model.pt")
    torch.testing.assert_close(lt.jit.load(str(tmp_path / "model.pt")).forward([x]).toTensor(), model(x))


class Gathering(torch.nn.Module):
    def forward(self, pair: tuple[torch.Tensor, int], others: list[torch.Tensor], shape: list[int]):
        return (pair[0] * pair[1] + torch.stack(others).sum(0)).reshape(shape)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_a_script_takes_lists_and_tuples(lt, tmp_path):
    torch.jit.script(Gathering()).save(tmp_path / "model.pt")
    x = torch.ones(2)
    assert lt.jit.load(str(tmp_path / "model.pt")).forward([(x, 3), [x, x], [2, 1]]).toTensor().tolist() == [[5], [5]]


def test_a_holder_has_the_items_of_its_module(lt):
    layers = lt.nn.ModuleList()
    layers.push_back(linear := lt.nn.Linear(4, 2))
    assert (len(layers), layers[0], list(layers)) == (1, linear.get(), [linear.get()])


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_a_tuple_from_torchscript(lt, tmp_path):
    model, x = torch.nn.GRU(8, 2), sample(LINES)
    torch.jit.trace(model, x, check_trace=False).save(tmp_path / "model.pt")
    result = lt.jit.load(str(tmp_path / "model.pt")).forward([x]).toTuple()
    torch.testing.assert_close(tuple(each.toTensor() for each in result.elements()), model(x))


def test_an_error_is_raised(lt):
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        lt.nn.Linear(5, 2).forward(sample(ROWS))


def test_the_sample(lt, capsys):
    runpy.run_path(str(EXAMPLE))["main"]()
    assert float(re.fullmatch(r"accuracy from the checkpoint: (.*)%\n", capsys.readouterr().out)[1]) > 95


def test_the_batches_of_a_loader_are_distinct(lt, tmp_path):
    runpy.run_path(str(EXAMPLE))["write_in_mnists_format"](tmp_path)
    digits = lt.data.datasets.MNIST(str(tmp_path), lt.data.datasets.MNIST.Mode.kTest)
    dataset = digits.map(lt.data.transforms.Normalize(0.5, 2)).map(lt.data.transforms.Stack())
    sampler, options = lt.data.samplers.SequentialSampler(10_000), lt.data.DataLoaderOptions(4000).workers(2)
    batches = list(lt.data.make_data_loader(dataset, sampler, options))
    assert torch.equal(torch.cat([batch.target for batch in batches]), digits.targets())
    torch.testing.assert_close(torch.cat([batch.data for batch in batches]), (digits.images() - 0.5) / 2)
