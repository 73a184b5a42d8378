"""What every scoring model takes and gives."""

from collections.abc import Callable, Mapping, Sequence

import attrs

from racereferee.domain.race.state import Car
from racereferee.domain.setup.ruleset import Ruleset

Details = Mapping[str, int | str | None]


@attrs.frozen(kw_only=True)
class Performance:
    """How well one car did, by the measure of a scoring model."""

    rank: tuple[float, ...] | None
    """The sort key. Lower is better, equal ranks share a place, and None earns no place."""
    why: str
    best_lap_ms: int | None = None
    score: int | None = None
    """The model's own figure, where that is not a time."""
    gap_from: tuple[int, int] | None = None
    """The laps and milliseconds from which gaps are measured, between cars on the same laps."""
    details: Details = attrs.field(factory=dict)
    """The mode's own columns."""


Scorer = Callable[[Car, Sequence[Car], Ruleset], Performance]
"""A function that measures one car's race, given all the cars."""
