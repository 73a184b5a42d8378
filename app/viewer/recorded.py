"""What a page says about the source of a race at level `telemetry`."""

from typing import Any

from racereferee.domain.race.recorded import Grade
from racereferee.domain.race.state import Race


def source_in_words(race: Race) -> str | None:
    """Say in a line what a race's recording is, and what it cannot show."""
    if not (race.recording and race.course):
        return None
    accuracy = race.course.accuracy
    error_m = accuracy.error_m
    error = f"{error_m:.2g} m" if 1 <= error_m < 100 else f"{error_m:.0f} m"
    if error_m < 1:
        error = f"{max(round(error_m * 100), 1)} cm"
    cannot = {
        Grade.LINE: ["contact", "overlap", "room left", "track limits", "fault"],
        Grade.COARSE: ["a sure contact", "fault"],
        Grade.FINE: ["what-ifs"],
    }[accuracy.grade]
    if not race.course.edges_known:
        cannot.insert(-1, "the road's edges")
    *most, last = cannot
    return (
        f"Source: {race.recording.kind}, {round(accuracy.rate_hz, 1):g} Hz, to about {error}"
        f"{'' if accuracy.lateral else ', with every car on one line'}. "
        f"It cannot show {', '.join(most)}{' or ' * bool(most)}{last}."
    )


def recording_shown(race: Race) -> dict[str, Any] | None:
    """Return what decides how a recording is drawn, or None for a race that has none."""
    if not race.course:
        return None
    return {
        "source": source_in_words(race),
        "grade": race.course.accuracy.grade,
        "edges_known": race.course.edges_known,
        "disagreements": race.course.disagreements,
    }
