"""The text result of Race 07, GTR2, GT Legends, F1 Challenge and RaceRoom played offline."""

import re
from collections.abc import Sequence
from math import inf
from pathlib import PureWindowsPath

import attrs

from racereferee.domain.race.timesheet import (
    Ending,
    Imposed,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.cells import parse_number
from racereferee.files.timing import order, sheets
from racereferee.files.timing.lap_times import time_or_none_ms
from racereferee.files.timing.result_file import ResultFile, UnreadableError

MAX_LINES = 200_000
_START = re.compile(r"(?i)\s*+(//.*+\s*+)*+\[Header\]")
_LAP = re.compile(r"\((\d{1,5}),[^,]*,\s*([\d:.]+)\)")
_WHOLE_RACE_TIME = re.compile(r"DNF|DNS|DQ|.*\.\d{3}")
_CLOSES_ITS_FILE = re.compile(r"(?i)race|gtr2")
_NOT_RUNNING = {"DNF": Ending.RETIRED, "DQ": Ending.RETIRED, "DNS": Ending.DID_NOT_START}


@attrs.define
class _Section:
    values: dict[str, str] = attrs.field(factory=dict)
    laps_ms: dict[int, int | None] = attrs.field(factory=dict)
    """By the file's own numbers. Many are missing."""

    def text(self, *keys: str) -> str:
        return next((self.values[key] for key in keys if key in self.values), "")

    def count(self, *keys: str) -> int:
        return sheets.car_number(self.text(*keys)) or 0


def matches(file: ResultFile) -> bool:
    return bool(_START.match(file.text))


def read(file: ResultFile) -> Timesheet:
    sections, session = _sections(file), sheets.session_asked(file.session)
    slots = [one for name, one in sections.items() if name.startswith("slot")]
    _require_whole(sections, slots, file.name)
    sheets.require_few_cars(len(slots), file.name)
    first_lap = 0 if any(0 in slot.laps_ms for slot in slots) else 1
    entries = [(slot, _car(slot, first_lap, session, file.name)) for slot in slots]
    entries.sort(key=lambda entry: _rank(*entry))
    cars = [car for _, car in entries]
    doubtful = not file.session and all(car.ending is not Ending.FINISHED for car in cars)
    return order.sheet_in_order(
        session,
        cars,
        PureWindowsPath(sections.get("race", _Section()).text("scene")).stem,
        imposed=(
            Imposed(at, disqualified=True)
            for at, (slot, _) in enumerate(entries)
            if slot.text("racetime") == "DQ"
        ),
        warnings=[sheets.perhaps_no_race("nobody finished")] * doubtful,
    )


def _sections(file: ResultFile) -> dict[str, _Section]:
    """Return the first section of each name. RaceRoom repeats them, even after the end."""
    if file.text.count("\n") > MAX_LINES:
        raise UnreadableError(f"{file.name}: this result can have at most {MAX_LINES:,} lines")
    sections: dict[str, _Section] = {}
    section = _Section()
    for line in map(str.strip, file.text.split("\n")):
        key, _, value = line.partition("=")
        if line.startswith("[") and line.endswith("]"):
            sections.setdefault(line[1:-1].casefold(), section := _Section())
            if "end" in sections:
                break
        elif key == "Lap" and (lap := _LAP.fullmatch(value)):
            section.laps_ms[int(lap[1])] = time_or_none_ms(lap[2])
        else:
            section.values[key.strip().casefold()] = sheets.tidy(value)
    return sections


def _require_whole(sections: dict[str, _Section], slots: Sequence[_Section], source: str) -> None:
    if "end" in sections:
        return
    game = sections.get("header", _Section()).text("game")
    if _CLOSES_ITS_FILE.match(game):
        raise UnreadableError(f"{source}: this {game[:40]} result is cut off: it has no [END]")
    if not slots or not _WHOLE_RACE_TIME.fullmatch(slots[-1].text("racetime")):
        raise UnreadableError(f"{source}: this result is cut off: its last car has no RaceTime")


def _car(slot: _Section, first_lap: int, session: Session, source: str) -> TimedCar:
    timed = {number - first_lap: TimedLap(lap_ms) for number, lap_ms in slot.laps_ms.items()}
    laps = sheets.numbered(timed, slot.count("laps", "racelaps"), source)
    # A car that was still out has a time of zero, or a huge negative one.
    total_ms = time_or_none_ms(said := slot.text("racetime"))
    steam_id, team = slot.text("steamid"), slot.text("team")
    car = TimedCar(
        driver=slot.text("driver"),
        player_id=steam_id if steam_id.strip("0").isdigit() else "",
        team="" if team == "TEMPLATE_TEAM" else team,
        grid=slot.count("qualplace") or None,
        ending=Ending.FINISHED if total_ms else _NOT_RUNNING.get(said, Ending.RUNNING),
        laps=sheets.ending_at(laps, total_ms if session.is_race else None),
    )
    return sheets.with_best_lap(car, time_or_none_ms(slot.text("bestlap", "racebestlap")))


def _rank(slot: _Section, car: TimedCar) -> tuple[float, ...]:
    """Only F1 Challenge gives places. Cars with no time are parted by how far they got."""
    distance_m = parse_number(slot.text("lapdistancetravelled")) or 0
    return slot.count("raceplace") or inf, *order.on_the_road(car), -distance_m
