"""What-if replay: go back to just before a contact, change one thing, and run the engine.

It works on an engine in memory, and has no way to reach the race's log.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.observations import Observation, Seen
from racereferee.physics.block import BeforeFrame, InputArray
from racereferee.physics.engine import ByDistance, Engine
from racereferee.replay.evidence.contact import Contact, Party, place_of
from racereferee.replay.evidence.habits import Habit
from racereferee.replay.evidence.traces import TRACE_CHANNELS, Trace, traces_in
from racereferee.replay.frames.frames import Frames
from racereferee.replay.frames.replay import Replay

LONGEST_LEAD_S = 5
RUN_ON_S = 3
CAVEAT = (
    f"A what-if starts at most {LONGEST_LEAD_S} s before the contact and stops {RUN_ON_S} s after "
    "it, because recorded inputs stop making sense once cars are elsewhere. Nobody reacts to the "
    "change. Where the contact is gone, the two cars go on from its moment as on their other "
    "laps, if they have any. A what-if never enters the race's log."
)
_SAME_CONTACT_FRAMES = FRAMES_PER_SECOND // 4
PATH_EVERY_FRAMES = 3
_LEAD_IN_FRAMES = FRAMES_PER_SECOND // 2

Data = dict[str, Any]


def what_ifs(contact: Contact, replay: Replay) -> Iterator[Data]:
    """Run the race without the contact, and then with each change that fits each driver."""

    def no_contact(_inputs: InputArray) -> None:
        replay.engine.pass_through(contact.attacker)

    words = "the cars pass through each other"
    yield _run(contact, replay, "no_contact", None, words, contact.row, no_contact)
    for party in contact.parties:
        if outcome := _usual_braking(party, replay):
            yield outcome
        yield _holding_line(party, replay)


def path_of(contact: Contact, cars: list[Trace], first_frame: int, rows: slice) -> Data:
    """Return the two cars' poses over some rows, for drawing."""
    drawn = slice(rows.start, rows.stop, PATH_EVERY_FRAMES)
    columns = {"x_m": 2, "y_m": 2, "heading_x": 3, "heading_y": 3, "speed_mps": 1}
    return {
        "first_frame": first_frame + rows.start,
        "every_frames": PATH_EVERY_FRAMES,
        "cars": {
            party.driver: {
                name: getattr(cars[party.car], name)[drawn].round(digits).tolist()
                for name, digits in columns.items()
            }
            for party in contact.parties
        },
    }


def _usual_braking(party: Party, replay: Replay) -> Data | None:
    """Run it with the driver braking as on their other laps, if there is any braking to change."""
    contact, trace, habit = party.contact, party.trace, party.habit
    usual_row = party.usual_braking and trace.row_at(party.usual_braking.at_m)
    rows = [row for row in (party.braking and party.braking.row, usual_row) if row is not None]
    if habit is None or min(rows, default=contact.row) >= contact.row:
        return None
    stand_in = replay.engine.stand_in(party.car)

    def line_m(distance_m: float) -> float:
        """As driven up to the contact, and from there alongside the usual line."""
        if distance_m <= party.at_m:
            return trace.at(trace.offset_m, distance_m)
        aside_m = trace.offset_m[contact.before] - habit.offset_m(party.at_m)
        fading = max(1 - (distance_m - party.at_m) / 40, 0)
        return float(habit.offset_m(distance_m) + aside_m * fading)

    def change(inputs: InputArray) -> None:
        # The recorded steering is timed for the recorded speed, so the line is steered afresh.
        stand_in.steer(inputs[party.car], line_m)
        stand_in.keep_speed(inputs[party.car], habit.speed_mps)

    words = f"{party.driver} brakes as on their other laps"
    return _run(
        contact, replay, "usual_braking", party, words, int(min(rows)) - _LEAD_IN_FRAMES, change
    )


def _holding_line(party: Party, replay: Replay) -> Data:
    contact = party.contact
    stand_in = replay.engine.stand_in(party.car)
    row = max(party.move_row - _LEAD_IN_FRAMES, 0)
    offset_m = float(party.trace.offset_m[party.move_row])

    def change(inputs: InputArray) -> None:
        stand_in.steer(inputs[party.car], lambda _: offset_m)

    words = f"{party.driver} holds their line"
    return _run(contact, replay, "hold_line", party, words, row, change)


