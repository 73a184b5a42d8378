"""Importing a real recording, beside pandas reading the same files."""

import subprocess
import sys
import tarfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from scripts.benchmark.bench import Bench, Figure, elapsed_s, referee

AUSTRIA = Path(__file__).resolve().parents[3] / "shared/data/recordings/openf1-austria-2024"
_IMPORT_AND_REPORT_MEMORY = """
import resource, sys
from racereferee import Referee

Referee(sys.argv[1]).import_file(sys.argv[2], "austria")
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""


def import_austria(bench: Bench) -> Iterator[Figure]:
    """Both read the unpacked files, in turns. Ours is the whole command, without start-up."""
    import pandas as pd

    if not (archive := AUSTRIA / "location.tar.xz").exists():
        raise SystemExit("this needs the real recordings in ../shared/data")
    with tarfile.open(archive) as tar:
        tar.extractall(folder := bench.folder / "austria", filter="data")
    tables = sorted(folder.rglob("*.csv"))
    stores = (bench.folder / f"austria-{attempt}.db" for attempt in count())
    work = {
        "pandas.read_csv, dates parsed": lambda: [
            pd.read_csv(table, parse_dates=["date"], date_format="ISO8601") for table in tables
        ],
        "referee import": lambda: referee("import", folder, "--store", next(stores)),
        "referee import, from the .tar.xz": lambda: referee(
            "import", archive, "--store", next(stores)
        ),
    }
    turns = [[elapsed_s(one) for one in work.values()] for _ in range(1 + bench.repeats)]
    times_s = [min(own) for own in zip(*turns[1:], strict=True)]
    for name, time_s in zip(work, times_s, strict=True):
        yield Figure(name, time_s, "s")
    yield Figure("import over pandas", times_s[1] / times_s[0], "times", at_most=5)
    yield Figure("the same, from the .tar.xz", times_s[2] / times_s[0], "times", at_most=5)
    command = [sys.executable, "-c", _IMPORT_AND_REPORT_MEMORY, store := next(stores), archive]
    peak_mb = float(subprocess.run(command, capture_output=True, check=True).stdout)
    yield Figure("peak memory of the import", peak_mb, "MB", at_most=500)
    size = referee("export", "austria", "-o", bench.folder / "austria.race", "--store", store)
    yield Figure(".race over .tar.xz", size["bytes"] / archive.stat().st_size, "times", at_most=1)
