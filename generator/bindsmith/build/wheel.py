"""Packs a module, those that it inherits, their stubs and the libraries that only this machine has."""

import base64
import csv
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import distributions
from pathlib import Path

from bindsmith.boilerplate import render
from bindsmith.build.module import compile_family
from bindsmith.generation.generated import Generated
from bindsmith.platform.libraries import is_shared, is_system_folder, library_files, soname
from bindsmith.preset.recipe import Recipe
from bindsmith.toolchain.machine import Machine
from bindsmith.write import publish


def build_wheel(out: Path, generated: Generated, machine: Machine) -> Path:
    recipe = generated.recipe
    name = recipe.module.strip("_").lower()
    bundled = f"{name}.libs"
    binaries = compile_family(generated, machine, run_path=[f"$ORIGIN/{bundled}"])
    files = {binary.path.name: binary.data for binary in binaries.values()}
    for library in library_files(recipe.libraries, machine.compiler.library_dirs):
        if is_shared(library) and not is_system_folder(library.parent) and not recipe.in_package(library):
            files[f"{bundled}/{soname(library)}"] = library.read_bytes()
    for member in generated.family():
        module = member.recipe.module
        files |= {f"{module}/{stub}": data for stub, data in member.stubs().items()}
        if member.recipe.packages:
            files[f"{module}/__init__.py"] = _loader(member.recipe, binaries[module].path.name).encode()

    release, tag = f"{name}-{recipe.version}", machine.python.wheel_tag
    metadata = render("METADATA", name=name, version=recipe.version, requirements=_requirements(recipe))
    files[f"{release}.dist-info/METADATA"] = metadata.encode()
    files[f"{release}.dist-info/WHEEL"] = render("WHEEL", tag=tag).encode()
    path = out / f"{release}-{tag}.whl"
    publish(out, [], {path: _archive(files, f"{release}.dist-info/RECORD")})
    return path


def _loader(recipe: Recipe, binary: str) -> str:
    libraries = [place for path in recipe.libraries if is_shared(path) and (place := recipe.in_package(path))]
    return render("loader.py", imports=repr(list(recipe.imports)), libraries=repr(libraries), binary=repr(binary))


def _requirements(recipe: Recipe) -> list[str]:
    """The very versions whose headers were read: a C++ interface holds for one release only."""
    found = set()
    for package, folder in recipe.packages.items():
        top, site = package.partition(".")[0], folder.parents[package.count(".")]
        for distribution in distributions(path=[str(site)]):
            if f"\n{top}/__init__.py," in f"\n{distribution.read_text('RECORD')}":
                found.add(f"{distribution.name}=={distribution.version.partition('+')[0]}")
    return sorted(found)


def _archive(files: Mapping[str, bytes], record_name: str) -> bytes:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, data in files.items():
        checksum = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow((name, f"sha256={checksum}", len(data)))
    rows.writerow((record_name, "", ""))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {**files, record_name: record.getvalue().encode()}.items():
            entry = zipfile.ZipInfo(name)  # with a fixed date, so that the same build gives the same wheel
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
