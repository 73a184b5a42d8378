"""Filing and deciding. Each decision is signed with the name on the caller's token."""

from functools import partial
from typing import Any

from fastapi import Request

from racereferee.answers.anticheat import Audit, ReviewedFlag
from racereferee.answers.dockets import Docket, OwnDocket
from racereferee.answers.races import OffenceRow, OpenCase, PanelCase, Recorded, Rereading
from racereferee.api.tokens import Holder, Role
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.penalties import PERSONAL, SINCE_RULES_2, PenaltyKind, has_amount
from racereferee.domain.stewarding.names import entered_for
from racereferee.replay.log.store import Store
from racereferee.service import bodies
from racereferee.service.answers import Json, PenaltyKindRow
from racereferee.service.context import REPLAYS, Caller, RaceId, RaceStewards, Served
from racereferee.service.guard import require_role, router_for
from racereferee.stewarding.docket import docket, own_docket
from racereferee.stewarding.receipts import ReceiptRow, receipt_row

public = router_for(None, "stewarding")
drivers = router_for(Role.DRIVER, "stewarding")
stewards = router_for(Role.STEWARD, "stewarding")


@public.get("/penalty-kinds")
def penalty_kinds() -> Json[list[PenaltyKindRow]]:
    return [
        {
            "kind": kind,
            "has_amount": has_amount(kind),
            "is_time": kind.is_time,
            "personal": kind in PERSONAL,
            "since_rules_version": 2 if kind in SINCE_RULES_2 else 1,
        }
        for kind in PenaltyKind
    ]


@public.get("/races/{race}/docket")
def race_docket(request: Request, served: Served, race: RaceId) -> Json[Docket]:
    """Give the protest window, the quorum and the rulings, and the caller's part in each case."""
    holder = request.state.holder
    with Store(served.referee.store) as store:
        return docket(store, race, served.race(store, race), holder and holder.name)


@drivers.get("/me/docket")
def my_docket(served: Served, caller: Caller) -> Json[OwnDocket]:
    """List the caller's cases and penalties, and the races that they can still protest."""
    with Store(served.referee.store) as store:
        return own_docket(store, caller.name, partial(served.race, store))


@public.get("/open-cases")
def open_cases(served: Served) -> Json[list[OpenCase]]:
    """List the protests and appeals that wait for a ruling, in all races, oldest first."""
    return served.referee.open_cases()


@drivers.post("/races/{race}/protests")
def file_protest(stewards: RaceStewards, caller: Caller, body: bodies.Protest) -> Json[ReceiptRow]:
    if body.received or body.accepted_because:
        require_role(caller, Role.STEWARD, "dating a protest, or accepting a late one,")
    receipt = stewards.protest(
        body.against,
        by=_filer(caller, body.on_behalf_of),
        accepted_by=caller.name if body.accepted_because else "",
        **body.model_dump(exclude={"against", "on_behalf_of"}),
    )
    return receipt_row(receipt)


@drivers.post("/races/{race}/appeals")
def file_appeal(stewards: RaceStewards, caller: Caller, body: bodies.Appeal) -> Json[ReceiptRow]:
    by = _filer(caller, body.on_behalf_of)
    return receipt_row(stewards.appeal(by=by, **body.model_dump(exclude={"on_behalf_of"})))


@drivers.post("/races/{race}/statements")
def statement(stewards: RaceStewards, caller: Caller, body: bodies.OnCase) -> Json[ReceiptRow]:
    by = _filer(caller, body.on_behalf_of)
    return receipt_row(stewards.statement(by=by, **body.model_dump(exclude={"on_behalf_of"})))


@drivers.post("/races/{race}/withdrawals")
def withdraw(stewards: RaceStewards, caller: Caller, body: bodies.OnCase) -> Json[ReceiptRow]:
    by = _filer(caller, body.on_behalf_of)
    return receipt_row(stewards.withdraw(by=by, **body.model_dump(exclude={"on_behalf_of"})))


@stewards.post("/races/{race}/rulings")
def rule(stewards: RaceStewards, caller: Caller, body: bodies.Ruling) -> Json[ReceiptRow]:
    """Decide a protest or an appeal, or with no `case` give a penalty that nobody asked for."""
    if body.case:
        return receipt_row(stewards.rule(body.case, uphold=body.uphold, **_proposed(caller, body)))
    if body.uphold:
        raise BadInputError("only a ruling under appeal can be upheld; name the appeal as `case`")
    own = body.model_dump(include={"incident", "review"})
    return receipt_row(stewards.penalty(**own, **_proposed(caller, body)))


