"""What holds for every game's decoder."""

import math
import random
import struct

import numpy as np
import pytest

from racereferee.domain.race.recorded import Grade
from racereferee.files.packets.games import DECODERS
from racereferee.replay.telemetry.packing import packed
from tests.support.packets import (
    EPOCH_MS,
    AccGame,
    AcServer,
    F1Game,
    Race,
    badly_delivered,
    sessions_of,
)

RACE = Race(cars=3, laps=2)
GAMES = {"ea-f1": F1Game, "ac": AcServer, "acc": AccGame}
ZERO_MS = {"ea-f1": 0, "ac": EPOCH_MS, "acc": -RACE.start_ms}
"""What each game's clock reads when the made-up race's reads 0."""


@pytest.fixture(scope="module", params=GAMES)
def game(request):
    return request.param


@pytest.fixture(scope="module")
def packets(game):
    return GAMES[game](RACE).whole_race(hz=10)


def errors_m(recording, game):
    for car, own in enumerate(recording.samples[key] for key in sorted(recording.samples)):
        poses = [RACE.pose(car, ms) for ms in (own.time_ms - ZERO_MS[game]).tolist()]
        found = (own.channels["x_mm"] + 1j * own.channels["y_mm"]) / 1000
        yield from np.abs(found - [complex(pose.x, pose.y) for pose in poses])


def test_a_race_is_decoded_as_it_was_driven(game, packets):
    [(recording, ended)] = sessions_of(DECODERS[game](), packets)
    source, cars = recording.source, sorted(recording.cars, key=lambda car: car.key)
    assert ended
    assert (source.session, source.laps) == ("race", 2)
    assert source.start_ms == RACE.start_ms + ZERO_MS[game]
    assert source.accuracy.rate_hz == 10
    assert (
        source.accuracy.grade == {"ea-f1": Grade.FINE, "ac": Grade.LINE, "acc": Grade.COARSE}[game]
    )
    assert [(car.driver, car.place, car.laps, car.ending) for car in cars] == [
        (RACE.name(car), 3 - car, 2, "finished") for car in range(3)
    ]
    assert max(errors_m(recording, game)) < 0.002
    laps = sorted(recording.laps, key=lambda lap: (lap.car, lap.lap))
    numbers = [(car, lap) for car in range(3) for lap in (1, 2)]
    assert [lap.lap_ms for lap in laps] == [RACE.lap_ms(*lap) for lap in numbers]
    assert [lap.end_ms - ZERO_MS[game] for lap in laps] == pytest.approx(
        [RACE.end_ms(*lap) for lap in numbers], abs=100 if game == "ac" else 0
    )
    last = {name: values[-1] for name, values in recording.samples[cars[0].key].channels.items()}
    pose = RACE.pose(0, int(recording.samples[cars[0].key].time_ms[-1]) - ZERO_MS[game])
    assert (last["speed_mmps"], last["gear"]) == (pytest.approx(1000 * pose.speed, abs=150), 4)
    if source.accuracy.heading:
        heading = (10_000 * math.cos(pose.heading), 10_000 * math.sin(pose.heading))
        assert (last["heading_x"], last["heading_y"]) == pytest.approx(heading, abs=2)


@pytest.mark.parametrize("seed", range(3))
def test_lost_repeated_and_late_packets_misplace_no_car(game, packets, seed):
    [(recording, _)] = sessions_of(DECODERS[game](), badly_delivered(packets, seed))
    errors = np.array(list(errors_m(recording, game)))
    assert len(errors) > 0.8 * 3 * RACE.over_ms / 100
    assert np.mean(errors > 0.1) <= (0 if game == "ea-f1" else 0.01)


def test_junk_and_packets_that_are_cut_off_change_nothing(game, packets):
    chance, mixed = random.Random(1), []
    for ms, packet in packets:
        mixed += [(ms, packet[: chance.randrange(min(len(packet) // 2, 33))]), (ms, packet)]
        mixed += [(ms, chance.randbytes(chance.randrange(12)))]
    [(clean, _)] = sessions_of(DECODERS[game](), packets, take_every=10**6)
    [(found, _)] = sessions_of(decoder := DECODERS[game](), mixed, take_every=10**6)
    assert list(packed(found)) == list(packed(clean))
    assert decoder.damaged > 50


@pytest.mark.parametrize("value", [math.nan, math.inf, -3e38])
def test_an_impossible_number_anywhere_in_a_packet_is_left_out(game, packets, value):
    chance, mixed = random.Random(2), []
    for ms, packet in packets[:600]:
        at = chance.randrange(1, min(len(packet), 90) - 3)
        wrong = packet[:at] + struct.pack("<f", value) + packet[at + 4 :]
        mixed.append((ms, wrong if chance.random() < 0.3 else packet))
    sessions = [recording for recording, _ in sessions_of(DECODERS[game](), mixed)]
    positions = [own.channels["x_mm"] for one in sessions for own in one.samples.values()]
    assert len(np.concatenate(positions)) > 150
    assert np.abs(np.concatenate(positions)).max() < 10**8


def test_a_session_ends_when_the_next_begins(game):
    qualifying = {
        "ea-f1": {"session_id": 1, "session_type": 5},
        "ac": {"index": 1, "session_type": 2},
    }
    first = GAMES[game](RACE, **qualifying.get(game, {"index": 1, "session_type": 4}))
    second = GAMES[game](RACE)
    packets = [*first.opening(), *first.driving(0, 4000, 10)]
    packets += [(4000 + ms, one) for ms, one in (*second.opening(), *second.driving(0, 5000, 10))]
    found = sessions_of(DECODERS[game](), packets)
    assert [(one.source.session, ended) for one, ended in found] == [
        ("qualifying", True),
        ("race", False),
    ]


def test_a_race_that_is_started_again_is_a_new_session(game):
    sender = GAMES[game](Race(cars=1, laps=20))
    packets = [*sender.opening(), *sender.driving(0, 4000, 2), *sender.driving(70_000, 72_000, 2)]
    packets += [(72_000 + ms, one) for ms, one in (*sender.opening(), *sender.driving(0, 5000, 2))]
    assert [ended for _, ended in sessions_of(DECODERS[game](), packets)] == [True, False]


def test_a_session_ends_when_the_game_has_long_been_quiet(game, packets):
    decoder = DECODERS[game]()
    for ms, packet in packets[:200]:
        decoder.feed(packet, EPOCH_MS + ms)
    assert [part.ended for part in decoder.take(EPOCH_MS + 9 * 60_000)] == [False]
    assert [part.ended for part in decoder.take(EPOCH_MS + 11 * 60_000)] == [True]


def test_the_same_session_on_another_night_does_not_continue_an_unfinished_one(game, packets):
    [(earlier, _)] = sessions_of(DECODERS[game](), packets[:200])
    (decoder := DECODERS[game]()).expect(earlier)
    sender = F1Game(RACE, session_id=8) if game == "ea-f1" else GAMES[game](RACE)
    later = [(9000, sender.session(9000))] if game == "ac" else []
    later += sender.driving(9000, 11_000, 10)
    [(found, _)] = sessions_of(decoder, [(86_400_000 + ms, packet) for ms, packet in later])
    assert found.source.session_key != earlier.source.session_key
