"""A write that is sent again with its key is done once, and gets the first answer."""

from concurrent.futures import ThreadPoolExecutor

from racereferee.service.repeats import KEPT_PER_HOLDER
from tests.support.databases import stored_rows
from tests.support.leagues import finishing
from tests.support.service import served

RACE = {"file": ("laps.csv", finishing("Ann", "Bruno Sá", "Cy"))}
WHY = {"reason": "as seen"}
PROTEST = {"against": "Ann", "lap": 1, **WHY}
WRITES = [
    ("admin", "POST", "/tokens", {"json": {"name": "Kim", "role": "driver"}}),
    ("admin", "DELETE", "/tokens/Kim", {}),
    ("admin", "POST", "/key", {}),
    ("steward", "POST", "/races", {"data": {"id": "r1"}, "files": RACE}),
    ("steward", "POST", "/seasons", {"data": {"id": "cup"}}),
    ("steward", "POST", "/seasons/cup/races", {"json": {"race": "r1", "round": 1}}),
    ("steward", "PATCH", "/seasons/cup", {"files": {"rules": b"drop_rounds = 1"}}),
    ("steward", "POST", "/seasons/cup/merges", {"json": {"driver": "Cy", "into": "Ann"}}),
    ("steward", "POST", "/seasons/cup/adjustments", {"json": {"driver": "Ann", "points": -1}}),
    ("steward", "PUT", "/seasons/cup/rounds/2", {"json": {"venue": "Monza"}}),
    ("driver", "PUT", "/seasons/cup/rounds/2/sign-up", {"json": {}}),
    ("driver", "POST", "/races/r1/protests", {"json": PROTEST}),
    ("driver", "POST", "/races/r1/statements", {"json": {"case": "P1", **WHY}}),
    ("steward", "POST", "/races/r1/comments", {"json": {"case": "P1", **WHY}}),
    ("steward", "POST", "/races/r1/votes", {"json": {"case": "P1", **WHY}}),
    ("driver", "POST", "/races/r1/appeals", {"json": {"ruling": "R1", **WHY}}),
    ("driver", "POST", "/races/r1/withdrawals", {"json": {"case": "A1", **WHY}}),
    (
        *("steward", "POST", "/races/r1/rulings"),
        {"json": {"driver": "Ann", "penalties": {"time_credit": 2000}, **WHY}},
    ),
    ("steward", "POST", "/races/r1/revocations", {"json": {"penalty": "R2", **WHY}}),
    ("steward", "POST", "/races/r1/finalize", {"json": WHY}),
    ("steward", "POST", "/races/r1/seal", {}),
    ("steward", "DELETE", "/seasons/cup/races/r1", {}),
    ("steward", "POST", "/races/r1/void", {"json": WHY}),
    ("steward", "POST", "/boards", {"json": {"id": "hot"}}),
    ("steward", "POST", "/lobbies", {"json": {}}),
    ("driver", "PUT", "/lobbies/race-1/entry", {"json": {}}),
    ("driver", "DELETE", "/lobbies/race-1/entry", {}),
    ("steward", "POST", "/lobbies/race-1/again", {}),
    ("steward", "DELETE", "/lobbies/race-1", {}),
]


def keyed(key):
    return {"headers": {"Idempotency-Key": str(key)}}


def test_each_kind_of_write_is_done_once(hosted):
    def state():
        lobbies = hosted.ok(None, "GET", "/lobbies")
        return stored_rows(hosted.referee.store), hosted.referee.tokens.all(), lobbies

    for key, (role, method, path, options) in enumerate(WRITES):
        first, after = hosted.ok(role, method, path, **options, **keyed(key)), state()
        assert hosted.ok(role, method, path, **options, **keyed(key)) == first, path
        assert state() == after, path


def test_repeats_that_arrive_together_open_one_lobby(hosted):
    with ThreadPoolExecutor(4) as pool:
        opened = pool.map(
            lambda _: hosted.ok("steward", "POST", "/lobbies", json={}, **keyed("k")), range(4)
        )
        assert {lobby["id"] for lobby in opened} == {"race-1"}


def test_a_key_belongs_to_one_holder_and_one_request_and_a_refusal_does_not_use_it_up(hosted):
    def opening(role, **body):
        return hosted.call(role, "POST", "/lobbies", json=body, **keyed("k"))

    assert opening("steward", id="..").status_code == 400
    assert opening("steward").json()["id"] == "race-1"
    assert opening("admin").json()["id"] == "race-2"
    assert opening("steward", bots=1).status_code == 409


def test_a_decision_is_made_once_though_the_server_restarts_between_the_tries(tmp_path):
    for _ in range(2):
        with served(tmp_path) as hosted:
            hosted.ok("steward", "POST", "/races", data={"id": "r1"}, files=RACE)
            filed = hosted.ok("driver", "POST", "/races/r1/protests", json=PROTEST, **keyed("k"))
            assert filed["id"] == "P1"


def test_only_a_holders_latest_writes_are_remembered(hosted):
    def made(key):
        body = {"name": "Kim", "role": "driver"}
        return hosted.ok("admin", "POST", "/tokens", json=body, **keyed(key))

    first = made("first")
    for key in range(KEPT_PER_HOLDER):
        hosted.call("admin", "POST", "/tokens", json={}, **keyed(key))
    assert made("first") != first
