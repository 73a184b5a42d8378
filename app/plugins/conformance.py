"""The conformance kit: tests an engine against what recording and verifying need of it."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from os import environ

import attrs
import numpy as np

from racereferee.answers.plugins import Conformance, EngineCheck
from racereferee.catalogue.lookup import find_track, find_vehicle
from racereferee.domain.decisions.race import decide
from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.race.state import evolve
from racereferee.domain.setup.race_setup import Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.physics.block import Block, InputArray
from racereferee.physics.engine import Engine, engine_class, engine_named, start_engine
from racereferee.replay.frames.channels import CHANNELS
from racereferee.replay.playback.recorder import Recorder
from racereferee.replay.progress import unreported

FRAMES, _CARS, _AFTER_A_RESTORE = 900, 4, 3
_CHANGED_FRAMES = (300, 601)
_OTHER_PROCESS_S = 300
_REQUIRED = ("x_m", "y_m")


class _Failure(Exception):  # noqa: N818 (it is a finding, and no error of ours)
    def __init__(self, problem: str, frame: int | None = None) -> None:
        super().__init__(problem)
        self.frame = frame


class _Trial:
    """Fifteen seconds of four cars, which weave into each other and off the road."""

    def __init__(self, name: str, version: int) -> None:
        entries = (
            Entry(name=f"Car {n}", number=n, vehicle=find_vehicle("gt")) for n in range(_CARS)
        )
        setup = RaceSetup(mode=CIRCUIT, track=find_track("four-gates"), entries=tuple(entries))
        self.setup = attrs.evolve(setup, engine=name, physics_version=version)
        frames, cars = np.ogrid[:FRAMES, :_CARS]
        self.inputs: InputArray = np.zeros((FRAMES, _CARS, INPUT_BYTES), np.uint8)
        self.inputs[..., 0] = (abs((frames + 40 * cars) % 160 - 80) - 40) // 2 % 256
        self.inputs[..., 1] = (150 + 35 * cars) * (frames >= 3 * FRAMES_PER_SECOND)
        self.inputs[..., 2] = 200 * (frames % 300 > 280)

    def engine(self) -> Engine:
        return start_engine(self.setup, unreported)

    def run(self) -> Block:
        return self.engine().advance(self.inputs.copy())

    def same_twice(self, first: Block) -> None:
        _require_same(_frames(first), _frames(self.run()), "a second run differs")

    def same_in_another_process(self, first: Block) -> None:
        setup = self.setup
        ran = subprocess.run(  # noqa: S603
            [sys.executable, "-P", "-m", __name__, setup.engine, str(setup.physics_version)],
            capture_output=True,
            text=True,
            timeout=_OTHER_PROCESS_S,
            env=environ | {"PYTHONHASHSEED": "random"},
            check=False,
        )
        if ran.returncode:
            raise _Failure(f"it fails there: {ran.stderr.strip().splitlines()[-1:]}")
        _require_same(
            _frames(first), ran.stdout.splitlines()[-len(first.hashes) :], "it differs there"
        )

    def same_in_any_blocks(self, first: Block) -> None:
        engine, cuts = self.engine(), np.cumsum(range(1, 42))
        blocks = [engine.advance(part) for part in np.split(self.inputs.copy(), cuts)]
        _require_same(_frames(first), _frames(Block.joined(blocks)), "other block sizes differ")

    def restores_at_any_frame(self, first: Block) -> None:
        engine, saved, wanted = self.engine(), [], _frames(first)
        for frame in range(len(wanted)):
            saved.append(engine.save())
            engine.advance(self.inputs[frame : frame + 1].copy())
        # It runs on past the next restore, so whatever it keeps and does not save is out of date.
        other = self.engine()
        for frame, state in enumerate(saved):
            other.restore(state)
            found = _frames(other.advance(self.inputs[frame:][:_AFTER_A_RESTORE].copy()), frame)
            problem = f"it differs after a restore to frame {frame}"
            _require_same(wanted[frame:][: len(found) or 1], found, problem, frame)

    def notices_a_changed_input(self, first: Block) -> None:
        for frame, byte in zip(_CHANGED_FRAMES, (0, 1), strict=True):
            changed = self.inputs.copy()
            changed[frame, -1, byte] ^= 1
            hashes = self.engine().advance(changed).hashes
            if frame < len(first.hashes) and hashes[frame] == first.hashes[frame]:
                raise _Failure("the hash stays the same when one input changes by one step", frame)

    def samples_make_frames(self, first: Block) -> None:
        rows = range(len(first.hashes))
        block = self.engine().step_through(self.inputs.copy(), None, rows, tuple(CHANNELS))
        _require_same(_frames(first), _frames(block), "sampling changes the race")
        for name in set(_REQUIRED) - block.samples.keys():
            raise _Failure(f"it has no channel {name}")
        for name, table in block.samples.items():
            if name not in CHANNELS or table.shape[1:] not in ((_CARS,), (1,), ()):
                raise _Failure(f"{name} is not a known channel with a value for each car")
            if len(bad := np.flatnonzero(~np.isfinite(table.reshape(len(table), -1)).all(1))):
                raise _Failure(f"{name} is not a finite number", int(bad[0]))

    def observations_make_a_race(self, first: Block) -> None:
        race = Recorder(self.setup, "Trial").race
        for seen in first.observations:
            try:
                for event in decide(race, seen):
                    race = evolve(race, event)
            except Exception as error:  # noqa: BLE001 (an observation can hold anything)
                raise _Failure(f"{seen.kind!r} is refused: {error}", seen.frame) from None
        if not race.started:
            raise _Failure("it never says that the race started")


def conformance_of(engine: str) -> Conformance:
    name, version = engine_named(engine)
    engine_class(name, version)
    trial, runs = _Trial(name, version), list[Block]()
    checks = [_checked("runs", lambda: runs.append(trial.run()))]
    checks += (
        _checked(test.__name__.replace("_", " "), partial(test, trial, first))
        for first in runs
        for test in _TESTS
    )
    return {
        "engine": f"{name}:{version}",
        "passed": all(one["passed"] for one in checks),
        "first_bad_frame": next((one["frame"] for one in checks if one["frame"] is not None), None),
        "checks": checks,
    }


_TESTS = (
    *(_Trial.same_twice, _Trial.same_in_another_process, _Trial.same_in_any_blocks),
    *(_Trial.restores_at_any_frame, _Trial.notices_a_changed_input),
    *(_Trial.samples_make_frames, _Trial.observations_make_a_race),
)


def _checked(name: str, test: Callable[[], None]) -> EngineCheck:
    frame = problem = None
    try:
        test()
    except _Failure as failure:
        frame, problem = failure.frame, str(failure)
    except Exception as error:  # noqa: BLE001 (another's code can raise anything)
        problem = f"it raised {type(error).__name__}: {error}"
    return {"check": name, "passed": problem is None, "frame": frame, "problem": problem}


def _frames(block: Block, first: int = 0) -> list[str]:
    """Return a line for each frame, with its hash and its observations."""
    lines = [f"{one:x}" for one in block.hashes.tolist()]
    for seen in block.observations:
        lines[seen.frame - first] += f" {list(map(int, seen))}"
    return lines


def _require_same(
    wanted: Sequence[str], found: Sequence[str], problem: str, first: int = 0
) -> None:
    for frame, (one, other) in enumerate(zip_longest(wanted, found), start=first):
        if one != other:
            raise _Failure(problem, frame)


if __name__ == "__main__":
    sys.stdout.write("\n" + "\n".join(_frames(_Trial(sys.argv[1], int(sys.argv[2])).run())))
