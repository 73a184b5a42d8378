"""The floor: a time that no clean lap can beat. docs/internals/physics.md argues why."""

from racereferee.physics.floor.lap import Floor, lap_floor, lap_floor_ms

__all__ = ["Floor", "lap_floor", "lap_floor_ms"]
