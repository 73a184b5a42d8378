"""Turns the engine's observations into the claims that a race records."""

from collections.abc import Callable

from racereferee.domain.errors import RefusedError
from racereferee.domain.observations import (
    NO_CAR,
    Failure,
    Feat,
    LapMark,
    Observation,
    OrderKind,
    Retirement,
    Seen,
)
from racereferee.domain.race import events
from racereferee.domain.race.incidents import INCIDENT_KINDS, incident_events
from racereferee.domain.race.lifecycle import REACHED_BY_DRIVING, Phase, require_move
from racereferee.domain.race.race_control import ladder_for
from racereferee.domain.race.state import Race, Status
from racereferee.domain.setup.damage import Tier

_PHASES = {
    Seen.RACE_STARTED: Phase.RACING,
    Seen.FINAL_LAP: Phase.FINAL_LAP,
    Seen.RACE_FINISHED: Phase.FINISHED,
}


def _at(seen: Observation) -> tuple[int, int, int]:
    return seen.frame, seen.car, seen.lap


def _lap(seen: Observation) -> events.LapCompleted:
    return events.LapCompleted(
        *_at(seen),
        lap_ms=seen.amount,
        elapsed_ms=seen.time_ms,
        contact=bool(seen.detail & LapMark.CONTACT),
        wall_hit=bool(seen.detail & LapMark.WALL_HIT),
        excursion=bool(seen.detail & LapMark.EXCURSION),
        recovery=bool(seen.detail & LapMark.RECOVERY),
        pit_lane=bool(seen.detail & LapMark.PIT_LANE),
    )


def _damage(seen: Observation) -> events.CarDamaged:
    failures = tuple(failure.name.lower() for failure in Failure if seen.detail & failure)
    return events.CarDamaged(*_at(seen), Tier(seen.subject), failures)


def _feat(seen: Observation) -> events.FeatDone:
    other_car = None if seen.subject == NO_CAR else seen.subject
    return events.FeatDone(*_at(seen), Feat(seen.detail), seen.amount, other_car, seen.time_ms)


_CLAIMS: dict[Seen, Callable[[Observation], events.Claim]] = {
    Seen.WEATHER_CHANGED: lambda o: events.WeatherChanged(o.frame, o.subject),
    Seen.SECTOR: lambda o: events.SectorCompleted(*_at(o), o.subject, o.amount, o.time_ms),
    Seen.LAP: _lap,
    Seen.LAP_VOIDED: lambda o: events.LapVoided(*_at(o)),
    Seen.LAP_TAKEN_BACK: lambda o: events.LapTakenBack(*_at(o)),
    Seen.CAR_RETIRED: lambda o: events.CarRetired(*_at(o), Retirement(o.detail).name.lower()),
    Seen.SPEED_TRAP: lambda o: events.SpeedTrapPassed(*_at(o), o.subject, o.amount),
    Seen.PIT_ENTERED: lambda o: events.PitEntered(*_at(o), o.time_ms),
    Seen.PIT_STEP: lambda o: events.PitStepTimed(*_at(o), o.subject, bool(o.detail), o.amount),
    Seen.PIT_STOP: lambda o: events.PitStopMade(*_at(o), o.amount, bool(o.detail)),
    Seen.PIT_LEFT: lambda o: events.PitLeft(*_at(o), o.time_ms),
    Seen.PENALTY_SERVED: lambda o: events.PenaltyServed(*_at(o), OrderKind(o.detail)),
    Seen.DAMAGED: _damage,
    Seen.RECOVERED: lambda o: events.CarRecovered(*_at(o), o.along_m),
    Seen.FEAT: _feat,
}


def claims_from(race: Race, seen: Observation) -> list[events.Claim]:
    if claim_of := _CLAIMS.get(seen.kind):
        return [claim_of(seen)]
    if seen.kind is Seen.CAR_FINISHED:
        finished = events.CarFinished(*_at(seen), seen.time_ms)
        return [finished, *_with_penalty(race, _missed_stops(race, seen))]
    if seen.kind in INCIDENT_KINDS:
        return _with_penalty(race, incident_events(race.incidents, seen))
    require_move(race.phase, _PHASES[seen.kind])
    return [events.PhaseReached(seen.frame, _PHASES[seen.kind])]


def _missed_stops(race: Race, finish: Observation) -> list[events.Claim]:
    """Note any mandatory stops that a car missed. A red flag excuses them."""
    missed = race.mode.ruleset.pit.mandatory_stops - race.cars[finish.car].stops
    if missed <= 0 or race.red_flagged:
        return []
    number, kind = len(race.incidents) + 1, events.IncidentKind.MISSED_STOP
    where = (finish.time_ms, finish.along_m)
    return [events.IncidentNoted(*_at(finish), number, kind, None, *where, missed)]


def _with_penalty(race: Race, claims: list[events.Claim]) -> list[events.Claim]:
    """Follow a new incident with the automatic penalty that its ladder gives."""
    noted = claims[0] if claims else None
    if not isinstance(noted, events.IncidentNoted):
        return claims
    ladder = ladder_for(race.mode, noted.kind)
    if not (ladder and ladder.rungs and race.cars[noted.car].status is Status.RUNNING):
        return claims
    count = 1 + sum(i.noted.kind is noted.kind and i.noted.car == noted.car for i in race.incidents)
    if (rung := ladder.rung_for(count)) is None:
        return claims
    offence = (noted.frame, noted.car, noted.lap, noted.incident, noted.kind, count)
    return [noted, events.PenaltyIncurred(*offence, rung.kind, rung.amount)]


def require_possible(race: Race, claim: events.Claim) -> None:
    """Refuse a claim that no driving could give. Only a replay shows that a claim is true."""
    require_driving(race)
    if isinstance(claim, events.CarClaim):
        require_car(race, claim.car)
    match claim:
        case events.PhaseReached():
            require_move(race.phase, claim.phase)
            if claim.phase not in REACHED_BY_DRIVING:
                raise RefusedError(f"driving cannot bring a race to {claim.phase}")
        case events.IncidentNoted():
            if claim.other_car is not None:
                require_car(race, claim.other_car)
            if claim.incident != len(race.incidents) + 1:
                raise RefusedError(f"incident {len(race.incidents) + 1} is missing")
        case events.FeatDone() if claim.other_car is not None:
            require_car(race, claim.other_car)
        case events.IncidentProlonged() | events.PenaltyIncurred():
            if not 1 <= claim.incident <= len(race.incidents):
                raise RefusedError(f"there is no incident {claim.incident}")


def require_driving(race: Race) -> None:
    if not race.driving:
        raise RefusedError(f"nobody is driving: the race is in {race.phase}")


def require_car(race: Race, car: int) -> None:
    if not 0 <= car < len(race.cars):
        raise RefusedError(f"there is no car {car}; cars are 0 to {len(race.cars) - 1}")
