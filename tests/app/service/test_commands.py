import json
import re
import signal
import subprocess
import sys

import httpx
import pytest

from racereferee import Referee
from racereferee.cli import main
from racereferee.service.limits import ServiceLimits
from tests.support.docs import text_of
from tests.support.service import CAREFUL, REFEREE, until


def test_tokens_are_made_listed_and_revoked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["token", "list", "--json"]) == 0
    assert (capsys.readouterr().out, list(tmp_path.iterdir())) == ("[]\n", [])
    assert main(["token", "new", "Ada", "--role", "Steward"]) == 0
    token = capsys.readouterr().out.strip()
    assert Referee().tokens.holder(token).role == "steward"
    assert main(["token", "new", "Ben", "--role", "king"]) == 2
    assert main(["token", "revoke", "Adda"]) == 2
    assert "Ada" in capsys.readouterr().err
    assert main(["token", "revoke", "t1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"revoked": ["T1"]}
    assert Referee().tokens.holder(token) is None


def test_a_port_that_is_taken_and_a_wrong_token_are_explained(hosted, tmp_path, capsys):
    store, port = str(tmp_path / "other.db"), str(hosted.client.base_url.port)
    assert main(["serve", "--port", port, "--store", store]) == 2
    assert main(["lobby", "new", "--url", hosted.service.url, "--token", "rr_guess"]) == 2
    assert main(["lobby", "start", hosted.service.url, "--token", hosted.tokens["steward"]]) == 2
    said = capsys.readouterr().err
    assert all(words in said for words in ("--port", "needs a valid token", "0 open lobbies"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGTERM")
def test_drive_prints_a_signed_in_link_and_exports_what_was_driven_as_it_stops(tmp_path):
    choices = ["--mode", "Drift", "--bots", "1", "--driver", f"Cy={CAREFUL}", "-o", "mine.race"]
    command = [*REFEREE, "drive", "--no-browser", "--as", "Ada", *choices]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as drive:
        try:
            link = next(line for line in drive.stdout if "http" in line).strip()
            url, token = re.fullmatch(r"(.*)/#/sign-in/(.*)/%2Flobbies%2Frace-1", link).groups()
            headers, at = {"Authorization": f"Bearer {token}"}, f"{url}/api/lobbies/race-1"
            with httpx.Client(headers=headers, timeout=60, trust_env=False) as client:
                lobby = client.put(f"{at}/entry", json={}).json()
                client.post(f"{at}/start")
                until(lambda: client.get(f"{url}/api/races/race-1/laps").is_success)
        finally:
            drive.send_signal(signal.SIGTERM)
        assert drive.stdout.read() == "Wrote mine.race.\n"
    assert drive.returncode == 0
    assert (lobby["mode"], lobby["grid"]) == ("Race.Drift", ["Cy", "Ada", "Bot 1"])
    assert Referee().verify(tmp_path / "mine.race").verdict == "verified"


def test_drive_refuses_a_file_that_it_could_not_write_before_anyone_drives(tmp_path, capsys):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert main(["drive", "-o", str(notes), "--store", str(tmp_path / "a.db")]) == 2
    assert "is not a .race file" in capsys.readouterr().err


def test_the_docs_state_the_limits_that_apply():
    limits, page = ServiceLimits(), text_of("reference/formats.md")
    stated = [
        f"body | {limits.body_bytes // 10**6} MB",
        f"together | {limits.upload_bytes // 10**6} MB",
        f"address | {limits.requests_per_s} a second",
        f"holder | {limits.writes_per_s} a second",
        f"message | {limits.message_bytes:,} bytes",
        f"driver | {limits.messages_per_s} a second",
        f"{limits.streams}, and {limits.streams_per_address} from one address",
    ]
    assert [words for words in stated if words not in page] == []
