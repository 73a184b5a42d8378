import queue
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from racereferee import Referee
from racereferee.domain.errors import BadInputError, StoreError
from racereferee.domain.setup.regulations import Regulations
from racereferee.files.packets.ea_f1 import EaF1
from racereferee.listening.recorder import Recorder
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.store import Store
from tests.support.packets import EPOCH_MS, AccGame, AcServer, F1Game, Race

RACE = Race(cars=2)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "night.db", create=True) as opened:
        yield opened


@pytest.fixture
def closed(monkeypatch):
    """The samples that each race had when it was closed. The detector is not run."""
    sizes = {}

    def close(race):
        sizes[race.race_id] = len(race.recording().samples["0"].time_ms)
        return []

    monkeypatch.setattr(LiveRecording, "close", close)
    return sizes


def recorder_on(store, report=lambda line: None):
    return Recorder(store, EaF1(), "r", Regulations(), report)


def play(recorder, session_id, at_ms, length_ms=4000):
    for ms, packet in F1Game(RACE, session_id=session_id).driving(0, length_ms, hz=2):
        recorder.decoder.feed(packet, EPOCH_MS + at_ms + ms)
        recorder.tick(EPOCH_MS + at_ms + ms)


def test_the_next_session_is_recorded_while_the_last_is_being_closed(store, monkeypatch):
    detecting, may_finish = threading.Event(), threading.Event()
    monkeypatch.setattr(LiveRecording, "close", lambda _: [detecting.set(), may_finish.wait()][:0])
    with recorder_on(store) as recorder:
        play(recorder, 1, 0)
        play(recorder, 2, 4000, 9000)
        was_closing, latest = detecting.wait(60), LiveRecording.unfinished(store)[-1].recording()
        may_finish.set()
    assert was_closing
    assert latest.samples["0"].time_ms.tolist() == list(range(0, 8500, 500))
    assert recorder.races == ["r-monza-race", "r-monza-race-2"]


def test_a_race_that_was_left_open_is_closed_unless_it_has_a_recorder(store, closed):
    play(recorder_on(store), 1, 0)
    play(other := recorder_on(store), 2, 0, 1500)
    with recorder_on(store) as recorder:
        for ms, packet in F1Game(RACE, session_id=2).driving(1500, 2500, hz=2):
            other.decoder.feed(packet, EPOCH_MS + ms)
            other.tick(EPOCH_MS + ms)
        play(recorder, 3, 5000)
    assert list(closed) == ["r-monza-race", "r-monza-race-3"]


def test_nothing_is_lost_while_the_store_fails(store, closed, monkeypatch):
    def fail(*_):
        raise StoreError("the disk is full")

    with recorder_on(store, (lines := []).append) as recorder, monkeypatch.context() as failing:
        failing.setattr(LiveRecording, "add", fail)
        play(recorder, 1, 0)
    assert closed == {"r-monza-race": 8}
    assert sum("the disk is full" in line for line in lines) == 1


@pytest.fixture
def sockets():
    made = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(2)]
    for one in made:
        one.bind(("127.0.0.1", 0))
        one.settimeout(60)
    yield made
    for one in made:
        one.close()


@contextmanager
def recording(game, **options):
    """Run a recorder, and yield its address and its future."""
    stop, lines = threading.Event(), queue.Queue()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(
            Referee(":memory:").record, game, stop=stop, report=lines.put, **options
        )
        try:
            host, port = lines.get(timeout=60).split()[2].split(":")
            yield (host, int(port)), running
        finally:
            stop.set()


def test_a_server_manager_hears_the_server_and_can_command_it(sockets):
    server, manager = sockets
    with recording("ac", port=0, forward=str(manager.getsockname()[1])) as (recorder, _):
        server.sendto(hello := AcServer(RACE).session(0), recorder)
        assert manager.recvfrom(4096) == (hello, recorder)
        manager.sendto(kick := bytes([206, 1]), recorder)
        heard = set()
        while not heard >= {kick, b"\xc8\x32\x00"}:
            heard.add(server.recv(4096))


def test_a_wrong_password_stops_the_recorder_with_the_games_words(sockets):
    game = sockets[0]
    with recording("acc", port=game.getsockname()[1], password="guess") as (_, running):
        request, sender = game.recvfrom(4096)
        game.sendto(*AccGame(RACE).answers(0, request), sender)
        with pytest.raises(BadInputError, match="Password incorrect; check --password"):
            running.result(60)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"game": "f1"}, "choose from ea-f1, ac, acc"),
        ({"port": 70_000}, "a port is a number"),
        ({"forward": "here"}, "write a port, or HOST:PORT"),
        ({"server": "1"}, "only for --from ac"),
        ({"prefix": "a/b"}, "cannot be a race's id"),
        ({"prefix": "a" * 41}, "at most 40"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(BadInputError, match=cause):
        Referee(":memory:").record(**{"game": "ea-f1", "port": 0} | options)


def test_a_port_that_is_taken_or_forwards_to_itself_is_refused(sockets):
    port = sockets[0].getsockname()[1]
    with pytest.raises(BadInputError, match=f"cannot listen on 127.0.0.1:{port}"):
        Referee(":memory:").record("ea-f1", port=port)
    with pytest.raises(BadInputError, match="the recorder's own"):
        Referee(":memory:").record("ea-f1", port=port, forward=str(port))


def test_a_stated_accuracy_replaces_the_games(store):
    play(Recorder(store, EaF1(), "r", Regulations(), lambda line: None, accuracy_m=0.4), 1, 0)
    (race,) = LiveRecording.unfinished(store)
    assert race.recording().source.accuracy.error_m == 0.4
