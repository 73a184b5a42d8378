"""Which of a recording's cars is which car of an official result."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from racereferee.domain.race.recorded import RecordedCar
from racereferee.domain.race.timesheet import TimedCar

_Marks = Callable[[TimedCar | RecordedCar], set[str]]


def matched(official: Sequence[TimedCar], recorded: Sequence[RecordedCar]) -> list[int | None]:
    """Return each official car's row in `recorded`. A mark that two cars share matches neither."""
    found: dict[int, int] = {}
    for ours, theirs in _TESTS:
        marks = {row: theirs(car) for row, car in enumerate(recorded) if row not in found.values()}
        pairs = [
            (at, row)
            for at, own in enumerate(map(ours, official))
            for row in marks
            if at not in found and own & marks[row]
        ]
        ats, rows = [at for at, _ in pairs], [row for _, row in pairs]
        found |= {at: row for at, row in pairs if ats.count(at) == rows.count(row) == 1}
    return [found.get(at) for at in range(len(official))]


def _words(car: TimedCar | RecordedCar) -> list[list[str]]:
    """Return each of a car's names as words, without capitals, accents or punctuation."""
    names = (car.driver, *car.co_drivers) if isinstance(car, TimedCar) else (car.driver or car.key,)
    bare = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", one)) for one in names)
    return [re.findall(r"\w+", one.casefold()) or [one] for one in bare]


def _number(car: TimedCar | RecordedCar) -> set[str]:
    if car.number is not None:
        return {str(car.number)}
    return {name for name in _name(car) if name.isdecimal()}


def _player(car: TimedCar | RecordedCar) -> set[str]:
    return {car.player_id} - {""}


def _name(car: TimedCar | RecordedCar) -> set[str]:
    return {" ".join(sorted(words)) for words in _words(car)}


def _short_names(car: TimedCar | RecordedCar) -> set[str]:
    """Return what a timing screen may call a driver: a surname, or its first three letters."""
    return {
        short
        for words in _words(car)
        for word in words[1:] or words
        for short in (word, word[:3])
        if word.isalpha()
    }


_TESTS: tuple[tuple[_Marks, _Marks], ...] = (
    (_number, _number),
    (_player, _player),
    (_name, _name),
    (_name, _short_names),
    (_short_names, _name),
)
