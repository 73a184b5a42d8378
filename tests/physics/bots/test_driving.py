"""How a bot drives: its braking envelope, its hands and feet, traffic, stops and mistakes."""

import math

import numpy as np
import pytest

from racereferee.domain.observations import Failure, Order, OrderKind, Seen
from racereferee.domain.setup.damage import Tier
from racereferee.domain.setup.handling import NO_ASSISTS
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.domain.setup.ruleset import PitRules, Sky, Weather, WeatherChange
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Point, Track
from racereferee.physics.bots.driving import choose_inputs
from racereferee.physics.bots.speed_plan import braking_mps2, permitted_speed_mps
from racereferee.physics.bots.state import bot_at, bot_table_in
from racereferee.physics.builtin.engine import BuiltinEngine
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from tests.support.scenes import FOUR_GATES, BotRace, changed, ring, speed, straight

THROTTLE, BRAKE = 1, 2
GATE_M = FOUR_GATES.gates[2].at_m
SQUARE = Track(
    id="square",
    points=tuple(Point(x, y, 7, 7) for x, y in ((0, 0), (90, 0), (90, 50), (-90, 50), (-90, 0))),
    run_off_m=3.0,
)


def under_way(*vehicles, **rules):
    race = BotRace(*vehicles, **rules)
    race.go(6)
    return race


def bot_of(race, car=0):
    return bot_at(bot_table_in(race.bots.bot_memory), car)


def laps_ms(race, car=0):
    return [lap.amount for lap in race.seen(Seen.LAP, car)]


@pytest.mark.parametrize(("distance_m", "room_m"), [(0, 0), (5.5, 0), (5.6, 0.1), (105.5, 100)])
def test_permitted_speed_uses_76_percent_of_the_braking_and_stops_5_5_m_short(distance_m, room_m):
    expected_mps = math.sqrt(15.5**2 + 2 * 0.76 * 12 * room_m)
    assert permitted_speed_mps(15.5, 12.0, distance_m) == pytest.approx(expected_mps)


def test_a_corner_already_passed_causes_no_braking():
    assert permitted_speed_mps(15.5, 12.0, -0.01) == MAX_SPEED_MPS


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("place", range(3))
def test_a_bad_reading_permits_no_speed(place, bad):
    readings = [15.5, 12.0, 50.0]
    readings[place] = bad
    assert permitted_speed_mps(*readings) == 0


@pytest.mark.parametrize("bad", [math.nan, math.inf])
@pytest.mark.parametrize(
    "reading", ["speed_mps", "offset_m", "along_m", "heading_x", "yaw_rate_rps", "grip"]
)
def test_a_bad_reading_gives_full_brake(reading, bad):
    race = under_way()
    race.car.fill(**{reading: bad})
    choose_inputs(race.race, bot_table_in(race.bots.bot_memory))
    bot = bot_of(race)
    assert (bot.steer, bot.throttle, bot.brake) == (0, 0, 1)


def gate_limit_mps(before_m, speed_mps=20.0, offset_m=0.0):
    race = under_way()
    race.put(GATE_M * race.road.scale - before_m, speed_mps, offset_m=offset_m)
    choose_inputs(race.race, bot_table_in(race.bots.bot_memory))
    return bot_of(race).gate_mps, race.car


def test_on_four_gates_the_envelope_leads_to_15_5_mps_from_55_m_inside_6_2_m():
    assert gate_limit_mps(5.4)[0] == 15.5
    limit_mps, car = gate_limit_mps(54.9, offset_m=6.19)
    braking = braking_mps2(car, car.grip, 15.5)
    assert limit_mps == pytest.approx(math.sqrt(15.5**2 + 2 * 0.76 * braking * 49.4), abs=0.05)
    for outside in (gate_limit_mps(55.1), gate_limit_mps(30, offset_m=-6.21), gate_limit_mps(-0.1)):
        assert outside[0] == MAX_SPEED_MPS


def test_the_envelope_starts_further_out_where_braking_needs_it():
    assert gate_limit_mps(120, speed_mps=60)[0] < 60


def test_a_bot_passes_each_gate_at_its_corner_speed():
    race, speeds_mps = BotRace(), []
    for gate in FOUR_GATES.gates:
        while race.car.distance_m < gate.at_m * race.road.scale - 1:
            race.go(1 / 60)
        speeds_mps.append(speed(race.car))
    assert speeds_mps == pytest.approx([15.5] * 4, abs=0.6)


