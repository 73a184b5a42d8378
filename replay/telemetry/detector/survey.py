"""All that is found before laps are counted: the road, its line, the pit lane and the start."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Grade, Hints
from racereferee.domain.setup.track import MIN_LENGTH_M, Track
from racereferee.physics.road import Road, road_for
from racereferee.replay.telemetry.detector import start as starts
from racereferee.replay.telemetry.detector.cleaning import Trace, cleaned
from racereferee.replay.telemetry.detector.drives import Drive, drives_on
from racereferee.replay.telemetry.detector.field import MOVING_MPS, Field
from racereferee.replay.telemetry.detector.fitting import Fitter, Move, to_origin
from racereferee.replay.telemetry.detector.locating import placed_near
from racereferee.replay.telemetry.detector.outline import find_outline, outline_of
from racereferee.replay.telemetry.detector.pits import Lane, with_pits
from racereferee.replay.telemetry.detector.series import value_at, whole, wrapped
from racereferee.replay.telemetry.detector.start import Begun, Start
from racereferee.replay.telemetry.recording import MAX_SPAN_MS, Recording

_POINT_EVERY_M = 4.0
_RUN_OUT_M = 400.0
_HOUR_MS = 3_600_000
_EMPTY_STEP_MS = 20_000
"""A long recording is mostly empty if its samples are this far apart on average."""


@attrs.frozen(kw_only=True, eq=False)
class Survey:
    recording: Recording
    track: Track
    drives: Sequence[Drive]
    field: Field
    """Its speeds and times by station are those of the road as it was first laid out."""
    lane: Lane | None
    start: Start
    line_known: bool = False
    has_finish: bool = True
    """False for an open road that ends only because the recording does."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def road(self) -> Road:
        return road_for(self.track)


def survey_of(recording: Recording, hints: Hints) -> Survey:
    traces = cleaned(recording)
    if not traces:
        raise BadInputError("the recording has no car with two positions or more")
    require_filled(traces, min(int(one.time_ms[0]) for one in traces))
    if hints.track is None:
        survey = _on_own_road(recording, hints, traces)
    else:
        fitter = Fitter(hints.track, traces)
        if not fitter.is_exact(fit := fitter.as_written()):
            own = _on_own_road(recording, hints, traces).track
            fit = fitter.best(road_for(own), own.points[0])
        survey = _on_track(recording, hints, fit.track, fit.move, traces)
        notes = ["the recording is a mirror image of the track, and was turned over"] * (
            fit.move.mirror < 0
        ) + ["the cars drive the track the other way round"] * (fit.track != hints.track)
        survey = attrs.evolve(survey, line_known=True, warnings=tuple(notes))
    return _started_at_the_line(survey, hints)


def require_filled(traces: Sequence[Trace], from_ms: int) -> None:
    """Refuse a span of time that is too long, or so empty that its laps would all be guesses."""
    span_ms = max(int(one.time_ms[-1]) for one in traces) - from_ms
    if span_ms > MAX_SPAN_MS:
        raise BadInputError(f"the race would span more than {MAX_SPAN_MS // _HOUR_MS} hours")
    samples = sum(len(one.time_ms) for one in traces)
    if span_ms > 4 * _HOUR_MS and span_ms * len(traces) > _EMPTY_STEP_MS * samples:
        raise BadInputError(
            f"the race would span {span_ms // _HOUR_MS} hours, with no positions for most of them; "
            "look for a wrong time, or for a second session"
        )


def _on_track(
    recording: Recording, hints: Hints, track: Track, move: Move, traces: Sequence[Trace]
) -> Survey:
    source, road = recording.known_source, road_for(track)
    drives, field = drives_on(road, [move.of(one) for one in traces])
    drives, lane = with_pits(road, drives, field, lateral=source.accuracy.lateral)
    stated_ms = source.start_ms if hints.start_ms is None else hints.start_ms
    if stated_ms is not None:
        if stated_ms > field.time_ms[-1]:
            raise BadInputError("the start is after the recording ends")
        require_filled(traces, stated_ms)
        start = starts.stated_start(road, drives, field, stated_ms)
    elif source.session.is_race:
        start = starts.find_start(road, drives, field, recording)
    else:
        start = Start(int(field.time_ms[0]), Begun.ROLLING, None)
    return Survey(
        recording=recording, track=track, drives=drives, field=field, lane=lane, start=start
    )


def _on_own_road(recording: Recording, hints: Hints, traces: Sequence[Trace]) -> Survey:
    source = recording.known_source
    track = find_outline(traces, source.accuracy).track(source.venue)
    survey = _on_track(recording, hints, track, to_origin(track), traces)
    road, drives, start = survey.road, survey.drives, survey.start
    grid_m = starts.line_by_grid(road, drives, start.grid_ms) if source.session.is_race else None
    if grid_m is not None and (grid := _fine_grid(survey)):
        grid_m = grid.line_near(road, grid_m)
    ends_ms: dict[str, list[int]] = {one.trace.key: [] for one in drives}
    for lap in recording.laps:
        if lap.end_ms is not None and lap.car in ends_ms:
            ends_ms[lap.car].append(lap.end_ms)
    timed_m = starts.line_by_times(road, drives, [np.array(one) for one in ends_ms.values()])
    line_m = _counted_m(survey, 1, grid_m)
    if not road.closed:
        stated_m = _counted_m(survey, 2, timed_m) or timed_m
        line_m = (grid_m or 0.0) if line_m is None else line_m
        finish_m = stated_m or _finish_m(survey, line_m, over=hints.laps is not None)
        return with_line(survey, line_m, finish_m, known=stated_m is not None)
    for known_m in (line_m, timed_m, starts.line_by_finish(road, drives)):
        if known_m is not None:
            return with_line(survey, known_m, known=True)
    if grid_m is not None:
        return with_line(survey, grid_m, known=False)
    line_m = survey.lane.middle_m if survey.lane else starts.leader_m(road, drives, start.time_ms)
    where = "beside the middle of the pit lane" if survey.lane else "where the leader begins"
    warning = f"the recording does not show the start line, so it is put {where}"
    return with_line(attrs.evolve(survey, warnings=(warning,)), line_m, known=False)


