"""Aborts an unfinished race, whether or not its recorder is still running."""

from racereferee.domain.decisions.race import CloseTape, MoveTo, decide, race_from
from racereferee.domain.errors import RefusedError
from racereferee.domain.race.events import Event
from racereferee.domain.race.lifecycle import DRIVING, Phase
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.validation import require_valid
from racereferee.replay.clock import now
from racereferee.replay.log.blocks import tape_end
from racereferee.replay.log.links import linked
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events, race_stream, tape_stream
from racereferee.replay.log.store import Store

_ON_TRACK = DRIVING | {Phase.FINISHED}
_OVER = (Phase.OFFICIATING, Phase.RESULTS, Phase.ABORTED)


def require_unfinished(race: Race, race_id: str) -> None:
    """Raise `RefusedError` unless the race stopped while its cars were on track."""
    if race.phase not in _ON_TRACK:
        raise RefusedError(f"{race_id} was not interrupted on track: it is in {race.phase}")


def abort_race(store: Store, race_id: str, by: str, reason: str) -> int:
    """Abort a race and return its version. A race that is already aborted is left as it is."""
    move = MoveTo(Phase.ABORTED, now(), by, reason)
    require_valid(move, "the abort")
    stream, tape = race_stream(race_id), tape_stream(race_id)
    last_block = store.last(tape)
    records = list(store.records(stream))
    race = race_from(race_events(records))
    if race.phase is Phase.ABORTED:
        return len(records)
    if race.phase in _OVER:
        raise RefusedError(f"{race_id} has ended; `referee void` strikes out a result")
    events: list[Event] = []
    if race.level.can_replay and race.phase in _ON_TRACK and race.tape is None:
        events += decide(race, CloseTape(*tape_end(last_block), last_block.link))
        race = evolve(race, events[-1])
    events += decide(race, move)
    closing = linked(records[-1], map(RACE_TOPICS.encode, events))
    store.append({stream: closing}, unchanged={tape: last_block})
    return len(records) + len(events)
