"""A race's casebook as plain rows, with drivers by name."""

from typing import Any

from racereferee.domain.penalties import SERVED_IN_THE_PITS
from racereferee.domain.race.casebook import Case, Penalty, Ruling
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import ProtestFiled
from racereferee.domain.stewarding.parties import parties_to_case
from racereferee.domain.stewarding.version_2 import party_names

Row = dict[str, Any]


def penalty_rows(race: Race) -> list[Row]:
    return [_penalty_row(race, penalty) for penalty in race.casebook.penalties]


def ruling_rows(race: Race) -> list[Row]:
    return [_ruling_row(ruling) for ruling in race.casebook.rulings]


def case_rows(race: Race) -> list[Row]:
    decided = {ruling.case: ruling for ruling in race.casebook.rulings}
    return [_case_row(race, case, decided.get(case.id)) for case in race.casebook.cases.values()]


def _penalty_row(race: Race, penalty: Penalty) -> Row:
    sanction, stamp = penalty.sanction, race.casebook.ruling(penalty.ruling).stamp
    return {
        "id": penalty.id,
        "driver": None if sanction.car is None else race.cars[sanction.car].driver,
        "kind": sanction.kind.value,
        "amount": sanction.amount or None,
        "revoked": bool(penalty.revoked_by),
        "revoked_by": penalty.revoked_by or None,
        "served": penalty.served if sanction.kind in SERVED_IN_THE_PITS else None,
        "ruling": penalty.ruling,
        "wording": str(sanction),
        "by": stamp.by,
        "reason": stamp.reason,
        "person": sanction.person or None,
    }


def _ruling_row(ruling: Ruling) -> Row:
    return {
        "id": ruling.id,
        "finding": ruling.finding.value,
        "case": ruling.case or None,
        "incident": ruling.incident,
        "by": ruling.stamp.by,
        "reason": ruling.stamp.reason,
        "at": ruling.stamp.at or None,
        "frame": ruling.frame,
        "rule": ruling.rule or None,
        "evidence": ruling.evidence or None,
        "replaced_by": ruling.replaced_by or None,
        "exception": ruling.stamp.exception or None,
    }


def _case_row(race: Race, case: Case, ruling: Ruling | None) -> Row:
    protest = case if isinstance(case, ProtestFiled) else None
    withdrawal = race.casebook.withdrawals.get(case.id)
    return {
        "id": case.id,
        "kind": "protest" if protest else "appeal",
        "by": case.stamp.by,
        "reason": case.stamp.reason,
        "received": (protest and protest.received) or case.stamp.at,
        "against": race.cars[case.against].driver
        if isinstance(case, ProtestFiled)
        else case.ruling,
        "incident": protest and protest.incident,
        "lap": protest and protest.lap,
        "links": list(protest.links) if protest else [],
        "accepted_by": (protest and protest.accepted_by) or None,
        "accepted_because": (protest and protest.accepted_because) or None,
        "decided_by": closed.id if (closed := ruling or withdrawal) else None,
        "finding": ruling.finding.value if ruling else "withdrawn" if withdrawal else "open",
        "parties": party_names(race, parties_to_case(race, case)),
        "statements": [
            {"id": one.id, "by": one.stamp.by, "text": one.stamp.reason, "at": one.stamp.at}
            for one in race.casebook.statements_on(case.id)
        ],
    }
