import csv
import io
import struct

import numpy as np
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Grade
from racereferee.files.positions.pcap import is_pcap, read_pcap
from tests.support.packets import LINK_HEADERS, F1Game, Race, capture_of, f1_23_sample_as_pcap

SECOND = list(F1Game(Race()).driving(3000, 4000, hz=10))


def read(content):
    return read_pcap(io.BytesIO(content), "night.pcap")


@pytest.mark.parametrize("link", LINK_HEADERS)
@pytest.mark.parametrize("v6", [False, True])
@pytest.mark.parametrize("pcapng", [False, True])
def test_each_kind_of_capture_is_read(link, v6, pcapng):
    content = capture_of(SECOND, link, v6=v6, pcapng=pcapng)
    assert is_pcap(content[:8])
    recording = read(content)
    assert recording.samples["3"].time_ms.tolist() == list(range(3000, 4000, 100))
    assert recording.warnings == ()


def test_a_second_interface_of_another_type_is_read():
    ethernet, loopback = capture_of([], pcapng=True), capture_of(SECOND, "loopback", pcapng=True)
    assert len(read(ethernet + loopback[28:]).cars) == 4


def test_the_real_start_gives_the_games_order_without_a_session_packet(shared_data):
    recording = read(f1_23_sample_as_pcap(shared_data))
    with (shared_data / "recordings/f1-23-udp-race-start/expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "position_at_end"]
    assert {f"index {car.key}": car.place for car in recording.cars} == {
        row["cars"]: int(row["position"]) for row in rows
    }
    assert recording.source.accuracy.grade is Grade.FINE
    assert recording.source.accuracy.rate_hz == pytest.approx(30, abs=0.5)
    assert recording.source.start_ms == pytest.approx(0, abs=50)
    channels = recording.samples["0"].channels
    heading = channels["heading_x"] + 1j * channels["heading_y"]
    travel = np.diff(channels["x_mm"] + 1j * channels["y_mm"])
    assert np.abs(np.angle(travel / heading[1:])).max() < 0.1
    # Steering to the right turns a car clockwise only if the axes are not mirrored.
    assert np.corrcoef(channels["steer"][1:], np.angle(heading[1:] / heading[:-1]))[0, 1] < -0.5


def test_the_race_is_chosen_and_the_other_sessions_are_named():
    qualifying = F1Game(Race(), session_id=1, session_type=5).driving(0, 3000, hz=10)
    recording = read(capture_of([(0, b"\x01junk"), *qualifying, *SECOND]))
    assert recording.source.session == "race"
    assert recording.warnings[0] == (
        "night.pcap holds 2 sessions. Read: EA F1 race at Monza, 0 s. "
        "Not read: EA F1 qualifying at Monza, 2 s"
    )


@pytest.mark.parametrize("pcapng", [False, True])
def test_a_capture_that_is_cut_off_is_read_up_to_there(pcapng):
    recording = read(capture_of(SECOND, pcapng=pcapng)[:-9])
    assert len(recording.samples["0"].time_ms) == 10
    assert f"damaged after packet {len(SECOND) - 1}" in recording.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (capture_of([(0, b"hello")]), "no positions in UDP packets of these games: EA F1"),
        (capture_of([(0, b"\xe6\x07" + SECOND[0][1][2:])]), "the UDP format of 2022"),
        (capture_of([(ms, packet[:96]) for ms, packet in SECOND]), "packets .* were cut off"),
        (capture_of([])[:20] + struct.pack("<I", 105), "link type 105"),
        (capture_of([]) + struct.pack("<4I", 0, 0, 2**32 - 1, 0), "impossible length"),
        (capture_of([], pcapng=True)[:30], "damaged packet capture"),
    ],
    ids=range(6),
)
def test_a_capture_with_no_race_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)
