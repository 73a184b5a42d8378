"""Submits a ghost run to a board. It is checked alone, then against the board's other runs."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import count, islice

import attrs

from racereferee.anticheat.examining import as_entered, examine_log, folded
from racereferee.domain.errors import BadInputError, UnknownVersionError
from racereferee.domain.league.board import (
    Board,
    Pool,
    Precedents,
    RunSubmitted,
    judged,
    ranked_time_ms,
)
from racereferee.domain.league.flags import Flag, FlagKind
from racereferee.domain.league.lap_flags import LeagueLimits
from racereferee.domain.league.scrutineering import departures, illegal_cars
from racereferee.domain.rules import rules_numbered
from racereferee.domain.setup.garage import require_words
from racereferee.domain.setup.race_setup import Device
from racereferee.domain.stewarding.names import name_key
from racereferee.files.given import Upload
from racereferee.physics.engine import require_engine
from racereferee.projections.screening.copy_index import CANDIDATES, marks_of
from racereferee.projections.screening.likeness import originals_of
from racereferee.projections.screening.steering import (
    Trace,
    inhuman_steering,
    trace_on,
)
from racereferee.projections.tables import board_queries as board_view
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.ids import MAX_ID_LENGTH, has_race
from racereferee.replay.clock import now
from racereferee.replay.log.board_log import BOARD_PREFIX, BOARD_TOPICS, board_in, keep_rejected
from racereferee.replay.log.links import linked
from racereferee.replay.log.race_log import RaceLog, stored_log
from racereferee.replay.log.race_topics import race_events, race_stream, tape_stream
from racereferee.replay.log.store import ConflictError, Store
from racereferee.replay.log.tape import tape_records
from racereferee.replay.progress import Progress
from racereferee.replay.racefile.format import parse_race_file

_ATTEMPTS = 200


@attrs.frozen
class Ghost:
    """A run that has been checked alone. Any process can make one."""

    run: RunSubmitted
    file: Upload
    trace: Trace | None = None
    """None unless the run replayed."""
    final_hash: str = ""


def open_board(store: Store, name: str) -> Board:
    """Return a board, or raise `UnknownVersionError` if this release cannot judge its runs."""
    board = board_in(store, name)
    require_engine(board.engine, board.physics_version)
    rules_numbered(board.rules_version)
    return board


def record(store: Store, name: str, ghost: Ghost) -> int:
    """Record a run, and return its number on the board. Sending it again changes nothing."""
    views, stream, entrant = ReadModels(store), BOARD_PREFIX + name, ghost.run.entrant
    file = ghost.file
    log = parse_race_file(file.content, file.name)
    for _ in range(_ATTEMPTS):
        # Read first, so that a run which lands meanwhile makes this append fail.
        last = store.last(stream)
        twins = board_view.with_inputs(views, name, ghost.run.inputs_sha256)
        as_quick = (twin for twin in twins if twin["time_ms"] == ghost.run.time_ms)
        own = [twin for twin in as_quick if name_key(twin["entrant"]) == name_key(entrant)]
        if own and own[-1]["device"] == ghost.run.device:
            return int(own[-1]["run"])
        run, streams = judged(ghost.run, _precedents(store, name, ghost, twins)), {}
        if run.rejection:
            keep_rejected(store, run.file_sha256, file.content)
        elif race := _already_stored(store, ghost, log):
            run = attrs.evolve(run, race=race)
        else:
            run = attrs.evolve(run, race=_free_id(store, name, last.version))
            streams = {
                race_stream(run.race): iter(log.records),
                tape_stream(run.race): tape_records(log.batches()),
            }
        try:
            store.append(streams | {stream: linked(last, [BOARD_TOPICS.encode(run)])})
        except ConflictError:
            continue
        return last.version
    raise ConflictError(f"{name} keeps being changed by someone else; try again")


def checked_alone(
    board: Board, file: Upload, entrant: str | None, device: Device | None, progress: Progress
) -> Ghost:
    """Replay a run under a board's set-up. With no `entrant`, it is its driver's."""
    log = parse_race_file(file.content, file.name)
    recorded = race_events(log.records)
    entered = as_entered(recorded)
    if entered is None or not entered.entries:
        raise BadInputError(
            "this holds no driving to replay; run the file that `referee board export` writes"
        )
    if entrant is None:
        require_words("the driver's name", entrant := entered.entries[0].name)
    device = device or entered.entries[0].device
    run = RunSubmitted(
        entrant=entrant.strip(),
        at=now(),
        file_sha256=sha256(file.content).hexdigest(),
        device=device,
        device_maker=entered.entries[0].device_maker,
    )
    # A set-up that is not the board's never reaches the physics.
    setup = entered.setup
    if faults := (*departures(setup, board, Pool.of(device)), *illegal_cars(setup)):
        return Ghost(attrs.evolve(run, flags=faults), file)
    found = examine_log(log, LeagueLimits(), progress)
    if found.cannot_verify:
        raise UnknownVersionError(found.cannot_verify)
    if found.ghost is None:
        return Ghost(attrs.evolve(run, flags=found.flags), file)
    race, (_, trace), inputs = folded(recorded), found.ghost, sha256()
    for batch in log.batches():
        inputs.update(batch.inputs.tobytes())
    flags = [flag for flag in found.flags if flag.kind is not FlagKind.INHUMAN_INPUT]
    run = attrs.evolve(
        run,
        inputs_sha256=inputs.hexdigest(),
        time_ms=ranked_time_ms(race, recorded),
        flags=(*flags, *(() if device is Device.BOT else inhuman_steering(trace))),
    )
    return Ghost(run, file, trace, race.tape.final_hash.hex() if race.tape else "")


def _precedents(store: Store, name: str, ghost: Ghost, twins: list[board_view.Row]) -> Precedents:
    run, key = ghost.run, name_key(ghost.run.entrant)
    if ghost.trace is None or run.device is None:
        return Precedents()
    own_ms: list[int] = []
    bests_ms: dict[str, int] = {}
    for row in board_view.ranked_times(ReadModels(store), name, Pool.of(run.device)):
        whose, time_ms = str(row["entrant_key"]), int(row["time_ms"])
        if whose == key:
            own_ms.append(time_ms)
        else:
            bests_ms[whose] = min(time_ms, bests_ms.get(whose, time_ms))
    others = (twin["entrant"] for twin in twins if name_key(twin["entrant"]) != key)
    return Precedents(
        same_inputs_as=next(others, None),
        copies=tuple(islice(_copies(store, name, key, ghost.trace), 1)),
        own_ms=own_ms,
        rivals_ms=list(bests_ms.values()),
    )


def _copies(store: Store, name: str, entrant_key: str, trace: Trace) -> Iterator[Flag]:
    marks = marks_of(trace).tolist()
    others = board_view.sharing_marks(ReadModels(store), name, entrant_key, marks, CANDIDATES)
    traces = [trace_on(stored_log(store, other["race"]).batches(), 0) for other in others]
    for at, found in originals_of(trace, traces):
        detail = f"like {others[at]['entrant']}'s run {others[at]['run']}: {found}"
        yield Flag(FlagKind.COPIED_RUN, detail)


def _already_stored(store: Store, ghost: Ghost, log: RaceLog) -> str | None:
    """Find the race that the file was exported from, so that voiding that race unranks the run."""
    alike = ReadModels(store).query(
        """SELECT race FROM races WHERE final_hash = ? AND NOT voided
        AND NOT EXISTS (SELECT 1 FROM board_runs WHERE race = races.race AND entrant_key != ?)""",
        (ghost.final_hash, name_key(ghost.run.entrant)),
    )
    races, last = (str(row["race"]) for row in alike), log.records[-1]
    return next((race for race in races if last in store.records(race_stream(race))), None)


def _free_id(store: Store, name: str, run: int) -> str:
    stem = f"{name[: MAX_ID_LENGTH - 20]}-run-{run}"
    choices = (f"{stem}-{attempt}" if attempt > 1 else stem for attempt in count(1))
    return next(race for race in choices if not has_race(store, race))
