"""The portable core: `physics.wasm`, run by wasmtime. It is ready at once, on any machine."""

import ctypes
import platform
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import wasmtime

from racereferee.physics.cores.cache import CachedCode
from racereferee.physics.cores.calls import AnyArray, Array, Call, Core, EntryPoint
from racereferee.physics.cores.names import CoreName

MODULE = Path(__file__).with_name("physics.wasm")
_PAGE_BYTES = 65_536
_LINE_BYTES = 64


class PortableCore(Core):
    """One instance of the module. Its memory holds the call, the kept arrays, and then copies."""

    name = CoreName.PORTABLE

    def __init__(self) -> None:
        self._memory_may_move = _is_address_space_limited()
        engine, module = _compiled(self._memory_may_move)
        self._store = wasmtime.Store(engine)
        instance = wasmtime.Instance(self._store, module, [])
        self._exports: dict[str, Any] = dict(instance.exports(self._store))
        self._call_at = self._exports["memory"].data_len(self._store)
        self._free_at = self._call_at + ctypes.sizeof(Call)
        self._kept: dict[int, tuple[Array, int]] = {}
        """Each kept array and its address, by its `id`."""
        self._grow_to(self._free_at)

    def keep(self, array: AnyArray) -> AnyArray:
        if self._memory_may_move:
            return array
        kept = self._copy_in(array, self._free_at)
        self._kept[id(kept)] = kept, self._free_at
        self._free_at = _after(array, self._free_at)
        return cast(AnyArray, kept)

    def run(self, entry: EntryPoint, *arguments: Array | int) -> int:
        words: list[int] = []
        copies, free_at = [], self._free_at
        for argument in arguments:
            if not isinstance(argument, np.ndarray):
                words.append(argument)
            elif kept := self._kept.get(id(argument)):
                words += kept[1], *argument.shape
            else:
                self._copy_in(argument, free_at)
                copies.append((argument, free_at))
                words += free_at, *argument.shape
                free_at = _after(argument, free_at)
        self._call[: len(words)] = words
        self._exports[entry.__name__](self._store, self._call_at)
        for array, at in copies:
            array[...] = self._view(array, at)
        return int(self._call[0])

    def _copy_in(self, array: Array, at: int) -> Array:
        if at + array.nbytes > len(self._bytes):
            self._grow_to(at + array.nbytes)
        copy = self._view(array, at)
        copy[...] = array
        return copy

    def _view(self, like: Array, at: int) -> Array:
        return np.ndarray(like.shape, like.dtype, self._bytes, at)

    def _grow_to(self, size: int) -> None:
        memory, store = self._exports["memory"], self._store
        memory.grow(store, -(-size // _PAGE_BYTES) - memory.size(store))
        buffer = memory.get_buffer_ptr(store)
        buffer.owner = store  # A kept array may outlive this core, and must not outlive its memory.
        self._bytes: Array = np.frombuffer(buffer, np.uint8)
        self._call: Any = Call.from_buffer(buffer, self._call_at)


def _after(array: Array, at: int) -> int:
    return at + -(-array.nbytes // _LINE_BYTES) * _LINE_BYTES


def _is_address_space_limited() -> bool:
    """Return whether `ulimit -v` is set. A memory that never moves reserves 4 GiB of addresses."""
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


@cache
def _compiled(memory_may_move: bool) -> tuple[wasmtime.Engine, wasmtime.Module]:
    config = wasmtime.Config()
    config.memory_may_move = memory_may_move
    if memory_may_move:
        config.memory_reservation = config.memory_reservation_for_growth = 0
        config.memory_guard_size = _PAGE_BYTES
    if sys.platform == "darwin":
        config.macos_use_mach_ports = False  # They do not survive a fork.
    engine, source = wasmtime.Engine(config), MODULE.read_bytes()
    cached = CachedCode("portable", source, sys.platform, platform.machine(), str(memory_may_move))
    if code := cached.read():
        # wasmtime refuses code from another of its versions, or for another processor.
        with suppress(wasmtime.WasmtimeError):
            return engine, wasmtime.Module.deserialize(engine, code)
    module = wasmtime.Module(engine, source)
    cached.write(bytes(module.serialize()))
    return engine, module
