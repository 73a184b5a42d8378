"""What all readers of result files need: names, sessions, and who finished."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.timesheet import (
    MAX_TIMED_CARS,
    MAX_TIMED_LAPS,
    Ending,
    Member,
    Session,
    TimedCar,
    TimedLap,
)
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.validation import MAX_TEXT_LENGTH
from racereferee.files.cells import parse_number

T = TypeVar("T")

MAX_TIME_MS = 999_999_999
"""Over eleven days. Assetto Corsa writes this for no time, and other games write more."""
PLAYER_IDS, CHAT = "player ids", "chat"

_NOT_TEXT = re.compile(r"\s*[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+\s*|[\xa0\u202f]")
_HIGHEST_NUMBER = 999_999
_ROOM_FOR_A_NUMBER = 20
_LAPS_UNSEEN = 2
"""A car has stopped if it does not cross the line in the time of this many laps."""
_SESSION_WORDS = {
    Session.QUALIFYING: r"q\d*$|.*qual|.*pole|hotlap",
    Session.PRACTICE: r"f?p\d*$|.*(practice|warm|test|book)",
    Session.SPRINT: r"sprint",
    Session.RACE: r"r\d*$|.*(race|heat|feature|consolation|main|grand prix|gp$)",
}


def tidy(text: str) -> str:
    """Return `text` on one line, and short enough to record."""
    return _NOT_TEXT.sub(" ", text).strip()[: MAX_TEXT_LENGTH - _ROOM_FOR_A_NUMBER].rstrip()


def car_number(text: str) -> int | None:
    number = parse_number(re.sub(r"(?i)^(#|no\.?)\s*", "", text))
    whole = number is not None and number.is_integer() and 0 <= number <= _HIGHEST_NUMBER
    return int(number or 0) if whole else None


def number_text(text: str) -> str:
    """Return a car's number as it is written, but only if it has leading zeros."""
    found = re.fullmatch(r"(?i)(?:#|no\.?)?\s*'?(0[0-9]{1,5})", text.strip())
    return found[1] if found else ""


def session_named(name: str) -> Session | None:
    """Return the kind of session that `name` means, such as `Q2` or `Heat 1`."""
    words = name_key(name)
    return next((kind for kind, form in _SESSION_WORDS.items() if re.match(form, words)), None)


def only_session(name: str, wanted: str, source: str) -> Session:
    """Return the kind of a file's one session. Refuse it if another is `wanted`."""
    kind = session_named(name) or session_named(wanted)
    if kind is None:
        raise BadInputError(
            f"{source}: the session's type is {name!r}; say with --session whether it is a race, "
            "qualifying or practice"
        )
    kind = Session.RACE if kind.is_race else kind
    return pick_session({name: (kind, None)}, wanted, source)[0]


def session_asked(wanted: str) -> Session:
    """Return the kind of session in a file that does not say: a race, or the one `wanted`."""
    if (session := session_named(wanted or Session.RACE)) is None:
        raise BadInputError(f"this file is a race, sprint, qualifying or practice, not {wanted!r}")
    return session


def perhaps_no_race(sign: str) -> str:
    """Return the warning for a file that does not say its session, and is unlike a race."""
    return (
        f"the file was read as a race, but {sign}. If it is a qualifying or practice, import it "
        "under a new --id with --session qualifying"
    )


def pick_session(
    sessions: Mapping[str, tuple[Session, T]], wanted: str, source: str
) -> tuple[Session, T, tuple[str, ...]]:
    """Return the session with the name or kind `wanted`, or else the first, and any warning."""
    if not sessions:
        raise BadInputError(f"{source}: the file holds no session; choose one that has results")
    kind = session_named(wanted)
    kind = Session.RACE if kind is Session.SPRINT else kind
    named = [name for name in sessions if name_key(name) == name_key(wanted)]
    alike = [name for name, (its, _) in sessions.items() if not wanted or its is kind]
    if not named and not alike:
        raise BadInputError(f"{source}: there is no session {wanted!r}, only {', '.join(sessions)}")
    name = (named or alike)[0]
    others = [other for other in alike if other != name and sessions[other][0].is_race]
    warning = f"{name} was read; the file also holds {', '.join(others)}, which --session picks"
    return *sessions[name], (warning,) if others and not named else ()


def padded(laps: Sequence[TimedLap], count: int, source: str) -> list[TimedLap]:
    """Return exactly `count` laps. Those that the file counts but does not list are untimed."""
    if count > MAX_TIMED_LAPS:
        raise BadInputError(f"{source}: a car can have at most {MAX_TIMED_LAPS:,} laps")
    return [*laps[: max(count, 0)], *[TimedLap()] * (count - len(laps))]


