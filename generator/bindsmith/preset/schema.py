"""What a preset may say. The JSON Schema and the reference page come from these classes."""

import keyword
from typing import Any, Literal

from packaging.version import InvalidVersion, Version
from pydantic import Field, field_validator

from bindsmith.preset.kinds import ContainerKind, Proxy
from bindsmith.preset.section import Section


def is_python_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def is_module_name(name: str) -> bool:
    return all(map(is_python_name, name.split(".")))


def _or_one_value(schema: dict[str, Any]) -> None:
    schema["anyOf"] = [{key: schema.pop(key) for key in ("type", "additionalProperties")}, {"type": "string"}]


class Rule(Section):
    """What a header cannot say about a symbol. Parameters go by name, by position from 1, or as `self`; a type, such as
    `const char *` or a class's name, stands for all that have it."""

    name: str | None = None
    """The Python name."""
    callable: bool = False
    """Calling the object calls this method too."""
    readonly: bool = False
    """The field or variable, or every field of the class, cannot be assigned."""
    nullable: tuple[str, ...] = ()
    """Parameters that accept `None`: pointers, and small values, for which it is one made without arguments. On a
    class, pointer fields that may be null whatever their count."""
    defaults: dict[str, str] = {}
    """Trailing parameter: the C++ expression that is passed when Python leaves it out."""
    returns: Literal["owned", "borrowed", "part", "copy", "static"] | None = None
    """Python deletes the result (`owned`), or it keeps the receiver's owner alive (`borrowed`), or it also dies
    with the receiver (`part`), or it is copied (`copy`), or it keeps nothing alive (`static`). For handles, `owned` and
    `borrowed` go for out-pointers too."""
    keeps: tuple[str, ...] | None = None
    """The parameters that the receiver stores, in place of all that is inferred about storing."""
    stores: dict[str, str] = {}
    """Parameter: what points to it after the call, which is another parameter, `self`, `return` or `static`."""
    needs: tuple[str, ...] = ()
    """Parameters that the receiver stores, and cannot do without: it is closed when C++ destroys one."""
    lengths: dict[str, str] = Field(default={}, json_schema_extra=_or_one_value)
    """Pointer parameter, or `return`: its number of elements, as a C++ expression over the parameters and `self`,
    or a function that takes the same arguments. On a class, pointer field: an expression over the fields. One value is
    for the result, or for the field that the rule names."""
    empty: str | None = None
    """When a null result that has a length is empty, and not `None`: a C++ condition over the parameters."""
    requires: str | None = None
    """A C++ condition without which the call raises `ValueError`, over its parameters and `self`. On a class, it is
    over `self`, and holds for each object that another class's or a free function gets, unless that is `nullable`."""
    row_lengths: dict[str, str] = {}
    """Array of pointers to numbers: how many each must point to, as such an expression."""
    not_counts: tuple[str, ...] = ()
    """Integer parameters, or fields of the class, that say nothing of any array's length."""
    signed_counts: tuple[str, ...] | None = None
    """The counts that may be negative, to say that the text ends at its NUL, in place of all that are inferred."""
    format: tuple[str, ...] | None = None
    """The `printf` format that the arguments of `...` are checked against. With `[]`, nothing checks them."""
    variadic: tuple[str, ...] | dict[str, str] = ()
    """Types that may stand for the `...` of a free function, such as a callback's. Each entry, which may list several
    with commas, adds an overload. As a mapping, it gives each entry a C++ condition over the parameters, and all other
    calls are refused; `void` is for no arguments."""
    text: tuple[str, ...] = ()
    """`return`, out-pointers, or fields of the class, that are copied into a `str`."""
    bytes: tuple[str, ...] = ()
    """The same for `bytes`. They need a length."""
    freed_by: dict[str, str] = Field(default={}, json_schema_extra=_or_one_value)
    """`return` or an out-pointer: the function that frees it, or C++ that does, in which it is `self`. Text and
    arrays are copied and freed at once, and Python owns a handle. One value is for the result."""
    fails: str | None = None
    """When the call has failed, and raises the module's `Error`: a C++ condition over `result` and the parameters, such
    as `result < 0`, or `false`. On an enum or a typedef, it is for all the functions that return one."""
    status: bool | None = None
    """Whether a result that `fails` checks is only a status, and so is not returned."""
    code: str | None = None
    """The `code` of the `Error`, such as `errno`, in place of the result."""
    on_error: dict[str, str] = {}
    """Function pointer parameter: the C++ expression that C gets in place of zero if the callable raises. The
    callback's own parameters are `arg1`, `arg2` and so on."""
    outputs: tuple[str, ...] = ()
    """Out-parameters, which are made for the call and returned. Python does not pass them, but may pass a matrix or an
    image after the arguments that it must."""
    takes: tuple[str, ...] = ()
    """Raw pointer parameters that C++ owns after the call. An array stays Python's, and to free it does nothing."""
    destroys: tuple[str, ...] = ()
    """Parameters that the call deletes. Using one afterwards raises."""
    deduce: bool = True
    """With `false`, a function template is bound only as `instantiate` names it."""
    release_gil: bool | None = None
    """Other Python threads run during the call, or during the class's destructor, and may use its objects.
    With `false`, the call holds the GIL whatever the library does."""
    message: tuple[str, ...] = ()
    """With `fails`, the functions or C++ expressions that give the text of the `Error`; the first that has any is used.
    On an exception class, the method that gives its text, in place of `what`."""
    exception: bool | None = None
    """Whether the class, with those derived from it, is a Python exception, which is raised when C++ throws one."""
    abstract: bool = False
    """The class gets no constructors."""
    overridable: bool = True
    """Python subclasses override the class's virtual functions, or this one."""
    hash: str | None = None
    """The class's hash, as a C++ expression over `self`, where it has no `std::hash`."""
    unpacks: bool = False
    """An object of the class is a sequence of its public fields, as in `x, y = point` or `point[0]`."""
    flatten: bool = False
    """The class is not bound; the classes derived from it get its members."""

    @field_validator("lengths", "freed_by", mode="before")
    @classmethod
    def _one_is_for_the_result(cls, written: Any) -> Any:
        return {"return": written} if isinstance(written, str) else written


