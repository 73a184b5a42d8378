"""The sporting rules that turn laps and incidents into a result. The engine never reads them."""

from collections.abc import Iterator

import attrs

from racereferee.domain.penalties import SINCE_RULES_2, PenaltyKind, amount_problem
from racereferee.domain.validation import Fault, added, counted, within


@attrs.frozen(kw_only=True)
class Rung:
    """One step of a ladder: the penalty for one offence."""

    kind: PenaltyKind
    amount: int = 0
    """Milliseconds for `time`, or else a count."""

    def conflicts(self) -> Iterator[Fault]:
        if self.kind in (PenaltyKind.RESULT_AT_LAP, PenaltyKind.DELETED_LAP, *SINCE_RULES_2):
            yield Fault("kind", f"only a steward can rule {self.kind}")
        elif problem := amount_problem(self.kind, self.amount):
            yield Fault("amount", problem)


@attrs.frozen(kw_only=True)
class Ladder:
    """The automatic penalties for repeated offences of one kind. The last rung repeats."""

    free: int = within(0, 1000, 0)
    """How many offences get no penalty."""
    rungs: tuple[Rung, ...] = counted(0, 32, ())

    def rung_for(self, offence: int) -> Rung | None:
        """Return the penalty for a car's offence, counted from 1."""
        climbed = self.rungs[: max(offence - self.free, 0)]
        return climbed[-1] if climbed else None


_WARNING = Rung(kind=PenaltyKind.WARNING)
_FIVE_SECONDS = Rung(kind=PenaltyKind.TIME, amount=5000)
_A_MINUTE = Rung(kind=PenaltyKind.TIME, amount=60_000)


@attrs.frozen(kw_only=True)
class Ladders:
    """A ladder for each kind of incident with a clear culprit. Stewards judge a contact."""

    track_limits: Ladder = Ladder(free=3, rungs=(_WARNING, _FIVE_SECONDS))
    cut: Ladder = Ladder(rungs=(_WARNING, _FIVE_SECONDS))
    jump_start: Ladder = Ladder(rungs=(_FIVE_SECONDS,))
    red_signal: Ladder = Ladder(rungs=(_FIVE_SECONDS,))
    pit_speeding: Ladder = Ladder(rungs=(_FIVE_SECONDS,))
    missed_stop: Ladder = Ladder(rungs=(_A_MINUTE,))
    bump_draft: Ladder = Ladder(free=2, rungs=(_WARNING, _FIVE_SECONDS))
    unsafe_rejoin: Ladder = Ladder(rungs=(_WARNING, _FIVE_SECONDS))
    wall_hit: Ladder = Ladder()
    drive_time: Ladder = added(Ladder(rungs=(_A_MINUTE,)))


@attrs.frozen(kw_only=True)
class Regulations:
    """How cars are classified and penalised."""

    classified_from_percent: int = within(0, 100, 0)
    """The share of the winner's laps, rounded down, that a car needs for a place."""
    finishers_first: bool = True
    """On equal laps, whether a car that took the flag beats a quicker one that retired."""
    penalty_costs_laps: bool = False
    """Whether a car loses each of its last laps that its time penalties cover."""
    unserved_drive_through_s: int = within(0, 3600, 20)
    unserved_stop_go_s: int = within(0, 3600, 30)
    red_flag_laps_back: int = within(0, 100, 2)
    """The result is taken this many laps before the leader's. 0 counts every lap completed."""
    protest_window_hours: int = within(0, 24 * 366, 24)
    minimum_lap_s: float = within(0, 36_000, 0.0)
    top_speed_kmh: float = within(0, 2000, 0.0)
    """This and `minimum_lap_s` are the limits that `audit` sets on imported laps. 0 sets none."""
    ladders: Ladders = Ladders()
    min_drive_s: int = added(0, (0, 360_000))
    max_drive_s: int = added(0, (0, 360_000))
    mandatory_stops: int = added(0, (0, 100))
    """This and the limits on each person's drive time are for a race driven elsewhere."""


PRESETS = {
    "default": Regulations(),
    "f1": Regulations(classified_from_percent=90, finishers_first=False),
}
