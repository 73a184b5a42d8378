"""Where the EA F1 games' packets hold what is read from them, and what their numbers mean."""

import struct
from typing import NamedTuple

import numpy as np

from racereferee.domain.race.timesheet import Ending, Session

CARS = 22
HEADER = struct.Struct("<H4xBQf4xI2x")
"""The format, the packet's id, the session's id, its time and the overall frame."""
MOTION, SESSION, LAP_DATA, EVENT, PARTICIPANTS = range(5)
TELEMETRY, CLASSIFICATION, HISTORY = 6, 8, 11

SESSION_FIELDS = struct.Struct("<3xB2xBbB115xBB")
"""Laps, the session's type, the track, the formula, the safety car, and whether it is online."""
HISTORY_LAP = struct.Struct("<IHBHBHBB")
FORMULA_2 = 2
FORMATION_LAP = 3
INACTIVE, ACTIVE, FINISHED = 1, 2, 3
ENDINGS = {FINISHED: Ending.FINISHED} | dict.fromkeys((4, 5, 6, 7), Ending.RETIRED)


def _record(size: int, **fields: tuple[str, int]) -> np.dtype[np.void]:
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    )


MOTION_CAR = _record(
    60,
    x=("<f4", 0),
    z=("<f4", 8),
    velocity_x=("<f4", 12),
    velocity_z=("<f4", 20),
    forward_x=("<i2", 24),
    forward_z=("<i2", 28),
)
TELEMETRY_CAR = _record(
    60, throttle=("<f4", 2), steer=("<f4", 6), brake=("<f4", 10), gear=("i1", 15), rpm=("<u2", 16)
)


def _lap_car(size: int, place_at: int) -> np.dtype[np.void]:
    after_place = {"place": 0, "lap": 1, "pit": 2, "invalid": 5, "grid": 11, "status": 13}
    small = {name: ("u1", place_at + offset) for name, offset in after_place.items()}
    return _record(size, last_ms=("<u4", 0), current_ms=("<u4", 4), **small)


class Layout(NamedTuple):
    """What differs between the years."""

    lap_car: np.dtype[np.void]
    participant: struct.Struct
    """The team, the race number and the name."""
    classified: struct.Struct
    """The place, the laps, the grid slot and the status."""
    first_race_type: int
    teams: tuple[str, ...]

    def session(self, session_type: int) -> Session:
        if 5 <= session_type < self.first_race_type:
            return Session.QUALIFYING
        is_race = session_type == 0 or 0 <= session_type - self.first_race_type < 3
        return Session.RACE if is_race else Session.PRACTICE


def _teams(seventh: str, tenth: str) -> tuple[str, ...]:
    first = ("Mercedes", "Ferrari", "Red Bull Racing", "Williams", "Aston Martin", "Alpine")
    return (*first, seventh, "Haas", "McLaren", tenth)


_2024 = Layout(
    _lap_car(57, 32),
    struct.Struct("<3xBxBx48s5x"),
    struct.Struct("<BBB2xB39x"),
    15,
    _teams("RB", "Sauber"),
)
LAYOUTS = {
    2023: Layout(
        _lap_car(50, 30),
        struct.Struct("<3xBxBx48s3x"),
        _2024.classified,
        10,
        _teams("AlphaTauri", "Alfa Romeo"),
    ),
    2024: _2024,
    2025: _2024._replace(
        participant=struct.Struct("<3xBxBx32s18x"), classified=struct.Struct("<BBB2xB40x")
    ),
}

# fmt: off
TRACKS = {
    0: "Melbourne", 1: "Paul Ricard", 2: "Shanghai", 3: "Sakhir", 4: "Catalunya", 5: "Monaco",
    6: "Montreal", 7: "Silverstone", 9: "Hungaroring", 10: "Spa", 11: "Monza", 12: "Singapore",
    13: "Suzuka", 14: "Abu Dhabi", 15: "Texas", 16: "Brazil", 17: "Austria", 19: "Mexico",
    20: "Baku", 26: "Zandvoort", 27: "Imola", 28: "Portimão", 29: "Jeddah", 30: "Miami",
    31: "Las Vegas", 32: "Losail", 39: "Silverstone reversed", 40: "Austria reversed",
    41: "Zandvoort reversed",
}
PENALTIES = {
    0: "drive-through", 1: "stop-go", 2: "grid penalty", 4: "time penalty", 5: "warning",
    6: "disqualification",
}
"""The rest are reminders, timers and deleted laps."""
OFFENCES = {
    0: "blocking", 1: "driving the wrong way", 2: "reversing off the start line",
    3: "a big collision", 4: "a small collision", 10: "crossing the pit exit line",
    11: "ignoring blue flags", 12: "ignoring yellow flags", 17: "speeding in the pit lane",
    18: "parking for too long", 21: "too many warnings", 33: "blocking the pit lane",
    34: "a jump start", 35: "hitting the safety car", 36: "overtaking under the safety car",
    52: "gaining time illegally", 53: "missing a mandatory pit stop",
    **dict.fromkeys((5, 6), "keeping a place won in a collision"),
    **dict.fromkeys((7, 8, 9, 25, 26, 27, 28, 29), "leaving the track"),
    **dict.fromkeys((13, 45, 46), "not serving a penalty"),
    **dict.fromkeys((19, 23, 24), "breaking the tyre rules"),
    **dict.fromkeys((37, 38), "speeding under the safety car"),
}
# fmt: on
COLLISION_OFFENCES = (3, 4)
