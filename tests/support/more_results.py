"""Builders of small result files in the formats that came after release 1."""

import json
from itertools import accumulate

from tests.support.leagues import table

CHEQUERED_FLAG = 16384


def encoded(data):
    return json.dumps(data, indent=1).encode()


def raceroom_player(name, laps_ms, status="Finished", **rest):
    laps = [{"Time": ms, "SectorTimes": [20_000, ms], "Incidents": []} for ms in laps_ms]
    total_ms = sum(laps_ms) if status == "Finished" else -1
    player = {"FullName": name, "FinishStatus": status, "TotalTime": total_ms}
    return player | {"RaceSessionLaps": laps} | rest


def raceroom(**sessions):
    """Each session is its players, in finishing order. The file lists them backwards."""
    found = [
        {"Type": name, "Players": [{"Position": at} | one for at, one in enumerate(own, 1)][::-1]}
        for name, own in sessions.items()
    ]
    return encoded({"Track": "Spa", "Sessions": found})


def stats_record(car, name, event="", time_s=0, **attributes):
    who = {"participantid": car, "refid": 100 + car, "name": name, "is_player": True}
    return who | {"event_name": event, "time": 1_700_000_000 + time_s, "attributes": attributes}


def stats_stage(*cars, unlisted=(), events=()):
    """Each car is a name, its laps in seconds, and its state. `unlisted` names have no row."""
    rows, events = [], list(events)
    for car, (name, laps_s, state) in enumerate(cars):
        for lap, (lap_s, end_s) in enumerate(zip(laps_s, accumulate(laps_s), strict=True)):
            events.append(stats_record(car, name, "Lap", end_s, Lap=lap, LapTime=1000 * lap_s))
        events.append(stats_record(car, name, "State", sum(laps_s), NewState=state))
        if name not in unlisted:
            said = {"Lap": len(laps_s), "TotalTime": 1000 * sum(laps_s), "State": state}
            rows.append(stats_record(car, name, RacePosition=len(rows) + 1, **said))
    return {"results": rows or {}, "events": sorted(events, key=lambda one: one["time"]) or {}}


def stats(*races):
    members = {"100": {"name": "Ada", "steamid": "7656"}}
    history = [
        {"index": 10 + at, "members": members, "stages": {"race1": race}}
        for at, race in enumerate(races)
    ]
    data = {"next_history_index": 99, "stats": {"history": history, "server": {"name": "a // b"}}}
    return b"// Persistent data for addon 'sms_stats'\n" + encoded(data) + b"\n// EOF //\n"


def race_07(*slots, game="RACE 07", end="[END]"):
    """Each slot is its lines, with spaces between them."""
    lines = [f"[Slot{at:03}]\n" + slot.replace(" ", "\n") for at, slot in enumerate(slots)]
    return table(
        "// A comment", "[Header]", f"Game={game}", "[Race]", r"Scene=A\Spa.TRK", *lines, end
    )


