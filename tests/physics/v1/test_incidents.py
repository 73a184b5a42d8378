"""What the step sees go wrong: touches, walls, track limits, the wrong way, and damage."""

import attrs
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs
from racereferee.domain.observations import Failure, LapMark, Order, OrderKind, Retirement, Seen
from racereferee.domain.setup.damage import Tier
from racereferee.domain.setup.ruleset import Start
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Point, Track
from racereferee.physics.v1.kernels.damage import power_scale, take_damage
from racereferee.physics.v1.kernels.walls import through_wall
from tests.support.scenes import (
    BRAKE,
    FLAT_OUT,
    FOUR_GATES,
    Scene,
    changed,
    ring,
    speed,
    stopping_distance_m,
    straight,
)

GT = VEHICLES["gt"]
ROAD = straight(6.0)


def rear_ended(follower_mps, leader_mps, *inputs, leader="gt", **rules):
    scene = Scene("gt", leader, **rules).put(500, follower_mps).put(505.1, leader_mps, car=1)
    return scene.drive(0.6, *inputs)


def test_a_touch_reports_both_cars_and_the_closing_speed_and_keeps_momentum():
    scene = Scene("gt", "truck").put(500, 30).put(505.05, 20, car=1).step()
    (touch,) = scene.seen(Seen.TOUCH)
    assert (touch.car, touch.subject, touch.amount) == (0, 1, pytest.approx(10_000, abs=50))
    momentum = sum(car.mass_kg * car.velocity_x_mps for car in scene.cars)
    assert momentum == pytest.approx(1300 * 30 + 2600 * 20, rel=0.001)
    assert [car.lap_marks for car in scene.cars] == [LapMark.CONTACT] * 2


@pytest.mark.parametrize(("aside_m", "touches"), [(1.99, True), (2.01, False)])
def test_cars_are_boxes_of_their_own_size(aside_m, touches):
    scene = Scene("gt", "gt").put(490, 30).put(500, car=1, offset_m=aside_m).drive(1)
    assert bool(scene.seen(Seen.TOUCH)) == touches


def test_a_hit_off_centre_turns_the_car():
    scene = Scene("gt", "gt").put(495, 20).put(500, car=1, offset_m=1.8, turned_deg=90)
    assert abs(scene.until(lambda: scene.seen(Seen.TOUCH)).cars[1].yaw_rate_rps) > 1


def test_with_contact_off_cars_do_not_touch():
    assert not rear_ended(40, 10, contact=False).seen(Seen.TOUCH)


@pytest.mark.parametrize("legal", [True, False])
def test_a_bump_draft_pushes_and_is_an_incident_only_where_it_is_illegal(legal):
    scene = rear_ended(52, 50, FLAT_OUT, FLAT_OUT, bump_drafting=legal)
    assert speed(scene.cars[1]) > speed(Scene().put(500, 50).drive(0.6, FLAT_OUT).car) + 0.5
    assert {(s.car, s.subject) for s in scene.seen(Seen.BUMP_DRAFT)} == (
        set() if legal else {(0, 1)}
    )


def test_running_into_a_braking_car_is_no_bump_draft():
    scene = rear_ended(50, 50, FLAT_OUT, Inputs(brake=0.1))
    assert scene.drive(1, FLAT_OUT, Inputs(brake=0.1)).seen(Seen.TOUCH)
    assert not scene.seen(Seen.BUMP_DRAFT)


def test_a_wall_stops_a_car_and_reports_the_closing_speed():
    scene = Scene(track=ROAD).put(500, 10, offset_m=11.6, turned_deg=-90).drive(1)
    assert scene.seen(Seen.WALL_TOUCH)[0].amount == pytest.approx(10_000, abs=100)
    assert scene.car.offset_m < 14 - 2.2
    assert int(scene.car.lap_marks) & LapMark.WALL_HIT


@pytest.mark.parametrize(("offset_m", "seen"), [(6.99, 0), (7.01, 1), (-7.01, 1)])
def test_track_limits_are_broken_once_no_part_of_the_car_is_on_the_track(offset_m, seen):
    scene = Scene(track=ROAD).put(500, 20, offset_m=offset_m).drive(2)
    assert len(scene.seen(Seen.TRACK_LIMITS)) == seen


