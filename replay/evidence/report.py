"""The evidence for an incident as plain data, with a digest that a ruling can cite."""

import json
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.state import Race
from racereferee.domain.stewarding.fault import Suggestion, suggest

if TYPE_CHECKING:
    from racereferee.replay.frames.frames import FrameSource

Data = dict[str, Any]

_BEFORE_FRAMES = 5 * FRAMES_PER_SECOND
_AFTER_FRAMES = 3 * FRAMES_PER_SECOND
_CAN_BE_FORCED = (IncidentKind.WALL_HIT, IncidentKind.TRACK_LIMITS, IncidentKind.CUT)


def evidence_for(race: Race, incident: Incident, source: "FrameSource | None") -> Data:
    """Gather the evidence. It depends on the driving alone, so no ruling changes its digest."""
    noted = incident.noted
    found: Data = {
        "measurements": None,
        "what_if": [],
        "caveat": None,
        "inputs": None,
        "path": None,
    }
    if source is None:
        suggestion = _no_suggestion(
            "an imported race has no frames to measure; judge it from video"
        )
    elif noted.frame >= source.frame_count:
        suggestion = _no_suggestion("the frames end before this incident; judge it from video")
    else:
        found["inputs"] = _input_traces(source, race, incident)
        if len(incident.cars) == 1:
            suggestion = _alone(race, incident)
        else:
            suggestion = _examine_contact(source, race, incident, found)
        suggestion = _unless_forced(suggestion, source, race, incident)
    data: Data = _rounded(
        {
            "incident": noted.incident,
            "kind": noted.kind.value,
            "level": race.level.value,
            "frame": noted.frame if race.level.has_frames else None,
            "lap": noted.lap or None,
            "drivers": [race.cars[car].driver for car in incident.cars],
            "detail": incident.detail,
            **suggestion._asdict(),
            **found,
        }
    )
    canonical = json.dumps(data, sort_keys=True, separators=(",", ":"))
    return data | {"digest": sha256(canonical.encode()).hexdigest()}


def _no_suggestion(why: str) -> Suggestion:
    return Suggestion(None, "no suggestion", [why])


def _examine_contact(
    source: "FrameSource", race: Race, incident: Incident, found: Data
) -> Suggestion:
    """Add the measurements to `found`, and the what-ifs if the source is an engine's replay."""
    from racereferee.replay.evidence.contact import Contact, frames_around
    from racereferee.replay.evidence.measuring import contact_facts
    from racereferee.replay.evidence.traces import missing_for_traces
    from racereferee.replay.evidence.what_if import CAVEAT, path_of, what_ifs
    from racereferee.replay.frames.replay import Replay

    frames = frames_around(source, incident.noted.frame)
    if missing := missing_for_traces(frames):
        return _no_suggestion(f"a contact cannot be measured without {', '.join(missing)}")
    contact = Contact(source, frames, race, incident)
    facts = contact_facts(contact)
    rows = slice(max(contact.row - _BEFORE_FRAMES, 0), contact.row + _AFTER_FRAMES)
    path = path_of(contact, contact.cars, contact.first_frame, rows)
    found.update(measurements=attrs.asdict(facts), path=path)
    if isinstance(source, Replay) and source.engine.has_what_ifs:
        found.update(what_if=list(what_ifs(contact, source)), caveat=CAVEAT)
    if source.road.arena:
        return _no_suggestion("an arena has no racing line to judge by")
    return suggest(facts)


def _unless_forced(
    suggestion: Suggestion, source: "FrameSource", race: Race, incident: Incident
) -> Suggestion:
    from racereferee.replay.evidence.interference import interference

    can_be_forced = len(incident.cars) > 1 or incident.noted.kind in _CAN_BE_FORCED
    if not (suggestion.at_fault and can_be_forced):
        return suggestion
    cause = interference(source, race, tuple(incident.cars), incident.noted.frame)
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


def _input_traces(source: "FrameSource", race: Race, incident: Incident) -> Data:
    frame = incident.noted.frame
    window = range(max(frame - _BEFORE_FRAMES, 0), min(frame + _AFTER_FRAMES, source.frame_count))
    channels = source.sample(window, ("steer", "throttle", "brake")).channels
    cars = {
        race.cars[car].driver: {name: table[:, car].tolist() for name, table in channels.items()}
        for car in incident.cars
    }
    return {"first_frame": window.start, "cars": cars}


def _rounded(value: Any) -> Any:
    """Round to thousandths, so that a platform's last digits do not show in the digest."""
    if isinstance(value, dict):
        return {name: _rounded(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(part) for part in value]
    return round(float(value), 3) + 0.0 if isinstance(value, float) else value