def numbered(laps: Mapping[int, TimedLap], count: int, source: str) -> list[TimedLap]:
    """Return exactly `count` laps, given some of them by their number from 0."""
    return [laps.get(at, untimed) for at, untimed in enumerate(padded([], count, source))]


def ending_at(laps: Sequence[TimedLap], total_ms: int | None) -> tuple[TimedLap, ...]:
    """Return `laps` ending at the game's own total, whatever they add up to."""
    if not laps or total_ms is None:
        return tuple(laps)
    return (*laps[:-1], attrs.evolve(laps[-1], elapsed_ms=total_ms))


def with_best_lap(car: TimedCar, best_ms: int | None) -> TimedCar:
    """Apply the best lap that the game states. A quicker lap is one that it did not count."""
    if not best_ms:
        return car
    laps = tuple(
        attrs.evolve(lap, valid=lap.lap_ms == best_ms)
        if lap.lap_ms and lap.lap_ms <= best_ms
        else lap
        for lap in car.laps
    )
    listed = any(lap.lap_ms == best_ms for lap in laps)
    return attrs.evolve(car, laps=laps, best_lap_ms=None if listed else best_ms)


def flag_ms(cars: Sequence[TimedCar]) -> int:
    """Return when the chequered flag fell: when the first car completed the most laps."""
    ends = [(-len(car.laps), car.laps[-1].elapsed_ms or 0) for car in cars if car.laps]
    return min((end for end in ends if end[1]), default=(0, 0))[1]


def ending_by_flag(car: TimedCar, flag_at_ms: int) -> TimedCar:
    """Mark a car as finished if it crossed the line after the winner, or else as retired."""
    took_flag = car.laps and (car.laps[-1].elapsed_ms or 0) >= flag_at_ms
    return attrs.evolve(car, ending=Ending.FINISHED if took_flag else Ending.RETIRED)


def still_running(car: TimedCar, flag_at_ms: int) -> bool:
    """Return whether a car with no finish was on its way to the flag, rather than long stopped."""
    ends = [(number, lap.elapsed_ms) for number, lap in enumerate(car.laps, 1) if lap.elapsed_ms]
    if not ends:
        return False
    timed, seen_ms = ends[-1]  # The game may not have timed its last laps.
    return flag_at_ms - seen_ms <= (len(car.laps) - timed + _LAPS_UNSEEN) * seen_ms / timed


def running_warnings(cars: Sequence[TimedCar]) -> tuple[str, ...]:
    """Return a warning if the file was saved before every car's race had ended."""
    endings = [car.ending for car in cars]
    if not (running := endings.count(Ending.RUNNING)):
        return ()
    when = "in mid-race, and nobody took the flag"
    if Ending.FINISHED in endings:
        when = "before every car took the flag"
    warning = (
        f"the file was saved {when}; cars still running ({running}) are placed as they stood, "
        "so import a later file if there is one"
    )
    return (warning,)


def with_crew(
    car: TimedCar, members: Sequence[Member], seats: Iterable[int | None] = ()
) -> TimedCar:
    """Give a shared car its members. `seats` says which of them drove each lap, from the first."""
    if not car.co_drivers:
        return car
    driven = [attrs.evolve(lap, member=seat) for lap, seat in zip(car.laps, seats, strict=False)]
    laps = (*driven, *car.laps[len(driven) :])
    return attrs.evolve(car, player_id=members[0].player_id, members=tuple(members), laps=laps)


def with_unique_names(cars: Sequence[TimedCar]) -> tuple[TimedCar, ...]:
    """Make names unique. Each later namesake gets its number, or its place in the file."""
    named: dict[str, TimedCar] = {}
    # By id and number, so that who keeps the plain name does not depend on who won.
    keys = [(car.number or 0, len(car.number_text), car.player_id) for car in cars]
    unique = list(cars)
    for at in sorted(range(len(cars)), key=keys.__getitem__):
        car = cars[at]
        tag = f"#{at + 1 if car.number is None else car.number_text or car.number}"
        name = car.driver or f"Car {tag}"
        while name in named:
            name, tag = f"{name} {tag}", f"#{at + 1}"
        unique[at] = named[name] = attrs.evolve(car, driver=name)
    return tuple(unique)


def require_few_cars(cars: int, source: str) -> None:
    if cars > MAX_TIMED_CARS:
        raise BadInputError(f"{source}: a session can have at most {MAX_TIMED_CARS:,} cars")
