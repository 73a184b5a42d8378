"""Answers about a race: its tables, its events and its casebook."""

from collections.abc import Mapping
from typing import NotRequired

from typing_extensions import TypedDict


class RaceRow(TypedDict):
    """A stored race. If it cannot be read, `problem` says why and its other values may be None."""

    id: str
    title: str | None
    mode: str | None
    track: str | None
    phase: str | None
    level: str | None
    winner: str | None
    final_hash: str | None
    problem: str | None
    version: int | None
    cars: int | None
    frames: int | None
    voided: bool


InClass = TypedDict("InClass", {"class": str | None})


class StintRow(TypedDict):
    """Laps that one person drove in a row."""

    first_lap: int
    last_lap: int


class CrewRow(TypedDict):
    """One person's share of a car's race. What the source does not say is None."""

    driver: str
    laps: int | None
    drive_ms: int | None
    stints: list[StintRow]


class ResultRow(InClass):
    """One car's place in a result: a `Standing` as JSON."""

    position: int | None
    driver: str
    number: int | None
    class_position: int | None
    laps: int
    total_ms: int | None
    gap_ms: int | None
    best_lap_ms: int | None
    fastest_lap: bool
    score: int | None
    penalty_ms: int
    status: str
    why: str
    details: Mapping[str, int | str | None]
    team: str | None
    crew: list[CrewRow]
    number_text: str | None


class ResultTable(TypedDict):
    """A race's classification, best first: `Results` as JSON."""

    version: int
    phase: str
    level: str
    rows: list[ResultRow]


class LapRow(TypedDict):
    """One lap, with the car's position and gaps as the lap ended."""

    driver: str
    lap: int
    frame: int | None
    lap_ms: int | None
    elapsed_ms: int | None
    valid: bool
    contact: bool
    wall_hit: bool
    excursion: bool
    recovery: bool
    pit_lane: bool
    position: int | None
    gap_ms: int | None
    interval_ms: int | None
    sectors_ms: list[int]


class IncidentRow(TypedDict):
    """One incident on the stewards' list."""

    id: int
    drivers: list[str]
    kind: str
    detail: str
    frame: int | None
    last_frame: int | None
    lap: int | None
    elapsed_ms: int | None
    along_m: int | None
    certainty: NotRequired[str]
    """`reported`, `measured` or `possible`. Only a race at level `telemetry` has these three."""
    harm_ms: NotRequired[int | None]
    also: NotRequired[list[str]]
    """Other drivers whom it cost time."""


class EventRow(TypedDict, extra_items=object):  # type: ignore[call-arg]
    """One event. Its other keys are the fields of its `type`."""

    version: int
    type: str
    frame: int | None


class PenaltyRow(TypedDict):
    """One penalty. A time's `amount` is in milliseconds."""

    id: str
    driver: str | None
    kind: str
    wording: str
    ruling: str
    by: str
    reason: str
    revoked_by: str | None
    amount: int | None
    revoked: bool
    served: bool | None
    person: str | None
    """Who in a shared car has these licence points or this ban."""


class _Case(TypedDict):
    id: str
    kind: str
    by: str
    against: str
    reason: str


class OpenCase(_Case):
    """A protest or an appeal that waits for a ruling."""

    race: str


class StatementRow(TypedDict):
    """A party's side of a case."""

    id: str
    by: str
    text: str
    at: str


class CaseRow(_Case):
    """A protest against a driver, or an appeal against a ruling."""

    received: str
    links: list[str]
    accepted_by: str | None
    accepted_because: str | None
    decided_by: str | None
    finding: str
    incident: int | None
    lap: int | None
    parties: list[str]
    statements: list[StatementRow]
    statements_close: str | None
    """Until when a party can make a statement. None once the case is closed."""


class VoteRow(TypedDict):
    """A steward's standing vote. `penalties` has each kind's amount, a time in milliseconds."""

    by: str
    what: str
    reason: str
    at: str
    driver: str | None
    penalties: dict[str, int]
    uphold: bool


class CommentRow(TypedDict):
    """One thing that a steward said in private."""

    by: str
    text: str
    at: str


class PanelCase(TypedDict):
    """The stewards' private record of a case."""

    case: str
    quorum: int
    votes: list[VoteRow]
    comments: list[CommentRow]


class OffenceRow(TypedDict):
    """An offence in the league's catalogue. In `penalties`, a time is in milliseconds."""

    name: str
    penalties: dict[str, int]
    wording: str


PlaceChange = TypedDict("PlaceChange", {"driver": str, "from": int | None, "to": int | None})


class HistoryRow(TypedDict):
    """What made one version of a race or a season."""

    version: int
    what: str
    by: str | None
    reason: str | None
    at: str | None


class DecisionRow(HistoryRow):
    """A decision, with the places that it changed."""

    id: str | None
    changes: list[PlaceChange]


class Recorded(TypedDict):
    """What a change made, and the version of its stream afterwards."""

    id: str
    version: int


class Rereading(TypedDict):
    """What came of reading a race's file again. `id` is None if nothing was recorded."""

    race: str
    id: str | None
    version: int
    changes: list[str]
    warnings: list[str]


class FileArrival(TypedDict):
    """One race of many that were imported, or else the `error` that kept a file out."""

    file: str
    race: str | None
    warnings: list[str]
    error: str | None


class Arrivals(TypedDict):
    races: list[FileArrival]


class Arrival(TypedDict):
    """A race that is now in the store, and any warnings about it."""

    race: str
    warnings: list[str]