def test_cutting_a_bend_reports_the_gain_and_running_wide_reports_none():
    track = ring(100, run_off_m=40.0)
    cutting = Scene(track=track).put(100, 30, offset_m=-5, turned_deg=40).drive(5)
    (cut,) = cutting.seen(Seen.CUT)
    assert cut.amount == pytest.approx(10_000, abs=1000)  # An arc of 131 m, less its chord.
    wide = Scene(track=track).put(100, 20, offset_m=5).drive(1.5)
    wide.until(lambda: not wide.car.beyond_limits, Inputs(steer=-0.5, throttle=0.2))
    assert wide.seen(Seen.TRACK_LIMITS)
    assert not wide.seen(Seen.CUT)


def test_hitting_a_car_on_the_way_back_is_an_unsafe_rejoin():
    scene = Scene("gt", "gt", track=ROAD).put(500, 20, offset_m=2)
    scene.put(500, 20, car=1, offset_m=9, turned_deg=15).drive(1.5)
    assert {(seen.car, seen.subject) for seen in scene.seen(Seen.UNSAFE_REJOIN)} == {(1, 0)}


@pytest.mark.parametrize(("held", "jumps"), [(False, 1), (True, 0)])
def test_moving_before_the_start_is_one_jump_start(held, jumps):
    scene = Scene(started=False, held_until_start=held).drive(2, FLAT_OUT)
    assert [0 < seen.amount < 1000 for seen in scene.seen(Seen.JUMP_START)] == [True] * jumps


def test_a_car_that_is_shoved_off_the_grid_has_not_jumped_the_start():
    narrow = straight(2.0)
    scene = Scene("gt", "gt", track=narrow, start=Start.GRID, started=False, countdown_s=5)
    slot_m = scene.car.distance_m
    assert scene.drive(4, Inputs(), FLAT_OUT).car.distance_m > slot_m + 1
    assert [seen.car for seen in scene.seen(Seen.JUMP_START)] == [1]


def turned_round(speed_mps=20.0, track=ROAD, at_m=500, **state):
    return Scene(track=track).put(at_m, speed_mps, **{"turned_deg": 180, **state})


def test_wrong_way_shows_after_800_ms_in_its_two_wordings():
    scene = turned_round().step(47)
    assert scene.view(0).wrong_way_text() is None
    view = scene.step().view(0)
    assert view.wrong_way_text() == "WRONG WAY - RETURN TO CIRCUIT DIRECTION"
    assert view.wrong_way_text(small_screen=True) == "WRONG WAY - TURN AROUND"


@pytest.mark.parametrize(
    ("how", "shown"),
    [
        ({"speed_mps": 6.05}, True),
        ({"speed_mps": 6.0}, False),
        ({"offset_m": 8}, False),
        ({"track": ring(100)}, False),
        ({"turned_deg": 135, "sideways_mps": 20}, False),
    ],
)
def test_wrong_way_needs_over_6_mps_on_a_straight_on_the_road_and_no_slide(how, shown):
    scene = turned_round(**how)
    held = {name: getattr(scene.car, name) for name in ("velocity_x_mps", "velocity_y_mps")}
    pose = {name: getattr(scene.car, name) for name in ("x_m", "y_m", "heading_x", "heading_y")}
    for _ in range(60):
        scene.car.fill(**held, heading_x=pose["heading_x"], heading_y=pose["heading_y"])
        scene.step()
    assert scene.view(0).wrong_way == shown


@pytest.mark.parametrize("how", ["turning", "recovery", "finish"])
def test_wrong_way_clears_at_once(how):
    scene = turned_round().drive(1)
    assert scene.view(0).wrong_way
    if how == "turning":
        scene.put(500, 1)
    elif how == "finish":
        scene.order(Order(OrderKind.RED_FLAG))
    assert not scene.step(1, Inputs(recovery=how == "recovery")).view(0).wrong_way


def test_wrong_way_never_reports_slows_or_steers():
    wrong, right = turned_round().drive(3), turned_round(turned_deg=0).drive(3)
    assert wrong.observations == right.observations
    assert (speed(wrong.car), wrong.car.offset_m) == pytest.approx((speed(right.car), 0), abs=1e-4)


def damaged(points, vehicle=GT, **rules):
    scene = Scene(vehicle, "gt", **rules)
    take_damage(scene.race, scene.car, points)
    return scene.step()


def test_damage_has_five_tiers_each_from_its_own_points():
    assert [tier.name.title() for tier in Tier] == [
        "Clean",
        "Scuffed",
        "Damaged",
        "Wrecked",
        "Totaled",
    ]
    for tier, effects in list(zip(Tier, GT.damage.tiers, strict=True))[1:]:
        assert damaged(effects.from_points - 0.01).car.tier == tier - 1
        assert damaged(effects.from_points).seen(Seen.DAMAGED)[0].subject == tier


