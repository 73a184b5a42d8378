"""The stewards' procedure: who may file, rule, revoke and finalise, and when."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.race import steward_events as events
from racereferee.domain.race.casebook import Case, Casebook
from racereferee.domain.race.lifecycle import Phase, require_move
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Finding
from racereferee.domain.stewarding import commands
from racereferee.domain.stewarding.sanctions import (
    require_applicable,
    require_incident,
    require_lap,
)
from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.validation import MAX_TEXT_LENGTH

MAX_PROSE_LENGTH = 4000
MAX_LINKS = 20
_ENTERED_BY = ", entered by "


def decide_request(race: Race, request: commands.Request) -> list[events.Decision]:
    """Decide a request under rules version 1. A repeated request gives no events."""
    if _is_repeat(race.casebook, request):
        return []
    _require_text("who decides or files (--by)", request.stamp.by, MAX_TEXT_LENGTH)
    _require_text("the reason (--reason)", request.stamp.reason, MAX_PROSE_LENGTH)
    _require_short("a request id", request.stamp.request, MAX_TEXT_LENGTH)
    moment(request.stamp.at)
    if race.voided:
        raise RefusedError("the race was voided, so nothing more can be decided in it")
    if isinstance(request, commands.Void):
        require_not_driving(race)
        return [events.RaceVoided("void", request.stamp)]
    if race.phase not in (Phase.OFFICIATING, Phase.RESULTS):
        raise RefusedError(f"the stewards sit from Officiating on, and the race is in {race.phase}")
    match request:
        case commands.FileProtest():
            return [_protest(race, request)]
        case commands.FileAppeal():
            return [_appeal(race.casebook, request)]
        case commands.Rule():
            return [_ruling(race, request)]
        case commands.Revoke():
            return [_revocation(race, request)]
    if race.phase is Phase.RESULTS:
        raise RefusedError("the results are already final")
    require_move(race.phase, Phase.RESULTS)
    require_no_open_protest(race)
    return [events.ResultsFinalized("final", request.stamp)]


def require_no_open_protest(race: Race) -> None:
    if waiting := [c.id for c in race.casebook.open_cases if isinstance(c, events.ProtestFiled)]:
        raise RefusedError(
            f"results cannot become final while a protest is open; rule on {', '.join(waiting)}"
        )


def require_not_driving(race: Race) -> None:
    if race.driving:
        raise RefusedError(f"the race is still being driven: it is in {race.phase}")


def moment(text: str) -> datetime:
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        parsed = None
    if parsed is None or parsed.tzinfo is None:
        raise BadInputError(f"{text[:80]!r} is not a time such as 2030-05-17T21:30:00+02:00")
    return parsed


def car_named(race: Race, driver: str) -> int:
    """Return the grid index of the car that `driver` names.

    An exact name comes first. Then comes the only driver or co-driver whose name differs only in
    case or spacing, and then a car number such as `#7`.
    """
    names = [car.driver for car in race.cars]
    if driver in names:
        return names.index(driver)
    alike = [at for at, car in enumerate(race.cars) if name_key(driver) in map(name_key, car.crew)]
    if len(alike) == 1:
        return alike[0]
    if not alike and (number := re.fullmatch(r"#([0-9]{1,20})", driver.strip())):
        return _car_numbered(race, int(number[1]))
    raise BadInputError(f"no driver is named {driver!r}; {did_you_mean(driver, names)}")


def _car_numbered(race: Race, number: int) -> int:
    found = [at for at, car in enumerate(race.cars) if car.number == number]
    if len(found) > 1:
        drivers = " or ".join(race.cars[at].driver for at in found)
        raise BadInputError(f"#{number} could be {drivers}; give the driver's name")
    if not found:
        numbers = sorted({car.number for car in race.cars if car.number is not None})
        hint = _choices(f"#{one}" for one in numbers) if numbers else "this race has no car numbers"
        raise BadInputError(f"no car has the number {number}; {hint}")
    return found[0]


def entered_for(filer: str, steward: str) -> str:
    """Return the signature for a case that a steward enters for someone else."""
    return f"{filer.strip()}{_ENTERED_BY}{steward}"


def name_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'").split())


def _is_repeat(casebook: Casebook, request: commands.Request) -> bool:
    stamp = request.stamp
    for earlier in casebook.decisions if stamp.request else ():
        if earlier.stamp.request == stamp.request:
            kind = commands.STEWARD_COMMANDS[type(earlier)]
            asked = attrs.asdict(request, recurse=False)
            asked["stamp"] = attrs.evolve(stamp, at=earlier.stamp.at)
            # What was last shown is looked up anew for a retry, and may have changed.
            asked.pop("evidence", None)
            if kind is type(request) and all(getattr(earlier, k) == v for k, v in asked.items()):
                return True
            raise RefusedError(
                f"the request id {stamp.request!r} was used for {earlier.id}, which asked for "
                "something else; give each command an id of its own"
            )
    return False


def _protest(race: Race, protest: commands.FileProtest) -> events.ProtestFiled:
    if not 0 <= protest.against < len(race.cars):
        raise RefusedError(f"there is no car {protest.against}")
    if (protest.incident is None) == (protest.lap is None):
        raise BadInputError("a protest names an incident or a lap: give --incident or --lap")
    if protest.lap is not None:
        require_lap(protest.lap, max(len(car.laps) for car in race.cars) + 1, "the race")
    if protest.incident is not None:
        cars = require_incident(race, protest.incident).cars
        if protest.against not in cars:
            raise RefusedError(
                f"{race.cars[protest.against].driver} was not in incident {protest.incident}, "
                f"which involved {' and '.join(race.cars[car].driver for car in cars)}; "
                "to protest another driver, name the lap"
            )
    if len(protest.links) > MAX_LINKS:
        raise BadInputError(f"a protest can carry at most {MAX_LINKS} links")
    for link in protest.links:
        _require_text("a link", link, MAX_PROSE_LENGTH)
    number = _next_number(race.casebook, events.ProtestFiled)
    filed = events.ProtestFiled(f"P{number}", **attrs.asdict(protest, recurse=False))
    late = _lateness(race, moment(protest.received or protest.stamp.at))
    if protest.accepted_by or protest.accepted_because:
        _require_text("the steward who accepts it", protest.accepted_by, MAX_TEXT_LENGTH)
        _require_text("the reason for accepting it", protest.accepted_because, MAX_PROSE_LENGTH)
        _require_impartial(protest.accepted_by, _parties(race, filed), "this protest")
    elif late:
        raise RefusedError(
            f"the protest is late: {late}. A steward can accept it, with --accepted-by NAME "
            "and --accepted-because TEXT"
        )
    return filed


def _lateness(race: Race, received: datetime) -> str | None:
    if race.phase is Phase.RESULTS:
        return "the results are final"
    hours, opened = race.mode.ruleset.regulations.protest_window_hours, race.officiating_since
    if received - moment(opened) > timedelta(hours=hours):
        return f"it came at {received.isoformat()}, and the window was {hours} hours from {opened}"
    return None


def _appeal(casebook: Casebook, appeal: commands.FileAppeal) -> events.AppealFiled:
    rulings = {ruling.id: ruling for ruling in casebook.rulings}
    if (ruling := rulings.get(appeal.ruling)) is None:
        raise BadInputError(f"there is no ruling {appeal.ruling!r}; {_choices(rulings)}")
    if ruling.replaced_by:
        raise RefusedError(f"{ruling.id} was replaced on appeal; appeal {ruling.replaced_by}")
    upheld = casebook.cases.get(ruling.case)
    if ruling.finding is Finding.UPHELD and isinstance(upheld, events.AppealFiled):
        raise RefusedError(f"{ruling.id} only upheld {upheld.ruling}; appeal that one")
    imposed = casebook.penalties_named(ruling.id)
    if imposed and all(penalty.revoked_by for penalty in imposed):
        raise RefusedError(f"{ruling.id} was revoked, so there is nothing left to appeal")
    for case in casebook.open_cases:
        if isinstance(case, events.AppealFiled) and case.ruling == ruling.id:
            raise RefusedError(f"{ruling.id} is already under appeal, in {case.id}")
    number = _next_number(casebook, events.AppealFiled)
    return events.AppealFiled(f"A{number}", appeal.stamp, ruling.id)


def _ruling(race: Race, rule: commands.Rule) -> events.RulingMade:
    case = _open_case(race.casebook, rule.case) if rule.case else None
    _require_short("the rule", rule.rule, MAX_TEXT_LENGTH)
    _require_short("the evidence's digest", rule.evidence, MAX_TEXT_LENGTH)
    if case is None:
        _require_provisional(race, rule.review)
        if not rule.sanctions:
            raise BadInputError("name a penalty, such as --time 5")
    if rule.uphold and (rule.sanctions or not isinstance(case, events.AppealFiled)):
        raise BadInputError("only a ruling under appeal can be upheld, and with no new penalty")
    require_applicable(race, rule.sanctions)
    parties = _drivers(race, [sanction.car for sanction in rule.sanctions], rule.incident)
    parties += _parties(race, case) if case else []
    _require_impartial(rule.stamp.by, parties, rule.case or "this case")
    fields = attrs.asdict(rule, recurse=False)
    finding = _finding(race.casebook, rule, case)
    return events.RulingMade(race.casebook.next_ruling_id, **fields, finding=finding)


def _finding(casebook: Casebook, rule: commands.Rule, case: Case | None) -> Finding:
    if not isinstance(case, events.AppealFiled):
        return Finding.PENALTY if rule.sanctions else Finding.NO_ACTION
    before = [penalty.sanction for penalty in casebook.in_force if penalty.ruling == case.ruling]
    if rule.uphold or Counter(before) == Counter(rule.sanctions):
        return Finding.UPHELD
    return Finding.CHANGED if rule.sanctions else Finding.LIFTED


def _open_case(casebook: Casebook, case_id: str) -> Case:
    for ruling in casebook.rulings:
        if ruling.case == case_id:
            raise RefusedError(
                f"{case_id} was already decided, by {ruling.id}; that can be appealed"
            )
    if case_id not in casebook.cases:
        waiting = _choices(case.id for case in casebook.open_cases)
        raise BadInputError(f"there is no open protest or appeal {case_id!r}; {waiting}")
    return casebook.cases[case_id]


def _revocation(race: Race, revoke: commands.Revoke) -> events.PenaltyRevoked:
    casebook = race.casebook
    named = casebook.penalties_named(revoke.penalty)
    if not named:
        standing = _choices(penalty.id for penalty in casebook.in_force)
        raise BadInputError(f"there is no penalty {revoke.penalty!r}; {standing}")
    if all(penalty.revoked_by for penalty in named):
        raise RefusedError(f"{revoke.penalty} was already revoked, by {named[-1].revoked_by}")
    _require_provisional(race, revoke.review)
    _require_impartial(revoke.stamp.by, _parties_to_ruling(race, named[0].ruling), revoke.penalty)
    number = _next_number(casebook, events.PenaltyRevoked)
    return events.PenaltyRevoked(f"V{number}", revoke.stamp, revoke.penalty, revoke.review)


def _filer(case: Case) -> str:
    """Return who filed a case. A steward who only entered it is no party to it."""
    return case.stamp.by.partition(_ENTERED_BY)[0]


def _parties(race: Race, case: Case) -> list[str]:
    if isinstance(case, events.AppealFiled):
        return [_filer(case), *_parties_to_ruling(race, case.ruling)]
    return [_filer(case), *_drivers(race, [case.against], case.incident)]


def _parties_to_ruling(race: Race, ruling_id: str) -> list[str]:
    casebook, parties = race.casebook, list[str]()
    cases = casebook.cases
    while True:
        ruling = casebook.ruling(ruling_id)
        cars = [penalty.sanction.car for penalty in casebook.penalties_named(ruling_id)]
        parties += _drivers(race, cars, ruling.incident)
        case = cases.get(ruling.case)
        if not isinstance(case, events.AppealFiled):
            return parties + (_parties(race, case) if case else [])
        parties.append(_filer(case))
        ruling_id = case.ruling


def _drivers(race: Race, cars: list[int | None], incident: int | None) -> list[str]:
    involved = () if incident is None else require_incident(race, incident).cars
    return [name for car in (*cars, *involved) if car is not None for name in race.cars[car].crew]


def _require_impartial(steward: str, parties: Iterable[str], case: str) -> None:
    if name_key(steward) in map(name_key, parties):
        raise RefusedError(f"{steward} is a party to {case}, so another steward must decide it")


def _require_provisional(race: Race, review: bool) -> None:
    if race.phase is Phase.RESULTS and not review:
        raise RefusedError(
            "the results are final, so only an appeal or a stewards' review (--review) changes them"
        )


def _require_text(what: str, text: str, longest: int) -> None:
    if not text.strip():
        raise BadInputError(f"{what} must not be empty")
    _require_short(what, text, longest)


def _require_short(what: str, text: str, longest: int) -> None:
    if len(text) > longest:
        raise BadInputError(f"{what} can have at most {longest} characters, not {len(text)}")


def _next_number(casebook: Casebook, kind: type[events.Decision]) -> int:
    return 1 + sum(isinstance(decision, kind) for decision in casebook.decisions)


def _choices(ids: Iterable[str]) -> str:
    listed = ", ".join(ids)
    return f"choose from {listed}" if listed else "there are none"
