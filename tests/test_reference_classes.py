"""The shipped presets, built from the installed PyTorch's and TensorFlow's own headers."""

import array
import collections.abc as abc
import gc
import importlib

import numpy as np
import pytest
import torch

from bindsmith.preset.load import load_layer
from bindsmith.preset.lookup import find_preset


@pytest.fixture(scope="module")
def cuda(build):
    return build("torch_cuda")


@pytest.fixture(scope="module")
def cpp(cuda):
    """It is built with the module that inherits it."""
    return importlib.import_module("torch_cpp")


@pytest.fixture(scope="module")
def tensorflow(build):
    return build("tensorflow")


@pytest.fixture(params=["TagArrayRef", "FloatComplexArrayRef"])
def view(request, cpp):
    """The class, and three elements."""
    tags = [torch.Tag.core, torch.Tag.pointwise, torch.Tag.view_copy]
    return getattr(cpp, request.param), tags if request.param == "TagArrayRef" else [1 + 2j, 0.5j, -3 + 0j]


def test_a_views_constructors(cpp, view):
    kind, values = view
    whole = kind(values)
    assert kind().empty()
    assert kind().size() == 0
    assert not whole.empty()
    assert whole.size() == 3
    assert kind(whole.data(), 2) == kind(data=values, length=2) == values[:2]
    assert kind(whole.begin() + 1, whole.end()) == values[1:]
    assert kind(whole.cbegin(), whole.cend()) == values
    assert cpp.cxx.cast(whole, kind) is whole
    views = cpp.cxx.array(kind, 2)
    views[1] = kind(values)
    gc.collect()
    assert views[0].empty()
    assert (views + 1)[0] == values
    assert (views + 1).position == 1
    with pytest.raises(ValueError, match=r"the count is \d+, but there are only"):
        kind(whole.data(), 4)


def test_a_views_members(cpp, view):
    kind, values = view
    whole = kind(values)
    assert [whole.front(), whole.at(1), whole.back()] == [whole.get(i) for i in range(3)] == whole.vec() == values
    assert all(type(got) is type(given) for got, given in zip(whole, values, strict=True))
    assert whole.equals(kind(values))
    assert whole.equals(values)
    assert not whole.equals(whole.slice(1))
    assert isinstance(whole.data(), cpp.cxx.Pointer)
    assert whole.data()[2] == values[2]
    assert whole.end() - whole.begin() == 3
    middle, tail = whole.slice(1, 1), kind(list(values)).slice(1)
    del whole
    gc.collect()
    assert type(tail) is kind
    assert middle == values[1:2]
    assert tail == values[1:]
    assert str(middle) == f"{kind.__name__}({values[1:2]})"


def test_a_view_raises_out_of_range(view):
    kind, values = view
    whole = kind(values)
    beyond = [
        (kind().front,),
        (kind().back,),
        (whole.at, 3),
        (whole.get, 3),
        (whole.slice, 4),
        (whole.slice, 2**64 - 1, 2),
    ]
    for member, *arguments in [*beyond, (whole.end().__getitem__, 0)]:
        with pytest.raises(IndexError, match=r"is out of range|\(\) needs"):
            member(*arguments)


def test_the_headers_comments_are_docstrings(view):
    kind, _ = view
    assert "Get the first element" in kind.front.__doc__
    assert "Get the array size" in kind.size.__doc__
    assert "Chop off the first N" in kind.slice.__doc__
    assert "element-wise equality" in kind.equals.__doc__
    assert "from a pointer and length" in kind.__init__.__doc__


def test_a_view_borrows_a_buffer(cpp):
    numbers = np.array([1j, 2], np.complex64)
    borrowed = cpp.FloatComplexArrayRef(numbers)
    numbers[1] = 5
    assert borrowed[1] == 5
    assert np.shares_memory(np.asarray(borrowed), numbers)
    assert cpp.TagArrayRef(array.array("i", [int(torch.Tag.pointwise)]), 1) == [torch.Tag.pointwise]


def test_the_tuple(cpp):
    kind, first, second = cpp.T_TensorTensorDoubleLong_T, torch.zeros(2), torch.ones(1, requires_grad=True)
    made = kind(first, second, 2.5, 2**40)
    assert made.get0() is kind.get0(made) is first
    assert made.get1() is kind.get1(made) is second
    assert made.get2() == 2.5
    assert kind.get2(made) == 2.5
    assert made.get3() == 2**40
    assert kind.get3(made) == 2**40
    other = kind()
    assert other.get0() is None
    assert other.get2() == 0
    assert other.get3() == 0
    assert other.put(made) is other
    assert cpp.cxx.cast(other, kind) is other
    del made, first
    tensor, _, real, _ = other
    tensor.add_(3)
    assert other[0].tolist() == [3, 3]
    assert real == 2.5
    assert len(other) == 4
    assert kind(value0=tensor, value1=tensor, value2=1, value3=2).get3() == kind((tensor, tensor, 1, 2))[3] == 2


@pytest.fixture
def record(cuda):
    return lambda count: cuda.DeviceAssertionsData(assertion_count=count)


def counts(records):
    return [each.assertion_count for each in records]


