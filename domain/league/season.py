"""A season: its events, its state and its decisions. Its races keep their own logs."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.league.season_rules import MAX_ROUNDS, SeasonRules, Seat
from racereferee.domain.penalties import Sanction
from racereferee.domain.race.state import Status
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import Session
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.stewarding.procedure import MAX_PROSE_LENGTH
from racereferee.domain.validation import MAX_TEXT_LENGTH, require_valid

SCORED_SESSIONS = (Session.QUALIFYING, Session.SPRINT, Session.RACE)
"""The sessions that can score, in the order that they are held."""
MAX_SCALE = 1000


@attrs.frozen(kw_only=True)
class Placing:
    """One car's result in one session."""

    driver: str
    player_id: str = ""
    number: int | None = None
    team: str = ""
    car_class: str = ""
    position: int | None = None
    status: Status = Status.FINISHED
    best_lap_ms: int | None = None
    fastest_lap: bool = False
    pole: bool = False
    """Set by a table of places, for a round that has no qualifying session."""
    sanctions: tuple[Sanction, ...] = ()


@attrs.frozen(kw_only=True)
class Fixture:
    """One session of a round: a race in the store, or places from a table."""

    round: int
    session: Session
    scale: str = "1"
    """What its points are multiplied by, as a fraction such as `1/2`."""
    race: str = ""
    label: str = ""
    """What a table calls it, such as `race 2`."""
    placings: tuple[Placing, ...] = ()

    @property
    def name(self) -> str:
        return self.race or f"{self.label} of round {self.round}"


@attrs.frozen
class SeasonEvent:
    stamp: Stamp


@attrs.frozen
class RulesAdopted(SeasonEvent):
    """Rules were set. The first opens the season, and a later one also covers past rounds."""

    rules: SeasonRules


@attrs.frozen
class RosterAdopted(SeasonEvent):
    seats: tuple[Seat, ...]


@attrs.frozen
class FixtureAdded(SeasonEvent):
    fixture: Fixture
    race_version: int = 0
    """The race's version when it was added. Its later decisions add versions to the season."""


@attrs.frozen
class FixtureRemoved(SeasonEvent):
    name: str


@attrs.frozen
class DriverMerged(SeasonEvent):
    """Results under `driver` count for `into`. Merging a name into itself undoes a merge."""

    driver: str
    into: str


@attrs.frozen
class Season:
    rules: SeasonRules | None = None
    """None before it is opened."""
    roster: tuple[Seat, ...] = ()
    fixtures: tuple[Fixture, ...] = ()
    merges: Mapping[str, str] = attrs.Factory(dict)
    """From a name's key to the name that it was merged into."""

    def merged_name(self, name: str) -> str:
        while name_key(name) in self.merges:
            name = self.merges[name_key(name)]
        return name


def evolve(season: Season, event: SeasonEvent) -> Season:
    match event:
        case RulesAdopted():
            return attrs.evolve(season, rules=event.rules)
        case RosterAdopted():
            return attrs.evolve(season, roster=event.seats)
        case FixtureAdded():
            return attrs.evolve(season, fixtures=(*season.fixtures, event.fixture))
        case FixtureRemoved():
            kept = tuple(one for one in season.fixtures if one.name != event.name)
            return attrs.evolve(season, fixtures=kept)
        case DriverMerged():
            merges = {**season.merges, name_key(event.driver): event.into}
            if name_key(event.driver) == name_key(event.into):
                del merges[name_key(event.driver)]
            return attrs.evolve(season, merges=merges)
    return season


def decide(season: Season, proposals: Iterable[SeasonEvent]) -> list[SeasonEvent]:
    """Return the proposed events that change something, or refuse them all."""
    accepted = []
    for event in proposals:
        if len(event.stamp.by) > MAX_TEXT_LENGTH or len(event.stamp.reason) > MAX_PROSE_LENGTH:
            raise BadInputError("the name after --by, or the reason, is too long")
        if _changes_anything(season, event):
            accepted.append(event)
            season = evolve(season, event)
    return accepted


def fixtures_at(season: Season, round_number: int, session: Session | None) -> Sequence[Fixture]:
    return [f for f in season.fixtures if f.round == round_number and session in (None, f.session)]


def scale_of(text: str) -> str:
    """Read a scale of points from a number or a fraction, and return it in lowest terms."""
    try:
        plain = text.strip().replace(",", ".")
        scale = Fraction(plain) if len(plain) < 30 and "e" not in plain.lower() else -1
    except (ValueError, ZeroDivisionError):
        scale = -1
    if not 0 <= scale <= MAX_SCALE:
        raise BadInputError(
            f"the scale of points is {text[:40]!r}, and must be from 0 to {MAX_SCALE}, "
            "such as 2, 0.5 or 1/3"
        )
    return str(scale)


def _changes_anything(season: Season, event: SeasonEvent) -> bool:
    match event:
        case RulesAdopted():
            require_valid(event.rules, "the season's rules")
            return event.rules != season.rules
        case RosterAdopted():
            return event.seats != season.roster
        case FixtureAdded():
            return _is_new_fixture(season, event.fixture)
        case DriverMerged():
            return _is_new_merge(season, event)
    return evolve(season, event) != season


def _is_new_fixture(season: Season, fixture: Fixture) -> bool:
    if not 1 <= fixture.round <= MAX_ROUNDS:
        raise BadInputError(f"a round is from 1 to {MAX_ROUNDS}, not {fixture.round}")
    if fixture.session not in SCORED_SESSIONS:
        raise BadInputError(f"a season scores a race, sprint or qualifying, not {fixture.session}")
    held = next((one for one in season.fixtures if one.name == fixture.name), None)
    if held and held != fixture:
        how = f"as the {held.session} of round {held.round}" if held.race else "with other places"
        raise RefusedError(
            f"the season already has {held.name}, {how} at scale {held.scale}; take that out "
            "with `referee season remove` first"
        )
    return held is None


def _is_new_merge(season: Season, merge: DriverMerged) -> bool:
    key, into = name_key(merge.driver), merge.into
    if not into.strip() or len(into) > MAX_TEXT_LENGTH:
        raise BadInputError(f"a driver's name has 1 to {MAX_TEXT_LENGTH} characters")
    if key == name_key(into):
        return key in season.merges
    while name_key(into) in season.merges and name_key(into) != key:
        into = season.merges[name_key(into)]
    if name_key(into) == key:
        raise RefusedError(f"{merge.into} is already merged into {merge.driver}")
    return season.merges.get(key) != merge.into
