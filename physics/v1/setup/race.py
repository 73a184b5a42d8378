"""Lays a race out in memory, as it stands before its first frame."""

from collections.abc import Sequence
from functools import lru_cache

import attrs
import numpy as np

from racereferee.domain.setup import track as features
from racereferee.domain.setup.envelope import KMH_PER_MPS
from racereferee.domain.setup.race_setup import RaceSetup, without_drivers
from racereferee.domain.setup.ruleset import MAX_LAPS, Ruleset, Sky, Start, Weather
from racereferee.domain.setup.track import Side, Track, TrackKind
from racereferee.physics.road import Column, Road, road_for
from racereferee.physics.v1.kernels import world
from racereferee.physics.v1.kernels.car import LANES, Car, Status
from racereferee.physics.v1.kernels.frame_hash import PACK_STATE_CELLS, RACE_STATE_CELLS
from racereferee.physics.v1.kernels.maths import frames_in
from racereferee.physics.v1.kernels.neighbours import Pair
from racereferee.physics.v1.kernels.records import (
    Allocator,
    Cell,
    Memory,
    Record,
    aligned_copy,
    write_table,
)
from racereferee.physics.v1.kernels.surface import match_tyres_to_weather
from racereferee.physics.v1.kernels.walls import NEAR_END_STATIONS, NEAR_WALL_M
from racereferee.physics.v1.kernels.world import Falling, MarkKind, PatchKind, Race, car_at, race_in
from racereferee.physics.v1.setup.car import Fields, car_fields, car_tables, driver_fields
from racereferee.physics.v1.setup.games import assign_roles, extras_of, game_fields, power_up_table
from racereferee.physics.v1.setup.grid import line_up

_FALLING = {
    Sky.CLEAR: Falling.NOTHING,
    Sky.RAIN: Falling.RAIN,
    Sky.SNOW: Falling.SNOW,
    Sky.ICE: Falling.ICE,
}
_DERIVED_GATES = 8
_NEVER = -1.0
_LONGEST_KEPT_M = 30_000.0
"""A longer track's layout takes too much memory to keep."""
_BEYOND_ANY_GAP_M = 1e12
_EDGE_MARGIN_M = 0.001
"""A margin that is larger than any rounding error in an edge."""


class _Layout:
    """Collects tables of rows, and writes them once the size of the whole is known."""

    def __init__(self) -> None:
        self.allocator = Allocator(Race)
        self._runs: list[tuple[int, list[float]]] = []

    def cells(self, values: list[float]) -> int:
        start = self.allocator.take(Cell, max(len(values), 1))
        self._runs.append((start, values))
        return start

    def table(self, name: str, kind: type[Record], rows: Sequence[Fields]) -> Fields:
        cells = [row.get(field, 0.0) for row in rows or [{}] for field in kind.FIELDS]
        return {f"{name}_at": self.cells(cells), name: len(rows)}

    def memory(self) -> Memory:
        memory = self.allocator.memory()
        for start, values in self._runs:
            memory[start : start + len(values)] = values
        return memory


def lay_out(setup: RaceSetup) -> Memory:
    """Return the memory of a valid set-up at frame 0."""
    if len(setup.entries) > 1 or road_for(setup.track).length_m > _LONGEST_KEPT_M:
        memory = _lay_out(setup)
    else:
        memory = aligned_copy(_lay_out_once(without_drivers(setup)))
        car_at(race_in(memory), 0).fill(**driver_fields(setup.entries[0], setup.ruleset))
    race = race_in(memory)
    cars = [car_at(race, index) for index in range(int(race.cars))]
    race.has_bikes = any(car.lean_rate > 0 for car in cars)
    race.has_batteries = any(car.battery_capacity_kwh > 0 for car in cars)
    race.has_stabilisers = any(car.stability_control + car.anti_spin > 0 for car in cars)
    race.has_road_assists = any(car.steering_assist + car.auto_brake > 0 for car in cars)
    return memory


