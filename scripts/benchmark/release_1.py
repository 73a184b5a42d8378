"""Today's `verify` beside release 1's, which is taken from git and timed in the same run."""

import io
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from scripts.benchmark.bench import RATE, Bench, Figure

RELEASE_1 = "4f5eb2d47593d1153266549ae5d02661f9c01a53"
_ROOT = Path(__file__).resolve().parents[2]
_INNER_FOLDERS = ("domain", "physics", "projections", "replay")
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
    paths = {"release 1": [str(_unpack(bench.folder)), *sys.path], "today": sys.path}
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


def _unpack(folder: Path) -> Path:
    """Lay release 1 out as an installed package, and return the folder that holds it."""
    command = ["git", "archive", RELEASE_1, "app", *_INNER_FOLDERS]
    archive = subprocess.run(command, cwd=_ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(home := folder / "release-1", filter="data")
    package = (home / "app").rename(home / "racereferee")
    for name in _INNER_FOLDERS:
        (home / name).rename(package / name)
    return home


def _worker(path: list[str]) -> subprocess.Popen[str]:
    # With -S, no .pth file can put the installed package in front of release 1.
    return subprocess.Popen(
        [sys.executable, "-S", "-P", "-c", _VERIFY_ON_EACH_LINE],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
