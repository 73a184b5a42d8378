"""What-if replay: go back to just before a contact, change one thing, and run the real step.

It works on a simulation in memory, and has no way to reach the race's log.
"""

from collections.abc import Callable, Iterator
from typing import Any

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Observation, Seen
from racereferee.physics.builtin.stand_in import ByDistance, StandIn
from racereferee.physics.v1.kernels.step import InputArray
from racereferee.replay.evidence.contact import Party, Scene, place_of
from racereferee.replay.evidence.corners import edge_m
from racereferee.replay.evidence.habits import Habit
from racereferee.replay.evidence.traces import Film, film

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
_Meddle = Callable[[InputArray], None]


def what_ifs(scene: Scene) -> Iterator[Data]:
    """Without the contact, and then each change that can be made to each driver."""
    yield _without_contact(scene)
    for party in scene.parties:
        if outcome := _usual_braking(party):
            yield outcome
        yield _holding_line(party)


def path_of(scene: Scene, shot: Film, first: int, end: int) -> Data:
    """The two cars' poses over some rows, for drawing."""
    rows = slice(first, end, PATH_EVERY_FRAMES)
    columns = {"x_m": 2, "y_m": 2, "heading_x": 3, "heading_y": 3, "speed_mps": 1}
    return {
        "first_frame": shot.first_frame + first,
        "every_frames": PATH_EVERY_FRAMES,
        "cars": {
            party.driver: {
                name: getattr(shot.cars[party.car], name)[rows].round(digits).tolist()
                for name, digits in columns.items()
            }
            for party in scene.parties
        },
    }


def _without_contact(scene: Scene) -> Data:
    ghost = scene.replay.simulation.cars[scene.attacker]

    def meddle(_inputs: InputArray) -> None:
        ghost.ghost_frames = 2.0

    return _run(scene, "no_contact", None, "the cars pass through each other", scene.row, meddle)


def _usual_braking(party: Party) -> Data | None:
    """None with no other lap to go by, or where neither it nor this one has any braking."""
    scene, trace, habit = party.scene, party.trace, party.habit
    usual_row = party.usual_braking and trace.row_at(party.usual_braking.at_m)
    rows = [row for row in (party.braking and party.braking.row, usual_row) if row is not None]
    if habit is None or min(rows, default=scene.row) >= scene.row:
        return None
    stand_in = StandIn(scene.replay.simulation, party.car)

    def line_m(distance_m: float) -> float:
        """As driven up to the contact, and from there alongside the usual line."""
        if distance_m <= party.at_m:
            return trace.at(trace.offset_m, distance_m)
        aside_m = trace.offset_m[scene.before] - habit.offset_m(party.at_m)
        fading = max(1 - (distance_m - party.at_m) / 40, 0)
        return float(habit.offset_m(distance_m) + aside_m * fading)

    def meddle(inputs: InputArray) -> None:
        # The recorded steering is timed for the recorded speed, so the line is steered afresh.
        stand_in.steer(inputs[party.car], line_m)
        stand_in.keep_speed(inputs[party.car], habit.speed_mps)

    words = f"{party.driver} brakes as on their other laps"
    return _run(scene, "usual_braking", party, words, int(min(rows)) - _LEAD_IN_FRAMES, meddle)


def _holding_line(party: Party) -> Data:
    scene = party.scene
    stand_in = StandIn(scene.replay.simulation, party.car)
    row = max(party.move_row - _LEAD_IN_FRAMES, 0)
    offset_m = float(party.trace.offset_m[party.move_row])

    def meddle(inputs: InputArray) -> None:
        stand_in.steer(inputs[party.car], lambda _: offset_m)

    words = f"{party.driver} holds their line"
    return _run(scene, "hold_line", party, words, row, meddle)


def _run(
    scene: Scene, change: str, party: Party | None, words: str, row: int, meddle: _Meddle
) -> Data:
    first = scene.film.first_frame + max(row, scene.row - LONGEST_LEAD_S * FRAMES_PER_SECOND, 0)
    contact_frame = scene.film.first_frame + scene.row
    end = contact_frame + RUN_ON_S * FRAMES_PER_SECOND
    shot = film(scene.replay, first, end, meddle)
    touches = _touches(scene, shot)
    if not touches or touches[0].frame > contact_frame + _SAME_CONTACT_FRAMES:
        # What the two drivers did next was an answer to a contact that is no longer there.
        shot = film(scene.replay, first, end, _carrying_on(scene, contact_frame, meddle))
        touches = _touches(scene, shot)
    frames = len(shot.cars[0].brake)
    return {
        "change": change,
        "driver": party and party.driver,
        "description": words,
        "first_frame": first,
        "last_frame": first + frames - 1,
        "contact": bool(touches),
        "contact_frame": touches[0].frame if touches else None,
        "closing_speed_mps": max(seen.amount for seen in touches) / 1000 if touches else None,
        "cost": {one.driver: _cost(one, shot, frames - 1) for one in scene.parties},
        "path": path_of(scene, shot, 0, frames),
    }


def _touches(scene: Scene, shot: Film) -> list[Observation]:
    cars = set(scene.incident.cars)
    return [o for o in shot.observations if o.kind is Seen.TOUCH and {o.car, o.subject} == cars]


def _carrying_on(scene: Scene, from_frame: int, change: _Meddle) -> _Meddle:
    """From a frame on, each car takes its usual speed, and keeps its place across the road."""
    simulation = scene.replay.simulation
    habits = {party: party.habit for party in scene.parties if party.habit}
    stand_ins = {party: StandIn(simulation, party.car) for party in habits}
    lines: dict[Party, ByDistance] = {}

    def meddle(inputs: InputArray) -> None:
        for party, habit in habits.items() if simulation.frame >= from_frame else ():
            if party not in lines:
                lines[party] = _beside_usual_line(party, habit)
            stand_ins[party].steer(inputs[party.car], lines[party])
            stand_ins[party].keep_speed(inputs[party.car], habit.speed_mps)
        change(inputs)

    return meddle


def _beside_usual_line(party: Party, habit: Habit) -> ByDistance:
    road, car = party.scene.road, party.scene.replay.simulation.cars[party.car]
    aside_m = car.offset_m - habit.offset_m(car.distance_m)

    def line_m(distance_m: float) -> float:
        left_m, right_m = (edge_m(road, distance_m, side) - party.half_width_m for side in (-1, 1))
        return min(max(habit.offset_m(distance_m) + aside_m, -left_m), right_m)

    return line_m


def _cost(party: Party, shot: Film, last: int) -> Data:
    """What the real events cost the car, against where the what-if leaves it."""
    scene, lap_m = party.scene, party.scene.road.length_m
    same_moment = shot.first_frame + last - scene.film.first_frame
    reached = party.trace.row_at(shot.cars[party.car].distance_m[last])
    late_frames = None if reached is None else reached - same_moment
    real_place = place_of(party.car, scene.film, same_moment, lap_m)
    astray = (Seen.TRACK_LIMITS, Seen.WALL_TOUCH)
    return {
        "time_ms": None if late_frames is None else round(late_frames * 1000 / FRAMES_PER_SECOND),
        "places": real_place - place_of(party.car, shot, last, lap_m),
        "left_track": any(o.kind in astray and o.car == party.car for o in shot.observations),
    }
