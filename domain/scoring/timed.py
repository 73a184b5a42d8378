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


def finish_order(car: Car, _field: Sequence[Car], ruleset: Ruleset) -> Performance:
    """Rank by most laps and then least time with penalties, or as the game itself listed them."""
    if not car.laps:
        return Performance(rank=None, why="no lap completed")
    laps, total_ms, listing = car.laps_counted, total_time_ms(car), car.listing
    known_ms, why = total_ms, f"{laps} lap{'s' * (laps != 1)}"
    if total_ms is not None:
        why += f" in {clock(total_ms)}"
    elif listing and listing.gap_ms is not None:
        known_ms = listing.gap_ms + car.penalty_ms
        why += f", {clock(listing.gap_ms)} behind the first car home"
    else:
        why += ", and the file gives no time"
    why += _adjustment(car, "with")
    why += f", after {car.laps_docked} taken away" if car.laps_docked else ""
    rank: tuple[float, ...]
    if listing and car.timing:
        lost = len(car.timing.laps) - laps
        time_ms = inf if listing.time_ms is None else listing.time_ms + car.penalty_ms
        rank = (lost - listing.laps, time_ms, listing.place)
    else:
        behind_finishers = ruleset.regulations.finishers_first and car.status is Status.RETIRED
        rank = (-laps, behind_finishers, inf if total_ms is None else total_ms)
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
            0 if car.timing else best.frame,
            car.listing.place if car.listing else best.elapsed_ms,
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
