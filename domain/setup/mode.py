"""A mode: a ruleset, a way of scoring, and the defaults that make it playable as it stands."""

from collections.abc import Iterator
from enum import StrEnum

import attrs

from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.setup.track import Track, TrackKind
from racereferee.domain.validation import Fault, within

MAX_CARS = 64
MAX_BALL_PLAYERS = 8


class Scoring(StrEnum):
    FINISH_ORDER = "FinishOrder"
    BEST_ELAPSED_TIME = "BestElapsedTime"
    DRIFT_SCORE = "DriftScore"
    ELIMINATOR_SURVIVAL = "EliminatorSurvival"
    SPEED_TRAP_AGGREGATE = "SpeedTrapAggregate"
    CANYON_LEAD_DISTANCE = "CanyonLeadDistance"
    TOURNAMENT_POINTS = "TournamentPoints"
    PURSUIT_ESCAPE = "PursuitEscape"
    COMBAT_TAKEDOWN = "CombatTakedown"
    GOAL_SCORE = "GoalScore"
    STUNT_COMBO_SCORE = "StuntComboScore"
    CRASH_DAMAGE_SCORE = "CrashDamageScore"


_ARENA_SCORING = (
    Scoring.GOAL_SCORE,
    Scoring.DRIFT_SCORE,
    Scoring.STUNT_COMBO_SCORE,
    Scoring.COMBAT_TAKEDOWN,
)
_MECHANISM_BEHIND = {
    Scoring.DRIFT_SCORE: "drifting",
    Scoring.ELIMINATOR_SURVIVAL: "elimination",
    Scoring.CANYON_LEAD_DISTANCE: "lead",
    Scoring.TOURNAMENT_POINTS: "tournament",
    Scoring.PURSUIT_ESCAPE: "pursuit",
    Scoring.COMBAT_TAKEDOWN: "combat",
    Scoring.GOAL_SCORE: "ball",
    Scoring.STUNT_COMBO_SCORE: "stunts",
    Scoring.CRASH_DAMAGE_SCORE: "traffic",
}


@attrs.frozen(kw_only=True)
class Mode:
    id: str
    family: str = "Circuit"
    summary: str = ""
    scoring: Scoring = Scoring.FINISH_ORDER
    min_drivers: int = within(1, MAX_CARS, 1)
    max_drivers: int = within(1, MAX_CARS, MAX_CARS)
    default_drivers: int = within(1, MAX_CARS, 8)
    default_track: str = "four-gates"
    default_vehicle: str = "gt"
    requires_online: bool = False
    ruleset: Ruleset = Ruleset()

    def conflicts(self) -> Iterator[Fault]:
        games = self.ruleset.games
        if not self.min_drivers <= self.default_drivers <= self.max_drivers:
            yield Fault("default_drivers", "must lie from min_drivers to max_drivers")
        if (needed := _MECHANISM_BEHIND.get(self.scoring)) and not getattr(games, needed):
            yield Fault("scoring", f"{self.scoring} needs a [ruleset.games.{needed}] table")
        if games.tournament and self.scoring is not Scoring.TOURNAMENT_POINTS:
            yield Fault("scoring", f"a tournament is scored by {Scoring.TOURNAMENT_POINTS}")
        if (games.elimination or games.lead or games.in_teams) and self.min_drivers < 2:
            yield Fault("min_drivers", "this game needs at least 2 drivers")
        if games.lead and games.lead.swap_roles and self.max_drivers != 2:
            yield Fault("max_drivers", "swapping roles takes exactly 2 drivers")
        if games.ball and self.max_drivers > MAX_BALL_PLAYERS:
            yield Fault("max_drivers", f"a ball game takes at most {MAX_BALL_PLAYERS} drivers")

    def track_faults(self, track: Track) -> Iterator[Fault]:
        """What keeps this mode from being played on a track."""
        games, arena = self.ruleset.games, track.kind is TrackKind.ARENA
        trapped = self.scoring is Scoring.SPEED_TRAP_AGGREGATE
        needs = {
            "an arena": games.ball and not arena,
            "a road, not an arena": arena and self.scoring not in _ARENA_SCORING,
            "a circuit": not track.closed and (games.pursuit or games.elimination),
            "a track with speed traps": trapped and not track.speed_traps_m,
            "a track with pickups": games.combat and not track.pickups,
            "a track with hazards": games.power_plays and not track.hazards,
            "a track with ramps": games.stunts and not track.ramps,
        }
        for what, lacking in needs.items():
            if lacking:
                yield Fault("track", f"{self.id} needs {what}, such as {self.default_track}")
        if arena and not self.ruleset.duration_s:
            yield Fault("track", f"an arena has no laps, so {self.id} needs a duration_s")
