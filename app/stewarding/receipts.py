"""The answer to a decision: its id, and the result before and after."""

from typing import cast

import attrs
from typing_extensions import TypedDict

from racereferee.answers.races import PlaceChange, ResultRow
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.race.steward_events import Decision
from racereferee.domain.scoring.classification import Standing, standings
from racereferee.projections.analysis.history import described, place_changes
from racereferee.races.reports import standing_json
from racereferee.replay.log.links import Record
from racereferee.replay.log.race_topics import RACE_TOPICS, race_in


@attrs.frozen(kw_only=True)
class Receipt:
    """A decision in words, with the classification before and after it."""

    id: str | None
    """None for a preview, which records nothing."""
    version: int
    what: str
    before: tuple[Standing, ...]
    after: tuple[Standing, ...]


class ReceiptRow(TypedDict):
    """A decision in words, with the classification before and after. A preview has no id."""

    id: str | None
    version: int
    what: str
    changes: list[PlaceChange]
    before: list[ResultRow]
    after: list[ResultRow]


def receipt_row(receipt: Receipt) -> ReceiptRow:
    return {
        "id": receipt.id,
        "version": receipt.version,
        "what": receipt.what,
        "changes": cast(list[PlaceChange], place_changes(receipt.before, receipt.after)),
        "before": list(map(standing_json, receipt.before)),
        "after": list(map(standing_json, receipt.after)),
    }


def receipt_for(race: Race, decision: Decision, version: int) -> Receipt:
    after = evolve(race, decision)
    return Receipt(
        id=decision.id,
        version=version,
        what=described(after, decision),
        before=tuple(standings(race)),
        after=tuple(standings(after)),
    )


def first_receipt(records: list[Record], race: Race, request: str) -> Receipt:
    """Return the receipt that a repeated request was given the first time."""
    decision = next(one for one in race.casebook.decisions if one.stamp.request == request)
    topic, _ = RACE_TOPICS.encode(decision)
    version = next(
        record.version
        for record in records
        if record.topic == topic and RACE_TOPICS.decode(topic, record.body) == decision
    )
    return receipt_for(race_in(records[: version - 1]), decision, version)
