"""What a race holds that only stewards may see, and the drivers' copy that omits it."""

from collections.abc import Sequence
from contextlib import suppress

import attrs

from racereferee.domain.errors import RefusedError
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.state import Race
from racereferee.files.given import Upload
from racereferee.replay.log.links import Record
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events, race_in
from racereferee.replay.log.source_log import source_events, source_stream
from racereferee.replay.log.store import ConflictError, Store

NO_SOURCE = (
    "the drivers' file omits the result file and the player ids. "
    "To add them, import the stewards' file under the same id"
)


def export_warnings(log: RaceLog) -> list[str]:
    """Return a warning if a race's whole file would hold personal data."""
    race = race_in(log.records)
    instead = "" if _inseparable(race) else ". The drivers' file leaves that out"
    held = _inseparable(race) + (_in_result_file(race) if next(log.source(), None) else [])
    return [
        f"the export contains {one}; share it only with those who may see that{instead}"
        for one in held
    ]


def drivers_copy(log: RaceLog) -> RaceLog:
    """Return a race's log without its source, or refuse if personal data would remain."""
    if held := _inseparable(race_in(log.records)):
        raise RefusedError(
            f"this race has no drivers' file, because its log itself contains {' and '.join(held)}"
        )
    return attrs.evolve(log, source=lambda: iter(()))


def source_of(log: RaceLog, name: str) -> Upload:
    """Return the result file that a race was imported from."""
    from racereferee.replay.verify.imported import result_file

    race = race_in(log.records)
    if not isinstance(first := race.registration, ResultImported):
        how = "driven here" if race.level.can_replay else "made of a recording"
        raise RefusedError(f"{name} was {how}, so it has no result file")
    require_source(race, log, f"{name} lacks {first.file_name}")
    content = result_file(race_events(log.records), source_events(log.source()))
    return Upload(first.file_name, content)


def require_source(race: Race, log: RaceLog, problem: str) -> None:
    """Refuse a race that came from the drivers' file. `problem` says what cannot be done."""
    if race.source_head and not next(log.source(), None):
        raise RefusedError(f"{problem}: {NO_SOURCE}")


def restore_source(store: Store, race_id: str, race: Race, source: Sequence[Record]) -> None:
    """Give a race that came from the drivers' file its source, if this is the one that it names."""
    if source and source[-1].link == race.source_head:
        with suppress(ConflictError):  # It has its source already.
            store.append({source_stream(race_id): source})


def _inseparable(race: Race) -> list[str]:
    """Describe the personal data that a race cannot be verified without."""
    held = [] if race.source_head else _in_result_file(race)
    if race.recording and race.recording.personal:
        held.append(f"a recording, which holds {' and '.join(race.recording.personal)}")
    return held


def _in_result_file(race: Race) -> list[str]:
    first = race.registration
    if isinstance(first, ResultImported) and first.personal:
        return [f"all of {first.file_name}, which holds {' and '.join(first.personal)}"]
    return []
