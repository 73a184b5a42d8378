"""The edges of the track: leaving the pavement, track limits, cuts, wrong way and recovery."""

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import LapMark, Seen
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import length, lerp, most, nearest, sign, with_bit
from racereferee.physics.v1.kernels.reporting import report
from racereferee.physics.v1.kernels.road import locate, place, sideways_reach_m, wrapped_station
from racereferee.physics.v1.kernels.world import MarkKind, Race, Station, mark_at, station_at

RECOVERY_FRAMES = 2.0 * FRAMES_PER_SECOND
_RESPAWN_FRAMES = 0.25 * FRAMES_PER_SECOND
_REJOIN_FRAMES = 1.5 * FRAMES_PER_SECOND
_CUT_FROM_M = 2.0
_STRAIGHT_PER_M = 1.0 / 250.0


@kernel
def edge_m(race: Race, car: Car) -> float:
    """Return how far the track reaches from the centre line, on the car's side of it."""
    station, after = station_at(race, car.station), station_at(race, car.station + 1.0)
    share = (car.along_m - race.first_station_m) / race.spacing_m - car.station
    if car.offset_m > 0.0:
        return lerp(station.right_m, after.right_m, share)
    return lerp(station.left_m, after.left_m, share)


@kernel
def watch_edges(race: Race, car: Car, progress_m: float) -> None:
    station = station_at(race, int(car.station))
    outside_m = abs(car.offset_m) - edge_m(race, car)
    if car.pit_phase and outside_m > 0.0 and car.offset_m * race.pit_side > 0.0:
        outside_m -= station.pit_width_m
        if station.pit_width_m:
            car.lap_marks = with_bit(car.lap_marks, LapMark.PIT_LANE.value)
    note_pavement(race, car, outside_m > 0.0)
    car.rejoin_frames = most(car.rejoin_frames - 1.0, 0.0)
    if car.status != Status.RACING:
        car.wrong_way_frames = 0.0
        return
    if outside_m > 0.0 or car.beyond_limits:
        _watch_limits(race, car, station, outside_m, progress_m)
    wrong_way = progress_m < 0.0 and outside_m <= 0.0 and _is_going_wrong_way(race, car, station)
    car.wrong_way_frames = car.wrong_way_frames + 1.0 if wrong_way else 0.0


@kernel
def note_pavement(race: Race, car: Car, measured_off: bool) -> None:
    """Change `off_pavement` once the car has stayed long enough on the edge's other side."""
    if measured_off == (car.off_pavement != 0.0):
        car.edge_frames = 0.0
        return
    car.edge_frames += 1.0
    if car.edge_frames >= (race.off_after_frames if measured_off else race.on_after_frames):
        car.off_pavement = 1.0 - car.off_pavement
        car.edge_frames = 0.0


@subroutine
def _watch_limits(
    race: Race, car: Car, station: Station, outside_m: float, progress_m: float
) -> None:
    if outside_m > sideways_reach_m(car, station):
        if not car.beyond_limits:
            report(race, car, Seen.TRACK_LIMITS)
        car.beyond_limits = 1.0
    if not car.beyond_limits:
        return
    car.lap_marks = with_bit(car.lap_marks, LapMark.EXCURSION.value)
    car.rejoin_frames = _REJOIN_FRAMES
    # The gain is against a car that had followed the edge on the same side.
    edge_offset_m = car.offset_m - sign(car.offset_m) * outside_m
    along_edge_m = progress_m * (1.0 + station.curvature_per_m * edge_offset_m)
    car.cut_gain_m += along_edge_m - length(car.moved_x_m, car.moved_y_m)
    if outside_m <= 0.0:
        if car.cut_gain_m >= _CUT_FROM_M:
            report(race, car, Seen.CUT).amount = nearest(car.cut_gain_m * 1000.0)
        car.beyond_limits = car.cut_gain_m = 0.0


@kernel
def _is_going_wrong_way(race: Race, car: Car, station: Station) -> bool:
    road_mps = car.velocity_x_mps * station.tangent_x + car.velocity_y_mps * station.tangent_y
    on_straight = abs(station.curvature_per_m) < _STRAIGHT_PER_M
    sliding = abs(car.leftward_mps) > 0.5 * abs(car.forward_mps)
    return not race.arena and road_mps < -race.wrong_way_mps and on_straight and not sliding


@kernel
def shows_wrong_way(race: Race, car: Car) -> bool:
    return car.status == Status.RACING and car.wrong_way_frames >= race.wrong_way_frames


@subroutine
def recover(race: Race, car: Car) -> None:
    """Put the car on the centre line, never further on, and behind any gate that it missed."""
    if car.status != Status.RACING or car.hold_frames or car.pit_phase >= PitPhase.IN_LANE:
        return
    report(race, car, Seen.RECOVERED)
    overshoot_m = car.distance_m - car.lap_base_m - mark_at(race, int(car.next_mark)).at_m
    back_m = overshoot_m + 15.0 if race.has_laps and overshoot_m > 0.0 else 0.0
    if race.checkpoints:
        back_m = most(car.distance_m - car.lap_base_m - _last_gate_m(race, car), 0.0)
    put_on_centre_line(race, car, int(back_m / race.spacing_m))
    car.lap_marks = with_bit(car.lap_marks, LapMark.RECOVERY.value)
    car.hold_frames = _RESPAWN_FRAMES if race.checkpoints else RECOVERY_FRAMES
    car.ghost_frames = 2.0 * RECOVERY_FRAMES


@kernel
def _last_gate_m(race: Race, car: Car) -> float:
    for index in range(int(car.next_mark) - 1, -1, -1):
        if mark_at(race, index).kind == MarkKind.GATE:
            return mark_at(race, index).at_m
    return race.spacing_m


@subroutine
def put_on_centre_line(race: Race, car: Car, stations_back: int) -> None:
    """Put the car at rest on the centre line, facing the right way, with nothing pending."""
    index = wrapped_station(race, int(car.station) - stations_back)
    station = station_at(race, index)
    car.distance_m -= race.spacing_m * (stations_back if race.closed else car.station - index)
    car.along_m += race.spacing_m * (index - car.station)
    car.station = index
    car.x_m, car.y_m = station.x_m, station.y_m
    car.heading_x, car.heading_y = station.tangent_x, station.tangent_y
    locate(race, car)
    _come_to_rest(car)


@subroutine
def return_to_start(race: Race, car: Car, owner: Car) -> None:
    """Put the car at rest where `owner` started."""
    place(race, car, owner.home_distance_m, owner.home_across)
    car.heading_x *= owner.home_facing
    car.heading_y *= owner.home_facing
    car.furthest_m, car.stalled_frames = car.distance_m, 0.0
    _come_to_rest(car)


@kernel
def _come_to_rest(car: Car) -> None:
    car.velocity_x_mps = car.velocity_y_mps = car.yaw_rate_rps = car.climb_mps = 0.0
    car.height_m = car.ride_height_m
    car.lean = car.pitch_mps2 = car.wheel = 0.0
    car.gear = 1.0
    car.off_pavement = car.edge_frames = car.wrong_way_frames = 0.0
    car.beyond_limits = car.cut_gain_m = car.rejoin_frames = 0.0