def _lay_out(setup: RaceSetup) -> Memory:
    ruleset, road = setup.ruleset, road_for(setup.track)
    everyone = [*setup.entries, *extras_of(setup)]
    entries, cars = len(setup.entries), len(everyone)
    packs = -(-cars // LANES)
    patches = _patches(setup.track, road)
    layout = _Layout()
    layout.allocator.take(Car, packs * LANES)
    reports_per_frame = 6 * cars * cars + 96 * cars + 16
    report_room = reports_per_frame + 1024
    station_rows = road.stations + 1 + world.SPARE_STATIONS
    places = {
        "entries": entries,
        "cars": cars,
        "packs": packs,
        "hashed_at": layout.allocator.take(Cell, packs * PACK_STATE_CELLS + RACE_STATE_CELLS),
        "pairs_at": layout.allocator.take(Pair, cars * (cars - 1) // 2),
        "stations": road.stations,
        "stations_at": layout.allocator.take(world.Station, station_rows),
        **layout.table("marks", world.Mark, _marks(setup.track, road)),
        **layout.table("patches", world.Patch, patches),
        **layout.table("weathers", world.Conditions, _weathers(ruleset)),
        **layout.table("pit_steps", world.PitJob, [attrs.asdict(s) for s in ruleset.pit.steps]),
        "power_ups_at": layout.cells(power_up_table(ruleset.games)),
        "reports_per_frame": reports_per_frame,
        "report_room": report_room,
        "reports_at": layout.allocator.take(world.Report, report_room),
    }
    tables_at = {
        vehicle: {field: layout.cells(one) for field, one in car_tables(vehicle, ruleset).items()}
        for vehicle in dict.fromkeys(entry.vehicle for entry in everyone)
    }

    memory = layout.memory()
    race = race_in(memory)
    race.fill(**places, **_rules(setup), **_road(setup, road), **game_fields(ruleset.games))
    for index, entry in enumerate(everyone):
        car = car_at(race, index)
        car.fill(
            **car_fields(entry, ruleset), **tables_at[entry.vehicle], index=index, home_facing=1
        )
        car.status = Status.WAITING
        turn = index if index < entries else 0
        car.release_frame = race.start_frame + frames_in(turn * ruleset.start_interval_s)
        car.undo_lap_start_ms = _NEVER
        match_tyres_to_weather(race, car)
    _write_stations(memory, race, road, patches)
    line_up(race, ruleset.start)
    assign_roles(race, ruleset.games)
    return memory


_lay_out_once = lru_cache(maxsize=32)(_lay_out)
"""For ghosts, since those of one board differ in little but their drivers."""


def _rules(setup: RaceSetup) -> Fields:
    ruleset, kind = setup.ruleset, setup.track.kind
    start_frame = frames_in(ruleset.countdown_s)
    may_stall = kind is not TrackKind.ARENA and not ruleset.games.pursuit
    stagger_s = ruleset.start_interval_s * (len(setup.entries) - 1)
    return {
        "seed": setup.seed,
        "seed_high": setup.seed >> 16,
        "seed_low": setup.seed & 0xFFFF,
        "target_laps": 1 if kind is TrackKind.STAGE else ruleset.laps or MAX_LAPS,
        "flag_ms": _NEVER,
        "start_frame": start_frame,
        "duration_frame": start_frame + frames_in(ruleset.duration_s)
        if ruleset.duration_s
        else _NEVER,
        "deadline_frame": start_frame + frames_in(ruleset.time_limit_s),
        "finish_window_frames": frames_in(ruleset.finish_window_s + stagger_s),
        "stalled_after_frames": frames_in(ruleset.stalled_after_s) if may_stall else _NEVER,
        "flag_ends_race": ruleset.flag_ends_race,
        "held_until_start": ruleset.held_until_start or stagger_s > 0,
        "shared_start": ruleset.start is Start.SAME_SPOT,
        "contact": ruleset.contact,
        "bump_drafting": ruleset.bump_drafting,
        "off_after_frames": frames_in(ruleset.off_pavement.after_s),
        "on_after_frames": frames_in(ruleset.off_pavement.restored_after_s),
        "off_drive_scale": ruleset.off_pavement.drive_scale,
        "off_lateral_scale": ruleset.off_pavement.lateral_grip_scale,
        "wrong_way_frames": frames_in(ruleset.wrong_way.after_s),
        "wrong_way_mps": ruleset.wrong_way.above_mps,
        "pit_limit_mps": ruleset.pit.speed_limit_kmh / KMH_PER_MPS,
        "pit_miss_scale": ruleset.pit.miss_scale,
        "stop_go_ms": ruleset.pit.stop_go_s * 1000,
    }


def _road(setup: RaceSetup, road: Road) -> Fields:
    games, arena = setup.ruleset.games, setup.track.kind is TrackKind.ARENA
    fields: Fields = {
        "closed": road.closed,
        "arena": arena,
        "has_laps": not (arena or games.pursuit or (games.lead and games.lead.swap_roles)),
        "length_m": road.length_m,
        "half_lap_m": 0.5 * road.length_m if road.closed else _BEYOND_ANY_GAP_M,
        "spacing_m": road.spacing_m,
        "first_station_m": road.first_station_m,
    }
    if (lane := road.pit_lane) and fields["has_laps"]:
        fields["pit_side"] = 1 if lane.side is Side.RIGHT else -1
        fields["pit_from_m"], fields["pit_to_m"] = -lane.before_line_m, lane.after_line_m
    return fields


def _weathers(ruleset: Ruleset) -> list[Fields]:
    def row(weather: Weather, from_frame: float) -> Fields:
        return {
            "from_frame": from_frame,
            "falling": _FALLING[weather.sky],
            "intensity": weather.intensity,
            "wetness": weather.wetness,
        }

    changes = ruleset.weather_changes
    later = [row(change, frames_in(ruleset.countdown_s + change.at_s)) for change in changes]
    return [row(ruleset.weather, _NEVER), *later]


def _marks(track: Track, road: Road) -> list[Fields]:
    written_m = road.length_m / road.scale
    sector_ends_m = track.sector_splits_m
    gates = track.gates or [
        features.Gate(at_m=written_m * (number + 0.5) / _DERIVED_GATES)
        for number in range(_DERIVED_GATES)
    ]
    by_kind: dict[MarkKind, list[Fields]] = {
        MarkKind.GATE: [{"at_m": g.at_m, "half_width_m": g.half_width_m or 0.0} for g in gates],
        MarkKind.SECTOR: [{"at_m": at_m} for at_m in sector_ends_m],
        MarkKind.SPEED_TRAP: [{"at_m": at_m} for at_m in track.speed_traps_m],
        MarkKind.SIGNAL: [
            {"at_m": s.at_m, "green_frames": frames_in(s.green_s), "red_frames": frames_in(s.red_s)}
            for s in track.signals
        ],
    }
    marks = [
        {**row, "kind": kind, "number": number, "at_m": row["at_m"] * road.scale}
        for kind, rows in by_kind.items()
        for number, row in enumerate(rows, start=1)
    ]
    line = {"kind": MarkKind.LINE, "at_m": road.length_m, "number": len(sector_ends_m) + 1}
    return [*sorted(marks, key=lambda mark: mark["at_m"]), line]


def _patches(track: Track, road: Road) -> list[Fields]:
    def row(kind: PatchKind, patch: features.Patch, **more: float) -> Fields:
        return {
            "kind": kind,
            "from_m": patch.from_m * road.scale,
            "to_m": patch.to_m * road.scale,
            "offset_m": patch.offset_m,
            "half_width_m": patch.half_width_m,
            **more,
        }

    rows = [
        *(row(PatchKind.PUDDLE, puddle, size=puddle.depth_mm) for puddle in track.puddles),
        *(row(PatchKind.RAMP, ramp, size=ramp.height_m) for ramp in track.ramps),
        *(
            row(PatchKind.SPEED_BAND, b, size=b.acceleration_mps2, camera_lead_m=b.camera_lead_m)
            for b in track.speed_bands
        ),
        *(row(PatchKind.PICKUP, pickup) for pickup in track.pickups),
        *(row(PatchKind.HAZARD, hazard) for hazard in track.hazards),
    ]
    return sorted(rows, key=lambda patch: patch["from_m"])


def _write_stations(memory: Memory, race: Race, road: Road, patches: list[Fields]) -> None:
    along_m = road.along_m
    first, end = np.zeros(len(along_m)), np.zeros(len(along_m))
    for index, patch in enumerate(patches):
        touched = (patch["from_m"] < along_m + road.spacing_m) & (along_m < patch["to_m"])
        first[touched & (end == 0)] = index
        end[touched] = index + 1
    columns = {name: getattr(road, name) for name in world.Station.FIELDS if hasattr(road, name)}
    columns |= {"first_patch": first, "patch_count": end - first}
    columns["features"] = road.dirt + end - first
    widest_m = max(car_at(race, index).half_width_m for index in range(int(race.cars)))
    for side in ("left", "right"):
        columns[f"clear_{side}_m"] = _clear_m(road, side, widest_m)
    write_table(memory, int(race.stations_at), world.Station, **columns)


def _clear_m(road: Road, side: str, half_width_m: float) -> Column:
    wall_m = getattr(road, f"{side}_wall_m") - half_width_m - NEAR_WALL_M
    room_m = np.minimum(getattr(road, f"{side}_m"), wall_m) - _EDGE_MARGIN_M
    if not road.closed:
        room_m[:NEAR_END_STATIONS] = room_m[-1 - NEAR_END_STATIONS :] = -_BEYOND_ANY_GAP_M
    room_m = np.append(room_m, [np.inf, np.inf])
    least_m: Column = np.min([room_m[:-2], room_m[1:-1], room_m[2:]], axis=0)
    return least_m
