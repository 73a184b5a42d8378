"""A contact as it is measured: the seconds around it, its two cars, and the corner."""

from functools import cached_property

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.state import Race
from racereferee.replay.evidence.corners import corner_for
from racereferee.replay.evidence.habits import Habit, habit_of
from racereferee.replay.evidence.recorded import Recorded
from racereferee.replay.evidence.traces import TRACE_CHANNELS, Braking, Trace, traces_in
from racereferee.replay.frames.frames import Column, Frames, FrameSource

_BEFORE_FRAMES = 8 * FRAMES_PER_SECOND
_AFTER_FRAMES = 15 * FRAMES_PER_SECOND
_APPROACH_FRAMES = 3 * FRAMES_PER_SECOND
_MOVE_FRAMES = 5 * FRAMES_PER_SECOND // 2
_BRAKING_REACH_FRAMES = 6 * FRAMES_PER_SECOND
_USUAL_LINE_MARKS = 20
AFTERMATH_FRAMES = 5 * FRAMES_PER_SECOND


def frames_around(source: FrameSource, frame: int) -> Frames:
    """Return the Frames that a contact in this frame is measured on."""
    end = min(frame + _AFTER_FRAMES, source.frame_count)
    return source.sample(range(min(max(frame - _BEFORE_FRAMES, 1), end - 1), end), TRACE_CHANNELS)


class Contact:
    """Two cars that touched. Rows count from `first_frame`, and in `row` they have just touched."""

    def __init__(self, source: FrameSource, frames: Frames, race: Race, incident: Incident) -> None:
        self.source, self.race, self.incident, self.road = source, race, incident, source.road
        self.first_frame, traces = frames.first_frame, traces_in(frames)
        self.cars, self.extras = traces[: len(race.cars)], traces[len(race.cars) :]
        self.row = max(incident.noted.frame - self.first_frame, 0)
        recorded = source if isinstance(source, Recorded) else None
        self.recorded = recorded is not None
        self.edges_known = recorded is None or recorded.edges_known
        self.before = max(self.row - 1, 0)
        """The last row that the contact has not touched."""
        self.steady = max(self.row - (recorded.blur_frames if recorded else 1), 0)
        """The same for speeds, which a recording takes from the samples on both sides."""
        one, other = incident.cars
        approach = max(self.row - _APPROACH_FRAMES, 0)
        came_from_behind = self.gap_m(one, other)[approach] > 0
        self.attacker, self.defender = (one, other) if came_from_behind else (other, one)
        self.parties = [Party(self, one, other), Party(self, other, one)]

    def party(self, car: int) -> "Party":
        return next(party for party in self.parties if party.car == car)

    def gap_m(self, car: int, other: int) -> Column:
        """Return how far ahead on the road `other` is, whatever laps they are on."""
        gap_m = self.cars[other].distance_m - self.cars[car].distance_m
        lap_m = self.road.length_m
        return (gap_m + lap_m / 2) % lap_m - lap_m / 2 if self.road.closed else gap_m


class Party:
    """One of the two cars. Its distances are its own, from the start of its race."""

    def __init__(self, contact: Contact, car: int, other: int) -> None:
        self.contact, self.car, self.other = contact, car, other
        self.driver = contact.race.cars[car].driver
        self.trace = contact.cars[car]
        body = contact.source.bodies[car]
        self.half_length_m, self.half_width_m = body.length_m / 2, body.width_m / 2
        self.front_axle_m = body.wheelbase_m / 2
        self.at_m = float(self.trace.distance_m[contact.before])
        # By the defender's place, so that both cars are judged at the same corner.
        behind_m = float(contact.gap_m(car, contact.defender)[contact.before])
        self.corner = corner_for(contact.road, self.at_m + behind_m)
        self.apart_m = contact.cars[other].offset_m - self.trace.offset_m
        self.lately = slice(max(contact.before - _MOVE_FRAMES, 0), contact.before + 1)

    @cached_property
    def side(self) -> int:
        """1 if the other car is to the right, or came from there into the same lane."""
        apart_m = self.apart_m[self.lately]
        clear = np.flatnonzero(abs(apart_m) >= 1.5 * self.half_width_m)
        return 1 if apart_m[clear[-1] if len(clear) else -1] >= 0 else -1

    @cached_property
    def across_m(self) -> Column:
        """Its offset, for measuring a move. With no edges, it is the offset from its usual line.

        A road that was found from the cars' paths bends toward the very move in question.
        """
        if self.contact.edges_known or not self.habit:
            return self.trace.offset_m
        distances_m, usual = self.trace.distance_m, self.habit.offset_m
        marks_m = np.linspace(distances_m[self.lately.start], self.at_m, _USUAL_LINE_MARKS)
        return self.trace.offset_m - np.interp(distances_m, marks_m, list(map(usual, marks_m)))

    @cached_property
    def move_row(self) -> int:
        """The row where its last move toward the other car began."""
        toward_m = self.side * self.across_m[self.lately]
        return int(self.lately.start + np.flatnonzero(toward_m <= toward_m.min() + 0.05)[-1])

    @cached_property
    def braking(self) -> Braking | None:
        """Its last braking before the contact."""
        found = self.trace.brakings(min(self.contact.steady + 1, self.contact.row))
        reach = self.contact.row - _BRAKING_REACH_FRAMES
        return found[-1] if found and found[-1].row >= reach else None

    @cached_property
    def habit(self) -> Habit | None:
        distances_m, contact = self.trace.distance_m, self.contact
        to_m = (
            self.at_m + max(self.trace.speed_mps.max(), 10) * AFTERMATH_FRAMES / FRAMES_PER_SECOND
        )
        return habit_of(contact.source, contact.race, self.car, distances_m[0], to_m, self.at_m)

    @cached_property
    def usual_braking(self) -> Braking | None:
        """How it brakes for this corner on its other laps."""
        if not (self.habit and self.corner):
            return None
        from_m = self.trace.distance_m[max(self.contact.row - _BRAKING_REACH_FRAMES, 0)]
        return self.habit.braking(from_m, self.corner.apex_m)


def place_of(car: int, cars: list[Trace], row: int, lap_m: float) -> int:
    """Return a car's place on the road. One that has finished stays ahead of later finishers."""

    def progress(trace: Trace) -> tuple[float, int]:
        finished = np.flatnonzero(trace.finished[: row + 1])
        if not len(finished):
            return trace.distance_m[row], 0
        line_m = trace.distance_m[finished[0]] // lap_m * lap_m
        return line_m, -int(finished[0])

    own = progress(cars[car])
    return 1 + sum(1 for trace in cars if progress(trace) > own)
