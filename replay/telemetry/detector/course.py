"""From a recording to its course: the road, the start, each car's path and its laps."""

import numpy as np

from racereferee.domain.race.recorded import Hints
from racereferee.domain.race.timesheet import TimedCar, TimedLap
from racereferee.physics.road import road_for
from racereferee.replay.telemetry.course import Course, Path
from racereferee.replay.telemetry.detector.cleaning import cleaned
from racereferee.replay.telemetry.detector.locating import Map
from racereferee.replay.telemetry.detector.outline import find_outline
from racereferee.replay.telemetry.detector.series import between, unit, whole
from racereferee.replay.telemetry.recording import Recording


def find_course(recording: Recording, hints: Hints) -> Course:
    """Make a race of a recording."""
    source, traces = recording.known_source, cleaned(recording)
    track = hints.track or find_outline(traces, source.accuracy).track(source.venue)
    road, origin = road_for(track), track.points[0]
    first_ms = min(int(one.time_ms[np.argmax(one.speed_mps > 2)]) for one in traces)
    start_ms = next(ms for ms in (hints.start_ms, source.start_ms, first_ms) if ms is not None)
    start_ms = 0 if abs(start_ms) < 1500 else start_ms
    chart, paths, cars = Map(road), [], []
    listed = {car.key: car for car in recording.cars}
    for one in traces:
        x_m, y_m, time_ms = one.x_m - origin.x_m, one.y_m - origin.y_m, one.time_ms - start_ms
        along_m, offset_m = chart.place(x_m, y_m, one.way_x, one.way_y, one.after_gap)
        turns = np.cumsum(whole(np.diff(along_m, prepend=0) / road.length_m)) * road.closed
        distance_m = along_m - turns * road.length_m
        east, north, car = one.given("heading_x"), one.given("heading_y"), listed[one.key]
        way = (one.way_x, one.way_y) if east is None or north is None else unit(east, north)
        furthest_m = np.maximum.accumulate(distance_m)
        lines_m = np.arange(1, int(furthest_m[-1] / road.length_m) + 1) * road.length_m
        ends = whole(between(lines_m, furthest_m, time_ms))
        laps = map(TimedLap, np.diff(ends, prepend=0).tolist(), ends.tolist())
        cars.append(TimedCar(driver=car.driver or car.key, number=car.number, laps=tuple(laps)))
        paths.append(
            Path(
                key=one.key,
                time_ms=time_ms,
                x_m=x_m,
                y_m=y_m,
                heading_x=way[0],
                heading_y=way[1],
                distance_m=distance_m,
                offset_m=offset_m,
                speed_mps=one.speed_mps,
                in_pits=np.zeros(len(x_m), bool),
                after_gap=one.after_gap,
                samples=one.samples,
                length_m=(car.length_mm or 4800) / 1000,
                width_m=(car.width_mm or 2000) / 1000,
                out_ms=None,
            )
        )
    return Course(
        track=track,
        edges_known=hints.track is not None,
        start_ms=start_ms,
        end_ms=max(int(path.time_ms[-1]) for path in paths),
        paths=tuple(paths),
        cars=tuple(cars),
    )
