"""Handling profiles, the dial and the driving assists."""

from enum import StrEnum

import attrs

from racereferee.domain.validation import within

ARCADE_DIAL = 0
SIMULATION_DIAL = 100


class Profile(StrEnum):
    ARCADE = "Arcade"
    SIMCADE = "Simcade"
    SIMULATION = "Simulation"
    DRIFT = "Drift"
    OFF_ROAD = "OffRoad"
    RALLY = "Rally"
    BIKE = "Bike"
    ANTI_GRAV = "AntiGrav"
    POD_RACER = "PodRacer"


@attrs.frozen(kw_only=True)
class Assists:
    """Each assist's strength, from 0 (off) to 1. The last two are advice and move nothing."""

    abs: float = within(0, 1, 1.0)
    traction_control: float = within(0, 1, 1.0)
    stability_control: float = within(0, 1, 0.0)
    steering_assist: float = within(0, 1, 0.0)
    auto_brake: float = within(0, 1, 0.0)
    brake_assist: float = within(0, 1, 0.0)
    anti_spin: float = within(0, 1, 0.0)
    auto_counter_steer: float = within(0, 1, 0.0)
    racing_line: float = within(0, 1, 0.0)
    cornering_suggestion: float = within(0, 1, 0.0)

    def capped(self, caps: "Assists") -> "Assists":
        limits = attrs.asdict(caps)
        return Assists(**{name: min(on, limits[name]) for name, on in attrs.asdict(self).items()})


NO_ASSISTS = Assists(abs=0.0, traction_control=0.0)
RANKED_ASSIST_CAPS = Assists(
    stability_control=0.5,
    steering_assist=0.25,
    auto_brake=0.25,
    brake_assist=0.5,
    anti_spin=0.5,
    auto_counter_steer=0.5,
    racing_line=1.0,
    cornering_suggestion=1.0,
)
GAMEPAD_ASSISTS = Assists(
    stability_control=0.5, anti_spin=0.5, auto_counter_steer=0.5, cornering_suggestion=1.0
)
KEYBOARD_ASSISTS = attrs.evolve(RANKED_ASSIST_CAPS, auto_brake=0.0)
"""No more than a leaderboard allows, so that a run on the defaults can be submitted."""
TOP_TIER_ASSIST_CAPS = Assists()


@attrs.frozen(kw_only=True)
class CornerTraction:
    """How much throttle is taken away in a slide."""

    from_forward_mps: float = within(0, 100, 9.0)
    forward_fade_mps: float = within(0.1, 100, 5.0)
    from_sideways_mps: float = within(0, 100, 2.5)
    sideways_fade_mps: float = within(0.1, 100, 3.0)
    arcade_keeps: float = within(0, 1, 0.58)
    simulation_keeps: float = within(0, 1, 0.45)


@attrs.frozen(kw_only=True)
class OffPavement:
    """What a car loses once it has left the pavement."""

    after_s: float = within(0.02, 10, 0.15)
    restored_after_s: float = within(0.02, 10, 0.20)
    drive_scale: float = within(0.1, 1, 0.78)
    lateral_grip_scale: float = within(0.1, 1, 0.72)


@attrs.frozen(kw_only=True)
class WrongWay:
    """When a driver is told to turn round."""

    after_s: float = within(0.02, 60, 0.8)
    above_mps: float = within(0, 100, 6.0)
