"""The fuzz targets. Each works in the current folder, and may raise only a `RefereeError`."""

import io
import json
import random
import zipfile
from collections.abc import Callable
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgpack
import openpyxl
import zstandard

from racereferee import Referee
from racereferee.files.inputs_table import read_inputs
from racereferee.files.timing.season_tables import read_places, read_roster
from racereferee.files.toml import to_toml
from racereferee.replay.racefile.format import CHECKSUM_BYTES, read_race_file
from scripts.fuzz.extremes import drive_wildly, extreme_setup
from scripts.fuzz.packets import packet_targets
from scripts.fuzz.positions import position_targets
from tests.support.more_results import SAMPLES
from tests.support.positions import csv_of, table_rows

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
LEAGUE = ROOT / "examples" / "league"
_SHEET = "xl/worksheets/sheet1.xml"


class Target(NamedTuple):
    read: Callable[[bytes], object]
    seeds: list[bytes]


def targets() -> dict[str, Target]:
    """Return the targets by name. The simulators' seeds are real files, where those exist."""
    referee, table = Referee("seed.db"), io.StringIO()
    referee.run(race="seed", bots=2, laps=1, export_to="seed.race")
    referee.write_inputs("seed", table)
    race, laps = Path("seed.race").read_bytes(), (LEAGUE / "race.csv").read_bytes()
    events = [(one.topic, one.body) for one in read_race_file(Path("seed.race")).records]
    tape_at = 15 + int.from_bytes(race[11:15], "little")
    book = openpyxl.Workbook()
    for line in laps.decode().splitlines():
        book.worksheets[0].append(line.split(","))
    book.save("seed.xlsx")
    parts = zipfile.ZipFile("seed.xlsx")

    def whole_file(content: bytes) -> None:
        Path("given.race").write_bytes(content + sha256(content).digest())
        referee.verify("given.race")
        _imported(Path("given.race"))

    def its_events(batch: bytes) -> None:
        packed = zstandard.compress(batch)
        size = len(packed).to_bytes(4, "little")
        whole_file(race[:11] + size + packed + race[tape_at:-CHECKSUM_BYTES])

    def sheet(xml: bytes) -> None:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name in parts.namelist():
                archive.writestr(name, xml if name == _SHEET else parts.read(name))
        _imported(content.getvalue())

    def catalogue(kind: str, name: str) -> Callable[[bytes], object]:
        return lambda content: referee.catalogue(kind).find(_saved(name, content))

    def shipped(kind: str) -> list[bytes]:
        found = referee.catalogue(kind)
        return [to_toml(found.find(name)).encode() for name in islice(found.ids, 3)]

    square = [(0, 0), (900, 0), (900, 900), (0, 900), (0, 9)]
    line = {"type": "LineString", "coordinates": [[x / 1e5, y / 1e5] for x, y in square]}
    points = "x,y\n" + "".join(f"{x},{y}\n" for x, y in square)
    return {
        "race-file": Target(whole_file, [race[:-CHECKSUM_BYTES]]),
        "race-events": Target(its_events, [msgpack.packb(events)]),
        "core": Target(_extreme, [b"1"]),
        "lap-table": Target(_imported, [laps]),
        "xlsx": Target(sheet, [parts.read(_SHEET)]),
        "assetto-corsa": Target(_imported, _real("ac-*")),
        "competizione": Target(_imported, _real("acc-*")),
        "iracing": Target(_imported, _real("iracing-*")),
        "rfactor": Target(_imported, _real("rf2-*")),
        **{name: Target(_imported, [seed]) for name, seed in SAMPLES.items()},
        "decisions": Target(
            lambda content: _imported(laps, decisions=content),
            [b"driver,kind,seconds,lap\n,result_at_lap,,1\nAda Brandt,time,5,\n"],
        ),
        "roster": Target(
            lambda content: read_roster(content, "given"), [(LEAGUE / "roster.csv").read_bytes()]
        ),
        "places": Target(
            lambda content: read_places(content, "given"),
            [b"round,session,driver,team,position\n1,race,Ada,Red,1\n"],
        ),
        "inputs": Target(
            lambda content: read_inputs(_saved("given.csv", content)),
            ["".join(table.getvalue().splitlines(keepends=True)[:7]).encode()],
        ),
        "trace": Target(
            lambda content: referee.auditor.screen([content]),
            [b"time_ms,steer,throttle,brake\n0,0.1,1,0\n900,-0.5,1,0\n9000,0.4,0,1\n"],
        ),
        "centre-line": Target(catalogue("tracks", "given.csv"), [points.encode()]),
        "geojson": Target(catalogue("tracks", "given.geojson"), [json.dumps(line).encode()]),
        "vehicle": Target(catalogue("vehicles", "given.toml"), shipped("vehicles")),
        "mode": Target(catalogue("modes", "given.toml"), shipped("modes")),
        "detector": Target(_imported, [csv_of(table_rows(step_ms=400)).encode()]),
        **{name: Target(*one) for name, one in (packet_targets() | position_targets()).items()},
    }


def _extreme(seed: bytes) -> None:
    chance = random.Random(seed)
    drive_wildly(extreme_setup(chance), chance, frames=3000)


def _imported(file: bytes | Path, decisions: bytes | None = None) -> None:
    referee = Referee("given.db")
    try:
        referee.import_file(file, "given", decisions=decisions)
        referee.results("given")
    finally:
        for path in Path().glob("given.db*"):
            path.unlink()


def _saved(name: str, content: bytes) -> Path:
    Path(name).write_bytes(content)
    return Path(name)


def _real(pattern: str) -> list[bytes]:
    found = [path.read_bytes() for path in (DATA / "sim-results").glob(pattern)]
    return sorted(found, key=len)[:2]
