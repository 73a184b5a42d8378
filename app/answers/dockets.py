"""Answers about where the stewarding stands, for one race or for one person."""

from typing_extensions import TypedDict


class RulingRow(TypedDict):
    """One ruling, and what is left of it."""

    id: str
    finding: str
    case: str | None
    incident: int | None
    by: str
    reason: str
    at: str | None
    frame: int | None
    rule: str | None
    evidence: str | None
    replaced_by: str | None
    exception: str | None
    outcome: str
    parties: list[str]


class Docket(TypedDict):
    """How a race's cases are heard, and its rulings so far."""

    rules_version: int
    quorum: int
    protests_close: str | None
    """None unless the results are provisional."""
    protests_open: bool
    rulings: list[RulingRow]
    party_to: list[str]
    """The cases and rulings that the caller is a party to."""
    filed: list[str]
    """The cases that the caller's side filed."""


class OwnMatter(TypedDict):
    """A case that someone is a party to, or a penalty that they were given with no `case`."""

    race: str
    case: str | None
    by: str
    reason: str
    at: str
    ruling: str | None
    outcome: str | None
    """None while the case is open."""
    statement_due: str | None
    """The deadline, if their side is asked for a statement and has made none."""


class ProtestWindow(TypedDict):
    race: str
    protests_close: str


class OwnDocket(TypedDict):
    """What concerns one person, in all races."""

    matters: list[OwnMatter]
    windows: list[ProtestWindow]
