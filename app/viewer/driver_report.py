"""One driver's telemetry as plain data, at every frame."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.events import SectorCompleted
from racereferee.domain.stewarding.procedure import car_named
from racereferee.projections.analysis import telemetry
from racereferee.projections.analysis.style import conduct_of, style_of
from racereferee.projections.analysis.telemetry import Column, LapTrace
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
    """By default it compares the driver's best lap with the best other lap of the race."""
    race = presentation.race
    car = car_named(race, driver)
    footage = presentation.footage_of(car)
    traces = telemetry.lap_traces(footage, race.cars[car].laps, 0)
    conduct = conduct_of(race, presentation.footage, presentation.overtakes, car)
    style, why = style_of(conduct)
    road, own = footage.simulation.road, {n: r[:, 0] for n, r in footage.cars.items()}
    points_m = telemetry.lap_points_m(road.length_m)
    places = {n: np.interp(points_m, road.along_m, getattr(road, n)) for n in ("x_m", "y_m")}
    chosen = _chosen(traces, lap, race.cars[car].driver)
    rival = chosen and _rival(presentation, chosen, against, against_lap)
    return {
        "driver": race.cars[car].driver,
        "style": style,
        "why": why,
        "conduct": attrs.asdict(conduct),
        "laps": [_summary(presentation, one) for one in traces],
        "comparison": chosen and rival and _comparison(presentation, chosen, rival, points_m),
        "heat_map": _listed({"along_m": points_m, **places, **telemetry.heat_map(traces)})
        if traces
        else None,
        "trace": _listed(
            {
                "frame": footage.sampled_frames,
                "time_ms": telemetry.race_time_ms(footage, car),
                "lap": own["laps"] + 1,
                "along_m": own["progress_m"] - own["laps"] * road.length_m,
                **{name: own[name] for name in _BY_FRAME},
            }
        ),
    }


def _chosen(traces: list[LapTrace], lap: int | None, driver: str) -> LapTrace | None:
    if lap is None:
        return min(traces, key=lambda one: (not one.lap.valid, one.lap.lap_ms), default=None)
    if found := next((one for one in traces if one.lap.lap == lap), None):
        return found
    has = f"laps 1 to {len(traces)}" if traces else "no complete lap"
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
        others = (one for its in cars for one in its.laps if one != chosen.lap)
        car = min(others, key=lambda one: (not one.valid, one.lap_ms), default=chosen.lap).car
    traces = telemetry.lap_traces(presentation.footage_of(car), cars[car].laps, 0)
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


def _listed(columns: Mapping[str, Column]) -> dict[str, list[float]]:
    return {
        name: (
            np.rint(column).astype(int) if name in _WHOLE else column.astype(float).round(3) + 0.0
        ).tolist()
        for name, column in columns.items()
    }
