"""A recording of an Automobilista 2 or Project CARS server, as pcars-ds-liveview polls it."""

import re
import warnings
from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Accuracy, RecordedCar, RecordedLap, Source
from racereferee.domain.race.timesheet import Ending, Session
from racereferee.files.positions.accuracy import rate_hz
from racereferee.files.positions.columns import Floats
from racereferee.files.positions.members import Member
from racereferee.files.positions.records import count, fields, json_items, milliseconds, number
from racereferee.files.positions.samples import MMPS_PER_KMH, require_few_cars, samples_of
from racereferee.files.timing.sheets import MAX_TIME_MS, pick_session, session_named, tidy
from racereferee.replay.telemetry.recording import UNIT, Recording

Tables = dict[str, Floats]
"""For each field, a row for each poll and a column for each car. NaN where a car is not there."""

_FIELDS = (
    *("PosX", "PosZ", "Speed", "Orientation", "CurrentLap", "CurrentSector", "LastLapTime"),
    *("S1Time", "S2Time", "S3Time", "RacePosition", "GridPosition"),
)
_RACING, _IN_PITS, _FINISHED, _OUT = range(4)
_STATES = {
    **dict.fromkeys(("EnteringPits", "InPits", "ExitingPits", "InGarage"), _IN_PITS),
    **dict.fromkeys(("Retired", "DNF", "Disqualified"), _OUT),
    "Finished": _FINISHED,
}
_STALE_POLLS = 5
_MAX_CELLS = 2_000_000


class _Poll(NamedTuple):
    stage: str
    track: str
    now_s: float
    delta_s: float
    laps: int | None
    names: tuple[str, ...]
    rows: Floats


def is_polls(member: Member) -> bool:
    old = member.head.startswith("___PCARSCompressed")
    return old or bool(re.match(r'\[\s*\{\s*"(globals|participants)"\s*:', member.head))


def read(member: Member, session: str) -> Recording:
    classes: dict[str, str] = {}
    if not member.head.startswith("["):
        raise BadInputError(f"{member.name}: this is the recorder's old packing; export it again")
    polls = [poll for one in json_items(member) if (poll := _poll(one, classes)).names]
    if not polls:
        raise BadInputError(f"{member.name}: no car was on the server")
    kind, polls, others = pick_session(_sessions(polls), session, member.name)
    names, tables = _tables(polls)
    fresh = _is_fresh(tables)
    tables = {field: table[fresh] for field, table in tables.items()}
    time_s, timed = _sample_times(_poll_times(member.name, polls)[fresh], tables)
    start_ms = _start_ms(time_s, tables) if kind.is_race else None
    channels = _channels(tables)
    samples = {
        name: samples_of(member.name, time_s, **{n: one[:, car] for n, one in channels.items()})
        for car, name in enumerate(names)
    }
    own = [{field: table[:, car] for field, table in tables.items()} for car in range(len(names))]
    laps = [_laps(name, time_s, one, start_ms) for name, one in zip(names, own, strict=True)]
    cars = [_car(name, classes[name], one) for name, one in zip(names, own, strict=True)]
    return Recording(
        source=Source(
            kind="Automobilista 2 or Project CARS",
            accuracy=Accuracy(
                rate_hz=rate_hz(samples.values()),
                error_m=0.5 if timed else 3,
                lateral=True,
                heading="heading_x" in channels,
            ),
            session=kind,
            utc=bool(time_s[0] > 1e8),
            start_ms=start_ms,
            # The same field holds the minutes of a timed race, which then nobody drives as laps.
            laps=polls[-1].laps if polls[-1].laps == max(car.laps or 0 for car in cars) else None,
        ),
        cars=tuple(_in_order(cars, laps) if kind.is_race else cars),
        samples=samples,
        laps=tuple(lap for one in laps for lap in one),
        warnings=others,
    )


def _poll(poll: dict[str, Any], classes: dict[str, str]) -> _Poll:
    server, names, rows = fields(poll.get("globals")), list[str](), []
    about = fields(server.get("attributes"))
    cars = [fields(car) for car in fields(poll.get("participants")).values()]
    require_few_cars(len(cars))
    # The list is in race order. Two cars of one name are told apart by their places on the grid.
    for car in sorted(cars, key=lambda car: count(car.get("GridPosition")) or 0):
        if car.get("PosX") or car.get("PosZ"):
            name = tidy(str(car.get("Name", ""))) or "Unnamed"
            names.append(f"{name} ({len(names) + 1})" if name in names else name)
            classes[names[-1]] = tidy(str(car.get("VehicleClassName") or ""))
            if isinstance(angles := car.get("Orientation"), list):  # CREST's are in radians.
                car |= {"Orientation": np.degrees(number(fields(angles).get("1"))), "Speed": None}
            state = _STATES.get(str(car.get("State")), _RACING)
            rows.append([*(number(car.get(field)) for field in _FIELDS), state])
    return _Poll(
        tidy(str(about.get("SessionStage") or "Race")),
        str(about.get("TrackId")),
        number(server.get("now")),
        number(server.get("sensorLayer_UpdateDelta")) / 1000,
        count(about.get("RaceLength")),
        tuple(names),
        np.array(rows),
    )


