import struct

import pytest

from racereferee.domain.race.recorded import Grade
from racereferee.files.packets.ea_f1 import EaF1
from racereferee.replay.telemetry.recording import Recording
from tests.support.packets import F1Game, Race, sessions_of

RACE = Race(cars=3, laps=2)


def decoded(packets, decoder=None):
    [(recording, _)] = sessions_of(decoder or EaF1(), packets)
    return recording


def notes_of(recording):
    return [(note.time_ms, note.kind, note.cars, note.text) for note in recording.notes]


@pytest.mark.parametrize(("year", "session_type"), [(2023, 10), (2024, 15), (2025, 16)])
def test_each_years_layout_is_read(year, session_type):
    recording = decoded(F1Game(RACE, year, session_type=session_type).whole_race(hz=2))
    car, channels = recording.cars[2], recording.samples["2"].channels
    assert (recording.source.session, recording.source.venue) == ("race", "Monza")
    assert (car.driver, car.number, car.team) == ("Zoë 2", 12, "Red Bull Racing")
    assert (car.grid, car.place, car.laps, car.ending) == (3, 1, 2, "finished")
    assert [channels[name][-1] for name in ("throttle", "steer", "brake", "rpm", "lap")] == [
        *(7500, -2500, 1250, 11_000, 2)
    ]
    assert recording.laps[0].sectors_ms == (2000, 3000, recording.laps[0].lap_ms - 5000)


def test_lap_data_alone_gives_the_start_the_laps_and_the_finish():
    recording = decoded([one for one in F1Game(RACE).whole_race(hz=2) if one[1][6] in (0, 2)])
    assert recording.source.start_ms == RACE.start_ms
    assert {(lap.car, lap.lap): lap.end_ms for lap in recording.laps} == {
        (str(car), lap): RACE.end_ms(car, lap) for car in range(3) for lap in (1, 2)
    }
    assert [(car.laps, car.ending) for car in recording.cars] == [(2, "finished")] * 3


def test_an_online_race_claims_no_centimetres():
    recording = decoded(F1Game(RACE, online=True).driving(0, 1000))
    assert recording.source.accuracy.grade is Grade.COARSE


def test_events_become_notes_once():
    game = F1Game(RACE)
    packets = list(game.driving(0, 3000, hz=2))
    for ms, code, details in [
        (3000, b"COLL", [0, 2]),
        (3000, b"COLL", [2, 0]),
        (4000, b"PENA", [4, 17, 1, 255, 5]),
        (4000, b"PENA", [10, 26, 1, 255, 255]),
        (5000, b"PENA", [5, 4, 1, 2, 255]),
        (6000, b"SCAR", [1, 0]),
        (7000, b"SCAR", [1, 3]),
        (8000, b"RDFL", []),
        (9000, b"LGOT", []),
        (9000, b"RTMT", [1]),
    ]:
        packets.append((ms, game.event(ms, code, details)))
    recording = decoded(packets)
    assert notes_of(recording) == [
        (3000, "collision", ("0", "2"), ""),
        (4000, "penalty", ("1",), "5 s time penalty for speeding in the pit lane"),
        (5000, "penalty", ("1", "2"), "warning for a small collision"),
        (5000, "collision", ("1", "2"), ""),
        (6000, "safety_car", (), ""),
        (7000, "green_flag", (), ""),
        (8000, "red_flag", (), ""),
        (9000, "green_flag", (), ""),
    ]
    assert (recording.source.start_ms, recording.cars[1].ending) == (2000, "retired")


@pytest.mark.parametrize("announced", [True, False])
def test_a_flashback_undoes_samples_and_laps(announced):
    game = F1Game(RACE)
    before = list(game.driving(0, 15_000, hz=2))
    event = [(15_000, game.event(15_000, b"FLBK", struct.pack("<If", 1, 10)))] * announced
    after = list(game.driving(10_000, 12_000, hz=4))
    recording = decoded([*before, *event, *after[:9], *before[-8:], *after[9:]])
    assert recording.samples["0"].time_ms.tolist() == [
        *range(0, 10_000, 500),
        *range(10_000, 12_000, 250),
    ]
    assert (recording.laps, recording.cars[0].laps) == ((), 0)
    assert notes_of(recording) == [(10_000, "flashback", (), "")]


