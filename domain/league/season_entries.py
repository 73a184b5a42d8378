"""Turns each session of a season into its cars and people, each placed in their class."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import attrs

from racereferee.domain.league.people import People
from racereferee.domain.league.season import SCORED_SESSIONS, Fixture, Placing, Season, Share
from racereferee.domain.league.season_rules import Scorers, SeasonRules, Seat
from racereferee.domain.penalties import PERSONAL, PenaltyKind, Sanction
from racereferee.domain.race.crews import crew_of
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.scoring.classification import standings
from racereferee.domain.stewarding.names import name_key


@attrs.frozen(kw_only=True)
class Entrant:
    """A car in one session, or one person in that car."""

    driver: str
    """The name in the championship, whatever the race called them."""
    team: str
    car_class: str
    seat: Seat | None
    placing: Placing
    place: int | None = None
    """The place among the cars in its class that can score."""
    sharing: int = 1
    fastest_lap: bool = False
    scores: bool = True
    sanctions: Mapping[int, Sanction] = attrs.Factory(dict)
    """By the order in which the race's stewards gave them."""
    share: Share | None = None
    drove: bool = True
    crew: tuple["Entrant", ...] = ()
    """For a car, its people."""

    def total(self, kind: PenaltyKind) -> int:
        return sum(one.amount for one in self.sanctions.values() if one.kind is kind)


@attrs.frozen
class HeldSession:
    """A session that counts for the season, and the rules of its round."""

    fixture: Fixture
    cars: tuple[Entrant, ...]
    rules: SeasonRules
    rules_version: int
    warnings: tuple[str, ...] = ()

    @property
    def people(self) -> list[Entrant]:
        return [person for car in self.cars for person in car.crew]

    @property
    def scorers(self) -> list[Entrant]:
        """Those who get a result in the drivers' table: people, or cars if the rules say so."""
        if self.rules.crews.score is Scorers.CARS:
            return [attrs.evolve(car, driver=_car_name(car)) for car in self.cars if car.scores]
        return [one for one in self.people if one.scores]


def sessions_held(season: Season, races: Mapping[str, Race]) -> list[HeldSession]:
    """Return the sessions in calendar order, without any that were voided or aborted."""
    results = [
        (fixture, list(_placings(races[fixture.race])) if fixture.race else fixture.placings)
        for fixture in sorted(
            season.fixtures, key=lambda one: (one.round, SCORED_SESSIONS.index(one.session))
        )
        if not fixture.race or counts(races[fixture.race])
    ]
    entries = _Entries(season, [placings for _, placings in results])
    return [entries.session(fixture, placings) for fixture, placings in results]


def counts(race: Race) -> bool:
    return not race.voided and race.phase is not Phase.ABORTED


def _placings(race: Race) -> Iterator[Placing]:
    grid = {car.driver: at for at, car in enumerate(race.cars)}
    in_force = [penalty.sanction for penalty in race.casebook.in_force]
    for row in standings(race):
        car = race.cars[at := grid[row.driver]]
        ruled = tuple(order for order, one in enumerate(in_force) if one.car == at)
        yield Placing(
            driver=row.driver,
            player_id=car.timing.player_id if car.timing else "",
            number=row.number,
            number_text=row.number_text or "",
            team=car.team,
            car_class=row.car_class,
            position=row.position,
            status=row.status,
            best_lap_ms=row.best_lap_ms,
            fastest_lap=row.fastest_lap,
            sanctions=tuple(in_force[order] for order in ruled),
            ruled=ruled,
            crew=_shares(car),
        )


def _shares(car: Car) -> tuple[Share, ...]:
    if car.timing is None or len(car.crew) == 1:
        return ()
    ids = [one.player_id for one in car.timing.members] or [car.timing.player_id]
    ids += [""] * len(car.crew)
    return tuple(
        Share(one.driver, player_id, one.laps)
        for one, player_id in zip(crew_of(car), ids, strict=False)
    )


