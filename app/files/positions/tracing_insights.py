"""TracingInsights' files: `SESSION/DRIVER/LAP_tel.json`, with `laptimes.json` beside them.

Each lap's times count from its own start, so the laps' starts make the clock that cars share.
"""

import math
import re
from collections import defaultdict
from typing import Any

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Note, RecordedCar, RecordedLap, Source
from racereferee.domain.race.timesheet import Ending, Session
from racereferee.files.positions.columns import Floats
from racereferee.files.positions.members import Member
from racereferee.files.positions.messages import is_messages, notes_in
from racereferee.files.positions.records import (
    count,
    fields,
    json_in,
    milliseconds,
    number,
    records_in,
)
from racereferee.files.positions.samples import (
    F1_ACCURACY,
    f1_channels,
    f1_samples,
    require_few_cars,
)
from racereferee.files.positions.time_of_day import Driver, Record, utc_zero_s
from racereferee.files.timing.sheets import MAX_TIME_MS, pick_session, session_named, tidy
from racereferee.replay.telemetry.recording import Recording, Samples

_BESIDE = ("laptimes.json", "drivers.json", "corners.json")
_ARRAYS = ("time", "x", "y", "z", "speed", "throttle", "brake", "gear", "rpm")


def is_lap(member: Member) -> bool:
    return bool(re.match(r'\{\s*"tel"\s*:\s*\{', member.head))


def is_beside(member: Member) -> bool:
    return member.path.name in _BESIDE or is_messages(member)