class Count(Section):
    """An intrusive reference count. In the expressions, `self` is a pointer to the object."""

    retain: str
    """Adds one, such as `self->Ref()`."""
    release: str
    """Drops one and deletes at zero, such as `self->Unref()`."""
    starts_at: Literal[0, 1] = 0
    """The count of a new object."""


class Casters(Section):
    """Types that another pybind11 module owns or converts."""

    headers: tuple[str, ...] = ()
    """The headers that define the casters."""
    types: dict[str, str] = {}
    """C++ type: the Python type that stubs give it, such as `lib::Image: imaging.Image`."""


class Package(Section):
    """An installed Python package that holds headers and libraries. Paths are relative to its folder."""

    include_dirs: tuple[str, ...] = ()
    """Folders to search for headers."""
    library_dirs: tuple[str, ...] = ()
    """Folders to search for libraries."""
    pybind11: str | None = None
    """The include folder of its own pybind11, which a module must use to share types with it."""
    install: str | None = None
    """The command that installs it, for the message when it is missing."""


Instantiations = dict[str, str | tuple[str, ...]]


class Preset(Section):
    """One module. Paths are relative to the preset, and one value can stand for a list."""

    module: str
    """The import name. With dots, as in `geo._core`, the module is inside a package."""
    version: str = "0.1.0"
    """The version of the wheel."""
    headers: tuple[str, ...] = ()
    """Looked up beside the preset, then on the include path. Globs are allowed; one after `!` removes."""
    namespaces: tuple[str, ...] = ()
    """Only these are bound, at the top of the module."""
    inherit: tuple[str, ...] = ()
    """Presets whose settings and types this one shares, by name or path."""
    include_dirs: tuple[str, ...] = ()
    """Folders to search for headers."""
    library_dirs: tuple[str, ...] = ()
    """Folders to search for libraries."""
    libraries: tuple[str, ...] = ()
    """Libraries to link to: a name as after `-l`, or a file."""
    pkg_config: tuple[str, ...] = ()
    """pkg-config entries that give flags and libraries."""
    packages: dict[str, Package] = {}
    """Installed Python packages that hold headers and libraries, by import name."""
    imports: tuple[str, ...] = ()
    """Python modules to import first."""
    sources: tuple[str, ...] = ()
    """C or C++ files that are compiled into the module."""
    bodies: tuple[str, ...] = ()
    """The source files of `libraries`. They are read, to learn what calls do, and are not compiled."""
    additions: dict[str, str] = {}
    """Hand-written pybind11 code, as function: source file. Each is `void function(pybind11::module_ &)`."""
    defines: tuple[str, ...] = ()
    """`NAME` or `NAME=VALUE`."""
    standard: Literal["c++17", "c++20", "c++23"] = "c++20"
    """The language standard."""
    compile_flags: tuple[str, ...] = ()
    """More options for the parser and the compiler, a word each."""
    link_flags: tuple[str, ...] = ()
    """More options for the linker, a word each."""
    declarations: bool = True
    """With `false`, only what `instantiate` and `only` name is bound, with what that needs."""
    only: tuple[str, ...] = ()
    """An allow list of qualified names; globs allowed."""
    skip: tuple[str, ...] = ()
    """Qualified names, globs allowed. `name(int, double)` picks one overload."""
    instantiate: Instantiations | tuple[str | Instantiations, ...] = {}
    """Python name: C++ type or function. A plain list derives the names, and so does a template with a list of
    arguments for its `$`, as in `std::vector<$>: [int, double]`."""
    snake_case: bool = False
    """Functions, methods, fields and parameters get snake_case names."""
    watch_frees: bool = True
    """With `false`, the frees of the module and its libraries are not intercepted, so a reference or a buffer dangles
    once C++ frees its memory."""
    rules: dict[str, Rule] = {}
    """By qualified name, written as in `skip`."""
    frees: tuple[str, ...] = ()
    """The functions that free handles; globs allowed. Python owns the handles that calls make, and frees each with the
    first of these that takes its type."""
    casters: Casters = Casters()
    """Types that another pybind11 module owns or converts."""
    proxies: dict[str, Proxy] = {}
    """By the qualified name of the alias or class that parameters are declared with."""
    counted: dict[str, Count] = {}
    """Base classes that carry an intrusive reference count."""
    copyable: tuple[str, ...] = ()
    """Classes whose implicit copy is safe, although they have raw pointers and a destructor."""
    containers: dict[str, ContainerKind] = {}
    """Kinds of container, as in the files under `presets/containers/`."""

    @field_validator("module")
    @classmethod
    def _importable(cls, name: str) -> str:
        if not is_module_name(name):
            raise ValueError("use ASCII letters, digits and _, with a dot after each package, and no Python keyword")
        return name

    @field_validator("version")
    @classmethod
    def _normal_version(cls, version: str) -> str:
        try:
            return str(Version(version))
        except InvalidVersion:
            raise ValueError("write a version such as 1.2.0 or 2.0rc1") from None
