"""A mode: a ruleset, a scoring model, and the defaults that make it ready to play."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Self

import attrs

from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.setup.track import Track, TrackKind
from racereferee.domain.validation import Fault, Shared, within

MAX_CARS = 64
MAX_BALL_PLAYERS = 8


@attrs.frozen(kw_only=True)
class Basis:
    """What decides a result under one scoring model, and what the model needs from a set-up."""

    by_laps: bool = False
    by_best_lap: bool = False
    timed: bool = False
    """Whether a steward's time penalty can change the result."""
    timed_ladders: bool = False
    """Whether the ladders that add time apply."""
    game: str = ""
    """The table in `ruleset.games` that it needs."""
    speed_traps: bool = False
    fits_arena: bool = False

    @property
    def has_score(self) -> bool:
        return not (self.by_laps or self.by_best_lap)


class Scoring(StrEnum):
    """The recorded id of a scoring model. `domain.scoring.models` ranks and shows each one."""

    basis: Basis

    def __new__(cls, name: str, basis: Basis) -> Self:
        member = str.__new__(cls, name)
        member._value_, member.basis = name, basis
        return member

    FINISH_ORDER = "FinishOrder", Basis(by_laps=True, timed=True, timed_ladders=True)
    BEST_ELAPSED_TIME = "BestElapsedTime", Basis(by_best_lap=True, timed=True, timed_ladders=True)
    DRIFT_SCORE = "DriftScore", Basis(game="drifting", fits_arena=True)
    ELIMINATOR_SURVIVAL = "EliminatorSurvival", Basis(game="elimination", timed=True)
    SPEED_TRAP_AGGREGATE = "SpeedTrapAggregate", Basis(speed_traps=True)
    CANYON_LEAD_DISTANCE = "CanyonLeadDistance", Basis(game="lead")
    TOURNAMENT_POINTS = "TournamentPoints", Basis(game="tournament", timed=True, timed_ladders=True)
    PURSUIT_ESCAPE = "PursuitEscape", Basis(game="pursuit")
    COMBAT_TAKEDOWN = "CombatTakedown", Basis(game="combat", fits_arena=True)
    GOAL_SCORE = "GoalScore", Basis(game="ball", fits_arena=True)
    STUNT_COMBO_SCORE = "StuntComboScore", Basis(game="stunts", fits_arena=True)
    CRASH_DAMAGE_SCORE = "CrashDamageScore", Basis(game="traffic")


@attrs.frozen(kw_only=True)
class Mode(Shared):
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

    @property
    def basis(self) -> Basis:
        return self.scoring.basis

    def conflicts(self) -> Iterator[Fault]:
        games = self.ruleset.games
        if not self.min_drivers <= self.default_drivers <= self.max_drivers:
            yield Fault("default_drivers", "must lie from min_drivers to max_drivers")
        if (needed := self.basis.game) and not getattr(games, needed):
            yield Fault("scoring", f"{self.scoring} needs a [ruleset.games.{needed}] table")
        if games.tournament and needed != "tournament":
            yield Fault("scoring", f"a tournament is scored by {Scoring.TOURNAMENT_POINTS}")
        if (games.elimination or games.lead or games.in_teams) and self.min_drivers < 2:
            yield Fault("min_drivers", "this game needs at least 2 drivers")
        if games.lead and games.lead.swap_roles and self.max_drivers != 2:
            yield Fault("max_drivers", "swapping roles takes exactly 2 drivers")
        if games.ball and self.max_drivers > MAX_BALL_PLAYERS:
            yield Fault("max_drivers", f"a ball game takes at most {MAX_BALL_PLAYERS} drivers")

    def track_faults(self, track: Track) -> Iterator[Fault]:
        """Yield each reason why this mode cannot be played on a track."""
        games, arena = self.ruleset.games, track.kind is TrackKind.ARENA
        needs = {
            "an arena": games.ball and not arena,
            "a road, not an arena": arena and not self.basis.fits_arena,
            "a circuit": not track.closed and (games.pursuit or games.elimination),
            "a track with speed traps": self.basis.speed_traps and not track.speed_traps_m,
            "a track with pickups": games.combat and not track.pickups,
            "a track with hazards": games.power_plays and not track.hazards,
            "a track with ramps": games.stunts and not track.ramps,
        }
        for what, lacking in needs.items():
            if lacking:
                yield Fault("track", f"{self.id} needs {what}, such as {self.default_track}")
        if arena and not self.ruleset.duration_s:
            yield Fault("track", f"an arena has no laps, so {self.id} needs a duration_s")
