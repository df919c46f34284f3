"""A build that fails says which declarations cause it, and how to get past them."""

import json
import re

import pytest

UNDEFINED = """\
#pragma once
#include <functional>
#include <typeinfo>
#ifdef COMPILING
#define BODY(...) ;
#define INLINE
#else
#define BODY(...) { __VA_ARGS__ }
#define INLINE inline
#endif
namespace lib {
INLINE int absent() BODY(return 1;)
__attribute__((noinline)) inline int middle() { return absent(); }
inline int outer() { return middle() + 1; }
inline int overloaded(int) { return absent(); }
inline int overloaded(double) { return 2; }
struct Keyless { virtual int key() BODY(return 1;) virtual ~Keyless() = default; int other() { return 1; } };
struct Undestroyable { ~Undestroyable() BODY() };
struct Error { virtual void key() BODY() };
inline int catches(std::function<void()> call) { try { call(); } catch (const Error &) { return 1; } return 0; }
struct Sound { int good() { return 5; } int bad() { return absent(); } };
inline int unwanted() { return 0; }
}
"""
REJECTED = """\
#pragma once
#ifdef COMPILING
constexpr bool compiling = true;
using Real = double;
#define private_when_compiling private
#else
constexpr bool compiling = false;
using Real = float;
#define private_when_compiling public
#endif
namespace lib {
template <class T> struct Box { int size() { static_assert(!compiling || !sizeof(T), "no size"); return 1; } };
using IntBox = Box<int>;
struct Sound { int good() { return 5; } private_when_compiling: int bad(int) { return 1; } };
struct Closed { private_when_compiling: int field; };
struct Misread { Real value; int same = 4; };
enum Level { low, high = compiling + 1 };
}
"""


@pytest.fixture
def failing(sandbox):
    """Builds with a launcher that defines COMPILING, so that the parser cannot foresee the failure."""
    sandbox.write({"launcher": '#!/bin/sh\ncase "$*" in *shard_*) exec "$@" -DCOMPILING;; esac\nexec "$@"\n'})
    (sandbox / "launcher").chmod(0o755)
    return lambda status: sandbox.bindsmith("build", "m.yaml", "--launcher", sandbox / "launcher", status=status)


def skip_line(said):
    return re.search(r"`(skip: \[.*\])`", said)[1]


def entries(line):
    return json.loads(line.removeprefix("skip: "))


def test_undefined_symbols_are_traced_to_the_declarations_that_need_them(sandbox, failing):
    preset = "module: m\nheaders: m.hpp\nnamespaces: lib\n"
    sandbox.write({"m.hpp": UNDEFINED, "m.yaml": f"{preset}skip: lib::unwanted"})
    said = failing(status=2)
    assert "nothing defines:\n  lib::" in said
    assert "vtable for lib::Keyless" in said
    assert "replace the preset's own with `skip: [" in said
    assert entries(skip_line(said)) == [
        *("lib::unwanted", "lib::Error", "lib::Keyless", "lib::Sound::bad()", "lib::Undestroyable", "lib::absent()"),
        *("lib::catches(std::function<void()>)", "lib::middle()", "lib::outer()", "lib::overloaded(int)"),
    ]
    assert not (sandbox / "build").exists()
    sandbox.write({"m.yaml": preset + skip_line(said)})
    failing(status=0)
    assert sandbox.evaluate("m", "m.Sound().good()") == "5"
    assert sandbox.evaluate("m", "m.overloaded(1.5)") == "2"


def test_a_symbol_that_the_linker_itself_misses_is_traced_too(sandbox, failing):
    header = UNDEFINED.partition("namespace")[0]
    header += '__attribute__((visibility("hidden"))) INLINE int absent() BODY(return 1;)\n'
    sandbox.write({"m.hpp": header, "m.yaml": "module: m\nheaders: m.hpp\nlink_flags: -fuse-ld=bfd"})
    said = failing(status=2)
    assert "nothing defines:\n  absent()\n  used by `absent()`" in said
    assert skip_line(said) == 'skip: ["absent()"]'


