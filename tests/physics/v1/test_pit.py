"""The pit lane, the timed steps of a stop, and penalties served there."""

import pytest

from racereferee.domain.inputs import Inputs
from racereferee.domain.observations import LapMark, Order, OrderKind, Seen
from racereferee.domain.setup.damage import Tier
from racereferee.domain.setup.race_setup import Specialist
from racereferee.domain.setup.ruleset import Sky, Weather
from racereferee.physics.v1.kernels.car import PitPhase
from tests.support.scenes import BRAKE, FLAT_OUT, FOUR_GATES, Scene, speed

LANE_M = 9.2
LIMIT_MPS = 80 / 3.6
BASE_MS = [800, 2000, 800]


def arriving(*vehicles, speed_mps=20.0, ask=True, **rules):
    scene = Scene(*vehicles, track=FOUR_GATES, **rules).step(1, Inputs(pit_request=ask))
    return scene.put(scene.race.length_m - 85, speed_mps, offset_m=LANE_M)


def in_the_box(scene, past_m=0.0, **state):
    box_m = scene.race.length_m + scene.car.pit_box_m
    return scene.drive(0.5).put(box_m + past_m, offset_m=LANE_M, **state).step()


def served(scene, hits=(True, True, True)):
    while scene.car.pit_phase == PitPhase.SERVICE:
        press = scene.view(0).pit_window_open and hits[int(scene.car.pit_step)]
        scene.step(1, Inputs(throttle=1.0, action=press))
    return scene


def costs_ms(scene):
    return [step.amount for step in scene.seen(Seen.PIT_STEP)]


@pytest.mark.parametrize("hits", [(True, True, True), (True, False, True), (False, False, False)])
def test_a_hit_costs_the_base_time_a_miss_double_and_all_hits_are_perfect(hits):
    scene = served(in_the_box(arriving()), hits)
    expected_ms = [ms if hit else 2 * ms for ms, hit in zip(BASE_MS, hits, strict=True)]
    assert costs_ms(scene) == expected_ms
    assert tuple(step.detail for step in scene.seen(Seen.PIT_STEP)) == hits
    (stop,) = scene.seen(Seen.PIT_STOP)
    assert (stop.amount, stop.detail) == (sum(expected_ms), all(hits))


def test_the_window_that_a_driver_is_shown_is_exactly_where_a_press_hits():
    scene = in_the_box(arriving())
    shown, hit = [], []
    while not scene.seen(Seen.PIT_STEP):
        saved = scene.save()
        shown.append(scene.view(0).pit_window_open)
        hit.append(scene.step(1, Inputs(action=True)).observations.pop().detail == 1)
        scene.restore(saved)
        scene.step()
    assert shown == hit
    assert sum(hit) == 15  # 250 ms


def test_mashing_or_holding_the_button_makes_no_perfect_stop():
    mashing, holding = in_the_box(arriving()), in_the_box(arriving())
    for _ in range(300):
        mashing.step(1, Inputs(action=True)).step()
    holding.drive(10, Inputs(action=True))
    assert mashing.seen(Seen.PIT_STOP)[0].detail == holding.seen(Seen.PIT_STOP)[0].detail == 0


@pytest.mark.parametrize(
    ("specialist", "kept"), [(Specialist.MECHANIC, 0.7), (Specialist.OTHER, 0.9)]
)
@pytest.mark.parametrize("hit", [True, False])
def test_a_mechanic_cuts_30_percent_and_another_specialist_10(specialist, kept, hit):
    scene = served(in_the_box(arriving(entry={"specialist": specialist})), [hit] * 3)
    assert costs_ms(scene) == [round(ms * kept) * (2 - hit) for ms in BASE_MS]
    assert 0 <= scene.seen(Seen.PIT_STOP)[0].amount - sum(costs_ms(scene)) < 50