def test_a_harder_hit_reaches_a_worse_tier_and_totaled_retires_the_car():
    scenes = [
        Scene(track=ROAD).put(500, mps, offset_m=11.6, turned_deg=-90).drive(0.2)
        for mps in (2, 6, 16, 30, 50)
    ]
    assert [scene.car.tier for scene in scenes] == list(Tier)
    assert [[s.detail for s in scene.seen(Seen.CAR_RETIRED)] for scene in scenes[-2:]] == [
        [],
        [Retirement.TOTALED],
    ]


@pytest.mark.parametrize(("loss", "scale"), [(-0.5, 1), (0, 1), (0.3, 0.7), (1, 0), (1.5, 0)])
def test_power_scale_is_one_less_the_loss_clamped_and_one_when_cosmetic(loss, scale):
    assert (power_scale(loss, 0.0), power_scale(loss, 1.0)) == (scale, 1)


def test_a_wrecked_car_loses_power_and_pulls_to_one_side():
    clean, wrecked = (damaged(points).put(500, 40).step(1, FLAT_OUT) for points in (0, 70))
    assert wrecked.car.drive_n == pytest.approx(0.7 * clean.car.drive_n)
    assert abs(wrecked.drive(2).car.offset_m) > 1


@pytest.mark.parametrize("by_ruleset", [True, False])
def test_cosmetic_damage_shows_and_changes_nothing(by_ruleset):
    vehicle = changed(GT, "damage.cosmetic_only", not by_ruleset)
    clean, totaled = (
        damaged(points, vehicle, cosmetic_damage=by_ruleset).put(500, 40).drive(3, FLAT_OUT).car
        for points in (0, 500)
    )
    assert (totaled.tier, totaled.status) == (Tier.TOTALED, clean.status)
    assert (totaled.x_m, totaled.y_m) == (clean.x_m, clean.y_m)


def certain_to(chance):
    return damaged(6, changed(GT, f"damage.scuffed.{chance}", 1.0))


def test_failed_brakes_lengthen_a_stop():
    scene = certain_to("brake_failure_chance")
    assert scene.seen(Seen.DAMAGED)[0].detail == Failure.BRAKES
    assert stopping_distance_m(scene) > 1.3 * stopping_distance_m(damaged(6))


def test_a_seized_gearbox_stays_in_its_gear():
    assert certain_to("gearbox_seizure_chance").drive(8, FLAT_OUT, BRAKE).car.gear == 1


def test_a_lost_part_costs_downforce():
    lost, whole = (s.put(500, 70).step().car for s in (certain_to("lost_part_chance"), damaged(6)))
    assert lost.load_n < 0.9 * whole.load_n


def test_a_failure_comes_about_as_often_as_its_chance():
    vehicle = changed(GT, "damage.scuffed.lost_part_chance", 0.3)
    lost = sum(damaged(6, vehicle, seed=seed).car.failures != 0 for seed in range(200))
    assert 45 < lost < 75


def test_a_clean_car_can_be_given_no_effects_of_damage():
    clean = attrs.evolve(GT.damage.clean, power_loss=0.1)
    with pytest.raises(BadInputError, match=r"clean\.power_loss"):
        Scene(changed(GT, "damage.clean", clean), track=FOUR_GATES)


def test_the_thin_tip_of_wall_inside_a_square_corner_cannot_slip_between_a_cars_probes():
    corners = ((0, 0), (90, 0), (90, 90), (-90, 90), (-90, 0))
    track = Track(id="square", points=tuple(Point(x, y) for x, y in corners), run_off_m=20.0)
    scene = Scene("pod", track=track)
    road, saved = scene.road, scene.save()
    tip = int(road.left_wall_m.argmin())
    for turned_deg in range(0, 180, 10):
        scene.restore(saved)
        scene.put(road.along_m[tip], offset_m=-road.left_wall_m[tip] - 0.2, turned_deg=turned_deg)
        car = scene.step().car
        assert through_wall(scene.race, int(car.station), (car.x_m, car.y_m))[0] < 0


def test_a_car_that_is_totaled_on_one_rival_still_hits_the_one_beside_it():
    scene = Scene("gt", "gt", "gt").put(500, 80)
    scene.put(520, 0, car=1, offset_m=1.0).put(520, 0, car=2, offset_m=-1.1).step(60)
    (retired,) = scene.seen(Seen.CAR_RETIRED, 0)
    touches = scene.seen(Seen.TOUCH, 0)
    assert {touch.subject for touch in touches if touch.frame == retired.frame} == {1, 2}
