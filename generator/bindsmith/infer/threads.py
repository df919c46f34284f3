"""Infers what a call does with the GIL, where that is not left to the runtime."""

from collections.abc import Iterable

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import FUTURES, THREADS, is_python_object
from bindsmith.infer.contract import BY_RULE, Call, Evidence, Gil, GilUse, Source
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Field, Role
from bindsmith.model.types import Kind, Type

_OF_THREADS = (*(name.removeprefix("::") for name in THREADS), *FUTURES, "std::async", "pthread_t")
_LOCKS = (
    *("mutex", "shared_mutex", "recursive_mutex", "timed_mutex", "pthread_mutex_t", "pthread_rwlock_t", "lock_guard"),
    *("unique_lock", "scoped_lock", "call_once", "atomic", "atomic_flag", "atomic_bool", "semaphore"),
)
_CONDITIONS = ("condition_variable", "condition_variable_any", "pthread_cond_t", "sem_t", "counting_semaphore", "latch")
_WAITS = frozenset(words_of("acquire await dequeue enqueue join pop pull push put receive recv send take wait"))
_LOOPS = frozenset(words_of("dispatch listen loop mainloop run serve spin"))
_RUNS = _LOOPS | frozenset(words_of("accept exec execute search solve work"))
_STOPS = frozenset(words_of("abort cancel exit halt interrupt quit shutdown stop terminate"))
_STATES = frozenset(words_of("canceled cancelled done finished running started stopped"))
_QUESTIONS = frozenset(words_of("can get has is should"))
_ATOMICS = ("atomic", "atomic_bool", "atomic_flag")
_PYTHON = ("PyObject", "pybind11")
_FOR_THREADS = ("mutex", "Mutex", "thread", "condition_variable")


def is_for_threads(field: Field) -> bool:
    """Whether it shows that another thread may change the object that has it."""
    return bool(field.type.tag and field.type.tag.name.endswith(_FOR_THREADS))


def headers_may_lock(facts: Facts) -> bool:
    return facts.compiler.mentions((*_LOCKS, *_CONDITIONS, *FUTURES))


def owns_thread(facts: Facts, type_: Type) -> bool:
    if not facts.compiler.mentions(_OF_THREADS):
        return False
    parts = (part for held in _field_types(facts, type_) for part in held.parts())
    return any(part.template in FUTURES or part.bare in THREADS for part in parts)


def gil_of_call(facts: Facts, call: Call) -> GilUse | None:
    if call.rule.release_gil is not None:
        return GilUse(Gil.RELEASED if call.rule.release_gil else Gil.HELD, BY_RULE)
    if _has_python([call.function.result, *(parameter.type for parameter in call.function.parameters)]):
        return GilUse(Gil.HELD, Evidence(Source.TYPE, "a Python object in its signature"))
    if call.owner and _stores_python(facts, call.owner):
        return GilUse(Gil.HELD, Evidence(Source.TYPE, "a Python object among the class's fields"))
    is_loop = call.function.role is not Role.CONSTRUCTOR and not _LOOPS.isdisjoint(words_of(call.function.name)[-1:])
    if is_loop and not (call.function.inline or (call.owner and _has_field_of(facts, call.owner, _CONDITIONS))):
        return GilUse(Gil.LOOPING, Evidence(Source.NAME, "the function's name"))
    if not call.owner or call.function.role is not Role.METHOD:
        first = call.function.parameters[0].type if call.function.parameters else None
        handle = first.target.plain if first and first.points_to(Kind.RECORD) else None
        if call.function.role is not Role.FUNCTION or not (handle and facts.types.is_class(handle)):
            return None
        return _if_named_as_waiting(facts, call, handle) or _if_named_as_stopping(facts, call, handle, own_parameters=1)
    if owns_thread(facts, call.owner):
        return GilUse(Gil.LENT, Evidence(Source.TYPE, "a thread or a future among the class's fields"))
    if _has_field_of(facts, call.owner, _CONDITIONS):
        return GilUse(Gil.LENT_TO_WAKERS, Evidence(Source.TYPE, "a condition, and no thread, among the class's fields"))
    return _if_named_as_waiting(facts, call, call.owner) or _if_named_as_stopping(facts, call, call.owner)


def _if_named_as_waiting(facts: Facts, call: Call, subject: Type) -> GilUse | None:
    words = words_of(call.function.name)
    if not _RUNS.isdisjoint(words[-1:]):
        return _if_it_may_have_a_flag(facts, call, subject, Gil.LENT)
    is_named_so = not _WAITS.isdisjoint(words) or words[-1:] in (("get",), ("read",), ("write",))
    return _if_hidden(facts, call, subject, Gil.LENT) if is_named_so else None


def _if_named_as_stopping(facts: Facts, call: Call, subject: Type, own_parameters: int = 0) -> GilUse | None:
    function, words = call.function, words_of(call.function.name)
    is_named_so = not _STOPS.isdisjoint(words[-1:]) and _QUESTIONS.isdisjoint(words)
    asks_state = function.const and function.result.kind is Kind.BOOL and not _STATES.isdisjoint(words[-1:])
    if not (is_named_so or asks_state) or len(function.parameters) > own_parameters:
        return None
    return _if_it_may_have_a_flag(facts, call, subject, Gil.INTERRUPTING)


def _if_it_may_have_a_flag(facts: Facts, call: Call, subject: Type, gil: Gil) -> GilUse | None:
    if _has_field_of(facts, subject, _ATOMICS):
        return GilUse(gil, Evidence(Source.NAME, "the function's name, and an atomic among the class's fields"))
    return _if_hidden(facts, call, subject, gil)


def _if_hidden(facts: Facts, call: Call, subject: Type, gil: Gil) -> GilUse | None:
    if call.function.inline or not facts.types.is_class(subject):
        return None
    hides = not facts.compiler.layout(subject).complete or facts.pointers.has_hidden_state(subject)
    return GilUse(gil, Evidence(Source.NAME, "the function's name, and hidden state")) if hides else None


def gil_of_destructor(facts: Facts, type_: Type, release_gil: bool | None) -> Gil | None:
    if release_gil is not None:
        return Gil.RELEASED if release_gil else Gil.HELD
    if type_.template in FUTURES:  # that of std::async waits for its thread
        return Gil.RELEASED
    return Gil.HELD if _stores_python(facts, type_) else None


def _field_types(facts: Facts, type_: Type) -> Iterable[Type]:
    return (field.type for base in facts.types.ancestors(type_) for field in facts.compiler.layout(base).fields)


def _has_field_of(facts: Facts, type_: Type, names: tuple[str, ...]) -> bool:
    if not facts.compiler.mentions(names):
        return False
    parts = (part for held in _field_types(facts, type_) for part in held.parts())
    return any(part.tag and part.tag.name in names for part in parts)


def _stores_python(facts: Facts, type_: Type) -> bool:
    return facts.compiler.mentions(_PYTHON) and _has_python(_field_types(facts, type_))


def _has_python(types: Iterable[Type]) -> bool:
    parts = (part for type_ in types for part in type_.parts())
    return any(is_python_object(part) or part.bare.startswith("::pybind11::") for part in parts)
