import shutil
from pathlib import Path

from racereferee import Referee
from tests.support.databases import connected, stored_rows
from tests.support.service import served, streamed, until

RACE = Path(__file__).resolve().parents[3] / "examples" / "league" / "race.csv"


def test_tokens_outlast_the_cache_and_stay_out_of_the_log(server, tmp_path):
    tokens = Referee(server).tokens
    assert (tokens.all(), tokens.holder("rr_guess"), server.exists()) == ([], None, False)
    ada, ben = (tokens.new(name, "steward") for name in ("Ada 100%?", "Ben"))
    Referee(server).import_file(RACE, race="r1")
    logged = stored_rows(server)
    shutil.rmtree(tmp_path / "cache")

    elsewhere = Referee(server).tokens
    assert elsewhere.holder(ada["token"]).name == "Ada 100%?"
    assert elsewhere.revoke("ben") == [ben["id"]] == ["T2"]
    assert tokens.holder(ben["token"]) is None
    assert stored_rows(server) == logged
    with connected(server) as database:
        assert ada["token"] not in str(database.execute("TABLE access_tokens").fetchall())


def test_a_result_is_ruled_on_and_a_live_race_is_followed(server, tmp_path):
    with served(tmp_path, store=server) as hosted:
        hosted.ok("steward", "POST", "/races", data={"id": "r1"}, files={"file": RACE.read_bytes()})
        ruling = {"driver": "Ada Brandt", "penalties": {"time": 5000}, "reason": "Left no room"}
        hosted.ok("steward", "POST", "/races/r1/rulings", json=ruling)
        assert hosted.ok(None, "GET", "/races/r1/results")["rows"][0]["driver"] == "Bruno Sá"

        short = {"id": "live", "bots": 2, "mode_toml": "[ruleset]\nlaps = 1"}
        hosted.ok("steward", "POST", "/lobbies", json=short)
        hosted.ok("steward", "POST", "/lobbies/live/start")
        until(lambda: hosted.service.context.lobbies.find("live").latest)
        assert streamed(hosted, "live") == hosted.ok(None, "GET", "/races/live/events")
        assert hosted.ok(None, "GET", "/races/live/verdict")["verdict"] == "verified"


def test_a_database_that_fails_gives_503_and_does_not_say_where_it_is(server, tmp_path):
    with served(tmp_path, store=server) as hosted:
        with connected(server) as database:
            database.execute("ALTER TABLE access_tokens DROP COLUMN role")
        answer = hosted.call("steward", "POST", "/lobbies", json={})
    assert answer.status_code == 503
    assert "postgres" not in answer.text
