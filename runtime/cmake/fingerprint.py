"""Usage: fingerprint.py OUTPUT MODULE PREPROCESSED --toolchain FOLDER... --generated FILE... --parents OUTPUT...

Writes the table that src/module/fingerprints.cpp checks. A module's fingerprint covers its generated files, and the
headers that the compiler has read for them but for the toolchain's.
"""

import argparse
import hashlib
import os
import re
from pathlib import Path

parser = argparse.ArgumentParser()
for name in ("output", "module", "preprocessed"):
    parser.add_argument(name)
for name in ("--toolchain", "--generated", "--parents"):
    parser.add_argument(name, nargs="*", default=[])
given = parser.parse_args()

marks = set(re.findall(rb'^# \d+ "([^<].*)"', Path(given.preprocessed).read_bytes(), re.MULTILINE))
read = {os.path.realpath(os.fsdecode(mark.decode("unicode_escape").encode("latin-1"))) for mark in marks}
toolchain = tuple(os.path.join(os.path.realpath(folder), "") for folder in given.toolchain)
files = [*given.generated, *(path for path in read if os.path.isfile(path) and not path.startswith(toolchain))]
contents = sorted({hashlib.sha256(Path(path).read_bytes()).digest() for path in files})

own = f'"{given.module}", "cmake:{hashlib.sha256(b"".join(contents)).hexdigest()}",'
inherited = (line for parent in given.parents for line in Path(parent).read_text("utf-8").splitlines()[1:-1])
rows = ['extern "C" const char *const bindsmith_fingerprints[] = {', own, *dict.fromkeys(inherited), "nullptr};"]
Path(given.output).write_text("\n".join(rows) + "\n", "utf-8")
