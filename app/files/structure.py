"""Plain TOML data to attrs values, and back.

cattrs reads each value by its type. `Builder` then lays what was read over a starting value.
A bad value is kept as a `_Problem` and not raised, so that every fault is reported at once.
"""

from collections.abc import Callable
from enum import Enum, IntEnum, StrEnum
from types import NoneType
from typing import Any, NamedTuple, get_args

import attrs
import cattrs

from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.validation import Fault

NONE = "none"
"""TOML has no null, so this word clears an optional field."""

_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
_CONTAINERS: dict[type, str] = {dict: "a table", list: "a list"}
_MAX_INTEGER = 2**63 - 1


class _Problem(str):
    """Why a value cannot be read."""


class _Changes(NamedTuple):
    """The fields that a table gives for an attrs class, and the keys that are not fields."""

    kind: Any
    fields: dict[str, object]
    bad_keys: dict[str, str]


@attrs.define
class Builder:
    """Builds values, and gathers in `faults` whatever could not be read."""

    faults: list[Fault] = attrs.Factory(list)

    def build(self, kind: Any, data: object, start: object = None, path: str = "") -> Any:
        """Return `data` laid over `start`, or None if too little was read to make a `kind`."""
        value = self._settle(_converter.structure(data, kind), start, path)
        return None if value is attrs.NOTHING else value

    def _settle(self, read: object, start: object, path: str) -> Any:
        """Return the value that `read` stands for, or `NOTHING`."""
        if isinstance(read, _Problem):
            self.faults.append(Fault(path, str(read)))
            return attrs.NOTHING
        if isinstance(read, _Changes):
            return self._apply(read, start, f"{path}." if path else "")
        if isinstance(read, tuple):
            items = [self._settle(one, None, f"{path}[{at}]") for at, one in enumerate(read, 1)]
            return attrs.NOTHING if attrs.NOTHING in items else tuple(items)
        return read

    def _apply(self, changes: _Changes, start: object, prefix: str) -> Any:
        self.faults += (Fault(prefix + key, problem) for key, problem in changes.bad_keys.items())
        values = {}
        for name, field in attrs.fields_dict(changes.kind).items():
            old = _default(field) if start is None else getattr(start, name)
            new = old
            if name in changes.fields or old is attrs.NOTHING:
                read = changes.fields.get(name, _Problem("is missing"))
                new = self._settle(read, None if old is attrs.NOTHING else old, prefix + name)
            # Keeping the old value lets the ranges of the other fields be checked too.
            values[name] = old if new is attrs.NOTHING else new
        return attrs.NOTHING if attrs.NOTHING in values.values() else changes.kind(**values)


def field_name(key: str) -> str:
    """Return the field that a key names. Letter case, hyphens and spaces do not matter."""
    return key.strip().casefold().replace("-", "_").replace(" ", "_")


def _is_row(kind: Any) -> bool:
    """Return whether `kind` is only numbers, such as a point, and so is written as a list."""
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    return bool(fields) and all(not field.kw_only and field.type is float for field in fields)


def _default(field: Any) -> Any:
    return field.default.factory() if hasattr(field.default, "factory") else field.default


def _must_be(expected: str, data: object) -> _Problem:
    return _Problem(f"must be {expected}, not {_CONTAINERS.get(type(data)) or repr(data)[:60]}")


def _read_scalar(data: object, kind: type) -> object:
    if type(data) is int and abs(data) > _MAX_INTEGER:
        return _Problem("is too large a number")
    fits = type(data) is kind or (type(data) is int and kind is float)
    return kind(data) if fits else _must_be(_SCALARS[kind], data)


def _read_choice(data: object, kind: type[Enum]) -> object:
    choices = {field_name(to_data(one)): one for one in kind}
    if isinstance(data, str) and field_name(data) in choices:
        return choices[field_name(data)]
    return _must_be(f"one of {', '.join(map(to_data, kind))}", data)


def _read_optional(data: object, kind: Any) -> object:
    """Where `none` is itself a good value, such as in text, it does not clear the field."""
    read = _converter.structure(data, next(one for one in get_args(kind) if one is not NoneType))
    return None if data == NONE and isinstance(read, _Problem) else read


def _read_list(data: object, kind: Any) -> object:
    if not isinstance(data, list):
        return _must_be("a list in square brackets", data)
    return tuple(_converter.structure(item, get_args(kind)[0]) for item in data)


def _read_mapping(data: object, _: object) -> object:
    return data if isinstance(data, dict) else _must_be("a table", data)


def _read_table(data: object, kind: Any) -> object:
    fields: dict[str, Any] = attrs.fields_dict(attrs.resolve_types(kind))
    if isinstance(data, list) and _is_row(kind) and len(data) <= len(fields):
        data = dict(zip(fields, data, strict=False))
    if not isinstance(data, dict):
        return _must_be(f"a table with keys such as {next(iter(fields), '')}", data)
    changes = _Changes(kind, {}, {})
    for key, item in data.items():
        if (name := field_name(key)) not in fields:
            changes.bad_keys[key] = f"is not a known key; {did_you_mean(name, fields)}"
        elif name in changes.fields:
            changes.bad_keys[key] = "is given twice"
        else:
            changes.fields[name] = _converter.structure(item, fields[name].type)
    return changes


def _write_table(value: Any) -> object:
    if _is_row(type(value)):
        return list(attrs.astuple(value))
    return {
        field.name: to_data(item)
        for field in attrs.fields(type(value))
        if (item := getattr(value, field.name)) is not None or field.default is not None
    }


_converter = cattrs.BaseConverter()
for _kind in _SCALARS:
    _converter.register_structure_hook(_kind, _read_scalar)
_converter.register_structure_hook(IntEnum, _read_choice)
_converter.register_structure_hook(StrEnum, _read_choice)
_converter.register_structure_hook_func(lambda kind: NoneType in get_args(kind), _read_optional)
_converter.register_structure_hook_func(cattrs.cols.is_sequence, _read_list)
_converter.register_structure_hook_func(cattrs.cols.is_mapping, _read_mapping)
_converter.register_structure_hook_func(attrs.has, _read_table)
_converter.register_unstructure_hook_func(attrs.has, _write_table)
_converter.register_unstructure_hook(tuple, lambda items: list(map(to_data, items)))
_converter.register_unstructure_hook(IntEnum, lambda member: member.name.lower())
_converter.register_unstructure_hook(StrEnum, str)
_converter.register_unstructure_hook(NoneType, lambda _: NONE)
to_data: Callable[[object], Any] = _converter.unstructure
"""Return a value as tables, lists and scalars. A field at its default of None is left out."""
