"""What does not move in a race under physics 1: the cars' sizes, and the things on the road."""

from enum import IntEnum
from typing import Any

from racereferee.domain.setup.handling import Profile
from racereferee.domain.setup.race_setup import Entry
from racereferee.physics.engine import Body
from racereferee.physics.v1.kernels import world
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.game_fields import Item, Role

_SHAPES = {Profile.BIKE: "bike", Profile.ANTI_GRAV: "craft", Profile.POD_RACER: "craft"}
_OPEN_WHEEL_KG = 900
_DETAILS = ("idle_rpm", "redline_rpm", "pit_box_m", "home_distance_m", "home_across")


def body_of(car: Car, entry: Entry | None) -> Body:
    """Describe a car. Police and traffic have no entry."""
    open_wheel = entry and car.mass_kg < _OPEN_WHEEL_KG
    shape = _SHAPES.get(entry.vehicle.base.profile) if entry else None
    return Body(
        length_m=2 * car.half_length_m,
        width_m=2 * car.half_width_m,
        wheelbase_m=car.wheelbase_m,
        role=Role(int(car.role)).name.lower(),
        shape=shape or ("formula" if open_wheel else "car"),
        release_frame=car.release_frame,
        details={name: getattr(car, name) for name in _DETAILS},
    )


def scenery_of(race: world.Race) -> dict[str, Any]:
    """List the scenery from the step's own tables, so that each thing is drawn where it acts."""

    def rows(count: float, row_at: Any, kind_field: str, kinds: type[IntEnum]) -> list[Any]:
        return [
            {name: getattr(row, name) for name in row.FIELDS}
            | {kind_field: kinds(int(getattr(row, kind_field))).name.lower()}
            for row in (row_at(race, index) for index in range(int(count)))
        ]

    return {
        "patches": rows(race.patches, world.patch_at, "kind", world.PatchKind),
        "marks": rows(race.marks, world.mark_at, "kind", world.MarkKind),
        "weathers": rows(race.weathers, world.conditions_at, "falling", world.Falling),
        "items": [item.name.lower() for item in Item],
    }
