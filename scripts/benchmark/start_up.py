"""How long a user waits for a new process, and for the first compile."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from functools import partial

from scripts.benchmark.bench import Bench, Figure, elapsed_s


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


def first_compile(bench: Bench) -> Iterator[Figure]:
    """A one-lap race with an empty cache, less the same race once the cache is filled."""
    cache = str(bench.folder / "cache")

    def race_s(race_id: str) -> float:
        command = f"run --bots 2 --laps 1 --id {race_id}"
        return elapsed_s(partial(_in_new_process, bench, command, REFEREE_CACHE=cache))

    cold_s, warm_s = race_s("cold"), race_s("warm")
    if not any(bench.folder.glob("cache/**/*.nbc")):
        raise SystemExit("the compiled physics was cached elsewhere, so no compile was measured")
    yield Figure("first compile", cold_s - warm_s, "s", at_most=90)
    yield Figure("a one-lap race, once cached", warm_s, "s")


def _in_new_process(bench: Bench, command: str, **variables: str) -> None:
    program = shutil.which("referee", path=sysconfig.get_path("scripts")) or "referee"
    environment = {**os.environ, "REFEREE_STORE": str(bench.store), **variables}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    subprocess.run(
        [program, *command.split()], env=environment, check=True, stdout=subprocess.DEVNULL
    )
