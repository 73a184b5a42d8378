"""Builds a driver's view from the state. It only reads, so advice can never move a car."""

import math

from racereferee.domain.setup.damage import Tier
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.bots.racing_line import racing_lines
from racereferee.physics.bots.state import Line
from racereferee.physics.builtin.game_views import game_view_of
from racereferee.physics.driver_view import POSE, DriverView, Rival, Viewpoint
from racereferee.physics.road import Road
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.controls import corner_overspeed
from racereferee.physics.v1.kernels.game_fields import Role
from racereferee.physics.v1.kernels.limits import shows_wrong_way
from racereferee.physics.v1.kernels.maths import FRAME_S
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.world import Race, car_at, station_at
from racereferee.physics.v1.setup.games import POLICE, TRAFFIC

_RIVALS_WITHIN_M = 150.0


def driver_view_of(race: Race, road: Road, setup: RaceSetup, car: Car) -> DriverView:
    viewpoint, station = (
        Viewpoint(road, {name: getattr(car, name) for name in POSE}),
        station_at(race, int(car.station)),
    )
    others = [car_at(race, index) for index in range(int(race.cars)) if index != car.index]
    assists = setup.entries[int(car.index)].assists_under(setup.ruleset)
    speed_mps, sideways_mps = viewpoint.ahead_and_right(car.velocity_x_mps, car.velocity_y_mps)
    road_ahead, road_right = viewpoint.ahead_and_right(station.tangent_x, station.tangent_y)
    standing = _standing(car)
    stopping = car.pit_phase in (PitPhase.REQUESTED, PitPhase.IN_LANE)
    return DriverView(
        frame=int(race.frame),
        time_s=(race.frame - car.release_frame) * FRAME_S,
        started=race.frame >= car.release_frame,
        finished=car.status > Status.RACING,
        lap=int(car.laps) + 1,
        position=1
        + sum(_standing(other) > standing for other in others if other.index < race.entries),
        speed_mps=speed_mps,
        sideways_mps=sideways_mps,
        yaw_rate_rps=-car.yaw_rate_rps,
        rpm=car.rpm,
        gear=int(car.gear),
        shift_light=car.shift_light_frames > 0,
        nitrous_s=car.nitrous_s,
        x_m=car.x_m,
        y_m=car.y_m,
        heading_x=car.heading_x,
        heading_y=car.heading_y,
        along_m=car.along_m,
        offset_m=car.offset_m,
        heading_error_rad=-math.atan2(road_right, road_ahead),
        off_pavement=bool(car.off_pavement),
        tyre_wear=car.tyre_wear_percent / 100,
        damage=Tier(int(car.tier)),
        in_pit_lane=car.pit_phase >= PitPhase.IN_LANE,
        pit_box_ahead_m=gap_along_m(race, car.along_m, car.pit_box_m) if stopping else None,
        pit_window_open=bool(car.pit_window_open),
        wrong_way=shows_wrong_way(race, car),
        racing_line_offset_m=(
            racing_lines(road, car.half_width_m).offset_m.item(Line.RACING, int(car.station))
            if assists.racing_line
            else None
        ),
        suggested_brake=corner_overspeed(race, car) if assists.cornering_suggestion else None,
        rivals=_rivals(race, setup, car, others, viewpoint),
        game=game_view_of(race, setup.ruleset.games, car, viewpoint.see),
        road_ahead=viewpoint.road_ahead,
    )


def _standing(car: Car) -> tuple[float, ...]:
    if car.status == Status.FINISHED:
        return (car.laps, math.inf, -car.lap_start_ms)
    return (car.laps, car.distance_m - car.lap_base_m, -car.index)


def _name(setup: RaceSetup, car: Car) -> str:
    if car.index < len(setup.entries):
        return setup.entries[int(car.index)].name
    return POLICE if car.role == Role.COP else TRAFFIC


def _rivals(
    race: Race, setup: RaceSetup, car: Car, others: list[Car], viewpoint: Viewpoint
) -> tuple[Rival, ...]:
    near = [
        Rival(_name(setup, other), *viewpoint.see(other.x_m, other.y_m), other.speed_mps)
        for other in others
        if other.status <= Status.RACING
        and abs(gap_along_m(race, car.along_m, other.along_m)) <= _RIVALS_WITHIN_M
    ]
    return tuple(sorted(near, key=lambda rival: math.hypot(rival.ahead_m, rival.right_m)))
