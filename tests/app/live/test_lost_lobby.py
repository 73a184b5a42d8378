import json

import pytest
from websockets.sync.client import connect

from racereferee import Referee, RefusedError
from tests.support.service import Stops, served


@pytest.fixture
def restarted(tmp_path):
    """A new server, on the store as it stood at one moment of a live race."""
    clock, left = Stops(400), tmp_path / "left.db"
    with served(tmp_path, new_pace=lambda: clock) as hosted:
        hosted.ok("steward", "POST", "/lobbies", json={"bots": 2, "laps": 1})
        hosted.ok("driver", "PUT", "/lobbies/race-1/entry", json={})
        hosted.ok("steward", "POST", "/lobbies/race-1/start")
        clock.reach(400)
        refused = hosted.call("steward", "POST", "/races/race-1/abort", json={})
        hosted.referee.backup(left)
        clock.go_on(400)
    assert refused.json() == {"error": "race-1 is running in its lobby; abort it there"}
    with served(tmp_path, store=left) as hosted:
        yield hosted


def test_a_driver_is_told_that_the_lobby_is_lost_and_a_steward_aborts_its_race(restarted):
    link = f"{restarted.service.url}/#/lobbies/race-1"
    with pytest.raises(RefusedError, match="was lost when the server stopped"):
        Referee.remote(link, restarted.tokens["driver"]).drive(lambda view: None)
    with connect(restarted.socket_url("race-1", "drive")) as reconnected:
        assert "was lost" in json.loads(reconnected.recv(30))["error"]

    restarted.ok("steward", "POST", "/races/race-1/abort", json={"reason": "A power cut"})
    last = restarted.ok(None, "GET", "/races/race-1/events")[-1]
    assert (last["phase"], last["by"]) == ("Aborted", "Sam Steward")
    assert restarted.referee.verify("race-1").verdict == "verified"
    assert "has closed" in restarted.call(None, "GET", "/lobbies/race-1").json()["error"]


def test_bots_can_finish_the_race_of_a_lost_lobby(restarted):
    restarted.referee.resume("race-1", difficulty="pro")
    assert {row.status for row in restarted.referee.results("race-1").rows} == {"finished"}
    assert restarted.referee.verify("race-1").verdict == "verified"
