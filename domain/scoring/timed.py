"""The two scoring models that are about time, and the table of all twelve."""

from collections.abc import Sequence

from racereferee.domain.observations import Feat
from racereferee.domain.race.state import Car, Status
from racereferee.domain.scoring import games as game_scoring
from racereferee.domain.scoring.merit import Details, Merit, Scorer
from racereferee.domain.setup.games import Wreck
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.times import clock


def finish_order(car: Car, _field: Sequence[Car], ruleset: Ruleset) -> Merit:
    """Most laps, then least time with penalties added."""
    laps, total_ms = car.laps_counted, total_time_ms(car)
    if total_ms is None:
        return Merit(rank=None, why="no lap completed")
    behind_finishers = ruleset.regulations.finishers_first and car.status is Status.RETIRED
    penalties = f", with {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""
    if car.laps_docked:
        penalties += f", after {car.laps_docked} taken away"
    return Merit(
        rank=(-laps, behind_finishers, total_ms),
        why=f"{laps} lap{'s' * (laps != 1)} in {clock(total_ms)}{penalties}",
        best_lap_ms=min((lap.lap_ms for lap in car.timed_laps), default=None),
        gap_from=(laps, total_ms),
        details=_game_details(car, ruleset),
    )


def best_elapsed_time(car: Car, _field: Sequence[Car], ruleset: Ruleset) -> Merit:
    """The best valid lap. Of equal laps, the one set first wins."""
    details = _game_details(car, ruleset)
    if ruleset.games.launch and car.jumped_start:
        return Merit(rank=None, why="red-light foul", details=details)
    valid = [lap for lap in car.timed_laps if lap.valid or ruleset.games.any_lap_counts]
    if not valid:
        return Merit(rank=None, why="no valid lap", details=details)
    best = min(valid, key=lambda lap: lap.lap_ms)
    time_ms = best.lap_ms + car.penalty_ms
    penalties = f", plus {clock(car.penalty_ms)} of penalties" if car.penalty_ms else ""
    return Merit(
        rank=(time_ms, best.frame, best.elapsed_ms),
        why=f"best valid lap {clock(best.lap_ms)}, on lap {best.lap}{penalties}",
        best_lap_ms=best.lap_ms,
        gap_from=(1, time_ms),
        details=details,
    )


def total_time_ms(car: Car) -> int | None:
    """To the end of the last complete lap, so that no time is invented."""
    if not car.laps or (car.timing and not car.laps[-1].elapsed_ms):
        return None
    return car.laps[-1].elapsed_ms + car.penalty_ms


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


SCORERS: dict[Scoring, Scorer] = {
    Scoring.FINISH_ORDER: finish_order,
    Scoring.BEST_ELAPSED_TIME: best_elapsed_time,
    Scoring.DRIFT_SCORE: game_scoring.drift_score,
    Scoring.ELIMINATOR_SURVIVAL: game_scoring.eliminator_survival,
    Scoring.SPEED_TRAP_AGGREGATE: game_scoring.speed_trap_aggregate,
    Scoring.CANYON_LEAD_DISTANCE: game_scoring.canyon_lead_distance,
    Scoring.TOURNAMENT_POINTS: game_scoring.tournament_points,
    Scoring.PURSUIT_ESCAPE: game_scoring.pursuit_escape,
    Scoring.COMBAT_TAKEDOWN: game_scoring.combat_takedown,
    Scoring.GOAL_SCORE: game_scoring.goal_score,
    Scoring.STUNT_COMBO_SCORE: game_scoring.stunt_combo_score,
    Scoring.CRASH_DAMAGE_SCORE: game_scoring.crash_damage_score,
}
