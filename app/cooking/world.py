"""A track's world: whether its terrain can be streamed at top speed, and its roads cover it."""

from collections.abc import Iterator
from itertools import pairwise

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.validation import Fault, counted, within
from racereferee.physics.road import Road

Places = NDArray[np.float64]

_STEPS_A_SECOND = 4
_MOST_TILES_ACROSS = 64


@attrs.frozen
class Place:
    x_m: float = within(-1e6, 1e6)
    y_m: float = within(-1e6, 1e6)


@attrs.frozen
class Detail:
    """One level of detail: the tiles whose centres are this near the car, and the size of each."""

    within_m: float = within(1, 50_000)
    tile_mb: float = within(0, 10_000)


@attrs.frozen(kw_only=True)
class Street:
    points: tuple[Place, ...] = counted(2, 10_000)
    width_m: float = within(1, 400, 12.0)


@attrs.frozen(kw_only=True)
class World:
    """The terrain and the road network round one track. With no `track`, it is every track's."""

    track: str = ""
    tile_m: float = within(8, 10_000, 256.0)
    details: tuple[Detail, ...] = counted(
        1, 8, (Detail(400, 16), Detail(1000, 4), Detail(2500, 0.5))
    )
    terrain: tuple[Place, ...] = counted(0, 2, ())
    """Two opposite corners. Left out, the terrain has no edge."""
    stream_mb_per_s: float = within(0.1, 100_000, 200.0)
    memory_mb: float = within(1, 1_000_000, 1024.0)
    roads: tuple[Street, ...] = counted(0, 1000, ())
    """Left out, the track is the only road."""
    min_coverage_percent: float = within(0, 100, 98.0)

    def conflicts(self) -> Iterator[Fault]:
        if not all(near.within_m < far.within_m for near, far in pairwise(self.details)):
            yield Fault("details", "must go from the nearest to the furthest")
        elif self.details and 2 * self.details[-1].within_m > _MOST_TILES_ACROSS * self.tile_m:
            yield Fault("tile_m", f"is so small that over {_MOST_TILES_ACROSS} tiles span the view")
        if len(self.terrain) == 1:
            yield Fault("terrain", "needs two corners")


@attrs.frozen(kw_only=True)
class Survey:
    """What one lap at a steady speed asks of a world."""

    speed_kmh: int
    tiles: int
    peak_mb_per_s: float
    peak_memory_mb: float
    on_terrain_percent: float
    coverage_percent: float


def survey(world: World, road: Road, speed_mps: float) -> Survey:
    steps_m = np.arange(0, road.length_m, max(speed_mps, 10) / _STEPS_A_SECOND)
    route = np.array([road.point_at(one, 0) for one in steps_m])
    loaded_mb, held_mb, seen = list[float](), list[float](), set[tuple[int, int]]()
    held: dict[tuple[int, int], float] = {}
    for place in route:
        wanted = _tiles_round(world, place)
        # A tile that the car leaves keeps what it has. Only finer detail must be fetched.
        loaded_mb.append(sum(mb for tile, mb in wanted.items() if mb > held.get(tile, 0)))
        held_mb.append(sum(wanted.values()))
        held, seen = wanted, seen | wanted.keys()
    # The first view is loaded before the start.
    each_second_mb = np.convolve([0, *loaded_mb[1:]], np.ones(_STEPS_A_SECOND))
    stations = np.column_stack([road.x_m, road.y_m])
    return Survey(
        speed_kmh=round(speed_mps * 3.6),
        tiles=len(seen),
        peak_mb_per_s=round(float(each_second_mb.max()), 1),
        peak_memory_mb=round(max(held_mb), 1),
        on_terrain_percent=_percent(_on_terrain(world, stations, 0)),
        coverage_percent=_percent(_on_roads(world, stations)) if world.roads else 100.0,
    )


def faults(world: World, found: Survey) -> Iterator[Fault]:
    if found.on_terrain_percent < 100:
        yield Fault("terrain", f"holds only {found.on_terrain_percent:g}% of the route")
    if found.peak_memory_mb > world.memory_mb:
        needed = f"the tiles in view take {found.peak_memory_mb:g}"
        yield Fault("memory_mb", f"is {world.memory_mb:g}, and {needed}")


def warnings(world: World, found: Survey) -> Iterator[Fault]:
    if found.peak_mb_per_s > world.stream_mb_per_s:
        needed = f"{found.speed_kmh} km/h needs {found.peak_mb_per_s:g}"
        yield Fault("stream_mb_per_s", f"is {world.stream_mb_per_s:g}, and {needed}")
    if found.coverage_percent < world.min_coverage_percent:
        yield Fault("roads", f"cover only {found.coverage_percent:g}% of the route")


def _tiles_round(world: World, place: Places) -> dict[tuple[int, int], float]:
    """Return each tile that is in view from a place, and its size at its level of detail."""
    reaches_m, sizes_mb = np.array([(one.within_m, one.tile_mb) for one in world.details]).T
    span = np.arange(-(tiles := int(reaches_m[-1] / world.tile_m) + 1), tiles + 1)
    near = np.stack(np.meshgrid(span, span), -1).reshape(-1, 2) + (place // world.tile_m).astype(
        int
    )
    centres = (near + 0.5) * world.tile_m
    levels = np.searchsorted(reaches_m, np.hypot(*(centres - place).T))
    shown = (levels < len(reaches_m)) & _on_terrain(world, centres, world.tile_m / 2)
    return dict(
        zip(map(tuple, near[shown].tolist()), sizes_mb[levels[shown]].tolist(), strict=True)
    )


def _on_terrain(world: World, places: Places, margin_m: float) -> NDArray[np.bool_]:
    corners = [attrs.astuple(one) for one in world.terrain] or [(-np.inf,) * 2, (np.inf,) * 2]
    low, high = np.min(corners, 0) - margin_m, np.max(corners, 0) + margin_m
    return np.asarray(((low <= places) & (places <= high)).all(1))


def _on_roads(world: World, places: Places) -> NDArray[np.bool_]:
    covered = np.zeros(len(places), bool)
    for street in world.roads:
        for start, end in pairwise(np.array([attrs.astuple(one) for one in street.points])):
            edge, away = end - start, places - start
            shares = (away @ edge / max(edge @ edge, 1e-12)).clip(0, 1)
            covered |= np.hypot(*(away - shares[:, None] * edge).T) <= street.width_m / 2
    return covered


def _percent(flags: NDArray[np.bool_]) -> float:
    """Rounded down, so that only all of it is 100."""
    return int(1000 * int(flags.sum()) / len(flags)) / 10
