"""Imports a result file into a store, as a race at level `log`."""

import io
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path, PurePath

import attrs

from racereferee.domain.decisions.imports import rulings_in, transcript
from racereferee.domain.decisions.race import decide, race_from
from racereferee.domain.errors import BadInputError, RefereeError, RefusedError
from racereferee.domain.race.events import Event
from racereferee.domain.race.import_events import CarTimed, ResultImported, Terms
from racereferee.domain.race.source import anonymous, keeping
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import Timesheet
from racereferee.domain.setup.regulations import PRESETS, Regulations
from racereferee.domain.setup.track import Track
from racereferee.domain.stewarding.commands import Rule
from racereferee.domain.stewarding.endurance import endurance_rulings
from racereferee.files.given import Given, Upload, opened
from racereferee.files.table import MAX_TABLE_BYTES
from racereferee.files.text import CODE_PAGES, WESTERN, codec_name, detect_encoding
from racereferee.files.timing.contents import ListedSession
from racereferee.files.timing.decisions import read_decisions
from racereferee.files.timing.kinds import all_formats, read_timesheet, sessions_in
from racereferee.files.timing.sheets import tidy
from racereferee.files.toml import given_toml, take, value_from
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.ids import add_race, require_well_formed
from racereferee.races.sources import restore_source
from racereferee.replay.clock import now
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events, race_stream
from racereferee.replay.log.source_log import source_records, source_stream
from racereferee.replay.log.store import Store

_TERMS_IN_WORDS = {
    "sha256": "another result file",
    "session": "another session",
    "regulations": "other rules",
    "decisions_sha256": "other decisions",
    "track": "another track",
}


@attrs.frozen(kw_only=True)
class ImportOptions:
    """What a steward can say about a result file."""

    rules: Regulations | Given | None = None
    decisions: Given | None = None
    track: Track | None = None
    session: str = ""
    pick: int | None = None
    """Which of the file's races, from 1."""
    title: str | None = None
    encoding: str | None = None
    """Of the result file and the decisions. By default it is detected."""
    laps: int | None = None
    start: float | str | None = None
    accuracy_m: float | None = None
    """This and the two before it are for a recording."""


def import_result(
    store_path: Location, file: Upload, race_id: str, given: ImportOptions
) -> list[str]:
    """Import a result file and return warnings. Nothing is written until all of it is checked."""
    require_well_formed(race_id)
    if (given.laps, given.start, given.accuracy_m) != (None, None, None):
        raise BadInputError(
            f"{file.name} holds no positions, so it takes no --laps, --start or --accuracy"
        )
    if given.pick is not None:
        given = attrs.evolve(given, session=_picked(file, given.pick, given))
    decisions = None
    if given.decisions is not None:
        decisions = opened(given.decisions, "the decisions", MAX_TABLE_BYTES)
    terms = Terms(
        sha256=sha256(file.content).hexdigest(),
        session=tidy(given.session).casefold(),
        regulations=find_regulations(given.rules),
        decisions_sha256=sha256(decisions.content).hexdigest() if decisions else "",
        track=given.track,
        encoding=None if given.encoding is None else codec_name(given.encoding),
    )
    if earlier := _same_import(store_path, race_id, terms):
        # Its own reader reads it, because a newer one could refuse the file or the decisions.
        encoding = earlier.terms.encoding
    else:
        encoding = terms.encoding
    sheet = read_timesheet(file.content, file.name, given.session, encoding, earlier)
    source = source_records(keeping(file.content, sheet.cars))
    events = [] if earlier else _events(sheet, file, terms, given.title, decisions, source[-1].link)
    warnings = [*sheet.warnings, *(endurance_rulings(race_from(events))[1] if events else ())]
    # A reader that passes over a race warns of it. Only then is the file worth a second look.
    if sheet.warnings and not given.session and all_formats()[sheet.kind].sessions:
        warnings += _other_races(file, encoding)
    if not encoding and sheet.encoding in CODE_PAGES and WESTERN not in _code_pages_of(sheet):
        warnings.append(
            f"{file.name} was read as {sheet.encoding}; if a name looks wrong, "
            "import it under a new --id with its true --encoding"
        )

    with Store(store_path, create=True) as store:
        records = linked(START, map(RACE_TOPICS.encode, events))
        if not add_race(
            store, race_id, {race_stream(race_id): records, source_stream(race_id): source}
        ):
            recorded = race_events(list(store.records(race_stream(race_id))))
            _require_same(recorded, terms, sheet, race_id)
            if (race := race_from(recorded)).voided:
                warnings.append(f"{race_id} was voided and stays so; import it under a new --id")
            restore_source(store, race_id, race, source)
        ReadModels(store).catch_up()
    return warnings


def find_regulations(rules: Regulations | Given | None) -> Regulations:
    """Return a preset, or the rules in a TOML file, which may extend a preset."""
    if rules is None or isinstance(rules, Regulations):
        return rules or Regulations()
    if isinstance(rules, str) and rules.casefold() in PRESETS:
        return preset_named(rules)
    presets = " and ".join(PRESETS)
    if isinstance(rules, str) and not Path(rules).suffix and not Path(rules).exists():
        raise BadInputError(f"there is no preset or file {rules!r}; the presets are {presets}")
    name, data = given_toml(rules, "the rules")
    base = str(take(data, "extends") or "default")
    if base.casefold() not in PRESETS:
        raise BadInputError(f"{name}: extends is {base!r}, and the presets are {presets}")
    return value_from(Regulations, data, name, PRESETS[base.casefold()])


