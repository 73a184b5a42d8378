"""Imports a file of recorded positions as a race, or attaches one to an imported result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from hashlib import sha256
from pathlib import Path, PurePath

import attrs

from racereferee.domain.decisions.race import decide, history, race_from
from racereferee.domain.errors import BadInputError, RefereeError, RefusedError
from racereferee.domain.race import recording_events as events
from racereferee.domain.race.events import Event
from racereferee.domain.race.recorded import Hints
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.commands import Rule
from racereferee.files.given import Given, Upload, opened
from racereferee.files.positions.kinds import read_recording
from racereferee.files.positions.messages import read_messages
from racereferee.files.table import MAX_TABLE_BYTES
from racereferee.files.timing.decisions import read_decisions
from racereferee.files.timing.sheets import session_named, tidy
from racereferee.races.ids import require_well_formed
from racereferee.races.importing import ImportOptions, find_regulations
from racereferee.races.lap_charts import attach_laps, lap_chart_in
from racereferee.races.recordings import append, closing, opening
from racereferee.races.sources import require_source
from racereferee.replay.clock import now
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_log import RaceLog, stored_log
from racereferee.replay.log.race_topics import race_events, race_stream
from racereferee.replay.log.source_log import identified
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.derivation import DETECTORS, Claims
from racereferee.replay.telemetry.detector.messages import left_out
from racereferee.replay.telemetry.packing import packed
from racereferee.replay.telemetry.recording import Recording

Read = tuple[Recording, list[tuple[str, str]]]
"""A recording, and the name and digest of each file that it was read from."""


def recording_in(file: Given, given: ImportOptions) -> Read | None:
    """Read a file, folder or archive of positions. Return None if it is something else."""
    return read_recording(_named(file), accuracy_m=given.accuracy_m, encoding=given.encoding)


def import_recording(path: Location, read: Read, race_id: str, given: ImportOptions) -> list[str]:
    """Store a recording as a new race, and return any warnings."""
    require_well_formed(race_id)
    recording, files = read
    source = recording.known_source
    if given.session:
        if not (session := session_named(given.session)):
            raise BadInputError(
                f"a session is a race, qualifying or practice, not {given.session!r}"
            )
        source = attrs.evolve(source, session=session)
    decisions = given.decisions and opened(given.decisions, "the decisions", MAX_TABLE_BYTES)
    digest = sha256(decisions.content).hexdigest() if decisions else ""
    first = opening(source, given.title, find_regulations(given.rules), digest)
    samples = list(linked(START, packed(attrs.evolve(recording, source=source))))
    more, warnings = closing(race_from([first]), samples, files, _hints(recording, given))
    new = [first, *more]
    if decisions:
        new += _rulings(race_from(new), decisions, given.encoding)
    with Store(path, create=True) as store:
        if not (records := list(store.records(race_stream(race_id)))):
            append(store, race_id, [], new, samples)
        elif _terms(race_from(race_events(records))) != _terms(race_from(new)):
            raise RefusedError(
                f"the id {race_id!r} is already taken, by another race or by this one with other "
                "options. If that one is wrong, `referee void` it; give this one a new --id"
            )
    return [*recording.warnings, *warnings]


def attach(store: Store, race_id: str, file: Given, given: ImportOptions) -> list[str]:
    """Join a recording, a lap chart or race control's messages to a race. Return any warnings."""
    log = stored_log(store, race_id)
    race = race_from(race_events(log.records))
    if race.level.can_replay:
        raise RefusedError(f"{race_id} was driven here, so it has every frame already")
    # A live-timing file holds both. Its messages are wanted once there are positions.
    read = recording_in(file, given)
    if read and not race.recording:
        recording, files = read
        if any(car.player_id for car in recording.cars):
            require_source(race, log, f"{race_id} cannot be matched to the recording's player ids")
        samples, race = list(linked(START, packed(recording))), identified(race, log.source())
        new, warnings = closing(race, samples, files, _hints(recording, given))
        append(store, race_id, log.records, new, samples)
        return [*recording.warnings, *warnings]
    if not read and (chart := lap_chart_in(file, given.encoding)):
        return attach_laps(store, race_id, *chart)
    if read and race.recording and read[1] == [attrs.astuple(f) for f in race.recording.files]:
        return []
    return _attach_messages(store, race_id, log, _named(file), given, has_positions=bool(read))


