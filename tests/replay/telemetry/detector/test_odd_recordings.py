"""A table that holds little of a race gives a sound result, or is refused with its cause."""

import math

import pytest

from racereferee import BadInputError, Referee

RACE_S = [step / 4 for step in range(-20, 400)]


def circling(time_s, car):
    """Laps of 31.4 s."""
    turn = (40 * max(time_s, 0) - 8 * (car + 1)) / 200
    return 200 * math.cos(turn), 200 * math.sin(turn)


def table(times_s=RACE_S, place=circling, cars=3):
    rows = ((time_s, car, *place(time_s, car)) for time_s in times_s for car in range(cars))
    return b"time,driver,x,y\n" + b"".join(b"%.3f,Car %d,%.3f,%.3f\n" % row for row in rows)


SOUND = {
    "one car": (table(cars=1), [3]),
    "half a lap": (table(RACE_S[:80]), [0, 0, 0]),
    "three samples": (table([0, 2, 4]), [0, 0, 0]),
    "one car moves": (table(place=lambda t, car: circling(t * (car == 0), car)), [3, 0, 0]),
    "a map's grid": (table(place=lambda *at: [m + 5.4e6 for m in circling(*at)]), [3, 3, 3]),
}
REFUSED = {
    "one sample": (table([0]), "no car has more than one position"),
    "nobody moves": (table(place=lambda _, car: (8 * car, 0)), "no car drives 60 m"),
    "huge places": (table(place=lambda *at: [m + 1e15 for m in circling(*at)]), "too large"),
    "a wrong year": (table([*RACE_S, 3e7]), "at most 26"),
    "a wrong day": (table([*RACE_S, 90_000, 90_001]), "no positions for most of them"),
    "an endless road": (table(range(0, 4000, 4), lambda t, car: (80 * t - 8 * car, 0)), "a road"),
}


@pytest.mark.parametrize("name", SOUND)
def test_little_of_a_race_is_still_a_race(name, tmp_path):
    (content, laps), referee = SOUND[name], Referee(tmp_path / "referee.db")
    referee.import_file(content, "odd")
    assert [row.laps for row in referee.results("odd").rows] == laps
    assert referee.verify("odd").verdict == "verified"


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_no_race_is_refused_with_its_cause(name, tmp_path):
    content, cause = REFUSED[name]
    with pytest.raises(BadInputError, match=cause):
        Referee(tmp_path / "referee.db").import_file(content, "odd")
