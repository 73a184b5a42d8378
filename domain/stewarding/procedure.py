"""The procedure that all rules versions share: what can be filed and decided, and when."""

from collections import Counter
from datetime import datetime, timedelta

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.race import steward_events as events
from racereferee.domain.race.casebook import Case, Casebook
from racereferee.domain.race.lifecycle import Phase, require_move
from racereferee.domain.race.state import Race, Status
from racereferee.domain.race.steward_events import Finding
from racereferee.domain.stewarding import commands
from racereferee.domain.stewarding.sanctions import (
    require_applicable,
    require_incident,
    require_lap,
)
from racereferee.domain.suggestions import choices
from racereferee.domain.validation import MAX_TEXT_LENGTH

MAX_PROSE_LENGTH = 4000
MAX_LINKS = 20


def decide_request(race: Race, request: commands.Request) -> list[events.Decision]:
    """Decide a request, whoever makes it. A repeated request gives no events."""
    if _is_repeat(race.casebook, request):
        return []
    require_signed(request.stamp)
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
        case commands.MakeStatement():
            number = _next_number(race.casebook, events.StatementMade)
            case = open_case(race.casebook, request.case)
            return [events.StatementMade(f"S{number}", request.stamp, case.id)]
        case commands.Withdraw():
            number = _next_number(race.casebook, events.CaseWithdrawn)
            case = open_case(race.casebook, request.case)
            return [events.CaseWithdrawn(f"W{number}", request.stamp, case.id)]
    if race.phase is Phase.RESULTS:
        raise RefusedError("the results are already final")
    require_move(race.phase, Phase.RESULTS)
    require_no_open_protest(race)
    return [events.ResultsFinalized("final", request.stamp)]


def require_signed(stamp: events.Stamp) -> None:
    longest_by = MAX_TEXT_LENGTH * (1 + len(stamp.names))
    _require_text("who decides or files (--by)", stamp.by, longest_by)
    _require_text("the reason (--reason)", stamp.reason, MAX_PROSE_LENGTH)
    _require_short("a request id", stamp.request, MAX_TEXT_LENGTH)
    moment(stamp.at)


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


def _is_repeat(casebook: Casebook, request: commands.Request) -> bool:
    stamp = request.stamp
    for earlier in casebook.decisions if stamp.request else ():
        if earlier.stamp.request == stamp.request:
            kind = commands.STEWARD_COMMANDS[type(earlier)]
            asked = attrs.asdict(request, recurse=False)
            # What the sender does not give is looked up anew for a retry, and may have changed.
            asked["stamp"] = attrs.evolve(earlier.stamp, by=stamp.by, reason=stamp.reason)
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
        _require_lap_begun(race, protest.lap)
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
    elif late:
        raise RefusedError(
            f"the protest is late: {late}. A steward can accept it, with --accepted-by NAME "
            "and --accepted-because TEXT"
        )
    return filed


def _require_lap_begun(race: Race, lap: int) -> None:
    """Refuse a lap that no car began. Rules version 1 also takes the lap after the flag."""
    completed = max(len(car.laps) for car in race.cars)
    if race.registration.rules_version == 1 and lap == completed + 1:
        return
    flag_fell = any(car.status is Status.FINISHED for car in race.cars)
    require_lap(lap, completed + (not flag_fell), "the race")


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
        raise BadInputError(f"there is no ruling {appeal.ruling!r}; {choices(rulings)}")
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
    case = open_case(race.casebook, rule.case) if rule.case else None
    _require_short("the rule", rule.rule, MAX_TEXT_LENGTH)
    _require_short("the evidence's digest", rule.evidence, MAX_TEXT_LENGTH)
    if case is None:
        _require_provisional(race, rule.review)
        if not rule.sanctions:
            raise BadInputError("name a penalty, such as --time 5")
    if rule.uphold and (rule.sanctions or not isinstance(case, events.AppealFiled)):
        raise BadInputError("only a ruling under appeal can be upheld, and with no new penalty")
    require_applicable(race, rule.sanctions)
    if rule.incident is not None:
        require_incident(race, rule.incident)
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


def open_case(casebook: Casebook, case_id: str) -> Case:
    """Return a case that still waits for a ruling, or say why it does not."""
    if case_id in casebook.withdrawals:
        raise RefusedError(f"{case_id} was withdrawn")
    for ruling in casebook.rulings:
        if ruling.case == case_id:
            raise RefusedError(
                f"{case_id} was already decided, by {ruling.id}; that can be appealed"
            )
    if case_id not in casebook.cases:
        waiting = choices(case.id for case in casebook.open_cases)
        raise BadInputError(f"there is no open protest or appeal {case_id!r}; {waiting}")
    return casebook.cases[case_id]


def _revocation(race: Race, revoke: commands.Revoke) -> events.PenaltyRevoked:
    casebook = race.casebook
    named = casebook.penalties_named(revoke.penalty)
    if not named:
        standing = choices(penalty.id for penalty in casebook.in_force)
        raise BadInputError(f"there is no penalty {revoke.penalty!r}; {standing}")
    if all(penalty.revoked_by for penalty in named):
        raise RefusedError(f"{revoke.penalty} was already revoked, by {named[-1].revoked_by}")
    _require_provisional(race, revoke.review)
    number = _next_number(casebook, events.PenaltyRevoked)
    return events.PenaltyRevoked(f"V{number}", revoke.stamp, revoke.penalty, revoke.review)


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
