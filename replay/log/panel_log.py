"""The stream of a race's panel. It is apart from the race's, so that no export can hold it."""

from racereferee.domain.stewarding import panel
from racereferee.replay.log.codec import Topics

PANEL_TOPICS: Topics[panel.PanelEvent] = Topics(
    {"panel.voted.v1": panel.Voted, "panel.commented.v1": panel.Commented}
)


def panel_stream(race_id: str) -> str:
    return f"panel/{race_id}"
