"""Recordings in the service and the stewards' room."""

import pytest
from playwright.sync_api import expect

from racereferee.domain.race.recorded import RecordedLap
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.recording import Recording
from racereferee.service import live_map
from tests.support.circling import KEYS, between, circling

RACE = circling("coarse")
LIVE = "/races/oval/recording/live"


@pytest.fixture
def live(hosted):
    with Store(hosted.referee.store) as store:
        recording = LiveRecording.begin(store, "oval", RACE.source)
        recording.add(between(RACE, -5, 25))
        yield recording


def positions_table():
    rows = (
        f"{time_ms / 1000},{name},{x_mm / 1000},{y_mm / 1000}\n"
        for name, key in KEYS.items()
        for own in [RACE.samples[key]]
        for time_ms, x_mm, y_mm in zip(own.time_ms, *list(own.channels.values())[:2], strict=True)
    )
    return {"file": ("oval.csv", "time,driver,x,y\n" + "".join(rows))}


def test_each_poll_reads_only_the_new_parts_and_names_no_player(hosted, live, monkeypatch):
    first = hosted.ok(None, "GET", LIVE)
    assert first["notes"][0]["drivers"] == ["Bob", "Cy"]
    read, unpack = [], live_map.part_as_recording
    monkeypatch.setattr(live_map, "part_as_recording", lambda p: read.append(p) or unpack(p))
    live.add(between(RACE, 25, 35))
    live.add(Recording(laps=(RecordedLap(car=KEYS["Bob"], lap=1, lap_ms=23_000, end_ms=23_000),)))
    answer = hosted.call(None, "GET", LIVE, params={"trail_from": len(first["trail_m"])})
    assert len(read) == 2
    assert "7656" not in answer.text
    assert [
        (car["driver"], car["position"], car["laps"], car["x_m"] is None)
        for car in answer.json()["cars"]
    ] == [("Bob", 1, 1, False), ("Ann", None, 0, False), ("Cy", None, 0, True)]
    assert first["trail_m"] + answer.json()["trail_m"] == hosted.ok(None, "GET", LIVE)["trail_m"]
    live.add(Recording(rewound_to_ms=20_000))
    assert [car["laps"] for car in hosted.ok(None, "GET", LIVE)["cars"]] == [0, 0, 0]


def test_an_upload_takes_a_recording_and_its_options(hosted):
    options = {"id": "oval", "laps": "2", "start": "0", "accuracy_m": "3"}
    hosted.ok("steward", "POST", "/races", files=positions_table(), data=options)
    assert hosted.referee.results("oval").rows[0].laps == 2
    assert "to about 3 m" in hosted.ok(None, "GET", "/races/oval/recording")["source"]
    assert hosted.ok(None, "GET", LIVE)["open"] is False


def test_the_room_shows_a_race_live_and_then_as_any_other(hosted, live, open_page, photograph):
    room = open_page(hosted.service.signed_in("Sam Steward", "steward"))
    room.get_by_role("row").filter(has_text="Being recorded").get_by_role("link").first.click()
    expect(room.locator(".live-map circle")).to_have_count(3)
    expect(room.locator("#page")).to_contain_text("Collision: Bob and Cy")
    live.add(between(RACE, 25, 35))
    expect(room.locator(".live-map circle")).to_have_count(2)
    photograph(room, "recording-live")
    live.add(between(RACE, 35, 99))
    live.close()
    expect(room.locator(".heading")).to_contain_text("Verified against its recorded positions")
    expect(room.get_by_role("row").filter(has_text="Reported")).to_contain_text("1Contact")
    expect(room.locator("#page")).to_contain_text("Source: Oval Racer")
    photograph(room, "recording-closed")
