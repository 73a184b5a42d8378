import json
from pathlib import Path

import pytest

from racereferee import BadInputError, Referee
from racereferee.cli import main

BUILD = 'extends = "gt"\nname = "[bold]Fast\\u001b"\ncustomisation = { power = 300, armour = 200 }'


@pytest.fixture
def referee(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder that holds one build, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    Path("build.toml").write_text(BUILD)

    def referee(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    return referee


@pytest.mark.parametrize(
    ("kind", "shipped"),
    [("tracks", "four-gates"), ("vehicles", "pod"), ("modes", "Race.Circuit"), ("tunes", "stock")],
)
def test_what_is_listed_can_be_shown_and_checked_with_no_store(referee, kind, shipped):
    assert shipped in [row["id"] for row in referee(f"{kind} --json")]
    assert shipped in referee(kind)
    Path("copy.toml").write_text(referee(f"{kind} show {shipped}"), encoding="utf-8")
    assert referee(f"{kind} check copy.toml --json") == {"status": "ready", "findings": []}
    assert not Path("referee.db").exists()


@pytest.mark.parametrize(
    ("text", "status", "exit_status"),
    [
        ("laps = 1", "ready", 0),
        ("time_limit_s = 5", "needs-attention", 0),
        ("laps =", "blocked", 2),
    ],
)
def test_only_a_blocked_file_fails_its_check(referee, text, status, exit_status):
    Path("rules.toml").write_text(text)
    assert referee("rulesets --json check rules.toml", exit_status)["status"] == status


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tracks check absent.csv", "absent.csv: there is no such file"),
        ("tracks show .", "this is a folder"),
        ("vehicles show fromula", "did you mean 'formula'?"),
        ("garage show V2-gt-1", "has the share code 'V2-gt-1'"),
        ("garage save build.toml --user Ana --slot 11", "there is no slot 11"),
    ],
)
def test_a_refusal_names_its_cause_and_makes_no_store(referee, line, cause):
    assert cause in referee(line, status=2)
    assert not Path("referee.db").exists()


def test_a_build_is_saved_once_approved_and_removed_by_events(referee):
    for _ in range(2):
        saved = referee("garage save build.toml --user Ana --json")
        assert (saved["id"], saved["version"], saved["approved"]) == ("V2-gt-1", 1, False)
    assert referee("garage approve v2-GT-1 --by Kim --reason fine --json")["approved"]
    assert "[bold]Fast\\x1b" in referee("garage")
    Path("copy.toml").write_text(referee("garage show V2-gt-1"))
    assert referee("garage save copy.toml --user Ana --json")["version"] == 2
    assert not referee("garage withdraw V2-gt-1 --by Kim --reason late --json")["approved"]
    assert referee("garage remove V2-gt-1 --json")["version"] == 4
    assert referee("garage --json") == []


def test_a_code_that_two_users_have_needs_the_user(referee):
    for user in ("Ana", "Bo"):
        referee(f"garage --store other.db --user {user} save build.toml")
    assert "V2-gt-1@Ana or V2-gt-1@Bo" in referee("garage show V2-gt-1 --store other.db", status=2)
    referee("garage remove V2-gt-1@Bo --store other.db")
    assert [row["user"] for row in referee("garage --store other.db --json")] == ["Ana"]


def test_the_linter_blocks_a_changed_base_that_is_a_fine_vehicle(referee):
    Path("light.toml").write_text('extends = "gt"\nbase.body.mass_kg = 1200')
    assert referee("vehicles check light.toml --json")["status"] == "ready"
    assert referee("garage check light.toml --json", status=2)["status"] == "blocked"


def test_a_ranked_race_takes_a_build_only_once_it_is_approved(referee):
    referee("garage save build.toml --user Ana")
    casual = 'vehicle = "V2-gt-1"\nbots = 1\nlaps = 1\n'
    Path("casual.toml").write_text(casual)
    Path("ranked.toml").write_text(casual + 'ruleset.ranking = "ranked"')
    assert Referee().run("casual.toml").cars == 1
    with pytest.raises(BadInputError, match="not approved"):
        Referee().run("ranked.toml")
    referee("garage approve V2-gt-1 --by Kim --reason fine")
    assert Referee().run("ranked.toml").cars == 1
