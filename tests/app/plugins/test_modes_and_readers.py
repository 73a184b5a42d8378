"""Packs of modes, the steps that start a race, and readers from other packages."""

from itertools import product
from pathlib import Path

import pytest

from racereferee import Referee, RefusedError
from racereferee.domain.modes.plugin_states import PluginState, moved
from tests.support.docs import files
from tests.support.leagues import finishing

GUIDE = files("guides/plugins.md")
PACK = "[racereferee.modes]\nclub = club_modes:PACK\n"
READER = "[racereferee.readers]\nkart = kart_reader:FORMAT\n"
STEPS = [
    *("ValidateRequest", "LoadRequiredModules", "ActivateGameFeature", "RegisterTrackRules"),
    *("InjectRaceHUD", "OpenTrackMap", "StartRaceState", "MarkReady"),
]


def state(cli):
    return cli("plugins", "--json").json[0]["state"]


def test_only_the_rulebooks_moves_are_allowed():
    allowed = set()
    for now, then in product(PluginState, repeat=2):
        try:
            allowed.add(f"{now}>{moved('club', now, then)}")
        except RefusedError:
            continue
    assert allowed == {
        *("Unregistered>Registered", "Registered>Loading", "Loading>Active", "Loading>Failed"),
        *("Active>Suspended", "Suspended>Active", "Active>Failed"),
    }


def test_a_dry_run_shows_the_eight_steps_and_records_nothing(cli):
    steps = cli("run", "--dry-run", "--bots", 3, "--laps", 2, "--json").json["steps"]
    assert [one["step"] for one in steps] == STEPS
    assert steps[3]["detail"] == "four-gates, 2 laps, 3 cars"
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "step"),
    [
        (("--track", "nowhere"), "ValidateRequest"),
        (("--engine", "absent"), "LoadRequiredModules"),
        (("--mode", "CanyonDuel", "--bots", 1), "RegisterTrackRules"),
        (("--order", "5:retire:Nobody"), "StartRaceState"),
    ],
)
def test_a_failure_names_its_step_and_records_no_race(cli, flags, step):
    ran = cli("run", *flags)
    assert (ran.status, f"[{step}]" in ran.err, list(Path().iterdir())) == (2, True, [])


def test_an_online_mode_with_no_service_fails_at_the_first_step(cli):
    online = next(one for one in cli("modes", "--json").json if one["requires_online"])
    assert "online racing services [ValidateRequest]" in cli("run", "--mode", online["id"]).err


def test_a_packs_mode_races_until_it_is_suspended_and_verifies_without_it(cli, install):
    install(PACK, GUIDE)
    Path("plan.toml").write_text('mode = "Club.Dash"\nbots = 1')
    assert cli("run", "plan.toml", "-o", "r.race").status == 0
    assert (state(cli), cli("plugins", "suspend", "club").status) == ("Active", 0)
    assert state(cli) == "Suspended"
    assert "makes it active [ActivateGameFeature]" in cli("run", "plan.toml").err
    assert "is Suspended" in cli("board", "new", "b", "--mode", "club.dash").err
    cli("plugins", "resume", "club")
    assert cli("board", "new", "b", "--mode", "club.dash").status == 0
    install()
    assert cli("verify", "r.race").status == 0


def test_a_pack_that_lacks_a_module_fails_and_says_which(cli, install):
    lacking = GUIDE["club_modes.py"].replace('"numpy"', '"no_such_module"')
    install(PACK, GUIDE | {"club_modes.py": lacking})
    assert state(cli) == "Failed"
    said = cli("run", "--mode", "Club.Dash").err
    assert "requires the module no_such_module" in said
    assert "[LoadRequiredModules]" in said
    assert "is Failed and cannot become Suspended" in cli("plugins", "suspend", "club").err


def test_a_reader_imports_its_files_and_only_they_need_it(cli, install):
    install(READER + "broken = absent:FORMAT", GUIDE)
    referee = Referee()
    referee.import_file(b"KART\nAda 41.5 40.25\nBen 40.5 40.75\n", "karts")
    referee.import_file(finishing("Ann", "Bob"), "table")
    rows = [(row.driver, row.total_ms) for row in referee.results("karts").rows]
    assert rows == [("Ben", 81_250), ("Ada", 81_750)]
    assert referee.verify("karts").verdict == "verified"
    assert "kart" in [one.name for one in referee.formats()]
    Path("bad.txt").write_bytes(b"KART\nAda soon\n")
    assert "the plug-in kart is broken: ValueError" in cli("import", "bad.txt").err
    install()
    assert [cli("verify", race).status for race in ("karts", "table")] == [3, 0]