class _Entries:
    def __init__(self, season: Season, results: Sequence[Sequence[Placing]]) -> None:
        self._season = season
        self._people = People(season, (one for placings in results for one in placings))
        self._roster_classes = {name_key(seat.car_class) for seat in season.roster}
        # A one-make series that changes cars between rounds has no classes.
        self._classes_from_files = self._roster_classes <= {""} and any(
            len({name_key(one.car_class) for one in placings} - {""}) > 1 for placings in results
        )
        self._last_class: dict[str, str] = {}

    def session(self, fixture: Fixture, placings: Sequence[Placing]) -> HeldSession:
        adopted, people = self._season.rules_in(fixture.round), self._people
        rules, people.warnings = adopted.rules, []
        if adopted.rules_version == 1:
            placings = [attrs.evolve(one, crew=()) for one in placings]
            crews = [[people.first_driver(one)] for one in placings]
        else:
            crews = people.crews(placings, fixture.round)
        cars = [self._car(*pair, fixture.round) for pair in zip(placings, crews, strict=True)]
        guests_score = rules.guests_score or not self._season.roster
        placed = (
            _with_crew(car, rules, guests_score) for car in _placed(cars, rules, guests_score)
        )
        warnings = tuple(f"in {fixture.name}, {one}" for one in people.warnings)
        return HeldSession(fixture, tuple(placed), rules, adopted.rules_version, warnings)

    def _car(self, placing: Placing, names: list[str], round_number: int) -> Entrant:
        people = self._people
        seats = [
            next((one for one in people.seats(name) if one.holds_in(round_number)), None)
            for name in names
        ]
        seat = next(filter(None, seats), None)
        every_seat = (*seats, *(one for name in names for one in people.seats(name)))
        car_class = next((one.car_class for one in every_seat if one and one.car_class), "")
        from_file = self._classes_from_files or name_key(placing.car_class) in self._roster_classes
        if not car_class and from_file:
            car_class = placing.car_class or self._last_class.get(names[0], "")
        self._last_class |= dict.fromkeys(names, car_class)
        orders = placing.ruled or range(len(placing.sanctions))
        car = Entrant(
            driver=names[0],
            team=people.first_spelling("team", (seat and seat.team) or placing.team),
            car_class=people.first_spelling("class", car_class),
            seat=seat,
            placing=placing,
            sanctions=dict(zip(orders, placing.sanctions, strict=True)),
        )
        crew = (
            attrs.evolve(car, driver=name, seat=own, share=share)
            for name, own, share in zip(names, seats, placing.members, strict=True)
        )
        return attrs.evolve(car, crew=tuple(crew))


def _placed(cars: Sequence[Entrant], rules: SeasonRules, guests_score: bool) -> list[Entrant]:
    field = [
        attrs.evolve(
            one,
            car_class=one.car_class if rules.by_class else "",
            scores=guests_score or one.seat is not None,
        )
        for one in cars
    ]
    places = Counter((one.placing.position, one.car_class, one.scores) for one in field)
    fastest = _fastest_laps(field)

    def placed(one: Entrant) -> Entrant:
        position, group = one.placing.position, (one.car_class, True)
        one = attrs.evolve(one, fastest_lap=any(one is other for other in fastest))
        if position is None or not one.scores:
            return one
        # Counted down from the position, so that a place which a table leaves empty stays empty.
        others = sum(
            n for (at, *its), n in places.items() if at and at < position and tuple(its) != group
        )
        return attrs.evolve(one, place=max(position - others, 1), sharing=places[position, *group])

    return list(map(placed, field))


def _with_crew(car: Entrant, rules: SeasonRules, guests_score: bool) -> Entrant:
    """Give each person in a car its result, if they earned it, and their own sanctions."""
    members, crew = car.placing.members, []
    laps = sum(one.laps or 0 for one in members)
    for person, share in zip(car.crew, members, strict=True):
        drove = share.laps != 0 or not laps
        short = share.laps is not None and share.laps * 100 < laps * rules.crews.min_share_percent
        own = {
            order: one
            for order, one in car.sanctions.items()
            if (_answers_for(one, share, members) if one.kind in PERSONAL else drove)
        }
        crew.append(
            attrs.evolve(
                person,
                car_class=car.car_class,
                place=None if short else car.place,
                sharing=car.sharing,
                fastest_lap=car.fastest_lap and not short,
                scores=drove and (guests_score or person.seat is not None),
                sanctions=own,
                drove=drove,
            )
        )
    return attrs.evolve(car, crew=tuple(crew))


def _answers_for(sanction: Sanction, share: Share, members: Sequence[Share]) -> bool:
    named = next((one for one in members if one.driver == sanction.person), members[0])
    return share is named


def _car_name(car: Entrant) -> str:
    number = (car.seat and car.seat.written_number) or car.placing.written_number
    return (
        f"#{number}" if number else car.team or " / ".join(sorted(one.driver for one in car.crew))
    )


def _fastest_laps(field: Sequence[Entrant]) -> list[Entrant]:
    """Find each class's fastest lap by time, since a roster's classes can differ from a race's."""
    able = [one for one in field if one.scores and one.placing.status is not Status.DISQUALIFIED]
    timed = [one for one in able if one.placing.best_lap_ms]
    holders: dict[str, Entrant] = {}
    for one in sorted(
        timed, key=lambda one: (one.placing.best_lap_ms, not one.placing.fastest_lap)
    ):
        holders.setdefault(one.car_class, one)
    return list(holders.values()) or [one for one in able if one.placing.fastest_lap]
