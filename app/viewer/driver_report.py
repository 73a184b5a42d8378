"""One driver's telemetry as plain data, at every frame."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.race.events import SectorCompleted
from racereferee.domain.stewarding.names import car_named
from racereferee.projections.analysis import telemetry
from racereferee.projections.analysis.style import conduct_of, style_of
from racereferee.projections.analysis.telemetry import LapTrace
from racereferee.replay.frames.frames import Column, Frames
from racereferee.viewer.presentation import Presentation

Data = dict[str, Any]

_WHOLE = frozenset({"frame", "lap", "time_ms", "gained_ms", "against_time_ms", "gear", "rpm"})
_BY_FRAME = ("x_m", "y_m", *telemetry.TRACED, "gear", "rpm", "slip_deg", "wake")


def telemetry_of(
    presentation: Presentation,
    driver: str,
    lap: int | None,
    against: str | None,
    against_lap: int | None,
) -> Data:
    """Return a driver's telemetry. By default their best lap is set against the best other lap."""
    race, car = presentation.race, car_named(presentation.race, driver)
    frames = _frames_of(presentation, car)
    traces = telemetry.lap_traces(frames, race.cars[car].laps, 0)
    conduct = None
    if not race.course:
        conduct = conduct_of(race, presentation.frames, presentation.overtakes, car)
    style, why = style_of(conduct) if conduct else (None, "the channels for a style are missing")
    if frames.flag("hidden").all():
        raise RefusedError(f"the recording has no positions of {race.cars[car].driver}")
    road, own = frames.road, {name: table[:, 0] for name, table in frames.channels.items()}
    laps = np.searchsorted(
        [one.frame for one in race.cars[car].laps], frames.frame_numbers, "right"
    )
    laps = own.get("laps", laps)
    points_m = telemetry.lap_points_m(road.length_m)
    places = {n: np.interp(points_m, road.along_m, getattr(road, n)) for n in ("x_m", "y_m")}
    chosen = _chosen(traces, lap, race.cars[car].driver)
    rival = chosen and _rival(presentation, chosen, against, against_lap)
    return {
        "driver": race.cars[car].driver,
        "style": style,
        "why": why,
        "conduct": conduct and attrs.asdict(conduct),
        "laps": [_summary(presentation, one) for one in traces],
        "comparison": chosen and rival and _comparison(presentation, chosen, rival, points_m),
        "heat_map": _listed({"along_m": points_m, **places, **telemetry.heat_map(traces)})
        if traces
        else None,
        "trace": _listed(
            {
                "frame": frames.frame_numbers,
                "time_ms": telemetry.race_time_ms(frames, 0),
                "lap": laps + 1,
                "along_m": own["progress_m"] - laps * road.length_m,
                **{name: own[name] for name in _BY_FRAME if name in own},
            },
            rows=~frames.flag("hidden")[:, 0],
        ),
    }


def _frames_of(presentation: Presentation, car: int) -> Frames:
    """Return one car's channels at every frame."""
    every_frame = np.arange(presentation.frame_count)
    frames = presentation.sample(every_frame, (*_BY_FRAME, "laps", "progress_m", "hidden"), car)
    if missing := frames.missing(("progress_m", "speed_mps")):
        raise RefusedError(f"telemetry needs {' and '.join(missing)}, which this race lacks")
    return frames


def _chosen(traces: list[LapTrace], lap: int | None, driver: str) -> LapTrace | None:
    if lap is None:
        return min(traces, key=lambda one: (not one.lap.valid, one.lap.lap_ms), default=None)
    if found := next((one for one in traces if one.lap.lap == lap), None):
        return found
    laps = [one.lap.lap for one in traces]
    has = f"laps 1 to {len(laps)}" if laps else "no complete lap"
    if laps and laps[-1] != len(laps):
        has = f"data for laps {', '.join(map(str, laps))}"
    raise BadInputError(f"there is no lap {lap}: {driver} has {has}")


def _rival(
    presentation: Presentation, chosen: LapTrace, driver: str | None, lap: int | None
) -> LapTrace | None:
    cars = presentation.race.cars
    if driver is not None:
        car = car_named(presentation.race, driver)
    elif lap is not None:
        car = chosen.lap.car
    else:
        others = [one for its in cars for one in its.laps if one != chosen.lap]
        if presentation.race.course:
            frames = presentation.frames
            traced = (telemetry.lap_traces(frames, its.laps, at) for at, its in enumerate(cars))
            others = [one.lap for own in traced for one in own if one.lap != chosen.lap]
        car = min(others, key=lambda one: (not one.valid, one.lap_ms), default=chosen.lap).car
    traces = telemetry.lap_traces(_frames_of(presentation, car), cars[car].laps, 0)
    if lap is None:
        traces = [one for one in traces if one.lap != chosen.lap]
    return _chosen(traces, lap, cars[car].driver)


def _summary(presentation: Presentation, trace: LapTrace) -> Data:
    lap = trace.lap
    sectors = {
        event.sector: event.sector_ms
        for event in presentation.recorded
        if isinstance(event, SectorCompleted) and (event.car, event.lap) == (lap.car, lap.lap)
    }
    return {
        "driver": presentation.race.cars[lap.car].driver,
        "lap": lap.lap,
        "lap_ms": lap.lap_ms,
        "sectors_ms": list(sectors.values()),
        "valid": lap.valid,
        "top_speed_mps": round(float(trace.columns["speed_mps"].max()), 1),
    }


def _comparison(
    presentation: Presentation, lap: LapTrace, against: LapTrace, points_m: Column
) -> Data:
    columns = {
        "along_m": points_m,
        "gained_ms": telemetry.time_gained_ms(lap, against),
        **lap.columns,
        **{f"against_{name}": column for name, column in against.columns.items()},
    }
    laps = {"lap": _summary(presentation, lap), "against": _summary(presentation, against)}
    return laps | {"points": _listed(columns)}


def _listed(
    columns: Mapping[str, Column], rows: Column | slice = np.s_[:]
) -> dict[str, list[float]]:
    return {
        name: (
            np.rint(column).astype(int) if name in _WHOLE else column.astype(float).round(3) + 0.0
        )[rows].tolist()
        for name, column in columns.items()
    }
