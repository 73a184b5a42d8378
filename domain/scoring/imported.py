"""The two scoring models of an imported session, where any time may be unknown."""

from collections.abc import Sequence
from math import inf

from racereferee.domain.race.state import Car, Status
from racereferee.domain.scoring.merit import Merit, Scorer
from racereferee.domain.scoring.timed import total_time_ms
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.times import clock


def _finish_order(car: Car, _field: Sequence[Car], ruleset: Ruleset) -> Merit:
    if not car.laps:
        return Merit(rank=None, why="no lap completed")
    laps, total_ms = car.laps_counted, total_time_ms(car)
    listing = car.listing
    gap_ms = None if listing is None or listing.gap_ms is None else listing.gap_ms + car.penalty_ms
    why = f"{laps} lap{'s' * (laps != 1)}"
    if total_ms is not None:
        why += f" in {clock(total_ms)}"
    elif gap_ms is not None:
        why += f", {clock(gap_ms - car.penalty_ms)} behind the first car home"
    else:
        why += ", and the file gives no time"
    why += f", with {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""
    why += f", after {car.laps_docked} taken away" if car.laps_docked else ""
    rank: tuple[float, ...]
    if listing and car.timing:
        lost = len(car.timing.laps) - laps
        time_ms = inf if listing.time_ms is None else listing.time_ms + car.penalty_ms
        rank = (lost - listing.laps, time_ms, listing.place)
    else:
        behind_finishers = ruleset.regulations.finishers_first and car.status is Status.RETIRED
        rank = (-laps, behind_finishers, total_ms or inf)
    known_ms = total_ms or gap_ms
    best = _best_lap(car)
    return Merit(
        rank=rank,
        why=why,
        best_lap_ms=best and best[0],
        gap_from=None if known_ms is None else (laps, known_ms),
    )


def _best_elapsed_time(car: Car, _field: Sequence[Car], _ruleset: Ruleset) -> Merit:
    """Of equal laps the one set first wins, where the file shows which that was."""
    if (best := _best_lap(car)) is None:
        return Merit(rank=None, why="no valid lap")
    best_ms, set_at_ms, lap = best
    listing = car.listing
    why = f"best valid lap {clock(best_ms)}" + (f", on lap {lap}" if lap else "")
    return Merit(
        rank=(best_ms + car.penalty_ms, listing.place if listing else set_at_ms),
        why=why + (f", plus {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""),
        best_lap_ms=best_ms,
        gap_from=(1, best_ms + car.penalty_ms),
    )


def _best_lap(car: Car) -> tuple[int, int, int] | None:
    """Its time, when it ended and its number. The last two are 0 where they are unknown."""
    laps = [(lap.lap_ms, lap.elapsed_ms, lap.lap) for lap in car.timed_laps if lap.valid]
    if car.timing and car.timing.best_lap_ms:
        laps.append((car.timing.best_lap_ms, 0, 0))
    return min(laps, default=None)


IMPORTED_SCORERS: dict[Scoring, Scorer] = {
    Scoring.FINISH_ORDER: _finish_order,
    Scoring.BEST_ELAPSED_TIME: _best_elapsed_time,
}
