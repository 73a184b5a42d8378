"""Each style is reached by a driver that is written to show it, on the real step."""

import math

import pytest

from racereferee import Inputs


def driver(cornering_mps2=5.0, top_mps=99.0, line=lambda view: 0.0, pace=lambda view: 99.0):
    def drive(view):
        limits = [top_mps, pace(view)]
        for distance_m in range(0, 30 + int(view.speed_mps**2 / 10), 12):
            curvature = max(abs(view.road_ahead(distance_m).curvature_per_m), 1e-4)
            limits.append(math.sqrt(cornering_mps2 / curvature + 1.6 * cornering_mps2 * distance_m))
        aim, spare_mps = view.road_ahead(6 + 0.4 * view.speed_mps), min(limits) - view.speed_mps
        return Inputs(
            steer=min(max(2 * math.atan2(aim.right_m + line(view), aim.ahead_m), -1), 1),
            throttle=min(max(spare_mps / 3, 0), 1) * view.started,
            brake=min(max(-spare_mps / 3, 0), 1),
        )

    return drive


def car_ahead(view):
    return min(
        (one for one in view.rivals if one.ahead_m > 0), key=lambda one: one.ahead_m, default=None
    )


def keep_behind(view):
    rival = car_ahead(view)
    return max(rival.speed_mps + 0.6 * (rival.ahead_m - 13), 0) if rival else 25


def pull_out_late(view):
    return 4.0 if any(-8 < one.ahead_m < 20 for one in view.rivals) else 0.0


def ram(view):
    """Drop back, and run into the car in front again."""
    return 24 if view.time_s % 8 < 5 else 15


def drift(view):
    """A slalom, with the handbrake pulled until the tail is out."""
    wanted = driver(9, 18, line=lambda view: 3 * math.sin(2 * view.time_s))(view)
    if view.speed_mps < 11 or abs(wanted.steer) < 0.12:
        return wanted
    gripping = abs(view.sideways_mps) < 0.3 * view.speed_mps
    return Inputs(steer=min(max(3 * wanted.steer, -1), 1), throttle=1, handbrake=gripping)


TRAIN = {"Front": driver(top_mps=25), "Tail": driver(6, pace=keep_behind)}
SLOW = {name: driver(top_mps=mps) for name, mps in (("A", 22), ("B", 18))}
RACES = {
    "Conservative": ("Me", {"drivers": {"Me": driver(cornering_mps2=4, top_mps=30)}}),
    "Aggressive": ("Me", {"drivers": {"Me": driver(cornering_mps2=12.5)}}),
    "Reckless": ("Me", {"drivers": {"Front": driver(top_mps=18), "Me": driver(9, pace=ram)}}),
    "Defensive": ("Front", {"drivers": TRAIN}),
    "Drafter": ("Tail", {"drivers": TRAIN}),
    "SlipstreamMaster": (
        "Me",
        {
            "drivers": SLOW
            | {
                "Me": driver(
                    top_mps=28, line=pull_out_late, pace=lambda v: 99 if v.time_s > 6 else 12
                )
            },
            "track": "speed-ring",
        },
    ),
    "DriftSpecialist": ("Me", {"drivers": {"Me": drift}, "mode": "Race.Drift"}),
}


@pytest.mark.parametrize("style", RACES)
def test_a_scripted_driver_reaches_each_style(league, style):
    name, race = RACES[style]
    league.run(race="show", laps=1, orders=["50:red-flag"], **race)
    found = league.telemetry("show", name)
    assert found["style"] == style, str(found["conduct"])
