"""python -m scripts.golden check    verify each golden race against its pinned hash
python -m scripts.golden node     do so with the portable core's module under Node
python -m scripts.golden write    record the races again, and pin the hashes that they reach
"""

import json
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

from scripts.golden.pins import FOLDER, HASHES, fault_in, pinned_hashes


def check() -> int:
    failures = 0
    for name, final_hash in pinned_hashes().items():
        fault = fault_in(name, final_hash)
        failures += fault is not None
        print(f"{name} on {platform.machine()}: {fault or f'verified {final_hash}'}", flush=True)
    return 1 if failures else 0


def node() -> int:
    from scripts.golden.node_core import under_node

    with under_node():
        return check()


def write() -> int:
    from racereferee import Referee
    from racereferee.recording.grid import Grid
    from racereferee.recording.racing import RunReport, readied, run_race
    from racereferee.recording.tournaments import run_event
    from racereferee.replay.progress import unreported
    from scripts.golden.scenes import SCENES

    def record(store: Path, title: str | None, grid: Grid) -> RunReport:
        return run_race(store, title, readied(title, grid, unreported), unreported)

    hashes = {}
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "golden.db"
        for scene in SCENES:
            title = scene.__name__.replace("_", "-")
            report = run_event(store, title, scene(), partial(record, store))
            name = f"{title}.race"
            hashes[name] = report.final_hash
            # A file holds the time that it was recorded, so one that is still right is left alone.
            if fault_in(name, report.final_hash):
                (FOLDER / name).unlink(missing_ok=True)
                Referee(store).export(title, FOLDER / name)
                print(f"wrote {name}: {report.frames * report.cars:,} car-frames")
    for file in FOLDER.glob("*.race"):
        if file.name not in hashes:
            file.unlink()
    HASHES.write_text(json.dumps(hashes, indent=2) + "\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    task = {"check": check, "node": node, "write": write}.get(" ".join(sys.argv[1:]))
    sys.exit(task() if task else __doc__)
