"""When a race began, and where its line is."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from racereferee.physics.road import Road
from racereferee.replay.telemetry.course import Column
from racereferee.replay.telemetry.detector.cleaning import held
from racereferee.replay.telemetry.detector.drives import Drive
from racereferee.replay.telemetry.detector.field import MOVING_MPS, NEUTRAL_PACE, Field
from racereferee.replay.telemetry.detector.series import (
    between,
    norm,
    quantile,
    runs,
    unit,
    value_at,
    wrapped,
)
from racereferee.replay.telemetry.recording import Recording, Whole

_GETAWAY_S = 6
_MOST_LAUNCHES = 200
_MOST_HALTS = 5
_SPELL_S = 40
_MOST_FORMATION_LAPS = 1.5
"""A field that is slow for longer than this is behind a safety car, and its laps count."""
_REACTION_MS = 1500
_LONGEST_SLOT_M = 12.0


class Begun(Enum):
    STANDING = auto()
    BEHIND_SAFETY_CAR = auto()
    """From rest, but slowly."""
    ROLLING = auto()
    UNSEEN = auto()
    """The race was under way when the recording began."""


class Start(NamedTuple):
    time_ms: int
    begun: Begun
    grid_ms: int | None
    """When the cars stood on the grid, if they did."""


class Grid(NamedTuple):
    way_x: float
    way_y: float
    line_m: float
    """One slot ahead of pole position, measured that way from the origin."""

    def line_near(self, road: Road, near_m: float) -> float:
        """Return how far along a road its line is, from a close guess."""
        on_lap_m = near_m % road.length_m if road.closed else near_m
        x_m, y_m = (value_at(on_lap_m, road.along_m, one) for one in (road.x_m, road.y_m))
        short_m = self.line_m - (x_m * self.way_x + y_m * self.way_y)
        return near_m + short_m if abs(short_m) < 2 else near_m


def find_start(road: Road, drives: Sequence[Drive], field: Field, recording: Recording) -> Start:
    """Find the start: the first time that the field sets off to race, and not to line up."""
    source, racing, stands = recording.known_source, field.racing, _stands(field)
    spells, grid_ms, formed, lined_up_ms = _spells(field), None, False, field.time_ms[0]
    lap_s, practice_s = field.usual_ms[-1] / 1000, 0
    for (_, last), following in zip(stands, [*stands[1:], None], strict=False):
        time_ms = int(field.time_ms[last])
        # Laps between the garages and the first grid are only practice.
        from_garages = field.standing[0] > field.moving[0] and racing[last:].sum() > lap_s
        practice_s = last if from_garages and grid_ms is None else practice_s
        if racing[practice_s:last].sum() > min(3 * lap_s, racing[last:].sum()):
            break  # A restart.
        if time_ms < lined_up_ms:
            continue  # A halt on the way to the grid.
        if gridded := _on_the_road(road, drives, time_ms):
            grid_ms, later_ms = time_ms, [field.time_ms[end] for _, end in stands if end > last]
            for again_ms in later_ms[:_MOST_HALTS]:
                if _lines_up_again(road, drives, field, time_ms, again_ms):
                    lined_up_ms = again_ms
                    formed |= _laps_between(road, drives, time_ms, again_ms) > 0.5
                    break
            if time_ms < lined_up_ms:
                continue
        green = next((first for first, end in spells if end > last), len(racing) - 1)
        slow_laps = _laps_between(road, drives, time_ms, field.time_ms[max(green, last)])
        stops_first = following is not None and following[0] < green
        warm_up = 0.6 < slow_laps < _MOST_FORMATION_LAPS and not (formed or stops_first)
        if warm_up and quantile(field.pace[last:green]) < NEUTRAL_PACE and racing[green:].any():
            continue
        if gridded and racing[last : last + 30].any():
            begun = Begun.STANDING
        elif not stops_first and (slow_laps >= _MOST_FORMATION_LAPS or (gridded and formed)):
            begun = Begun.BEHIND_SAFETY_CAR
        else:
            continue
        moved_ms = _moved_off_ms(drives, time_ms, source.accuracy.error_m)
        # A clock of the source's own that reads 0 just as the cars go counts from the start.
        at_zero = not source.utc and -_REACTION_MS / 5 <= moved_ms <= _REACTION_MS
        return Start(0 if at_zero else moved_ms, begun, grid_ms)
    first = spells[0][0] if spells else 0
    if first <= _GETAWAY_S or field.moving[first - _GETAWAY_S] == 0:
        return Start(int(field.time_ms[0]), Begun.UNSEEN, grid_ms)
    return Start(int(field.time_ms[first]), Begun.ROLLING, grid_ms)


def _spells(field: Field) -> list[tuple[int, int]]:
    """Return the seconds at which each long spell of racing begins and ends."""
    spells = runs(field.racing)
    least_s = min(max((end - first for first, end in spells), default=0), _SPELL_S)
    return [(first, end) for first, end in spells if end - first >= least_s]


def _laps_between(road: Road, drives: Sequence[Drive], from_ms: int, to_ms: int) -> float:
    gone_m = quantile([one.distance_at(to_ms) - one.distance_at(from_ms) for one in drives])
    return gone_m / road.length_m


def stated_start(road: Road, drives: Sequence[Drive], field: Field, time_ms: int) -> Start:
    """Say how a race began whose time of starting is known."""
    stands_ms = [int(field.time_ms[last]) for _, last in _stands(field)]
    grids_ms = [ms for ms in stands_ms if ms < time_ms + 5000 and _on_the_road(road, drives, ms)]
    grid_ms = grids_ms[-1] if grids_ms else None
    standing = grid_ms is not None and grid_ms > time_ms - 5000
    return Start(time_ms, Begun.STANDING if standing else Begun.ROLLING, grid_ms)


def _stands(field: Field) -> list[tuple[int, int]]:
    """Return the first and last second of each time that the field stands and then sets off."""
    still, going = 5 * field.standing >= 3 * field.live, 5 * field.moving >= 3 * field.live
    return [
        (first, end - 1)
        for first, end in runs(still & (field.live > 0))
        if (going & (field.live > 0))[end : end + 4 * _GETAWAY_S].any()
    ][:_MOST_LAUNCHES]


def _standing(drives: Sequence[Drive], time_ms: int) -> list[tuple[Drive, int]]:
    """Return the cars that stand at a time, each with its row."""
    rows = [(one, *one.trace.rows_at(time_ms)) for one in drives]
    return [
        (one, int(row))
        for one, row, seen in rows
        if seen and one.trace.speed_mps[row] <= MOVING_MPS
    ]


def _gridded(road: Road, drives: Sequence[Drive], time_ms: int) -> list[tuple[Drive, int]]:
    reach_m = quantile(road.left_m + road.right_m) + 2
    cars = [(one, row) for one, row in _standing(drives, time_ms) if not one.in_pits[row]]
    near, wide = (
        [(one, row) for one, row in cars if abs(one.offset_m[row]) < most_m]
        for most_m in (reach_m, 2 * reach_m)
    )
    # Where the cars race along one edge of a wide road, half of the grid seems to be off it.
    return wide if 3 * len(near) >= len(wide) else near


def _on_the_road(road: Road, drives: Sequence[Drive], time_ms: int) -> bool:
    return 2 * len(_gridded(road, drives, time_ms)) > len(_standing(drives, time_ms))


def _lines_up_again(
    road: Road, drives: Sequence[Drive], field: Field, from_ms: int, to_ms: int
) -> bool:
    """Return whether the field only went round slowly, or rolled forward, to stand on the grid."""
    laps = _laps_between(road, drives, from_ms, to_ms)
    past_m = (wrapped(laps, 1) if road.closed else laps) * road.length_m
    raced = quantile(field.pace[slice(*field.second_of([from_ms, to_ms]))]) > 0.9
    near = laps < _MOST_FORMATION_LAPS and abs(past_m) < 60
    return near and not raced and _on_the_road(road, drives, to_ms)


def _at_rest(drive: Drive, row: int) -> Whole:
    """Return the rows of a standing car's last few seconds there."""
    time_ms, speed_mps = drive.trace.time_ms, drive.trace.speed_mps
    rows = np.arange(np.searchsorted(time_ms, time_ms[row] - 3000), row + 1)
    return rows[speed_mps[rows] <= max(speed_mps[rows].min(), 0.5)]


