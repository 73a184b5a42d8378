"""From a race to a page on disk."""

import os
import tempfile
from pathlib import Path

from racereferee.domain.errors import BadInputError
from racereferee.domain.sanctioning import require_incident
from racereferee.files.timing.kinds import read_timesheet
from racereferee.replay.race_file import is_race_file, require_writable
from racereferee.replay.verdict import Verdict
from racereferee.replay.verifier import verify
from racereferee.viewer.broadcast import Broadcast
from racereferee.viewer.page import replay_page
from racereferee.viewer.programme import WHAT_IFS, programme_of


def verdict_on(broadcast: Broadcast) -> Verdict:
    return verify(lambda: broadcast.log, progress=broadcast.progress, read_result=read_timesheet)


def replay_html(
    broadcast: Broadcast, verdict: Verdict, incident: int | None = None, what_ifs: int = WHAT_IFS
) -> str:
    programme = programme_of(broadcast, verdict, incident=incident, what_ifs=what_ifs)
    return replay_page(broadcast.race.title, programme)


def write_replay(
    broadcast: Broadcast,
    file: str | os.PathLike[str] | None,
    incident: int | None,
    what_ifs: int | None,
) -> Path:
    if incident is not None:
        require_incident(broadcast.race, incident)
    if what_ifs is not None and what_ifs < 0:
        raise BadInputError(f"the number of what-ifs must be 0 or more, not {what_ifs}")
    path = Path(file or Path(tempfile.mkdtemp(prefix="referee-"), "replay.html"))
    require_writable(path)
    if path.is_file() and is_race_file(path):
        raise BadInputError(f"{path} is a race file; write the page to another, such as race.html")
    chosen = WHAT_IFS if what_ifs is None else what_ifs
    path.write_text(replay_html(broadcast, verdict_on(broadcast), incident, chosen), "utf-8")
    return path
