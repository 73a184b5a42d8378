"""The evidence for an incident as plain data, with a digest that a ruling can cite."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND, Inputs
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.state import Race
from racereferee.domain.setup.track import TrackKind
from racereferee.domain.stewarding.fault import Suggestion, suggest

if TYPE_CHECKING:
    from racereferee.replay.playback.seeking import Replay

Data = dict[str, Any]

_BEFORE_FRAMES = 5 * FRAMES_PER_SECOND
_AFTER_FRAMES = 3 * FRAMES_PER_SECOND
_CAN_BE_FORCED = (IncidentKind.WALL_HIT, IncidentKind.TRACK_LIMITS, IncidentKind.CUT)


def evidence_for(race: Race, incident: Incident, open_replay: Callable[[], "Replay"]) -> Data:
    """It depends on the driving alone, so no later ruling changes it or its digest."""
    noted = incident.noted
    found: Data = {
        "measurements": None,
        "what_if": [],
        "caveat": None,
        "inputs": None,
        "path": None,
    }
    if race.level is Level.LOG:
        why = "an imported race has no frames to measure; judge it from video"
        suggestion = Suggestion(None, "no suggestion", [why])
    else:
        replay = open_replay()
        found["inputs"] = _input_traces(replay, race, incident)
        if len(incident.cars) == 1:
            suggestion = _alone(race, incident)
        else:
            suggestion = _examine_contact(replay, race, incident, found)
        suggestion = _unless_forced(suggestion, replay, race, incident)
    data: Data = _rounded(
        {
            "incident": noted.incident,
            "kind": noted.kind.value,
            "level": race.level.value,
            "frame": noted.frame if race.level is Level.PHYSICS else None,
            "lap": noted.lap or None,
            "drivers": [race.cars[car].driver for car in incident.cars],
            "detail": incident.detail,
            **suggestion._asdict(),
            **found,
        }
    )
    canonical = json.dumps(data, sort_keys=True, separators=(",", ":"))
    return data | {"digest": sha256(canonical.encode()).hexdigest()}


def _examine_contact(replay: "Replay", race: Race, incident: Incident, found: Data) -> Suggestion:
    """Adds the measurements and the what-ifs to `found`."""
    from racereferee.replay.evidence.contact import Scene
    from racereferee.replay.evidence.measuring import contact_facts
    from racereferee.replay.evidence.what_if import CAVEAT, path_of, what_ifs

    scene = Scene(replay, race, incident)
    facts = contact_facts(scene)
    rows = max(scene.row - _BEFORE_FRAMES, 0), scene.row + _AFTER_FRAMES
    found.update(
        measurements=attrs.asdict(facts),
        what_if=list(what_ifs(scene)),
        caveat=CAVEAT,
        path=path_of(scene, scene.film, *rows),
    )
    if race.setup.track.kind is TrackKind.ARENA:
        return Suggestion(None, "no suggestion", ["an arena has no racing line to judge by"])
    return suggest(facts)


def _unless_forced(
    suggestion: Suggestion, replay: "Replay", race: Race, incident: Incident
) -> Suggestion:
    from racereferee.replay.evidence.interference import interference

    can_be_forced = len(incident.cars) > 1 or incident.noted.kind in _CAN_BE_FORCED
    if not (suggestion.at_fault and can_be_forced):
        return suggestion
    cause = interference(replay, race, tuple(incident.cars), incident.noted.frame)
    return Suggestion(None, "racing incident", [cause]) if cause else suggestion


def _alone(race: Race, incident: Incident) -> Suggestion:
    noted = incident.noted
    driver, kind = race.cars[noted.car].driver, noted.kind.replace("_", " ")
    for other in race.incidents if noted.kind in _CAN_BE_FORCED else ():
        touched = other.noted.kind is IncidentKind.CONTACT and noted.car in other.cars
        if touched and other.noted.frame <= noted.frame <= other.last_frame + _AFTER_FRAMES:
            why = f"{driver} had just been in incident {other.noted.incident}; judge that one first"
            return Suggestion(None, "racing incident", [why])
    what = ", ".join(filter(None, [f"{kind} on lap {noted.lap}", incident.detail]))
    return Suggestion(driver, kind, [what, "no other car touched theirs"])


def _input_traces(replay: "Replay", race: Race, incident: Incident) -> Data:
    frame = incident.noted.frame
    first = max(frame - _BEFORE_FRAMES, 0)
    recorded = replay.inputs(first, min(frame + _AFTER_FRAMES, replay.frames))
    cars = {}
    for car in incident.cars:
        inputs = [Inputs.unpacked(record.tobytes()) for record in recorded[:, car]]
        cars[race.cars[car].driver] = {
            name: [getattr(one, name) for one in inputs] for name in ("steer", "throttle", "brake")
        }
    return {"first_frame": first, "cars": cars}


def _rounded(value: Any) -> Any:
    """To thousandths, so that a platform's last digits do not show in the digest."""
    if isinstance(value, dict):
        return {name: _rounded(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(part) for part in value]
    return round(float(value), 3) + 0.0 if isinstance(value, float) else value
