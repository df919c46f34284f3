"""Instantiates function templates for what Python can pass: numbers, text, and the bound classes that fit."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product
from math import prod

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import SHARED, STRING, UNIQUE, WEAK, is_c_string, is_mutable_reference, is_string
from bindsmith.infer.machinery import is_machinery_parameter
from bindsmith.infer.rules import Rules
from bindsmith.model.bodies import Depth
from bindsmith.model.declarations import Function, Role
from bindsmith.model.generics import (
    Applied,
    Generic,
    Instantiation,
    Pattern,
    Placeholder,
    Shape,
    TemplateCall,
    placeholders_in,
)
from bindsmith.model.types import BOOL, NUMBERS, Kind, Type
from bindsmith.plan.forwarding import forwarded_constructors
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.names import is_operator

MAX_CLASSES = 100  # past this, a template is tried only on the polymorphic classes of its own namespace
MAX_CALLS = 256  # for one template

_LONG, _INT, _UNSIGNED = (Type(Kind.INTEGER, name) for name in ("long", "int", "unsigned long"))
_DOUBLE, _FLOAT = Type(Kind.REAL, "double"), Type(Kind.REAL, "float")
_UNRELATED = Type(Kind.RECORD, "::bindsmith::Unrelated")  # what takes it has no constraint
_PACKED = (BOOL, _LONG, _DOUBLE, STRING)
# Three doubles would take integers too, so each mixture of the two is there.
_TRIPLES = ((BOOL,) * 3, *product((_LONG, _DOUBLE), repeat=3), (STRING,) * 3)
_PACKS = (*(pack for count in range(3) for pack in product(_PACKED, repeat=count)), *_TRIPLES)

_Types = tuple[Type, ...]  # one, unless they are a pack
# A placeholder's index, or a use of one of the library's class templates: the types that it stands for in one call.
_Choice = Mapping[int | Applied, _Types]


@dataclass(frozen=True)
class Template:
    function: Function
    owner: Type | None
    siblings: tuple[Function, ...]  # those of its name that are no templates


def templates_among(rules: Rules, functions: Sequence[Function], owner: Type | None) -> list[Template]:
    """An operator is tried on other arguments, in operator_templates.py."""
    by_name: dict[str, list[Function]] = {}
    for function in functions:
        if not function.is_template:
            by_name.setdefault(function.qualified, []).append(function)
    return [
        Template(each, owner, tuple(by_name.get(each.qualified, ())))
        for each in functions
        if each.patterns and (each.name == "operator()" or not is_operator(each.name)) and not rules.is_skipped(each)
        if rules.of(each).deduce
    ]


class Instantiator:
    def __init__(self, facts: Facts, selected: Collection[Type]) -> None:
        self._facts, self._selected = facts, selected

    def instantiate(self, templates: Sequence[Template], ledger: Ledger) -> Mapping[Template, list[Function]]:
        """Those that compile. Python can tell each from the others of its overload, and from the siblings."""
        return ledger.for_all(templates, self._instantiate, lambda template: template.function)

    def _instantiate(self, templates: Sequence[Template]) -> dict[Template, list[Function]]:
        compiler = self._facts.compiler
        overloads = {
            TemplateCall(each.function, generic, each.owner, ()): each
            for each in templates
            for generic in compiler.generics(each.function)
        }
        found = forwarded_constructors(self._facts, overloads)
        found |= self._deduced([each for each in overloads if each not in found and _can_be_deduced(each.generic)])
        gathered: dict[Template, list[Function]] = {}
        for overload, template in overloads.items():
            gathered.setdefault(template, []).extend(found.get(overload, ()))
        return {
            each: _preferring_shares(self._facts, _beside_siblings(each, functions))
            for each, functions in gathered.items()
        }

    def _deduced(self, overloads: Sequence[TemplateCall]) -> dict[TemplateCall, list[Function]]:
        constrained = self._constrained(overloads)
        asked = [
            (overload, choice, call)
            for overload in overloads
            for choice in self._choices(overload, is_constrained=overload in constrained)
            if (call := _call(overload, choice))
        ]
        answers = self._facts.compiler.instantiate([call for *_, call in asked])
        best: dict[TemplateCall, dict[tuple[object, ...], Instantiation]] = {}
        for (overload, choice, _), made in zip(asked, answers, strict=True):
            if made and not (made.function.undefined or made.function.deleted or (choice and self._is_unsafe(made))):
                rivals, key = best.setdefault(overload, {}), _as_python_sees(chain(*choice.values()))
                if key not in rivals or made.is_explicit > rivals[key].is_explicit:
                    rivals[key] = made
        return {overload: [made.function for made in rivals.values()] for overload, rivals in best.items()}

    def _is_unsafe(self, made: Instantiation) -> bool:
        """Also if it may write to a number or a string after the call, when Python has only a copy."""
        parameters = enumerate(each.type for each in made.function.parameters)
        written = {i for i, each in parameters if is_mutable_reference(each) and _is_a_value(each.target)}
        body = self._facts.compiler.body(made.function) if written else None
        stored = (flow.source for flow in body.flows if flow.depth is Depth.ADDRESS) if body else ()
        return made.erases_types or not written.isdisjoint(stored)

    def _constrained(self, overloads: Sequence[TemplateCall]) -> set[TemplateCall]:
        calls = {}
        for overload in overloads:
            unknowns = self._unknowns(overload.generic)
            if unknowns and all(isinstance(each, int) for each in unknowns):
                if call := _call(overload, dict.fromkeys(unknowns, (_UNRELATED,))):
                    calls[overload] = call
        accepted = self._facts.compiler.accepts(list(calls.values()))
        return {overload for overload, accepts in zip(calls, accepted, strict=True) if not accepts}

    def _unknowns(self, generic: Generic) -> dict[int | Applied, Pattern]:
        """Each with the first parameter that it is deduced from."""
        found: dict[int | Applied, Pattern] = {}
        for pattern in generic.patterns:
            if isinstance(pattern.shape, Applied) and pattern.shape.template in self._instantiations:
                found.setdefault(pattern.shape, pattern)
        settled = {index for shape in found if isinstance(shape, Applied) for index in placeholders_in(shape)}
        for pattern in generic.patterns:
            for index in placeholders_in(pattern.shape):
                if index not in settled:
                    found.setdefault(index, pattern)
        return found

    def _choices(self, overload: TemplateCall, *, is_constrained: bool) -> Iterator[_Choice]:
        unknowns, domains = self._unknowns(overload.generic), list[Sequence[_Types]]()
        for unknown, pattern in unknowns.items():
            if isinstance(unknown, Applied):
                types = self._instantiations[unknown.template]
            else:
                types = self._types_for(overload, pattern, is_constrained=is_constrained)
            domains.append(_PACKS if pattern.is_pack else [(type_,) for type_ in types])
        return (dict(zip(unknowns, each, strict=True)) for each in _combinations(domains))

    def _types_for(self, overload: TemplateCall, pattern: Pattern, *, is_constrained: bool) -> list[Type]:
        """For a placeholder that is deduced from this parameter, the preferred first."""
        generic, classes = overload.generic, self._classes_for(overload)
        # The widest numbers lose nothing. Narrower ones serve where those are refused, or are not defined.
        is_choosy = is_constrained or generic.is_specialized or not generic.has_body
        numbers = [_LONG, _INT, _UNSIGNED, _DOUBLE, _FLOAT] if is_choosy else [_LONG, _DOUBLE]
        if isinstance(pattern.shape, Applied):
            template = pattern.shape.template
            listed = self._facts.types.catalog.shapes_of(template)
            if template in (SHARED, UNIQUE, WEAK) or "pointer" in listed:
                return classes
            return [*numbers, STRING] if template.startswith("std::") or listed & {"sequence", "view"} else []
        if pattern.behind is Kind.POINTER:
            if is_constrained:
                return numbers + classes
            has_count = any(isinstance(p.shape, Type) and p.shape.kind is Kind.INTEGER for p in generic.patterns)
            return numbers if pattern.const or has_count else []
        is_mutable = pattern.behind is Kind.LVALUE_REFERENCE and not pattern.const
        texts = [STRING.with_const(True), STRING] if is_mutable else [STRING]  # a literal would be const
        return [BOOL, *numbers, *texts, *(classes + self._enums if is_constrained else ())]

    def _classes_for(self, overload: TemplateCall) -> list[Type]:
        if len(self._classes) <= MAX_CLASSES:
            return self._classes
        compiler = self._facts.compiler
        namespace = compiler.name_of(overload.owner).scope if overload.owner else overload.template.scope
        return self._polymorphic.get(namespace, [])

    @cached_property
    def _classes(self) -> list[Type]:
        facts = self._facts
        return [
            type_ for type_ in self._selected if facts.types.is_class(type_) and facts.compiler.layout(type_).complete
        ]

    @cached_property
    def _enums(self) -> list[Type]:
        enums = [type_ for type_ in self._selected if type_.kind is Kind.ENUM]
        return enums if len(enums) <= MAX_CLASSES else []

    @cached_property
    def _polymorphic(self) -> dict[tuple[str, ...], list[Type]]:
        found: dict[tuple[str, ...], list[Type]] = {}
        for type_ in filter(self._facts.types.has_virtuals, self._classes):
            found.setdefault(self._facts.compiler.name_of(type_).scope, []).append(type_)
        return found

    @cached_property
    def _instantiations(self) -> dict[str, list[Type]]:
        """The selected classes, by each of the library's templates that they instantiate or derive from."""
        found: dict[str, dict[Type, None]] = {}
        for type_ in self._classes:
            for base in self._facts.types.ancestors(type_, public=True):
                if base.template and not base.template.startswith("std::"):
                    found.setdefault(base.template, {})[type_ if base not in self._selected else base] = None
        return {template: list(types) for template, types in found.items()}