def test_the_vectors_constructors(cuda, record):
    kind = cuda.DeviceAssertionsDataVector
    made = [kind(), kind(2), kind(record(1)), kind(record(1), record(2)), kind([record(3)])]
    assert list(map(counts, made)) == [[], [0, 0], [1], [1, 2], [3]]
    assert cuda.cxx.cast(made[0], kind) is made[0]


def test_the_vectors_members(cuda, record):
    vector = cuda.DeviceAssertionsDataVector()
    assert vector.empty()
    assert vector.push_back(record(1)).push_back(record(2)).put(0, record(3)) is vector
    assert counts([vector.front(), vector.back(), vector.get(1), *vector.get()]) == [3, 2, 2, 3, 2]
    assert vector.size() == 2
    position = vector.insert(vector.begin().increment(), record(4))
    assert isinstance(position, cuda.DeviceAssertionsDataVector.Iterator)
    assert position.get().assertion_count == 4
    assert vector.erase(vector.begin()).increment().increment() == vector.end()
    assert counts(vector) == [4, 2]
    assert counts([vector.pop_back()]) == [2]
    assert counts(vector.put(record(5))) == [5]
    assert counts(vector.put(record(6), record(7))) == counts(type(vector)().put(vector)) == [6, 7]
    vector.resize(3)
    assert counts(vector) == [6, 7, 0]
    assert "assertion_count=6" in str(vector)
    vector.clear()
    for member in (vector.front, vector.back, vector.pop_back, lambda: vector.get(0), lambda: vector.put(0, record(1))):
        with pytest.raises(IndexError, match="is out of range"):
            member()


def test_the_records_nested_arrays(cuda):
    vector = cuda.DeviceAssertionsDataVector(1)
    last = vector.get(0).assertions[-1]
    last.filename, last.block_id, last.thread_id[2] = "kernel.cu", [1, 2, 3], 7
    vector.resize(100)
    assert vector[0].assertions[9].filename == "kernel.cu"
    assert last.block_id == [1, 2, 3]
    assert last.thread_id == [0, 0, 7]
    assert np.asarray(vector)["assertions"]["filename"][0, 9] == b"kernel.cu"
    assert len(vector[0].assertions) == 10
    with pytest.raises(ValueError, match="do not fit in an array of 512"):
        last.assertion_msg = "x" * 512


def test_the_inlined_vector(tensorflow):
    kind, context = tensorflow.DeviceContextInlinedVector, tensorflow.DeviceContext()
    vector = kind()
    assert vector.empty()
    assert vector.size() == 0
    assert context.RefCountIsOne()
    vector.resize(6)  # past its inline storage
    assert vector.get(0) is None
    assert vector.put(0, context).put(5, tensorflow.DeviceContext()) is vector
    other = kind().put(vector)
    del vector
    gc.collect()
    assert other.get(0) is context
    assert other.get(5).RefCountIsOne()
    assert other.size() == 6
    assert tensorflow.cxx.cast(other, kind) is other
    del other
    assert context.RefCountIsOne()
    with pytest.raises(IndexError, match="is out of range"):
        kind().get(0)


def test_abseils_containers(build):
    names = "Table: 'absl::flat_hash_map<int, std::vector<int>>', Keys: absl::flat_hash_set<int>, Part: absl::Span<int>"
    headers = "absl/container/flat_hash_map.h, absl/container/flat_hash_set.h, absl/types/span.h"
    text = f"headers: [{headers}]\ndeclarations: false\nstandard: c++17\ninstantiate: {{{names}}}\n"
    text += (
        "packages: {tensorflow: {include_dirs: include, library_dirs: .}}\nlibraries: ':libtensorflow_framework.so.2'\n"
    )
    module = build(build.preset("abseil_kinds", text))
    table = module.Table({0: [1]})
    row = table[0]
    table.update({key: [] for key in range(1, 200)})
    row.append(2)
    assert table[0] == [1, 2]
    assert module.Keys(table.keys()) == set(range(200))
    assert module.Part(np.arange(3, dtype=np.intc)).subspan(1) == [1, 2]


# ---- Every instantiation of the torch preset ----

PYTHON_NAMES = {
    "int64_t": "Long",
    "size_t": "ULong",
    "unsigned long long": "ULongLong",
    "int16_t": "Short",
    "int8_t": "Byte",
    "uint8_t": "UByte",
    "const char *": "CharPointer",
}


def parse(spelling):
    """A type as its unqualified name and its arguments."""
    name, _, inside = spelling.strip().partition("<")
    arguments, depth = [""], 0
    for character in inside[:-1]:
        depth += {"<": 1, ">": -1}.get(character, 0)
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return name.rpartition("::")[2], [parse(argument) for argument in arguments if argument]


def python_name(name, arguments):
    own = PYTHON_NAMES.get(name) or "".join(word[0].upper() + word[1:] for word in name.split("_"))
    types = "".join(python_name(*argument) for argument in arguments if not argument[0].isdigit())
    size = "".join(argument[0] for argument in arguments if argument[0].isdigit())
    return f"T_{types}_T" if name == "tuple" else types + own + size


