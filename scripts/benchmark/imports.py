"""How the cost of importing a lap table grows with its length."""

import random
from collections.abc import Iterator
from itertools import count

from racereferee.domain.times import clock
from scripts.benchmark.bench import Bench, Figure, referee

_CARS = 24


def import_growth(bench: Bench) -> Iterator[Figure]:
    """The whole command into a new store, read models included, without Python's start-up."""
    short_s, long_s = (_import_s(bench, laps) for laps in (100, 1000))
    yield Figure(f"import, {_CARS} cars and 100 laps", short_s * 1000, "ms")
    yield Figure(f"import, {_CARS} cars and 1,000 laps", long_s * 1000, "ms")
    yield Figure("1,000 laps over 100", long_s / short_s, "times", at_most=12)


def _import_s(bench: Bench, laps: int) -> float:
    chance, table = random.Random(laps), bench.folder / f"laps-{laps}.csv"
    rows = (
        f"Driver {car},{lap},{clock(90_000 + chance.randrange(1000))}\n"
        for lap in range(1, laps + 1)
        for car in range(_CARS)
    )
    table.write_text("driver,lap,time\n" + "".join(rows))
    stores = (bench.folder / f"import-{laps}-{attempt}.db" for attempt in count())
    return bench.best_s(lambda: referee("import", table, "--store", next(stores)))