def read(members: list[Member], beside: list[Member], session: str) -> Recording:
    folders: dict[Any, dict[Any, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        folders[member.path.parent.parent][member.path.parent].append(member)
    sessions = {
        one.name or "Race": (session_named(one.name) or Session.RACE, one)
        for one in sorted(folders, key=lambda one: session_named(one.name) is not Session.RACE)
    }
    if len(sessions) < len(folders):
        raise BadInputError("these are the laps of several events; give one session's folder")
    kind, folder, others = pick_session(sessions, session, members[0].origin.name)
    require_few_cars(len(folders[folder]))
    files, warnings = {member.path: member for member in beside}, list(others)

    def listed(name: str) -> list[Record]:
        return records_in(json_in(files[folder / name])) if folder / name in files else []

    drivers = [
        _driver(own, files.get(path / "laptimes.json"), kind, warnings)
        for path, own in folders[folder].items()
    ]
    notes = notes_in(one for one in beside if folder.is_relative_to(one.path.parent))
    zero_s = utc_zero_s(drivers, notes, listed("corners.json"), warnings)
    entries = listed("drivers.json")
    cars = [_car(driver, entries, notes) for driver in drivers]
    parts = [_part(car.key, one, zero_s or 0) for car, one in zip(cars, drivers, strict=True)]
    starts_s = [driver.starts_s[1] for driver in drivers if 1 in driver.starts_s and kind.is_race]
    whole = Recording(
        source=Source(
            kind="TracingInsights",
            accuracy=F1_ACCURACY,
            session=kind,
            utc=zero_s is not None,
            start_ms=milliseconds(min(starts_s, default=math.nan) + (zero_s or 0)),
        ),
        cars=tuple(_with_result(cars, [part.laps for part in parts]) if kind.is_race else cars),
        notes=notes if zero_s is not None else (),
        warnings=tuple(dict.fromkeys(warnings)),
    )
    return Recording.joined([whole, *parts])


def _driver(own: list[Member], times: Member | None, kind: Session, warnings: list[str]) -> Driver:
    code = tidy(own[0].path.parent.name)
    if times is None or not code:
        raise BadInputError(
            f"{own[0].name}: the cars cannot be aligned without each driver's laptimes.json; "
            "give the session's whole folder"
        )
    rows = {lap: row for row in records_in(json_in(times)) if (lap := count(row.get("lap")))}
    laps, lengths_s = {}, {}
    for member in own:
        if not (lap := count(member.path.name.partition("_")[0])):
            raise BadInputError(f"{member.name}: a lap's file must be named like 12_tel.json")
        laps[lap], lengths_s[lap] = _lap(member)
    starts_s = {lap: s for lap, row in rows.items() if not math.isnan(s := number(row.get("lST")))}
    if not starts_s:
        if not kind.is_race:
            raise BadInputError(f"{times.name}: the cars cannot be aligned, as no lap has a start")
        if any("5" in str(row.get("status")) for row in rows.values()):
            warnings.append("these files do not time a red flag, so the cars may be out of step")
        starts_s[1] = 0
    for lap in sorted({*rows, *laps}):
        start_s, row = starts_s.get(lap, math.nan), rows.get(lap, {})
        ends_s = (start_s + lengths_s.get(lap, math.nan), start_s + number(row.get("time")))
        # The first lap's official time leaves out the moment before the cars move.
        best_first = (number(row.get("sesT")), *(ends_s if lap == 1 else ends_s[::-1]))
        if known := [end_s for end_s in best_first if not math.isnan(end_s)]:
            starts_s.setdefault(lap + 1, known[0])
    if lost := sorted(set(laps) - set(starts_s)):
        warnings.append(
            f"{code}'s laps from {lost[0]} on were left out: they cannot be put on the common "
            "clock, since an earlier lap has neither a time nor a file"
        )
    if missing := len(set(rows) - set(laps)):
        warnings.append(f"{missing} of {code}'s {len(rows)} laps have no file of positions")
    return Driver(code, rows, laps, starts_s)


def _lap(member: Member) -> tuple[Samples, float]:
    """Return a lap's real positions, and its length in seconds."""
    given = fields(fields(json_in(member)).get("tel"))
    arrays = {name: _numbers(given.get(name)) for name in _ARRAYS}
    rows = len(arrays["time"])
    if not len(arrays["x"]) == len(arrays["y"]) == rows:
        raise BadInputError(f"{member.name}: time, x and y must be lists of one length")
    arrays = {n: one if len(one) == rows else np.full(rows, np.nan) for n, one in arrays.items()}
    # The rows between them are interpolated, for the times of the car's own data.
    real = (abs(arrays["x"] - arrays["x"].round()) + abs(arrays["y"] - arrays["y"].round())) < 1e-6
    own = {name: one[real] for name, one in arrays.items()}
    samples = f1_samples(member.name, own["time"], map(own.__getitem__, "xyz"), **f1_channels(own))
    return samples, float(arrays["time"][-1]) if rows else math.nan


def _numbers(values: Any) -> Floats:
    values = values if isinstance(values, list) else []
    return np.array([one if type(one) is float else number(one) for one in values], float)


def _car(driver: Driver, listed: list[Record], notes: tuple[Note, ...]) -> RecordedCar:
    facts = next(iter(driver.rows.values()), {})
    facts = facts | next((one for one in listed if one.get("driver") == driver.code), {})
    # The older files have no numbers, but race control writes them as `16 (LEC)`.
    told = re.findall(rf"(\d+) \({re.escape(driver.code)}\)", " ".join(one.text for one in notes))
    found = count(facts.get("dn")) or count(facts.get("dNum")) or count(next(iter(told), None))
    name = " ".join(str(facts[part]) for part in ("fn", "ln") if facts.get(part, "None") != "None")
    return RecordedCar(
        key=str(found or driver.code),
        driver=tidy(name) or driver.code,
        number=found,
        team=tidy(str(facts.get("team") or "")),
    )


def _part(key: str, driver: Driver, zero_s: float) -> Recording:
    starts_ms = {
        lap: time_ms
        for lap, start_s in driver.starts_s.items()
        if (time_ms := milliseconds(start_s + zero_s)) is not None
    }
    parts = [
        Samples(
            one.time_ms + starts_ms[lap], {**one.channels, "lap": np.full_like(one.time_ms, lap)}
        )
        for lap, one in sorted(driver.laps.items())
        if lap in starts_ms
    ]
    laps = [
        RecordedLap(
            car=key,
            lap=lap,
            lap_ms=count(number(row.get("time")) * 1000, MAX_TIME_MS),
            end_ms=starts_ms.get(lap + 1),
            valid=row.get("del") is not True,
            pit_lane=any(number(row.get(name)) > 0 for name in ("pin", "pout")),
            sectors_ms=_sectors_ms(row),
        )
        for lap, row in sorted(driver.rows.items())
        # Fast-F1 adds the lap on which a car stopped, with no time and no place.
        if lap < max(driver.rows) or count(row.get("time")) or count(row.get("pos"))
    ]
    return Recording(samples={key: Samples.joined(parts)} if parts else {}, laps=tuple(laps))


def _sectors_ms(row: Record) -> tuple[int, ...]:
    sectors = [count(number(row.get(name)) * 1000, MAX_TIME_MS) for name in ("s1", "s2", "s3")]
    return tuple(filter(None, sectors)) if all(sectors) else ()


def _with_result(cars: list[RecordedCar], laps: list[tuple[RecordedLap, ...]]) -> list[RecordedCar]:
    """Order the cars by their last laps. One whose last ends before the winner's has retired."""
    lasts = [(-own[-1].lap, own[-1].end_ms) if own else (0, 0) for own in laps]
    ranks = [(lap, end_ms) for lap, end_ms in lasts if end_ms is not None]
    if len(ranks) < len(cars):
        return cars
    order = sorted(range(len(cars)), key=ranks.__getitem__)
    return [
        attrs.evolve(
            car,
            place=order.index(at) + 1,
            laps=-lap,
            ending=Ending.FINISHED if lap and end_ms >= min(ranks)[1] else Ending.RETIRED,
        )
        for at, (car, (lap, end_ms)) in enumerate(zip(cars, ranks, strict=True))
    ]
