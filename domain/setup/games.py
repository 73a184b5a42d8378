"""The games that modes combine. Each is off until a ruleset names it."""

from collections.abc import Iterator
from enum import StrEnum

import attrs

from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import Fault, counted, within


class Wreck(StrEnum):
    """What becomes of a totaled car."""

    RETIRE = "retire"
    RESPAWN = "respawn"
    FIGHT = "fight"


class PowerUp(StrEnum):
    BOLT = "bolt"
    """Hits the nearest car in front."""
    SHOCKWAVE = "shockwave"
    """Hits every car close by."""
    SHIELD = "shield"
    BOOST = "boost"
    REPAIR = "repair"


@attrs.frozen(kw_only=True)
class Launch:
    """A drag start: rev with the clutch held, and let it go after the green."""

    window: float = within(0.01, 1, 0.08)
    """How near the peak-torque rpm a perfect launch is, as a share of it."""
    bog_s: float = within(0, 10, 1.5)
    bog_drive_scale: float = within(0.05, 1, 0.45)
    manual_gearbox: bool = True


@attrs.frozen(kw_only=True)
class Chains:
    """Drifts or jumps in close succession. A chain is worth its points times its links."""

    link_s: float = within(0.1, 60, 2.0)
    most_links: int = within(1, 20, 5)


@attrs.frozen(kw_only=True)
class Drifting(Chains):
    """Drifts, which score their angle in degrees times their speed in m/s, each second."""

    from_deg: float = within(3, 60, 12.0)
    from_mps: float = within(1, 60, 8.0)


@attrs.frozen(kw_only=True)
class Stunts(Chains):
    link_s: float = within(0.1, 60, 8.0)
    points_per_air_s: int = within(0, 10_000, 100)
    points_per_half_turn: int = within(0, 10_000, 150)


@attrs.frozen(kw_only=True)
class Elimination:
    every_s: int = within(0, 3600, 0)
    """How often the last car goes out. With 0, one goes out on each lap."""


@attrs.frozen(kw_only=True)
class Lead:
    winning_m: float = within(10, 5000, 120.0)
    swap_roles: bool = False
    """Whether two cars run the road twice, each leading once."""


@attrs.frozen(kw_only=True)
class Pursuit:
    police: int = within(0, 8, 0)
    """How many police cars the engine drives. With none, every second entrant is a cop."""
    sight_m: float = within(10, 1000, 100.0)
    heat_every_s: float = within(1, 600, 20.0)
    """Time in sight that raises heat by a level, up to 5."""
    escape_s: float = within(1, 600, 8.0)
    bust_within_m: float = within(3, 100, 14.0)
    bust_below_mps: float = within(0.1, 30, 4.0)
    bust_s: float = within(0.5, 60, 3.0)
    escape_points: int = within(0, 100_000, 1000)
    bust_points: int = within(0, 100_000, 1000)
    points_per_heat: int = within(0, 100_000, 100)


@attrs.frozen(kw_only=True)
class Combat:
    power_ups: tuple[PowerUp, ...] = counted(1, 16, tuple(PowerUp))
    """What a pickup draws from. Name one twice to make it twice as likely."""
    charges: int = within(1, 100, 1)
    reload_s: float = within(0.1, 60, 0.8)
    bolt_range_m: float = within(5, 300, 70.0)
    shockwave_range_m: float = within(3, 100, 14.0)
    hit_damage: float = within(1, 1000, 40.0)
    shield_s: float = within(0.1, 60, 6.0)
    boost_s: float = within(0.1, 60, 2.0)
    hit_points: int = within(0, 100_000, 10)
    takedown_points: int = within(0, 100_000, 100)


@attrs.frozen(kw_only=True)
class PowerPlays:
    charge_s: float = within(0.5, 600, 10.0)
    """Time spent drafting or drifting that earns one."""
    reach_m: float = within(10, 2000, 200.0)
    lasts_s: float = within(0.1, 30, 1.5)
    damage: float = within(1, 1000, 100.0)


@attrs.frozen(kw_only=True)
class Ball:
    radius_m: float = within(0.5, 4, 1.5)
    mass_kg: float = within(10, 2000, 120.0)
    goal_width_m: float = within(4, 200, 24.0)
    winning_goals: int = within(1, 100, 5)


@attrs.frozen(kw_only=True)
class Traffic:
    cars: int = within(1, 24, 16)
    speed_kmh: float = within(5, 200, 45.0)
    points_per_damage: int = within(0, 10_000, 100)
    vehicle: Vehicle = VEHICLES["street"]


@attrs.frozen(kw_only=True)
class Tournament:
    races: int = within(2, 10, 3)
    """The number of races. The last is the final, and the others are heats."""
    points: tuple[int, ...] = within(0, 10_000, (25, 18, 15, 12, 10, 8, 6, 4, 2, 1))


@attrs.frozen(kw_only=True)
class Games:
    launch: Launch | None = None
    drifting: Drifting | None = None
    stunts: Stunts | None = None
    elimination: Elimination | None = None
    lead: Lead | None = None
    pursuit: Pursuit | None = None
    combat: Combat | None = None
    power_plays: PowerPlays | None = None
    ball: Ball | None = None
    traffic: Traffic | None = None
    tournament: Tournament | None = None
    wreck: Wreck = Wreck.RETIRE
    wreck_s: float = within(0.1, 600, 2.0)
    """The wait for a respawn, or for a fight's outcome."""
    damage_scale: float = within(0.01, 100, 1.0)
    checkpoints: bool = False
    """Whether a recovered car goes back to the last gate and starts again at once."""
    any_lap_counts: bool = False
    """Whether a best time may include an excursion or a recovery."""

    @property
    def extras(self) -> int:
        return (self.pursuit.police if self.pursuit else 0) + (
            self.traffic.cars if self.traffic else 0
        )

    @property
    def in_teams(self) -> bool:
        return bool(self.ball or (self.pursuit and not self.pursuit.police))

    def side_of(self, car: int) -> str:
        """Return the team of the car at this place in the grid, in a game that has teams."""
        if not self.in_teams:
            return ""
        return (("Blue", "Orange") if self.ball else ("Racers", "Cops"))[car % 2]

    def conflicts(self) -> Iterator[Fault]:
        if self.drifting and self.stunts:
            yield Fault("stunts", "cannot be combined with drifting, as a car has one chain")
        if self.combat and self.power_plays:
            yield Fault("power_plays", "cannot be combined with combat, as both use one button")
        endings = [
            name for name in ("elimination", "lead", "pursuit", "ball") if getattr(self, name)
        ]
        if len(endings) > 1:
            yield Fault(endings[1], f"cannot be combined with {endings[0]}, as each ends the race")
