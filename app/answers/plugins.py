"""Answers about plug-ins, a race's activation, and contests."""

from typing_extensions import TypedDict


class PluginRow(TypedDict):
    """An installed `engine`, `modes` pack or `reader`. If it has failed, `problem` says why."""

    id: str
    kind: str
    package: str | None
    state: str
    provides: list[str]
    requires: list[str]
    problem: str | None


class EngineCheck(TypedDict):
    """One test of an engine. `frame` is the first that differs."""

    check: str
    passed: bool
    frame: int | None
    problem: str | None


class Conformance(TypedDict):
    """Whether an engine keeps the promises that verifying rests on."""

    engine: str
    passed: bool
    first_bad_frame: int | None
    checks: list[EngineCheck]


class ActivationStep(TypedDict):
    """One step toward a race's start, and what it found or did."""

    step: str
    detail: str


class ActivationPlan(TypedDict):
    """The steps that made a race ready, in order."""

    steps: list[ActivationStep]


class ContestRow(TypedDict):
    """An entrant's place in a contest. `faults` says why it was retired from each heat."""

    position: int | None
    entrant: str
    points: float
    wins: int
    faults: list[str]


class ContestResult(TypedDict):
    """The combined ranking, and the id of each heat."""

    rows: list[ContestRow]
    heats: list[str]
    warnings: list[str]