def _is_a_value(type_: Type) -> bool:
    return type_.kind in (*NUMBERS, Kind.ENUM) or is_string(type_)


def _combinations(domains: Sequence[Sequence[_Types]]) -> Iterable[Sequence[_Types]]:
    """Past the limit, only numbers and text are mixed, and a class stands for all the parameters at once."""
    if len(domains) < 2 or prod(map(len, domains)) <= MAX_CALLS:
        return product(*domains)
    plain = [[each for each in domain if set(each) <= set(_PACKED)] for domain in domains]
    alike = [(each,) * len(domains) for each in domains[0] if all(each in other for other in domains)]
    return dict.fromkeys([*(product(*plain) if prod(map(len, plain)) <= MAX_CALLS else ()), *alike])


def _can_be_deduced(generic: Generic) -> bool:
    shapes = [pattern.shape for pattern in generic.patterns]
    deduced = {index for shape in shapes for index in placeholders_in(shape)}
    has_values = any(
        isinstance(each, str) for shape in shapes if isinstance(shape, Applied) for each in shape.arguments
    )
    return all(
        not is_machinery_parameter(parameter.name) if index in deduced else parameter.is_optional or has_values
        for index, parameter in enumerate(generic.parameters)
    )


def _call(overload: TemplateCall, choice: _Choice) -> TemplateCall | None:
    known: dict[int | Applied, _Types] = {}
    for unknown, types in choice.items():
        if isinstance(unknown, Applied) and unknown.template == types[0].template:
            for shape, argument in zip(unknown.arguments, types[0].arguments, strict=False):
                if isinstance(shape, Placeholder) and isinstance(argument, Type):
                    if known.setdefault(shape.index, (argument.plain,)) != (argument.plain,):
                        return None
    known |= choice
    patterns = list(overload.generic.patterns)
    while patterns and patterns[-1].has_default and not _tells_more(patterns[-1], patterns[:-1]):
        patterns.pop()
    arguments = (argument for pattern in patterns for argument in _arguments(pattern, known))
    return replace(overload, arguments=tuple(arguments))


