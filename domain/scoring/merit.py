"""What every scoring model takes and gives."""

from collections.abc import Callable, Mapping, Sequence

import attrs

from racereferee.domain.race.state import Car
from racereferee.domain.setup.ruleset import Ruleset

Details = Mapping[str, int | str | None]


@attrs.frozen(kw_only=True)
class Merit:
    rank: tuple[float, ...] | None
    """Lower is better, and equal ranks share a place. None earns no place."""
    why: str
    best_lap_ms: int | None = None
    score: int | None = None
    """The model's own figure, where that is not a time."""
    gap_from: tuple[int, int] | None = None
    """Laps and milliseconds. Cars on the same laps have a gap in time."""
    details: Details = attrs.field(factory=dict)
    """The mode's own columns."""


Scorer = Callable[[Car, Sequence[Car], Ruleset], Merit]
"""What one car's race was worth, given the whole field."""
