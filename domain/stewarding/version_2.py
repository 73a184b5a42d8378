"""What is particular to rules version 2: stricter party rules, and places within a class."""

from collections.abc import Iterator

from racereferee.domain.errors import RefusedError
from racereferee.domain.race import steward_events as events
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding import commands, procedure
from racereferee.domain.stewarding.names import loose_key, signed_for
from racereferee.domain.stewarding.parties import (
    ConflictOfInterestError,
    Parties,
    parties_to_case,
    parties_to_new_ruling,
    parties_to_ruling,
)
from racereferee.domain.stewarding.sanctions import Place


def decide_request(race: Race, request: commands.Request) -> list[events.Decision]:
    """Decide a request. A conflict of interest is refused, unless its stamp has an exception."""
    decided = procedure.decide_request(race, request)
    for decision in decided:
        _require_standing(race, decision)
        if not decision.stamp.exception and (conflicts := list(_conflicts(race, decision))):
            raise ConflictOfInterestError(" and ".join(conflicts))
    return decided


def drop_places(places: list[Place]) -> list[Place]:
    """Apply place penalties, last car first. Each drops behind cars of its own class."""
    for car in reversed([car for place in places for car in place if car.places_dropped]):
        index = next(at for at, place in enumerate(places) if any(car is one for one in place))
        places[index] = [one for one in places[index] if one is not car]
        passed = 0
        for at in range(index, len(places)):
            rivals = sum(one.car_class == car.car_class for one in places[at])
            if rivals and passed < car.places_dropped:
                passed, index = passed + rivals, at + 1
        places.insert(index, [car])
    return [place for place in places if place]


def is_party(race: Race, stamp: Stamp, parties: Parties) -> bool:
    """Return whether someone filed a matter or is in one of its crews, under any spelling."""
    filers = {key for filing in parties.filings for key in _keys(filing)}
    crews = (race.cars[car].crew for car in _cars_of(race, parties))
    return not _keys(stamp).isdisjoint(filers | {loose_key(one) for crew in crews for one in crew})


def party_names(race: Race, parties: Parties) -> list[str]:
    """Return those who filed a matter, and then everyone in its crews."""
    names = [signed_for(filing.by) for filing in parties.filings]
    names += (name for car in sorted(_cars_of(race, parties)) for name in race.cars[car].crew)
    return list(dict.fromkeys(names))


def _require_standing(race: Race, decision: events.Decision) -> None:
    """Refuse a filing by someone whom the matter does not concern."""
    casebook, stamp = race.casebook, decision.stamp
    match decision:
        case events.AppealFiled(ruling=ruling):
            allowed, act = (
                parties_to_ruling(race, ruling),
                f"only a party to {ruling} can appeal it",
            )
            if any(one.sanction.car is None for one in casebook.penalties_named(ruling)):
                allowed |= Parties(frozenset(range(len(race.cars))))
        case events.StatementMade(case=case):
            allowed = parties_to_case(race, casebook.cases[case])
            act = f"only a party to {case} can make a statement on it"
        case events.CaseWithdrawn(case=case):
            allowed = Parties(filings=(casebook.cases[case].stamp,))
            act = f"only the side that filed {case} can withdraw it"
        case _:
            return
    if not is_party(race, stamp, allowed):
        listed = ", ".join(party_names(race, allowed)[:8])
        raise RefusedError(f"{act}. That is {listed}, and not {signed_for(stamp.by)}")


def _conflicts(race: Race, decision: events.Decision) -> Iterator[str]:
    stamp, casebook = decision.stamp, race.casebook
    own_cases = (
        (case.id, parties)
        for case in casebook.open_cases
        if is_party(race, stamp, parties := parties_to_case(race, case))
    )
    match decision:
        case events.ProtestFiled(accepted_by=steward) if steward:
            if is_party(race, Stamp(steward, "", ""), parties_to_case(race, decision)):
                yield f"{steward} is a party to this protest"
        case events.PenaltyRevoked(penalty=penalty):
            if is_party(race, stamp, parties_to_ruling(race, penalty.partition(".")[0])):
                yield f"{stamp.by} is a party to {penalty}"
        case events.RaceVoided():
            yield from (f"{stamp.by} is a party to the open case {case}" for case, _ in own_cases)
        case events.RulingMade():
            if is_party(race, stamp, parties_to_new_ruling(race, decision)):
                yield f"{stamp.by} is a party to {decision.case or 'this case'}"
            hit = {sanction.car for sanction in decision.sanctions}
            for case, parties in own_cases:
                if case != decision.case and hit & {None, *_cars_of(race, parties)}:
                    yield f"{stamp.by} is a party to the open case {case}"
            if isinstance(appeal := casebook.cases.get(decision.case), events.AppealFiled):
                for ruling in casebook.rulings_behind(appeal.ruling):
                    if _keys(stamp) & _keys(ruling.stamp):
                        yield f"{stamp.by} made {ruling.id}, which {appeal.id} appeals"


def _cars_of(race: Race, parties: Parties) -> set[int]:
    """Return the cars in a matter, and those of the people who filed it."""
    filers = {key for filing in parties.filings for key in _keys(filing)}
    filed = (at for at, car in enumerate(race.cars) if filers & set(map(loose_key, car.crew)))
    return {*parties.cars, *filed}


def _keys(stamp: Stamp) -> set[str]:
    return {loose_key(name) for name in (signed_for(stamp.by), *stamp.names)}