def _run(
    contact: Contact,
    replay: Replay,
    name: str,
    party: Party | None,
    words: str,
    row: int,
    change: BeforeFrame,
) -> Data:
    first = contact.first_frame + max(row, contact.row - LONGEST_LEAD_S * FRAMES_PER_SECOND, 0)
    contact_frame = contact.first_frame + contact.row
    run = range(first, min(contact_frame + RUN_ON_S * FRAMES_PER_SECOND, replay.frame_count))
    frames = replay.sample(run, TRACE_CHANNELS, change=change)
    touches = _touches(contact, frames)
    if not touches or touches[0].frame > contact_frame + _SAME_CONTACT_FRAMES:
        if (ended := replay.engine.frame) in run and ended % FRAMES_PER_SECOND:
            # Recorded digests rest on a stand-in acting once more where the race ends early.
            change(np.zeros((len(contact.cars), INPUT_BYTES), np.uint8))
        # What the two drivers did next was an answer to a contact that is no longer there.
        carrying_on = _carrying_on(contact, replay.engine, contact_frame, change)
        frames = replay.sample(run, TRACE_CHANNELS, change=carrying_on)
        touches = _touches(contact, frames)
    cars = traces_in(frames)[: len(contact.cars)]
    return {
        "change": name,
        "driver": party and party.driver,
        "description": words,
        "first_frame": first,
        "last_frame": run[-1],
        "contact": bool(touches),
        "contact_frame": touches[0].frame if touches else None,
        "closing_speed_mps": max(seen.amount for seen in touches) / 1000 if touches else None,
        "cost": {one.driver: _cost(one, frames, cars) for one in contact.parties},
        "path": path_of(contact, cars, first, slice(0, None)),
    }


def _touches(contact: Contact, frames: Frames) -> list[Observation]:
    cars = set(contact.incident.cars)
    return [o for o in frames.observations if o.kind is Seen.TOUCH and {o.car, o.subject} == cars]


def _carrying_on(
    contact: Contact, engine: Engine, from_frame: int, also: BeforeFrame
) -> BeforeFrame:
    """From a frame on, each car takes its usual speed, and keeps its place across the road."""
    habits = {party: party.habit for party in contact.parties if party.habit}
    stand_ins = {party: engine.stand_in(party.car) for party in habits}
    lines: dict[Party, ByDistance] = {}

    def change(inputs: InputArray) -> None:
        for party, habit in habits.items() if engine.frame >= from_frame else ():
            if party not in lines:
                lines[party] = _beside_usual_line(party, habit, engine)
            stand_ins[party].steer(inputs[party.car], lines[party])
            stand_ins[party].keep_speed(inputs[party.car], habit.speed_mps)
        also(inputs)

    return change


def _beside_usual_line(party: Party, habit: Habit, engine: Engine) -> ByDistance:
    road, now = engine.road, engine.sample(("offset_m", "distance_m"))
    aside_m = now["offset_m"][party.car] - habit.offset_m(now["distance_m"][party.car])

    def line_m(distance_m: float) -> float:
        left_m, right_m = (road.edge_m(distance_m, side) - party.half_width_m for side in (-1, 1))
        return min(max(habit.offset_m(distance_m) + aside_m, -left_m), right_m)

    return line_m


def _cost(party: Party, frames: Frames, cars: list[Trace]) -> Data:
    """Return what the real events cost the car, against where the what-if leaves it."""
    contact, lap_m = party.contact, party.contact.road.length_m
    last = len(frames.frame_numbers) - 1
    same_moment = frames.first_frame + last - contact.first_frame
    reached = party.trace.row_at(cars[party.car].distance_m[last])
    late_frames = None if reached is None else reached - same_moment
    real_place = place_of(party.car, contact.cars, same_moment, lap_m)
    astray = (Seen.TRACK_LIMITS, Seen.WALL_TOUCH)
    return {
        "time_ms": None if late_frames is None else round(late_frames * 1000 / FRAMES_PER_SECOND),
        "places": real_place - place_of(party.car, cars, last, lap_m),
        "left_track": any(o.kind in astray and o.car == party.car for o in frames.observations),
    }
