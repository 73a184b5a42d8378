"""Games decided by where the cars stand on the road: elimination, and opening a lead."""

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Feat, Retirement
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.games.feats import MOST_POINTS, feat
from racereferee.physics.v1.kernels.limits import return_to_start
from racereferee.physics.v1.kernels.maths import least, most
from racereferee.physics.v1.kernels.race_control import retire
from racereferee.physics.v1.kernels.world import Race, car_at

RESTART_FRAMES = 2.0 * FRAMES_PER_SECOND


@kernel
def _progress_m(race: Race, car: Car) -> float:
    """Return the distance that counts for the car, which leaves out voided laps."""
    if not race.has_laps:
        return car.distance_m
    return car.laps * race.length_m + least(car.distance_m - car.lap_base_m, race.length_m)


@subroutine
def eliminate(race: Race) -> None:
    running = finished = lapping = last = 0
    for index in range(int(race.entries)):
        car = car_at(race, index)
        finished += car.status == Status.FINISHED
        if car.status == Status.RACING:
            if not running or _progress_m(race, car) <= _progress_m(race, car_at(race, last)):
                last = index
            running += 1
            lapping += car.laps <= race.eliminations
    if running + finished <= 1:
        race.red_flag = 1.0
        return
    if race.eliminate_every_frames:
        due = (
            race.frame + 1.0 - race.start_frame
            >= (race.eliminations + 1.0) * race.eliminate_every_frames
        )
    else:
        due = lapping <= 1
    if due and running:
        race.eliminations += 1.0
        retire(race, car_at(race, last), Retirement.ELIMINATED)


@subroutine
def lead_m(race: Race, car: Car) -> float:
    """Return how far the car is ahead of its best rival that has not retired."""
    best_m = -MOST_POINTS
    for index in range(int(race.entries)):
        other = car_at(race, index)
        if index != car.index and other.status != Status.RETIRED:
            best_m = most(best_m, _progress_m(race, other))
    return race.winning_lead_m if best_m == -MOST_POINTS else _progress_m(race, car) - best_m


@subroutine
def watch_lead(race: Race) -> None:
    """End the leg when a car has the winning lead, or has reached the end of the road."""
    decided = False
    for index in range(int(race.entries)):
        car = car_at(race, index)
        at_end = car.status == Status.FINISHED or (
            race.swap_roles and car.distance_m >= race.length_m
        )
        if at_end or (car.status == Status.RACING and lead_m(race, car) >= race.winning_lead_m):
            decided = True
    if not decided:
        return
    one, other = car_at(race, 0), car_at(race, 1)
    if race.swap_roles and not race.leg and one.status == other.status == Status.RACING:
        score_lead(race)
        race.leg = 1.0
        return_to_start(race, one, other)
        return_to_start(race, other, one)
        one.hold_frames = other.hold_frames = RESTART_FRAMES
    else:
        race.red_flag = 1.0


@subroutine
def score_lead(race: Race) -> None:
    """Score each car's lead. In a duel, only the car that started this leg in front scores."""
    for index in range(int(race.entries)):
        if not race.swap_roles or index == race.leg:
            car = car_at(race, index)
            feat(race, car, Feat.LEAD, lead_m(race, car))
