"""Answers about a season."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from racereferee.answers.races import InClass, Recorded


class SeasonChange(Recorded):
    """A season after a change, and any warnings about its standings."""

    warnings: list[str]


class _OfSeason(TypedDict):
    season: str
    version: int


class RoundPoints(TypedDict):
    round: int
    points: float


class SessionPoints(RoundPoints):
    """A driver's result in one session. One that is not `counted` was dropped."""

    session: str
    race: str | None
    position: int | None
    status: str
    fastest_lap: bool
    counted: bool


class TeamRow(InClass):
    """A team's place in the standings. One that is excluded has no position."""

    position: int | None
    team: str | None
    points: float
    wins: int
    deducted: float
    rounds: list[RoundPoints]


class DriverRow(TeamRow):
    """A driver's place in the standings."""

    driver: str
    number: int | None
    reserve: bool
    dropped: float
    results: list[SessionPoints]


class SeasonStandings(_OfSeason):
    """The drivers' and the teams' tables, best first."""

    rounds: list[int]
    provisional: bool
    drivers: list[DriverRow]
    teams: list[TeamRow]
    warnings: list[str]


class SanctionRow(TypedDict):
    """A grid drop, whose `amount` is places, or a ban, whose `amount` is rounds."""

    driver: str
    kind: str
    amount: int
    from_round: int
    why: str
    served_in: list[int]
    ignored_in: list[int]
    due: bool


class LicenceRow(TypedDict):
    driver: str
    points: int


class SeasonSanctions(_OfSeason):
    """What each driver takes into the next round."""

    next_round: int
    sanctions: list[SanctionRow]
    licences: list[LicenceRow]


class DeductionRow(TypedDict):
    driver: str
    team: str
    points: float
    reason: str


class RulesTable(TypedDict):
    """A season's rules, with the keys and tables of their TOML file."""

    points: dict[str, Sequence[float]]
    fastest_lap: dict[str, float | bool]
    pole: dict[str, float]
    best_results: int
    drop_rounds: int
    keep_disqualifications: bool
    countback_depth: int
    team_best_cars: int
    by_class: bool
    guests_score: bool
    reserves_score: bool
    excluded: Sequence[str]
    excluded_teams: Sequence[str]
    deductions: Sequence[DeductionRow]
    licence: dict[str, int]


class RosterRow(TypedDict):
    """One seat. Over HTTP, only a steward is shown its `player_id`."""

    driver: str
    player_id: NotRequired[str]
    number: int | None
    team: str
    car_class: str
    rounds: Sequence[int]
    reserve: bool


class SessionRow(TypedDict):
    """One session of the calendar. One from a table of places has no `race`."""

    round: int
    session: str
    scale: float
    race: str | None
    level: str | None
    state: str


class SeasonDetails(_OfSeason):
    """A season's rules, roster, merged names and calendar."""

    rules: RulesTable
    roster: list[RosterRow]
    merges: dict[str, str]
    sessions: list[SessionRow]
