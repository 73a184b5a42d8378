"""A recording's Frames as evidence reads them, and what they cannot show."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Observation, Seen
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.recorded import Grade
from racereferee.domain.race.recording_events import CourseFound
from racereferee.replay.frames.frames import Column, Frames, FrameSource

_STAND_INS = ("offset_m", "applied_brake")
"""A trace needs these. They are worked out or left at 0 where the recording has none."""
_BRAKING_MPS2 = 3.0
_HARDEST_MPS2 = 20.0
_GRADE_LIMITS = {
    Grade.LINE: "It shows who was near, time lost, stops and who braked first. It cannot show "
    "contact, overlap, room left, track limits or fault.",
    Grade.COARSE: "It shows spins and cars side by side, but cars move too far between samples "
    "to prove a contact. It cannot show overlap, room left, track limits or fault.",
    Grade.FINE: "Each car is taken as a box, of a usual size if the recording gives none. The "
    "advice is not yet checked on people's real collisions.",
}


class Recorded:
    """A FrameSource that fills in for what an engine would know: braking, and upsets."""

    def __init__(
        self, source: FrameSource, course: CourseFound, incidents: Sequence[Incident], frame: int
    ) -> None:
        """`frame` is the moment in question. Slowing that comes after it is not taken as before."""
        self.road, self.bodies, self.frame_count = source.road, source.bodies, source.frame_count
        self._source, self._frame = source, frame
        self.accuracy, self.edges_known = course.accuracy, course.edges_known
        self.fine = self.accuracy.grade is Grade.FINE
        self.has_brake = not source.sample([0], ["brake"]).missing(["brake"])
        self.blur_frames = round((0.1 + 1 / self.accuracy.rate_hz) * FRAMES_PER_SECOND)
        """How long before an impact the samples can already show it."""
        self._reach_frames = FRAMES_PER_SECOND // 4 if self.fine else FRAMES_PER_SECOND
        self._upsets = [
            Observation(one.noted.frame, Seen.WALL_TOUCH, car, *[0] * 6)
            for one in incidents
            for car in one.cars
            if one.noted.kind is not IncidentKind.GAME_PENALTY
        ]

    def sample(
        self, frame_numbers: ArrayLike, channels: Sequence[str], only: int | None = None
    ) -> Frames:
        frames = self._source.sample(frame_numbers, [*channels, "hidden", "waiting"], only)
        wanted, found = frames.frame_numbers, dict(frames.channels)
        for name in frames.missing(set(channels) & set(_STAND_INS)):
            braking = name == "applied_brake"
            found[name] = self._slowing(wanted, only) if braking else 0.0 * frames.flag(name)
        # A car whose place is unknown is in nobody's way, and sets no habit.
        found["retired"] = frames.flag("retired") | frames.flag("hidden") & ~frames.flag("waiting")
        upsets = [one for one in self._upsets if wanted[0] <= one.frame <= wanted[-1]]
        return attrs.evolve(frames, channels=found, observations=upsets)

    def sample_all(self, channels: Sequence[str]) -> Frames:
        return self.sample(np.arange(self.frame_count), channels)

    def _slowing(self, wanted: Column, only: int | None) -> Column:
        """Return 1 where a car slows harder than it would by lifting off."""
        reach = self._reach_frames
        clean = self._frame - self.blur_frames - reach
        middle = np.where(wanted <= self._frame, np.minimum(wanted, clean), wanted)

        def speed_mps(shift: int) -> Column:
            at = np.clip(middle + shift, 0, self.frame_count - 1)
            return self._source.sample(at, ["speed_mps"], only)["speed_mps"]

        # Three speeds on each side, to quiet their noise.
        shifts = (reach // 3, 2 * reach // 3, reach)
        shed_mps = sum(speed_mps(-shift) - speed_mps(shift) for shift in shifts)
        slowing_mps2 = shed_mps * FRAMES_PER_SECOND / (2 * sum(shifts))
        return np.asarray(slowing_mps2 > _BRAKING_MPS2, float)

    @property
    def braking_error_s(self) -> float:
        """How wrong the time can be at which a car began to brake."""
        step_s = 1 / self.accuracy.rate_hz
        return step_s if self.has_brake else step_s + self._reach_frames / FRAMES_PER_SECOND

    @property
    def gap_error_m(self) -> float:
        """How wrong the distance between two cars can be, at a sample or between two."""
        step_s = 1 / self.accuracy.rate_hz
        unseen_m = 2 * _HARDEST_MPS2 * step_s * step_s / 8
        return max((3 if self.fine else 2) * self.accuracy.error_m, unseen_m, 0.02)

    @property
    def speed_error_mps(self) -> float:
        return 0.5 if self.fine else max(self.gap_error_m / 2, 2.0)

    @property
    def limits(self) -> list[str]:
        """What this recording cannot show, in plain words."""
        accuracy, grade = self.accuracy, self.accuracy.grade
        said = {
            f"Positions were recorded {accuracy.rate_hz:.3g} times a second. The distance between "
            f"two cars can be wrong by {round(self.gap_error_m, 2):g} m.": True,
            "The recording puts every car on one line.": not accuracy.lateral,
            "It does not say which way a car points, so a slide or a spin cannot be seen.": (
                not accuracy.heading
            ),
            _GRADE_LIMITS[grade]: True,
            "The edges of the track are not known, so room left, track limits and a rejoin are "
            "not judged. Import it with a track to add them.": self.fine and not self.edges_known,
            "The brake was not recorded, so braking is taken from how a car slows. Lifting off "
            "at high speed can look the same.": not self.has_brake,
            "There is no what-if, because that needs the engine that ran the race.": True,
        }
        return [words for words, applies in said.items() if applies]
