"""Chooses a core, so that a small job starts at once and a heavy one ends soon."""

import time
from contextlib import suppress

from racereferee.physics.cores.calls import AnyArray, Array, Core, EntryPoint, PythonCore
from racereferee.physics.cores.names import CoreName, wanted_core
from racereferee.physics.cores.native import NativeCore, build_in_background, load_if_cached

SPELL_S = 0.2
"""Processor time on the portable core that is worth more than loading the native one."""


def new_core() -> Core:
    """Return a core for one race."""
    wanted = wanted_core()
    if wanted is CoreName.PYTHON:
        return PythonCore()
    if wanted is CoreName.NATIVE or (wanted is CoreName.AUTO and NativeCore.export):
        return NativeCore()
    from racereferee.physics.cores.portable import PortableCore

    return PortableCore() if wanted is CoreName.PORTABLE else _MovingUp(PortableCore())


def expect_heavy_work() -> None:
    """Load the native core now if the cache has it, and so skip the portable one."""
    if wanted_core() is CoreName.AUTO and not NativeCore.export:
        with suppress(ImportError, OSError, RuntimeError):
            load_if_cached()


class _MovingUp(Core):
    """Starts on the portable core, and moves to the native one between two calls.

    It looks in the cache after each spell of work, and from the second on it asks for a build.
    """

    spent_s = 0.0
    """Counted over all the races of this process."""
    spells = 0

    def __init__(self, portable: Core) -> None:
        self._portable = self._core = portable

    @property
    def name(self) -> CoreName:
        return self._core.name

    def keep(self, array: AnyArray) -> AnyArray:
        return self._core.keep(array)

    def run(self, entry: EntryPoint, *arguments: Array | int) -> int:
        if self._core is self._portable and NativeCore.export:
            self._core = NativeCore()
        if self._core is not self._portable:
            return self._core.run(entry, *arguments)
        started_s = time.thread_time()
        result = self._core.run(entry, *arguments)
        _MovingUp.spent_s += time.thread_time() - started_s
        if (spells := int(_MovingUp.spent_s / SPELL_S)) > _MovingUp.spells:
            _MovingUp.spells = spells
            # Where LLVM cannot be loaded or a process cannot start, the portable core goes on.
            with suppress(ImportError, OSError, RuntimeError):
                load_if_cached()
                if spells > 1 and not NativeCore.export:
                    build_in_background()
        return result
