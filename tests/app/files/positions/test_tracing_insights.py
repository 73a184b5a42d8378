import json

import pytest

from racereferee.domain.errors import BadInputError
from racereferee.files.positions.kinds import read_recording
from tests.support.packets import EPOCH_MS
from tests.support.positions import RACE, iso, lap_files, places_m, read

FILES = lap_files()
MESSAGES = {"race_control.csv": f"date,message\n{iso(9000)},CAR 44 (HAM) NOTED\n"}


def without(name):
    return {key: text for key, text in FILES.items() if name not in key}


def test_the_laps_are_put_on_one_clock_and_interpolated_rows_are_left_out():
    recording = read(FILES)
    for car, code in enumerate(("HAM", "RAI")):
        own = recording.samples[code]
        truth = [complex(*RACE.pose(car, RACE.start_ms + ms)[:2]) for ms in own.time_ms]
        assert abs(places_m(own) - truth).max() < 0.08
        assert own.time_ms[:3].tolist() == [0, 250, 500]
        assert set(own.channels["lap"]) == {1, 2}
    assert [(car.driver, car.place) for car in recording.cars] == [("HAM", 2), ("RAI", 1)]


def test_newer_files_give_the_time_of_day_so_the_messages_are_kept():
    laps = {"lap": [1, 2], "lST": [0, "None"], "lSD": [iso(RACE.start_ms), "None"]}
    recording = read(FILES | MESSAGES | {"Race/HAM/laptimes.json": json.dumps(laps)})
    assert recording.source.start_ms == EPOCH_MS + RACE.start_ms
    assert recording.notes[0].cars == (recording.cars[0].key,) == ("44",)


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        (FILES | MESSAGES, "the messages were left out"),
        (without("HAM/2_tel"), "1 of HAM's 2 laps have no file"),
        (without("HAM/1_tel"), "HAM's laps from 2 on were left out"),
    ],
)
def test_what_cannot_be_placed_is_left_out_with_a_warning(files, warning):
    assert warning in read(files).warnings[0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (without("RAI/laptimes"), "cannot be aligned without each driver's laptimes.json"),
        (FILES | {"Race/HAM/1_tel.json": '{"tel": {"time": [1], "x": []}}'}, "lists of one length"),
        (FILES | {"Race/HAM/1_tel.json": '{"tel": {"time": [1'}, "damaged or cut off"),
        ({f"{event}/{name}": FILES[name] for event in "ab" for name in FILES}, "several events"),
    ],
)
def test_bad_files_are_refused_with_their_cause(files, cause):
    with pytest.raises(BadInputError, match=cause):
        read(files)


def test_in_the_netherlands_the_cars_that_collided_are_together(shared_data):
    recording, _ = read_recording(shared_data / "recordings/tracinginsights-netherlands-2025")
    moment_ms = recording.source.start_ms + 2_124_000
    sainz, lawson = (
        places_m(own)[abs(own.time_ms - moment_ms).argmin()]
        for own in (recording.samples["55"], recording.samples["30"])
    )
    assert abs(sainz - lawson) < 10
    assert recording.source.utc
