"""Matches each car of each session to a championship driver, and places it in its class."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import attrs

from racereferee.domain.league.season import SCORED_SESSIONS, Fixture, Placing, Season
from racereferee.domain.league.season_rules import SeasonRules, Seat
from racereferee.domain.penalties import PenaltyKind
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race, Status
from racereferee.domain.race.timesheet import TimedCar
from racereferee.domain.scoring.classification import standings
from racereferee.domain.stewarding.names import name_key


@attrs.frozen(kw_only=True)
class Entrant:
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

    def amounts(self, kind: PenaltyKind) -> list[int]:
        return [one.amount for one in self.placing.sanctions if one.kind is kind]


@attrs.frozen
class HeldSession:
    """A session that counts for the season, with its entrants."""

    fixture: Fixture
    entrants: tuple[Entrant, ...]


def sessions_held(season: Season, races: Mapping[str, Race]) -> list[HeldSession]:
    """Return the sessions in calendar order, without any that were voided or aborted."""
    rules, names = season.rules or SeasonRules(), _Names(season)
    results = [
        (fixture, list(_placings(races[fixture.race])) if fixture.race else fixture.placings)
        for fixture in sorted(
            season.fixtures, key=lambda one: (one.round, SCORED_SESSIONS.index(one.session))
        )
        if not fixture.race or counts(races[fixture.race])
    ]
    # A one-make series that changes cars between rounds has no classes.
    from_files = not any(seat.car_class for seat in season.roster) and any(
        len({name_key(one.car_class) for one in placings} - {""}) > 1 for _, placings in results
    )
    held = []
    for fixture, placings in results:
        entrants = [names.entrant(placing, fixture.round, from_files) for placing in placings]
        held.append(HeldSession(fixture, _placed(entrants, rules, has_roster=bool(season.roster))))
    return held


def counts(race: Race) -> bool:
    return not race.voided and race.phase is not Phase.ABORTED


def _placings(race: Race) -> Iterator[Placing]:
    grid = {car.driver: at for at, car in enumerate(race.cars)}
    for row in standings(race):
        at = grid[row.driver]
        entry = race.cars[at].timing or race.entries[at]
        yield Placing(
            driver=row.driver,
            player_id=entry.player_id if isinstance(entry, TimedCar) else "",
            number=row.number,
            team=entry.team,
            car_class=row.car_class,
            position=row.position,
            status=row.status,
            best_lap_ms=row.best_lap_ms,
            fastest_lap=row.fastest_lap,
            sanctions=tuple(p.sanction for p in race.casebook.in_force if p.sanction.car == at),
        )


class _Names:
    """Matches results to drivers: by player id if there is one, and otherwise by name."""

    def __init__(self, season: Season) -> None:
        self._season = season
        self._spellings: dict[tuple[str, str], str] = {}
        self._by_id: dict[str, str] = {}
        self._seats: dict[str, list[Seat]] = {}
        self._last_class: dict[str, str] = {}
        for seat in season.roster:
            driver = self._first_spelling("driver", season.merged_name(seat.driver))
            self._seats.setdefault(driver, []).append(seat)
            self._first_spelling("team", seat.team)
            if seat.player_id:
                self._by_id[_without_prefix(seat.player_id)] = seat.driver
        self._taken = set(map(name_key, self._by_id.values()))

    def entrant(self, placing: Placing, round_number: int, class_from_file: bool) -> Entrant:
        driver = self._first_spelling("driver", self._season.merged_name(self._name(placing)))
        seats = self._seats.get(driver, [])
        seat = next((one for one in seats if one.holds_in(round_number)), None)
        car_class = next((one.car_class for one in (seat, *seats) if one and one.car_class), "")
        if not car_class and (class_from_file or self._is_roster_class(placing.car_class)):
            car_class = placing.car_class or self._last_class.get(driver, "")
        self._last_class[driver] = car_class
        return Entrant(
            driver=driver,
            team=self._first_spelling("team", (seat and seat.team) or placing.team),
            car_class=self._first_spelling("class", car_class),
            seat=seat,
            placing=placing,
        )

    def _name(self, placing: Placing) -> str:
        player_id = _without_prefix(placing.player_id)
        if not player_id:
            return placing.driver
        if player_id not in self._by_id:
            name = placing.driver
            while name_key(name) in self._taken:
                name += f" #{2 if placing.number is None else placing.number}"
            self._by_id[player_id] = name
            self._taken.add(name_key(name))
        return self._by_id[player_id]

    def _is_roster_class(self, name: str) -> bool:
        return any(name_key(seat.car_class) == name_key(name) for seat in self._season.roster)

    def _first_spelling(self, what: str, name: str) -> str:
        return self._spellings.setdefault((what, name_key(name)), name)


def _without_prefix(player_id: str) -> str:
    """Remove the S that Competizione writes before a Steam id."""
    return re.sub(r"^S(?=\d+$)", "", player_id)


def _placed(
    entrants: Sequence[Entrant], rules: SeasonRules, has_roster: bool
) -> tuple[Entrant, ...]:
    guests_score = rules.guests_score or not has_roster
    field = [
        attrs.evolve(
            one,
            car_class=one.car_class if rules.by_class else "",
            scores=guests_score or one.seat is not None,
        )
        for one in entrants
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

    return tuple(map(placed, field))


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