def ac_offline(order, **laps_ms):
    laps = [
        {"car": car, "lap": lap, "time": ms, "sectors": [ms // 2] * 2}
        for car, own in enumerate(laps_ms.values())
        for lap, ms in enumerate(own)
    ]
    session = {"name": "Quick Race", "type": 3, "laps": laps, "raceResult": order}
    players = [{"name": name} for name in (*laps_ms, "")]
    return encoded({"track": "spa", "players": players, "sessions": [session]})


def ea_f1(*cars, session="Race", classified=True):
    """Each car is a name, its laps in seconds, its status, and its penalty in seconds."""
    data = [
        {
            "index": at,
            "driver-name": name,
            "session-history": {"lap-history-data": [{"lap-time-in-ms": 1000 * s} for s in laps_s]},
            "lap-data": {"car-position": at + 1, "result-status": "ACTIVE"},
            "final-classification": {
                "position": at + 1,
                "num-laps": len(laps_s),
                "result-status": status,
                "total-race-time": sum(laps_s) + 0.0009,
                "penalties-time": penalty_s,
            }
            if classified
            else None,
        }
        for at, (name, laps_s, status, penalty_s) in enumerate(cars)
    ]
    return encoded({"classification-data": data[::-1], "session-info": {"session-type": session}})


def iracing_csv(*rows):
    header = "Fin Pos,Car,Team ID,Cust ID,Name,Start Pos,Car #,Out ID,Out,Interval,Laps Comp"
    lines = ["Start Time,Track", "2021.03.07,Spa", "", header, *rows, ""]
    quoted = (line and '"' + line.replace(",", '","') + '"' for line in lines)
    return "\r\n".join(quoted).encode("latin-1")


def lap_chart(*cars):
    """Each car is its id, whether it finished, and each lap's driver, id and seconds."""
    rows = []
    for place, (group, finished, *driven) in enumerate(cars, start=1):
        laps = [(*driven[0][:2], 0), *driven]
        ends_s = accumulate(lap[2] for lap in laps)
        for number, ((name, person, lap_s), end_s) in enumerate(zip(laps, ends_s, strict=True)):
            rows.append(
                {"group_id": group, "cust_id": person, "display_name": name, "name": "Red"}
                | {"lap_number": number, "lap_position": place, "car_number": f"0{place}"}
                | {"lap_time": 10_000 * lap_s or -1, "session_time": 10_000 * (100 + end_s)}
                | {"flags": CHEQUERED_FLAG * (finished and number == len(laps) - 1)}
            )
    return encoded(sorted(rows, key=lambda row: row["lap_number"]))


def al_kamel_results(*rows):
    header = "POSITION;NUMBER;STATUS;LAPS;TOTAL_TIME;FL_LAPNUM;FL_TIME;DRIVER_1;DRIVER_2;CLASS;"
    return table(header, *rows, "")


def al_kamel_laps(*rows):
    header = (
        "NUMBER; LAP_NUMBER; LAP_TIME; ELAPSED; CROSSING_FINISH_LINE_IN_PIT;DRIVER_NAME;FLAG_AT_FL;"
    )
    return table(header, *rows, "")


SAMPLES = {
    "raceroom": raceroom(
        Race=[raceroom_player("Ada", [60_000, 60_000]), raceroom_player("Bo", [61_000, 61_000])]
    ),
    "project-cars-stats": stats(
        stats_stage(
            ("Ada", [60, 60], "Finished"),
            ("Bo", [61, 61], "Finished"),
            events=[stats_record(0, "Ada", "Impact", 70, OtherParticipantId=1)],
        )
    ),
    "race-07": race_07(
        "Driver=Bo Laps=2 Lap=(0,-1.000,1:01.000) RaceTime=0:02:02.000",
        "Driver=Ada Laps=2 BestLap=1:00.000 RaceTime=0:02:00.000",
    ),
    "assetto-corsa-offline": ac_offline([1, 0, 2], Bo=[61_000, 61_000], Ada=[60_000, 60_000]),
    "ea-f1-json": ea_f1(("Ada", [60, 60], "FINISHED", 0), ("Bo", [61, 61], "FINISHED", 0)),
    "iracing-csv": iracing_csv(
        "1,GT,1,1,Ada,2,7,0,Running,-00.000,2", "2,GT,2,2,Bo,1,07,0,Running,-02.000,2"
    ),
    "iracing-laps": lap_chart(
        (1, True, ("Ada", 1, 60), ("Ada", 1, 60)), (2, True, ("Bo", 2, 61), ("Bo", 2, 61))
    ),
    "al-kamel-results": al_kamel_results(
        "1;7;Classified;2;2:00.000;2;1:00.000;Ada;;GT;",
        "2;07;Classified;2;2'02.000;1;1'01.000;Bo;;GT;",
    ),
    "al-kamel-laps": al_kamel_laps(
        *("07;1;1:01.000;1:01.000;;Bo;GF;", "07;2;1:01.000;2:02.000;;Bo;FF;"),
        *("7;1;1:00.000;1:00.000;;Ada;GF;", "7;2;1:00.000;2:00.000;;Ada;FF;"),
    ),
}
"""One race in each format, by its fuzz target. Ada beats Bo by two seconds, over two laps."""
