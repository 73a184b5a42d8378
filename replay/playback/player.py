"""Drives a tape through the physics again, and checks every frame hash on the way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from racereferee.domain.observations import Observation, Order
from racereferee.domain.race.events import OrderGiven
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.replay.log.blocks import HASH_BYTES
from racereferee.replay.log.links import START, link_of
from racereferee.replay.log.tape import BlockBatch
from racereferee.replay.progress import Progress, ready_simulation

if TYPE_CHECKING:
    from racereferee.physics.v1.kernels.step import InputArray
    from racereferee.physics.v1.simulation import Stretch

_FIRST_STRIDE_FRAMES = 30


class MismatchError(Exception):
    def __init__(self, frame: int | None, reason: str) -> None:
        super().__init__(reason)
        self.frame = frame


class Playback:
    """`observations` ends with the tape, or raises at the first frame that does not replay."""

    def __init__(
        self,
        setup: RaceSetup,
        batches: Iterable[BlockBatch],
        orders: Iterable[OrderGiven],
        progress: Progress,
        claimed_frames: int | None,
    ) -> None:
        self.frames = 0
        self.final_hash = b""
        self.tape_head = START.link
        self._cars = len(setup.entries)
        self._orders = deque(sorted(orders, key=lambda order: order.frame))
        self.simulation = ready_simulation(setup, progress)
        self.advance: Callable[[InputArray], Stretch] = self.simulation.advance
        """May be replaced before `observations` is read, to have bots drive the tape again."""
        self.observations = self._played(batches, progress, claimed_frames)

    def _played(
        self, batches: Iterable[BlockBatch], progress: Progress, claimed_frames: int | None
    ) -> Iterator[Observation]:
        for batch in batches:
            if (cars := batch.inputs.shape[1]) != self._cars:
                raise MismatchError(self.frames, f"the tape has {cars} cars, not {self._cars}")
            head = self.tape_head
            for topic, body in batch.blocks():
                head = link_of(head, topic, body)
            self.tape_head = head
            end = batch.first_frame + len(batch.hashes)
            while self.frames < end:
                # Short strides at first, since a race run on other physics goes wrong at once.
                until = min(self._give_orders(end), _FIRST_STRIDE_FRAMES + 16 * self.frames)
                yield from self._advance(batch, until)
            self.final_hash = int(batch.hashes[-1]).to_bytes(HASH_BYTES, "big")
            progress("Verifying", min(end / claimed_frames, 1) if claimed_frames else None)
        self._give_orders(self.frames)

    def _give_orders(self, end: int) -> int:
        """Give those that are due, and return how far the race can run before the next."""
        orders = self._orders
        while orders and orders[0].frame <= self.frames:
            given = orders.popleft()
            self.simulation.order(Order(given.kind, given.car))
        return min(end, orders[0].frame) if orders else end

    def _advance(self, batch: BlockBatch, until: int) -> Iterator[Observation]:
        if self.simulation.over:
            raise MismatchError(self.frames, "the tape goes on after the race has ended")
        span = slice(self.frames - batch.first_frame, until - batch.first_frame)
        _, hashes, observations = self.advance(batch.inputs[span])
        wrong = np.flatnonzero(hashes != batch.hashes[span][: len(hashes)])
        if len(wrong):
            frame = self.frames + int(wrong[0])
            yield from (seen for seen in observations if seen.frame < frame)
            raise MismatchError(frame, f"the inputs do not give the recorded hash of frame {frame}")
        self.frames += len(hashes)
        yield from observations
