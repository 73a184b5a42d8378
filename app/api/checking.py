"""Turns the failure that an argument of the wrong type causes into an error that names it.

Types are looked at only after a call has failed. So whatever works is accepted, such as a numpy
integer for an `int`, and a correct call pays nothing.
"""

import inspect
import re
import reprlib
from collections.abc import Callable, Iterator, Mapping
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any, TypeVar, get_type_hints

from racereferee.domain.errors import BadInputError

Class = TypeVar("Class", bound=type)
Function = Callable[..., Any]

_SYMPTOMS = (TypeError, AttributeError)
_QUOTED_TYPES = {
    "Controller": "racereferee.recording.ordering",
    "DriverView": "racereferee.physics.driver_view",
    "Drivers": "racereferee.recording.grid",
    "Fights": "racereferee.recording.ordering",
    "ServiceLimits": "racereferee.service.limits",
}
"""The parameter types that are slow to import, and so are written in quotes."""


class WrongTypeError(BadInputError, TypeError):
    """An argument is not of a type that the method takes."""


def checked(kind: Class) -> Class:
    """Make a class's constructor and public methods raise `WrongTypeError`, and return it."""
    _wrap_methods(kind)
    return kind


@cache
def _wrap_methods(kind: type) -> None:
    for name in ("__init__", *(name for name in dir(kind) if not name.startswith("_"))):
        member = inspect.getattr_static(kind, name)
        title = kind.__name__ if name == "__init__" else name
        if isinstance(member, staticmethod):
            setattr(kind, name, staticmethod(_explaining(member.__func__, title)))
        elif inspect.isfunction(member):
            setattr(kind, name, _explaining(member, title))


def _explaining(method: Function, title: str) -> Function:
    @wraps(method)
    def call(*args: object, **kwargs: object) -> object:
        try:
            return method(*args, **kwargs)
        except (*_SYMPTOMS, BadInputError) as error:
            # The log's encoder reports such a failure as a BadInputError that names no argument.
            suspect = isinstance(error, _SYMPTOMS) or isinstance(error.__context__, _SYMPTOMS)
            if suspect and (faults := list(_faults_in_call(method, args, kwargs))):
                raise WrongTypeError(f"{title}(): {'; '.join(faults)}") from error
            raise

    return call


def _faults_in_call(
    method: Function, args: tuple[object, ...], kwargs: dict[str, object]
) -> Iterator[str]:
    try:
        given = inspect.signature(method).bind(*args, **kwargs).arguments
    except TypeError:  # Python's own message names an argument that is missing or unknown.
        return
    yield from _faults(method, given)
    if "self" in given and method.__name__ != "__init__":
        # What a constructor only keeps, such as `progress`, fails in a later call.
        constructor = inspect.unwrap(type(owner := given["self"]).__init__)
        names = (name for name in dir(owner) if name.lstrip("_") in constructor.__annotations__)
        kept = {name.lstrip("_"): getattr(owner, name) for name in names}
        yield from _faults(constructor, kept)


def _faults(function: Function, given: Mapping[str, object]) -> Iterator[str]:
    from pkgutil import resolve_name

    import numpy as np
    from typeguard import CollectionCheckStrategy, TypeCheckError, check_type

    every_item = CollectionCheckStrategy.ALL_ITEMS
    written = {name: hint for name, hint in function.__annotations__.items() if name in given}
    quoted = {name: resolve_name(f"{home}:{name}") for name, home in _QUOTED_TYPES.items()}
    hints = get_type_hints(SimpleNamespace(__annotations__=written), function.__globals__ | quoted)
    for name, hint in hints.items():
        value = given[name]
        plain = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        try:
            check_type(plain, hint, collection_check_strategy=every_item)
        except TypeCheckError:
            takes = re.sub(r"\w+\.", "", inspect.formatannotation(hint))
            yield f"{name} takes {takes}, not {reprlib.repr(value)}"
