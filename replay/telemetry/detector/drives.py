"""Each car's way along the road, lap after lap and across the gaps in its samples."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

from racereferee.physics.road import Road
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.cleaning import Trace
from racereferee.replay.telemetry.detector.field import MOVING_MPS, Field, field_of
from racereferee.replay.telemetry.detector.locating import Map, Placed, stations_at
from racereferee.replay.telemetry.detector.series import (
    between,
    running_total,
    whole,
    wrapped,
)

_NEARBY_M = 100.0


@attrs.frozen(kw_only=True, eq=False)
class Drive:
    """A trace on a road, in the road's own places."""

    trace: Trace
    distance_m: Column
    """Along the road. Until its laps are numbered, it is out by a whole number of them."""
    offset_m: Column
    in_pits: Mask
    moved_back: Mask
    """True where the car was put somewhere, such as its garage, and did not drive there."""
    usual_lap_ms: float

    def distance_at(self, time_ms: ArrayLike) -> Column:
        return between(time_ms, self.trace.time_ms, self.distance_m)


def drives_on(road: Road, traces: Sequence[Trace]) -> tuple[list[Drive], Field]:
    chart = Map(road)
    places = [chart.place(t.x_m, t.y_m, t.way_x, t.way_y, t.after_gap) for t in traces]
    field = field_of(road, traces, places)
    return [_drive(road, field, *both) for both in zip(traces, places, strict=True)], field


def _drive(road: Road, field: Field, trace: Trace, placed: Placed) -> Drive:
    along_m, length_m, lap_ms = placed.along_m, road.length_m, float(field.usual_ms[-1])
    usual_ms = field.usual_ms[stations_at(road, along_m)]
    due_ms = wrapped(np.diff(usual_ms), lap_ms) if road.closed else np.diff(usual_ms)
    raced_ms = np.diff(field.raced_ms(trace.time_ms))
    driven = ~trace.after_gap[1:] & (trace.speed_mps[1:] > MOVING_MPS)
    own_ms, quick_ms = (int(whole(one[driven]).sum()) for one in (raced_ms, due_ms))
    slower = min(max(own_ms / max(quick_ms, 1), 0.5), 3)

    gaps = np.flatnonzero(trace.after_gap[1:])
    turns = -whole(np.diff(along_m) / length_m) * road.closed
    moved_back = np.zeros(len(along_m), bool)
    if road.closed and len(gaps):
        change_m = along_m[gaps + 1] - along_m[gaps]
        nearby = abs(wrapped(change_m, length_m)) < min(_NEARBY_M, length_m / 8)
        onward_ms = (usual_ms[gaps + 1] - usual_ms[gaps]) % lap_ms
        onward_ms = np.where(nearby, wrapped(onward_ms, lap_ms), onward_ms)
        in_time = onward_ms < 1.5 * np.diff(trace.time_ms)[gaps] + 1000
        gone_m = running_total(np.where(driven, wrapped(np.diff(along_m), length_m), 0))
        goes_on = (gone_m[-1] - gone_m[gaps + 1] > _NEARBY_M) | (trace.speed_mps[gaps + 1] > 10)
        stood = nearby & (np.minimum(trace.speed_mps[gaps], trace.speed_mps[gaps + 1]) < MOVING_MPS)
        # A car loses time more often than it gains any, so a doubtful lap is not counted.
        unseen = np.floor((raced_ms[gaps] / slower - onward_ms) / lap_ms + 0.35)
        drove = in_time & goes_on & ~stood
        back = ~drove & ~nearby
        turns[gaps] = np.where(nearby, turns[gaps], change_m < 0) - back
        turns[gaps] += whole(np.maximum(unseen, 0)) * drove
        moved_back[gaps + 1] = back
    return Drive(
        trace=trace,
        distance_m=along_m + np.concatenate([[0], np.cumsum(turns)]) * length_m,
        offset_m=placed.offset_m,
        in_pits=np.zeros(len(along_m), bool),
        moved_back=moved_back,
        usual_lap_ms=max(lap_ms * slower, 1),
    )