def _sessions(polls: list[_Poll]) -> dict[str, tuple[Session, list[_Poll]]]:
    """Split the polls into sessions. Races come first, and then the longest."""
    runs, lap = [[polls[0]]], _FIELDS.index("CurrentLap")
    for before, poll in pairwise(polls):
        was = dict(zip(before.names, before.rows[:, lap], strict=True))
        fell = any(
            was.get(n, 0) > now for n, now in zip(poll.names, poll.rows[:, lap], strict=True)
        )
        restarted = fell and poll.rows[:, lap].max() <= min(before.rows[:, lap].max() - 1, 1)
        if restarted or (poll.stage, poll.track) != (before.stage, before.track):
            runs.append([])
        runs[-1].append(poll)
    sessions, seen = {}, defaultdict[str, int](int)
    # A session's first polls still show the one before, and so make a short run of their own.
    for run in [run for run in runs if len(run) > _STALE_POLLS] or runs[-1:]:
        stale = [
            at for at, one in enumerate(run[:-1][:_STALE_POLLS]) if _FINISHED in one.rows[:, -1]
        ]
        seen[stage := run[0].stage] += 1
        name = stage if seen[stage] == 1 else f"{stage}-{seen[stage]}"
        sessions[name] = session_named(stage) or Session.RACE, run[max(stale, default=-1) + 1 :]
    return dict(sorted(sessions.items(), key=lambda one: (not one[1][0].is_race, -len(one[1][1]))))


def _tables(polls: list[_Poll]) -> tuple[list[str], Tables]:
    names = list(dict.fromkeys(name for poll in polls for name in poll.names))
    require_few_cars(len(names))
    if len(polls) * len(names) > _MAX_CELLS:
        raise BadInputError(f"a server's recording can have at most {_MAX_CELLS:,} positions")
    values = np.full((len(polls), len(names), len(_FIELDS) + 1), np.nan)
    for at, poll in enumerate(polls):
        values[at, [names.index(name) for name in poll.names]] = poll.rows
    return names, dict(zip((*_FIELDS, "State"), np.moveaxis(values, 2, 0), strict=True))


def _is_fresh(tables: Tables) -> Any:
    """Return whether each poll is new. While every car stands, a repeat is still true."""
    same = np.all(
        [np.nan_to_num(np.diff(one, axis=0)) == 0 for one in tables.values()], axis=(0, 2)
    )
    moved = np.nan_to_num(abs(np.diff(tables["PosX"] + 1j * tables["PosZ"], axis=0))).max(axis=1)
    latest = np.maximum.accumulate(np.where(same, 0, np.arange(len(same))))
    # A step of over 200 m is the jump to the grid or the garage.
    return np.append(True, ~same | (moved[latest] < 300) | (moved[latest] > 200_000))


def _poll_times(source: str, polls: list[_Poll]) -> Floats:
    now_s = np.array([poll.now_s for poll in polls])
    steps_s = np.array([poll.delta_s for poll in polls[1:]])
    if (unknown := ~(steps_s > 0)).any():
        usual_s = (now_s[-1] - now_s[0]) / len(steps_s)
        if unknown.all() and not usual_s > 0:
            raise BadInputError(f"{source}: the cars cannot be aligned, since no poll has a time")
        steps_s[unknown] = usual_s if unknown.all() else np.median(steps_s[~unknown])
    # The server's clock has only whole seconds, but it shows where the recorder was paused.
    steps_s = np.where(np.diff(now_s) > steps_s + 2, np.diff(now_s), steps_s)
    return np.asarray(np.nan_to_num(now_s[0]) + np.append(0, np.cumsum(steps_s)))


def _sector_clock_s(tables: Tables) -> Floats:
    """Return how long each car has been in its sector, as the game counted at each update."""
    sectors = [tables["CurrentSector"] == sector for sector in (1, 2, 3)]
    return np.select(sectors, [tables[f"S{n}Time"] for n in (1, 2, 3)], np.nan) / 1000


