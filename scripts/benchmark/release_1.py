"""Today's `verify` beside release 1's, which is taken from git and timed in the same run."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack

from scripts.benchmark.bench import RATE, Bench, Figure
from scripts.release_1 import PYTHON, environment_for, release_1_path

_VERIFY_ON_EACH_LINE = """
import sys, time
from racereferee import Referee

for file in sys.stdin:
    started = time.perf_counter()
    verdict = Referee().verify(file.strip()).verdict
    print(verdict, time.perf_counter() - started, flush=True)
"""


def verify_beside_release_1(bench: Bench) -> Iterator[Figure]:
    """Each has a process of its own. They take turns, so that both meet the same load."""
    paths = {"release 1": release_1_path(bench.folder), "today": sys.path}
    times_s: dict[str, list[float]] = {name: [] for name in paths}
    with ExitStack() as stack:
        workers = {name: stack.enter_context(_worker(path)) for name, path in paths.items()}
        for _ in range(1 + 3 * bench.repeats):
            for name, worker in workers.items():
                print(bench.race.file, file=worker.stdin, flush=True)
                verdict, seconds = worker.stdout.readline().split()
                if verdict != "verified":
                    raise SystemExit(f"{name} says {verdict}")
                times_s[name].append(float(seconds))
    # The first turn loads or compiles the physics.
    rates = {name: bench.race.car_frames / min(own[1:]) for name, own in times_s.items()}
    for name, rate in rates.items():
        yield Figure(f"verify, {name}", rate, RATE)
    yield Figure("today over release 1", rates["today"] / rates["release 1"], "times", at_least=1)


def _worker(path: list[str]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [*PYTHON, "-c", _VERIFY_ON_EACH_LINE],
        env=environment_for(path),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
