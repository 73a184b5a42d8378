"""The start, gates, sectors, laps, the flag, and orders from race control."""

import math

import attrs
import pytest

from racereferee.catalogue.lookup import find_track
from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs
from racereferee.domain.observations import LapMark, Order, OrderKind, Retirement, Seen
from racereferee.domain.setup.ruleset import Start
from racereferee.domain.setup.track import Gate, Point, Signal, Track
from racereferee.physics.v1.kernels.car import Status
from tests.support.scenes import BRAKE, FLAT_OUT, FOUR_GATES, BotRace, Scene, straight

GATED = attrs.evolve(FOUR_GATES, gates=(Gate(at_m=500, half_width_m=3.0),))


def near_the_line(scene, before_m=5.0, speed_mps=20.0, car=0):
    lap_end_m = scene.cars[car].lap_base_m + scene.race.length_m
    return scene.put(lap_end_m - before_m, speed_mps, car=car, offset_m=3 - 6 * car)


def kinds(scene, *wanted):
    return [seen.kind for seen in scene.observations if seen.kind in wanted]


def test_sectors_add_up_to_laps_and_laps_to_the_race():
    race = BotRace(laps=2).to_the_end()
    sectors, laps = race.seen(Seen.SECTOR), race.seen(Seen.LAP)
    assert [sector.subject for sector in sectors] == [1, 2, 3, 1, 2, 3]
    assert [sum(s.amount for s in sectors if s.lap == n) for n in (1, 2)] == [
        lap.amount for lap in laps
    ]
    assert race.seen(Seen.CAR_FINISHED)[0].time_ms == sum(lap.amount for lap in laps)
    assert [lap.detail for lap in laps] == [0, 0]
    milestones = [Seen.RACE_STARTED, Seen.FINAL_LAP, Seen.CAR_FINISHED, Seen.RACE_FINISHED]
    assert kinds(race, *milestones) == milestones


@pytest.mark.parametrize("before_m", [0.05, 0.15, 0.3])
def test_a_crossing_is_timed_inside_its_frame(before_m):
    scene = near_the_line(Scene(track=FOUR_GATES), before_m).step()
    assert scene.seen(Seen.LAP)[0].amount == round(1000 / 60 + 1000 * before_m / 20)


@pytest.mark.parametrize(("offset_m", "outcome"), [(2.9, Seen.LAP), (3.1, Seen.LAP_VOIDED)])
def test_a_lap_counts_only_through_every_gate(offset_m, outcome):
    scene = Scene(track=GATED).put(490, 20, offset_m=offset_m).drive(1)
    due = scene.car.next_mark
    near_the_line(scene)
    if outcome is Seen.LAP_VOIDED:
        scene.car.next_mark = due
    assert kinds(scene.drive(1), Seen.LAP, Seen.LAP_VOIDED) == [outcome]
    assert scene.car.laps == (outcome is Seen.LAP)


def test_a_missed_gate_stays_due_and_a_recovery_puts_the_car_behind_it():
    scene = Scene(track=GATED).put(490, 20, offset_m=5)
    due = scene.car.next_mark
    assert scene.drive(2).car.next_mark == due
    assert 480 < scene.step(1, Inputs(recovery=True)).car.along_m < 500
    assert scene.drive(5, FLAT_OUT).car.next_mark > due


def test_crossing_the_line_backward_takes_the_crossing_back():
    scene = near_the_line(Scene(track=FOUR_GATES)).drive(0.5)
    scene.car.velocity_x_mps = -15.0
    assert scene.drive(1).car.laps == 0
    scene.car.velocity_x_mps = 15.0
    assert scene.drive(1.5).car.laps == 1
    assert kinds(scene, Seen.LAP, Seen.LAP_TAKEN_BACK) == [Seen.LAP, Seen.LAP_TAKEN_BACK, Seen.LAP]
    first, second = scene.seen(Seen.LAP)
    assert second.lap == first.lap == 1
    assert second.amount == second.time_ms > first.amount + 1000


def test_shuttling_over_the_start_line_earns_no_lap():
    scene = Scene(track=FOUR_GATES).put(-5)
    for velocity_mps in (15.0, -15.0) * 3:
        scene.car.velocity_x_mps = velocity_mps
        scene.drive(1)
    assert not scene.seen(Seen.LAP)


def _figure_of_eight():
    turns = [math.tau * (step + 25) / 200 for step in range(200)]
    points = tuple(Point(300 * math.sin(t), 150 * math.sin(2 * t)) for t in turns)
    return Track(id="eight", points=points)


@pytest.mark.parametrize("name", ["eight", "Suzuka"])
def test_cars_on_different_levels_neither_touch_nor_swap_progress(name, request):
    if name == "Suzuka":
        track = find_track(str(request.getfixturevalue("shared_data") / "tracks" / "Suzuka.csv"))
    else:
        track = _figure_of_eight()
    scene = Scene("gt", "gt", track=track)
    road = scene.road
    places = road.x_m + 1j * road.y_m
    apart_m = abs(places[:, None] - places)
    along_m = abs(road.along_m[:, None] - road.along_m)
    apart_m[(along_m < 200) | (along_m > road.length_m - 200)] = math.inf
    bridge_m = [road.along_m[at] for at in divmod(int(apart_m.argmin()), len(places))]
    one, other = scene.put(bridge_m[0] - 10, 20).put(bridge_m[1] - 10, 20, car=1).cars
    gaps_m = scene.trace(1, lambda _: math.hypot(one.x_m - other.x_m, one.y_m - other.y_m))
    assert min(gaps_m) < 2
    assert not kinds(scene, Seen.TOUCH, Seen.WALL_TOUCH, Seen.TRACK_LIMITS)
    assert [one.distance_m, other.distance_m] == pytest.approx([m + 10 for m in bridge_m], abs=1)


