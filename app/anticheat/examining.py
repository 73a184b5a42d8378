"""Finds one race's flags. `examine` needs only a file's bytes, so it can run in any process."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import reduce

import attrs

from racereferee.domain.decisions.race import GiveOrder, check_order
from racereferee.domain.errors import BadInputError, RefusedError, UnknownVersionError
from racereferee.domain.league.flags import Flag, FlagKind
from racereferee.domain.league.lap_flags import LeagueLimits, imported_lap_flags
from racereferee.domain.league.scrutineering import illegal_cars
from racereferee.domain.observations import Seen
from racereferee.domain.race import events
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.rules import rules_of
from racereferee.domain.setup.race_setup import Device, RaceSetup
from racereferee.domain.times import clock
from racereferee.domain.validation import faults_in
from racereferee.files.timing.kinds import read_timesheet
from racereferee.projections.screening.quick_laps import laps_under_the_floor
from racereferee.projections.screening.steering import (
    Trace,
    inhuman_steering,
    trace_on,
)
from racereferee.replay.log.links import TamperedError
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.playback.player import MismatchError, Playback
from racereferee.replay.progress import Progress, unreported
from racereferee.replay.racefile.format import errors_naming, parse_race_file
from racereferee.replay.verify.verdict import Outcome
from racereferee.replay.verify.verifier import verify

_TIMINGS = {
    Seen.LAP: events.LapCompleted,
    Seen.SECTOR: events.SectorCompleted,
    Seen.CAR_FINISHED: events.CarFinished,
}


@attrs.frozen(kw_only=True)
class Examination:
    flags: tuple[Flag, ...] = ()
    level: Level | None = None
    cannot_verify: str | None = None
    unreadable: str | None = None
    """Why the file cannot be read. Like `cannot_verify`, it is neither a pass nor a flag."""
    warnings: tuple[str, ...] = ()
    ghost: tuple[str, Trace] | None = None
    """The driver and steering of a verified one-car race, for the search for copies."""


def examine(name: str, content: bytes, limits: LeagueLimits) -> Examination:
    """Examine the bytes of the `.race` file `name`. `limits` override an import's own."""
    try:
        with errors_naming(name):
            return examine_log(parse_race_file(content, name), limits)
    except BadInputError as error:
        return failed_by(error)


def failed_by(error: BadInputError) -> Examination:
    if isinstance(error, TamperedError):
        return Examination(flags=(Flag(FlagKind.LOG_TAMPERED, str(error)),))
    if isinstance(error, UnknownVersionError):
        return Examination(cannot_verify=str(error))
    return Examination(unreadable=str(error))


def examine_log(log: RaceLog, limits: LeagueLimits, progress: Progress = unreported) -> Examination:
    replayed: list[tuple[Race, list[events.Event]]] = []
    verdict = verify(
        lambda: log,
        progress=progress,
        read_result=read_timesheet,
        on_replayed=lambda *found: replayed.append(found),
    )
    if verdict.verdict is Outcome.CANNOT_VERIFY:
        return Examination(cannot_verify=verdict.reason)
    if verdict.verdict is Outcome.MISMATCH:
        flags = _proofs(log, race_events(log.records), str(verdict.reason))
        return Examination(flags=tuple(flags), level=verdict.level)
    if not replayed:
        found = _imported(folded(race_events(log.records)), limits)
        unread = [str(verdict.reason)] * (verdict.source_read is False)
        return attrs.evolve(found, warnings=(*found.warnings, *unread))
    ((race, recorded),) = replayed
    flags = list(_under_the_floor(race.setup, recorded, replayed=recorded))
    traces = {
        entry.name: trace_on(log.batches(), car)
        for car, entry in enumerate(race.entries)
        if entry.device is not Device.BOT or len(race.entries) == 1
    }
    for entry in race.entries:
        if entry.device is not Device.BOT:
            flags += inhuman_steering(traces[entry.name], entry.name)
    ghost = traces.popitem() if len(race.entries) == 1 else None
    return Examination(flags=tuple(flags), level=Level.PHYSICS, ghost=ghost)


def folded(recorded: Sequence[events.Event]) -> Race:
    """Return the race that these events build. They must be known to be in order."""
    return reduce(evolve, recorded[1:], evolve(None, recorded[0]))


