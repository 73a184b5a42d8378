"""The stream of an imported race's source. The race's own stream names its last link."""

from collections.abc import Callable, Iterable

from racereferee.domain.race.source import (
    FilePart,
    PlayersNamed,
    SourceEvent,
    keeping,
    with_players,
)
from racereferee.domain.race.state import Race
from racereferee.domain.race.timesheet import TimedCar
from racereferee.replay.log.codec import Topics
from racereferee.replay.log.links import START, Record, TamperedError, linked

_PLAYERS_NAMED = "source.players-named.v1"
SOURCE_TOPICS: Topics[SourceEvent] = Topics(
    {"source.file-part.v1": FilePart, _PLAYERS_NAMED: PlayersNamed}
)


def source_stream(race_id: str) -> str:
    return f"source/{race_id}"


def source_records(events: Iterable[SourceEvent], last: Record = START) -> list[Record]:
    """Return the records that continue a source after `last`."""
    return list(linked(last, map(SOURCE_TOPICS.encode, events)))


def head_naming(race: Race, file: bytes = b"") -> Callable[[Iterable[TimedCar]], bytes]:
    """Return a function that gives the head of a race's source with `file` and other ids added."""
    last = START._replace(link=race.source_head)
    return lambda cars: source_records(keeping(file, cars), last)[-1].link


def source_events(records: Iterable[Record]) -> list[SourceEvent]:
    return [SOURCE_TOPICS.decode(record.topic, record.body) for record in records]


def require_own_source(race: Race, source: Iterable[Record]) -> None:
    """Refuse a source that is neither absent nor exactly the one that the race names."""
    if [record.link for record in source][-1:] not in ([], [race.source_head]):
        raise TamperedError("the kept result file is not the one that the race names")


def identified(race: Race, source: Iterable[Record]) -> Race:
    """Return a race with the player ids that its source held at the race's version.

    A race that came without its source is returned as it is.
    """
    named = None
    for record in source if race.source_head else ():
        named = record if record.topic == _PLAYERS_NAMED else named
        if named and record.link == race.source_head:
            players = SOURCE_TOPICS.decode(named.topic, named.body)
            return with_players(race, players) if isinstance(players, PlayersNamed) else race
    return race
