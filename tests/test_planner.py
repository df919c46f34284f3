"""The planner, asking a compiler that is only a list of declarations."""

from pathlib import Path
from types import SimpleNamespace

from bindsmith.model.declarations import Function, Parameter
from bindsmith.model.types import Kind, Type
from bindsmith.plan.planner import Planner
from bindsmith.preset.schema import Preset

INT, DOUBLE = Type(Kind.INTEGER, "int", size=4, signed=True), Type(Kind.REAL, "double", size=8)


def function(name, *parameters, **facts):
    return Function(name=name, callee=f"::{name}", parameters=parameters, result=INT, **facts)


def plan(*declarations, rejects=""):
    compiler = SimpleNamespace(
        declarations=lambda wanted: declarations,
        namespaces=dict,
        uses_threads=bool,
        prepare=list,
        resolve_types=lambda spellings, suggest=False: ["unknown"] * len(spellings),
    )
    project = SimpleNamespace(
        preset=Preset(module="m"), instantiations=(), path=Path("m.yaml"), where=lambda *key: "m.yaml"
    )

    def probe(groups):
        thunks = [fragment for group in groups for fragment in group]
        return {thunk: "no" for thunk in thunks if rejects and rejects in " ".join(thunk.values["statements"])}

    planned = Planner(project, compiler, probe, ()).plan()
    functions = {found.name: found for scope in planned.plan.shards[0].scopes for found in scope.functions}
    return functions, {symbol.name: symbol.reason for symbol in planned.symbols}


def test_overloads_are_ordered_by_preference():
    functions, _ = plan(function("f", Parameter("x", DOUBLE)), function("f", Parameter("x", INT)))
    assert [overload.parameters[0].hint for overload in functions["f"].overloads] == ["int", "float"]


def test_what_the_compiler_rejects_is_skipped_alone():
    functions, reasons = plan(function("good"), function("bad"), function("gone", undefined="gone"), rejects="::bad")
    assert list(functions) == ["good"]
    assert reasons == {"good": "", "bad": "ill-formed", "gone": "undefined"}


def test_a_default_that_cannot_be_written_is_left_to_cpp():
    functions, _ = plan(function("f", Parameter("x", INT, has_default=True, default="secret")), rejects="secret")
    (overload,) = functions["f"].overloads
    assert overload.parameters[0].optional is True
    assert overload.flags == {"no_gaps"}
