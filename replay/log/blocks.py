"""A tape's one event: a block of up to a second of every car's inputs, and its frame hashes.

Its layout is fixed, not MessagePack, because a verifier hashes one for each second of a race.
"""

import struct
from typing import NamedTuple

from racereferee.domain.errors import BadInputError, UnknownVersionError
from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.setup.mode import MAX_CARS
from racereferee.domain.setup.ruleset import MAX_RACE_S
from racereferee.replay.log.links import Record

BLOCK_TOPIC = "race.inputs.v1"
BLOCK_FRAMES = FRAMES_PER_SECOND
MAX_FRAMES = (MAX_RACE_S + 3600) * FRAMES_PER_SECOND
"""The longest race, and ample time for its countdown."""
HASH_BYTES = 8
BLOCK_HEADER = struct.Struct("<IBB")
"""First frame, frames and cars."""


class Block(NamedTuple):
    first_frame: int
    frames: int
    cars: int
    hashes: bytes
    """One little-endian hash for each frame."""
    inputs: bytes
    """The inputs frame by frame, and within a frame in grid order."""

    @property
    def final_hash(self) -> bytes:
        return self.hashes[-HASH_BYTES:][::-1]


def block_in(record: Record) -> Block:
    if record.topic != BLOCK_TOPIC:
        raise UnknownVersionError.naming(f"the event {record.topic[:80]!r}")
    body = record.body
    if len(body) > BLOCK_HEADER.size:
        first_frame, frames, cars = BLOCK_HEADER.unpack_from(body)
        inputs_at = BLOCK_HEADER.size + frames * HASH_BYTES
        whole = len(body) == inputs_at + frames * cars * INPUT_BYTES
        if whole and 1 <= frames <= BLOCK_FRAMES and 1 <= cars <= MAX_CARS:
            hashes = body[BLOCK_HEADER.size : inputs_at]
            return Block(first_frame, frames, cars, hashes, body[inputs_at:])
    raise BadInputError(f"block {record.version} of the tape is malformed")


def tape_end(last: Record) -> tuple[int, bytes]:
    """Return a tape's number of frames and its final hash, given its last record."""
    if not last.version:
        return 0, b""
    block = block_in(last)
    return block.first_frame + block.frames, block.final_hash
