from racereferee.files.packets.assetto_corsa import AssettoCorsa
from tests.support.packets import EPOCH_MS, AcServer, Race, sessions_of

RACE = Race(cars=2)
SERVER = AcServer(RACE)
START = [*SERVER.opening(), *SERVER.driving(0, 4000, hz=4)]


def decoded(packets, decoder=None):
    [(recording, _)] = sessions_of(decoder or AssettoCorsa(), packets)
    return recording


def test_a_slot_that_is_reused_holds_a_new_car_and_a_driver_who_returns_keeps_theirs():
    changes = [(0, "Zoë 0", 52), (1, "Zoë 1", 52), (0, "Bo", 51), (1, "Zoë 1", 51)]
    packets = [*START, *((4000, SERVER.connection(*change)) for change in changes)]
    recording = decoded([*packets, *SERVER.driving(5000, 6000, hz=4)])
    assert [
        (car.driver, car.player_id, car.ending, len(recording.samples[car.key].time_ms))
        for car in recording.cars
    ] == [
        ("Zoë 0", "id of Zoë 0", "retired", 16),
        ("Zoë 1", "id of Zoë 1", None, 20),
        ("Bo", "id of Bo", None, 4),
    ]
    assert recording.source.personal


def test_a_collision_that_both_cars_report_is_one_note():
    hits = [SERVER.collision(36, 0, 1), SERVER.collision(35, 1, 0), SERVER.collision(72, 1)]
    notes = decoded([*START, *((4000, hit) for hit in hits)]).notes
    assert [(note.kind, note.cars, note.speed_mmps) for note in notes] == [
        ("collision", ("0.1", "1.1"), 10_000),
        ("wall_hit", ("1.1",), 20_000),
    ]


def test_a_lap_whose_packet_was_lost_is_timed_from_a_later_leaderboard():
    packets = SERVER.whole_race(hz=2)
    packets.remove([one for one in packets if one[1][:2] == bytes([73, 1])][1])
    laps = {lap.lap: lap.lap_ms for lap in decoded(packets).laps if lap.car == "1.1"}
    assert laps == {lap: RACE.lap_ms(1, lap) for lap in (1, 2, 3)}


def test_a_capture_that_begins_in_the_middle_of_a_session_is_read():
    recording = decoded(SERVER.driving(5000, 7000))
    assert (recording.source.start_ms, len(recording.samples["1.1"].time_ms)) == (None, 40)


def test_it_asks_for_updates_the_session_and_the_drivers():
    decoder, server = AssettoCorsa(), AcServer(RACE)

    def conversation():
        for ms, packet in server.driving(5000, 7000):
            for request in decoder.requests(EPOCH_MS + ms):
                yield from ((ms, answer) for answer in server.answers(ms, request))
            if server.interval_ms:
                yield ms, packet

    recording = decoded(conversation(), decoder)
    assert (recording.source.venue, server.interval_ms) == ("ks_vallelunga club", 50)
    assert recording.source.start_ms == EPOCH_MS + RACE.start_ms
    assert [car.driver for car in recording.cars] == ["Zoë 0", "Zoë 1"]
