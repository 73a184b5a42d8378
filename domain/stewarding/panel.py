"""A race's panel: the stewards' private votes and comments, and the league's rules for them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.penalties import PenaltyKind, Sanction, amount_problem, has_amount
from racereferee.domain.race.casebook import Case
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.commands import Rule
from racereferee.domain.stewarding.names import loose_key, name_key
from racereferee.domain.stewarding.procedure import moment
from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.validation import Fault, within


@attrs.frozen(kw_only=True)
class PanelRules:
    """How a league's stewards decide a case."""

    quorum: int = within(1, 20, 1)
    """How many must vote for the same decision."""
    statement_hours: int = within(0, 24 * 366, 48)
    """How long after a case is filed its parties can make a statement."""
    allow_exceptions: bool = False
    """Whether a steward may decide in spite of a conflict of interest. The record shows it."""

    def statements_close(self, case: Case) -> datetime:
        return moment(case.stamp.at) + timedelta(hours=self.statement_hours)

    def require_statement_in_time(self, case: Case, at: str) -> None:
        if moment(at) > (closed := self.statements_close(case)):
            raise RefusedError(f"statements on {case.id} closed at {closed.isoformat()}")

    def conflicts(self) -> Iterator[Fault]:
        if self.allow_exceptions and self.quorum > 1:
            yield Fault("allow_exceptions", "is for a league with one steward, so a quorum of 1")


@attrs.frozen(kw_only=True)
class Offence:
    """An offence in a league's catalogue, with its usual penalty."""

    name: str
    penalty: PenaltyKind | None = None
    amount: float = within(0, 10**9, 0)
    """Seconds for `time`, or else a count."""
    licence_points: int = within(0, 1000, 0)

    @property
    def amounts(self) -> dict[str, int]:
        """Each kind of penalty that it brings, with a time in milliseconds."""
        usual: dict[str, int] = {}
        if self.penalty:
            usual[self.penalty.value] = round(self.amount * (1000 if self.penalty.is_time else 1))
        if self.licence_points:
            usual[PenaltyKind.LICENCE_POINTS.value] = self.licence_points
        return usual

    def changed_by(self, given: Mapping[str, int]) -> dict[str, int]:
        """Return its amounts, with the penalty or the licence points that are given instead."""
        usual = self.amounts
        if self.penalty and given.keys() - {PenaltyKind.LICENCE_POINTS}:
            del usual[self.penalty]
        return {**usual, **given}

    def conflicts(self) -> Iterator[Fault]:
        if not self.name.strip():
            yield Fault("name", "must not be empty")
        if self.penalty in (PenaltyKind.RESULT_AT_LAP, PenaltyKind.DELETED_LAP):
            yield Fault("penalty", f"{self.penalty} names a lap, so it cannot be a usual penalty")
        elif not self.penalty:
            if self.amount or not self.licence_points:
                yield Fault("penalty", "name the usual penalty, such as time or warning")
        elif has_amount(self.penalty) and not self.penalty.is_time and self.amount % 1:
            yield Fault("amount", "must be a whole number")
        elif 0 <= self.amount <= 10**9 and (
            problem := amount_problem(self.penalty, self.amounts[self.penalty])
        ):
            yield Fault("amount", problem)


def offence_named(offences: Sequence[Offence], name: str) -> Offence:
    for offence in offences:
        if name_key(offence.name) == name_key(name):
            return offence
    none = "the race is in no season whose rules list [[offences]]"
    hint = did_you_mean(name, (one.name for one in offences)) if offences else none
    raise BadInputError(f"there is no offence {name!r}; {hint}")


@attrs.frozen
class PanelEvent:
    """Something said in private. It is in the panel's stream, which is never exported."""

    stamp: Stamp
    case: str


@attrs.frozen
class Commented(PanelEvent):
    """A steward said something about a case. The stamp's reason is the comment."""


@attrs.frozen
class Voted(PanelEvent):
    """A steward proposed a decision. It replaces their earlier vote on the case."""

    sanctions: tuple[Sanction, ...]
    uphold: bool
    rule: str

    def agrees_with(self, other: "Voted") -> bool:
        return self.uphold == other.uphold and Counter(self.sanctions) == Counter(other.sanctions)


def standing_votes(recorded: Sequence[PanelEvent], case: str) -> list[Voted]:
    """Return each steward's latest vote on a case, oldest first."""
    votes: list[Voted] = []
    for event in recorded:
        if isinstance(event, Voted) and event.case == case:
            votes = [*(one for one in votes if not same_steward(one.stamp, event.stamp)), event]
    return votes


def is_repeat(recorded: Sequence[PanelEvent], event: PanelEvent) -> bool:
    """Return whether an event repeats a request id, or the steward's last word on the case."""
    if event.stamp.request and any(one.stamp.request == event.stamp.request for one in recorded):
        return True
    own = [one for one in recorded if (type(one), one.case) == (type(event), event.case)]
    last = next((one for one in reversed(own) if one.stamp.by == event.stamp.by), None)
    if last is None or last.stamp.reason != event.stamp.reason:
        return False
    return last == attrs.evolve(event, stamp=last.stamp)


def ruling_of(agreeing: Sequence[Voted], last: Rule) -> Rule:
    """Return the panel's ruling. It names all who agreed, and gives the last vote's reason."""
    *others, final = [vote.stamp.by for vote in agreeing]
    if not others:
        return last
    names = (name for vote in agreeing for name in (vote.stamp.by, *vote.stamp.names))
    by = f"{', '.join(others)} and {final}"
    return attrs.evolve(last, stamp=attrs.evolve(last.stamp, by=by, names=tuple(names)))


def same_steward(one: Stamp, other: Stamp) -> bool:
    return loose_key(one.by) in map(loose_key, (other.by, *other.names))
