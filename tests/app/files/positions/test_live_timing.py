import json

import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import NoteKind
from racereferee.files.positions import feed
from racereferee.files.positions.kinds import read_recording
from racereferee.files.positions.records import seconds_in
from tests.support.packets import EPOCH_MS
from tests.support.positions import RACE, deflated, feed_updates, places_m, read, recorded_feed

UPDATES = feed_updates(to_ms=6000)


def archived(updates):
    files = {}
    for topic, payload, ms in updates:
        name = f"{topic}.jsonStream"
        files[name] = files.get(name, "\ufeff") + f"00:10:{ms / 1000:06.3f}{json.dumps(payload)}\n"
    return files


@pytest.mark.parametrize("written", [recorded_feed, archived])
def test_the_feed_gives_positions_pedals_names_laps_and_flags(written):
    recording = read(written(UPDATES))
    assert [(car.number, car.driver) for car in recording.cars] == [(7, "RAI"), (44, "Lewis Hill")]
    assert recording.source.start_ms == EPOCH_MS + RACE.start_ms
    own = recording.samples["44"]
    assert own.time_ms[16] == EPOCH_MS + 4000
    assert places_m(own)[16] == pytest.approx(complex(*RACE.pose(0, 4000)[:2]), abs=0.08)
    pedals = [own.channels[name][16] for name in ("speed_mmps", "throttle", "brake", "gear")]
    assert pedals == [50_000, 5000, 10_000, 5]
    [lap] = recording.laps
    assert (lap.lap_ms, lap.end_ms) == (RACE.lap_ms(0, 1), EPOCH_MS + RACE.end_ms(0, 1))
    assert [(note.kind, note.time_ms - EPOCH_MS) for note in recording.notes] == [
        (NoteKind.MESSAGE, 4000),
        (NoteKind.SAFETY_CAR, 5000),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "['Position.z', 'AAAA', '']",
        "['TrackStatus', {'Status': __import__('os')}, '']",
        "['TrackStatus', {'Sta",
        recorded_feed([("Position.z", deflated({"Position": " " * 2**21}), 0)]),
    ],
    ids=["not deflated", "code", "cut off", "a bomb"],
)
def test_a_malformed_line_is_skipped_and_named(line):
    recording = read(recorded_feed(UPDATES) + line)
    assert recording.warnings == (f"given: skipped 1 malformed (line {len(UPDATES) + 1})",)
    assert len(recording.samples["7"].time_ms) == 24


def test_a_feed_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(feed, "MAX_BYTES", 1000)
    with pytest.raises(BadInputError, match="it unpacks to over"):
        read(recorded_feed(UPDATES))


def test_a_feed_with_no_positions_is_refused():
    with pytest.raises(BadInputError, match="holds no position of any car"):
        read(recorded_feed(UPDATES[:4]))


def test_qatar_has_twenty_cars_its_start_and_a_safety_car(shared_data):
    recording, _ = read_recording(shared_data / "recordings/f1-livetiming-qatar-2023-sprint")
    assert len(recording.cars) == 20
    assert recording.source.start_ms == round(1000 * seconds_in("2023-10-07T17:33:39.352Z"))
    assert NoteKind.SAFETY_CAR in {note.kind for note in recording.notes}
    assert recording.warnings == ("0710-SprintRace.txt: skipped 1 malformed (line 884)",)
