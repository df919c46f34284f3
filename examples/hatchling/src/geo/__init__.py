from collections.abc import Sequence

from geo._core import Point, distance

__all__ = ["Point", "distance", "perimeter"]


def perimeter(corners: Sequence[Point]) -> float:
    return sum(distance(corners[index - 1], corner) for index, corner in enumerate(corners))
