"""Seeking: the state at any frame, from the keyframe before it and the real step."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgpack
import numpy as np
import zstandard

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.observations import Order, OrderKind
from racereferee.domain.race.events import OrderGiven
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.v1.kernels.step import HashArray, InputArray
from racereferee.physics.v1.simulation import Runner, Simulation, Stretch
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.log.tape import HASH_TYPE
from racereferee.replay.playback.keyframe_cache import KeyframeCache
from racereferee.replay.progress import Progress, ready_simulation, unreported

KEYFRAME_EVERY = 10 * FRAMES_PER_SECOND


class _Chapter(NamedTuple):
    """A keyframe, with what was recorded from it to the next."""

    state: bytes
    inputs: InputArray
    hashes: HashArray
    orders: list[tuple[int, Order]]

    def packed(self) -> bytes:
        hashes = self.hashes.astype(HASH_TYPE).tobytes()
        data = msgpack.packb((self.state, self.inputs.tobytes(), hashes, self.orders))
        return zstandard.ZstdCompressor(write_checksum=True).compress(data)

    @classmethod
    def unpacked(cls, packed: bytes) -> "_Chapter":
        state, inputs, hashes, orders = msgpack.unpackb(zstandard.decompress(packed))
        hashes = np.frombuffer(hashes, HASH_TYPE)
        return cls(
            state,
            np.frombuffer(inputs, np.uint8).reshape(len(hashes), -1, INPUT_BYTES),
            hashes,
            [(frame, Order(OrderKind(kind), car)) for frame, (kind, car) in orders],
        )


class _StaleError(Exception):
    """The keyframe is missing or damaged, or does not lead to the recorded hash."""


class Replay:
    """One recorded race, to move about in. Keyframes are made when the first is missed.

    `driving` must change whenever the set-up or the tape does. With no cache, they stay in memory.
    """

    def __init__(
        self,
        setup: RaceSetup,
        frames: int,
        read_log: Callable[[], RaceLog],
        cache: KeyframeCache | None = None,
        driving: bytes = b"",
        progress: Progress = unreported,
        keyframes: Mapping[int, bytes] | None = None,
    ) -> None:
        """`keyframes` are those of an earlier pass over the same tape, which saves making them."""
        self._given = keyframes or {}
        self.frames = frames
        self.simulation: Simulation = ready_simulation(setup, progress)
        self._start = self.simulation.save()
        self._read_log, self._cache, self._driving = read_log, cache, driving
        self._progress = progress
        self._packed: dict[int, bytes] = {}
        self._open: dict[int, _Chapter] = {}

    def seek(self, frame: int) -> Simulation:
        """The simulation just after `frame`, whose hash has been checked against the tape's."""
        if not 0 <= frame < self.frames:
            raise BadInputError(f"the race has frames 0 to {self.frames - 1}, not {frame}")
        with suppress(_StaleError):
            return self._seek(frame)
        self._make_keyframes()
        return self._seek(frame)

    def inputs(self, first: int, end: int) -> InputArray:
        """A copy of every car's recorded inputs."""
        start = first - first % KEYFRAME_EVERY
        parts = [self._sound_chapter(at).inputs for at in range(start, end, KEYFRAME_EVERY)]
        return np.concatenate(parts)[first - start : end - start]

    def advance(self, inputs: InputArray, runner: Runner | None = None) -> Stretch:
        """Run on, by at most a second, with race control's recorded orders."""
        frame = self.simulation.frame
        for _, order in (due for due in self._sound_chapter(frame).orders if due[0] == frame):
            self.simulation.order(order)
        # Orders fall on whole seconds, so a stretch stops at the next.
        inputs = inputs[: FRAMES_PER_SECOND - frame % FRAMES_PER_SECOND]
        return self.simulation.run(inputs, runner) if runner else self.simulation.advance(inputs)

    def _seek(self, frame: int) -> Simulation:
        chapter = self._chapter(frame)
        try:
            self.simulation.restore(chapter.state)
        except BadInputError:
            raise _StaleError from None
        if not self._plays(chapter, frame - frame % KEYFRAME_EVERY, frame % KEYFRAME_EVERY + 1):
            raise _StaleError
        return self.simulation

    def _plays(self, chapter: _Chapter, first: int, frames: int) -> bool:
        """Whether the chapter's first frames reach their recorded hash."""
        simulation, done = self.simulation, 0
        for frame, order in chapter.orders:
            if frame - first < frames:
                simulation.advance(chapter.inputs[done : frame - first])
                simulation.order(order)
                done = frame - first
        simulation.advance(chapter.inputs[done:frames])
        return simulation.frame_hash == int(chapter.hashes[frames - 1])

    def _chapter(self, frame: int) -> _Chapter:
        first = frame - frame % KEYFRAME_EVERY
        if first not in self._open:
            packed = self._packed.get(first)
            if packed is None and self._cache:
                packed = self._cache.chapter(self._driving, first)
            try:
                self._open = {first: _Chapter.unpacked(packed or b"")}
            except (zstandard.ZstdError, ValueError, TypeError, msgpack.UnpackException):
                raise _StaleError from None
        return self._open[first]

    def _sound_chapter(self, frame: int) -> _Chapter:
        with suppress(_StaleError):
            return self._chapter(frame)
        here = self.simulation.save()
        self._make_keyframes()
        self.simulation.restore(here)
        return self._chapter(frame)

    def _make_keyframes(self) -> None:
        log = self._read_log()
        given = [event for event in race_events(log.records) if isinstance(event, OrderGiven)]
        self.simulation.restore(self._start)
        self._open = {}
        for first, inputs, hashes in tape_by_chapter(log):
            self._progress("Making keyframes", min(first / self.frames, 1))
            orders = [
                (one.frame, Order(one.kind, one.car))
                for one in given
                if first <= one.frame < first + len(hashes)
            ]
            chapter = _Chapter(
                self._given.get(first) or self.simulation.save(), inputs, hashes, orders
            )
            if not self._given and not self._plays(chapter, first, len(hashes)):
                raise RefusedError(
                    f"the tape does not replay past frame {first}; `referee verify` says why"
                )
            self._packed[first] = chapter.packed()
        if self._cache:
            self._cache.keep_chapters(self._driving, self._packed.items())


def tape_by_chapter(log: RaceLog) -> Iterator[tuple[int, InputArray, HashArray]]:
    first, rest = 0, None
    for batch in log.batches():
        inputs = np.concatenate([rest[0], batch.inputs]) if rest else batch.inputs
        hashes = np.concatenate([rest[1], batch.hashes]) if rest else batch.hashes
        while len(hashes) > KEYFRAME_EVERY:
            yield first, inputs[:KEYFRAME_EVERY], hashes[:KEYFRAME_EVERY]
            first += KEYFRAME_EVERY
            inputs, hashes = inputs[KEYFRAME_EVERY:], hashes[KEYFRAME_EVERY:]
        rest = inputs, hashes
    if rest:
        yield first, *rest
