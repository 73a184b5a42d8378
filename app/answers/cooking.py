"""Answers about a cooked pack of content."""

from typing import Any

from typing_extensions import TypedDict


class CookFinding(TypedDict):
    """One thing that a check found. `severity` is `needs-attention` or `blocked`."""

    severity: str
    item: str
    check: str
    field: str
    problem: str


class SeatedBody(TypedDict):
    """The driver's body. The matrix, in kg m², and the torques follow the order of `joints`."""

    joints: list[str]
    mass_kg: float
    centre_m: list[float]
    mass_matrix: list[list[float]]
    gravity_torque_nm: list[float]


class Manifest(TypedDict):
    """A pack's status, and each item with its `kind`, `id`, `file`, `sha256` and figures."""

    status: str
    findings: list[CookFinding]
    regions: list[str]
    sha256: str
    items: list[dict[str, Any]]
    body: SeatedBody
