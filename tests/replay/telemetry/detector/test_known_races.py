"""Races whose result is known: real recordings, and our own races as a game would record them."""

import csv

import pytest

from racereferee import Referee
from racereferee.domain.race.recorded import Hints
from racereferee.replay.telemetry.detector.course import find_course
from tests.support.packets import f1_23_sample_as_pcap
from tests.support.recordings import reduced


def imported(file, tmp_path):
    """Import a recording, see that it verifies from an exported file, and return its result."""
    referee = Referee(tmp_path / "referee.db")
    referee.import_file(file, "real")
    referee.export("real", tmp_path / "real.race")
    assert Referee().verify(tmp_path / "real.race").verdict == "verified"
    return referee.results("real").rows


def expected(folder):
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["kind"] == "result"]


def test_austria_has_its_laps_and_its_order_on_the_road(shared_data, tmp_path):
    folder = shared_data / "recordings/openf1-austria-2024"
    rows = imported(folder / "location.tar.xz", tmp_path)
    official = expected(folder)
    official[13:15] = official[14], official[13]  # The 15th had a penalty of 5 s.
    for row, known in zip(rows, official, strict=True):
        minutes, seconds = map(float, known["best_lap"].split(":"))
        assert (row.driver, row.laps) == (known["cars"].split()[0], int(known["laps"]))
        assert row.best_lap_ms == pytest.approx(60_000 * minutes + 1000 * seconds, abs=200)


def test_goiania_has_the_games_order_laps_and_retirements(shared_data, tmp_path):
    folder = shared_data / "recordings/ams2-server-goiania"
    rows = imported(folder / "AMS2_rec_DS_Goiania_race.zip", tmp_path)
    assert [(row.driver, row.laps, row.status) for row in rows] == [
        (row["cars"], int(row["laps"]), row["outcome"].lower()) for row in expected(folder)
    ]


@pytest.mark.parametrize(
    ("file", "laps"),
    [
        ("f1-livetiming-qatar-2023-sprint/0710-SprintRace.txt", [1] * 19 + [0]),
        ("tracinginsights-netherlands-2025/Race", [72, 72, 72, 52]),
    ],
)
def test_part_of_a_real_race_has_its_laps(shared_data, file, laps, tmp_path):
    assert [row.laps for row in imported(shared_data / "recordings" / file, tmp_path)] == laps


def test_nine_seconds_of_a_start_have_every_car_and_no_lap(shared_data, tmp_path):
    assert [row.laps for row in imported(f1_23_sample_as_pcap(shared_data), tmp_path)] == [0] * 20


def test_a_few_real_laps_attach_to_the_whole_result(shared_data, tmp_path):
    referee = Referee(tmp_path / "referee.db")
    referee.import_file(shared_data / "f1-races/2025-15-netherlands/laps.csv", "official")
    warnings = referee.attach(
        "official", shared_data / "recordings/tracinginsights-netherlands-2025/Race"
    )
    assert warnings[-1].startswith("the recording has no positions for PIA, VER, ")
    assert not any("in the result" in one for one in warnings)


@pytest.mark.parametrize(
    ("plan", "lap_counter"),
    [
        ({"track": "four-gates", "laps": 2}, False),
        ({"track": "ring-road", "laps": 3, "orders": ["10:stop-go:Bot 1"]}, False),
        ({"track": "stunt-park", "laps": 2}, False),
        ({"track": "ring-road", "laps": 3, "orders": ["10:stop-go:Bot 1"], "bots": 1}, True),
        ({"mode": "Race.Sprint", "track": "old-town"}, False),
        ({"mode": "Race.Sprint", "track": "canyon"}, True),
    ],
    ids=[
        "a circuit",
        "a pit stop",
        "a wide grid",
        "one car",
        "point to point",
        "cut off beyond the finish",
    ],
)
def test_our_own_laps_come_back_within_20_ms(plan, lap_counter, tmp_path):
    referee = Referee(tmp_path / "referee.db")
    referee.run(race="own", **{"bots": 4, **plan})
    course = find_course(reduced(referee, "own", 30, 0.02, lap=lap_counter), Hints())
    found = {(c.driver, n): lap.lap_ms for c in course.cars for n, lap in enumerate(c.laps, 1)}
    true = {(row["driver"], row["lap"]): row["lap_ms"] for row in referee.laps("own")}
    assert found == pytest.approx(true, abs=20)
