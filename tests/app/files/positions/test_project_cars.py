import csv
import json

import numpy as np
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Grade
from racereferee.domain.race.timesheet import Ending
from racereferee.files.positions.kinds import read_recording
from tests.support.positions import RACE, places_m, read, server_polls

POLLS = server_polls()


def test_repeated_polls_are_dropped_and_the_game_times_the_rest():
    recording = read({"version.txt": "1", "data.pcars": json.dumps(POLLS)})
    assert recording.source.accuracy.grade is Grade.COARSE
    own, start_ms = recording.samples["Zoë 1"], recording.source.start_ms
    racing = own.where((own.time_ms > start_ms) & (own.channels["lap"] == 1))
    assert set(np.diff(racing.time_ms)) == {500}
    x, y, heading, _ = np.array(
        [RACE.pose(1, RACE.start_ms + ms - start_ms) for ms in racing.time_ms]
    ).T
    assert abs(places_m(racing) - (x + 1j * y)).max() < 0.02
    assert racing.channels["heading_x"] / 10_000 == pytest.approx(np.cos(heading), abs=0.02)
    assert racing.channels["heading_y"] / 10_000 == pytest.approx(np.sin(heading), abs=0.02)


def test_the_games_laps_and_order_are_kept():
    recording = read(json.dumps(POLLS))
    assert [(car.grid, car.place, car.laps) for car in recording.cars] == [(1, 2, 2), (2, 1, 2)]
    assert [lap.lap_ms for lap in recording.laps] == [
        RACE.lap_ms(car, lap) for car in (0, 1) for lap in (1, 2)
    ]


def test_a_car_that_leaves_the_server_has_retired():
    def left(poll):
        return poll | {"participants": [c for c in poll["participants"] if c["Name"] == "Zoë 0"]}

    cars = read(json.dumps([*POLLS[:35], *map(left, POLLS[35:])])).cars
    assert [(car.place, car.ending) for car in cars] == [(1, Ending.FINISHED), (2, Ending.RETIRED)]


def test_the_race_is_read_unless_another_session_is_asked_for():
    night = json.dumps([*server_polls("Qualifying1", 9000), *POLLS])
    assert read(night).source.session == "race"
    assert read(night, session="qualifying").source.session == "qualifying"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(POLLS)[:-99], "damaged or cut off"),
        (json.dumps([poll | {"globals": {}} for poll in POLLS]), "no poll has a time"),
        (json.dumps([poll | {"participants": []} for poll in POLLS]), "no car was on the server"),
        ("___PCARSCompressed___", "the recorder's old packing"),
    ],
    ids=range(4),
)
def test_a_bad_recording_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)


def test_goiania_gives_the_games_order_its_laps_and_both_retirements(shared_data):
    recording, _ = read_recording(folder := shared_data / "recordings/ams2-server-goiania")
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "result"]
    assert {car.driver: car.place for car in recording.cars} == {
        row["cars"]: int(row["position"]) for row in rows
    }
    assert len(recording.laps) == 101
    assert [car.ending for car in recording.cars].count(Ending.RETIRED) == 2
