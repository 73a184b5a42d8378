"""The panel's private record and the league's offences, as plain rows."""

from racereferee.answers.races import CaseRow, OffenceRow, PanelCase, VoteRow
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.penalties import PenaltyKind, Sanction
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.panel import Commented, Offence, Voted, standing_votes
from racereferee.domain.stewarding.parties import parties_to_case
from racereferee.domain.stewarding.version_2 import is_party
from racereferee.domain.suggestions import choices
from racereferee.projections.analysis.history import imposed_in_words
from racereferee.replay.log.panel_log import PANEL_TOPICS, panel_stream
from racereferee.replay.log.race_topics import race_in, race_stream
from racereferee.replay.log.store import Store
from racereferee.stewarding.league import League


def panel_case(store: Store, race_id: str, case: str, reader: str | None) -> PanelCase:
    race, league = race_in(list(store.records(race_stream(race_id)))), League(store, race_id)
    if case not in (cases := race.casebook.cases):
        raise BadInputError(f"there is no protest or appeal {case!r}; {choices(cases)}")
    if reader is not None and not league.panel.allow_exceptions:
        stamp = league.with_spellings(Stamp(reader, "", ""), race)
        if is_party(race, stamp, parties_to_case(race, cases[case])):
            raise RefusedError(f"{reader} is a party to {case}, so cannot read the panel's votes")
    said = store.events(panel_stream(race_id), PANEL_TOPICS)
    comments = (one.stamp for one in said if isinstance(one, Commented) and one.case == case)
    return {
        "case": case,
        "quorum": league.panel.quorum,
        "votes": [_vote_row(race, vote) for vote in standing_votes(said, case)],
        "comments": [{"by": one.by, "text": one.reason, "at": one.at} for one in comments],
    }


def with_deadlines(store: Store, race_id: str, cases: list[CaseRow]) -> list[CaseRow]:
    """Say of each open case until when its parties can make a statement."""
    for row in cases:
        row["statements_close"] = None
    if waiting := [row for row in cases if row["finding"] == "open"]:
        filed = race_in(list(store.records(race_stream(race_id)))).casebook.cases
        panel = League(store, race_id).panel
        for row in waiting:
            row["statements_close"] = panel.statements_close(filed[row["id"]]).isoformat()
    return cases


def offence_row(offence: Offence) -> OffenceRow:
    amounts = offence.amounts
    usual = (Sanction(None, PenaltyKind(kind), amount) for kind, amount in amounts.items())
    return {"name": offence.name, "penalties": amounts, "wording": ", ".join(map(str, usual))}


def _vote_row(race: Race, vote: Voted) -> VoteRow:
    people = [one.person for one in vote.sanctions if one.person]
    names = iter(
        people or [race.cars[one.car].driver for one in vote.sanctions if one.car is not None]
    )
    otherwise = "the ruling stands" if vote.uphold else "no penalty"
    return {
        "by": vote.stamp.by,
        "what": imposed_in_words(race, vote.sanctions) or otherwise,
        "reason": vote.stamp.reason,
        "at": vote.stamp.at,
        "driver": next(names, None),
        "penalties": {one.kind.value: one.amount for one in vote.sanctions},
        "uphold": vote.uphold,
    }
