"""A game's JSON, read with errors that name the field. Absent and null are the same."""

import math

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.files.timing.sheets import MAX_TIME_MS, require_few_cars, tidy


@attrs.frozen
class Node:
    data: dict[str, object]
    source: str
    path: str = ""

    def has(self, key: str) -> bool:
        return self.data.get(key) is not None

    def child(self, key: str) -> "Node":
        return self._node(self.data.get(key), key)

    def children(self, key: str) -> list["Node"]:
        return [self._node(item, f"{key}[{at}]") for at, item in enumerate(self._list(key))]

    def cars(self, key: str) -> list["Node"]:
        """As `children`, for a list that has one for each car."""
        require_few_cars(len(self._list(key)), self.source)
        return self.children(key)

    def text(self, key: str) -> str:
        value = self.data.get(key)
        if isinstance(value, list | dict):
            raise self.error(key, "must be text")
        return "" if value is None else tidy(str(value))

    def flag(self, key: str, *, default: bool = False) -> bool:
        return bool(self.data[key]) if self.has(key) else default

    def integer(self, key: str) -> int | None:
        return self._integer(self.data.get(key), key)

    def time(self, key: str) -> int | None:
        """None for the zeros, negatives and huge numbers by which games say there is no time."""
        return _time(self.integer(key))

    def times(self, key: str) -> tuple[int, ...]:
        """All of a list of times, or none if any is missing."""
        times = [_time(self._integer(item, key)) for item in self._list(key)]
        return () if None in times else tuple(filter(None, times))

    def error(self, key: str, problem: str) -> BadInputError:
        return BadInputError(f"{self.source}: {self.path}{key} {problem}")

    def _node(self, value: object, key: str) -> "Node":
        if not isinstance(value, dict | None):
            raise self.error(key, "must be an object")
        return Node(value or {}, self.source, f"{self.path}{key}.")

    def _list(self, key: str) -> list[object]:
        value = self.data.get(key)
        if not isinstance(value, list | None):
            raise self.error(key, "must be a list")
        return value or []

    def _integer(self, value: object, key: str) -> int | None:
        if value is None or value == "":
            return None
        try:
            number = float(value) if isinstance(value, int | float | str) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        if not abs(number) < 2**53:
            raise self.error(key, f"is {str(value)[:40]!r}, and must be a number")
        return round(number)


def _time(value: int | None) -> int | None:
    return value if value is not None and 0 < value < MAX_TIME_MS else None
