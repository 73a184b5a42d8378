"""Who is in a case or a ruling, and so must not decide it."""

from collections.abc import Iterable

import attrs

from racereferee.domain.errors import RefusedError
from racereferee.domain.race.casebook import Case
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import AppealFiled, RulingMade, Stamp
from racereferee.domain.stewarding.sanctions import require_incident


class ConflictOfInterestError(RefusedError):
    """A steward has a stake in what they would decide."""

    def __init__(self, conflict: str) -> None:
        super().__init__(f"{conflict}, so another steward must decide it")
        self.conflict = conflict


@attrs.frozen
class Parties:
    """The cars in a matter, and the stamps of those who filed it."""

    cars: frozenset[int] = frozenset()
    filings: tuple[Stamp, ...] = ()

    def __or__(self, other: "Parties") -> "Parties":
        return Parties(self.cars | other.cars, self.filings + other.filings)


def parties_to_case(race: Race, case: Case) -> Parties:
    filer = Parties(filings=(case.stamp,))
    if isinstance(case, AppealFiled):
        return filer | parties_to_ruling(race, case.ruling)
    return filer | _cars(race, [case.against], case.incident)


def parties_to_ruling(race: Race, ruling_id: str) -> Parties:
    """Return the parties to a recorded ruling, and to every case and ruling that led to it."""
    casebook, parties = race.casebook, Parties()
    cases = casebook.cases
    for ruling in casebook.rulings_behind(ruling_id):
        cars = [penalty.sanction.car for penalty in casebook.penalties_named(ruling.id)]
        parties |= _cars(race, cars, ruling.incident)
        if isinstance(case := cases.get(ruling.case), AppealFiled):
            parties |= Parties(filings=(case.stamp,))
        elif case:
            parties |= parties_to_case(race, case)
    return parties


def parties_to_new_ruling(race: Race, ruling: RulingMade) -> Parties:
    parties = _cars(race, [sanction.car for sanction in ruling.sanctions], ruling.incident)
    case = race.casebook.cases.get(ruling.case)
    return parties | parties_to_case(race, case) if case else parties


def _cars(race: Race, cars: Iterable[int | None], incident: int | None) -> Parties:
    involved = () if incident is None else require_incident(race, incident).cars
    return Parties(frozenset(car for car in (*cars, *involved) if car is not None))
