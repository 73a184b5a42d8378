"""A game's JSON as attrs classes, whose fields are named as the game names them.

Absent and null are the same: empty text, an empty list, an object of absent fields, or None.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NewType, TypeVar

import attrs
import cattrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.timesheet import MAX_TIMED_CARS
from racereferee.files.timing.sheets import MAX_TIME_MS, tidy

Ms = NewType("Ms", int)
"""A time. It is 0 for the zeros, negatives and huge numbers by which games say there is none."""
Value = TypeVar("Value")


@attrs.define
class _BadValue:
    """Stands in a field for a value of the wrong type."""

    message: str


class JsonObject:
    """The base of the classes. Games leave junk in places, so a field is refused only if used."""

    __slots__ = ()

    if not TYPE_CHECKING:  # It would make every misspelt field pass the type checker.

        def __getattribute__(self, name):
            if type(value := object.__getattribute__(self, name)) is _BadValue:
                raise BadInputError(value.message)
            return value


class JsonCar(JsonObject):
    """The base of a class with one object for each car. Too long a list is refused at once."""

    __slots__ = ()


class Hyphenated(JsonObject):
    """The base of a class whose keys have hyphens where its fields have underscores."""

    __slots__ = ()


def structure(data: object, kind: type[Value], source: str) -> Value:
    """Return `data` as a `kind`. Errors name `source` and the field's path."""
    try:
        value = _converter.structure(data, kind)
    except BadInputError as error:
        raise BadInputError(f"{source}: {error}") from None
    _add_paths(value, f"{source}: ")
    return value


def replaced(value: Value, **changes: object) -> Value:
    """Return a copy with `changes`. Unlike `attrs.evolve`, it lets junk in other fields be."""
    kind: Any = type(value)
    fields = {name: object.__getattribute__(value, name) for name in attrs.fields_dict(kind)}
    changed: Value = kind(**fields | changes)
    return changed


def all_or_none(times: list[Ms]) -> tuple[int, ...]:
    """Return a lap's sector times, or none of them if any is missing."""
    return tuple(times) if all(times) else ()


def _add_paths(parent: Any, prefix: str) -> None:
    for field in parent.__attrs_attrs__:
        value = object.__getattribute__(parent, field.name)
        if type(value) is _BadValue:
            value.message = f"{prefix}{field.name}{value.message}"
        elif isinstance(value, JsonObject):
            _add_paths(value, f"{prefix}{field.name}.")
        elif type(value) is dict and isinstance(next(iter(value.values()), None), JsonObject):
            for key, item in value.items():
                _add_paths(item, f"{prefix}{field.name}[{key[:40]}].")
        elif type(value) is list and value and isinstance(value[0], JsonObject):
            for at, item in enumerate(value):
                _add_paths(item, f"{prefix}{field.name}[{at}].")


def _text(value: object, _: object) -> object:
    if isinstance(value, list | dict):
        return _BadValue(" must be text")
    return "" if value is None else tidy(str(value))


def _number(value: Any, _: object) -> int | _BadValue | None:
    try:
        if abs(number := float(value)) < 2**53:
            return round(number)
    except (TypeError, ValueError, OverflowError):
        if value in (None, ""):
            return None
    return _BadValue(f" is {str(value)[:40]!r}, and must be a number")


def _time_ms(value: object, _: object) -> object:
    ms = _number(value, int) or 0
    return ms if isinstance(ms, _BadValue) or 0 < ms < MAX_TIME_MS else 0


def _list(value: object, kind: Any) -> object:
    if not isinstance(value, list | None):
        return _BadValue(" must be a list")
    items, item_kind = [], kind.__args__[0]
    if len(value or ()) > MAX_TIMED_CARS and JsonCar in getattr(item_kind, "__mro__", ()):
        raise BadInputError(f"a session can have at most {MAX_TIMED_CARS:,} cars")
    for at, item in enumerate(value or ()):
        items.append(_converter.structure(item, item_kind))
        if type(items[-1]) is _BadValue:
            return _BadValue(f"[{at}]{items[-1].message}")
    return items


def _table(value: object, kind: Any) -> object:
    """Read a Lua table, which is written as a list or as an object, whichever suits its keys."""
    if not isinstance(value, dict | list | None):
        return _BadValue(" must be an object or a list")
    keyed = value if isinstance(value, dict) else dict(enumerate(value or ()))
    items = _list(list(keyed.values()), list[kind.__args__[1]])
    return dict(zip(map(str, keyed), items, strict=True)) if isinstance(items, list) else items


def _object_hook(kind: Any) -> Callable[[object, Any], object]:
    read = cattrs.gen.make_dict_structure_fn(kind, _converter)
    nulls = dict.fromkeys(attrs.fields_dict(kind))
    empty = read(nulls, kind)

    def hook(value: object, _: object) -> object:
        if not isinstance(value, dict | None):
            return _BadValue(" must be an object")
        if value and issubclass(kind, Hyphenated):
            value = {key.replace("-", "_"): item for key, item in value.items()}
        return read(nulls | value, kind) if value else empty

    return hook


_converter = cattrs.Converter(detailed_validation=False)
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(int, _number)
_converter.register_structure_hook(Ms, _time_ms)
_converter.register_structure_hook(bool, lambda value, _: bool(value))
_converter.register_structure_hook_func(cattrs.cols.is_sequence, _list)
_converter.register_structure_hook_func(cattrs.cols.is_mapping, _table)
_converter.register_structure_hook_factory(attrs.has, _object_hook)
