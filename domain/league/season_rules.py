"""A championship's rules and its roster."""

from collections.abc import Iterator
from enum import StrEnum
from fractions import Fraction

import attrs

from racereferee.domain.race.timesheet import Session
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.stewarding.panel import Offence, PanelRules
from racereferee.domain.validation import Fault, added, counted, within

MAX_ROUNDS = 1000
MAX_POINTS = 1_000_000
MAX_ROSTER_ROWS = 10_000


def exact(points: float) -> Fraction:
    """Return the decimal that was written, not the nearest binary fraction."""
    return Fraction(repr(points))


@attrs.frozen(kw_only=True)
class PointsTables:
    """The points for each place, from first down. A place beyond the table scores nothing."""

    race: tuple[float, ...] = within(0, MAX_POINTS, (25, 18, 15, 12, 10, 8, 6, 4, 2, 1))
    sprint: tuple[float, ...] = within(0, MAX_POINTS, ())
    qualifying: tuple[float, ...] = within(0, MAX_POINTS, ())

    def pooled(self, session: Session, place: int, cars: int) -> Fraction:
        """Return what each car scores when `cars` of them share `place`."""
        table: tuple[float, ...] = getattr(self, session)
        return sum(map(exact, table[place - 1 : place - 1 + cars]), Fraction()) / cars


@attrs.frozen(kw_only=True)
class FastestLap:
    points: float = within(0, MAX_POINTS, 0)
    within_top: int = within(0, 1000, 0)
    """The lowest place that can score it. With 0 any car can, even a retired one."""
    in_sprints: bool = False


@attrs.frozen(kw_only=True)
class Pole:
    points: float = within(0, MAX_POINTS, 0)


@attrs.frozen(kw_only=True)
class Licence:
    """The totals of licence points at which each sanction is given. 0 turns one off."""

    grid_drop_at: int = within(0, 1000, 0)
    grid_drop_places: int = within(1, 1000, 5)
    qualifying_ban_at: int = within(0, 1000, 0)
    race_ban_at: int = within(0, 1000, 12)
    """A race ban also takes this many points off the licence."""
    last_rounds: int = within(0, MAX_ROUNDS, 0)
    """How many rounds points stay for, their own included. 0 keeps them all season."""


class Scorers(StrEnum):
    DRIVERS = "drivers"
    CARS = "cars"


@attrs.frozen(kw_only=True)
class Crews:
    """Who scores a shared car's points."""

    score: Scorers = Scorers.DRIVERS
    """Everyone who drove a lap, or the car itself under its number."""
    min_share_percent: int = within(0, 50, 0)
    """The least share of the car's laps that a driver needs for its points."""


@attrs.frozen(kw_only=True)
class Deduction:
    """A points penalty that belongs to no race."""

    driver: str = ""
    team: str = ""
    points: float = within(0, MAX_POINTS)
    reason: str = ""

    def conflicts(self) -> Iterator[Fault]:
        if bool(self.driver) == bool(self.team):
            yield Fault("driver", "a deduction names either a driver or a team")


@attrs.frozen(kw_only=True)
class SeasonRules:
    points: PointsTables = PointsTables()
    fastest_lap: FastestLap = FastestLap()
    pole: Pole = Pole()
    best_results: int = within(0, 10_000, 0)
    """How many of a driver's races and sprints count. 0 counts all."""
    drop_rounds: int = within(0, MAX_ROUNDS, 0)
    """How many of a driver's worst whole rounds do not count. An absence scores zero."""
    keep_disqualifications: bool = False
    """Whether a result or round with a disqualification cannot be dropped."""
    countback_depth: int = within(0, 1000, 0)
    """The lowest place that can break a tie. With 0 every place can."""
    team_best_cars: int = within(0, 1000, 0)
    """How many of a team's cars score for it in each session. With 0 all do."""
    by_class: bool = True
    guests_score: bool = True
    """Whether one who is not on the roster for a round scores. If not, the others move up."""
    reserves_score: bool = True
    """Whether reserves score for themselves. They always score for their team."""
    excluded: tuple[str, ...] = counted(0, 1000, ())
    excluded_teams: tuple[str, ...] = counted(0, 1000, ())
    deductions: tuple[Deduction, ...] = counted(0, 1000, ())
    licence: Licence = Licence()
    crews: Crews = added(Crews())
    panel: PanelRules = added(PanelRules())
    offences: tuple[Offence, ...] = added(())

    def conflicts(self) -> Iterator[Fault]:
        if self.best_results and self.drop_rounds:
            yield Fault("drop_rounds", "give this or best_results, not both")


@attrs.frozen(kw_only=True)
class Seat:
    """One row of a roster. A driver who changes team has a row for each."""

    driver: str
    player_id: str = ""
    number: int | None = None
    team: str = ""
    car_class: str = ""
    rounds: tuple[int, ...] = within(1, MAX_ROUNDS, ())
    """Empty for every round."""
    reserve: bool = False
    number_text: str = added("")
    """The number as it is written, if that has leading zeros."""
    car: str = added("")
    """The game's name or number for the car's model, for an entry list."""

    @property
    def written_number(self) -> str | None:
        return self.number_text or (None if self.number is None else str(self.number))

    def holds_in(self, round_number: int) -> bool:
        return not self.rounds or round_number in self.rounds

    def is_namesake_of(self, other: "Seat") -> bool:
        """Return whether two rows with one name are two people: by their ids, or their numbers."""
        if self.player_id and other.player_id:
            return self.player_id != other.player_id and self._overlaps(other)
        numbers = {self.written_number, other.written_number} - {None}
        return len(numbers) == 2 and self._overlaps(other)

    def _overlaps(self, other: "Seat") -> bool:
        return not (self.rounds and other.rounds) or bool(set(self.rounds) & set(other.rounds))

    def clash_with(self, other: "Seat") -> str | None:
        if name_key(self.driver) != name_key(other.driver):
            if self.player_id and self.player_id == other.player_id:
                return f"{self.driver} has the same player id as {other.driver}"
        elif self._overlaps(other):
            return (
                f"{self.driver} is listed twice for one round; give each row its own rounds, or "
                "give two drivers two numbers"
            )
        return None
