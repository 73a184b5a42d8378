"""Builds any attrs value from plain TOML data and back, by its type hints alone.

This is not cattrs, because data here is laid over a starting value, and the faults in the fields
that could be read are reported together with those in the fields that could not.
"""

import types
import typing
from collections.abc import Mapping
from enum import Enum
from typing import Any

import attrs

from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.validation import Fault

NONE = "none"
"""TOML has no null, so this word clears an optional field."""

_UNREADABLE: Any = object()
_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
}
_CONTAINERS: dict[type, str] = {dict: "a table", list: "a list"}
_MAX_INTEGER = 2**63 - 1


def to_data(value: Any) -> Any:
    """`value` as tables, lists and scalars. A field that is None by default and now is left out."""
    if _is_row(kind := type(value)):
        return list(attrs.astuple(value))
    if attrs.has(kind):
        return {
            field.name: to_data(item)
            for field in attrs.fields(kind)
            if (item := getattr(value, field.name)) is not None or field.default is not None
        }
    if isinstance(value, Enum):
        return value.value if isinstance(value, str) else str(value.name).lower()
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [to_data(item) for item in value]
    return NONE if value is None else value


@attrs.define
class Builder:
    """Builds values, and gathers in `faults` whatever could not be read."""

    faults: list[Fault] = attrs.Factory(list)

    def build(self, kind: Any, data: object, start: object = None, path: str = "") -> Any:
        """`data` laid over `start`. None if too little could be read to make a `kind`."""
        value = self._value(kind, data, start, path)
        return None if value is _UNREADABLE else value

    def _value(self, kind: Any, data: object, start: object, path: str) -> Any:
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if origin in (types.UnionType, typing.Union):
            present = next(option for option in arguments if option is not types.NoneType)
            cleared = data == NONE and present is not str and not _member(present, NONE)
            return None if cleared else self._value(present, data, start, path)
        if origin is tuple:
            return self._items(arguments[0], data, path)
        if (origin or kind) in (dict, Mapping):
            return data if isinstance(data, dict) else self._refuse(path, "a table", data)
        if attrs.has(kind):
            return self._record(kind, data, start, path)
        if issubclass(kind, Enum):
            member = _member(kind, data)
            choices = f"one of {', '.join(to_data(choice) for choice in kind)}"
            return self._refuse(path, choices, data) if member is None else member
        return self._scalar(kind, data, path)

    def _scalar(self, kind: type, data: object, path: str) -> Any:
        if type(data) is int and abs(data) > _MAX_INTEGER:
            return self._fault(path, "is too large a number")
        if kind is float and type(data) is int:
            return float(data)
        return data if type(data) is kind else self._refuse(path, _EXPECTED[kind], data)

    def _items(self, kind: Any, data: object, path: str) -> Any:
        if not isinstance(data, list):
            return self._refuse(path, "a list in square brackets", data)
        items = [
            self._value(kind, item, None, f"{path}[{number}]")
            for number, item in enumerate(data, start=1)
        ]
        return _UNREADABLE if any(item is _UNREADABLE for item in items) else tuple(items)

    def _record(self, kind: Any, data: object, start: object, path: str) -> Any:
        fields = attrs.fields_dict(attrs.resolve_types(kind))
        if isinstance(data, list) and _is_row(kind) and len(data) <= len(fields):
            data = dict(zip(fields, data, strict=False))
        if not isinstance(data, dict):
            return self._refuse(path, f"a table with keys such as {next(iter(fields), '')}", data)
        prefix = f"{path}." if path else ""
        given = self._known_keys(data, fields, prefix)
        values = {}
        for name, field in fields.items():
            value = _default(field) if start is None else getattr(start, name)
            if name in given:
                fallback = None if value is _UNREADABLE else value
                read = self._value(field.type, given[name], fallback, prefix + name)
                # Falling back lets the ranges of the other fields be checked in the same pass.
                value = value if read is _UNREADABLE else read
            elif value is _UNREADABLE:
                self._fault(prefix + name, "is missing")
            values[name] = value
        unreadable = any(value is _UNREADABLE for value in values.values())
        return _UNREADABLE if unreadable else kind(**values)

    def _known_keys(
        self, data: dict[str, object], fields: Mapping[str, object], prefix: str
    ) -> dict[str, object]:
        given: dict[str, object] = {}
        for key, item in data.items():
            name = field_name(key)
            if name not in fields:
                self._fault(prefix + key, f"is not a known key; {did_you_mean(name, fields)}")
            elif name in given:
                self._fault(prefix + key, "is given twice")
            else:
                given[name] = item
        return given

    def _refuse(self, path: str, expected: str, data: object) -> Any:
        found = _CONTAINERS.get(type(data)) or repr(data)[:60]
        return self._fault(path, f"must be {expected}, not {found}")

    def _fault(self, path: str, problem: str) -> Any:
        self.faults.append(Fault(path, problem))
        return _UNREADABLE


def field_name(key: str) -> str:
    """Letter case in a key does not matter, nor hyphens and spaces for underscores."""
    return key.strip().casefold().replace("-", "_").replace(" ", "_")


def _is_row(kind: Any) -> bool:
    """Whether `kind` is positional numbers, such as a point, and so is written as a list."""
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    return bool(fields) and all(not field.kw_only and field.type is float for field in fields)


def _default(field: "attrs.Attribute[Any]") -> Any:
    default: Any = field.default
    if default is attrs.NOTHING:
        return _UNREADABLE
    return default.factory() if hasattr(default, "factory") else default


def _member(kind: Any, data: object) -> Enum | None:
    if not (isinstance(kind, type) and issubclass(kind, Enum) and isinstance(data, str)):
        return None
    return next((one for one in kind if field_name(to_data(one)) == field_name(data)), None)
