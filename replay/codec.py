"""Events to bytes and back. Equal events give equal bytes, and reading converts nothing."""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum, IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgpack

from racereferee.domain.errors import BadInputError

if TYPE_CHECKING:
    import cattrs

E = TypeVar("E")

MAX_INTEGER = 2**53
"""Beyond this, JSON readers lose digits."""


class UnknownVersionError(BadInputError):
    """The data needs a release that knows a later format, topic, physics or rules version."""


class Topics(Generic[E]):
    """The fixed table of one kind of stream: the only classes that its records can name.

    Events are attrs classes. A topic, such as `race.lap-completed.v1`, keeps its meaning for ever.
    """

    def __init__(self, classes: Mapping[str, type[E]]) -> None:
        self._classes = dict(classes)
        self._topics = {kind: topic for topic, kind in classes.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def encode(self, event: E) -> tuple[str, bytes]:
        topic = self._topics[type(event)]
        try:
            return topic, msgpack.packb(as_data(event))
        except (TypeError, ValueError) as error:
            raise BadInputError(f"cannot record {topic}: {error}") from None

    def decode(self, topic: str, body: bytes) -> E:
        if topic not in self._classes:
            raise UnknownVersionError(f"this release does not know the event {topic[:80]!r}")
        fields = fields_of(topic, body)
        try:
            return _converter().structure(fields, self._classes[topic])
        except Exception as error:  # noqa: BLE001 (cattrs raises whatever a wrong shape does)
            from cattrs import transform_error

            raise BadInputError(f"{topic} is malformed: {transform_error(error)[0]}") from None


def fields_of(topic: str, body: bytes) -> dict[str, Any]:
    """A body's fields as plain data, whatever its class now needs."""
    try:
        fields = msgpack.unpackb(body)
    except (ValueError, TypeError, msgpack.UnpackException):
        fields = None
    if not isinstance(fields, dict):
        raise BadInputError(f"{topic} is malformed: it is not a MessagePack map")
    return fields


def as_data(value: object) -> Any:
    """An attrs value as the dictionaries, sequences and scalars that record it."""
    return _converter().unstructure(value)


@cache
def _converter() -> "cattrs.Converter":
    # Imported here because reading an up-to-date view decodes nothing.
    import cattrs

    converter = cattrs.Converter(forbid_extra_keys=True)
    # Hooks are matched by predicate, because one for the class `int` would also take an IntEnum.
    converter.register_structure_hook_func(lambda kind: kind in (bool, float, str, bytes), _exactly)
    converter.register_structure_hook_func(lambda kind: kind is int, _exact_integer)
    # Python lets 6 stand for 6.0, and they must not give different links.
    converter.register_unstructure_hook_func(lambda kind: kind is float, float)
    converter.register_unstructure_hook_func(lambda kind: kind is bool, bool)
    converter.register_unstructure_hook_func(lambda kind: kind is int, _whole_number)
    converter.register_unstructure_hook_factory(_is_enum, _member_writer)
    converter.register_structure_hook_func(_is_enum, _member)
    return converter


def _exactly(value: object, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _exact_integer(value: object, _: type) -> int:
    if type(value) is not int or abs(value) > MAX_INTEGER:
        raise TypeError
    return value


def _whole_number(value: float) -> int:
    if not abs(value) <= MAX_INTEGER or value != int(value):
        raise ValueError(f"{value!r} stands where a whole number must")
    return int(value)


def _is_enum(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Enum)


def _spelling(member: Enum) -> str:
    return member.name.lower() if isinstance(member, IntEnum) else str(member.value)


def _member_writer(kind: type[Enum]) -> Callable[[object], str]:
    return lambda member: _spelling(kind(member))


@cache
def _members(kind: type[Enum]) -> dict[str, Enum]:
    return {_spelling(member): member for member in kind}


def _member(spelling: str, kind: type[Enum]) -> Enum:
    if spelling not in _members(kind):
        raise ValueError
    return _members(kind)[spelling]
