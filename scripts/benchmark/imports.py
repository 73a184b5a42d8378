"""How the cost of importing a lap table grows with its length, and a folder's with its files."""

import json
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


def folder_growth(bench: Bench) -> Iterator[Figure]:
    """The same for a folder of Assetto Corsa results, each of 24 cars and 30 laps."""
    few_s, many_s = (_folder_s(bench, files) for files in (10, 100))
    yield Figure("import, a folder of 10 files", few_s * 1000, "ms")
    yield Figure("import, a folder of 100 files", many_s * 1000, "ms")
    yield Figure("100 files over 10", many_s / few_s, "times", at_most=12)


def _folder_s(bench: Bench, files: int) -> float:
    (folder := bench.folder / f"results-{files}").mkdir()
    for number in range(files):
        (folder / f"round-{number}.json").write_text(_server_result(random.Random(number)))
    stores = (bench.folder / f"folder-{files}-{attempt}.db" for attempt in count())
    return bench.best_s(lambda: referee("import", folder, "--store", next(stores)))


def _server_result(chance: random.Random) -> str:
    laps, totals = [], []
    for car in range(_CARS):
        who = {"DriverName": f"Driver {car}", "DriverGuid": str(7 * 10**16 + car), "CarId": car}
        total_ms = 0
        for _ in range(30):
            sectors_ms = [30_000 + chance.randrange(1000) for _ in range(3)]
            total_ms += sum(sectors_ms)
            times = {"LapTime": sum(sectors_ms), "Sectors": sectors_ms, "Timestamp": total_ms}
            laps.append(who | times | {"Cuts": 0, "Tyre": "M"})
        totals.append(who | {"TotalTime": total_ms})
    return json.dumps({"Type": "RACE", "Cars": [], "Result": totals, "Laps": laps}, indent=2)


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
