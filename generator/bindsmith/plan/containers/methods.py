"""The methods that the runtime gives to containers."""

from collections.abc import Collection
from dataclasses import dataclass

from bindsmith.facts.shapes import Feature

_METHODS = {
    Feature.SEQUENCE: "__len__ size empty __getitem__ index count get at front back begin end cbegin cend",
    Feature.CONTIGUOUS: "data",
    Feature.BUFFER: "__buffer__",
    Feature.SETTABLE: "__setitem__ put reverse sort",
    Feature.GROWABLE: "append extend push_back",
    Feature.RESIZABLE: "__delitem__ insert pop remove clear pop_back resize erase",
    Feature.TUPLE: "__len__ __getitem__ __setitem__ index count put",
    Feature.VALUE: "get value put",
    Feature.KEYED: "__len__ size empty __iter__ __contains__ count contains erase clear",
    Feature.SET: "add discard remove insert pop update issubset issuperset union intersection difference"
    " symmetric_difference",
    Feature.UNIQUE_SET: "isdisjoint __rand__ __ror__ __rsub__ __rxor__",
    Feature.MAP: "__getitem__ __setitem__ __delitem__ at put insert",
    Feature.UNIQUE_MAP: "get pop popitem setdefault update keys values items",
    Feature.MULTIMAP: "items",
}


@dataclass(frozen=True)
class Method:
    """It replaces the C++ members of its name."""

    feature: Feature
    name: str

    @property
    def is_special(self) -> bool:
        """The runtime adds these by itself."""
        return self.name.startswith("__")

    @property
    def documented_by(self) -> str:
        """The C++ member whose comment it shows."""
        if self.name == "put" and self.feature is not Feature.MAP:
            return "operator="
        return "operator[]" if self.name == "get" and self.feature is Feature.SEQUENCE else self.name


def served(features: Feature, own: Collection[str] = ()) -> tuple[Method, ...]:
    listed = ((feature, names.split()) for feature, names in _METHODS.items() if feature in features)
    return tuple(Method(feature, name) for feature, names in listed for name in names if name not in own)
