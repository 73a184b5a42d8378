"""A race's casebook: its cases, rulings and penalties, and how each decision changes it."""

from collections.abc import Callable, Iterable, Iterator

import attrs

from racereferee.domain.penalties import PenaltyKind, Sanction
from racereferee.domain.race import steward_events as events
from racereferee.domain.race.steward_events import Finding, Stamp

REFEREE = "the referee"
"""Who gives an automatic penalty."""


@attrs.frozen
class Penalty:
    id: str
    """Its ruling's id, with `.1`, `.2` and so on if the ruling imposed several."""
    ruling: str
    sanction: Sanction
    revoked_by: str = ""
    """The id of the revocation, or of the ruling on appeal, that lifted it."""
    ordered: bool = False
    """Whether race control called the car in to serve it."""
    served: bool = False


@attrs.frozen
class Ruling:
    """A decision by a steward, by race control or by the referee. Each can be appealed."""

    id: str
    stamp: Stamp
    """A ruling made during the race has a `frame`, and no time of day."""
    finding: Finding = Finding.PENALTY
    case: str = ""
    incident: int | None = None
    rule: str = ""
    evidence: str = ""
    frame: int | None = None
    replaced_by: str = ""
    """The ruling on appeal that changed or lifted it."""


Case = events.ProtestFiled | events.AppealFiled


@attrs.frozen
class Casebook:
    decisions: tuple[events.Decision, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    penalties: tuple[Penalty, ...] = ()

    @property
    def cases(self) -> dict[str, Case]:
        return {one.id: one for one in self.decisions if isinstance(one, Case)}

    @property
    def open_cases(self) -> list[Case]:
        closed = {ruling.case for ruling in self.rulings} | self.withdrawals.keys()
        return [case for case in self.cases.values() if case.id not in closed]

    @property
    def withdrawals(self) -> dict[str, events.CaseWithdrawn]:
        """By the id of the case."""
        return {one.case: one for one in self.decisions if isinstance(one, events.CaseWithdrawn)}

    @property
    def in_force(self) -> list[Penalty]:
        return [penalty for penalty in self.penalties if not penalty.revoked_by]

    @property
    def next_ruling_id(self) -> str:
        return f"R{len(self.rulings) + 1}"

    def ruling(self, ruling_id: str) -> Ruling:
        return self.rulings[int(ruling_id[1:]) - 1]

    def rulings_behind(self, ruling_id: str) -> Iterator[Ruling]:
        """Yield a ruling, then the one whose appeal it decided, and so on back to the first."""
        cases = self.cases
        yield (ruling := self.ruling(ruling_id))
        while isinstance(appeal := cases.get(ruling.case), events.AppealFiled):
            yield (ruling := self.ruling(appeal.ruling))

    def statements_on(self, case_id: str) -> list[events.StatementMade]:
        made = (one for one in self.decisions if isinstance(one, events.StatementMade))
        return [one for one in made if one.case == case_id]

    def penalties_named(self, name: str) -> list[Penalty]:
        """Return one penalty by its id, or all of a ruling's penalties by the ruling's id."""
        return [penalty for penalty in self.penalties if name in (penalty.id, penalty.ruling)]

    def to_serve(self, car: int, kind: PenaltyKind, *, ordered: bool) -> Penalty | None:
        """Return the car's oldest unserved penalty of a kind, ordered or not as asked."""
        wanted = (Sanction(car, kind), ordered, False)
        return next((p for p in self.in_force if (p.sanction, p.ordered, p.served) == wanted), None)

    def with_ruling(self, ruling: Ruling, sanctions: Iterable[Sanction]) -> "Casebook":
        imposed = list(sanctions)
        penalties = (
            Penalty(f"{ruling.id}.{number}" if len(imposed) > 1 else ruling.id, ruling.id, sanction)
            for number, sanction in enumerate(imposed, start=1)
        )
        return Casebook(self.decisions, (*self.rulings, ruling), (*self.penalties, *penalties))

    def with_changed(self, name: str, change: Callable[[Penalty], Penalty]) -> "Casebook":
        """Apply `change` to the penalties in force that `name` names."""
        chosen = {penalty.id for penalty in self.penalties_named(name) if not penalty.revoked_by}
        penalties = tuple(change(p) if p.id in chosen else p for p in self.penalties)
        return attrs.evolve(self, penalties=penalties)

    def after(self, decision: events.Decision) -> "Casebook":
        casebook = self
        match decision:
            case events.PenaltyRevoked():
                casebook = self._revoked(decision.penalty, decision.id)
            case events.RulingMade():
                casebook = self._ruled(decision)
        return attrs.evolve(casebook, decisions=(*self.decisions, decision))

    def _ruled(self, made: events.RulingMade) -> "Casebook":
        casebook, case = self, self.cases.get(made.case)
        if isinstance(case, events.AppealFiled) and made.finding is not Finding.UPHELD:
            rulings = tuple(
                attrs.evolve(one, replaced_by=made.id) if one.id == case.ruling else one
                for one in self.rulings
            )
            casebook = attrs.evolve(self._revoked(case.ruling, made.id), rulings=rulings)
        ruling = Ruling(
            made.id, made.stamp, made.finding, made.case, made.incident, made.rule, made.evidence
        )
        return casebook.with_ruling(
            ruling, () if made.finding is Finding.UPHELD else made.sanctions
        )

    def _revoked(self, name: str, by: str) -> "Casebook":
        return self.with_changed(name, lambda penalty: attrs.evolve(penalty, revoked_by=by))
