"""An imported race's source: its result files and its player ids, which only stewards may see.

It is a stream of its own. So the race's stream can be given to anyone, with the same head.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.state import Race
from racereferee.domain.race.timesheet import TimedCar

_PART_BYTES = 1 << 20


@attrs.frozen
class FilePart:
    """The next part of a kept file."""

    sha256: str
    """Of the whole file."""
    content: bytes


@attrs.frozen
class PlayersNamed:
    """The player ids of the race's cars. It replaces any earlier one."""

    ids: tuple[tuple[str, ...], ...]
    """For each car, its own id and then each member's."""

    @classmethod
    def of(cls, cars: Iterable[TimedCar]) -> "PlayersNamed":
        return cls(tuple((car.player_id, *(one.player_id for one in car.members)) for car in cars))


SourceEvent = FilePart | PlayersNamed


def in_parts(content: bytes) -> Iterator[bytes]:
    return (content[start : start + _PART_BYTES] for start in range(0, len(content), _PART_BYTES))


def keeping(content: bytes, cars: Iterable[TimedCar]) -> list[SourceEvent]:
    """Return the events that keep a file, and the ids of the cars that were read from it."""
    digest = sha256(content).hexdigest()
    return [*(FilePart(digest, part) for part in in_parts(content)), PlayersNamed.of(cars)]


def kept_file(source: Iterable[SourceEvent], digest: str) -> bytes:
    """Return the file with this SHA-256, joined from its parts. It is empty if there are none."""
    parts = (one for one in source if isinstance(one, FilePart) and one.sha256 == digest)
    return b"".join(part.content for part in parts)


def anonymous(car: TimedCar) -> TimedCar:
    """Return a car without its player ids."""
    return _with_ids(car, [""] * (1 + len(car.members)))


def with_players(race: Race, named: PlayersNamed) -> Race:
    """Return a race whose cars have their player ids again."""
    timings = race.timings
    if list(map(len, named.ids)) != [1 + len(timing.members) for timing in timings]:
        raise BadInputError("the kept player ids are not those of the race's cars")
    cars = (
        attrs.evolve(car, timing=_with_ids(timing, ids))
        for car, timing, ids in zip(race.cars, timings, named.ids, strict=True)
    )
    return attrs.evolve(race, cars=tuple(cars))


def _with_ids(car: TimedCar, ids: Sequence[str]) -> TimedCar:
    own, *others = ids
    members = (attrs.evolve(m, player_id=one) for m, one in zip(car.members, others, strict=True))
    return attrs.evolve(car, player_id=own, members=tuple(members))