def test_the_clock_may_start_again_when_the_lights_go_out():
    game = F1Game(RACE._replace(start_ms=8000))
    packets = [*game.driving(0, 8500, hz=2)]
    game.race = RACE._replace(start_ms=-20)
    recording = decoded([*packets, *game.driving(0, 2000, hz=10)])
    assert (recording.source.start_ms, recording.notes) == (-20, ())
    assert recording.samples["0"].time_ms.tolist() == list(range(0, 2000, 100))


@pytest.mark.parametrize("wrong_ms", [0, 9_000_000])
def test_one_packet_with_a_wrong_time_is_ignored(wrong_ms):
    game = F1Game(RACE)
    packets = [*game.driving(3000, 6000, hz=2), (6000, game.motion(wrong_ms))]
    recording = decoded([*packets, *game.driving(6000, 7000, hz=2)])
    assert recording.samples["0"].time_ms.tolist() == list(range(3000, 7000, 500))


def test_laps_that_ended_while_nobody_listened_come_from_the_history():
    game = F1Game(race := RACE._replace(laps=4))
    earlier = decoded(game.driving(0, 4000, hz=2))
    (decoder := EaF1()).expect(earlier)
    recording = Recording.joined([earlier, decoded(game.driving(38_000, 40_000), decoder)])
    assert [(lap.lap_ms, lap.end_ms) for lap in recording.laps if lap.car == "1"] == [
        (race.lap_ms(1, lap), race.end_ms(1, lap)) for lap in (1, 2, 3)
    ]


def real(shared_data, name, year):
    """Return a real packet, after made-up ones that lead up to it in its session."""
    folder = shared_data / "recordings/f1-23-udp-race-start/single-packets"
    packet = (folder / f"F1-{year}-{name}.packet").read_bytes()
    session_id, time_s, frame = struct.unpack_from("<Qf4xI", packet, 7)
    game, ms = F1Game(Race(cars=22), year, session_id), round(1000 * time_s)
    game.frame = frame
    return [*((0, game.motion(ms - back)) for back in (600, 300, 0)), (0, packet)]


@pytest.mark.parametrize(("year", "lap_ms"), [(2023, 68_888), (2024, 68_486)])
def test_real_lap_data_is_read(shared_data, year, lap_ms):
    recording = decoded(real(shared_data, "LapData", year))
    assert (recording.laps[0].lap_ms, recording.cars[0].place) == (lap_ms, 1)


def test_real_lap_data_of_2025_gives_each_car_its_own_place(shared_data):
    places = [car.place for car in decoded(real(shared_data, "LapData", 2025)).cars]
    assert sorted(filter(None, places)) == list(range(1, 21))


@pytest.mark.parametrize(("year", "rpm"), [(2023, 11_865), (2024, 3429), (2025, 3920)])
def test_real_telemetry_is_read(shared_data, year, rpm):
    assert decoded(real(shared_data, "CarTelemetry", year)).samples["0"].channels["rpm"][-1] == rpm


@pytest.mark.parametrize(("year", "to_ms"), [(2023, 235_395), (2024, 239_791), (2025, 648_099)])
def test_a_real_flashback_is_read(shared_data, year, to_ms):
    recording = decoded(real(shared_data, "Event-Flashback", year))
    assert notes_of(recording) == [(to_ms, "flashback", (), "")]


def test_a_real_penalty_is_read(shared_data):
    note = decoded(real(shared_data, "Event-Penalty", 2025)).notes[0]
    assert (note.cars, note.text) == (("21", "20"), "warning for a small collision")