@pytest.mark.parametrize("flag_ends_race", [True, False])
def test_the_flag_ends_a_lapped_cars_race_only_where_the_rules_say(flag_ends_race):
    scene = Scene("gt", "gt", track=FOUR_GATES, laps=2, flag_ends_race=flag_ends_race)
    for car in (0, 0, 1):
        near_the_line(scene, car=car).drive(0.5)
    assert [seen.lap for seen in scene.seen(Seen.CAR_FINISHED)] == [2, 1][: 1 + flag_ends_race]
    assert scene.over == flag_ends_race


def test_a_timed_race_ends_with_the_lap_that_the_leader_is_on():
    race = BotRace(laps=0, duration_s=50).to_the_end()
    assert race.seen(Seen.FINAL_LAP)[0].time_ms == 50_000
    assert race.seen(Seen.CAR_FINISHED)[0].lap == 2


@pytest.mark.parametrize(
    ("rules", "reason"),
    [({"stalled_after_s": 2}, Retirement.STALLED), ({"time_limit_s": 2}, Retirement.OUT_OF_TIME)],
)
def test_a_car_that_gets_nowhere_retires_and_the_race_ends(rules, reason):
    scene = Scene(**rules).drive(5, BRAKE)
    assert [seen.detail for seen in scene.seen(Seen.CAR_RETIRED)] == [reason]
    assert (scene.over, scene.frame) == (True, 180)


def test_cars_still_out_when_the_finish_window_closes_retire():
    scene = Scene("gt", "gt", track=FOUR_GATES, laps=1, finish_window_s=3)
    assert not near_the_line(scene).drive(3).over
    assert scene.drive(0.5).seen(Seen.CAR_RETIRED, car=1)[0].detail == Retirement.OUT_OF_TIME


def test_a_staggered_car_is_held_until_its_turn_and_timed_from_it():
    track = straight(6.0, length_m=200.0)
    scene = Scene("gt", "gt", track=track, start=Start.SAME_SPOT, start_interval_s=3, started=False)
    first, second = scene.drive(20, FLAT_OUT, FLAT_OUT).seen(Seen.CAR_FINISHED)
    assert second.frame - first.frame == pytest.approx(180, abs=10)
    assert second.time_ms == pytest.approx(first.time_ms, abs=150)
    assert not kinds(scene, Seen.JUMP_START, Seen.TOUCH)


def test_a_speed_trap_reads_the_speed_at_its_line():
    scene = Scene(track=straight(speed_traps_m=(510.0,))).put(500, 40)
    scene.until(lambda: scene.seen(Seen.SPEED_TRAP))
    assert scene.car.along_m == pytest.approx(510.3, abs=0.4)
    assert scene.seen(Seen.SPEED_TRAP)[0].amount == round(1000 * scene.car.velocity_x_mps)


@pytest.mark.parametrize(("frame", "red"), [(119, False), (120, True), (179, True), (180, False)])
def test_a_signal_is_run_only_while_it_shows_red(frame, red):
    scene = Scene(track=straight(signals=(Signal(at_m=500, green_s=2, red_s=1),)))
    assert bool(scene.step(frame - 1).put(499.9, 20).step().seen(Seen.RED_SIGNAL)) == red


def test_a_recovery_stands_the_car_on_the_centre_line_no_further_on_for_two_seconds():
    scene = Scene(track=FOUR_GATES).put(1130, offset_m=9, turned_deg=140)
    scene.step(1, Inputs(recovery=True)).drive(2, FLAT_OUT)
    assert 1126.9 < scene.car.along_m <= 1130
    assert (scene.car.offset_m, scene.view(0).heading_error_rad) == pytest.approx((0, 0), abs=0.01)
    assert scene.drive(5, FLAT_OUT).seen(Seen.LAP)[0].detail & LapMark.RECOVERY


def test_an_order_retires_a_car_which_then_brakes_whatever_its_driver_does():
    scene = Scene("gt", "gt").put(500, 30)
    scene.order(Order(OrderKind.RETIRE, 0))
    scene.order(Order(OrderKind.RETIRE, 0))
    assert scene.drive(4, FLAT_OUT).car.speed_mps < 0.01
    assert [seen.detail for seen in scene.seen(Seen.CAR_RETIRED)] == [Retirement.ORDERED]


def test_a_red_flag_ends_the_race_in_the_next_frame_with_running_cars_finished():
    scene = Scene("gt", "gt")
    frame = scene.frame
    scene.order(Order(OrderKind.RED_FLAG))
    assert (scene.drive(1).over, scene.frame) == (True, frame + 1)
    assert [car.status for car in scene.cars] == [Status.FINISHED] * 2


@pytest.mark.parametrize("car", [-1, 1])
def test_an_order_for_a_car_that_is_not_there_is_refused(car):
    with pytest.raises(BadInputError, match="not in this race"):
        Scene().order(Order(OrderKind.STOP_GO, car))
