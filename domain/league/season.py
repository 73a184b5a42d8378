"""A season: its events, its state and its decisions. Its races keep their own logs."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.league.season_rules import MAX_POINTS, MAX_ROUNDS, SeasonRules, Seat
from racereferee.domain.penalties import Sanction
from racereferee.domain.race.state import Status
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import Session
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.stewarding.procedure import MAX_PROSE_LENGTH
from racereferee.domain.validation import MAX_TEXT_LENGTH, added, require_valid, within

SCORED_SESSIONS = (Session.QUALIFYING, Session.SPRINT, Session.RACE)
"""The sessions that can score, in the order that they are held."""
MAX_SCALE = 1000


@attrs.frozen
class Share:
    """One person's part in a car's session."""

    driver: str
    player_id: str = ""
    laps: int | None = None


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
    ruled: tuple[int, ...] = added(())
    """For each sanction, how many in its race came before it."""
    number_text: str = added("")
    crew: tuple[Share, ...] = added(())
    """Everyone in a shared car."""

    @property
    def members(self) -> tuple[Share, ...]:
        return self.crew or (Share(self.driver, self.player_id),)

    @property
    def written_number(self) -> str | None:
        return self.number_text or (None if self.number is None else str(self.number))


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
    """Rules were set, for a round and all that follow it. The first opens the season."""

    rules: SeasonRules
    from_round: int = added(1)
    rules_version: int = added(1)
    """Under version 1 only a car's first driver scores, and nobody is matched by number."""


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
class PointsAdjusted(SeasonEvent):
    """Points were added to a driver's or a team's total, or taken from it."""

    driver: str
    team: str
    points: float = within(-MAX_POINTS, MAX_POINTS)


@attrs.frozen
class RoundScheduled(SeasonEvent):
    """A round got a date and a venue. With neither, it leaves the calendar."""

    round: int
    date: str
    """A day, or a time with its offset, in ISO 8601."""
    venue: str


@attrs.frozen
class SignedUp(SeasonEvent):
    """Someone said whether they will race in a round. Their seat adds to the roster's."""

    round: int
    seat: Seat
    attending: bool


@attrs.frozen
class CarriedLicence:
    """What one driver brings from another season."""

    driver: str
    point_rounds: tuple[int, ...]
    """When each licence point was given. The other season's last round is 0."""
    sanctions: tuple[Sanction, ...]


@attrs.frozen
class LicencesCarried(SeasonEvent):
    season: str
    licences: tuple[CarriedLicence, ...]


@attrs.frozen
class Season:
    adoptions: tuple[RulesAdopted, ...] = ()
    """Those in force, by their first round. Empty before the season is opened."""
    roster: tuple[Seat, ...] = ()
    fixtures: tuple[Fixture, ...] = ()
    merges: Mapping[str, str] = attrs.Factory(dict)
    """From a name's key to the name that it was merged into."""
    adjustments: tuple[PointsAdjusted, ...] = ()
    calendar: Mapping[int, RoundScheduled] = attrs.Factory(dict)
    answers: tuple[SignedUp, ...] = ()
    carried_from: str = ""
    carried: tuple[CarriedLicence, ...] = ()

    @property
    def rules(self) -> SeasonRules | None:
        """The latest. They decide what concerns the whole season, such as dropped rounds."""
        return self.adoptions[-1].rules if self.adoptions else None

    def rules_in(self, round_number: int) -> RulesAdopted:
        return [one for one in self.adoptions if one.from_round <= round_number][-1]

    def sign_ups(self, round_number: int) -> dict[str, SignedUp]:
        """Return each person's last answer for a round, by the key of their name."""
        own = (one for one in self.answers if one.round == round_number)
        return {name_key(self.merged_name(one.seat.driver)): one for one in own}

    def merged_name(self, name: str) -> str:
        while name_key(name) in self.merges:
            name = self.merges[name_key(name)]
        return name


def evolve(season: Season, event: SeasonEvent) -> Season:
    match event:
        case RulesAdopted():
            kept_rules = (one for one in season.adoptions if one.from_round < event.from_round)
            return attrs.evolve(season, adoptions=(*kept_rules, event))
        case PointsAdjusted():
            return attrs.evolve(season, adjustments=(*season.adjustments, event))
        case RoundScheduled():
            rounds = {**season.calendar, event.round: event}
            return attrs.evolve(
                season, calendar={n: r for n, r in rounds.items() if r.date or r.venue}
            )
        case SignedUp():
            return attrs.evolve(season, answers=(*season.answers, event))
        case LicencesCarried():
            return attrs.evolve(season, carried_from=event.season, carried=event.licences)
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
            return _are_new_rules(season, event)
        case PointsAdjusted() | RoundScheduled() | SignedUp():
            # A reason can be longer than the text in a value.
            require_valid(attrs.evolve(event, stamp=Stamp("", "", "")), "the change")
            return _is_news(season, event)
        case RosterAdopted():
            return event.seats != season.roster
        case FixtureAdded():
            return _is_new_fixture(season, event.fixture)
        case DriverMerged():
            return _is_new_merge(season, event)
    return evolve(season, event) != season


def _are_new_rules(season: Season, adopted: RulesAdopted) -> bool:
    require_valid(adopted.rules, "the season's rules")
    _require_round(adopted.from_round)
    if not season.adoptions:
        return True
    past = season.rules_in(max(adopted.from_round - 1, 1)).rules
    tables = [(one.by_class, one.crews.score) for one in (past, adopted.rules)]
    if adopted.from_round > 1 and tables[0] != tables[1]:
        raise RefusedError(
            "by_class and crews.score shape the tables, so amend them for all rounds"
        )
    covered = (season.rules_in(adopted.from_round), *season.adoptions)
    return any(
        (one.rules, one.rules_version) != (adopted.rules, adopted.rules_version)
        for at, one in enumerate(covered)
        if not at or one.from_round > adopted.from_round
    )


def _is_news(season: Season, event: PointsAdjusted | RoundScheduled | SignedUp) -> bool:
    if isinstance(event, PointsAdjusted):
        if not event.points:
            raise BadInputError("give the points to add, or a negative number to deduct")
        return True
    _require_round(event.round)
    if isinstance(event, RoundScheduled):
        known = season.calendar.get(event.round)
        return (event.date, event.venue) != ((known.date, known.venue) if known else ("", ""))
    if any(one.session.is_race for one in fixtures_at(season, event.round, None)):
        raise RefusedError(f"round {event.round} has been raced, so its sign-up is closed")
    last = season.sign_ups(event.round).get(name_key(season.merged_name(event.seat.driver)))
    return last is None or (last.seat, last.attending) != (event.seat, event.attending)


def _require_round(number: int) -> None:
    if not 1 <= number <= MAX_ROUNDS:
        raise BadInputError(f"a round is from 1 to {MAX_ROUNDS}, not {number}")


def _is_new_fixture(season: Season, fixture: Fixture) -> bool:
    _require_round(fixture.round)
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
