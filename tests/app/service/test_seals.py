import pytest

from racereferee import BadInputError, Referee
from racereferee.service.limits import ServiceLimits
from tests.support.databases import stored_rows
from tests.support.leagues import finishing
from tests.support.service import served


def verdict_on(hosted, content):
    return hosted.call(None, "POST", "/verdicts", files={"file": ("mine.race", content)})


def test_a_race_is_sealed_with_the_key_that_the_league_publishes(hosted, tmp_path):
    hosted.referee.import_file(finishing("Ann", "Bob"), "r1")
    assert hosted.ok(None, "GET", "/key") == {"key": None}
    assert "no key yet" in hosted.call("steward", "POST", "/races/r1/seal").json()["error"]
    assert hosted.ok("admin", "POST", "/key") == hosted.ok("admin", "POST", "/key")
    head = hosted.ok("steward", "POST", "/races/r1/seal")["head"]
    (public := tmp_path / "league.pub").write_bytes(hosted.call(None, "GET", "/key/file").content)
    assert b"PRIVATE" not in public.read_bytes()
    assert hosted.referee.verify("r1", key=public, head=head).verdict == "verified"


def test_a_server_seals_with_the_key_that_it_is_given(tmp_path):
    keys = Referee.keygen(tmp_path / "own")
    with served(tmp_path, key=keys["private_file"]) as hosted:
        assert hosted.ok("admin", "POST", "/key") == {"key": keys["key"]}
    with pytest.raises(BadInputError, match="private key"):
        hosted.referee.service(key=keys["public_file"])


def test_anyone_gets_a_verdict_on_a_file_and_nothing_is_kept(hosted):
    hosted.referee.import_file(finishing("Ann", "Bob"), "r1")
    content, before = hosted.referee.export_bytes("r1"), stored_rows(hosted.referee.store)
    assert verdict_on(hosted, content).json()["verdict"] == "verified"
    for broken in (content[:-9], content[:99] + bytes([content[99] ^ 1]) + content[100:], b"hi"):
        answer = verdict_on(hosted, broken)
        assert answer.json().get("verdict") == "mismatch" or answer.status_code == 400
        assert "sent.race" not in answer.text
    assert answer.json() == {"error": "mine.race is not a .race file"}
    assert stored_rows(hosted.referee.store) == before


def test_one_address_can_send_only_so_many_files(tmp_path):
    with served(tmp_path, limits=ServiceLimits(writes_per_s=0.001, burst_s=1000)) as hosted:
        assert [verdict_on(hosted, b"hi").status_code for _ in range(2)] == [400, 429]
