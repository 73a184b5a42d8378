import math

import pytest

from racereferee.domain.checks.rulesets import ruleset_warnings
from racereferee.domain.checks.tracks import track_warnings
from racereferee.domain.checks.vehicles import vehicle_warnings
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.files.toml import parse_toml, value_from

TURNS = [step * math.tau / 200 for step in range(200)]
EIGHT = [[300 * math.cos(turn), 150 * math.sin(2 * turn)] for turn in TURNS]
SMALL_RING = [[30 * math.cos(turn), 30 * math.sin(turn)] for turn in TURNS]


def only_doubt(find_warnings, kind, start, change):
    (doubt,) = find_warnings(value_from(kind, parse_toml(change, "test"), "test", start))
    return str(doubt)


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        ('kind = "stage"\npoints = [[0, 0], [99, 0], [99, 99]]', "radius is under 7 m at 96 m"),
        ('kind = "stage"\npoints = [[0, 0, 2, 2], [99, 0, 2, 2]]', "under 5 m wide at 0 m"),
        (f"points = {EIGHT}", "crosses or overlaps itself"),
        (f"points = {SMALL_RING}", "the grid stands in a corner"),
    ],
    ids=["tight", "narrow", "crossing", "grid"],
)
def test_a_road_that_will_race_badly_needs_attention(change, doubt):
    assert doubt in only_doubt(track_warnings, Track, None, f'id = "test"\n{change}')


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ("puddles = [{ from_m = 5, to_m = 5000 }]", "puddles[1].to_m"),
        ("pickups = [{ from_m = 5, to_m = 9, offset_m = 9, half_width_m = 1 }]", "pickups[1]"),
        ("ramps = [{ from_m = 150, to_m = 160 }]", "ramps[1]"),
        ("gates = [{ at_m = 50, half_width_m = 2 }]", "gates[1].half_width_m"),
    ],
)
def test_a_misplaced_feature_needs_attention(change, field):
    assert only_doubt(track_warnings, Track, shipped_track("four-gates"), change).startswith(field)


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        ("base.engine.redline_rpm = 12000", "does not reach from idle_rpm to redline_rpm"),
        ("base.engine.peak_torque_rpm = 2500", "far from the curve's peak"),
        ('base.engine = { aspiration = "turbo", boost = 0 }', "adds nothing"),
        ("base.transmission.gear_ratios = [3, 1]", "more than halves the rpm"),
        ("base.transmission.final_drive = 20", "the top speed is"),
        ('base.profile = "Bike"', "meant for bike-chain"),
        ("base.body.steering_lock_deg = 10", "too wide for a hairpin"),
        ("base.tyres.dirt_grip = 3", "leaving the road pays"),
        ("base.nitrous = { capacity_s = 1, burst_s = 2 }", "longer than the bottle lasts"),
        ("base.brakes.balance = 0.55\ntune.brake_balance_shift = -0.1", "leans to the rear"),
        ('tune.compound = "wet"', "slow unless it rains"),
        ("tune.automatic = false", "stays in first gear"),
        ("customisation.power = 249", "leave 1 of the budget"),
    ],
)
def test_a_vehicle_at_odds_with_itself_needs_attention(change, doubt):
    assert doubt in only_doubt(vehicle_warnings, Vehicle, VEHICLES["gt"], change)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ("duration_s = 600\ntime_limit_s = 599", "time_limit_s"),
        ("duration_s = 60\nweather_changes = [{ at_s = 60 }]", "weather_changes[1].at_s"),
        ("laps = 2\npit.mandatory_stops = 2", "pit.mandatory_stops"),
        ('pit.steps = [{ name = "fuel", base_ms = 500, window_ms = 500 }]', "pit.steps[1]"),
        ("contact = false\nbump_drafting = true", "bump_drafting"),
        ('network = "AsyncGhost"', "contact"),
        ('ranking = "ranked"\nassists.auto_brake = 1', "assists.auto_brake"),
    ],
)
def test_a_rule_that_cannot_take_effect_needs_attention(change, field):
    assert only_doubt(ruleset_warnings, Ruleset, None, change).startswith(field)
