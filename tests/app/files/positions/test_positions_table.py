import math

import numpy as np
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Grade
from racereferee.files.given import Upload
from racereferee.files.positions.kinds import read_recording
from tests.support.packets import EPOCH_MS
from tests.support.positions import RACE, csv_of, iso, places_m, read, table_rows

ROWS = table_rows(to_ms=12_000)
TABLE = csv_of(ROWS)


def changed(change):
    return csv_of([row | change(row) for row in ROWS])


def second_car(change):
    return changed(lambda row: change(row) if row["driver"] == "Zoë 1" else {})


def values(recording):
    return {
        (car, name): channel.tolist()
        for car, own in recording.samples.items()
        for name, channel in {"time": own.time_ms - own.time_ms[0], **own.channels}.items()
    }


def test_a_table_is_in_seconds_metres_and_degrees():
    extras = {"throttle": 0.5, "steer": -0.25, "lap": 1, "number": 0, "length": 4.5, "width": 2}
    recording = read(changed(lambda _: extras))
    own, (x, y, heading, speed) = recording.samples["Zoë 1"], RACE.pose(1, 6000)
    assert own.time_ms[60] == 6000
    truth = {"x_mm": 1000 * x, "y_mm": 1000 * y, "speed_mmps": 1000 * speed}
    truth |= {"heading_x": 10_000 * math.cos(heading), "heading_y": 10_000 * math.sin(heading)}
    truth |= {"throttle": 5000, "steer": -2500, "lap": 1}
    assert {name: one[60] for name, one in own.channels.items()} == pytest.approx(truth, abs=5)
    car = recording.cars[1]
    assert (car.driver, car.number, car.length_mm, car.width_mm) == ("Zoë 1", 0, 4500, 2000)
    assert (recording.source.accuracy.grade, recording.warnings) == (Grade.FINE, ())


@pytest.mark.parametrize(
    "content",
    [
        csv_of(ROWS[::-1]),
        TABLE.replace("ë", "e\N{COMBINING DIAERESIS}", 9),
        TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        f"Club night\n\n{TABLE}\n\n".replace(",", "\t").encode("utf-16"),
        TABLE.replace("time,driver,x,y", "Time (s),Car,Pos X,Pos Y"),
        changed(lambda row: {"time": iso(round(1000 * row["time"]))}),
        changed(lambda row: {"time": EPOCH_MS + round(1000 * row["time"])}),
        {
            f"Zoë {car}.csv": csv_of(ROWS[car::2]).replace("driver", "logger")
            for car in range(RACE.cars)
        },
    ],
    ids=[
        "any order",
        "accents",
        "German",
        "titled",
        "synonyms",
        "ISO",
        "milliseconds",
        "a file each",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_samples(content):
    assert values(read(content)) == values(read(TABLE))


def test_latitude_and_longitude_become_metres_east_and_north():
    # At 60° north, a degree is 111,412 m to the north and 55,800 m to the east.
    degrees = changed(lambda row: {"x": 25 + row["x"] / 55_800, "y": 60 + row["y"] / 111_412})
    recording = read(degrees.replace("x,y", "lon,lat"))
    shift = places_m(recording.samples["Zoë 0"]) - places_m(read(TABLE).samples["Zoë 0"])
    assert abs(shift - shift[0]).max() < 0.01
    assert recording.source.accuracy.error_m == 2
    assert "satellite positions drift" in recording.warnings[0]


def test_the_accuracy_that_is_given_replaces_the_estimate():
    assert read(TABLE, accuracy_m=0.5).source.accuracy.grade is Grade.COARSE


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda row: {"speed": row["speed"] * 3.6}, "speed was read as km/h"),
        (lambda row: {"heading": 90 - row["heading"]}, "degrees clockwise from north"),
        (lambda row: {"heading": math.radians(row["heading"])}, "heading was read as radians"),
    ],
)
def test_another_unit_is_told_by_how_the_cars_move(change, warning):
    recording = read(changed(change))
    assert warning in recording.warnings[0]
    for key, usual in values(read(TABLE)).items():
        assert np.allclose(values(recording)[key], usual, atol=1)


def test_a_name_on_one_row_is_pointed_out():
    assert "Zoe 0 has only one row" in read(TABLE.replace("Zoë", "Zoe", 1)).warnings[0]


def test_rows_with_no_position_or_a_repeated_time_are_counted():
    recording = read(csv_of([*ROWS, ROWS[9], ROWS[0] | {"time": 13, "x": ""}]))
    assert recording.warnings == (
        "skipped 1 rows with no position",
        "skipped 1 rows that repeat a car's time",
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TABLE.replace(",y,", ",up,"), "there is no y column"),
        (TABLE.replace("driver", "who"), "there is no driver column"),
        (csv_of([*ROWS, ROWS[0] | {"driver": ""}]), "line 242: the driver is missing"),
        (csv_of([*ROWS, ROWS[0] | {"x": "far"}]), "line 242.*'far'"),
        (csv_of([*ROWS, ROWS[0] | {"time": 13, "x": 1e9}]), "far too large"),
        (TABLE.replace("x,y", "lat,heading2").replace("heading,", "lon,") + "1,A,99,0,0,0", "deg"),
        (changed(lambda row: {"x": 1000 * row["x"], "y": 1000 * row["y"]}), "must be in metres"),
        (changed(lambda row: {"time": 1000 * row["time"]}), "check that the time is in seconds"),
        (changed(lambda row: {"time": row["time"] // 1 + row["time"] / 999}), "rows arrived"),
        (second_car(lambda row: {"time": row["time"] + 3600}), "on different clocks"),
        (second_car(lambda row: {"x": 3 * row["x"] + 5000}), "drive in different places"),
        (changed(lambda row: {"driver": f"{row['driver']} {row['time']}"}), "at most 128 cars"),
        (changed(lambda _: {"length": 4500}), "must be in metres"),
    ],
    ids=range(13),
)
def test_a_bad_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)


def test_a_table_of_laps_is_no_recording():
    assert read_recording(Upload("laps.csv", b"driver,lap,time,x\nAda,1,61.2,\n")) is None
