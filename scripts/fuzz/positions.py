"""Fuzz targets for the files of positions, their archives, and race control's messages."""

import base64
import json
import zlib
from collections.abc import Callable
from functools import partial

from racereferee.files.given import Upload
from racereferee.files.positions.kinds import read_recording
from racereferee.files.positions.messages import read_messages
from racereferee.replay.log.links import START, linked
from racereferee.replay.telemetry.packing import packed, unpacked
from racereferee.replay.telemetry.recording import Recording
from tests.support import positions as made
from tests.support.positions import csv_of, iso

_BETWEEN_FILES = "\n---\n"
_DELETED = "CAR 44 (HAM) LAP DELETED - TRACK LIMITS AT TURN 1 LAP 1 22:26:45"


def position_targets() -> dict[str, tuple[Callable[[bytes], object], list[bytes]]]:
    """Return each target's reader and its seeds, by name."""
    extras = {"throttle": 1, "lap": 1, "number": 7, "length": 4.5, "accuracy": 0.1}
    rows = [row | extras for row in made.table_rows(step_ms=500, to_ms=14_000)]
    degrees = [row | {"x": row["x"] / 1e5, "y": row["y"] / 1e5} for row in rows]
    locations, updates = made.openf1_rows(to_ms=3000), made.feed_updates(to_ms=500)
    notes = [{"date": iso(9000), "message": _DELETED, "flag": "CLEAR", "scope": "Track"}]
    laps = made.lap_files(step_ms=4000) | {
        "Race/drivers.json": json.dumps({"drivers": [{"driver": "HAM", "dn": 44, "fn": "Lew"}]}),
        "Race/corners.json": json.dumps({"CornerNumber": [1], "X": [0], "Y": [600]}),
        "Race/rcm.json": json.dumps({"time": [iso(9000)], "msg": [_DELETED]}),
    }
    files = {"location.csv": csv_of(locations[:4]), "race_control.csv": csv_of(notes)}
    archives = [made.zipped(files), *(made.tarred(files, packing) for packing in ("gz", "xz"))]
    places = {"Position": [{"Timestamp": iso(0), "Entries": {"44": {"X": 1, "Y": 2, "Z": 3}}}]}
    pedals = {"Entries": [{"Utc": iso(0), "Cars": {"44": {"Channels": {"2": 180, "4": 50}}}}]}
    texts = {
        "positions": (_read, [csv_of(rows), csv_of(degrees).replace("x,y", "lon,lat")]),
        "openf1": (_read, [csv_of(locations), json.dumps(locations)]),
        "live-timing": (_read, [made.recorded_feed(updates)]),
        "live-timing-payload": (_read_payload, [json.dumps(places | pedals)]),
        "project-cars": (_read, [json.dumps(made.server_polls()[::4])]),
        "tracing-insights": (partial(_read_files, [*laps]), [_BETWEEN_FILES.join(laps.values())]),
        "messages": (_read_messages, [csv_of(notes), json.dumps(notes), laps["Race/rcm.json"]]),
    }
    return {
        **{name: (read, [one.encode() for one in seeds]) for name, (read, seeds) in texts.items()},
        "archive": (_read, [*archives, made.tarred(files).rstrip(b"\0") + bytes(1500)]),
    }


def _read(content: bytes) -> None:
    if read := read_recording(Upload("given", content)):
        _log(read[0])


def _read_files(names: list[str], content: bytes) -> None:
    _read(made.zipped(dict(zip(names, content.split(_BETWEEN_FILES.encode()), strict=False))))


def _read_payload(content: bytes) -> None:
    """Pack the input as the feed does, since no chance change to a packed payload unpacks."""
    payload = base64.b64encode(zlib.compress(content, wbits=-zlib.MAX_WBITS)).decode()
    _read(made.recorded_feed((topic, payload, 0) for topic in ("Position.z", "CarData.z")).encode())


def _read_messages(content: bytes) -> None:
    _log(Recording(notes=read_messages(Upload("given", content)) or ()))


def _log(recording: Recording) -> None:
    """The log must take whatever a reader gives, and give it back."""
    unpacked(linked(START, packed(recording)))
