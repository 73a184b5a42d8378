import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from racereferee import Penalty, Referee
from tests.support.leagues import STEWARD, finishing, table


def interrupt(view):
    if view.time_s == 2:
        raise KeyboardInterrupt


def one_lap_too_quick():
    laps_s = {"A": [95, 80, 90], "B": [96, 90, 91], "C": [97, 91, 91], "D": [98, 92, 92]}
    rows = [f"{who},{lap},{s}" for who in laps_s for lap, s in enumerate(laps_s[who], start=1)]
    return table("driver,lap,time", *rows)


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory):
    """A store with one of everything, and the files that the docstrings' examples name."""
    with chdir(folder := tmp_path_factory.mktemp("stocked")):
        referee = Referee()
        Path("laps.csv").write_bytes(finishing("Ann", "Bob"))
        samples = (f"{20 * step},{step % 2},1,0" for step in range(100))
        Path("trace.csv").write_bytes(table("time_ms,steer,throttle,brake", *samples))
        referee.import_file("laps.csv", "round-1")
        referee.stewards("round-1").protest("Ann", lap=1, by="Bob", reason="cut the chicane")
        referee.stewards("round-1").penalty("Bob", Penalty(warning=True), **STEWARD)
        referee.import_file(one_lap_too_quick(), "suspect")
        referee.seasons.new("cup")
        referee.seasons.add("cup", "round-1", round_number=1)
        referee.stage("missed braking point", race="clash")
        referee.export("clash", "clash.race")
        referee.run(race="tournament", mode="RaceDayTournament", bots=2, laps=1)
        with pytest.raises(KeyboardInterrupt):
            referee.run(race="interrupted", bots=2, laps=1, orders=interrupt)
        Path("build.toml").write_bytes(b'extends = "gt"\ntune.wing_scale = 1.1')
        referee.garages.save("Ann", "build.toml")
        referee.boards.new("hot-laps", laps=1)
        Path("hot-laps.toml").write_text(referee.boards.plan("hot-laps"), encoding="utf-8")
        referee.run("hot-laps.toml", race="ghost", export_to="ghost.race")
        referee.boards.submit("hot-laps", "ghost.race", "Ann")
    return folder


@pytest.fixture
def stocked(stocked_folder, tmp_path, monkeypatch):
    """A referee with its own copy of that store, in the working folder."""
    shutil.copytree(stocked_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Referee(tmp_path / "referee.db")
