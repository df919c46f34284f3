"""Writes a library's pybind11 or nanobind source with litgen: litgen_sources.py TOOL LIBRARY SOURCE."""

import re
import sys
from pathlib import Path

import litgen
from harness import INPUTS

SHORT_NAMES = {"pybind11": "py", "nanobind": "nb"}
MACROS = {"pybind11": "PYBIND11_MODULE", "nanobind": "NB_MODULE"}
HEADERS = {
    "pybind11": ("pybind11", "numpy", "stl"),
    "nanobind": ("nanobind", "ndarray", "stl/array", "stl/optional", "stl/string", "stl/vector"),
}
# What litgen binds with code that does not compile, or that the library does not export.
LEFT_OUT = "^(b2(Abs|Min|Max|Clamp|Log.*|.*Dump|ContactRegister)|SetUserData|StrPair|MemPool|XMLUtil|Identify)$"
UNREADABLE = r"\b(B2_API |TINYXML2_LIB |enum\s*\{[^}]*\};)"  # export macros, and enums without a name
ABSTRACT = "b2Draw|b2Shape|b2DestructionListener|b2QueryCallback|b2RayCastCallback"
# litgen sees a private destructor, but not a protected one.
UNDELETABLE = r"tinyxml2::XML(Node|Text|Comment|Declaration|Unknown|Document)|b2Contact|b2\w*Joint"


def main(tool: str, library: str, source: Path) -> None:
    includes = "".join(f"#include <{tool}/{name}.h>\n" for name in HEADERS[tool])
    if library == "box2d":
        names = re.findall(r"%include <(.*)>", (INPUTS / "box2d.i").read_text())
        headers, opening = [Path("/usr/include", name) for name in names], "#include <box2d/box2d.h>"
    elif library == "tinyxml2":
        headers, opening = [Path("/usr/include/tinyxml2.h")], "#include <tinyxml2.h>\nusing namespace tinyxml2;"
    else:
        includes = f"#include <{tool}/{tool}.h>\n"
        headers, opening = [source.with_name("synthetic.hpp")], '#include "synthetic.hpp"'
    generator = litgen.LitgenGenerator(options_for(tool))
    for header in headers:
        generator.process_cpp_file(str(header))
    body = re.sub(rf"(pyClass({ABSTRACT})\b[^;]*?)\.def\(\w+::init<>\(\)\)", r"\1", generator.pydef_code())
    if tool == "pybind11":
        body = re.sub(rf"class_<({UNDELETABLE})\b", r"class_<\1, std::unique_ptr<\1, py::nodelete>", body)
    source.write_text(
        f"{includes}{opening}\nnamespace {SHORT_NAMES[tool]} = {tool};\n{generator.glue_code()}\n"
        f"{MACROS[tool]}({source.stem}, m) {{\n{body}\n}}\n"
    )


def options_for(tool: str) -> litgen.LitgenOptions:
    options = litgen.LitgenOptions()
    options.bind_library = litgen.BindLibraryType[tool]
    options.python_convert_to_snake_case = False
    options.namespaces_root = ["tinyxml2"]
    options.fn_return_force_policy_reference_for_pointers__regex = ".*"
    options.fn_return_force_policy_reference_for_references__regex = ".*"
    options.fn_exclude_by_name__regex = options.class_exclude_by_name__regex = LEFT_OUT
    options.member_exclude_by_type__regex = "b2ContactID"  # a union, which litgen does not bind
    options.srcmlcpp_options.flag_quiet = True
    options.srcmlcpp_options.header_filter_acceptable__regex = "_H$|_INCLUDED$"
    options.srcmlcpp_options.code_preprocess_function = lambda code: re.sub(UNREADABLE, "", code)
    return options


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
