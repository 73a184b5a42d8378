import math
import struct

import numpy as np
import pytest

from racereferee.files.packets.competizione import Competizione
from tests.support.packets import EPOCH_MS, AccGame, Race, sessions_of

RACE = Race(cars=2)
GAME = AccGame(RACE)
START = [*GAME.opening(), *GAME.driving(0, 4000, hz=4)]


def decoded(packets):
    [(recording, _)] = sessions_of(Competizione(), packets)
    return recording


def test_an_accident_names_one_car_and_is_late():
    events = [GAME.event(4, "", 1), GAME.event(4, "", 1), GAME.event(3, "Drive through", 0)]
    notes = decoded([*START, *((4000, event) for event in events)]).notes
    assert [(note.kind, note.cars, note.text, note.late_ms > 5000) for note in notes] == [
        ("collision", ("1002",), "", True),
        ("penalty", ("1001",), "Drive through", False),
    ]


def test_entries_name_the_cars_and_one_that_leaves_has_retired():
    recording = decoded([*START, (4000, GAME.entry_list([1]))])
    assert recording.source.venue == "Zolder"
    assert [(car.driver, car.team, car.number, car.grid, car.ending) for car in recording.cars] == [
        ("Zoë 0", "Blue", 10, 1, "retired"),
        ("Zoë 1", "Blue", 11, 2, None),
    ]


@pytest.mark.parametrize("yaw", [lambda a: a, lambda a: -a, lambda a: a + math.pi / 2])
def test_the_heading_follows_the_cars_however_the_yaw_is_measured(yaw):
    own = decoded(AccGame(RACE, yaw=yaw).driving(5000, 9000, hz=10)).samples["1001"]
    found = own.channels["heading_x"] + 1j * own.channels["heading_y"]
    true = np.exp(1j * np.array([RACE.pose(0, ms + 2000).heading for ms in own.time_ms.tolist()]))
    assert np.abs(np.angle(found / true))[len(found) // 2 :].max() < 0.001


def test_a_game_that_sends_angles_for_positions_is_said_to_be_too_old():
    decoder, angles = Competizione(), struct.pack("<3f", 2.1, 0.01, -0.02)
    packets = [
        (ms, packet[:7] + angles + packet[19:] if packet[0] == 3 else packet)
        for ms, packet in GAME.driving(9000, 11_000)
    ]
    assert sessions_of(decoder, packets) == []
    assert "sends no positions" in decoder.problem


def test_it_registers_again_when_the_game_falls_silent():
    decoder, game = Competizione(AccGame.PASSWORD), AccGame(RACE)

    def talk(ms):
        requests = decoder.requests(EPOCH_MS + ms)
        for answer in (answer for request in requests for answer in game.answers(ms, request)):
            decoder.feed(answer, EPOCH_MS + ms)
        return [request[0] for request in requests]

    assert [talk(ms) for ms in (0, 20, 1000, 5000)] == [[1], [10, 11], [], [9, 1]]