def as_entered(recorded: Sequence[events.Event]) -> Race | None:
    """Return the race before its start, ignoring later events, or None if it has no set-up."""
    if not recorded or not isinstance(recorded[0], events.RaceRegistered):
        return None
    return folded([recorded[0], *(e for e in recorded if isinstance(e, events.DriverEntered))])


def _imported(race: Race, given: LeagueLimits) -> Examination:
    rules, first = race.mode.ruleset.regulations, race.registration
    track = first.terms.track if isinstance(first, ResultImported) else None
    limits = LeagueLimits(
        minimum_lap_s=given.minimum_lap_s or rules.minimum_lap_s,
        top_speed_kmh=given.top_speed_kmh or rules.top_speed_kmh,
        track=given.track or track or (race.recording.hints.track if race.recording else None),
    )
    unused = ("the top speed was not applied, since there is no track; give --track",)
    return Examination(
        flags=tuple(imported_lap_flags(rules_of(race).penalised_cars(race), limits)),
        level=race.level,
        warnings=unused if limits.top_speed_kmh and not limits.track else (),
    )


def _proofs(log: RaceLog, recorded: list[events.Event], reason: str) -> list[Flag]:
    """Return the flags that say what kind of mismatch the verifier found."""
    race = as_entered(recorded)
    if race is None:
        return [Flag(FlagKind.LOG_TAMPERED, reason)]
    if faults_in(race.setup):
        return list(illegal_cars(race.setup)) or [Flag(FlagKind.LOG_TAMPERED, reason)]
    sole = race.cars[0].driver if len(race.cars) == 1 else None
    replayed: set[events.Event] = set()
    try:
        replayed.update(_true_timings(log, race, recorded))
    except MismatchError as mismatch:
        flags = [Flag(FlagKind.REPLAY_MISMATCH, str(mismatch), sole)]
    else:
        flags = list(_false_timings(race, recorded, replayed))
    return [
        *(flags or [Flag(FlagKind.LOG_TAMPERED, reason, sole)]),
        *_under_the_floor(race.setup, recorded, replayed),
    ]


def _true_timings(log: RaceLog, race: Race, recorded: list[events.Event]) -> Iterator[events.Claim]:
    orders = []
    for event in recorded:
        if isinstance(event, events.OrderGiven):
            with suppress(RefusedError):
                orders.append(check_order(race, GiveOrder(*attrs.astuple(event))))
    for seen in Playback(race.setup, log.batches(), orders, unreported, None).observations:
        if seen.kind in _TIMINGS:
            yield rules_of(race).claims_from(race, seen)[0]


def _false_timings(
    race: Race, recorded: list[events.Event], replayed: set[events.Event]
) -> Iterator[Flag]:
    """Flag each car's first false lap, or else its first false sector or finish."""
    true_laps = {(e.car, e.lap): e for e in replayed if isinstance(e, events.LapCompleted)}
    named = set(range(len(race.cars)))
    for claim in (e for kind in _TIMINGS.values() for e in recorded if isinstance(e, kind)):
        if claim in replayed or not isinstance(claim, events.CarClaim) or claim.car not in named:
            continue
        named.remove(claim.car)
        detail = f"the replay does not bear out a time claimed on lap {claim.lap}"
        if isinstance(claim, events.LapCompleted):
            true = true_laps.get((claim.car, claim.lap))
            detail = f"lap {claim.lap} is claimed as {_lap(claim)}; the replay gives {_lap(true)}"
        yield Flag(FlagKind.CLAIMED_TIME_MISMATCH, detail, race.cars[claim.car].driver)


def _lap(lap: events.LapCompleted | None) -> str:
    if lap is None:
        return "no such lap"
    state = "clean" if lap.clean else "not clean"
    return f"{clock(lap.lap_ms)}, {state}, ending at {clock(lap.elapsed_ms)}"


def _under_the_floor(
    setup: RaceSetup, recorded: Sequence[events.Event], replayed: Container[events.Event]
) -> Iterator[Flag]:
    for lap, driver, detail in laps_under_the_floor(setup, recorded):
        if lap in replayed:
            yield Flag(FlagKind.SUSPECTED_EXPLOIT, f"{detail}, and yet it replays", driver)
        else:
            yield Flag(FlagKind.IMPOSSIBLE_TIME, f"{detail}, and does not replay", driver)
