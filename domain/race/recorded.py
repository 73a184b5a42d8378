"""What a recording says beside its samples: its source, cars, laps, notes and result.

Times are whole milliseconds on the source's own clock. A car is named by the source's key for it.
"""

from enum import StrEnum

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.timesheet import Ending, Report, Session
from racereferee.domain.setup.track import Track
from racereferee.domain.validation import within

START_FRAME = 3 * FRAMES_PER_SECOND
"""The frame in which a recorded race starts, as if it had a countdown."""


class Grade(StrEnum):
    """How much a recording's positions can prove."""

    LINE = "line"
    """Only where each car was along the road: near each other, time lost, stops and braking."""
    COARSE = "coarse"
    """Also spins, running side by side, and a possible contact."""
    FINE = "fine"
    """Also contact, the measurements of it, and advice on fault."""


@attrs.frozen(kw_only=True)
class Accuracy:
    """How good a source's positions are, as it is known to be or as was estimated."""

    rate_hz: float = within(0.01, 10_000)
    error_m: float = within(0, 1000)
    """The usual error of one position."""
    lateral: bool
    """Whether a car's place across the road is real."""
    heading: bool

    @property
    def grade(self) -> Grade:
        if self.lateral and self.rate_hz >= 9.5 and self.error_m <= 0.1:
            return Grade.FINE
        coarse = self.lateral and self.heading and self.rate_hz >= 1.5 and self.error_m <= 1
        return Grade.COARSE if coarse else Grade.LINE


@attrs.frozen(kw_only=True)
class Source:
    """Where a recording came from, and what that says of the session."""

    kind: str
    """The format or the game, such as `OpenF1`."""
    accuracy: Accuracy
    session: Session = Session.RACE
    venue: str = ""
    utc: bool = False
    """Whether its clock counts from 1970 in UTC. Otherwise it has a zero of its own."""
    start_ms: int | None = None
    """When the race started, if the source says so."""
    laps: int | None = None
    """The length of the race, if the source says so."""
    session_key: str = ""
    """The game's id for the session, by which a restarted recorder finds its race again."""
    personal: tuple[str, ...] = ()
    """What it holds that its drivers may not want posted, such as player ids."""


@attrs.frozen(kw_only=True)
class RecordedCar:
    key: str
    driver: str = ""
    number: int | None = None
    team: str = ""
    car_class: str = ""
    player_id: str = ""
    length_mm: int | None = None
    width_mm: int | None = None
    grid: int | None = None
    place: int | None = None
    """Its place in the game's own order, as last seen."""
    laps: int | None = None
    """The laps that the game counts for it."""
    ending: Ending | None = None
    """How the game says that its race ended."""


@attrs.frozen(kw_only=True)
class RecordedLap:
    """A lap as the source itself timed it."""

    car: str
    lap: int
    lap_ms: int | None = None
    end_ms: int | None = None
    valid: bool = True
    pit_lane: bool = False
    sectors_ms: tuple[int, ...] = ()


class NoteKind(StrEnum):
    COLLISION = "collision"
    """The game saw two cars touch. It may name only one."""
    WALL_HIT = "wall_hit"
    PENALTY = "penalty"
    FLASHBACK = "flashback"
    GREEN_FLAG = "green_flag"
    YELLOW_FLAG = "yellow_flag"
    SAFETY_CAR = "safety_car"
    RED_FLAG = "red_flag"
    CHEQUERED_FLAG = "chequered_flag"
    MESSAGE = "message"
    """Race control's own words. They can come minutes after what they speak of."""


@attrs.frozen(kw_only=True)
class Note:
    """Something that the game or race control reported."""

    time_ms: int
    kind: NoteKind
    cars: tuple[str, ...] = ()
    text: str = ""
    speed_mmps: int | None = None
    """The speed of an impact."""
    late_ms: int = 0
    """How long after the event the source may report it."""


@attrs.frozen(kw_only=True)
class Hints:
    """What a steward can say about a recording that it does not say itself."""

    track: Track | None = None
    laps: int | None = within(1, 20_000, None)
    start_ms: int | None = None


class Certainty(StrEnum):
    REPORTED = "reported"
    """The game or race control says that it happened."""
    MEASURED = "measured"
    """The positions are good enough to show that it happened."""
    POSSIBLE = "possible"
    """The positions fit it, and cannot prove it."""


@attrs.frozen(kw_only=True)
class Finding(Report):
    """An incident in a recorded race. `elapsed_ms` is None if its moment could not be found."""

    certainty: Certainty
    harm_ms: int = 0
    """What the list is ranked by, worst first: the time that it cost, or its like."""
    until_ms: int | None = None
    along_m: int | None = None
    closing_mmps: int | None = None
    timed_by_positions: bool = False
    """Whether `elapsed_ms` is where the positions show a touch, and not when it was reported."""
    also: tuple[int, ...] = ()
    """Other cars that it cost time, which get no line of their own."""
    replaces: int | None = None
    """The number of an earlier incident, which race control's messages say more about."""


def frame_of_time(elapsed_ms: int) -> int:
    """Return the frame that ends at or just after a time since the start."""
    return max(START_FRAME - 1 - (-elapsed_ms * FRAMES_PER_SECOND // 1000), 0)
