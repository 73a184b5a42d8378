"""A session as a result file tells it, whichever game or timekeeper wrote the file.

What the file does not say is None. No time is invented.
"""

from enum import StrEnum

import attrs

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.validation import added

MAX_TIMED_CARS = 1000
MAX_TIMED_LAPS = 20_000
"""For one car."""


class Session(StrEnum):
    RACE = "race"
    SPRINT = "sprint"
    QUALIFYING = "qualifying"
    PRACTICE = "practice"

    @property
    def is_race(self) -> bool:
        return self in (Session.RACE, Session.SPRINT)


class Ending(StrEnum):
    """How a car's session ended."""

    FINISHED = "finished"
    RETIRED = "retired"
    DID_NOT_START = "dns"
    RUNNING = "running"
    """The file was saved before this car's race ended."""


@attrs.frozen
class TimedLap:
    """One lap, as a file gives it."""

    lap_ms: int | None = None
    elapsed_ms: int | None = None
    """From the start to the end of this lap. After a race's last lap, it is the car's total."""
    valid: bool = True
    pit_lane: bool = False
    sectors_ms: tuple[int, ...] = ()
    member: int | None = added(None)
    """In a shared car, who drove it: 0 is the car's `driver`, and 1 its first co-driver."""


@attrs.frozen(kw_only=True)
class Member:
    """What a file says of one person in a shared car."""

    player_id: str = ""
    laps: int | None = None
    drive_ms: int | None = None
    """This and `laps` are the totals that the file states, if it does."""


@attrs.frozen
class Listing:
    """Where a game lists a car, for games whose own order is the result."""

    place: int
    laps: int
    time_ms: int | None
    """What a time penalty is added to: a total, or a gap to the winner. None if neither exists."""
    gap_ms: int | None = None
    """To the winner, where the game gives that and no total."""
    class_gap_ms: int | None = added(None)
    """To the winner of its class. It is for a lapped car, which has no `time_ms`."""


@attrs.frozen(kw_only=True)
class TimedCar:
    """One car, as a file gives it."""

    driver: str
    number: int | None = None
    team: str = ""
    car_class: str = ""
    player_id: str = ""
    co_drivers: tuple[str, ...] = ()
    ending: Ending = Ending.FINISHED
    retirement: str = ""
    laps: tuple[TimedLap, ...] = ()
    best_lap_ms: int | None = None
    """A best lap that the file states and that is not among `laps`."""
    listing: Listing | None = None
    members: tuple[Member, ...] = added(())
    """In a shared car, one for `driver` and then one for each co-driver."""
    number_text: str = added("")
    """The number as it is written, if that has leading zeros."""
    grid: int | None = added(None)
    stops: int | None = added(None)
    """The pit stops that the game counted, if it does."""
    best_lap_us: int | None = added(None)
    """The best lap before rounding, where the game times it more finely than a millisecond."""
    tie_break: int = added(0)
    """How many cars with the same time the game puts ahead of this one."""


@attrs.frozen(kw_only=True)
class Report:
    """An incident that the game noted. It changes no result until the stewards rule on it."""

    kind: IncidentKind
    car: int
    other_car: int | None = None
    lap: int | None = None
    elapsed_ms: int | None = None
    detail: str = ""


@attrs.frozen
class Imposed:
    """A penalty that the file states but that is not in its times. It becomes a ruling."""

    car: int
    time_ms: int = 0
    laps: int = 0
    disqualified: bool = False


@attrs.frozen(kw_only=True)
class Timesheet:
    """What a reader makes of one session in a result file."""

    session: Session
    track: str = ""
    cars: tuple[TimedCar, ...]
    reports: tuple[Report, ...] = ()
    imposed: tuple[Imposed, ...] = ()
    personal: tuple[str, ...] = ()
    """What the file holds that its drivers may not want posted."""
    warnings: tuple[str, ...] = ()
    kind: str = ""
    """The file's format. The table of readers fills in this field and the next two."""
    reader_version: int = 0
    encoding: str = ""
