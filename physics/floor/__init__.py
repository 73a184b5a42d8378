"""The floor: a time that no clean lap can beat. docs/floor.md gives the argument for it."""

from racereferee.physics.floor.lap import Floor, lap_floor, lap_floor_ms

__all__ = ["Floor", "lap_floor", "lap_floor_ms"]