def _fine_grid(survey: Survey) -> starts.Grid | None:
    if survey.recording.known_source.accuracy.grade is not Grade.FINE:
        return None
    return starts.straight_grid(survey.road, survey.drives, survey.start.grid_ms)


def _counted_m(survey: Survey, to_lap: int, guess_m: float | None) -> float | None:
    """Return where the source's lap counters go up. A guess stands if they agree with it."""
    if not (stretch_m := starts.line_by_counters(survey.road, survey.drives, to_lap)):
        return None
    middle_m, half_m = (stretch_m[0] + stretch_m[1]) / 2, (stretch_m[1] - stretch_m[0]) / 2
    if guess_m is None or abs(wrapped(guess_m - middle_m, survey.road.length_m)) >= half_m + 0.1:
        return middle_m
    return guess_m


def with_line(
    survey: Survey, line_m: float, finish_m: float | None = None, *, known: bool
) -> Survey:
    """Lay a found road out again from `line_m`. An open one ends at `finish_m`, if it has one."""
    old, origin = survey.road, survey.track.points[0]
    if old.closed:
        line_m, end_m = line_m % old.length_m, line_m % old.length_m + old.length_m
    else:
        line_m = max(min(line_m, old.length_m - 1.1 * MIN_LENGTH_M), old.first_station_m)
        if finish_m is None or finish_m < line_m + 1.1 * MIN_LENGTH_M:
            finish_m = None
        survey, end_m = attrs.evolve(survey, has_finish=bool(finish_m)), finish_m or old.length_m
    count = int((end_m - line_m) / _POINT_EVERY_M)
    along_m = line_m + np.arange(count + (not old.closed)) * (end_m - line_m) / count
    outline = outline_of(old, origin, along_m)
    if old.closed and (grid := _fine_grid(survey)):
        outline = outline.squared_to(grid.way_x, grid.way_y)
    track = outline.track(survey.track.name)
    lane = survey.lane
    if lane and old.length_m > 100:
        track = attrs.evolve(track, pit_lane=lane.laid_out(line_m, old.length_m))
    road, first = road_for(track), track.points[0]
    move, scale = (
        Move(origin.x_m - first.x_m, origin.y_m - first.y_m),
        road.length_m / (end_m - line_m),
    )

    def moved(drive: Drive) -> Drive:
        trace, near_m = move.of(drive.trace), (drive.distance_m - line_m) * scale
        along_m, offset_m = placed_near(road, trace.x_m, trace.y_m, near_m)
        along_m += whole((near_m - along_m) / road.length_m) * road.closed * road.length_m
        return attrs.evolve(drive, trace=trace, distance_m=along_m, offset_m=offset_m)

    return attrs.evolve(
        survey,
        track=track,
        drives=[moved(one) for one in survey.drives],
        lane=lane and lane._replace(middle_m=(lane.middle_m - line_m) * scale),
        line_known=known,
    )


def _finish_m(survey: Survey, line_m: float, *, over: bool) -> float | None:
    """Return the last place that all finishers pass, if the race is `over` or most cars pull up."""
    length_m, last_ms = survey.road.length_m, survey.field.time_ms[-1]
    from_m = max(length_m - _RUN_OUT_M, (length_m + line_m) / 2, line_m + 1.1 * MIN_LENGTH_M)
    there = [one for one in survey.drives if one.distance_m.max() > from_m]
    done = sum(
        bool(one.trace.speed_mps[-1] < MOVING_MPS or one.trace.time_ms[-1] < last_ms - 1000)
        for one in there
    )
    if not there or (2 * done <= len(survey.drives) and not over):
        return None
    # A car that is still moving was cut off at the line, and one that stands is past it.
    return min(
        float(one.distance_m.max() - 0.5 * (one.trace.speed_mps[-1] < MOVING_MPS)) for one in there
    )


def _started_at_the_line(survey: Survey, hints: Hints) -> Survey:
    """Move a rolling start to when the leader crosses the line, if that is about then."""
    start, road, source = survey.start, survey.road, survey.recording.known_source
    stated = hints.start_ms is not None or source.start_ms is not None
    if stated or start.begun is not Begun.ROLLING or not (source.session.is_race and road.closed):
        return survey
    front_m = starts.leader_m(road, survey.drives, start.time_ms)
    leader = min(
        survey.drives,
        key=lambda one: abs(wrapped(one.distance_at(start.time_ms) - front_m, road.length_m)),
    )
    line_m = float(leader.distance_at(start.time_ms)) - wrapped(front_m, road.length_m)
    furthest_m = np.maximum.accumulate(leader.distance_m)
    time_ms = round(value_at(line_m, furthest_m, leader.trace.time_ms))
    warning = "no standing start was found, so the race starts as the field gets up to speed"
    return attrs.evolve(
        survey, start=start._replace(time_ms=time_ms), warnings=(*survey.warnings, warning)
    )
