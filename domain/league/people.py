"""Matches the names in a season's results to its people."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from racereferee.domain.league.season import Placing, Season, Share
from racereferee.domain.league.season_rules import Seat
from racereferee.domain.stewarding.names import loose_key, name_key


class People:
    """Everyone in a season. Give it the sessions in calendar order, since it learns their ids."""

    def __init__(self, season: Season, placings: Iterable[Placing]) -> None:
        self._season = season
        self._spellings: dict[tuple[str, str], str] = {}
        self._by_id: dict[str, str] = {}
        self._seats: dict[str, list[Seat]] = {}
        self._by_number: dict[str | None, list[Seat]] = {}
        for seat in season.roster:
            self._seats.setdefault(self._person(seat.driver), []).append(seat)
            self._by_number.setdefault(seat.written_number, []).append(seat)
            self.first_spelling("team", seat.team)
            if seat.player_id:
                self._by_id[plain_id(seat.player_id)] = seat.driver
        self._with_id = set(map(name_key, self._by_id.values()))
        self._namesakes = {
            name_key(one.driver) for one in placings if one.driver.endswith(f" #{one.number}")
        }
        self.warnings: list[str] = []

    def first_driver(self, placing: Placing) -> str:
        """Return who scores for a car under rules version 1: by player id, or else by name."""
        return self._person(self._by_id_or(placing.driver, placing.player_id, placing.number))

    def crews(self, placings: Sequence[Placing], round_number: int) -> list[list[str]]:
        """Return each car's people: by player id, then by the roster's number, then by name."""
        numbers = Counter((one.written_number, name_key(one.car_class)) for one in placings)
        crews = []
        for car in placings:
            unique = numbers[car.written_number, name_key(car.car_class)] == 1
            crews.append(self._crew(car, self._seats_of(car, round_number) if unique else []))
        return crews

    def seats(self, person: str) -> list[Seat]:
        return self._seats.get(person, [])

    def first_spelling(self, what: str, name: str) -> str:
        return self._spellings.setdefault((what, name_key(name)), name)

    def _crew(self, car: Placing, seats: list[Seat]) -> list[str]:
        members = car.members
        found = [self._by_id.get(plain_id(one.player_id)) for one in members]
        seats = [one for one in seats if one.driver not in found]
        for at, member in enumerate(members):
            alike = (s for s in seats if _fits(s, member) and self._named(s, member.driver))
            if not found[at] and (seat := next(alike, None)):
                found[at] = seat.driver
                seats.remove(seat)
        if found.count(None) == 1 == len(seats):
            member, other = members[at := found.index(None)], seats[0].driver
            listed = bool(self.seats(self._person(member.driver)))
            if _fits(seats[0], member) and not (listed and len(members) > 1):
                found[at] = other
                note = f"{member.driver} drove #{car.written_number}, so it counts for {other}"
                self.warnings += [note] * listed
        return [self._learnt(car, *pair) for pair in zip(members, found, strict=True)]

    def _learnt(self, car: Placing, member: Share, found: str | None) -> str:
        if found and plain_id(member.player_id) in self._by_id:
            return self._person(found)
        name = found or member.driver
        if not found and name_key(f"{name} #{car.number}") in self._namesakes:
            name += f" #{car.number}"  # A race adds the number only if the namesake is in it too.
        return self._person(self._by_id_or(name, member.player_id, car.number))

    def _by_id_or(self, name: str, player_id: str, number: int | None) -> str:
        """Return an id's person. A new id takes `name`, unless another id has that."""
        if not (player_id := plain_id(player_id)):
            return name
        if player_id not in self._by_id:
            while name_key(name) in self._with_id:
                name += f" #{2 if number is None else number}"
            self._by_id[player_id] = name
            self._with_id.add(name_key(name))
        return self._by_id[player_id]

    def _seats_of(self, car: Placing, round_number: int) -> list[Seat]:
        """Return the seats that the roster gives a car's number. Two classes can share a number."""
        numbered = self._by_number.get(car.written_number, []) if car.written_number else []
        seats = [one for one in numbered if one.holds_in(round_number)]
        own = [one for one in seats if name_key(one.car_class) == name_key(car.car_class)]
        return own or seats

    def _named(self, seat: Seat, name: str) -> bool:
        return loose_key(self._person(seat.driver)) == loose_key(self._season.merged_name(name))

    def _person(self, name: str) -> str:
        return self.first_spelling("driver", self._season.merged_name(name))


def plain_id(player_id: str) -> str:
    """Remove the S that Competizione writes before a Steam id."""
    return re.sub(r"^S(?=\d+$)", "", player_id)


def _fits(seat: Seat, member: Share) -> bool:
    """Two player ids are always two people."""
    return not (seat.player_id and member.player_id)
