from random import Random

import pytest

from racereferee import Referee
from racereferee.anticheat.ghosts import ghost_log, solo_setup
from racereferee.replay.racefile.format import race_file_bytes
from scripts.cheats.cheating import Run
from scripts.cheats.honest import drive, entered


@pytest.fixture(scope="session")
def solo():
    return solo_setup(Referee().garages, None, None, None, None, 2, None)


@pytest.fixture(scope="session")
def honest(solo):
    """Three drivers' clean runs, quickest first, all in the bots' pool."""
    runs = []
    for seed in range(100):
        chance = Random(seed)
        setup = entered(solo, f"Driver {seed}", chance)
        if setup.entries[0].device == "bot" and len(runs) < 3:
            runs.append(Run(setup, drive(setup, chance)))
    return sorted(runs, key=lambda run: len(run.driven.inputs))


@pytest.fixture(scope="session")
def ghosts(honest):
    return [race_file_bytes(ghost_log(*run)) for run in honest]


@pytest.fixture
def club(tmp_path):
    """A referee with the board `cup`, in the folder where `cli` runs."""
    referee = Referee(tmp_path / "referee.db")
    referee.boards.new("cup", laps=2)
    return referee