def _sample_times(poll_s: Floats, tables: Tables) -> tuple[Floats, bool]:
    """Return when each update was made, and whether the game's own data gave most of them.

    A poll comes up to half a second after the update that it shows. The cars' sector clocks give
    the true step between two updates. Failing that, their distances over their speeds do.
    """
    polled_s = np.diff(poll_s)
    ticks_s = np.diff(_sector_clock_s(tables), axis=0)
    ticks_s[~(ticks_s > 0) | (np.diff(tables["CurrentSector"], axis=0) != 0)] = np.nan
    speed_mmps = (tables["Speed"][1:] + tables["Speed"][:-1]) / 2 * MMPS_PER_KMH
    speed_mmps[~(speed_mmps > 10_000)] = np.nan
    driven_s = abs(np.diff(tables["PosX"] + 1j * tables["PosZ"], axis=0)) / speed_mmps
    steps_s, timed = polled_s, np.zeros(len(polled_s), bool)
    for table in (driven_s, ticks_s):
        with warnings.catch_warnings(action="ignore"):  # A row can be all NaN.
            usual_s = np.nanmedian(table, axis=1)
        fits = (usual_s > 0.002) & (usual_s < polled_s + 1)
        steps_s, timed = np.where(fits, usual_s, steps_s), timed | fits
    return poll_s[0] + np.append(0, np.cumsum(steps_s)), bool(2 * timed.sum() > len(timed))


def _start_ms(time_s: Floats, tables: Tables) -> int | None:
    """Return when the lights went out, which starts every car's first lap and its clock."""
    started = (tables["CurrentLap"] >= 1).sum(axis=1) > (tables["CurrentLap"] == 0).sum(axis=1)
    clocks_s = _sector_clock_s(tables)[at := int(started.argmax())]
    running = clocks_s[(clocks_s > 0) & (clocks_s < 3)]
    return milliseconds(time_s[at] - np.median(running)) if at and len(running) else None


def _channels(tables: Tables) -> Tables:
    """The game's y is up, and seen from above its z is a quarter turn anticlockwise from x."""
    channels = {
        # A car that is out is put in its garage, which is no place that it drove to.
        "x_mm": np.where(tables["State"] == _OUT, np.nan, tables["PosX"]),
        "y_mm": tables["PosZ"],
        "lap": tables["CurrentLap"],
        "place": tables["RacePosition"],
    }
    if (tables["State"] == _IN_PITS).any():
        channels["in_pits"] = (tables["State"] == _IN_PITS) * 1.0
    if (tables["Speed"] > 0).any():
        channels["speed_mmps"] = tables["Speed"] * MMPS_PER_KMH
    turn = np.radians(tables["Orientation"])
    heading = -np.sin(turn) - 1j * np.cos(turn)
    step = np.diff(tables["PosX"] + 1j * tables["PosZ"], axis=0)
    slip = abs(np.angle(step * heading[1:].conj()))[abs(step) > 500]
    if len(slip) and np.mean(slip < np.radians(30)) > 0.7:
        channels |= {"heading_x": heading.real * UNIT, "heading_y": heading.imag * UNIT}
    return channels


def _laps(name: str, time_s: Floats, own: Tables, start_ms: int | None) -> list[RecordedLap]:
    rows = np.flatnonzero(~np.isnan(own["CurrentLap"]))
    laps, end_ms = list[RecordedLap](), start_ms
    for before, at in np.array([rows[:-1], rows[1:]]).T[np.diff(own["CurrentLap"][rows]) > 0]:
        lap, seen_ms = count(own["CurrentLap"][at] - 1), milliseconds(time_s[at])
        if lap is None or seen_ms is None:
            continue
        # The lap's time can come one update after its count.
        later = min(at + 1, len(time_s) - 1)
        changed = own["LastLapTime"][at] != own["LastLapTime"][before]
        lap_ms = count(own["LastLapTime"][at if changed else later], MAX_TIME_MS)
        if lap_ms and end_ms is not None and abs(end_ms + lap_ms - seen_ms) < 3000:
            end_ms += lap_ms
        else:
            end_ms = seen_ms - (count(own["S1Time"][at], 3000) or 0)
        laps.append(RecordedLap(car=name, lap=lap, lap_ms=lap_ms, end_ms=end_ms))
    return laps


def _car(name: str, car_class: str, own: Tables) -> RecordedCar:
    last = np.flatnonzero(~np.isnan(own["State"]))[-1:]
    ending = None
    if _FINISHED in own["State"]:
        ending = Ending.FINISHED
    elif _OUT in own["State"][last] or np.isnan(own["State"][-1]):
        ending = Ending.RETIRED
    return RecordedCar(
        key=name,
        driver=name,
        car_class=car_class,
        grid=count(own["GridPosition"][last].sum()),
        place=count(own["RacePosition"][-1]),
        laps=count(np.nanmax(own["CurrentLap"], initial=0) - 1) or 0,
        ending=ending,
    )


def _in_order(cars: list[RecordedCar], laps: list[list[RecordedLap]]) -> list[RecordedCar]:
    """Give places by the laps if a car has left the server, since the game closes up the rest."""
    if all(car.place for car in cars):
        return cars
    ends = {own[-1].car: own[-1].end_ms or 0 for own in laps if own}
    order = sorted(cars, key=lambda car: (-(car.laps or 0), ends.get(car.key, 0), car.place or 999))
    return [attrs.evolve(car, place=order.index(car) + 1) for car in cars]
