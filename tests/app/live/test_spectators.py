import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from websockets.sync.client import connect

from racereferee.live.feed import LiveFeed
from racereferee.races import reports
from racereferee.service import recent
from racereferee.service.relay import SPECTATOR_EVERY_FRAMES
from racereferee.viewer import watching
from tests.support.service import KART_TRACK, Stops, served, streamed, until


def counted(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
    return calls


def test_each_event_is_read_once_however_many_follow_the_race(tmp_path, monkeypatch):
    rows, clock = counted(monkeypatch, reports, "_event_row"), Stops(60, 1200)
    with served(tmp_path, new_pace=lambda: clock) as hosted, ThreadPoolExecutor(5) as pool:
        hosted.ok("steward", "POST", "/lobbies", json={"bots": 2, "laps": 1})
        hosted.ok("steward", "POST", "/lobbies/race-1/start")
        clock.reach(60)
        following = [pool.submit(streamed, hosted, "race-1") for _ in range(5)]
        until(lambda: hosted.service.context._streams.total() == 5 and rows)
        clock.go_on(60)
        clock.reach(1200)
        until(lambda: len(rows) == hosted.referee.version("race-1"))
        clock.go_on(1200)
        got = [one.result() for one in following]
        assert len(rows) == hosted.referee.version("race-1")
        assert got == [hosted.ok(None, "GET", "/races/race-1/events")] * 5


def test_spectators_share_a_picture_of_every_fourth_frame(tmp_path, monkeypatch):
    pictures, clock = counted(monkeypatch, LiveFeed, "picture"), Stops(43)
    with served(tmp_path, new_pace=lambda: clock) as hosted, ExitStack() as stack:
        hosted.ok("steward", "POST", "/lobbies", json={"bots": 3, "laps": 1})
        address = hosted.socket_url("race-1", "watch")
        sockets = [stack.enter_context(connect(address, max_size=None)) for _ in range(4)]
        assert [json.loads(socket.recv(30))["type"] for socket in sockets] == ["lobby"] * 4
        hosted.ok("steward", "POST", "/lobbies/race-1/start")
        stack.callback(clock.go_on, 43)
        clock.reach(43)
        for socket in sockets:
            while (message := json.loads(socket.recv(30))).get("frame") != 40:
                assert message.get("frame", 0) % SPECTATOR_EVERY_FRAMES == 0
            cars = message["picture"]["cars"]
            assert (len(cars["x_m"]), cars["laps"]) == (3, 0)
        assert len(pictures) == len(range(0, 43, SPECTATOR_EVERY_FRAMES))


def test_a_crowd_at_the_finish_shares_one_replay_until_it_is_out_of_date(hosted, monkeypatch):
    hosted.referee.run(race="over", track=KART_TRACK, bots=2, laps=1)
    made = counted(monkeypatch, watching, "replay_page")

    def page(_=None):
        return hosted.call(None, "GET", "/races/over/replay").text

    with ThreadPoolExecutor(6) as pool:
        (first,) = set(pool.map(page, range(6)))
    assert len(made) == 1
    hosted.referee.stewards("over").penalty("Bot 1", {"time": 5000}, by="Kim", reason="Jumped it")
    assert ("Jumped it" in first, "Jumped it" in page()) == (False, True)
    monkeypatch.setattr(recent, "FRESH_S", 0)
    page()
    assert len(made) == 3
