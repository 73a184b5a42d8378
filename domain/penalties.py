"""The kinds of penalty, and what the amount of each one counts."""

from enum import StrEnum
from typing import NamedTuple

import attrs

from racereferee.domain.times import clock
from racereferee.domain.validation import added


class PenaltyKind(StrEnum):
    WARNING = "warning"
    TIME = "time"
    PLACES = "places"
    LAPS = "laps"
    DELETED_LAP = "deleted_lap"
    SCORE = "score"
    DRIVE_THROUGH = "drive_through"
    STOP_GO = "stop_go"
    DISQUALIFICATION = "dsq"
    CHAMPIONSHIP_POINTS = "championship_points"
    LICENCE_POINTS = "licence_points"
    GRID_DROP = "grid_drop"
    QUALIFYING_BAN = "qualifying_ban"
    RACE_BAN = "race_ban"
    RESULT_AT_LAP = "result_at_lap"
    """It applies to the whole race. It is a penalty so that it can be revoked like one."""
    TIME_CREDIT = "time_credit"
    BONUS_POINTS = "bonus_points"
    """This and a time credit are rewards, and are given and revoked like penalties too."""
    SEASON_BAN = "season_ban"

    @property
    def is_time(self) -> bool:
        """Whether its amount is in milliseconds."""
        return self in (PenaltyKind.TIME, PenaltyKind.TIME_CREDIT)


SERVED_IN_THE_PITS = frozenset({PenaltyKind.DRIVE_THROUGH, PenaltyKind.STOP_GO})
BANS = frozenset({PenaltyKind.QUALIFYING_BAN, PenaltyKind.RACE_BAN, PenaltyKind.SEASON_BAN})
PERSONAL = BANS | {PenaltyKind.LICENCE_POINTS}
"""The kinds that go to one member of a crew. The others go to the car."""
SINCE_RULES_2 = frozenset(
    {PenaltyKind.TIME_CREDIT, PenaltyKind.BONUS_POINTS, PenaltyKind.SEASON_BAN}
)


class _Format(NamedTuple):
    wording: str
    most: int = 0
    """The greatest amount. 0 for a kind that has none."""


_FORMATS = {
    PenaltyKind.WARNING: _Format("a warning"),
    PenaltyKind.TIME: _Format("{time} added", 24 * 3_600_000),
    PenaltyKind.PLACES: _Format("{n} place{s} dropped", 1000),
    PenaltyKind.LAPS: _Format("{n} lap{s} taken away", 10_000),
    PenaltyKind.DELETED_LAP: _Format("the time of lap {n} deleted", 10_000),
    PenaltyKind.SCORE: _Format("{n} off the score", 10**9),
    PenaltyKind.DRIVE_THROUGH: _Format("a drive-through"),
    PenaltyKind.STOP_GO: _Format("a stop-go"),
    PenaltyKind.DISQUALIFICATION: _Format("disqualified"),
    PenaltyKind.CHAMPIONSHIP_POINTS: _Format("{n} championship point{s} deducted", 10_000),
    PenaltyKind.LICENCE_POINTS: _Format("{n} licence point{s}", 1000),
    PenaltyKind.GRID_DROP: _Format("{n} place{s} back on the next grid", 1000),
    PenaltyKind.QUALIFYING_BAN: _Format("banned from qualifying for {n} round{s}", 1000),
    PenaltyKind.RACE_BAN: _Format("banned for {n} round{s}", 1000),
    PenaltyKind.RESULT_AT_LAP: _Format("the result is taken at lap {n}", 10_000),
    PenaltyKind.TIME_CREDIT: _Format("{time} taken off", 24 * 3_600_000),
    PenaltyKind.BONUS_POINTS: _Format("{n} bonus point{s}", 10_000),
    PenaltyKind.SEASON_BAN: _Format("banned for the rest of the season"),
}


@attrs.frozen
class Sanction:
    """What a ruling imposes on one car."""

    car: int | None
    """None for `result_at_lap`."""
    kind: PenaltyKind
    amount: int = 0
    """Milliseconds for a time, a lap for `deleted_lap` and `result_at_lap`, or else a count."""
    person: str = added("")
    """Who in a shared car gets licence points or a ban. If empty, its first driver does."""

    def __str__(self) -> str:
        amount = self.amount
        wording = _FORMATS[self.kind].wording
        words = wording.format(n=amount, s="s" * (amount != 1), time=_time(amount))
        return f"{words} ({self.person})" if self.person else words


def has_amount(kind: PenaltyKind) -> bool:
    return bool(_FORMATS[kind].most)


def amount_problem(kind: PenaltyKind, amount: int) -> str | None:
    most, name = _FORMATS[kind].most, kind.replace("_", " ")
    if not most:
        return f"a {name} has no amount" if amount else None
    if 0 < amount <= most:
        return None
    given, limit = (_time(amount), _time(most)) if kind.is_time else (amount, most)
    undo = "; to undo a penalty, revoke it" * (amount < 0)
    return f"a {name} penalty must be above zero and at most {limit}, not {given}{undo}"


def _time(time_ms: int) -> str:
    return f"{time_ms / 1000:g} s" if abs(time_ms) < 1_000_000 else clock(time_ms)
