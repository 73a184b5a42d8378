"""The driver's body, as a seated chain of rigid links, and whether the seat holds it.

It is seen from the side: x is forward and z is up, in metres from the hip. Both arms are one
chain, and so are both legs.
"""

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.setup.envelope import GRAVITY_MPS2, as_built, load_n, top_speed_mps
from racereferee.domain.setup.handling import Profile
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import Fault, counted, within

Table = NDArray[np.float64]


@attrs.frozen
class Link:
    """A uniform rod, jointed to the far end of its parent, or to the hip."""

    name: str
    length_m: float = within(0.01, 2)
    mass_kg: float = within(0.01, 200)
    angle_deg: float = within(-360, 360)
    """From its parent's direction, or from straight ahead. Upward is positive."""
    parent: str = ""
    max_torque_nm: float = within(0, 5000, 5000.0)
    """The most that its joint can hold for a whole race."""


_ADULT = (
    Link("trunk", 0.52, 37.3, 110, max_torque_nm=200),
    Link("head", 0.28, 6.1, -20, parent="trunk", max_torque_nm=15),
    Link("upper arms", 0.32, 4.2, -155, parent="trunk", max_torque_nm=60),
    Link("forearms", 0.36, 3.3, 65, parent="upper arms", max_torque_nm=40),
    Link("thighs", 0.43, 15.0, 15, max_torque_nm=200),
    Link("shins", 0.5, 9.1, -35, parent="thighs", max_torque_nm=100),
)


@attrs.frozen(kw_only=True)
class Body:
    """By default an adult of 75 kg, who leans back and holds the wheel."""

    links: tuple[Link, ...] = counted(1, 40, _ADULT)

    def conflicts(self) -> Iterator[Fault]:
        names: list[str] = []
        for link in self.links:
            if link.name in names or not link.name:
                yield Fault("links", f"each link needs a name of its own, not {link.name!r}")
            if link.parent and link.parent not in names:
                yield Fault("links", f"the parent of {link.name} must be a link before it")
            names.append(link.name)


@attrs.frozen
class Corner:
    ahead_m: float = within(-5, 5)
    right_m: float = within(-5, 5)


@attrs.frozen(kw_only=True)
class Seat:
    """By default a racing seat with a harness, and a footrest."""

    support: tuple[Corner, ...] = counted(
        3, 40, (Corner(-0.3, -0.24), Corner(0.9, -0.2), Corner(0.9, 0.2), Corner(-0.3, 0.24))
    )
    """The corners of what carries the body, in order round it, as seen from above."""
    hip_height_m: float = within(0, 1, 0.08)
    harness_n: float = within(0, 100_000, 2500.0)
    """The forward load that belts take off the body."""
    bolster_n: float = within(0, 100_000, 10_000.0)
    """The sideways load that the seat's sides take."""


@attrs.frozen(kw_only=True)
class Mechanics:
    """A chain in one posture. There is a row and a column for each link's joint."""

    mass_kg: float
    centre_m: tuple[float, float]
    mass_matrix: Table = attrs.field(eq=False)
    gravity_torque_nm: Table = attrs.field(eq=False)


def mechanics_of(links: Sequence[Link]) -> Mechanics:
    count, index = len(links), {link.name: at for at, link in enumerate(links)}
    joints, ends, angles = np.zeros((count, 2)), np.zeros((count, 2)), np.zeros(count)
    moved_by = np.eye(count)
    for at, link in enumerate(links):
        if (parent := index.get(link.parent)) is not None:
            joints[at], angles[at] = ends[parent], angles[parent]
            moved_by[at] += moved_by[parent]
        angles[at] += math.radians(link.angle_deg)
        ends[at] = joints[at] + link.length_m * np.array([np.cos(angles[at]), np.sin(angles[at])])
    masses, lengths = np.array([(link.mass_kg, link.length_m) for link in links]).T
    centres = (joints + ends) / 2
    # For each link and joint, the arm from that joint to the link's centre, if it moves the link.
    arms = (centres[:, None] - joints[None]) * moved_by[..., None]
    moving = np.einsum("l,lik,ljk->ij", masses, arms, arms)
    turning = np.einsum("l,li,lj->ij", masses * lengths**2 / 12, moved_by, moved_by)
    ahead_m, up_m = masses @ centres / masses.sum()
    return Mechanics(
        mass_kg=float(masses.sum()),
        centre_m=(float(ahead_m), float(up_m)),
        mass_matrix=moving + turning,
        gravity_torque_nm=GRAVITY_MPS2 * masses @ arms[..., 0],
    )


def strain(body: Body) -> Iterator[Fault]:
    """Yield each joint that cannot hold the posture against gravity."""
    for link, torque_nm in zip(body.links, mechanics_of(body.links).gravity_torque_nm, strict=True):
        if abs(torque_nm) > link.max_torque_nm:
            needs = f"needs {abs(torque_nm):.0f} Nm to hold, and has {link.max_torque_nm:g}"
            yield Fault(link.name, needs)


def peak_loads_g(vehicle: Vehicle) -> dict[str, float]:
    """Return the braking and cornering that a driver feels at top speed, with all its downforce."""
    base = as_built(vehicle)
    weights = load_n(base, top_speed_mps(vehicle)) / (base.body.mass_kg * GRAVITY_MPS2)
    cornering_g = base.tyres.dry_grip * weights
    leant_g = math.tan(math.radians(base.body.max_lean_deg)) * (base.profile is Profile.BIKE)
    return {
        "braking": min(cornering_g, base.brakes.force_g),
        "cornering": max(cornering_g - leant_g, 0),
    }


def margins_m(body: Body, seat: Seat, vehicle: Vehicle) -> dict[str, float]:
    """Return how far inside the support the body's weight acts under each load, or outside."""
    found, loads_g = mechanics_of(body.links), peak_loads_g(vehicle)
    ahead_m, height_m = found.centre_m[0], found.centre_m[1] + seat.hip_height_m
    weight_n = found.mass_kg * GRAVITY_MPS2
    forward_m = height_m * max(loads_g["braking"] - seat.harness_n / weight_n, 0)
    aside_m = height_m * max(loads_g["cornering"] - seat.bolster_n / weight_n, 0)
    return {
        "at rest": _inside_m(seat.support, ahead_m, 0),
        "braking": _inside_m(seat.support, ahead_m + forward_m, 0),
        "cornering": min(_inside_m(seat.support, ahead_m, side * aside_m) for side in (-1, 1)),
    }


def _inside_m(corners: Sequence[Corner], ahead_m: float, right_m: float) -> float:
    starts = np.array([(one.ahead_m - ahead_m, one.right_m - right_m) for one in corners])
    edges = np.roll(starts, -1, axis=0) - starts
    shares = -(starts * edges).sum(1) / np.maximum((edges**2).sum(1), 1e-12)
    nearest_m = float(np.hypot(*(starts + shares.clip(0, 1)[:, None] * edges).T).min())
    # From inside, the corners go once round.
    bearings = np.arctan2(starts[:, 1], starts[:, 0])
    turn = ((np.roll(bearings, -1) - bearings + np.pi) % (2 * np.pi) - np.pi).sum()
    return nearest_m if abs(turn) > np.pi else -nearest_m
