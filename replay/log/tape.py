"""A tape's blocks in batches, held as arrays so that the engine gets many in one call."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from racereferee.domain.errors import UnknownVersionError
from racereferee.domain.inputs import INPUT_BYTES
from racereferee.replay.log.blocks import (
    BLOCK_FRAMES,
    BLOCK_HEADER,
    BLOCK_TOPIC,
    HASH_BYTES,
    Block,
    block_in,
)
from racereferee.replay.log.links import START, Record, TamperedError, link_of, linked

BATCH_BLOCKS = 120
HASH_TYPE = np.dtype("<u8")


class BlockBatch(NamedTuple):
    first_frame: int
    block_frames: bytes
    """How many frames each block holds."""
    inputs: NDArray[np.uint8]
    """The inputs, shaped as frames by cars by 4."""
    hashes: NDArray[np.uint64]

    @classmethod
    def cut(cls, first_frame: int, inputs: NDArray[np.uint8], hashes: NDArray[np.uint64]) -> Self:
        """Cut frames into blocks of one second, and one shorter block for any that are left."""
        whole, rest = divmod(len(hashes), BLOCK_FRAMES)
        return cls(first_frame, bytes([BLOCK_FRAMES] * whole + [rest] * bool(rest)), inputs, hashes)

    @property
    def hash_bytes(self) -> bytes:
        return self.hashes.astype(HASH_TYPE, copy=False).tobytes()

    def link_after(self, link: bytes) -> bytes:
        """Return the last block's link, given the link that the first block follows."""
        for topic, body in self.blocks():
            link = link_of(link, topic, body)
        return link

    def blocks(self) -> Iterator[tuple[str, bytes]]:
        """Yield the topic and body of each block."""
        cars = self.inputs.shape[1]
        frame_bytes = cars * INPUT_BYTES
        hashes, inputs, pack = self.hash_bytes, self.inputs.tobytes(), BLOCK_HEADER.pack
        start = 0
        for frames in self.block_frames:
            end = start + frames
            yield (
                BLOCK_TOPIC,
                pack(self.first_frame + start, frames, cars)
                + hashes[start * HASH_BYTES : end * HASH_BYTES]
                + inputs[start * frame_bytes : end * frame_bytes],
            )
            start = end


def tape_records(batches: Iterable[BlockBatch]) -> Iterator[Record]:
    return linked(START, (block for batch in batches for block in batch.blocks()))


def _blocks_in(records: Iterator[Record]) -> Iterator[Block]:
    try:
        yield from map(block_in, records)
    except UnknownVersionError:
        deque(records, maxlen=0)  # Reading the rest checks its links.
        raise


def batches_in(records: Iterable[Record]) -> Iterator[BlockBatch]:
    remaining, frame = _blocks_in(iter(records)), 0
    while blocks := list(islice(remaining, BATCH_BLOCKS)):
        first_frame, cars = frame, blocks[0].cars
        for block in blocks:
            if (block.first_frame, block.cars) != (frame, cars):
                raise TamperedError(f"the tape's blocks do not join up at frame {frame}")
            frame += block.frames
        inputs = np.frombuffer(bytearray().join(block.inputs for block in blocks), np.uint8)
        yield BlockBatch(
            first_frame,
            bytes(block.frames for block in blocks),
            inputs.reshape(-1, cars, INPUT_BYTES),
            np.frombuffer(b"".join(block.hashes for block in blocks), HASH_TYPE),
        )
