"""A driver's habit on one stretch of road: what they did there on their other laps."""

from collections.abc import Iterator
from statistics import median

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Seen
from racereferee.domain.race.state import Race
from racereferee.replay.evidence.traces import TRACE_CHANNELS, Braking, Trace, traces_in
from racereferee.replay.frames.frames import FrameSource

_LAPS_COMPARED = 3
_LAPS_TRIED = 8
_STRIDE_FRAMES = FRAMES_PER_SECOND // 2
_STRIDES_AT_ONCE = 40
_LONGEST_PASS_FRAMES = 60 * FRAMES_PER_SECOND
_UPSETS = (Seen.TOUCH, Seen.WALL_TOUCH, Seen.TRACK_LIMITS, Seen.RECOVERED)


@attrs.frozen
class Habit:
    """A driver's usual speed, line and braking, as medians over a few laps.

    Distances are moved by whole laps, to those of the lap in question.
    """

    laps: list[int]
    passes: list[Trace]

    def speed_mps(self, distance_m: float) -> float:
        return median(one.at(one.speed_mps, distance_m) for one in self.passes)

    def offset_m(self, distance_m: float) -> float:
        return median(one.at(one.offset_m, distance_m) for one in self.passes)

    def frames_between(self, from_m: float, to_m: float) -> float | None:
        rows = [(one.row_at(from_m), one.row_at(to_m)) for one in self.passes]
        spans = [end - start for start, end in rows if start is not None and end is not None]
        return median(spans) if spans else None

    def braking(self, from_m: float, to_m: float) -> Braking | None:
        """The main braking that begins in a stretch, if most laps had one."""
        found = []
        for one in self.passes:
            inside = [b for b in one.brakings(len(one.brake)) if b.row and from_m <= b.at_m <= to_m]
            found += sorted(inside, key=lambda braking: braking.to_mps - braking.from_mps)[:1]
        if 2 * len(found) < len(self.passes):
            return None
        return sorted(found, key=lambda braking: braking.at_m)[len(found) // 2]


def habit_of(
    source: FrameSource, race: Race, car: int, from_m: float, to_m: float, upsets_until_m: float
) -> Habit | None:
    """Find the habit in the nearest laps on which nothing upset the car, flying laps first."""
    road, completed = source.road, race.cars[car].laps
    if not road.closed:
        return None
    start_frames = [1, *(lap.frame for lap in completed if 0 < lap.frame < source.frame_count)]
    own = int(max(from_m, 0) // road.length_m)
    others = [lap for lap in range(len(start_frames)) if lap != own]
    others.sort(key=lambda lap: (lap == 0, abs(lap - own)))
    laps, passes = list[int](), list[Trace]()
    for lap in others[:_LAPS_TRIED]:
        shift_m = (lap - own) * road.length_m
        # A stretch that begins on the grid, before the line, begins on the lap before.
        start_frame = start_frames[max(lap - (from_m < 0), 0)]
        span = _frames_of_pass(source, car, start_frame, from_m + shift_m, to_m + shift_m)
        if span is None or (lap == 0 and passes):
            continue
        frames = source.sample(range(*span), TRACE_CHANNELS, car)
        trace = attrs.evolve(traces_in(frames)[0], distance_m=frames["distance_m"][:, 0] - shift_m)
        until = frames.first_frame + (trace.row_at(upsets_until_m) or len(trace.brake))
        upset = any(
            seen.kind in _UPSETS
            and seen.frame <= until
            and (seen.car == car or (seen.kind is Seen.TOUCH and seen.subject == car))
            for seen in frames.observations
        )
        if not (upset or trace.pitting.any() or trace.distance_m.max() < upsets_until_m):
            laps.append(int((upsets_until_m + shift_m) // road.length_m) + 1)
            passes.append(trace)
        if len(passes) == _LAPS_COMPARED:
            break
    return Habit(sorted(laps), passes) if passes else None


def _frames_of_pass(
    source: FrameSource, car: int, start_frame: int, from_m: float, to_m: float
) -> tuple[int, int] | None:
    """Find the frames from just before the car reaches one distance to just after the other."""
    first = start_frame
    for frame, distance_m, out in _strides(source, car, start_frame):
        if out or frame == source.frame_count:
            break
        if distance_m <= from_m:
            first = frame
        elif distance_m >= to_m or frame - first > _LONGEST_PASS_FRAMES:
            break
    return (first, frame) if distance_m > from_m and frame > first else None


def _strides(source: FrameSource, car: int, after: int) -> Iterator[tuple[int, float, bool]]:
    """Yield a frame each half second, with the car's distance and whether it was out before it."""
    frames = [after + 1]
    while (last := frames[-1]) < source.frame_count:
        next_second = last - last % FRAMES_PER_SECOND + FRAMES_PER_SECOND
        frames.append(min(last + _STRIDE_FRAMES, next_second, source.frame_count))
    for start in range(0, len(frames), _STRIDES_AT_ONCE):
        some = frames[start : start + _STRIDES_AT_ONCE]
        seen = source.sample([one - 1 for one in some], ("distance_m", "finished", "retired"), car)
        out = seen.flag("finished") | seen.flag("retired")
        yield from zip(some, seen["distance_m"][:, 0].tolist(), out[:, 0].tolist(), strict=True)