def _rest_m(drive: Drive, row: int) -> float:
    return quantile(drive.distance_m[_at_rest(drive, row)])


def _moved_off_ms(drives: Sequence[Drive], stood_ms: int, error_m: float) -> int:
    """Work back to when the first cars began to move, taking their pull to be steady."""
    mark_m, moments_ms = min(max(15 * error_m, 0.1), 2), []
    for drive, row in _standing(drives, stood_ms):
        time_ms = drive.trace.time_ms
        rows = slice(*np.searchsorted(time_ms, [stood_ms - 2000, stood_ms + 1000 * _GETAWAY_S]))
        gone_m = drive.distance_m[rows] - _rest_m(drive, row)
        if len(gone_m) and gone_m[-1] > 4 * mark_m:
            # The root of the distance grows evenly with time.
            root = np.sqrt(np.maximum(np.minimum.accumulate(gone_m[::-1])[::-1] / mark_m, 0))
            near_ms, far_ms = between(np.array([1.0, 2.0]), root, time_ms[rows])
            moments_ms.append(2 * near_ms - far_ms)
    return round(quantile(moments_ms, 0.25)) if moments_ms else stood_ms


def _about(places_m: Column, road: Road) -> Column:
    """Return places on the road as numbers that lie together, even if the line is among them."""
    if not road.closed:
        return places_m
    ordered_m = np.sort(places_m % road.length_m)
    gaps_m = np.diff(ordered_m, prepend=ordered_m[-1] - road.length_m)
    rearmost_m = ordered_m[np.argmax(gaps_m)] - 0.001
    together_m: Column = rearmost_m + (places_m - rearmost_m) % road.length_m
    return together_m


