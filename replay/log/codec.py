"""Turns events into bytes and back. Equal events give equal bytes, and reading converts nothing."""

from collections.abc import Iterator, Mapping, Sized
from contextlib import suppress
from enum import IntEnum, StrEnum
from functools import cache, lru_cache
from math import isfinite
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import attrs
import msgpack

from racereferee.domain.errors import BadInputError, UnknownVersionError
from racereferee.domain.validation import Shared, is_added

if TYPE_CHECKING:
    import cattrs

E = TypeVar("E")

MAX_INTEGER = 2**53
"""The largest whole number in an event. Beyond it, JSON readers lose digits."""
MAX_PARTS = 500_000
"""The most items in all the maps and lists of one event."""
MOST_KEPT_BYTES = 1 << 18
"""Nothing larger is remembered once it is decoded, so a server's memory stays bounded."""
_SMALL_BODY_BYTES = 1 << 16
_SHARED_KEPT = 16
_WRONG_SHAPE = "it has the wrong shape"


class Topics(Generic[E]):
    """The fixed table of one kind of stream: the only classes that its records can name.

    Events are attrs classes. A topic, such as `race.lap-completed.v1`, keeps its meaning for ever.
    """

    def __init__(self, classes: Mapping[str, type[E]]) -> None:
        self._classes = dict(classes)
        self._topics = {kind: topic for topic, kind in classes.items()}
        self._flat_shapes = {kind: _flat_shape(kind) for kind in classes.values()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def of_kind(self, kind: type) -> list[str]:
        return [topic for topic, its in self._classes.items() if issubclass(its, kind)]

    def encode(self, event: E) -> tuple[str, bytes]:
        topic = self._topics[type(event)]
        if (shape := self._flat_shapes[type(event)]) and shape.fits(vars(event)):
            return topic, msgpack.packb(vars(event))
        try:
            return topic, msgpack.packb(as_data(event))
        except (TypeError, ValueError) as error:
            raise BadInputError(f"cannot record {topic}: {error}") from None

    def matches_bytes(self, event: E, topic: str, body: bytes) -> bool:
        """Check by its bytes that a record is this event. It is quick, but can miss a match."""
        if topic != self._topics[type(event)] or not self._flat_shapes[type(event)]:
            return False
        return bool(msgpack.packb(vars(event)) == body)

    def decode(self, topic: str, body: bytes) -> E:
        """Read an event.

        An unknown topic, field or enum value raises `UnknownVersionError`, since a later release
        may have written it. A missing field or a wrong type raises `BadInputError`.
        """
        if topic not in self._classes:
            raise UnknownVersionError.naming(f"the event {topic[:80]!r}")
        kind, fields = self._classes[topic], fields_of(topic, body)
        if (shape := self._flat_shapes[kind]) and shape.fits(fields):
            return kind(*fields.values())
        try:
            return _converter().structure(fields, kind)
        except Exception as error:  # noqa: BLE001 (cattrs raises whatever a wrong shape does)
            # Naming a fault makes an error for every wrong part, so only a small body gets that.
            if fault := _first_fault(fields, kind, detailed=len(body) <= _SMALL_BODY_BYTES):
                raise BadInputError(f"{topic} is malformed: {fault}") from None
            extra = sorted(map(repr, getattr(error, "extra_fields", ())))
            what = f"the field {extra[0]:.80}" if extra else error
            raise UnknownVersionError.naming(f"{what} in {topic}") from None


class _FlatShape(NamedTuple):
    """The layout of an event of only whole numbers and flags, which needs no converter."""

    names: tuple[str, ...]
    kinds: tuple[type, ...]

    def fits(self, fields: dict[str, Any]) -> bool:
        values = fields.values()
        alike = (tuple(fields), tuple(map(type, values))) == self
        return alike and sum(map(abs, values)) <= MAX_INTEGER


def _flat_shape(kind: Any) -> _FlatShape | None:
    fields = attrs.fields(kind)
    if "__slots__" in vars(kind) or any(field.type not in (int, bool) for field in fields):
        return None
    return _FlatShape(*zip(*((field.name, field.type) for field in fields), strict=True))


def fields_of(topic: str, body: bytes) -> dict[str, Any]:
    """Return a body's fields as plain data, without checking them against its class."""
    try:
        fields = msgpack.unpackb(body) if len(body) <= _SMALL_BODY_BYTES else _unpack_large(body)
    except (ValueError, TypeError, msgpack.UnpackException):
        fields = None
    if not isinstance(fields, dict):
        raise BadInputError(f"{topic} is malformed: it is not a MessagePack map")
    return fields


def _unpack_large(body: bytes) -> object:
    """Unpack a large body within `MAX_PARTS`, since one byte can stand for a 60-byte map."""
    parts = 0

    def count(container: Sized) -> Sized:
        nonlocal parts
        parts += 1 + len(container)
        if parts > MAX_PARTS:
            raise BadInputError(f"an event can have at most {MAX_PARTS:,} parts")
        return container

    return msgpack.unpackb(
        body, object_hook=count, list_hook=count, max_array_len=MAX_PARTS, max_map_len=MAX_PARTS
    )


def as_data(value: object) -> Any:
    """Return an attrs value as the dictionaries, sequences and scalars that record it."""
    return _converter().unstructure(value)


def _first_fault(fields: object, kind: type, *, detailed: bool) -> str | None:
    """Say what is wrong with an event, apart from unknown fields and enum values."""
    from cattrs import BaseValidationError, transform_error

    try:
        _converter(lenient=True, detailed=detailed).structure(fields, kind)
    except Exception as error:  # noqa: BLE001
        return transform_error(error)[0] if isinstance(error, BaseValidationError) else _WRONG_SHAPE
    return None


@cache
def _converter(*, lenient: bool = False, detailed: bool = False) -> "cattrs.Converter":
    """Make a converter. A lenient one passes over what is unknown, and serves only to diagnose."""
    import cattrs  # Not at the top, because reading an up-to-date read model decodes nothing.

    def member(value: object, kind: type[StrEnum | IntEnum]) -> object:
        """Read a `StrEnum` by its value, and an `IntEnum` by its name."""
        text = _exactly(value, str)
        with suppress(KeyError, ValueError):
            return kind(text) if issubclass(kind, StrEnum) else kind[text.upper()]
        if not lenient:
            raise ValueError(f"the value {text[:80]!r}")
        return None

    def without_unknown_fields(kind: type) -> Any:
        read: Any = cattrs.gen.make_dict_structure_fn(kind, converter)
        known = attrs.fields_dict(kind)
        return lambda fields, _: read({k: v for k, v in fields.items() if k in known}, kind)

    def once_for_the_same_bytes(kind: type) -> Any:
        read: Any = cattrs.gen.make_dict_structure_fn(kind, converter)
        remembered = lru_cache(_SHARED_KEPT)(lambda packed: read(msgpack.unpackb(packed), kind))

        def read_once(fields: object, _: type) -> Any:
            packed = msgpack.packb(fields)
            return remembered(packed) if len(packed) <= MOST_KEPT_BYTES else read(fields, kind)

        return read_once

    converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=detailed)
    if lenient:
        converter.register_structure_hook_factory(attrs.has, without_unknown_fields)
    elif not detailed:
        converter.register_structure_hook_factory(_is_shared, once_for_the_same_bytes)
    for kind in (bool, str, bytes):
        converter.register_structure_hook(kind, _exactly)
    converter.register_structure_hook(float, _finite_float)
    converter.register_structure_hook(int, _exact_integer)
    converter.register_structure_hook(StrEnum, member)
    converter.register_structure_hook(IntEnum, member)
    # Python lets 6 stand for 6.0, and they must not give different links.
    converter.register_unstructure_hook(float, float)
    converter.register_unstructure_hook(bool, bool)
    converter.register_unstructure_hook(int, _whole_number)
    converter.register_unstructure_hook(StrEnum, str)
    converter.register_unstructure_hook(IntEnum, lambda one: one.name.lower())

    def without_unused_additions(kind: type) -> Any:
        omitted = cattrs.override(omit_if_default=True)
        added: dict[str, Any] = {one.name: omitted for one in attrs.fields(kind) if is_added(one)}
        return cattrs.gen.make_dict_unstructure_fn(kind, converter, **added)

    converter.register_unstructure_hook_factory(attrs.has, without_unused_additions)
    return converter


def _is_shared(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Shared)


def _exactly(value: object, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _finite_float(value: object, _: type) -> float:
    if type(value) is not float or not isfinite(value):
        raise ValueError
    return value


def _exact_integer(value: object, _: type) -> int:
    if type(value) is not int or abs(value) > MAX_INTEGER:
        raise TypeError
    return value


def _whole_number(value: float) -> int:
    if not abs(value) <= MAX_INTEGER or value != int(value):
        raise ValueError(f"{value!r} stands where a whole number must")
    return int(value)
