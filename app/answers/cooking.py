"""Answers about a cooked pack of content."""

from typing import NotRequired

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


class CookedItem(TypedDict):
    """A vehicle, powertrain, track or mode, and the figures that were worked out for it."""

    kind: str
    id: str
    file: str | None
    sha256: str
    seat: NotRequired[dict[str, dict[str, float]]]
    """A vehicle's `peak_g`, and the seat's `margin_m` under each load."""
    world: NotRequired[dict[str, float]]
    powertrain: NotRequired[dict[str, float | list[float] | None]]
    toml: NotRequired[str]
    """The vehicle that a powertrain was built into."""


class Manifest(TypedDict):
    """A pack's status, its findings and its items."""

    status: str
    findings: list[CookFinding]
    regions: list[str]
    sha256: str
    items: list[CookedItem]
    body: SeatedBody
