"""The one loop that drives an engine, to record, verify, seek, run a what-if or race live."""

from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from operator import itemgetter

import numpy as np

from racereferee.domain.observations import Observation, Order
from racereferee.domain.race.events import Event, OrderGiven
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.block import BeforeFrame, Block, HashArray, InputArray
from racereferee.physics.engine import Engine, start_engine
from racereferee.replay.log.blocks import BLOCK_FRAMES, HASH_BYTES
from racereferee.replay.log.links import START
from racereferee.replay.log.tape import BATCH_BLOCKS, BlockBatch
from racereferee.replay.progress import Progress

Orders = Sequence[tuple[int, Order]]
"""Each order with the frame that it comes before, in the order of those frames."""

_FIRST_STRIDE_FRAMES = 240


class MismatchError(Exception):
    """The replay disagrees with the record, first in `frame` if the dispute has one."""

    def __init__(self, frame: int | None, reason: str) -> None:
        super().__init__(reason)
        self.frame = frame


def orders_in(recorded: Iterable[Event]) -> Orders:
    """Return race control's orders among a race's events."""
    given = [(e.frame, Order(e.kind, e.car)) for e in recorded if isinstance(e, OrderGiven)]
    return sorted(given, key=itemgetter(0))


def play(
    engine: Engine,
    inputs: InputArray,
    orders: Orders = (),
    *,
    hashes: HashArray | None = None,
    before_frame: BeforeFrame | None = None,
    sampled: Sequence[int] = (),
    channels: Sequence[str] = (),
) -> Iterator[Block]:
    """Run a frame for each row of `inputs`, and give each order when it is due.

    `channels` are sampled after each of the frames in `sampled`. If `hashes` are given, the frames
    before the first wrong one are yielded, and then `MismatchError` is raised.
    """
    first = engine.frame
    end = first + len(inputs)
    while (frame := engine.frame) < end and not engine.over:
        until = min(give_orders(engine, orders) or end, end)
        span = slice(frame - first, until - first)
        due = sampled[bisect_left(sampled, frame) : bisect_left(sampled, until)]
        rows = [one - frame for one in due]
        if before_frame or rows:
            block = engine.step_through(inputs[span], before_frame, rows, channels)
        else:
            block = engine.advance(inputs[span])
        wrong = () if hashes is None else _differing(block.hashes, hashes[span])
        if len(wrong):
            bad = frame + int(wrong[0])
            yield _first_frames(block, frame, bad - frame, bisect_left(due, bad))
            raise MismatchError(bad, f"the inputs do not give the recorded hash of frame {bad}")
        yield block
    if hashes is not None and frame < end:
        raise MismatchError(frame, "the tape goes on after the race has ended")


def give_orders(engine: Engine, orders: Orders) -> int | None:
    """Give the orders that are due before the next frame, and return the frame of the next one."""
    later = bisect_right(orders, engine.frame, key=itemgetter(0))
    for _, order in orders[bisect_left(orders, engine.frame, key=itemgetter(0)) : later]:
        engine.order(order)
    return orders[later][0] if later < len(orders) else None


def _differing(found: HashArray, recorded: HashArray) -> Sequence[int]:
    return np.flatnonzero(found != recorded[: len(found)]).tolist()


def _first_frames(block: Block, first: int, frames: int, samples: int) -> Block:
    return Block(
        block.inputs[:frames],
        block.hashes[:frames],
        [seen for seen in block.observations if seen.frame < first + frames],
        {name: table[:samples] for name, table in block.samples.items()},
    )


class Playback:
    """A whole tape played as a stream, with every frame hash checked.

    `observations` ends with the tape, or raises at the first frame that does not replay. With
    two `workers`, a second thread steps the engine until `observations` ends or is closed.
    """

    def __init__(
        self,
        setup: RaceSetup,
        batches: Iterable[BlockBatch],
        orders: Iterable[Event],
        progress: Progress,
        claimed_frames: int | None,
        workers: int = 1,
    ) -> None:
        self.frames = 0
        self.final_hash = b""
        self.tape_head = START.link
        self.engine = start_engine(setup, progress)
        self._orders, self._progress = orders_in(orders), progress
        # Starting a thread would only slow a short race down.
        overlap = workers > 1 and (claimed_frames or 0) > BATCH_BLOCKS * BLOCK_FRAMES
        self.observations = self._played(batches, claimed_frames, overlap)

    def _played(
        self, batches: Iterable[BlockBatch], claimed: int | None, overlap: bool
    ) -> Generator[Observation, None, None]:
        jobs = map(self._stepped, self._linked(batches))
        if overlap:
            from racereferee.replay.playback.overlapping import overlapped

            blocks = overlapped(jobs)
        else:
            blocks = (block for job in jobs for block in job)
        with closing(blocks):
            for block in blocks:
                self.frames += len(block.hashes)
                if len(block.hashes):
                    self.final_hash = int(block.hashes[-1]).to_bytes(HASH_BYTES, "big")
                yield from block.observations
                self._progress("Verifying", min(self.frames / claimed, 1) if claimed else None)
        give_orders(self.engine, self._orders)  # A resumed race goes on from here.

    def _linked(self, batches: Iterable[BlockBatch]) -> Iterator[BlockBatch]:
        for batch in batches:
            self.tape_head = batch.link_after(self.tape_head)
            yield batch

    def _stepped(self, batch: BlockBatch) -> Iterator[Block]:
        engine, entries = self.engine, len(self.engine.setup.entries)
        if (cars := batch.inputs.shape[1]) != entries:
            raise MismatchError(engine.frame, f"the tape has {cars} cars, not {entries}")
        while (row := engine.frame - batch.first_frame) < len(batch.hashes):
            # Short strides at first, since a race run on other physics goes wrong at once.
            span = slice(row, row + _FIRST_STRIDE_FRAMES + 15 * engine.frame)
            yield from play(engine, batch.inputs[span], self._orders, hashes=batch.hashes[span])
