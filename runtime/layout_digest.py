"""Prints a name for the layout of all that modules share. The runtime is compiled with it as BINDSMITH_LAYOUT.

Any file of the runtime may define a shared structure, or give a field its meaning, so the digest covers all their code.
Comments and spacing do not count.
"""

import hashlib
import re
from pathlib import Path


def layout_digest(runtime: Path) -> str:
    code = b"".join(path.read_bytes() for path in sorted(runtime.rglob("*.[ch]pp")))
    return "layout_" + hashlib.sha256(re.sub(rb"//.*", b"", code).translate(None, b" \r\n")).hexdigest()[:16]


if __name__ == "__main__":
    print(layout_digest(Path(__file__).parent))
