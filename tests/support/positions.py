"""A made-up race as each kind of file of positions would hold it, and archives of files."""

import base64
import io
import json
import math
import tarfile
import zipfile
import zlib
from datetime import UTC, datetime

from racereferee.files.given import Upload
from racereferee.files.positions.kinds import read_recording
from tests.support.packets import EPOCH_MS, Race

RACE = Race(cars=2, laps=2)
NUMBERS = (44, 7)
CODES = ("HAM", "RAI")


def read(content, name="given", **options):
    """Read a file's text or bytes, or an archive of files by name, as a recording."""
    content = zipped(content) if isinstance(content, dict) else _bytes(content)
    return read_recording(Upload(name, content), **options)[0]


def places_m(samples):
    return (samples.channels["x_mm"] + 1j * samples.channels["y_mm"]) / 1000


def iso(ms):
    return datetime.fromtimestamp((EPOCH_MS + ms) / 1000, UTC).isoformat()


def csv_of(rows):
    lines = [rows[0], *(row.values() for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(files, packing=""):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=f"w:{packing}") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(_bytes(text))
            archive.addfile(entry, io.BytesIO(_bytes(text)))
    return content.getvalue()


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def table_rows(step_ms=100, to_ms=RACE.over_ms, race=RACE):
    return [
        {"time": ms / 1000, "driver": race.name(car), "x": round(x, 3), "y": round(y, 3)}
        | {"heading": round(math.degrees(heading) % 360, 2), "speed": round(speed, 2)}
        for ms in range(0, to_ms, step_ms)
        for car in range(race.cars)
        for x, y, heading, speed in [race.pose(car, ms)]
    ]


def tenths(car, ms):
    """Return x, y and z as Formula One's feed gives them."""
    x, y, *_ = RACE.pose(car, ms)
    return round(10 * x), round(10 * y), 70


def openf1_rows(to_ms=RACE.over_ms):
    return [
        {"date": iso(ms), "session_key": 9550, "driver_number": number}
        | dict(zip("xyz", tenths(car, ms), strict=True))
        for ms in range(0, to_ms, 250)
        for car, number in enumerate(NUMBERS)
    ]


def deflated(payload):
    return base64.b64encode(zlib.compress(json.dumps(payload).encode(), wbits=-15)).decode()


def feed_updates(to_ms=RACE.over_ms):
    """Return the topic, the payload and the time of each update of the live timing."""
    names = {"44": {"FirstName": "Lewis", "LastName": "Hill", "TeamName": "Red"}}
    message = {"Utc": iso(4000), "Message": "CAR 44 (HAM) NOTED"}
    updates = [
        ("DriverList", names | {"7": {"Tla": "RAI"}}, 0),
        ("SessionStatus", {"Status": "Started"}, RACE.start_ms),
        ("RaceControlMessages", {"Messages": {"3": message}}, 4000),
        ("TrackStatus", {"Status": "4"}, 5000),
    ]
    for ms in range(0, to_ms, 250):
        cars = {
            number: dict(zip("XYZ", tenths(car % 2, ms), strict=True))
            for car, number in enumerate(("44", "7", "241"))
        }
        pedals = {"44": {"Channels": {"0": 9000, "2": 180, "3": 5, "4": 50, "5": 100}}}
        updates += [
            ("Position.z", deflated({"Position": [{"Timestamp": iso(ms), "Entries": cars}]}), ms),
            ("CarData.z", deflated({"Entries": [{"Utc": iso(ms), "Cars": pedals}]}), ms),
        ]
    lap = {"NumberOfLaps": 1, "LastLapTime": {"Value": f"0:{RACE.lap_ms(0, 1) / 1000:06.3f}"}}
    return [*updates, ("TimingData", {"Lines": {"44": lap}}, RACE.end_ms(0, 1))]


def recorded_feed(updates):
    return "".join(f"{[topic, payload, iso(ms)]}\n" for topic, payload, ms in updates)


def lap_files(step_ms=250):
    """Return TracingInsights' files by name. Every other row is an interpolated one."""
    files = {}
    for car, code in enumerate(CODES):
        for lap in (1, 2):
            start_ms, lap_ms = RACE.end_ms(car, lap - 1), RACE.lap_ms(car, lap)
            times = [*range(0, lap_ms, step_ms // 2), lap_ms]
            places = [
                [part + 0.5 * bool(ms % step_ms) for part in tenths(car, start_ms + ms)]
                for ms in times
            ]
            arrays = dict(zip("xyz", zip(*places, strict=True), strict=True))
            arrays |= {"time": [ms / 1000 for ms in times], "brake": ["None"] * len(times)}
            arrays |= {"speed": [180] * len(times)}
            files[f"Race/{code}/{lap}_tel.json"] = json.dumps({"tel": arrays})
        laps = {"lap": [1, 2], "time": ["None", RACE.lap_ms(car, 2) / 1000], "pos": [2 - car] * 2}
        files[f"Race/{code}/laptimes.json"] = json.dumps(laps)
    return files


def server_polls(stage="Race1", to_ms=RACE.over_ms):
    """Return the polls of a Project CARS server, which updates less often than it is polled."""

    def participant(car, ms):
        (x, y, heading, speed), done = RACE.pose(car, ms), RACE.done(car, ms)
        return {
            "Name": RACE.name(car),
            "GridPosition": car + 1,
            "RacePosition": RACE.order(ms).index(car) + 1,
            "State": "Finished" if done == RACE.laps else "Racing",
            "CurrentLap": done + (ms > RACE.start_ms),
            "CurrentSector": 1,
            "S1Time": max(ms - RACE.end_ms(car, done), 0),
            "LastLapTime": RACE.lap_ms(car, done) if done else 0,
            "PosX": round(1000 * x, -1),
            "PosZ": round(1000 * y, -1),
            "Speed": round(3.6 * speed),
            "Orientation": round(270 - math.degrees(heading)) % 360,
        }

    def poll(ms):
        about = {"TrackId": 5, "SessionStage": stage, "RaceLength": RACE.laps}
        clock = {"now": (EPOCH_MS + ms) // 1000, "sensorLayer_UpdateDelta": 450}
        cars = [participant(car, ms // 500 * 500) for car in RACE.order(ms)]
        return {"globals": clock | {"attributes": about}, "participants": cars}

    return [poll(ms) for ms in range(0, to_ms, 450)]
