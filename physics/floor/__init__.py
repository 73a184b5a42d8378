"""The time that no clean lap can beat. docs/floor.md gives the argument that this code follows."""

from racereferee.physics.floor.lap import Floor, lap_floor, lap_floor_ms

__all__ = ["Floor", "lap_floor", "lap_floor_ms"]
