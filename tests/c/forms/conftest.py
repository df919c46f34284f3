import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PRESET = """\
headers: [forms.h, io.h, macros.h, visible.hpp]
libraries: ./libforms.so
frees: volume_close
rules:
  volume_close: {fails: result < 0}
  text_new: {freed_by: free}
  bus_free: {destroys: bus}
  combine_with: {variadic: "combine, int"}
  write_through: {variadic: item_writer}
  ruled_option: {variadic: {long: option == 1, const char *: option == 2, void: option == 3}}
"""


@pytest.fixture(scope="session")
def preset(build):
    files = {path.name: path.read_text() for path in sorted(HERE.glob("*.[ch]*")) if path.is_file()}
    preset = build.preset("c_forms", PRESET, files)
    if not preset.with_name("libforms.so").exists():
        made = preset.with_name(f"{id(files)}.so")
        sources = sorted(preset.parent.glob("*.c"))
        subprocess.run(["gcc", "-shared", "-fPIC", "-pthread", *sources, "-o", made], check=True)
        made.replace(preset.with_name("libforms.so"))
    return preset


@pytest.fixture(scope="session")
def m(build, preset):
    return build(preset)
