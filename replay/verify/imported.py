"""Verifies a race at level `log`: reads its kept file again, and decides each ruling again."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import zip_longest

from racereferee.domain.decisions.imports import rulings_in, transcript
from racereferee.domain.decisions.race import command_behind, race_from
from racereferee.domain.errors import RefereeError, RefusedError, UnknownVersionError
from racereferee.domain.race.events import Cause, Event
from racereferee.domain.race.import_events import (
    CarTimed,
    ResultImported,
    Transcribed,
    kept_source,
)
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.timesheet import Timesheet
from racereferee.domain.stewarding.endurance import endurance_rulings
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.verify.verdict import Outcome, Verdict

Reader = Callable[[bytes, str, str, str | None, ResultImported], Timesheet]
"""Reads a file again, from its content, name, session and encoding, as an import once read it."""


def verify_import(log: RaceLog, read: Reader | None) -> Verdict:
    """Return the verdict on an imported race. `read` reads its kept file again."""
    recorded = race_events(log.records)
    outcome, reason, race = Outcome.VERIFIED, None, None
    try:
        race = race_from(recorded)
        if next(log.batches(), None):
            raise RefusedError("an imported race has a tape")
        if read is None:
            outcome, reason = Outcome.CANNOT_VERIFY, "no reader of result files was given"
        else:
            _require_same_as_file(recorded, read)
    except UnknownVersionError as error:
        outcome, reason = Outcome.CANNOT_VERIFY, str(error)
    except RefereeError as error:
        outcome, reason = Outcome.MISMATCH, str(error)
    return Verdict(
        verdict=outcome,
        level=Level.LOG,
        phase=race.phase if race and outcome is Outcome.VERIFIED else None,
        head=log.head,
        cars=len(race.cars) if race else None,
        reason=reason,
    )


def _require_same_as_file(recorded: Sequence[Event], read: Reader) -> None:
    first, content = recorded[0], kept_source(recorded)
    if not isinstance(first, ResultImported) or sha256(content).hexdigest() != first.terms.sha256:
        raise RefusedError("the kept result file does not match its SHA-256")
    sheet = read(content, first.file_name, first.terms.session, first.terms.encoding, first)
    expected = list(
        transcript(
            sheet,
            content,
            first.terms,
            file_name=first.file_name,
            title=first.title,
            at=first.at,
            rules_version=first.rules_version,
        )
    )
    written = [event for event in recorded if isinstance(event, Transcribed)]
    for version, (event, read_again) in enumerate(zip_longest(written, expected), start=1):
        if event != read_again:
            whose = f" for {read_again.timing.driver}" if isinstance(read_again, CarTimed) else ""
            raise RefusedError(f"event {version} is not what {first.file_name} says{whose}")
    following = (command_behind(one) for one in recorded[len(expected) :] if isinstance(one, Cause))
    if any(rule != next(following, None) for rule in rulings_in(sheet, first)):
        raise RefusedError(f"the log lacks a penalty that {first.file_name} states")
    due, _ = endurance_rulings(race_from(expected))
    if any(rule != next(following, None) for rule in due):
        raise RefusedError("the log lacks a penalty for drive time or a missed stop")
