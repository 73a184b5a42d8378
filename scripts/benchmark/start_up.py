"""How long a user waits for a new process."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from functools import partial

from scripts.benchmark.bench import Bench, Figure


def command_times(bench: Bench) -> Iterator[Figure]:
    race = bench.race.id
    for command in (
        "--help",
        "tracks",
        "vehicles",
        "races",
        f"results {race}",
        f"incidents {race}",
    ):
        seconds = bench.best_s(partial(_in_new_process, bench, command))
        yield Figure(f"referee {command}", seconds, "s", at_most=0.5)


def _in_new_process(bench: Bench, command: str) -> None:
    program = shutil.which("referee", path=sysconfig.get_path("scripts")) or "referee"
    environment = {**os.environ, "REFEREE_STORE": str(bench.store)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    subprocess.run(
        [program, *command.split()], env=environment, check=True, stdout=subprocess.DEVNULL
    )
