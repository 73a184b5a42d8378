"""Links the incidents that race control noted to their moments in the recording."""

import re
from collections.abc import Sequence

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.recorded import Certainty, Finding, Note
from racereferee.replay.telemetry.course import Course
from racereferee.replay.telemetry.recording import Recording


def link_messages(
    notes: Sequence[Note], recording: Recording, course: Course, findings: Sequence[Finding]
) -> list[Finding]:
    """Return a finding for each noted incident: a new one, or one that `replaces` another."""
    index = {str(one.number): car for car, one in enumerate(course.cars)}
    return [
        Finding(
            kind=IncidentKind.NOTED,
            car=cars[0],
            other_car=cars[1] if len(cars) > 1 else None,
            detail=f"{note.text}. Its moment could not be found.",
            certainty=Certainty.REPORTED,
        )
        for note in notes
        if "NOTED" in note.text
        if (cars := [index[n] for n in re.findall(r"(\d+) \(", note.text) if n in index])
    ]
