"""What even poor positions show of a moment, and how wrong a recording's measurements can be."""

from statistics import median
from typing import Any

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.recorded import Grade
from racereferee.domain.race.state import Race
from racereferee.domain.stewarding.contact_facts import ContactFacts
from racereferee.domain.stewarding.fault import Suggestion, suggest_within
from racereferee.replay.evidence.contact import frames_around
from racereferee.replay.evidence.habits import habit_of
from racereferee.replay.evidence.moments import distances_m, gaps_m
from racereferee.replay.evidence.recorded import Recorded
from racereferee.replay.evidence.traces import Trace, traces_in
from racereferee.replay.frames.frames import Frames, FrameSource

Data = dict[str, Any]

_NEAR_FRAMES = 3 * FRAMES_PER_SECOND
_LOSS_FRAMES = 8 * FRAMES_PER_SECOND
_BRAKING_FRAMES = 6 * FRAMES_PER_SECOND
_ADVICE_FRAMES = 5 * FRAMES_PER_SECOND
_STANDING_MPS = 1.5
_SLOW_PASS = 1.15
"""A pass that took this multiple of the best was not at racing speed."""
_TOUCHING_M = 1.0
_LINE_SWEEP_M = 10.0
"""The usual line crosses a corner, so a car that holds its lane there seems to move this far."""
_MOVES_UNKNOWN = "in a corner, only the track's edges could show which car closed in"


def _window(source: FrameSource, frame: int, before: int, after: int, *channels: str) -> Frames:
    return source.sample(
        range(max(frame - before, 0), min(frame + after + 1, source.frame_count)), channels
    )


def absent_drivers(source: FrameSource, race: Race, incident: Incident) -> list[str]:
    """Return those of an incident's drivers whose place is unknown at its moment."""
    frame, absent = incident.noted.frame, incident.cars
    if frame < source.frame_count:
        hidden = _window(source, frame, FRAMES_PER_SECOND, 0, "hidden").flag("hidden")
        absent = tuple(car for car in absent if hidden[:, car].any())
    return [race.cars[car].driver for car in absent]


def observed(source: FrameSource, race: Race, incident: Incident) -> Data:
    """Return how near an incident's cars were, who braked first, and what it cost each."""
    frames, recorded = frames_around(source, incident.noted.frame), _if_recorded(source)
    row, traces = incident.noted.frame - frames.first_frame, traces_in(frames)
    known = ~frames.flag("hidden")
    cars = [_car(source, race, car, traces[car], known[:, car], row) for car in incident.cars]
    found: Data = dict.fromkeys(("nearest_m", "ahead", "side_by_side", "braked_first"))
    if len(cars) > 1:
        one, other = incident.cars
        near = (abs(np.arange(len(known)) - row) <= _NEAR_FRAMES) & known[:, one] & known[:, other]
        found["nearest_m"] = float(distances_m(frames, one)[near, other].min())
        gap_m = gaps_m(frames, one)[:, other]
        if abs(gap_m[row]) > (recorded.gap_error_m if recorded else 0):
            found["ahead"] = cars[int(gap_m[row] > 0)]["driver"]
        if not recorded or recorded.accuracy.grade is not Grade.LINE:
            length_m = (source.bodies[one].length_m + source.bodies[other].length_m) / 2
            width_m = (source.bodies[one].width_m + source.bodies[other].width_m) / 2
            clear = abs(traces[one].offset_m - traces[other].offset_m) > width_m / 2
            found["side_by_side"] = bool(((abs(gap_m) < length_m) & clear)[near].any())
        first_ms, second_ms = (car["braked_before_ms"] for car in cars)
        error_ms = 1000 * recorded.braking_error_s if recorded else 0
        if None not in (first_ms, second_ms) and abs(first_ms - second_ms) > error_ms:
            found["braked_first"] = cars[second_ms > first_ms]["driver"]
    return {"cars": cars, **found}


def _if_recorded(source: FrameSource) -> Recorded | None:
    return source if isinstance(source, Recorded) else None


def _car(source: FrameSource, race: Race, car: int, trace: Trace, known: Any, row: int) -> Data:
    recorded, first = _if_recorded(source), max(row - _NEAR_FRAMES, 0)
    last = min(row + _LOSS_FRAMES, len(known) - 1)
    # A pedal that was already down as the data began has no known start.
    brakings = [
        one for one in trace.brakings(row + 1) if one.row and known[one.row - 1 : row].all()
    ]
    braked = row - brakings[-1].row if brakings else _BRAKING_FRAMES + 1
    spun = None
    if not recorded or (recorded.accuracy.heading and recorded.accuracy.grade is not Grade.LINE):
        sliding = (trace.speed_mps > 5) & (trace.forward_mps < 0.35 * abs(trace.leftward_mps))
        spun = bool((sliding & known)[first:last].any())
    timed = known[first : last + 1].all() and not (trace.waiting[first] or trace.finished[last])
    return {
        "driver": race.cars[car].driver,
        "speed_mps": float(
            trace.speed_mps[max(row - (recorded.blur_frames if recorded else 1), 0)]
        ),
        "braked_before_ms": _ms(braked) if braked <= _BRAKING_FRAMES else None,
        "time_lost_ms": _time_lost_ms(source, race, car, trace, first, last) if timed else None,
        "stopped": bool(((trace.speed_mps < _STANDING_MPS) & known & ~trace.waiting)[row:].any()),
        "spun": spun,
    }


