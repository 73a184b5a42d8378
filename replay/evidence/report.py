"""The evidence for an incident as plain data, with a digest that a ruling can cite."""

import json
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.recorded import Certainty, Finding
from racereferee.domain.race.recording_events import CourseFound
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import ProtestFiled
from racereferee.domain.stewarding.contact_facts import ContactFacts
from racereferee.domain.stewarding.fault import Suggestion, suggest

if TYPE_CHECKING:
    from racereferee.replay.evidence.contact import Contact
    from racereferee.replay.frames.frames import FrameSource

Data = dict[str, Any]

_BEFORE_FRAMES = 5 * FRAMES_PER_SECOND
_AFTER_FRAMES = 3 * FRAMES_PER_SECOND
_CLOSE_M = 15.0
_INPUTS = ("steer", "throttle", "brake")
_NO_FRAMES = "an imported race has no frames to measure; judge it from video"
_CAN_BE_FORCED = (IncidentKind.WALL_HIT, IncidentKind.TRACK_LIMITS, IncidentKind.CUT)


def evidence_for(race: Race, incident: Incident, source: "FrameSource | None") -> Data:
    """Gather the evidence. It depends on the driving alone, so no ruling changes its digest."""
    noted, found = incident.noted, _nothing_measured()
    if source is None:
        suggestion = _no_suggestion(_NO_FRAMES)
    elif race.course:
        suggestion = _examine_recorded(source, race, race.course, incident, found)
    elif noted.frame >= source.frame_count:
        suggestion = _no_suggestion("the frames end before this incident; judge it from video")
    else:
        found["inputs"] = _input_traces(source, race, incident)
        if len(incident.cars) == 1:
            suggestion = _alone(race, incident)
        else:
            suggestion = _examine_contact(source, race, incident, found)
        suggestion = _unless_forced(suggestion, source, race, incident)
    return _with_digest(race, incident, suggestion, found)


def evidence_for_protest(race: Race, protest: ProtestFiled, source: "FrameSource | None") -> Data:
    """Gather the evidence for a protest that names a lap.

    It is that of the cars' incident on that lap, or else of the moment when they were closest.
    """
    from racereferee.replay.evidence.moments import closest_moment, incident_on_lap, protester

    cars, lap = (protest.against, protester(race, protest)), protest.lap or 1
    if incident := incident_on_lap(race, *cars, lap):
        return evidence_for(race, incident, source) | {"protest": protest.id}
    moment, found = closest_moment(source, race, *cars, lap), _nothing_measured()
    if source is None:
        suggestion = _no_suggestion(_NO_FRAMES)
    elif race.course:
        suggestion = _examine_recorded(source, race, race.course, moment, found)
    elif not moment.noted.frame:
        suggestion = _no_suggestion("there is no evidence: the cars did not meet on that lap")
    else:
        from racereferee.replay.evidence.observing import observed

        found.update(inputs=_input_traces(source, race, moment))
        found.update(observed=observed(source, race, moment))
        suggestion = _no_contact(source, race, moment, found)
    found.update(incident=None, kind="protest")
    return _with_digest(race, moment, suggestion, found) | {"protest": protest.id}


def _nothing_measured() -> Data:
    return {"measurements": None, "what_if": [], "caveat": None, "inputs": None, "path": None}


def _with_digest(race: Race, incident: Incident, suggestion: Suggestion, found: Data) -> Data:
    noted = incident.noted
    timed = incident.report is None or noted.frame > 0
    data: Data = _rounded(
        {
            "incident": noted.incident,
            "kind": noted.kind.value,
            "level": race.level.value,
            "frame": noted.frame if race.level.has_frames and timed else None,
            "lap": noted.lap or None,
            "drivers": [race.cars[car].driver for car in incident.cars],
            "detail": incident.detail,
            **suggestion._asdict(),
            **found,
        }
    )
    canonical = json.dumps(data, sort_keys=True, separators=(",", ":"))
    return data | {"digest": sha256(canonical.encode()).hexdigest()}


