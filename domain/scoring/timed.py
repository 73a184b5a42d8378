"""The scorers that rank by time. In an imported race any time may be unknown."""

from collections.abc import Sequence
from math import inf
from operator import attrgetter

from racereferee.domain.observations import Feat
from racereferee.domain.race.events import LapCompleted
from racereferee.domain.race.state import Car, Status
from racereferee.domain.scoring.performance import Details, Performance
from racereferee.domain.setup.games import Wreck
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.times import clock

_HALF_A_MS_US = 500


def finish_order(car: Car, field: Sequence[Car], ruleset: Ruleset) -> Performance:
    """Rank by most laps and then least time with penalties, or as the game itself listed them."""
    if not car.laps and not car.is_placed_without_laps:
        return Performance(rank=None, why="no lap completed")
    laps, total_ms, listing = car.laps_counted, total_time_ms(car), car.listing
    known_ms, why = total_ms, f"{laps} lap{'s' * (laps != 1)}"
    if not car.laps:
        why = "placed by the game, whose file gives no laps"
    elif total_ms is not None:
        why += f" in {clock(total_ms)}"
    elif listing and listing.gap_ms is not None:
        known_ms = listing.gap_ms + car.penalty_ms
        why += f", {clock(listing.gap_ms)} behind the first car home"
    elif listing and listing.class_gap_ms is not None:
        why += f", {clock(listing.class_gap_ms)} behind the first car home in its class"
    else:
        why += ", and the file gives no time"
    why += _adjustment(car, "with")
    why += f", after {car.laps_docked} taken away" if car.laps_docked else ""
    rank: tuple[float, ...]
    if listing and listing.class_gap_ms is not None:
        rank = (_listed_laps_rank(car), inf, *_rank_in_class(car, field))
    elif listing:
        time_ms = inf if listing.time_ms is None else listing.time_ms + car.penalty_ms
        if total_ms and car.timing and len(car.laps) < len(car.timing.laps):
            time_ms = total_ms  # A penalty cost it laps, so the listed time is of a later one.
        rank = (_listed_laps_rank(car), time_ms, listing.place)
    else:
        behind_finishers = ruleset.regulations.finishers_first and car.status is Status.RETIRED
        rank = (-laps, behind_finishers, inf if total_ms is None else total_ms, _tie_break(car))
    best = _best_lap(car, valid_only=car.timing is not None)
    return Performance(
        rank=rank,
        why=why,
        best_lap_ms=best.lap_ms if best else None,
        gap_from=None if known_ms is None else (laps, known_ms),
        details=_game_details(car, ruleset),
    )


def best_elapsed_time(car: Car, _field: Sequence[Car], ruleset: Ruleset) -> Performance:
    """Rank by the best valid lap. Of equal laps, the one set first wins."""
    details = _game_details(car, ruleset)
    if ruleset.games.launch and car.jumped_start:
        return Performance(rank=None, why="red-light foul", details=details)
    if (best := _best_lap(car, valid_only=not ruleset.games.any_lap_counts)) is None:
        return Performance(rank=None, why="no valid lap", details=details)
    time_ms = best.lap_ms + car.penalty_ms
    why = f"best valid lap {clock(best.lap_ms)}" + (f", on lap {best.lap}" if best.lap else "")
    return Performance(
        rank=(
            time_ms,
            rounded_off_us(car, best.lap_ms),
            0 if car.timing else best.frame,
            car.listing.place if car.listing else best.elapsed_ms,
            _tie_break(car),
        ),
        why=why + _adjustment(car, "plus"),
        best_lap_ms=best.lap_ms,
        gap_from=(1, time_ms),
        details=details,
    )


def total_time_ms(car: Car) -> int | None:
    """Return the time to the end of the last complete lap, with penalties, if it is known."""
    if not car.laps or (car.timing and not car.laps[-1].elapsed_ms):
        return None
    return car.laps[-1].elapsed_ms + car.penalty_ms


def rounded_off_us(car: Car, best_ms: int) -> int:
    """Return what rounding took from a car's best lap. It parts laps that look equal."""
    rest_us = (car.timing.best_lap_us or 0) - best_ms * 1000 if car.timing else 0
    return rest_us if -_HALF_A_MS_US <= rest_us < _HALF_A_MS_US else 0


def _tie_break(car: Car) -> int:
    return car.timing.tie_break if car.timing else 0


def _listed_laps_rank(car: Car) -> int:
    """Return the laps that the game lists, less any taken away, negated so that more is better."""
    if car.timing is None or car.listing is None:
        return 0
    return len(car.timing.laps) - car.laps_counted - car.listing.laps


def _rank_in_class(car: Car, field: Sequence[Car]) -> tuple[int, int, int]:
    """Place a car that has only a gap in its class just behind the last rival that beats it.

    No gap to the other classes is known, so it passes or trails their cars only on that way.
    """
    laps = _listed_laps_rank(car)
    gaps = {
        one.driver: (listing.class_gap_ms + one.penalty_ms, listing.place)
        for one in field
        if (listing := one.listing) and listing.class_gap_ms is not None
        if one.car_class == car.car_class and _listed_laps_rank(one) == laps
        if one is car or one.status is not Status.DISQUALIFIED
    }
    own = gaps[car.driver]
    return max(place for gap_ms, place in gaps.values() if (gap_ms, place) <= own), *own


def _adjustment(car: Car, word: str) -> str:
    if car.penalty_ms < 0:
        return f", with a credit of {clock(-car.penalty_ms)}"
    return f", {word} {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""


def _best_lap(car: Car, *, valid_only: bool) -> LapCompleted | None:
    laps = [lap for lap in car.timed_laps if lap.valid or not valid_only]
    if car.timing and car.timing.best_lap_ms:  # The file gives its time, and nothing more.
        laps.append(LapCompleted(0, 0, lap=0, lap_ms=car.timing.best_lap_ms, elapsed_ms=0))
    return min(laps, key=attrgetter("lap_ms", "frame", "elapsed_ms", "lap"), default=None)


def _game_details(car: Car, ruleset: Ruleset) -> Details:
    games, details = ruleset.games, dict[str, int | str | None]()
    if games.launch:
        perfect, bogged = car.points_for(Feat.PERFECT_LAUNCH), car.points_for(Feat.BOGGED_LAUNCH)
        details["reaction_ms"] = next(iter(perfect + bogged), None)
        details["launch"] = "perfect" if perfect else "bogged" if bogged else None
        details["perfect_shifts"] = len(car.points_for(Feat.PERFECT_SHIFT))
    if games.power_plays:
        details["power_plays"] = len(car.points_for(Feat.POWER_PLAY))
    if games.wreck is not Wreck.RETIRE:
        details["wrecks"] = len(car.points_for(Feat.WRECKED))
    return details
