"""The cores' names, and the way to force one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from racereferee.domain.errors import RefusedError

VARIABLE = "REFEREE_CORE"


class CoreName(StrEnum):
    AUTO = "auto"
    """Portable at first, and native once the work proves heavy."""
    PORTABLE = "portable"
    NATIVE = "native"
    PYTHON = "python"


def wanted_core() -> CoreName:
    """Return the core that the environment asks for."""
    wanted = os.environ.get(VARIABLE) or CoreName.AUTO
    try:
        return CoreName(wanted.strip().lower())
    except ValueError:
        raise RefusedError(f"{VARIABLE} is {wanted!r}; choose from {', '.join(CoreName)}") from None


@contextmanager
def forcing(core: CoreName) -> Iterator[None]:
    """Use one core for the races that start meanwhile, in this process and in its workers."""
    before = os.environ.get(VARIABLE)
    os.environ[VARIABLE] = core
    try:
        yield
    finally:
        if before is None:
            del os.environ[VARIABLE]
        else:
            os.environ[VARIABLE] = before