def _tells_more(pattern: Pattern, others: Sequence[Pattern]) -> bool:
    return bool(set(placeholders_in(pattern.shape)).difference(*(placeholders_in(other.shape) for other in others)))


def _arguments(pattern: Pattern, known: _Choice) -> Iterator[str | None]:
    shape = pattern.shape
    if isinstance(shape, Placeholder) and shape.index in known:
        for type_ in known[shape.index]:
            # Python keeps its object, so a forwarding reference must not move from it.
            is_object = pattern.behind is Kind.RVALUE_REFERENCE and type_.kind is Kind.RECORD and type_ != STRING
            yield _declared(type_.spelling, replace(pattern, behind=Kind.LVALUE_REFERENCE) if is_object else pattern)
    elif not pattern.is_pack:
        spelling = _spelled(shape, known)
        yield spelling and _declared(spelling, pattern)


def _declared(spelling: str, pattern: Pattern) -> str:
    declarator = "*" if pattern.behind is Kind.POINTER else "&" if pattern.behind is Kind.LVALUE_REFERENCE else ""
    return f"{spelling}{' const' if pattern.const else ''} {declarator}"


def _spelled(shape: Shape | str, known: _Choice) -> str | None:
    if isinstance(shape, Type):
        return shape.target.pointer().bare if shape.kind is Kind.ARRAY else shape.spelling
    if isinstance(shape, Placeholder):
        return next((type_.with_const(shape.const).spelling for type_ in known.get(shape.index, ())), None)
    if isinstance(shape, Applied):
        if shape in known:
            return known[shape][0].bare
        arguments = [_spelled(argument, known) for argument in shape.arguments]
        return None if None in arguments else f"::{shape.template}<{', '.join(map(str, arguments))}>"
    return shape