def braking_point_m(rules=None, **state):
    race = under_way(**rules or {}).put(450, 45, **state)
    while not race.go(1 / 60)[0, 0, BRAKE]:
        race.put(race.car.along_m, 45, offset_m=race.car.offset_m, **state)
    return race.car.along_m


@pytest.mark.parametrize(
    "worse",
    [
        {"tyre_wear_percent": 95},
        {"rules": {"weather": Weather(sky=Sky.RAIN)}},
        {"rules": {"weather": Weather(sky=Sky.ICE)}},
        {"tier": Tier.SCUFFED, "failures": Failure.BRAKES},
        {"brake_heat_c": 1000, "brake_n": 22_000},
    ],
)
def test_less_grip_or_weaker_brakes_mean_earlier_braking(worse):
    fresh = {name: worse[name] for name in worse.keys() & {"brake_n"}}
    assert braking_point_m(**worse) < braking_point_m(**fresh) - 3


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_the_brake_is_held_into_each_corner_without_chatter(vehicle):
    race = BotRace(vehicle, laps=9)
    bot_of(race).mistake_chance = 0
    race.go(5)
    braking = race.go(100)[:, 0, BRAKE] > 0
    changes = np.flatnonzero(np.diff(braking))
    corners = 4 * race.car.distance_m / race.race.length_m
    assert corners - 1 <= len(changes) / 2 <= corners + 1
    assert np.diff(changes).min() > 15


def test_a_bot_lifts_in_a_spin_and_then_races_on():
    race = under_way(laps=1).put(500, 30)
    assert race.go(0.2)[-1, 0, THROTTLE] > 200
    race.put(500, 15, turned_deg=60, sideways_mps=-26, yaw_rate_rps=3)
    assert not race.go(0.3)[1:, 0, THROTTLE].any()
    assert race.to_the_end().seen(Seen.CAR_FINISHED)


def test_a_bot_that_is_stuck_against_a_wall_recovers():
    race = under_way(laps=1).put(500, offset_m=11.8, turned_deg=-90).to_the_end()
    assert len(race.seen(Seen.RECOVERED)) == len(race.seen(Seen.CAR_FINISHED)) == 1


def test_a_faster_bot_overtakes_without_a_touch():
    race = BotRace("street", "formula", laps=2).to_the_end()
    assert [seen.car for seen in race.seen(Seen.CAR_FINISHED)] == [1, 0]
    assert not race.seen(Seen.TOUCH)


def test_a_bot_drives_round_a_car_that_has_stopped_on_its_line():
    race = under_way("gt", "gt", track=straight(6.0), levels=[Difficulty.PRO, None])
    race.put(500, 50).put(700, car=1).go(10)
    assert race.car.along_m > 800
    assert not race.seen(Seen.TOUCH)


def test_a_bot_yields_to_a_car_that_is_lapping_it_and_not_to_one_that_it_is_racing():
    def after_a_second(laps_ahead):
        race = under_way("gt", "gt", track=ring(1000), levels=[Difficulty.PRO, None])
        lap_m, other = race.race.length_m * laps_ahead, race.cars[1]
        other.fill(laps=laps_ahead, lap_base_m=lap_m)
        race.put(500, 40).put(480 + lap_m, 45, car=1, offset_m=-0.5)
        bot_of(race).next_scan_frame = 0  # It would have seen the other car coming.
        race.go(1.5)
        return race.car

    racing, lapped = after_a_second(0), after_a_second(1)
    assert abs(lapped.offset_m - racing.offset_m) > 2
    assert speed(lapped) < speed(racing) - 3


def test_each_level_laps_faster_than_the_one_below():
    best_ms = [min(laps_ms(BotRace(levels=level).to_the_end())) for level in Difficulty]
    assert best_ms == sorted(set(best_ms), reverse=True)


def test_mistakes_come_from_the_seed_and_more_often_to_a_novice():
    def flying_laps_ms(level, seed=1):
        race = BotRace(track=ring(150), levels=level, laps=30, seed=seed, tyre_wear_scale=0)
        return laps_ms(race.to_the_end())[4:]

    def untidy(times_ms):
        return sum(abs(ms - np.median(times_ms)) > 100 for ms in times_ms)

    novice = flying_laps_ms(Difficulty.NOVICE)
    assert novice == flying_laps_ms(Difficulty.NOVICE) != flying_laps_ms(Difficulty.NOVICE, seed=2)
    assert untidy(novice) > 2 * untidy(flying_laps_ms(Difficulty.EXPERT))


