"""An iRacing result with its lap chart attached."""

import attrs
import pytest

from racereferee import BadInputError, RefusedError
from racereferee.files.timing import iracing_laps, kinds
from tests.support.leagues import table
from tests.support.more_results import SAMPLES, iracing_csv, lap_chart

SIGNED = ("--by", "Sam", "--reason", "as seen")
RESULT = iracing_csv(
    "1,GT,1,1,Ada,1,1,0,Running,-00.000,3",
    "2,GT,2,2,Bo,2,2,0,Running,-27.000,3",
    *("3,GT,-5,-5,Red,3,3,0,Running,-1 L,2", "3,GT,-5,4,Di,3,3,0,Running,-,1"),
    "3,GT,-5,3,Cy,3,3,0,Running,-,1",
    "4,GT,6,6,Ed,4,4,0,Running,-1 L,2",
)
CHART = lap_chart(
    (2, True, *[("Bo", 2, 59)] * 3),  # First on the road, and then given 30 seconds.
    (1, True, *[("Ada", 1, 60)] * 3),
    (-5, True, ("Cy", 3, 91), ("Di", 4, 91)),
    (6, True, *[("Ed", 6, 92)] * 2),
)


def rows(league):
    return [(row.driver, row.total_ms) for row in league.results("r").rows]


def test_a_chart_gives_totals_and_keeps_the_official_order_and_the_rulings(cli, league):
    league.import_file(RESULT, "r", decisions=table("driver,kind,seconds", "Ada,time,1"))
    assert league.attach("r", CHART) == []
    assert rows(league) == [("Ada", 181_000), ("Bo", 207_000), ("Di", 182_000), ("Ed", 184_000)]
    assert cli("penalty", "r", "Di", "--time", 3, *SIGNED).status == 0
    assert rows(league)[2:] == [("Ed", 184_000), ("Di", 185_000)]
    league.export("r", "r.race")
    assert league.verify("r.race").verdict == "verified"


def test_verifying_reads_the_chart_again(league, monkeypatch):
    def without_the_last_car(file):
        sheet = iracing_laps.read(file)
        return attrs.evolve(sheet, cars=sheet.cars[:-1])

    league.import_file(RESULT, "r")
    league.attach("r", CHART)
    monkeypatch.setitem(kinds.FORMATS["iRacing lap chart"].readers, 1, without_the_last_car)
    assert league.verify("r").verdict == "mismatch"


def test_the_same_chart_again_changes_nothing_and_another_is_refused(league):
    league.import_file(RESULT, "r")
    league.attach("r", CHART)
    version = league.version("r")
    league.attach("r", CHART)
    league.import_file(RESULT, "r")
    with pytest.raises(RefusedError, match="only one"):
        league.attach("r", SAMPLES["iracing-laps"])
    assert league.version("r") == version


def test_a_chart_of_another_race_or_game_is_refused(league):
    league.import_file(RESULT, "r")
    league.import_file(SAMPLES["raceroom"], "other")
    with pytest.raises(BadInputError, match="not of this race"):
        league.attach("r", SAMPLES["iracing-laps"])
    with pytest.raises(RefusedError, match="goes with an iRacing"):
        league.attach("other", CHART)
