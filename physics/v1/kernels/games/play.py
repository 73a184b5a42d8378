"""The games' part of a frame: before the forces, after them, and as the race ends."""

from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.games.ball import roll_ball
from racereferee.physics.v1.kernels.games.chains import end_chain, run_chain
from racereferee.physics.v1.kernels.games.extras import credit_crash, drive_extra
from racereferee.physics.v1.kernels.games.feats import in_play
from racereferee.physics.v1.kernels.games.launch import judge_launch, judge_shift
from racereferee.physics.v1.kernels.games.pursuit import pursue
from racereferee.physics.v1.kernels.games.standing import eliminate, score_lead, watch_lead
from racereferee.physics.v1.kernels.games.weapons import (
    handle_power_play,
    handle_power_ups,
    run_hazard,
)
from racereferee.physics.v1.kernels.games.wrecks import handle_wreck, is_totaled
from racereferee.physics.v1.kernels.maths import most
from racereferee.physics.v1.kernels.world import Phase, Race, car_at

BOOST_DRIVE_SCALE = 1.8


@subroutine
def prepare_for_games(race: Race, car: Car) -> None:
    if car.index >= race.entries:
        drive_extra(race, car)
    elif race.launch_window and car.status == Status.RACING:
        judge_launch(race, car)
    if car.bog_frames:
        car.bog_frames -= 1.0
        car.power_scale *= race.bog_drive_scale
    if car.boost_frames:
        car.boost_frames -= 1.0
        car.power_scale *= BOOST_DRIVE_SCALE


@subroutine
def play_games(race: Race) -> None:
    if race.phase == Phase.COUNTDOWN:
        return
    for index in range(int(race.entries)):
        car = car_at(race, index)
        if in_play(car):
            _play_car(race, car)
    if race.hazard_frames:
        run_hazard(race)
    for index in range(int(race.cars)):
        _end_frame_for(race, car_at(race, index))
    if race.ball_radius_m:
        roll_ball(race)
    if race.sight_m:
        pursue(race)
    if race.eliminates:
        eliminate(race)
    if race.winning_lead_m:
        watch_lead(race)


@kernel
def _play_car(race: Race, car: Car) -> None:
    car.shield_frames = most(car.shield_frames - 1.0, 0.0)
    if race.launch_window:
        judge_shift(race, car)
    if race.link_frames:
        run_chain(race, car)
    if race.power_ups:
        handle_power_ups(race, car)
    if race.power_per_frame:
        handle_power_play(race, car)


@kernel
def _end_frame_for(race: Race, car: Car) -> None:
    if race.points_per_damage and car.index >= race.entries:
        credit_crash(race, car)
    if car.status == Status.RACING and is_totaled(car):
        handle_wreck(race, car)
    _settle(race, car)
    car.knocked = 0.0
    car.attacker_frames = most(car.attacker_frames - 1.0, 0.0)


@subroutine
def _settle(race: Race, car: Car) -> None:
    """End a car's chain when its race ends. It scores only if the car finished."""
    if car.status > Status.RACING and not car.settled:
        car.settled = 1.0
        end_chain(race, car, car.status == Status.FINISHED)


@subroutine
def settle_games(race: Race) -> None:
    for index in range(int(race.entries)):
        _settle(race, car_at(race, index))
    if race.winning_lead_m:
        score_lead(race)
