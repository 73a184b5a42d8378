"""Validation: limits are declared on fields, and one walk over a value reports every fault."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from math import inf
from typing import Any
from weakref import WeakValueDictionary

import attrs

from racereferee.domain.errors import BadInputError

MAX_TEXT_LENGTH = 200
_FAULTS_SHOWN = 20


class Shared:
    """A large, frozen part of a set-up that many races have, so it is read and checked once."""

    __slots__ = ()


_sound: WeakValueDictionary[int, object] = WeakValueDictionary()
"""The shared values that have no fault, by `id`. Equal is not enough, since 1 equals True."""


@attrs.frozen
class Fault:
    """One thing wrong with a value. `field` is a dotted path such as `base.tyres.dry_grip`."""

    field: str
    problem: str

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}" if self.field else self.problem


def under(path: str, faults: Iterable[Fault]) -> Iterator[Fault]:
    return (Fault(f"{path}.{fault.field}", fault.problem) for fault in faults)


def within(low: float, high: float, default: Any = attrs.NOTHING) -> Any:
    """Declare a field whose number, or each of whose numbers, lies from `low` to `high`."""
    return attrs.field(default=default, metadata={"range": (low, high)})


def added(default: object, limits: tuple[float, float] | None = None) -> Any:
    """Declare a field that an event gained after it was released, with any `limits`.

    At its default the field is not recorded, so the event keeps the bytes that it always had.
    """
    ranged = {"range": limits} if limits else {}
    return attrs.field(default=default, metadata={"added": True, **ranged})


def is_added(field: "attrs.Attribute[Any]") -> bool:
    return "added" in field.metadata


def counted(fewest: int, most: int, default: Any = attrs.NOTHING) -> Any:
    """Declare a tuple field with a limited number of items."""
    return attrs.field(default=default, metadata={"count": (fewest, most)})


def faults_in(value: object) -> list[Fault]:
    """Return every fault in `value` and its parts.

    A class states the rules that span several fields in a `conflicts` method. That method must
    cope with fields that are out of range, because all faults are reported together.
    """
    return list(_faults(value, "", {}))


def require_valid(value: object, what: str) -> None:
    """Refuse `value`, which the message calls `what`, if it has any fault."""
    faults = faults_in(value)
    if faults:
        lines = [f"  {fault}" for fault in faults[:_FAULTS_SHOWN]]
        if len(faults) > _FAULTS_SHOWN:
            lines.append(f"  and {len(faults) - _FAULTS_SHOWN} more")
        raise BadInputError("\n".join([f"{what} is not valid:", *lines]))


def _faults(value: object, path: str, limits: Mapping[str, Any]) -> Iterator[Fault]:
    if isinstance(value, int | float):
        # NaN fails both comparisons, so it is refused too.
        if "range" in limits and not limits["range"][0] <= value <= limits["range"][1]:
            low, high = limits["range"]
            yield Fault(path, f"{value} is not a number from {low:.12g} to {high:.12g}")
    elif isinstance(value, str):
        if len(value) > MAX_TEXT_LENGTH:
            yield Fault(path, f"is longer than {MAX_TEXT_LENGTH} characters")
    elif isinstance(value, tuple):
        fewest, most = limits.get("count", (0, len(value)))
        if not fewest <= len(value) <= most:
            yield Fault(path, f"has {len(value)} items, and needs from {fewest} to {most}")
        for number, item in enumerate(value, start=1):
            yield from _faults(item, f"{path}[{number}]", limits)
    elif attrs.has(kind := type(value)) and not (issubclass(kind, Shared) and id(value) in _sound):
        faults = list(_faults_in_fields(value, f"{path}." if path else ""))
        if not faults and issubclass(kind, Shared):
            _sound[id(value)] = value
        yield from faults


def _faults_in_fields(value: Any, prefix: str) -> Iterator[Fault]:
    for name, metadata, low, high in _fields(value.__class__):
        part = getattr(value, name)
        # Most of a set-up is a track's coordinates, and every verdict waits for this walk.
        if type(part) is not float or not low <= part <= high:
            yield from _faults(part, prefix + name, metadata)
    for conflict in getattr(value, "conflicts", tuple)():
        yield Fault(prefix + conflict.field, conflict.problem)


@cache
def _fields(kind: Any) -> list[tuple[str, Mapping[str, Any], float, float]]:
    return [
        (field.name, field.metadata, *field.metadata.get("range", (-inf, inf)))
        for field in attrs.fields(kind)
    ]
