"""What every measurement shares: a scratch folder, one long race, a clock and a way to report."""

import io
import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from racereferee.cli import main
from racereferee.domain.inputs import FRAMES_PER_SECOND

CARS = 8
RACE_S = 20 * 60
RATE = "car-frames/s"


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        value = f"{self.value:,.{0 if self.value >= 1000 else 2}f}"
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = ", ".join(f"{word} {at:g}" for word, at in bounds.items() if math.isfinite(at))
        verdict = f"({target}: {'met' if self.met else 'MISSED'})" if target else ""
        return f"{self.name:<46}{value:>12} {self.unit} {verdict}".rstrip()


class RecordedRace(NamedTuple):
    id: str
    file: Path
    car_frames: int


@dataclass
class Bench:
    folder: Path
    track: str
    repeats: int

    @property
    def store(self) -> Path:
        return self.folder / "benchmark.db"

    @cached_property
    def race(self) -> RecordedRace:
        """Eight bots racing for twenty minutes, recorded once for all measurements."""
        plan, file = self.folder / "long.toml", self.folder / "long.race"
        plan.write_text(f"bots = {CARS}\n[ruleset]\nlaps = 0\nduration_s = {RACE_S}\n")
        run = referee(
            "run", plan, "--id", "long", "--track", self.track, "--store", self.store, "-o", file
        )
        if run["frames"] < RACE_S * FRAMES_PER_SECOND:
            raise SystemExit(f"the race ended after {run['frames']} frames; choose a circuit")
        return RecordedRace(run["race"], file, run["frames"] * run["cars"])

    def best_s(self, work: Callable[[], object]) -> float:
        """The quickest of the repeats, after one untimed run that loads and compiles."""
        work()
        return min(elapsed_s(work) for _ in range(self.repeats))


Measurement = Callable[[Bench], Iterator[Figure]]


def elapsed_s(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def referee(*arguments: str | Path) -> Any:
    """The JSON of a command run in this process. Any status but 0 stops the benchmark."""
    with redirect_stdout(io.StringIO()) as printed:
        status = main([*map(str, arguments), "--json"])
    if status:
        raise SystemExit(f"referee {arguments[0]} exited with {status}: {printed.getvalue()}")
    return json.loads(printed.getvalue())