def test_compile_errors_are_traced_to_the_declarations_that_cause_them(sandbox, failing):
    preset = "module: m\nheaders: m.hpp\nnamespaces: lib\n"
    sandbox.write({"m.hpp": REJECTED, "m.yaml": preset})
    said = failing(status=2)
    assert "the compiler rejects the binding of `lib::Box<int>::size()`" in said
    assert "no size" in said
    assert {"lib::Level", "lib::Misread::value", "lib::Sound::bad(int)"} <= set(entries(skip_line(said)))
    sandbox.write({"m.yaml": preset + skip_line(said)})
    failing(status=0)
    assert sandbox.evaluate("m", "m.Sound().good()") == "5"
    assert sandbox.evaluate("m", "m.Misread().same") == "4"


@pytest.mark.parametrize("name", ["absent", "Pyramid"])
def test_what_a_source_needs_cannot_be_skipped_and_leaves_the_old_module(geo, name):
    geo.write({"geo.yaml": "module: geo\nheaders: geo.hpp\nsources: more.cpp", "more.cpp": ""})
    geo.bindsmith("build", "geo.yaml")
    before = geo.contents("build")
    geo.write({"more.cpp": f'extern "C" int {name}(int);\nint value = {name}(1);'})
    for _ in range(2):
        said = geo.bindsmith("build", "geo.yaml", status=2)
        assert f"nothing defines:\n  {name}\n  used by {geo / 'more.cpp'}" in said
        assert "skip" not in said.partition("fix:")[2]
    assert geo.contents("build") == before


@pytest.mark.parametrize("user", ["inline int value = absent();", "int not_inline() { return absent(); }"])
def test_what_a_header_always_needs_cannot_be_skipped(geo, user):
    geo.edit("geo.hpp", "int never_defined();", f"int absent(); {user}")
    said = geo.bindsmith("build", "geo.yaml", status=2)
    assert "geo::absent()\n  used by a header's global variable, or a function there that is not inline" in said
    assert "skip" not in said.partition("fix:")[2]


def test_what_a_static_library_needs_is_traced_through_it(sandbox):
    members = {
        "first.cpp": "int second(); int first() { return second(); }",
        "second.cpp": "int absent(); int second() { return absent(); } int beside() { return 2; }",
        "sound.cpp": "int sound() { return 3; }",
    }
    preset = "module: m\nheaders: m.hpp\nlibraries: x\n"
    sandbox.write({**members, "m.hpp": "int first(); int beside(); int sound();", "m.yaml": preset})
    sandbox.run("g++", "-c", "-fPIC", *members)
    sandbox.run("ar", "rcs", "libx.a", "first.o", "second.o", "sound.o")
    line = skip_line(sandbox.bindsmith("build", "m.yaml", status=2))
    assert line == 'skip: ["beside()", "first()"]'
    sandbox.write({"m.yaml": preset + line})
    sandbox.bindsmith("build", "m.yaml")
    assert sandbox.evaluate("m", "m.sound()") == "3"


def test_a_library_with_an_undefined_symbol_is_named(geo):
    geo.write({"geo.yaml": "module: geo\nheaders: geo.hpp\nlibraries: x", "x.cpp": "int g(); int f() { return g(); }"})
    geo.run("g++", "-shared", "-fPIC", "x.cpp", "-o", "libx.so")
    assert f"nothing defines what {geo / 'libx.so'} needs:\n  g()" in geo.bindsmith("build", "geo.yaml", status=2)


def test_the_linker_s_error_is_shown_when_colour_is_forced(geo):
    preset = "module: geo\nheaders: geo.hpp\nsources: [a.cpp, b.cpp]\nlink_flags: -fdiagnostics-color=always"
    geo.write({"geo.yaml": preset, "a.cpp": "int f() { return 1; }", "b.cpp": "int f() { return 1; }"})
    said = geo.bindsmith("build", "geo.yaml", status=2, CLICOLOR_FORCE="1")
    assert re.search("multiple definition|duplicate symbol", said)
    assert "\x1b" not in said
