"""What passes between the step and the referee: orders go in, and observations come out."""

from enum import IntEnum
from typing import NamedTuple

NO_CAR = -1


class Seen(IntEnum):
    """The kinds of observation, with what `subject`, `amount` and `detail` hold for each."""

    RACE_STARTED = 1
    FINAL_LAP = 2
    """Seen exactly once, after RACE_STARTED and before RACE_FINISHED."""
    RACE_FINISHED = 3
    """The last observation. Every car has finished or retired before it."""
    WEATHER_CHANGED = 4
    """subject: index in the ruleset's `weather_changes`."""

    SECTOR = 10
    """subject: the sector, from 1. amount: its time in ms."""
    LAP = 11
    """amount: its time in ms. detail: `LapMark` bits."""
    LAP_VOIDED = 12
    """The car reached the line having missed a gate, so the lap does not count."""
    LAP_TAKEN_BACK = 13
    """The car backed over the line, so `lap` is no longer complete."""
    CAR_FINISHED = 14
    CAR_RETIRED = 15
    """detail: a `Retirement`."""
    SPEED_TRAP = 16
    """subject: the trap, from 1. amount: speed in mm/s."""

    TOUCH = 20
    """One touch; a contact is often several. subject: the other car. amount: closing mm/s."""
    WALL_TOUCH = 21
    """One touch. amount: closing speed in mm/s."""
    TRACK_LIMITS = 22
    """No part of the car is on the track. Seen once per excursion."""
    CUT = 23
    """Seen on rejoining. amount: distance gained in mm."""
    JUMP_START = 24
    """amount: how early, in ms."""
    RED_SIGNAL = 25
    """subject: the signal, from 1."""
    PIT_SPEEDING = 26
    """Seen once per visit. amount: speed in mm/s."""
    BUMP_DRAFT = 27
    """With each TOUCH that is a push the ruleset forbids. subject: the car pushed."""
    UNSAFE_REJOIN = 28
    """With each TOUCH that the car makes while rejoining. subject: the car hit."""

    PIT_ENTERED = 30
    PIT_STEP = 31
    """subject: index in the ruleset's pit steps. amount: its cost in ms. detail: 1 for a hit."""
    PIT_STOP = 32
    """amount: time stood still, in ms. detail: 1 for a perfect stop."""
    PIT_LEFT = 33
    PENALTY_SERVED = 34
    """detail: the `OrderKind` served."""

    DAMAGED = 40
    """subject: the new `damage.Tier`. detail: `Failure` bits."""
    RECOVERED = 41

    FEAT = 50
    """detail: a `Feat`. amount: its points. subject: the other entrant in it, or `NO_CAR`."""


class Feat(IntEnum):
    """What a car can do, or suffer, in a game."""

    PERFECT_LAUNCH = 1
    """For this and `BOGGED_LAUNCH`, the points are the reaction time in ms."""
    BOGGED_LAUNCH = 2
    PERFECT_SHIFT = 3
    DRIFT_CHAIN = 4
    STUNT_COMBO = 5
    CHAIN_LOST = 6
    SPEED_TRAP = 7
    LEAD = 8
    HEAT = 9
    ESCAPE = 10
    BUST = 11
    PICKUP = 12
    HIT = 13
    TAKEDOWN = 14
    POWER_PLAY = 15
    WRECKED = 16
    REJOINED = 17
    FIGHT_BEGUN = 18
    GOAL = 19
    OWN_GOAL = 20
    CRASH_DAMAGE = 21


class LapMark(IntEnum):
    """Bits for what happened during a lap."""

    CONTACT = 1
    WALL_HIT = 2
    EXCURSION = 4
    RECOVERY = 8
    PIT_LANE = 16


class Failure(IntEnum):
    """Bits for what damage has broken."""

    BRAKES = 1
    GEARBOX = 2
    LOST_PART = 4


class Retirement(IntEnum):
    TOTALED = 1
    STALLED = 2
    OUT_OF_TIME = 3
    ORDERED = 4
    ELIMINATED = 5
    BUSTED = 6
    FIGHT_LOST = 7
    FIGHT_TIMED_OUT = 8


class Observation(NamedTuple):
    """One thing that the step saw in a frame. `Seen` says what the last three fields hold."""

    frame: int
    kind: Seen
    car: int
    """Index in the grid, or `NO_CAR` for the race as a whole."""
    lap: int
    """The lap that the car is on, from 1. For LAP and CAR_FINISHED, the one just completed."""
    time_ms: int
    """Since the car's own start, and negative before it. A crossing is timed inside the frame."""
    along_m: int
    """Where on the lap the car is."""
    subject: int
    amount: int
    detail: int


class OrderKind(IntEnum):
    RETIRE = 1
    DRIVE_THROUGH = 2
    STOP_GO = 3
    RED_FLAG = 4
    """Ends the race at once. Cars still running count as finished."""
    FIGHT_WON = 5
    """This and `FIGHT_LOST` end an outside fight. They do nothing to a car that is not in one."""
    FIGHT_LOST = 6


class Order(NamedTuple):
    kind: OrderKind
    car: int = NO_CAR