@pytest.mark.parametrize(("cosmetic", "repair_ms"), [(False, 6000), (True, 0)])
def test_a_stop_changes_tyres_and_repairs_damage_which_takes_time(cosmetic, repair_ms):
    worn = {"tyre_wear_percent": 60, "tier": Tier.DAMAGED, "damage_points": 40, "failures": 1}
    scene = served(in_the_box(arriving(cosmetic_damage=cosmetic), **worn))
    assert [getattr(scene.car, name) for name in worn] == [0, 0, 0, 0]
    assert scene.seen(Seen.PIT_STOP)[0].amount == sum(BASE_MS) + repair_ms


def test_a_stop_in_the_rain_fits_wet_tyres():
    scene = in_the_box(arriving(weather=Weather(sky=Sky.RAIN, intensity=1.0)))
    on_slicks = scene.car.surface_grip
    assert served(scene).step().car.surface_grip > on_slicks


@pytest.mark.parametrize(("past_m", "stops"), [(3.9, True), (4.1, False), (-4.1, False)])
def test_the_crew_works_only_on_a_car_in_its_box(past_m, stops):
    assert (in_the_box(arriving(), past_m).car.pit_phase == PitPhase.SERVICE) == stops


@pytest.mark.parametrize(("over_mps", "flagged"), [(0.4, 0), (0.9, 1), (15, 1)])
def test_speeding_in_the_lane_is_seen_once_a_visit(over_mps, flagged):
    assert len(arriving(speed_mps=LIMIT_MPS + over_mps).drive(2).seen(Seen.PIT_SPEEDING)) == flagged


def test_the_limiter_holds_a_car_to_the_limit_and_the_lap_is_marked():
    scene = arriving(speed_mps=15).drive(6, FLAT_OUT)
    assert speed(scene.car) == pytest.approx(LIMIT_MPS, abs=0.3)
    assert not scene.seen(Seen.PIT_SPEEDING)
    assert scene.seen(Seen.LAP)[0].detail == LapMark.PIT_LANE


def test_the_lane_is_off_the_track_for_a_car_that_did_not_ask():
    scene = arriving(ask=False).drive(1)
    assert scene.seen(Seen.TRACK_LIMITS)
    assert not scene.seen(Seen.PIT_ENTERED)


def test_cars_in_the_lane_pass_through_each_other():
    scene = arriving("gt", "gt")
    scene.put(scene.race.length_m - 60, car=1, offset_m=LANE_M).drive(3, Inputs(), BRAKE)
    assert scene.car.distance_m > scene.cars[1].distance_m + 10
    assert not scene.seen(Seen.TOUCH)


def test_a_drive_through_is_served_by_the_whole_lane_and_no_less():
    whole, part = arriving(), arriving()
    part.put(part.race.length_m - 40, 20, offset_m=LANE_M)
    for scene in (whole, part):
        scene.order(Order(OrderKind.DRIVE_THROUGH, 0))
        scene.until(lambda scene=scene: scene.seen(Seen.PIT_LEFT), Inputs(throttle=0.1))
    assert [seen.detail for seen in whole.seen(Seen.PENALTY_SERVED)] == [OrderKind.DRIVE_THROUGH]
    assert not part.seen(Seen.PENALTY_SERVED)


def test_a_stop_go_is_ten_seconds_in_the_box_with_no_work_done():
    scene = arriving()
    scene.order(Order(OrderKind.STOP_GO, 0))
    stopped_at = in_the_box(scene, tyre_wear_percent=50).frame
    assert served(scene).frame - stopped_at == 600
    assert [seen.detail for seen in scene.seen(Seen.PENALTY_SERVED)] == [OrderKind.STOP_GO]
    assert scene.car.tyre_wear_percent >= 50
    assert not scene.seen(Seen.PIT_STOP)


def test_a_stop_go_ordered_during_a_stop_waits_for_the_next_visit():
    scene = in_the_box(arriving()).drive(0.5)
    scene.order(Order(OrderKind.STOP_GO, 0))
    assert served(scene).seen(Seen.PIT_STOP)
    assert scene.car.penalty_due == OrderKind.STOP_GO
