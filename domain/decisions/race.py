"""The commands that a race takes, and the function that answers each with events or a refusal."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import attrs

from racereferee.domain.decisions.imports import check_transcribed
from racereferee.domain.decisions.recordings import check_recording_event
from racereferee.domain.decisions.rereading import check_correction
from racereferee.domain.errors import BadInputError, RefereeError, RefusedError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.modes.tournament import CountHeat, count_heat
from racereferee.domain.observations import NO_CAR, Observation, OrderKind
from racereferee.domain.race import events, lifecycle
from racereferee.domain.race.claims import require_car, require_driving, require_possible
from racereferee.domain.race.import_events import Transcribed
from racereferee.domain.race.lifecycle import Phase, require_move
from racereferee.domain.race.recording_events import RecordingEvent
from racereferee.domain.race.reread_events import Correction
from racereferee.domain.race.state import Race, Status, evolve
from racereferee.domain.race.steward_events import RaceSealed
from racereferee.domain.rules import rules_numbered, rules_of
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import (
    BUILTIN_ENGINE,
    PHYSICS_VERSION,
    RULES_VERSION,
    Entry,
)
from racereferee.domain.setup.track import Track
from racereferee.domain.stewarding.commands import STEWARD_COMMANDS, Request, Seal
from racereferee.domain.stewarding.procedure import require_no_open_protest, require_not_driving
from racereferee.domain.validation import MAX_TEXT_LENGTH, require_valid


@attrs.frozen
class Register:
    title: str
    mode: Mode
    track: Track
    seed: int
    online: bool = False
    engine: str = BUILTIN_ENGINE
    physics_version: int = PHYSICS_VERSION
    rules_version: int = RULES_VERSION


@attrs.frozen
class Enter:
    entry: Entry


@attrs.frozen
class MoveTo:
    phase: Phase
    at: str
    by: str = ""
    reason: str = ""


@attrs.frozen
class GiveOrder:
    frame: int
    kind: OrderKind
    car: int = NO_CAR
    by: str = ""
    reason: str = ""


@attrs.frozen
class ReportFault:
    frame: int
    car: int
    problem: str


@attrs.frozen
class EndInputs:
    frame: int


@attrs.frozen
class CloseTape:
    frames: int
    final_hash: bytes
    tape_head: bytes


Command = (
    Register
    | Enter
    | MoveTo
    | GiveOrder
    | ReportFault
    | EndInputs
    | CloseTape
    | CountHeat
    | Request
    | Seal
    | Transcribed
    | RecordingEvent
    | Correction
)

_GIVEN_AS_EVENTS = (Transcribed, RecordingEvent, Correction)
_COMMANDS: dict[type[events.Cause], type[Command]] = {
    events.RaceRegistered: Register,
    events.DriverEntered: Enter,
    events.PhaseOrdered: MoveTo,
    events.OrderGiven: GiveOrder,
    events.DriverFaulted: ReportFault,
    events.InputsEnded: EndInputs,
    events.TapeClosed: CloseTape,
    events.HeatCounted: CountHeat,
    **STEWARD_COMMANDS,
}


def decide(race: Race | None, command: Command | Observation) -> Sequence[events.Event]:
    """Return the events that a command or an observation gives, or raise a `RefereeError`."""
    if isinstance(command, _GIVEN_AS_EVENTS):
        return [_checked(race, command)]
    if race is None:
        return [_register(command)]
    match command:
        case Observation():
            require_driving(race)
            return rules_of(race).claims_from(race, command)
        case Register():
            raise RefusedError("the race is already registered")
        case Enter():
            return [_enter(race, command.entry)]
        case MoveTo():
            return [_move(race, command)]
        case GiveOrder():
            require_driving(race)
            return [check_order(race, command)]
        case ReportFault(frame, car, problem):
            require_driving(race)
            require_car(race, car)
            return [events.DriverFaulted(frame, car, problem[:MAX_TEXT_LENGTH])]
        case EndInputs():
            return list(_end_inputs(race, command.frame))
        case CloseTape():
            return [_close_tape(race, command)]
        case CountHeat():
            return count_heat(race, command)
        case Request():
            return rules_of(race).decide_request(race, command)
        case Seal(at, public_key, signature):
            require_not_driving(race)
            return [RaceSealed(at, public_key, signature)]


def command_behind(cause: events.Cause) -> Command:
    """Return the command that gave a recorded cause. Its fields are among the event's."""
    if isinstance(cause, _GIVEN_AS_EVENTS):
        return cause
    kind = _COMMANDS[type(cause)]
    return kind(**{field.name: getattr(cause, field.name) for field in attrs.fields(kind)})


