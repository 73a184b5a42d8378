"""How screening and a board's page grow with the number of runs."""

from collections.abc import Iterator
from random import Random

import numpy as np

from racereferee import Referee
from racereferee.anticheat.ghosts import ghost_log, solo_setup
from racereferee.replay.race_file import race_file_bytes
from scripts.benchmark.bench import Bench, Figure, elapsed_s, referee
from scripts.cheats.honest import drive, entered

_FRAMES = 3600
_COPY_EVERY = 100
_OTHER_RACES = 300


def one_track_steering(seed: int) -> np.ndarray:
    """A minute at 60 Hz through the same 24 corners, with this driver's timing and corrections."""
    track, own = np.random.default_rng(0), np.random.default_rng([1, seed])
    frames = np.arange(_FRAMES)[:, None]
    gaps, locks = track.uniform(90, 200, 24), track.uniform(-0.8, 0.8, 24)
    apexes = np.cumsum(gaps * own.normal(own.normal(1, 0.02), 0.04, 24))
    bends = np.exp(-(((frames - apexes) / own.uniform(25, 45, 24)) ** 2))
    corrections = np.interp(frames[:, 0], np.arange(0, _FRAMES, 20), own.normal(0, 0.05, 180))
    return np.clip(bends @ (locks * own.normal(1, 0.1, 24)) + corrections, -1, 1)


def trace_csv(steer: np.ndarray, hertz: float = 60) -> bytes:
    rows = (
        f"{round(1000 * at / hertz)},{value:.4f},1,0\n" for at, value in enumerate(steer.tolist())
    )
    return "".join(["time_ms,steer,throttle,brake\n", *rows]).encode()


def screening(bench: Bench) -> Iterator[Figure]:
    """The whole command, once at each size. One file in a hundred is a shifted, noisy copy."""
    files, planted, noise = [], [], np.random.default_rng(2)
    for number in range(10_000):
        file, steer = bench.folder / f"run-{number}.csv", one_track_steering(number)
        if number % _COPY_EVERY == _COPY_EVERY - 1:
            original = _COPY_EVERY * int(noise.integers(number // _COPY_EVERY + 1))
            original += number // _COPY_EVERY % (_COPY_EVERY - 1)
            steer = one_track_steering(original)[noise.integers(60) :]
            steer = steer + noise.normal(0, 0.02, len(steer))
            planted.append([files[original], str(file)])
        file.write_bytes(trace_csv(steer))
        files.append(str(file))
    reports, times_s = [], []
    referee("screen", *files[:2])
    for count in (1000, 10_000):
        times_s.append(elapsed_s(lambda n=count: reports.append(referee("screen", *files[:n]))))
        yield Figure(f"screen, {count:,} one-minute runs", times_s[-1], "s")
    yield Figure("10,000 over 1,000", times_s[1] / times_s[0], "times", at_most=15)
    pairs = [flag["files"] for flag in reports[1]["flags"] if flag["kind"] == "copied_run"]
    caught = sum(pair in pairs for pair in planted)
    yield Figure("planted copies found", 100 * caught / len(planted), "%", at_least=95)
    yield Figure("other pairs flagged", len(pairs) - caught, "pairs", at_most=100)


def board_page(bench: Bench) -> Iterator[Figure]:
    """One board of 20 runs, before and after the store gains other races and boards."""
    club = Referee(bench.folder / "boards.db")

    def enter(board: str, number: int) -> None:
        race = club.run(mode="Race.TimeTrial", laps=1, seed=number, bots=1).race
        club.boards.new(board, laps=1, seed=number)
        club.boards.submit(board, race, "Entrant")

    club.boards.new("shown", laps=1)
    solo, chance = solo_setup(club.garages, None, None, None, None, 1, None), Random(1)
    for name in map(str, range(20)):
        setup = entered(solo, name, chance)
        club.boards.submit("shown", race_file_bytes(ghost_log(setup, drive(setup, chance))), name)

    def shown_ms() -> float:
        return 50 * bench.best_s(lambda: [club.boards.show("shown") for _ in range(20)])

    before_ms = shown_ms()
    for number in range(_OTHER_RACES):
        enter(f"other-{number}", number)
    after_ms = shown_ms()
    yield Figure("board show, alone in its store", before_ms, "ms")
    yield Figure(f"board show, beside {_OTHER_RACES} other boards and races", after_ms, "ms")
    yield Figure("after over before", after_ms / before_ms, "times", at_most=1.5)
