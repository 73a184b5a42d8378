"""Answers about a season."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from racereferee.answers.races import InClass, Recorded


class SeasonChange(Recorded):
    """A season after a change, and any warnings about its standings."""

    warnings: list[str]


class Move(InClass):
    """A driver whose place or points an amendment changed. None stands for not being listed."""

    driver: str
    position_before: int | None
    position: int | None
    points_before: float | None
    points: float | None


class Amendment(SeasonChange):
    """A season after a change to its rules, roster or names."""

    moved: list[Move]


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
    bonus: float
    rounds: list[RoundPoints]


class DriverRow(TeamRow):
    """A driver's place in the standings."""

    driver: str
    number: int | None
    reserve: bool
    crew: list[str]
    """If cars score, everyone who was in this one."""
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
    crews: dict[str, str | int]
    panel: dict[str, int | bool]
    offences: Sequence[dict[str, str | float | None]]


class RosterRow(TypedDict):
    """One seat. Over HTTP, only a steward is shown its `player_id`."""

    driver: str
    player_id: NotRequired[str]
    number: int | None
    team: str
    car_class: str
    rounds: Sequence[int]
    reserve: bool
    number_text: str
    car: str


class SessionRow(TypedDict):
    """One session of the calendar. One from a table of places has no `race`."""

    round: int
    session: str
    scale: float
    race: str | None
    level: str | None
    state: str


class RoundRow(TypedDict):
    """A round on the calendar, and who has answered its sign-up."""

    round: int
    date: str | None
    venue: str | None
    raced: bool
    attending: list[str]
    absent: list[str]


class AdjustmentRow(TypedDict):
    """Points that were added to a driver or a team, or deducted if negative."""

    driver: str | None
    team: str | None
    points: float
    by: str | None
    reason: str | None


class LeftOut(TypedDict):
    driver: str
    why: str


class GridRow(InClass):
    """One car on a grid."""

    position: int
    driver: str
    number: int | None
    number_text: str | None
    team: str | None
    crew: list[str]
    why: str


class SeasonGrid(_OfSeason):
    """A round's grid, pole first."""

    round: int
    source: str
    rows: list[GridRow]
    left_out: list[LeftOut]


class EntryListFile(TypedDict):
    """A file for a game's server. Save `text` in `encoding`, under `name`."""

    name: str
    encoding: str
    text: str
    warnings: list[str]


class SeasonDetails(_OfSeason):
    """A season's rules, roster, merged names and calendar."""

    rules: RulesTable
    roster: list[RosterRow]
    merges: dict[str, str]
    sessions: list[SessionRow]
    rules_version: int
    rules_from_round: int
    """The first round that `rules` cover. Earlier rounds keep earlier rules."""
    calendar: list[RoundRow]
    adjustments: list[AdjustmentRow]
    carried_from: str | None
