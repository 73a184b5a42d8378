"""A block: consecutive frames, with what went into an engine and what came out."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from racereferee.domain.observations import Observation

InputArray = NDArray[np.uint8]
"""Indexed by frame, car and byte."""
HashArray = NDArray[np.uint64]
BeforeFrame = Callable[[InputArray], None]
"""Is given one frame's inputs just before the frame runs, and may change them."""


class Block(NamedTuple):
    inputs: InputArray
    hashes: HashArray
    observations: list[Observation]
    samples: Mapping[str, NDArray[Any]] = {}
    """For each channel, a row for each frame that was sampled and a column for each body."""

    @classmethod
    def joined(cls, blocks: Iterable["Block"]) -> "Block":
        """Make one block of one or more that follow each other."""
        parts = list(blocks)
        sampled = [part.samples for part in parts if part.samples] or [{}]
        return cls(
            np.concatenate([part.inputs for part in parts]),
            np.concatenate([part.hashes for part in parts]),
            [seen for part in parts for seen in part.observations],
            {name: np.concatenate([one[name] for one in sampled]) for name in sampled[0]},
        )

    def with_sample(self, sample: Mapping[str, Any]) -> "Block":
        """Return this block with one sample, as `Engine.sample` gives it."""
        return self._replace(samples={name: np.array(one, ndmin=2) for name, one in sample.items()})
