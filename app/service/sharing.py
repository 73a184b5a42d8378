"""One object for all the connections that want the same thing, for as long as any is open."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar


class Closable(Protocol):
    def close(self) -> object: ...


Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Closable)


class Shared(Generic[Key, Value]):
    """Values by key, each closed when its last user leaves. Only the event loop may use it."""

    def __init__(self, make: Callable[[Key], Value]) -> None:
        self._make = make
        self._values: dict[Key, Value] = {}
        self._users = Counter[Key]()

    @contextmanager
    def held(self, key: Key) -> Iterator[Value]:
        if key not in self._values:
            self._values[key] = self._make(key)
        self._users[key] += 1
        try:
            yield self._values[key]
        finally:
            self._users[key] -= 1
            if not self._users[key]:
                del self._users[key]
                self._values.pop(key).close()
