"""The outcome of checking a track, vehicle or mode that a user wrote, before it is raced."""

from collections.abc import Iterable
from enum import StrEnum

import attrs

from racereferee.domain.validation import Fault


class Readiness(StrEnum):
    READY = "ready"
    NEEDS_ATTENTION = "needs-attention"
    """It can be raced, and will probably not do what its author meant."""
    BLOCKED = "blocked"
    """It cannot be raced."""


@attrs.frozen
class Finding:
    severity: Readiness
    field: str
    problem: str


@attrs.frozen
class Check:
    status: Readiness
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, *, faults: Iterable[Fault] = (), warnings: Iterable[Fault] = ()) -> "Check":
        findings = (
            *(Finding(Readiness.BLOCKED, one.field, one.problem) for one in faults),
            *(Finding(Readiness.NEEDS_ATTENTION, one.field, one.problem) for one in warnings),
        )
        return cls(findings[0].severity if findings else Readiness.READY, findings)
