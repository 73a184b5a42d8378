"""Which car is which in two readings of one result file, and how rulings follow their cars."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self, TypeVar

import attrs

from racereferee.domain.penalties import PERSONAL, PenaltyKind, Sanction
from racereferee.domain.race.casebook import Casebook
from racereferee.domain.race.recorded import Finding
from racereferee.domain.race.steward_events import Decision, ProtestFiled, RulingMade
from racereferee.domain.race.timesheet import Report, TimedCar

R = TypeVar("R", bound=Report)


class _Marks(NamedTuple):
    """What a car can be known by."""

    ids: set[str]
    names: list[str]
    number: int | None
    laps_ms: set[int]

    @classmethod
    def of(cls, car: TimedCar) -> Self:
        ids = ";".join([car.player_id, *(one.player_id for one in car.members)]).split(";")
        names = [_without_number(name) for name in (car.driver, *car.co_drivers)]
        laps_ms = {lap.lap_ms for lap in car.laps if lap.lap_ms}
        return cls(set(ids) - {""}, names, car.number, laps_ms)

    def likeness(self, new: "_Marks") -> tuple[int, ...]:
        """Count the signs that `new` is this car. The signs themselves then break a tie."""
        shared = len(self.laps_ms & new.laps_ms)
        signs = (
            self.names[0] in new.names,
            bool(self.ids & new.ids),
            2 * shared > min(len(self.laps_ms), len(new.laps_ms)),
            self.number is not None and self.number == new.number,
        )
        return sum(signs), *signs, shared


@attrs.frozen
class Succession:
    """The cars before and after a rereading."""

    old: Sequence[TimedCar]
    new: Sequence[TimedCar]
    successors: Sequence[int | None]
    """For each old car, its index in `new`."""

    @classmethod
    def between(cls, old: Sequence[TimedCar], new: Sequence[TimedCar]) -> Self:
        """Match the cars. Several can merge into one, and one that splits follows its driver."""
        marks, successors = list(map(_Marks.of, new)), list[int | None]()
        for at, car in enumerate(old):
            own = _Marks.of(car)
            likeness, *_, best = max(
                (own.likeness(marks[to]), car.driver == one.driver, to == at, to)
                for to, one in enumerate(new)
            )
            successors.append(best if likeness[0] else None)
        if len(old) == len(new):  # A car with a respelled name and no laps still has its row.
            free = set(range(len(new))) - set(successors)
            successors = [
                at if to is None and at in free else to for at, to in enumerate(successors)
            ]
        return cls(old, new, tuple(successors))

    def report(self, report: R) -> R:
        """Return an incident among the new cars."""
        car, other = self._car(report.car), report.other_car
        other = None if other is None or self.successors[other] == car else self.successors[other]
        if isinstance(report, Finding):
            also = (self.successors[one] for one in report.also)
            report = attrs.evolve(report, also=tuple(one for one in also if one is not None))
        return attrs.evolve(report, car=car, other_car=other)

    def sanctions(self, sanctions: Iterable[Sanction]) -> tuple[Sanction, ...]:
        """Return sanctions as they fall on the new cars, without any on a car that is gone."""
        kept = (one for one in sanctions if one.car is None or self.successors[one.car] is not None)
        return tuple(map(self._sanction, kept))

    def casebook(self, casebook: Casebook) -> Casebook:
        """Return a casebook about the new cars."""
        decisions = tuple(map(self._decision, casebook.decisions))
        penalties = (
            attrs.evolve(p, sanction=self._sanction(p.sanction)) for p in casebook.penalties
        )
        return Casebook(decisions, casebook.rulings, tuple(penalties))

    def _decision(self, decision: Decision) -> Decision:
        if isinstance(decision, ProtestFiled):
            return attrs.evolve(decision, against=self._car(decision.against))
        if isinstance(decision, RulingMade):
            return attrs.evolve(decision, sanctions=self.sanctions(decision.sanctions))
        return decision

    def _sanction(self, sanction: Sanction) -> Sanction:
        if sanction.car is None:
            return sanction
        old, to = self.old[sanction.car], self._car(sanction.car)
        if sanction.kind is PenaltyKind.DELETED_LAP:
            return Sanction(to, sanction.kind, _same_lap(sanction.amount, old, self.new[to]))
        if sanction.kind in PERSONAL:
            # It stays with its person, who may now be a co-driver, or in a car of their own.
            person = _without_number(sanction.person or old.driver)
            for at in (to, *(range(len(self.new)) if sanction.person else ())):
                for seat, name in enumerate((self.new[at].driver, *self.new[at].co_drivers)):
                    if _without_number(name) == person:
                        return attrs.evolve(sanction, car=at, person=name if seat else "")
        return attrs.evolve(sanction, car=to, person="")

    def _car(self, old: int) -> int:
        if (new := self.successors[old]) is None:
            raise ValueError(f"car {old} has no successor")
        return new


def cars_named_in(casebook: Casebook) -> set[int]:
    """Return the cars that have been protested or penalised."""
    protested = {one.against for one in casebook.decisions if isinstance(one, ProtestFiled)}
    made = (one for one in casebook.decisions if isinstance(one, RulingMade))
    return protested | {s.car for ruling in made for s in ruling.sanctions if s.car is not None}


def _same_lap(lap: int, old: TimedCar, new: TimedCar) -> int:
    """Return the number that a lap has now, finding it by its time."""
    lap_ms = old.laps[lap - 1].lap_ms if lap <= len(old.laps) else None
    alike = (at for at, one in enumerate(new.laps, start=1) if lap_ms and one.lap_ms == lap_ms)
    return min(alike, key=lambda at: abs(at - lap), default=lap)


def _without_number(name: str) -> str:
    """Take off what tells namesakes apart, since two readers may give it to different cars."""
    return re.sub(r"( #\d+)+$", "", name)