def _as_python_sees(types: Iterable[Type]) -> tuple[object, ...]:
    def seen(type_: Type) -> object:
        if is_string(type_) or is_c_string(type_):
            return STRING
        return type_.kind if type_.kind in (Kind.INTEGER, Kind.REAL) else type_

    return tuple(seen(type_.referent.plain) for type_ in types)


def _beside_siblings(template: Template, functions: Sequence[Function]) -> list[Function]:
    """As in C++, a function goes before a template that takes the same."""
    taken, place = set(), template.function
    for sibling in template.siblings:
        types = [each.type for each in sibling.parameters]
        required = sum(not each.has_default for each in sibling.parameters)
        taken |= {_as_python_sees(types[:count]) for count in range(required, len(types) + 1)}
    found: dict[str, Function] = {}
    for function in functions:
        seen = _as_python_sees(each.type for each in function.parameters)
        if seen not in taken and not (function.role is Role.CONSTRUCTOR and seen == (template.owner,)):
            own = replace(function, name=place.name, scope=place.scope, is_instantiation=True)
            found.setdefault(own.declaration, own)
    return list(found.values())


def _preferring_shares(facts: Facts, functions: Sequence[Function]) -> list[Function]:
    """Python has one object for a class, its shared_ptr and its other holders. A copy of it would miss later writes."""

    def objects(function: Function) -> tuple[object, ...]:
        types = (each.type.referent.plain for each in function.parameters)
        return _as_python_sees(type_.type_arguments[0] if is_holder(type_) else type_ for type_ in types)

    def is_holder(type_: Type) -> bool:
        methods = facts.classes.public_functions(type_) if type_.type_arguments and facts.types.is_class(type_) else ()
        return type_.template == SHARED or any(each.name == "operator->" for each in methods)

    sharing = {each for each in functions if any(p.type.referent.template == SHARED for p in each.parameters)}
    served = set(map(objects, sharing))
    return [each for each in functions if not served or each in sharing or objects(each) not in served]
