"""Who is entered for a round, and which of them share a car."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import attrs

from racereferee.domain.league.season import Season
from racereferee.domain.league.season_entries import Entrant, HeldSession
from racereferee.domain.league.season_rules import Seat
from racereferee.domain.stewarding.names import name_key


@attrs.frozen
class Entry:
    """One car, as a seat for each of its crew."""

    crew: tuple[Seat, ...]

    @property
    def car_class(self) -> str:
        return self.crew[0].car_class


def entries_for(
    season: Season, held: Sequence[HeldSession], round_number: int, only_signed_up: bool
) -> tuple[list[Entry], dict[str, str]]:
    """Return a round's cars, and why each other person is left out.

    They are the roster for that round, or with no roster all who have raced. Anyone who has
    qualified or signed up is entered too. `held` must end with the round's own qualifying.
    """
    latest = {name_key(one.driver): (at, one) for at, its in enumerate(held) for one in its.people}
    qualified = {key for key, (at, _) in latest.items() if held[at].fixture.round == round_number}
    listed = {
        name_key(name): attrs.evolve(seat, driver=name)
        for seat in season.roster
        if seat.holds_in(round_number) and (name := season.merged_name(seat.driver))
    }
    answers = season.sign_ups(round_number)
    regulars = [key for key, seat in listed.items() if seat.rounds or not seat.reserve]
    coming = [key for key, answer in answers.items() if answer.attending]
    cars: dict[Hashable, list[Seat]] = {}
    left_out = {}
    for key in dict.fromkeys([*(regulars if season.roster else latest), *latest, *coming]):
        if season.roster and key not in (*regulars, *qualified, *coming):
            continue
        at, last = latest.get(key, (0, None))
        own = [listed.get(key), key in answers and answers[key].seat, last and _seat_of(last)]
        seat = _joined([one for one in own if one])
        if key not in (*coming, *qualified) and (only_signed_up or key in answers):
            left_out[seat.driver] = "absent" if key in answers else "not signed up"
        elif key in listed and listed[key].written_number and key not in qualified:
            cars.setdefault((seat.written_number, name_key(seat.car_class)), []).append(seat)
        else:
            cars.setdefault((at, last.placing.driver) if last else key, []).append(seat)
    crews = [*cars.values(), *(car.crew for session in held for car in session.cars)]
    seats = Counter((one.written_number, name_key(one.car_class)) for one in listed.values())
    shared = any(len(crew) > 1 for crew in crews) or any(
        number and count > 1 for (number, _), count in seats.items()
    )
    return _without_doubles(list(cars.values()), qualified, shared), left_out


def _seat_of(one: Entrant) -> Seat:
    return Seat(
        driver=one.driver,
        player_id=one.share.player_id if one.share else "",
        number=one.placing.number,
        number_text=one.placing.number_text,
        team=one.team,
        car_class=one.car_class,
    )


def _joined(seats: Sequence[Seat]) -> Seat:
    """Return the first seat, with what it lacks taken from the others."""
    numbered = next((one for one in seats if one.number is not None), seats[0])
    names = ("player_id", "team", "car_class", "car")
    facts: dict[str, Any] = {
        name: next(filter(None, (getattr(one, name) for one in seats)), "") for name in names
    }
    return attrs.evolve(seats[0], number=numbered.number, number_text=numbered.number_text, **facts)


def _without_doubles(cars: list[list[Seat]], qualified: set[str], shared: bool) -> list[Entry]:
    """Seat those who did not qualify in the car that did so with their number.

    In a season of `shared` cars, a stand-in or a rested member joins any car with their number.
    """
    entered: list[list[Seat]] = []
    by_number: dict[str | None, list[list[Seat]]] = {}
    for crew in sorted(cars, key=lambda crew: name_key(crew[0].driver) not in qualified):
        first = crew[0]
        alike = by_number.setdefault(first.written_number, [])
        hosts = [
            car
            for car in alike
            if _agree(car[0].car_class, first.car_class)
            and (
                name_key(car[0].driver) in qualified or (shared and _agree(car[0].team, first.team))
            )
        ]
        if first.written_number and len(hosts) == 1 and name_key(first.driver) not in qualified:
            hosts[0].extend(crew)
        else:
            alike.append(crew)
            entered.append(crew)
    return [Entry(tuple(crew)) for crew in entered]


def _agree(one: str, other: str) -> bool:
    return not (one and other) or name_key(one) == name_key(other)
