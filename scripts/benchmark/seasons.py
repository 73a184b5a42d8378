"""How the standings' time grows with a season of shared cars."""

from collections.abc import Iterator
from random import Random

from racereferee import Referee
from scripts.benchmark.bench import Bench, Figure

_CARS, _CREW, _LAPS = 60, 3, 90


def standings_growth(bench: Bench) -> Iterator[Figure]:
    times_s = {}
    for rounds in (2, 20):
        referee = Referee(bench.folder / f"rounds-{rounds}.db")
        referee.seasons.new("cup", roster=_roster())
        for number in range(1, rounds + 1):
            referee.import_file(_race(Random(number)), f"r{number}")
            referee.seasons.add("cup", f"r{number}", round_number=number)
        if len(referee.seasons.standings("cup")["drivers"]) != _CARS * _CREW:
            raise SystemExit("not every member of every crew is in the standings")
        times_s[rounds] = bench.best_s(lambda seasons=referee.seasons: seasons.standings("cup"))
        yield Figure(f"standings, {rounds} rounds", times_s[rounds], "s")
    yield Figure("20 rounds over 2", times_s[20] / times_s[2], "times", at_most=12)


def _roster() -> bytes:
    rows = (f"Driver {car}-{seat},{car}\n" for car in range(_CARS) for seat in range(_CREW))
    return f"driver,number\n{''.join(rows)}".encode()


def _race(rng: Random) -> bytes:
    rows = (
        f"Driver {car}-{lap * _CREW // _LAPS},{car},{lap + 1},{rng.uniform(90, 92):.3f}\n"
        for car in range(_CARS)
        for lap in range(_LAPS)
    )
    return f"driver,number,lap,time\n{''.join(rows)}".encode()
