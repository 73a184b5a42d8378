"""A small job stays on the portable core, heavy work moves up, and a user can force either."""

import json
import subprocess
import sys

import pytest

from racereferee.domain.errors import RefusedError
from racereferee.physics.cores import choosing, machine_code, native
from racereferee.physics.cores.native import NativeCore
from scripts.golden.pins import FOLDER
from tests.support.scenes import BotRace

RACE = FOLDER / "drag-race.race"


@pytest.fixture(scope="module")
def native_code():
    return machine_code.cached_for_host().read() or native._build(lambda *_: None)


@pytest.fixture
def builds(native_code, tmp_path, monkeypatch):
    """The builds that start, as if in a new process with an empty cache. Each fails at once."""
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("REFEREE_CORE")
    monkeypatch.setattr(NativeCore, "export", None)
    monkeypatch.setattr(choosing._MovingUp, "spent_s", 0.0)
    monkeypatch.setattr(choosing._MovingUp, "spells", 0)
    monkeypatch.setattr(native, "_BUILD", (sys.executable, "-c", "exit('no LLVM today')"))
    started, start = [], subprocess.Popen

    def noted(command, **options):
        started.append(start(command, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", noted)
    yield started
    for process in started:
        process.wait()


def heavy_race(calls):
    """Race for some calls, each of which counts as a whole spell of work."""
    race = BotRace("gt", "gt")
    for _ in range(calls):
        choosing._MovingUp.spent_s += choosing.SPELL_S
        race.go(5)
    return race


def test_a_race_moves_up_when_the_native_core_appears_and_ends_on_the_same_hash(
    builds, native_code, monkeypatch
):
    race = heavy_race(3)
    assert (race.core_name, len(builds)) == ("portable", 1)
    machine_code.cached_for_host().write(native_code)
    choosing._MovingUp.spent_s += choosing.SPELL_S
    race.go(5)
    race.go(5)
    assert race.core_name == BotRace().core_name == "native"
    monkeypatch.setenv("REFEREE_CORE", "portable")
    assert race.frame_hash == heavy_race(5).frame_hash


def test_one_spell_of_work_starts_no_build(builds):
    heavy_race(1)
    assert builds == []


def test_a_forced_core_starts_no_build(builds, monkeypatch):
    monkeypatch.setenv("REFEREE_CORE", "portable")
    assert (heavy_race(3).core_name, builds) == ("portable", [])


def test_no_build_starts_where_it_could_not_be_kept(builds, tmp_path):
    (tmp_path / "cache").touch()
    assert (heavy_race(3).core_name, builds) == ("portable", [])


def test_where_llvm_cannot_be_loaded_heavy_work_stays_portable(builds, monkeypatch):
    def fails():
        raise OSError("cannot load the library")

    monkeypatch.setattr(machine_code, "cached_for_host", fails)
    assert heavy_race(3).core_name == "portable"


@pytest.mark.parametrize("command", [("compile",), ("verify", RACE, "--core", "native")])
def test_a_build_that_fails_says_why_and_accuses_nobody(builds, cli, command):
    ran = cli(*command)
    assert (ran.status, ran.out) == (2, "")
    assert "no LLVM today" in ran.err


def test_compile_names_the_cached_file_and_does_not_build_twice(builds, native_code, cli):
    (cached := machine_code.cached_for_host()).write(native_code)
    assert cli("compile", "--json").json == {"core": "native", "file": str(cached.path)}
    assert builds == []


def test_without_a_cache_the_native_core_runs_but_compile_refuses(
    builds, native_code, cli, monkeypatch, tmp_path
):
    (tmp_path / "cache").touch()
    monkeypatch.setattr(native, "_build", lambda _: native_code)
    assert cli("verify", RACE, "--core", "native", "--json").json["core"] == "native"
    assert "REFEREE_CACHE" in cli("compile").err


@pytest.mark.parametrize("core", ["portable", "native", "python"])
def test_the_verdict_names_the_core_that_was_forced_for_that_command_only(cli, core):
    before = BotRace().core_name
    verdict = cli("verify", RACE, "--core", core, "--json").json
    assert (verdict["verdict"], verdict["core"], BotRace().core_name) == ("verified", core, before)


def test_an_unknown_core_is_refused(cli, monkeypatch):
    assert cli("verify", RACE, "--core", "quick").status == 2
    monkeypatch.setenv("REFEREE_CORE", "quick")
    with pytest.raises(RefusedError, match="REFEREE_CORE is 'quick'"):
        BotRace()


@pytest.mark.parametrize(
    ("core", "loaded"), [("auto", ["wasmtime"]), ("native", ["llvmlite"]), ("python", [])]
)
def test_a_short_verify_imports_only_its_own_core(native_code, core, loaded):
    program = """if True:
        import json, sys
        from racereferee.cli import main
        main()
        print(json.dumps(sorted({"llvmlite", "numba", "wasmtime"} & sys.modules.keys())))
    """
    command = [sys.executable, "-c", program, "verify", RACE, "--core", core]
    assert json.loads(subprocess.check_output(command).splitlines()[-1]) == loaded