def leader_m(road: Road, drives: Sequence[Drive], time_ms: int) -> float:
    """Return the place of the moving car that has the most empty road ahead of it."""
    rows = [(one, *one.trace.rows_at(time_ms + 1000)) for one in drives]
    moving = [one for one, row, seen in rows if seen and one.trace.speed_mps[row] > MOVING_MPS]
    return float(
        _about(np.array([one.distance_at(time_ms) for one in moving or drives]), road).max()
    )


def line_by_grid(road: Road, drives: Sequence[Drive], grid_ms: int | None) -> float | None:
    """Return the place one slot ahead of pole position."""
    if grid_ms is None or not (cars := _gridded(road, drives, grid_ms)):
        return None
    places_m = np.sort(_about(np.array([_rest_m(*car) for car in cars]), road))
    rows = np.split(places_m, np.flatnonzero(np.diff(places_m) > 60) + 1)
    grid_m = max(rows, key=len)
    slot_m = quantile(np.diff(grid_m)) if len(grid_m) > 1 else 7.0
    return float(grid_m[-1]) + min(slot_m, _LONGEST_SLOT_M)


def straight_grid(road: Road, drives: Sequence[Drive], grid_ms: int | None) -> Grid | None:
    """Return the front of a grid, if it is of two straight columns."""
    if grid_ms is None or len(cars := _gridded(road, drives, grid_ms)) < 3:
        return None
    order = np.argsort(-_about(np.array([_rest_m(*car) for car in cars]), road), kind="stable")
    front = [(drive.trace, _at_rest(drive, row)) for drive, row in (cars[at] for at in order[:4])]
    x_m, y_m = np.array([[quantile(t.x_m[rows]), quantile(t.y_m[rows])] for t, rows in front]).T
    ways_x, ways_y = unit(x_m[:-2] - x_m[2:], y_m[:-2] - y_m[2:])
    if norm(ways_x[0] - ways_x[-1], ways_y[0] - ways_y[-1]) > 0.005:
        return None
    way_x, way_y = map(float, unit(ways_x[0] + ways_x[-1], ways_y[0] + ways_y[-1]))
    ahead_m = x_m * way_x + y_m * way_y
    slot_m = (ahead_m[0] - ahead_m[-1]) / (len(front) - 1)
    return Grid(way_x, way_y, float(ahead_m[0] + min(slot_m, _LONGEST_SLOT_M)))


def line_by_counters(
    road: Road, drives: Sequence[Drive], to_lap: int
) -> tuple[float, float] | None:
    """Return the stretch in which the source's lap counters go up: on an open road, to `to_lap`."""
    befores, steps = [], []
    for drive in drives:
        if (lap := held(drive.trace.samples, "lap")) is not None:
            moving = ~drive.trace.after_gap[1:] & (drive.trace.speed_mps[1:] > MOVING_MPS)
            rows = np.flatnonzero(
                (np.diff(lap) == 1) & moving & (road.closed | (lap[1:] == to_lap))
            )
            befores += drive.distance_m[rows].tolist()
            steps += (drive.distance_m[rows + 1] - drive.distance_m[rows]).tolist()
    if not befores:
        return None
    before_m = _about(np.array(befores), road)
    # Counters that never disagree can be taken at their word.
    share = 1 if before_m.max() <= (before_m + steps).min() + 0.5 else 0.8
    ends_m = quantile(before_m, share), quantile(before_m + steps, 1 - share)
    return min(ends_m), max(ends_m)


def line_by_times(road: Road, drives: Sequence[Drive], ends_ms: Sequence[Whole]) -> float | None:
    """Return where the cars are as their laps end, given those times for each."""
    places = [
        drive.distance_at(own_ms[drive.trace.rows_at(own_ms)[1]])
        for drive, own_ms in zip(drives, ends_ms, strict=True)
    ]
    places_m = np.concatenate(places)
    return quantile(_about(places_m, road)) if len(places_m) else None


def line_by_finish(road: Road, drives: Sequence[Drive]) -> float | None:
    """Return the place at which most cars' samples end at speed, as they do if cut at the flag."""
    cut = [one for one in drives if one.trace.speed_mps[-1] > 10]
    if len(cut) < max(3, len(drives) / 2) or not road.closed:
        return None
    places_m = _about(np.array([one.distance_m[-1] for one in cut]), road)
    step_m = quantile([one.distance_m[-1] - one.distance_m[-2] for one in cut])
    together = quantile(abs(places_m - quantile(places_m)), 0.8) < step_m + 5
    ends_ms = [int(one.trace.time_ms[-1]) for one in cut]
    return quantile(places_m) + step_m / 2 if together and np.ptp(ends_ms) > 2000 else None
