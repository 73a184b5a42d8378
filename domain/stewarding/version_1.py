"""What is particular to rules version 1. It is frozen, so that its decisions always verify."""

from racereferee.domain.errors import RefusedError
from racereferee.domain.penalties import SINCE_RULES_2
from racereferee.domain.race import steward_events as events
from racereferee.domain.race.state import Race
from racereferee.domain.stewarding import commands, parties, procedure
from racereferee.domain.stewarding.names import name_key, signed_for
from racereferee.domain.stewarding.parties import ConflictOfInterestError, Parties
from racereferee.domain.stewarding.sanctions import Place


def decide_request(race: Race, request: commands.Request) -> list[events.Decision]:
    """Decide a request. Only the filer and the crews of the cars that it names are parties."""
    decided = procedure.decide_request(race, request)
    match decided:
        case [events.StatementMade() | events.CaseWithdrawn()]:
            raise _too_new("statement or withdrawal")
        case [events.ProtestFiled(accepted_by=steward) as protest] if steward:
            _require_impartial(
                race, steward, parties.parties_to_case(race, protest), "this protest"
            )
        case [events.RulingMade() as ruling]:
            for sanction in ruling.sanctions:
                if sanction.kind in SINCE_RULES_2:
                    raise _too_new(sanction.kind.replace("_", " "))
            involved = parties.parties_to_new_ruling(race, ruling)
            _require_impartial(race, ruling.stamp.by, involved, ruling.case or "this case")
        case [events.PenaltyRevoked() as revoked]:
            involved = parties.parties_to_ruling(race, revoked.penalty.partition(".")[0])
            _require_impartial(race, revoked.stamp.by, involved, revoked.penalty)
    return decided


def drop_places(places: list[Place]) -> list[Place]:
    """Apply place penalties, last car first. Cars of every class count as places."""
    for car in reversed([car for place in places for car in place if car.places_dropped]):
        index = next(at for at, place in enumerate(places) if any(car is one for one in place))
        places[index] = [one for one in places[index] if one is not car]
        passed = 0
        while index < len(places) and passed < car.places_dropped:
            passed += len(places[index])
            index += 1
        places.insert(index, [car])
    return [place for place in places if place]


def _require_impartial(race: Race, steward: str, involved: Parties, case: str) -> None:
    names = [signed_for(stamp.by) for stamp in involved.filings]
    names += (name for car in involved.cars for name in race.cars[car].crew)
    if name_key(steward) in map(name_key, names):
        raise ConflictOfInterestError(f"{steward} is a party to {case}")


def _too_new(what: str) -> RefusedError:
    return RefusedError(f"this race is under rules version 1, which has no {what}")