def _attach_messages(
    store: Store,
    race_id: str,
    log: RaceLog,
    file: Path | Upload,
    given: ImportOptions,
    *,
    has_positions: bool,
) -> list[str]:
    is_folder = isinstance(file, Path) and file.is_dir()
    notes = None if is_folder else read_messages(file, encoding=given.encoding)
    if notes is None and has_positions:
        raise RefusedError(f"{race_id} already has a recording, and a race takes only one")
    if notes is None:
        raise BadInputError(f"{file.name} holds neither positions nor race control's messages")
    name, content = opened(file, "the messages", MAX_TABLE_BYTES)
    source = events.SourceFile(tidy(PurePath(name).name), sha256(content).hexdigest())
    recorded = race_events(log.records)
    race = race_from(recorded)
    if any(one.file.sha256 == source.sha256 for one in race.messages):
        return []
    attached = events.MessagesAttached(
        at=now(), detector_version=max(DETECTORS), file=source, notes=notes
    )
    decide(race, attached)
    claims = Claims(log)
    for event, then in zip(recorded, history(recorded), strict=True):
        claims.after(event, then)
    found = claims.after(attached, race)
    append(store, race_id, log.records, [attached, *found])
    findings = [one.finding for one in found if isinstance(one, events.IncidentFound)]
    unlinked = [f"{race.cars[f.car].driver}: {f.detail}" for f in findings if f.elapsed_ms is None]
    if race.recording is None:
        unlinked = [
            f"{race_id} has no recording, so the {len(findings)} noted incidents have no moment"
        ]
    reports = [*findings, *(one.report for one in race.incidents if one.report)]
    return unlinked + [
        f"an incident of car {' and '.join(map(str, one.numbers))} is left out, "
        f"as {race_id} has no car with such a number"
        for one in left_out(notes, reports)
    ]


def _named(file: Given) -> Path | Upload:
    if isinstance(file, bytes):
        return Upload("the file", file)
    return file if isinstance(file, Upload) else Path(file)


def _terms(race: Race) -> object:
    """Return what must be the same for a second import to change nothing."""
    first, closed = race.registration, race.recording
    if not (isinstance(first, events.RecordingOpened) and closed and race.course):
        return None
    files = sorted(file.sha256 for file in closed.files)
    chosen = first.session, first.regulations, first.decisions_sha256
    return files, chosen, closed.hints, race.course.accuracy


def _hints(recording: Recording, given: ImportOptions) -> Hints:
    start_ms = None if given.start is None else _time_ms(str(given.start).strip(), recording)
    return Hints(track=given.track, laps=given.laps, start_ms=start_ms)


def _time_ms(text: str, recording: Recording) -> int:
    """Read a moment as seconds on the recording's clock, or as a date or a time of day in UTC."""
    ends_ms = [int(one.time_ms[end]) for one in recording.samples.values() for end in (0, -1)]
    first_ms, last_ms, utc = min(ends_ms), max(ends_ms), recording.known_source.utc
    for time_ms in _readings_ms(text, first_ms if utc else None):
        if first_ms - 3_600_000 <= time_ms <= last_ms:
            return time_ms
    first, last = (
        f"{datetime.fromtimestamp(ms / 1000, UTC):%Y-%m-%dT%H:%M:%S}Z" if utc else f"{ms / 1000:g}"
        for ms in (first_ms, last_ms)
    )
    raise BadInputError(f"the start {text!r} is no time in the recording, from {first} to {last}")


def _readings_ms(text: str, first_utc_ms: int | None) -> Iterator[int]:
    with suppress(ValueError, OverflowError):
        yield round(float(text) * 1000)
    if first_utc_ms is None:
        return
    moments = []
    with suppress(ValueError):
        moments.append(datetime.fromisoformat(text))
    with suppress(ValueError):
        day = datetime.fromtimestamp(first_utc_ms / 1000, UTC).date()
        moments += [datetime.combine(day + timedelta(n), time.fromisoformat(text)) for n in (0, 1)]
    for one in moments:
        yield round(one.replace(tzinfo=one.tzinfo or UTC).timestamp() * 1000)


def _rulings(race: Race, decisions: Upload, encoding: str | None) -> Sequence[Event]:
    cars, made = [car.timing for car in race.cars if car.timing], list[Event]()
    for row in read_decisions(decisions.content, decisions.name, cars, encoding):
        reason = row.reason or f"listed in {tidy(PurePath(decisions.name).name)}"
        rule = Rule(Stamp(row.by or "the stewards", reason, now()), (row.sanction,))
        try:
            made += decide(race, rule)
        except RefereeError as error:
            raise BadInputError(f"{decisions.name}, line {row.line}: {error}") from None
        race = evolve(race, made[-1])
    return made