@stewards.post("/races/{race}/votes")
def vote(stewards: RaceStewards, caller: Caller, body: bodies.Ruling) -> Json[ReceiptRow]:
    """Vote on a case in private. The answer's id is the ruling's, once a quorum agrees."""
    return receipt_row(stewards.vote(body.case, uphold=body.uphold, **_proposed(caller, body)))


@stewards.post("/races/{race}/comments")
def comment(stewards: RaceStewards, caller: Caller, body: bodies.Comment) -> Json[ReceiptRow]:
    """Say something about a case that only stewards can read."""
    return receipt_row(stewards.comment(by=caller.name, **body.model_dump()))


@stewards.get("/races/{race}/panel/{case}")
def panel(stewards: RaceStewards, caller: Caller, case: bodies.Name) -> Json[PanelCase]:
    """Show a case's votes and comments. A steward who is a party to it is refused."""
    return stewards.panel(case, reader=caller.name)


@public.get("/races/{race}/offences")
def offences(stewards: RaceStewards) -> Json[list[OffenceRow]]:
    return stewards.offences()


@stewards.post("/races/{race}/revocations")
def revoke(stewards: RaceStewards, caller: Caller, body: bodies.Revocation) -> Json[ReceiptRow]:
    return receipt_row(stewards.revoke(body.penalty, review=body.review, **_signed(caller, body)))


@stewards.post("/races/{race}/finalize")
def finalize(stewards: RaceStewards, caller: Caller, body: bodies.Decision) -> Json[ReceiptRow]:
    return receipt_row(stewards.finalize(by=caller.name, **body.model_dump()))


@stewards.post("/races/{race}/void")
def void(stewards: RaceStewards, caller: Caller, body: bodies.Previewable) -> Json[ReceiptRow]:
    return receipt_row(stewards.void(**_signed(caller, body)))


@stewards.post("/races/{race}/reread", dependencies=REPLAYS)
def reread(
    served: Served, race: RaceId, caller: Caller, body: bodies.Reread | None = None
) -> Json[Rereading]:
    """Read the race's result file with today's reader, and record any correction."""
    return served.referee.reread(race, by=caller.name, **(body.model_dump() if body else {}))


@stewards.post("/races/{race}/abort")
def abort(served: Served, race: RaceId, caller: Caller, body: bodies.Reasoned) -> Json[Recorded]:
    """End an unfinished race with no result, such as one whose lobby was lost."""
    if (lobby := served.lobbies.find(race)) and not lobby.over:
        raise RefusedError(f"{race} is running in its lobby; abort it there")
    return {"id": race, "version": served.referee.abort(race, by=caller.name, reason=body.reason)}


@stewards.get("/races/{race}/flags", dependencies=REPLAYS)
def flags(served: Served, race: RaceId) -> Json[Audit]:
    """Audit the race. It records nothing."""
    return served.referee.auditor.audit([race], workers=1)


@stewards.post("/races/{race}/flag-reviews", dependencies=REPLAYS)
def review_flag(
    served: Served, race: RaceId, caller: Caller, body: bodies.FlagReview
) -> Json[ReviewedFlag]:
    return served.referee.auditor.review(race, by=caller.name, **body.model_dump())


def _filer(caller: Holder, on_behalf_of: str) -> str:
    if not on_behalf_of.strip():
        return caller.name
    require_role(caller, Role.STEWARD, "filing for someone else")
    return entered_for(on_behalf_of, caller.name)


def _proposed(caller: Holder, body: bodies.Ruling) -> dict[str, Any]:
    penalties = {kind.value: amount for kind, amount in body.penalties.items()}
    given = body.model_dump(include={"driver", "offence", "rule", "evidence"})
    return {"penalties": penalties, **given, **_signed(caller, body)}


def _signed(caller: Holder, body: bodies.Previewable) -> dict[str, Any]:
    """Return the arguments that every decision takes. A preview needs no reason."""
    reason = body.reason or ("(preview)" if body.preview else "")
    return {"by": caller.name, "reason": reason, "preview": body.preview, "request": body.request}
