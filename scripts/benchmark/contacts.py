"""How well contacts and fault are found in recorded positions. Our own races are the truth."""

import csv
import io
import random
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from racereferee import Referee
from racereferee.answers.races import IncidentRow
from racereferee.recording.staged_scripts import SCRIPTS
from scripts.benchmark.bench import Bench, Figure

PEDALS = ("speed", "throttle", "brake", "steer")
_NOISE_M = 0.02
_SAME_MS = 700
_HARD_KMH = 5
_RACES, _SEEDS_PER_KIND = 24, 8
_TRACKS = ("four-gates", "foundry", "drift-park", "ring-road", "speed-ring")
_VEHICLES = ("street", "gt", "formula", "drift", "rally", "truck", "bike", "electric")


class Reduction(NamedTuple):
    """How a race is made into a table of positions, and imported."""

    name: str
    hz: float = 30
    without: Sequence[str] = ()
    track: bool = False

    def imported(self, referee: Referee, race: str, folder: Path) -> str:
        """Import the race's positions with noise, and return the new race's id."""
        table, road, file = io.StringIO(), folder / "road.csv", folder / "positions.csv"
        referee.write_positions(race, table, hz=self.hz, road=road if self.track else None)
        rows, noise = csv.DictReader(table.getvalue().splitlines()), random.Random(race)
        with file.open("w", newline="", encoding="utf-8") as out:
            kept = [name for name in rows.fieldnames or () if name not in self.without]
            writer = csv.DictWriter(out, kept, extrasaction="ignore")
            writer.writeheader()
            for row in rows:
                noisy = {axis: f"{noise.gauss(float(row[axis]), _NOISE_M):.3f}" for axis in "xy"}
                writer.writerow(row | noisy)
        copy = f"{race} {self.name}"
        referee.import_file(file, copy, track=road if self.track else None)
        return copy


def tally_contacts(referee: Referee, race: str, copy: str) -> Counter[str]:
    """Count the race's hard contacts and those found, and the copy's measured and false ones."""
    real, listed = _contacts(referee, race), _contacts(referee, copy)
    hard = [one for one in real if int(one["detail"].split()[2]) > _HARD_KMH]
    measured = [one for one in listed if one["certainty"] == "measured"]
    return Counter(
        hard=len(hard),
        found=sum(any(_same(one, other) for other in listed) for one in hard),
        proved=sum(any(_same(one, other) for other in measured) for one in hard),
        measured=len(measured),
        false=sum(not any(_same(other, one) for other in real) for one in measured),
    )


def advice(referee: Referee, race: str, copy: str, culprit: str | None) -> Iterable[str]:
    """Yield words for how the copy's advice on the first contact compares with the race's own."""
    for real in _contacts(referee, race)[:1]:
        found = [one for one in _contacts(referee, copy) if _same(real, one)]
        first = min(found, key=lambda one: one["elapsed_ms"] or 0, default=None)
        blamed = first and referee.evidence(copy, first["id"])["at_fault"]
        yield "staged"
        if blamed == referee.evidence(race, real["id"])["at_fault"]:
            yield "agrees"
        if blamed:
            yield "culprit" if blamed == culprit else "innocent"


def _contacts(referee: Referee, race: str) -> list[IncidentRow]:
    return [one for one in referee.incidents(race) if one["kind"] == "contact"]


def _same(real: IncidentRow, found: IncidentRow) -> bool:
    """Whether a contact that was found begins during a real one of the same cars."""
    lasted_ms = ((real["last_frame"] or 0) - (real["frame"] or 0)) * 1000 / 60
    late_ms = (found["elapsed_ms"] or 0) - (real["elapsed_ms"] or 0)
    return {*real["drivers"]} == {*found["drivers"]} and -_SAME_MS < late_ms < lasted_ms + _SAME_MS


def found_contacts(bench: Bench) -> Iterator[Figure]:
    referee, first_seed = Referee(bench.folder / "contacts.db"), secrets.randbelow(10**6)
    whole = Reduction("all columns")
    reductions = [
        whole,
        Reduction("no heading or pedals", without=("heading", *PEDALS)),
        Reduction("no sizes", without=("length", "width")),
    ]
    tallies = {one: Counter[str]() for one in reductions}
    for seed in range(first_seed, first_seed + _RACES):
        track, vehicle = _TRACKS[seed % len(_TRACKS)], _VEHICLES[seed % len(_VEHICLES)]
        race = referee.run(track=track, vehicle=vehicle, seed=seed, bots=20, laps=2).race
        for one, tally in tallies.items():
            tally.update(tally_contacts(referee, race, one.imported(referee, race, bench.folder)))
    yield Figure(f"contacts over 5 km/h, seeds from {first_seed}", tallies[whole]["hard"], "", 50)
    for one, tally in tallies.items():
        found, proved = (100 * tally[word] / tally["hard"] for word in ("found", "proved"))
        yield Figure(f"{one.name}: found", found, "%", *[95] * (one is whole))
        yield Figure("  and called measured", proved, "%")
        false = 100 * tally["false"] / max(tally["measured"], 1)
        yield Figure("  measured contacts that are false", false, "%", at_most=5)


def recorded_fault(bench: Bench) -> Iterator[Figure]:
    referee, first_seed = Referee(bench.folder / "fault.db"), 1000 + secrets.randbelow(10**9)
    whole, slow = Reduction("with the track", track=True), Reduction("at 2 Hz", 2, track=True)
    reductions = [
        whole,
        Reduction("no track"),
        Reduction("no heading or pedals", without=("heading", *PEDALS), track=True),
        Reduction("no track, heading or pedals", without=("heading", *PEDALS)),
        slow,
    ]
    tallies = {one: Counter[str]() for one in reductions}
    for kind in SCRIPTS:
        for seed in range(first_seed, first_seed + _SEEDS_PER_KIND):
            culprit = referee.stage(kind, race=(race := f"{kind} {seed}"), seed=seed)
            for one, tally in tallies.items():
                copy = one.imported(referee, race, bench.folder)
                tally.update(advice(referee, race, copy, culprit))
    yield Figure(f"staged contacts, seeds from {first_seed}", tallies[whole]["staged"], "", 30)
    for one, tally in tallies.items():
        if one is slow:
            blamed = tally["culprit"] + tally["innocent"]
            yield Figure(f"{one.name}: somebody is blamed", blamed, "times", at_most=0)
        else:
            agrees = 100 * tally["agrees"] / tally["staged"]
            yield Figure(f"{one.name}: advice agrees", agrees, "%", *[85] * (one is whole))
            yield Figure("  an innocent car is blamed", tally["innocent"], "times", at_most=0)
