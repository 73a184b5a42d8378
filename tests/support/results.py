"""Builders of small result files, and one file for each fault of reader version 1."""

import json
from itertools import accumulate

from tests.support.leagues import table

UNIX_TIME_S = 1_700_000_000


def lap_table(*cars, more=""):
    """Each car is a name, its lap times, and the cells of `more` columns on its last row."""
    rows = [
        f"{name},{lap},{time_s},{','.join(cells) * (lap == len(times_s))}"
        for name, times_s, *cells in cars
        for lap, time_s in enumerate(times_s, start=1)
    ]
    return table(f"driver,lap,time,{more or 'status'}", *rows)


def ac(*cars, stamp=lambda ms: 5000 + ms, **rest):
    """Each car is its `GuidsList`, and then each lap's driver, GUID and time."""
    data = {"Type": "RACE", "Cars": [], "Result": [], "Laps": [], **rest}
    for slot, (guids, *laps) in enumerate(cars):
        for (name, guid, ms), end in zip(laps, accumulate(lap[2] for lap in laps), strict=True):
            who = {"DriverName": name, "DriverGuid": guid, "CarId": slot}
            data["Laps"].append(who | {"LapTime": ms, "Timestamp": stamp(end)})
        driver = {"Name": name, "Guid": guid, "GuidsList": guids, "Team": f"Team {slot}"}
        data["Cars"].append({"CarId": slot, "Driver": driver})
        data["Result"].append(who | {"TotalTime": end, "GridPosition": len(cars) - slot})
    return json.dumps(data).encode()


def acc(*cars, board="sessionResult", **rest):
    """Each car is its drivers' names, its lap count, its total, and perhaps their drive times."""
    lines = [
        {
            "car": {
                "carId": at,
                "drivers": [{"lastName": name, "playerId": f"S{name}"} for name in names],
            },
            "timing": {"lapCount": laps, "totalTime": total_ms},
            "driverTotalTimes": drive_ms,
        }
        for at, (names, laps, total_ms, *drive_ms) in enumerate(cars)
    ]
    return json.dumps({"sessionType": "R", board: {"leaderBoardLines": lines}, **rest}).encode()


def rf2_car(name, times_s, status="Finished Normally", more="", **tags):
    starts = accumulate(times_s, initial=30)
    laps = (f'<Lap num="{at}" et="{next(starts):.4f}">{s}</Lap>' for at, s in enumerate(times_s, 1))
    tags = {"Name": name, "FinishStatus": status, "BestLapTime": min(times_s), **tags}
    if status.startswith("Finished"):
        tags["FinishTime"] = f"{sum(times_s):.4f}"
    fields = (f"<{tag}>{text}</{tag}>" for tag, text in tags.items())
    return f"<Driver>{''.join(fields)}{''.join(laps)}{more}</Driver>"


def rf2(*cars, session="Race"):
    body = f"<{session}>{''.join(cars)}</{session}>"
    return f"<rFactorXML><RaceResults>{body}</RaceResults></rFactorXML>".encode()


def iracing_car(name, car_class, laps, gap_s, class_gap_s, number="", **rest):
    return {
        "display_name": name,
        "car_class_short_name": car_class,
        "laps_complete": laps,
        "interval": -1 if gap_s is None else gap_s * 10_000,
        "class_interval": -1 if class_gap_s is None else class_gap_s * 10_000,
        "livery": {"car_number": number},
        **rest,
    }


def iracing(*cars):
    rows = [car | {"finish_position": place} for place, car in enumerate(cars)]
    return json.dumps({"session_results": [{"results": rows}]}).encode()


_SOLO = (["3"], *[("Cy", "3", 61_000)] * 3)
_LOSER = ("Cy", [62] * 3)
FAULTS = {
    "swap": ac((["1", "2"], ("Al", "1", 60_000), *[("Bo", "2", 60_000)] * 2), _SOLO),
    "joined ids": ac(([], ("Al", "1", 60_000), *[("Bo", "1;2", 60_000)] * 2), _SOLO),
    "unix seconds": ac(
        (["1"], ("Al", "1", 60_400), ("Al", "1", 60_300), ("Al", "1", 65_000)),
        (["2"], ("Bo", "2", 60_100), ("Bo", "2", 60_700), ("Bo", "2", 60_000)),
        stamp=lambda ms: UNIX_TIME_S + ms // 1000,
    ),
    "disqualified": acc(
        (["Al"], 5, 500_000),
        (["Bo"], 5, 501_000),
        penalties=[{"carId": 0, "penalty": "Disqualified"}],
    ),
    "snapshot": acc(
        (["Al"], 9, 900_000), (["Bo"], 8, 870_000), (["Cy"], 3, 310_000), board="snapShot"
    ),
    "equal times": rf2(rf2_car("Al", [60, 61], Position=2), rf2_car("Bo", [61, 60], Position=1)),
    "close pole": rf2(rf2_car("Al", [70.0004]), rf2_car("Bo", [75, 69.9996]), session="Qualify"),
    "mid-race": rf2(
        rf2_car("Al", [60] * 6, "None"), rf2_car("Bo", [61], "None"), rf2_car("Cy", [62], "DNF")
    ),
    "lapped classes": iracing(
        iracing_car("Al", "P", 30, 0, 0),
        iracing_car("Bo", "GT", 27, None, 0),
        iracing_car("Cy", "TC", 27, None, 0),
        iracing_car("Di", "GT", 27, None, 4),
        iracing_car("Ed", "GT", 27, None, 9),
        iracing_car("Flo", "GT", 26, None, None),
    ),
    "zeros": lap_table(("Al", [60], "7"), ("Bo", [61], "07"), ("Cy", [62], "007"), more="number"),
    "part-lap": lap_table(("Al", [60] * 3), ("Bo", [61, 50], "dnf"), _LOSER),
    "cool-down": lap_table(("Al", [60] * 3), ("Bo", [61, 61, 61, 95]), _LOSER),
    "qualifying": lap_table(("Al", [95, 60, 99]), ("Bo", [90, 61, 97])),
}