def preset_named(name: str) -> Regulations:
    if name.casefold() not in PRESETS:
        raise BadInputError(f"there is no preset {name!r}; the presets are {' and '.join(PRESETS)}")
    return PRESETS[name.casefold()]


def _picked(file: Upload, pick: int, given: ImportOptions) -> str:
    """Return the name of the session that is a file's race number `pick`."""
    races = _races_in(file, given.encoding)
    if not 1 <= pick <= len(races):
        holds = f"holds {_listed(races)}" if races else "holds no race that has results"
        raise BadInputError(f"there is no race {pick} to pick: {file.name} {holds}")
    if given.session and races[pick - 1].name:
        raise BadInputError("choose a session with --pick or with --session, not both")
    return races[pick - 1].name or given.session


def _other_races(file: Upload, encoding: str | None) -> list[str]:
    races = _races_in(file, encoding)
    how = "--pick N imports one of them, and --all imports each session"
    return [f"{file.name} holds {_listed(races)}; {how}"] * (len(races) > 1)


def _races_in(file: Upload, encoding: str | None) -> list[ListedSession]:
    return [one for one in sessions_in(file.content, file.name, encoding) if one.session.is_race]


def _listed(races: list[ListedSession]) -> str:
    return ", ".join(
        f"race {number} ({', '.join(filter(None, (one.name, one.track, f'{one.cars} cars')))})"
        for number, one in enumerate(races, start=1)
    )


def _same_import(store_path: Location, race_id: str, terms: Terms) -> ResultImported | None:
    """Return the import that has this id, if it had these terms."""
    if not store_path.exists():
        return None
    with Store(store_path, create=True) as store:
        found = race_events(list(islice(store.records(race_stream(race_id)), 1)))
    imports = (one for one in found if isinstance(one, ResultImported))
    return next((one for one in imports if one.terms == terms), None)


def _events(
    sheet: Timesheet,
    file: Upload,
    terms: Terms,
    title: str | None,
    decisions: Upload | None,
    source_head: bytes,
) -> list[Event]:
    if title is None:
        title = f"{sheet.track} {sheet.session}".strip()
    name = tidy(PurePath(file.name).name)
    events: list[Event] = [
        *transcript(
            sheet,
            file.content,
            terms,
            file_name=name,
            title=title,
            at=now(),
            source_head=source_head,
        )
    ]
    race = race_from(events)
    for where, rule in _rulings(sheet, race, file.name, decisions, terms.encoding):
        try:
            made = decide(race, rule)
        except RefereeError as error:
            raise BadInputError(f"{where}: {error}") from None
        for event in made:
            race = evolve(race, event)
        events += made
    return events


def _rulings(
    sheet: Timesheet, race: Race, source: str, decisions: Upload | None, encoding: str | None
) -> Iterator[tuple[str, Rule]]:
    """Yield the file's rulings and then the stewards', each with its place for a message."""
    if isinstance(race.registration, ResultImported):
        yield from ((source, rule) for rule in rulings_in(sheet, race.registration))
    yield from ((source, rule) for rule in endurance_rulings(race)[0])
    if decisions is None:
        return
    name = tidy(PurePath(decisions.name).name)
    # The table is too short to judge alone, and it must be able to spell the race's drivers.
    encoding = encoding or detect_encoding(
        io.BytesIO(decisions.content), _code_pages_of(sheet) or CODE_PAGES
    )
    for row in read_decisions(decisions.content, decisions.name, sheet.cars, encoding):
        reason = row.reason or f"listed in {name}"
        stamp = Stamp(row.by or "the stewards", reason, race.officiating_since)
        yield f"{decisions.name}, line {row.line}", Rule(stamp, (row.sanction,))


def _code_pages_of(sheet: Timesheet) -> list[str]:
    """Return the code pages that can spell every driver's name."""
    names = "".join(car.driver for car in sheet.cars)
    return [page for page in CODE_PAGES if names.encode(page, "replace").decode(page) == names]


def _require_same(recorded: list[Event], terms: Terms, sheet: Timesheet, race_id: str) -> None:
    first = recorded[0]
    if not isinstance(first, ResultImported):
        raise RefusedError(f"the id {race_id!r} is already taken; choose another with --id")
    differences = [
        words
        for name, words in _TERMS_IN_WORDS.items()
        if getattr(first.terms, name) != getattr(terms, name)
    ]
    # Naming an encoding makes a difference only if the cars then read differently.
    cars = [anonymous(event.timing) for event in recorded if isinstance(event, CarTimed)]
    same_cars = cars == list(map(anonymous, sheet.cars))
    if not differences and first.terms.encoding != terms.encoding and not same_cars:
        differences.append("another encoding")
    if differences:
        raise RefusedError(
            f"the id {race_id!r} is already taken, by an import with {' and '.join(differences)}. "
            "If that one is wrong, `referee void` it; either way, give this one a new --id"
        )
