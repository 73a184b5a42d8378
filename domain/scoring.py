"""One pure function for each scoring model: what a car's race was worth, and why."""

from collections.abc import Callable

import attrs

from racereferee.domain.mode import Scoring
from racereferee.domain.race import Car, Status
from racereferee.domain.regulations import Regulations
from racereferee.domain.times import clock


@attrs.frozen(kw_only=True)
class Merit:
    rank: tuple[int, ...] | None
    """Lower is better, and equal ranks share a place. None earns no place."""
    why: str
    best_lap_ms: int | None = None
    score: int | None = None
    """The model's own figure, where that is not a time."""
    gap_from: tuple[int, int] | None = None
    """Laps and milliseconds. Cars on the same laps have a gap in time."""


def finish_order(car: Car, regulations: Regulations) -> Merit:
    """Most laps, then least time with penalties added."""
    laps, total_ms = len(car.laps), total_time_ms(car)
    if total_ms is None:
        return Merit(rank=None, why="no lap completed")
    behind_finishers = regulations.finishers_first and car.status is Status.RETIRED
    penalties = f", with {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""
    return Merit(
        rank=(-laps, behind_finishers, total_ms),
        why=f"{laps} lap{'s' * (laps != 1)} in {clock(total_ms)}{penalties}",
        best_lap_ms=min(lap.lap_ms for lap in car.laps),
        gap_from=(laps, total_ms),
    )


def best_elapsed_time(car: Car, _: Regulations) -> Merit:
    """The best valid lap. Of equal laps, the one set first wins."""
    valid = [lap for lap in car.laps if lap.valid]
    if not valid:
        return Merit(rank=None, why="no valid lap")
    best = min(valid, key=lambda lap: lap.lap_ms)
    time_ms = best.lap_ms + car.penalty_ms
    penalties = f", plus {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""
    return Merit(
        rank=(time_ms, best.frame, best.elapsed_ms),
        why=f"best valid lap {clock(best.lap_ms)}, on lap {best.lap}{penalties}",
        best_lap_ms=best.lap_ms,
        gap_from=(1, time_ms),
    )


def total_time_ms(car: Car) -> int | None:
    """To the end of the last complete lap, so that no time is invented."""
    return car.laps[-1].elapsed_ms + car.penalty_ms if car.laps else None


SCORERS: dict[Scoring, Callable[[Car, Regulations], Merit]] = {
    Scoring.FINISH_ORDER: finish_order,
    Scoring.BEST_ELAPSED_TIME: best_elapsed_time,
}
