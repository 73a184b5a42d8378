import json

import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Grade
from racereferee.files.positions.kinds import read_recording
from tests.support.packets import EPOCH_MS
from tests.support.positions import RACE, csv_of, iso, openf1_rows, places_m, read

ROWS = openf1_rows(to_ms=5000)


def own_file(number):
    own = [row for row in ROWS if row["driver_number"] == number]
    return csv_of([{key: row[key] for key in ("x", "y", "z", "date")} for row in own])


@pytest.mark.parametrize(
    "content",
    [
        csv_of(ROWS),
        csv_of(ROWS[::-1]).replace("+00:00", "Z").replace(",", ";"),
        json.dumps(ROWS),
        {"location_44.csv": own_file(44), "driver_7/location.csv": own_file(7)},
    ],
    ids=["csv", "reversed with semicolons", "json", "a file for each car"],
)
def test_locations_are_tenths_of_a_metre_on_one_line(content):
    recording = read(content)
    assert [car.number for car in recording.cars] == [7, 44]
    assert recording.source.accuracy.grade is Grade.LINE
    assert (recording.samples["7"].time_ms - EPOCH_MS).tolist() == list(range(0, 5000, 250))
    assert places_m(recording.samples["7"])[16] == pytest.approx(
        complex(*RACE.pose(1, 4000)[:2]), abs=0.08
    )


def test_zeros_are_no_position():
    rows = [ROWS[0] | dict.fromkeys("xyz", 0), *ROWS[1:]]
    assert read(csv_of(rows)).samples["44"].time_ms[0] == EPOCH_MS + 250


def test_the_drivers_and_the_messages_beside_them_are_read():
    files = {
        "location.csv": csv_of(ROWS),
        "drivers.csv": "driver_number,full_name,team_name\n44,Lewis Hill,Red\n",
        "race_control.csv": f"date,message\n{iso(0)},CAR 7 (RAI) NOTED\n",
    }
    recording = read(files)
    assert (recording.cars[1].driver, recording.cars[1].team) == ("Lewis Hill", "Red")
    assert [note.cars for note in recording.notes] == [("7",)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (csv_of([*ROWS, ROWS[0] | {"session_key": 1}]), "of 2 sessions"),
        (csv_of([*ROWS, ROWS[0] | {"date": "noon"}]), "line 42: the time is 'noon'"),
        (csv_of([*ROWS, ROWS[0] | {"date": iso(10**9)}]), "its times span 278 hours"),
        (csv_of([*ROWS, ROWS[0] | {"driver_number": "HAM"}]), "'HAM' is no number"),
        (csv_of(ROWS)[:-9], "cut off in the middle of its last row"),
        (json.dumps(ROWS)[:-9], r"damaged or cut off \(at record 40\)"),
        (own_file(44), "name it like location_44.csv"),
    ],
    ids=range(7),
)
def test_bad_locations_are_refused_with_their_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)


def test_austria_has_twenty_named_cars_and_its_messages(shared_data):
    recording, files = read_recording(shared_data / "recordings/openf1-austria-2024")
    assert len(recording.cars) == 20
    assert "verstappen" in recording.cars[0].driver.casefold()
    assert max(len(own.time_ms) for own in recording.samples.values()) == 20_976
    assert any(set(note.cars) == {"1", "4"} for note in recording.notes)
    assert {name for name, _ in files} == {"location.tar.xz", "drivers.csv", "race_control.csv"}
