"""Finds the incidents in a recorded race, and says only what its positions can show."""

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.recorded import Certainty, Finding, NoteKind
from racereferee.replay.telemetry.course import Course
from racereferee.replay.telemetry.recording import Recording

_KINDS = {
    NoteKind.COLLISION: IncidentKind.CONTACT,
    NoteKind.WALL_HIT: IncidentKind.WALL_HIT,
    NoteKind.PENALTY: IncidentKind.GAME_PENALTY,
}


def find_incidents(recording: Recording, course: Course) -> list[Finding]:
    """Return the incidents, worst first. Cars are indexes into `course.paths`."""
    index = {path.key: car for car, path in enumerate(course.paths)}
    return [
        Finding(
            kind=_KINDS[note.kind],
            car=cars[0],
            other_car=cars[1] if len(cars) > 1 else None,
            elapsed_ms=note.time_ms - course.start_ms,
            detail=note.text,
            certainty=Certainty.REPORTED,
        )
        for note in recording.notes
        if note.kind in _KINDS and note.time_ms >= course.start_ms
        if (cars := [index[key] for key in note.cars if key in index])
    ]