def sample(leaves, name, arguments):
    parts = [sample(leaves, *argument) for argument in arguments if not argument[0].isdigit()]
    if name in ("optional", "variant"):
        return parts[-1]
    if name in ("tuple", "pair"):
        return tuple(parts)
    if name.endswith(("map", "Dict")):
        return dict([parts])
    if not arguments or name == "complex":
        return leaves.get(name, 3)
    return parts * (1 if name.endswith("set") else int(arguments[1][0]) if name == "array" else 2)


def plain(cpp, value):
    """Something that `==` can compare."""
    readers = {
        torch.Tensor: id,
        torch.Generator: lambda generator: generator.initial_seed(),
        cpp.Half: lambda half: half.x,
        cpp.BFloat16: lambda half: half.x,
        cpp.SymInt: lambda number: number.expect_int(),
        cpp.Scalar: lambda number: number.toLong(),
        cpp.IValue: lambda number: number.toInt(),
        cpp.Symbol: lambda symbol: symbol.toQualString(),
    }
    if type(value) in readers:
        return readers[type(value)](value)
    if isinstance(value, abc.Mapping):
        return {key: plain(cpp, part) for key, part in value.items()}
    if isinstance(value, abc.Collection) and not isinstance(value, str):
        return [plain(cpp, part) for part in value]
    return plain(cpp, value.get()) if hasattr(value, "put") else value


def test_every_instantiation_is_constructed_and_read_back(cpp):
    leaves = {
        "bool": True,
        "char": "c",
        "float": 1.5,
        "double": 2.5,
        "complex": 1j,
        "Tensor": torch.ones(1),
        **dict.fromkeys(["string", "string_view", "const char *"], "text"),
        "Tag": torch.Tag.core,
        "Generator": torch.Generator().manual_seed(5),
        "Device": torch.device("meta"),
        "ScalarType": torch.int8,
        "Layout": torch.strided,
        "MemoryFormat": torch.channels_last,
        "Stream": torch.Stream("cpu"),
        "Symbol": cpp.Symbol.aten("add"),
        "QEngine": cpp.QEngine.FBGEMM,
        "DeviceType": cpp.DeviceType.CUDA,
        "DispatchKey": cpp.DispatchKey.CPU,
        **{name: getattr(cpp, name)(3) for name in ("SymInt", "Scalar", "IValue")},
        **{name: getattr(cpp, name)(1.5) for name in ("Half", "BFloat16")},
    }
    instantiations = load_layer(find_preset("torch")).instantiations()
    assert len(instantiations) >= 150
    for entry in (each for each in instantiations if each.name != "IValueTuple" and "IValue(" not in each.cpp):
        parsed = parse(entry.cpp)
        kind, value = getattr(cpp, entry.name or python_name(*parsed)), sample(leaves, *parsed)
        assert plain(cpp, kind(value)) == plain(cpp, value), entry.cpp


def test_a_tuple_of_ivalues_is_made_by_its_factory(cpp):
    tensor = torch.ones(1)
    number, given = cpp.IValue(cpp.IValueTuple.create([3, tensor])).toTuple().elements()
    assert number.toInt() == 3
    assert given.toTensor() is tensor


def test_lists_and_tuples_become_ivalues(cpp):
    tensor = torch.ones(2)
    kinds = {
        "TensorList": [[tensor], [tensor] * 2],
        "IntList": [[1], [1, 0], [1] * 5],
        "DoubleList": [[1.5, 2]],
        "BoolList": [[True, False]],
        "List": [["a", "b"]],
        "Tuple": [(tensor, tensor), (tensor,) * 3, (tensor, 1), (1.5, "a", None), ([tensor], (tensor, 1), 2, 3)],
        "String": ["ab"],
        "Tensor": [tensor, torch.ones(2, 2)],
    }
    for kind, values in kinds.items():
        for value in values:
            assert getattr(cpp.IValueVector([value])[0], f"is{kind}")(), value
    assert [each.toInt() for each in cpp.IValueTuple.create([3, 4]).elements()] == [3, 4]
    assert cpp.IValueTuple.create((tensor, tensor)).size() == 2
    assert [each.toInt() for each in cpp.IValueVector([3, 4])] == [3, 4]
    assert [each.toInt() for each in cpp.IValueArrayRef([3, 4])] == [3, 4]


def test_boxed_containers(cpp):
    tensor = torch.ones(1)
    boxed = cpp.TensorOptionalList([tensor, None])
    boxed.insert(0, boxed.pop())
    boxed[0], boxed[1] = boxed[1], boxed[0]
    assert boxed[0] is tensor
    assert boxed[1] is None
    assert cpp.TensorIListRef([tensor])[0] is tensor
    table = cpp.StringTensorDict({"b": torch.zeros(1), "a": tensor})
    table["b"] = tensor
    assert list(table) == ["b", "a"]
    assert table.pop("b") is tensor
    assert "b" not in table
    assert cpp.LongArrayRef(5) == [5]
    assert cpp.OptionalIntArrayRef(None).get() is None
    assert [number.expect_int() for number in cpp.SymIntArrayRef([1, 2])] == [1, 2]