def _examine_recorded(
    frames: "FrameSource", race: Race, course: CourseFound, incident: Incident, found: Data
) -> Suggestion:
    """Add to `found` what a recording can show of an incident, and no more."""
    from racereferee.replay.evidence import observing
    from racereferee.replay.evidence.moments import at_its_moment
    from racereferee.replay.evidence.recorded import Recorded

    report = incident.report
    certainty = report.certainty if isinstance(report, Finding) else Certainty.REPORTED
    incident = at_its_moment(frames, race, incident)
    frame, kind = incident.noted.frame, incident.noted.kind
    source = Recorded(frames, course, race.incidents, frame)
    found.update(certainty=certainty.value, limits=source.limits, observed=None, uncertainty={})
    if not frame:
        return _no_suggestion("there is no evidence: its moment is not in the recording")
    if absent := observing.absent_drivers(source, race, incident):
        who = " and ".join(absent)
        return _no_suggestion(f"there is no evidence: the recording lacks {who} at that moment")
    inputs, seen = _input_traces(source, race, incident), observing.observed(source, race, incident)
    found.update(inputs=inputs if any(inputs["cars"].values()) else None, observed=seen)
    found.update(frame=frame, uncertainty=observing.uncertainty(source, seen))
    if not source.fine:
        return _no_suggestion("these positions cannot show fault; judge it from video")
    if len(incident.cars) == 1:
        if kind is IncidentKind.TRACK_LIMITS and certainty is Certainty.MEASURED:
            return _alone(race, incident)
        return _no_suggestion("no other car is known to be involved")
    touched = kind is IncidentKind.CONTACT and certainty is not Certainty.POSSIBLE
    if touched and observing.boxes_meet(source, incident):
        measured = _measure(source, race, incident, found)
        if isinstance(measured, list):
            return _lacking(measured)
        suggestion = observing.advice(source, incident, measured[1])
    else:
        suggestion = _no_contact(source, race, incident, found)
    if found["measurements"]:
        found["uncertainty"] |= observing.contact_uncertainty(source, found["measurements"])
    return suggestion


def _no_contact(source: "FrameSource", race: Race, incident: Incident, found: Data) -> Suggestion:
    """Measure two cars that came close, and blame nobody."""
    if found["observed"]["nearest_m"] < _CLOSE_M:
        _measure(source, race, incident, found)
    if facts := found["measurements"]:
        facts["nose_to_tail"] = False
        facts["attacker"]["impact"] = facts["defender"]["impact"] = "none"
    return _no_suggestion("no contact between them is proved at that moment")


def _no_suggestion(why: str) -> Suggestion:
    return Suggestion(None, "no suggestion", [why])


def _lacking(channels: list[str]) -> Suggestion:
    return _no_suggestion(f"a contact cannot be measured without {', '.join(channels)}")


def _measure(
    source: "FrameSource", race: Race, incident: Incident, found: Data
) -> "tuple[Contact, ContactFacts] | list[str]":
    """Add two cars' measurements and paths to `found`, or return the channels that are lacking."""
    from racereferee.replay.evidence.contact import Contact, frames_around
    from racereferee.replay.evidence.measuring import contact_facts
    from racereferee.replay.evidence.traces import missing_for_traces
    from racereferee.replay.evidence.what_if import path_of

    frames = frames_around(source, incident.noted.frame)
    if missing := missing_for_traces(frames):
        return missing
    contact = Contact(source, frames, race, incident)
    facts = contact_facts(contact)
    rows = slice(max(contact.row - _BEFORE_FRAMES, 0), contact.row + _AFTER_FRAMES)
    path = path_of(contact, contact.cars, contact.first_frame, rows)
    found.update(measurements=attrs.asdict(facts), path=path)
    return contact, facts


def _examine_contact(
    source: "FrameSource", race: Race, incident: Incident, found: Data
) -> Suggestion:
    """Add the measurements to `found`, and the what-ifs if the source is an engine's replay."""
    from racereferee.replay.evidence.what_if import CAVEAT, what_ifs
    from racereferee.replay.frames.replay import Replay

    measured = _measure(source, race, incident, found)
    if isinstance(measured, list):
        return _lacking(measured)
    contact, facts = measured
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
    channels = source.sample(window, _INPUTS).channels
    cars = {
        race.cars[car].driver: {n: channels[n][:, car].tolist() for n in channels if n in _INPUTS}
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
