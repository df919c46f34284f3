"""Makes g++'s Arm intrinsics readable to libclang, whose package has none of its own."""

import re
from collections.abc import Iterator
from pathlib import Path

_BODY = re.compile(r"^\{.*?^\}", re.MULTILINE | re.DOTALL)  # which calls builtins that only g++ has
_TUPLES_PRAGMA = '#pragma GCC aarch64 "arm_neon.h"'
_VECTOR = re.compile(r"^typedef __\w+ ([a-z]+\d+x\d+)_t;", re.MULTILINE)
_TYPES_THAT_CLANG_LACKS = """\
#pragma once
typedef unsigned char __Poly8_t;
typedef unsigned short __Poly16_t;
typedef unsigned long __Poly64_t;
typedef unsigned __int128 __Poly128_t;
typedef __attribute__((neon_vector_type(1))) long __Int64x1_t;
typedef __attribute__((neon_vector_type(1))) double __Float64x1_t;
typedef __attribute__((neon_vector_type(1))) unsigned long __Uint64x1_t;
typedef __attribute__((neon_polyvector_type(1))) __Poly64_t __Poly64x1_t;
"""


def arm_intrinsics(builtin_dir: Path) -> Iterator[tuple[str, str]]:
    """Each header's name and its text, with declarations in place of definitions."""
    for name in ("arm_neon.h", "arm_fp16.h", "arm_bf16.h"):
        if (builtin_dir / name).is_file():
            text = _BODY.sub(";", (builtin_dir / name).read_text(encoding="utf-8"))
            yield name, _TYPES_THAT_CLANG_LACKS + text.replace(_TUPLES_PRAGMA, _tuples(text))


def _tuples(text: str) -> str:
    """Such as int8x8x2_t, which g++ declares at a pragma."""
    return "".join(
        f"typedef struct {vector}x{count}_t {{ __{vector.capitalize()}_t val[{count}]; }} {vector}x{count}_t;\n"
        for vector in _VECTOR.findall(text)
        for count in (2, 3, 4)
    )
