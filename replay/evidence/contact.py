"""The scene of a contact: the seconds around it, its two cars, and the corner."""

from functools import cached_property

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.state import Race
from racereferee.physics.v1.kernels.car import Status
from racereferee.physics.v1.kernels.records import Memory as Column
from racereferee.replay.evidence.corners import corner_for
from racereferee.replay.evidence.habits import Habit, habit_of
from racereferee.replay.evidence.traces import Braking, Film, Trace, film
from racereferee.replay.playback.seeking import Replay

_BEFORE_FRAMES = 8 * FRAMES_PER_SECOND
_AFTER_FRAMES = 15 * FRAMES_PER_SECOND
_APPROACH_FRAMES = 3 * FRAMES_PER_SECOND
_MOVE_FRAMES = 5 * FRAMES_PER_SECOND // 2
_BRAKING_REACH_FRAMES = 6 * FRAMES_PER_SECOND
AFTERMATH_FRAMES = 5 * FRAMES_PER_SECOND


class Scene:
    """Rows count frames from the start of the film. In `row` the cars have just touched."""

    def __init__(self, replay: Replay, race: Race, incident: Incident) -> None:
        self.replay, self.race, self.incident = replay, race, incident
        self.road = replay.simulation.road
        frame = incident.noted.frame
        self.film = film(replay, max(frame - _BEFORE_FRAMES, 1), frame + _AFTER_FRAMES)
        self.row = max(frame - self.film.first_frame, 0)
        self.before = max(self.row - 1, 0)
        """The last row that the contact has not touched."""
        one, other = incident.cars
        approach = max(self.row - _APPROACH_FRAMES, 0)
        came_from_behind = self.gap_m(one, other)[approach] > 0
        self.attacker, self.defender = (one, other) if came_from_behind else (other, one)
        self.parties = [Party(self, one, other), Party(self, other, one)]

    def party(self, car: int) -> "Party":
        return next(party for party in self.parties if party.car == car)

    def gap_m(self, car: int, other: int) -> Column:
        """How far ahead on the road `other` is, whatever laps they are on."""
        gap_m = self.film.cars[other].distance_m - self.film.cars[car].distance_m
        lap_m = self.road.length_m
        return (gap_m + lap_m / 2) % lap_m - lap_m / 2 if self.road.closed else gap_m


class Party:
    """One of the two cars. Its distances are its own, from the start of its race."""

    def __init__(self, scene: Scene, car: int, other: int) -> None:
        self.scene, self.car, self.other = scene, car, other
        self.driver = scene.race.cars[car].driver
        self.trace = scene.film.cars[car]
        body = scene.replay.simulation.cars[car]
        self.half_length_m, self.half_width_m = body.half_length_m, body.half_width_m
        self.front_axle_m = body.wheelbase_m / 2
        self.at_m = float(self.trace.distance_m[scene.before])
        # By the defender's place, so that both cars are judged at the same corner.
        behind_m = float(scene.gap_m(car, scene.defender)[scene.before])
        self.corner = corner_for(scene.road, self.at_m + behind_m)
        self.apart_m = scene.film.cars[other].offset_m - self.trace.offset_m
        self.lately = slice(max(scene.before - _MOVE_FRAMES, 0), scene.before + 1)

    @cached_property
    def side(self) -> int:
        """1 if the other car is to the right, or came from there into the same lane."""
        apart_m = self.apart_m[self.lately]
        clear = np.flatnonzero(abs(apart_m) >= 1.5 * self.half_width_m)
        return 1 if apart_m[clear[-1] if len(clear) else -1] >= 0 else -1

    @cached_property
    def move_row(self) -> int:
        """Where its last move toward the other car began."""
        toward_m = self.side * self.trace.offset_m[self.lately]
        return int(self.lately.start + np.flatnonzero(toward_m <= toward_m.min() + 0.05)[-1])

    @cached_property
    def braking(self) -> Braking | None:
        """The last before the contact."""
        found = self.trace.brakings(self.scene.row)
        reach = self.scene.row - _BRAKING_REACH_FRAMES
        return found[-1] if found and found[-1].row >= reach else None

    @cached_property
    def habit(self) -> Habit | None:
        distances_m, scene = self.trace.distance_m, self.scene
        to_m = (
            self.at_m + max(self.trace.speed_mps.max(), 10) * AFTERMATH_FRAMES / FRAMES_PER_SECOND
        )
        return habit_of(scene.replay, scene.race, self.car, distances_m[0], to_m, self.at_m)

    @cached_property
    def usual_braking(self) -> Braking | None:
        """For this corner."""
        if not (self.habit and self.corner):
            return None
        from_m = self.trace.distance_m[max(self.scene.row - _BRAKING_REACH_FRAMES, 0)]
        return self.habit.braking(from_m, self.corner.apex_m)


def place_of(car: int, shot: Film, row: int, lap_m: float) -> int:
    """On the road. A car that has finished stays at the line, ahead of those that came later."""

    def progress(trace: Trace) -> tuple[float, int]:
        finished = np.flatnonzero(trace.status[: row + 1] == Status.FINISHED)
        if not len(finished):
            return trace.distance_m[row], 0
        line_m = trace.distance_m[finished[0]] // lap_m * lap_m
        return line_m, -int(finished[0])

    own = progress(shot.cars[car])
    return 1 + sum(1 for trace in shot.cars if progress(trace) > own)
