"""What it costs to give each driver a process of its own."""

from collections.abc import Iterator
from pathlib import Path

from racereferee import Referee
from racereferee.catalogue.race_plan import RacePlan
from racereferee.contests.entries import Program
from racereferee.contests.heats import Heat, drive_heat
from racereferee.contests.sandbox import why_no_sandbox
from racereferee.domain.inputs import FRAMES_PER_SECOND
from scripts.benchmark.bench import CARS, Bench, Figure

DRIVER = Path(__file__).resolve().parents[2] / "examples" / "careful.py"


def isolated_heat(bench: Bench) -> Iterator[Figure]:
    names, files = [f"Car {n}" for n in range(CARS)], {"driver.py": DRIVER.read_bytes()}
    entries = [Program(name=name, files=files, driver="driver.py:drive") for name in names]
    heat = Heat(title="Heat", plan=RacePlan(bots=0), entries=entries, trust=True)
    frames = set()

    def in_process() -> None:
        drivers = dict.fromkeys(names, f"{DRIVER}:drive")
        frames.add(Referee(":memory:").run(drivers=drivers).frames)

    def isolated() -> None:
        (file := bench.folder / "heat.race").write_bytes(drive_heat(heat))
        events = Referee().events(file)
        if any(one["type"] == "DriverFaulted" for one in events):
            raise SystemExit("an entry failed, so the heat is no measure")

    together_s, apart_s = map(bench.best_s, (in_process, isolated))
    yield Figure(f"{CARS} drivers in one process", together_s, "s")
    yield Figure(f"each {'trusted' if why_no_sandbox() else 'in a sandbox'}", apart_s, "s")
    yield Figure("isolated over in-process", apart_s / together_s, "times", at_most=5)
    yield Figure("over real time", max(frames) / FRAMES_PER_SECOND / apart_s, "times", at_least=1)
