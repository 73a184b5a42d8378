"""Fixtures and builders for imported races and seasons."""

import pytest

from racereferee import Referee

STEWARD = {"by": "Sam", "reason": "as seen"}


@pytest.fixture
def league(tmp_path):
    """A referee with no races, on the store that `cli` uses."""
    return Referee(tmp_path / "referee.db")


def table(*lines):
    return "\n".join(lines).encode()


def finishing(*drivers, fastest=None):
    """A two-lap race in this order, a second apart. `fastest`, or the winner, has the best lap."""
    rows = ["driver,lap,time"]
    for place, driver in enumerate(drivers):
        first_s = 50 if driver == (fastest or drivers[0]) else 60
        rows += [f"{driver},1,{first_s}", f"{driver},2,{130 + place - first_s}"]
    return table(*rows)


def summary(league, race, fields="driver laps total_ms"):
    rows = league.results(race).rows
    return [tuple(getattr(row, field) for field in fields.split()) for row in rows]
