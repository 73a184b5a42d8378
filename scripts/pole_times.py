"""Print an expert bot's best lap in `formula` beside each real pole time, as a Markdown table.

    python -m scripts.pole_times [FOLDER]

FOLDER holds pole-times.csv (track, year, pole_ms) and tracks/TRACK.csv. Default: ../shared/data.
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from racereferee.catalogue.lookup import find_track
from racereferee.domain.observations import Seen
from racereferee.domain.setup.race_setup import Difficulty, Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.times import clock
from racereferee.physics.bots.field import Bots
from racereferee.physics.v1.simulation import Simulation

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


class Pole(NamedTuple):
    track: str
    year: str
    pole_ms: int
    bot_ms: int


def best_clean_lap_ms(track_file: Path) -> int:
    """Of three laps alone, under the circuit mode's defaults."""
    entry = Entry(name="Expert", number=1, vehicle=VEHICLES["formula"])
    simulation = Simulation(
        RaceSetup(mode=CIRCUIT, track=find_track(str(track_file)), entries=(entry,))
    )
    bots, laps_ms = Bots(simulation, [Difficulty.EXPERT]), []
    while not simulation.over:
        seen = bots.race(3600).observations
        laps_ms += [lap.amount for lap in seen if lap.kind is Seen.LAP and not lap.detail]
    return min(laps_ms)


def poles(folder: Path) -> Iterator[Pole]:
    with (folder / "pole-times.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            bot_ms = best_clean_lap_ms(folder / "tracks" / f"{row['track']}.csv")
            yield Pole(row["track"], row["year"], int(row["pole_ms"]), bot_ms)


def main(folder: Path) -> None:
    if not (folder / "pole-times.csv").is_file():
        sys.exit(f"{folder} has no pole-times.csv\n\n{__doc__}")
    print("| Circuit | Real pole | Year | Expert bot | Difference |\n|---|--:|--:|--:|--:|")
    for track, year, pole_ms, bot_ms in poles(folder):
        difference = f"{bot_ms / pole_ms - 1:+.1%}"
        print(f"| {track} | {clock(pole_ms)} | {year} | {clock(bot_ms)} | {difference} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DATA)