def history(
    recorded: Iterable[events.Event], race: Race | None = None, first_version: int = 1
) -> Iterator[Race]:
    """Yield the race after each event, and refuse a stream that `decide` could not have written."""
    for version, event in enumerate(recorded, first_version):
        try:
            if race is not None and isinstance(event, events.Claim):
                require_possible(race, event)
            elif (
                isinstance(event, events.Claim)
                or event not in decide(race, command_behind(event))[:1]
            ):
                raise RefusedError("the rules would not have recorded it")
        except RefereeError as error:
            raise BadInputError(f"event {version} breaks the rules: {error}") from None
        race = evolve(race, event)
        yield race


def race_from(recorded: Iterable[events.Event]) -> Race:
    last = deque(history(recorded), maxlen=1)
    if not last:
        raise BadInputError("the race has no events")
    return last[0]


def check_order(race: Race, order: GiveOrder) -> events.OrderGiven:
    if order.frame < 0 or order.frame % FRAMES_PER_SECOND:
        raise RefusedError(f"an order takes effect on a whole second, not in frame {order.frame}")
    if order.kind is not OrderKind.RED_FLAG:
        require_car(race, order.car)
    elif order.car != NO_CAR:
        raise RefusedError("a red flag is for the whole race, not for one car")
    return events.OrderGiven(order.frame, order.kind, order.car, order.by, order.reason)


def _checked(race: Race | None, event: Transcribed | RecordingEvent | Correction) -> events.Event:
    if isinstance(event, Correction):
        return check_correction(race, event)
    if isinstance(event, Transcribed):
        return check_transcribed(race, event)
    return check_recording_event(race, event)


def _register(command: Command | Observation) -> events.RaceRegistered:
    if not isinstance(command, Register):
        raise RefusedError("a race must be registered first")
    if command.mode.requires_online and not command.online:
        raise RefusedError(f"{command.mode.id} requires online racing services")
    if len(command.title) > MAX_TEXT_LENGTH:
        raise BadInputError(f"a race's title can have at most {MAX_TEXT_LENGTH} characters")
    rules_numbered(command.rules_version)
    return events.RaceRegistered(**attrs.asdict(command, recurse=False))


def _enter(race: Race, entry: Entry) -> events.DriverEntered:
    if race.phase not in lifecycle.TAKING_ENTRIES:
        raise RefusedError(f"entries closed at Staging, and the race is in {race.phase}")
    if not entry.name.strip():
        raise BadInputError("a driver needs a name")
    if any(car.driver == entry.name for car in race.cars):
        raise RefusedError(f"a driver named {entry.name!r} has already entered")
    if len(race.cars) >= race.mode.max_drivers:
        raise RefusedError(f"{race.mode.id} takes at most {race.mode.max_drivers} drivers")
    return events.DriverEntered(entry)


def _move(race: Race, move: MoveTo) -> events.PhaseOrdered:
    require_move(race.phase, move.phase)
    if move.phase in lifecycle.REACHED_BY_DRIVING:
        raise RefusedError(f"only driving brings a race to {move.phase}; it can move to Aborted")
    if move.phase is Phase.STAGING:
        # Every set-up passes here on its way to the physics, recorded or replayed.
        require_valid(race.setup, "the race's set-up")
    if move.phase is Phase.OFFICIATING and race.tape is None:
        raise RefusedError("the tape must be closed before Officiating")
    if move.phase is Phase.RESULTS:
        require_no_open_protest(race)
    return events.PhaseOrdered(move.phase, move.at, move.by, move.reason)


def _close_tape(race: Race, command: CloseTape) -> events.TapeClosed:
    if race.tape or race.phase not in lifecycle.DRIVING | {Phase.FINISHED}:
        raise RefusedError(f"no tape is open: the race is in {race.phase}")
    return events.TapeClosed(command.frames, command.final_hash, command.tape_head)


def _end_inputs(race: Race, frame: int) -> Iterator[events.Event]:
    require_driving(race)
    yield events.InputsEnded(frame)
    for index, car in enumerate(race.cars):
        if car.status is Status.RUNNING:
            yield events.CarRetired(frame, index, len(car.laps) + 1, "inputs_ended")
    phases = (Phase.COUNTDOWN, *lifecycle.REACHED_BY_DRIVING)
    for phase in phases[phases.index(race.phase) + 1 :]:
        yield events.PhaseReached(frame, phase)