def test_bots_drive_only_through_inputs():
    race = BotRace("gt", "bike", "pod", pit=PitRules(mandatory_stops=1))
    inputs, replay = race.go(200), BuiltinEngine(race.setup)
    assert replay.advance(inputs).observations == race.observations
    assert replay.frame_hash == race.frame_hash


@pytest.mark.parametrize("track", [FOUR_GATES, SQUARE], ids=lambda track: track.id)
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_a_field_of_every_vehicle_makes_its_stops_and_finishes(vehicle, track):
    race = BotRace(*[vehicle] * 4, track=track, pit=PitRules(mandatory_stops=1)).to_the_end()
    assert [car.pit_stops for car in race.cars] == [1] * 4
    assert len(race.seen(Seen.CAR_FINISHED)) == 4
    assert not race.seen(Seen.PIT_SPEEDING) + race.seen(Seen.WALL_TOUCH)


@pytest.mark.parametrize(
    "rules",
    [
        {"dial": 0},
        {"dial": 100},
        {"dial": 100, "assists": NO_ASSISTS},
        {"weather": Weather(sky=Sky.RAIN, intensity=1.0)},
        {"weather": Weather(sky=Sky.ICE, intensity=1.0)},
        {"weather_changes": (WeatherChange(at_s=20, sky=Sky.SNOW),)},
    ],
    ids=["arcade", "simulation", "unassisted", "rain", "ice", "sudden-snow"],
)
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_every_vehicle_laps_cleanly_under(vehicle, rules):
    race = BotRace(vehicle, laps=2, levels=Difficulty.PRO, **rules).to_the_end()
    marks = [lap.detail for lap in race.seen(Seen.LAP)]
    assert marks[1:] == [0]
    assert marks[0] == 0 or "weather_changes" in rules


@pytest.mark.parametrize("vehicle", ["gt", "formula", "bike", "truck"])
def test_a_bot_is_as_quick_with_a_manual_gearbox(vehicle):
    automatic, manual = (
        laps_ms(BotRace(changed(VEHICLES[vehicle], "tune.automatic", on), laps=2).to_the_end())[1]
        for on in (True, False)
    )
    assert manual < 1.02 * automatic


@pytest.mark.parametrize(
    ("vehicle", "state", "stops"),
    [
        ("gt", {}, 0),
        ("gt", {"tyre_wear_percent": 85}, 1),
        ("gt", {"tier": Tier.WRECKED, "damage_points": 70}, 1),
        ("electric", {"battery_kwh": 10}, 1),
    ],
)
def test_a_bot_stops_for_worn_tyres_damage_or_charge_and_not_for_nothing(vehicle, state, stops):
    race = under_way(vehicle, laps=5)
    race.car.fill(**state)
    assert race.to_the_end().car.pit_stops == stops


def test_a_bot_changes_to_wet_tyres_when_enough_of_the_race_is_left():
    rain = Weather(sky=Sky.RAIN, intensity=1.0)
    assert [BotRace(laps=n, weather=rain).to_the_end().car.wet_tyres for n in (5, 35)] == [0, 1]


@pytest.mark.parametrize("penalty", [OrderKind.DRIVE_THROUGH, OrderKind.STOP_GO])
@pytest.mark.parametrize("vehicle", ["gt", "formula", "pod"])
def test_a_bot_serves_a_penalty(vehicle, penalty):
    race = under_way(vehicle)
    race.order(Order(penalty, 0))
    assert [seen.detail for seen in race.to_the_end().seen(Seen.PENALTY_SERVED)] == [penalty]
    assert (len(race.seen(Seen.PIT_ENTERED)), race.car.pit_stops) == (1, 0)


def test_an_expert_crew_hits_more_steps_than_a_novice():
    def hits(level):
        race = BotRace(*["gt"] * 8, levels=level, pit=PitRules(mandatory_stops=2)).to_the_end()
        return np.mean([step.detail for step in race.seen(Seen.PIT_STEP)])

    assert 0.2 < hits(Difficulty.NOVICE) < 0.6 < 0.85 < hits(Difficulty.EXPERT)


def test_a_view_is_whole_before_the_first_frame():
    race = BotRace("gt", "gt", assists=changed(NO_ASSISTS, "cornering_suggestion", 1.0))
    view = race.view(1)
    assert (view.position, view.started, view.suggested_brake) == (2, False, 0)
    assert [(rival.speed_mps, rival.ahead_m > 0) for rival in view.rivals] == [(0, True)]
