"""The answer to a decision: its id, and the result before and after."""

import attrs

from racereferee.domain.race.state import Race, evolve
from racereferee.domain.race.steward_events import Decision
from racereferee.domain.scoring.classification import Standing, standings
from racereferee.projections.analysis.history import described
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