def _ms(frames: float) -> int:
    return round(frames * 1000 / FRAMES_PER_SECOND)


def _time_lost_ms(
    source: FrameSource, race: Race, car: int, trace: Trace, first: int, last: int
) -> int | None:
    from_m, to_m = float(trace.distance_m[first]), float(trace.distance_m[first : last + 1].max())
    habit = habit_of(source, race, car, from_m, to_m, to_m)
    rows = [(one.row_at(from_m), one.row_at(to_m)) for one in (habit.passes if habit else ())]
    spans = [end - start for start, end in rows if start is not None and end is not None]
    racing = [span for span in spans if span <= _SLOW_PASS * min(spans)]
    lost = last - first - median(racing) if racing else None
    # So large a gain means that the other laps were slow ones, such as behind a safety car.
    return None if lost is None or lost < (1 - _SLOW_PASS) * (last - first) else _ms(lost)


def boxes_meet(source: FrameSource, incident: Incident) -> bool:
    """Whether the positions bear out that two cars touched, near enough for their sizes."""
    frames = source.sample([incident.noted.frame], ("x_m", "y_m", "heading_x", "heading_y"))
    places, headings = (
        [complex(frames[x][0, car], frames[y][0, car]) for car in incident.cars]
        for x, y in (("x_m", "y_m"), ("heading_x", "heading_y"))
    )

    def reach_m(axis: complex) -> float:
        parts = [heading * axis.conjugate() for heading in headings]
        bodies = [source.bodies[car] for car in incident.cars]
        sizes = zip(bodies, parts, strict=True)
        return sum(b.length_m * abs(p.real) + b.width_m * abs(p.imag) for b, p in sizes) / 2

    axes = [heading * turn for heading in headings for turn in (1, 1j)]
    apart = places[1] - places[0]
    return all(abs((apart * axis.conjugate()).real) < reach_m(axis) + _TOUCHING_M for axis in axes)


def advice(source: Recorded, incident: Incident, facts: ContactFacts) -> Suggestion:
    """Suggest who is at fault, unless that rests on what the recording lacks or gets wrong."""
    errors = contact_uncertainty(source, attrs.asdict(facts))
    if not source.accuracy.heading:
        del errors["slide_deg"]  # No slide can be seen, as the limits say.
    found = suggest_within(facts, errors)
    if facts.in_corner and not source.edges_known:
        kept = [reason for reason in found.reasons if "toward the other car" not in reason]
        found = found._replace(reasons=kept + [_MOVES_UNKNOWN] * (kept != found.reasons))
    lately = _window(source, incident.noted.frame, _ADVICE_FRAMES, 0, "hidden", "in_pits")
    unseen = lately.flag("hidden") & ~lately.flag("waiting")
    doubts = {
        "the recording has a gap just before the contact": unseen[:, incident.cars].any(),
        "the pit lane has no racing line to judge by": (
            lately.flag("in_pits")[-1, incident.cars].any()
        ),
    }
    reasons = [words for words, applies in doubts.items() if applies]
    return Suggestion(None, "no suggestion", reasons) if found.at_fault and reasons else found


def uncertainty(source: Recorded, seen: Data) -> dict[str, float]:
    """Return how wrong each number that `observed` gave can be."""
    slowest_mps = max(min(car["speed_mps"] for car in seen["cars"]), 10)
    return {
        "nearest_m": source.gap_error_m,
        "speed_mps": source.speed_error_mps,
        "braked_before_ms": round(1000 * source.braking_error_s),
        "time_lost_ms": round(100 + 1000 * source.gap_error_m / slowest_mps),
    }


def contact_uncertainty(source: Recorded, facts: Data) -> dict[str, float]:
    """Return how wrong each number in a contact's measurements can be."""
    fastest_mps = max(facts[car]["speed_mps"] for car in ("attacker", "defender"))
    timing_s, place_m = source.blur_frames / FRAMES_PER_SECOND, max(source.gap_error_m, 0.1)
    # Without the edges, the centre line is a guess too.
    across_m = place_m if source.edges_known else place_m + 0.5
    groups = {
        "closing_speed_mps": 1.0 + 0.15 * facts["closing_speed_mps"],
        "usual_speed_mps slowed_mps usually_slowed_mps": 2 * source.speed_error_mps,
        "rate_mps2 needed_mps2": 1.5,
        "point_m usual_point_m late_m": place_m + fastest_mps * source.braking_error_s,
        "gap_at_braking_m to_mirror_m to_front_axle_m": place_m + 0.3,
        "share": 0.1,
        "moved_toward_m moved_under_braking_m room_left_m": across_m,
        "same_lane_s": timing_s,
        "rejoined_s_before": timing_s + 0.3,
        "slide_deg": 2.0 if source.accuracy.heading else 90.0,
    }
    errors = {name: error for names, error in groups.items() for name in names.split()}
    if facts["in_corner"] and not source.edges_known:
        errors["moved_toward_m"] = _LINE_SWEEP_M
    return errors
