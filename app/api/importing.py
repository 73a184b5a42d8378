"""The `import` command's choice between one race and many, which the service makes too."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from racereferee.answers.races import Arrival, Arrivals
from racereferee.api.transfer import Transfer
from racereferee.domain.errors import BadInputError
from racereferee.files.given import Upload
from racereferee.races.transfer import SeveralRacesError

_FOR_ONE_RACE = {
    "decisions": "--decisions",
    "laps": "--laps",
    "start": "--start",
    "accuracy_m": "--accuracy",
}


def import_whatever(
    referee: Transfer, file: Path | Upload, race: str | None, *, all_sessions: bool, **options: Any
) -> Arrival | Arrivals:
    """Import one race, or many if `file` holds result files. By default an id is a file's name."""
    if not all_sessions:
        with suppress(SeveralRacesError):
            own_id = _name_of(file) if race is None else race
            return {"race": own_id, "warnings": referee.import_file(file, own_id, **options)}
    for name, flag in _FOR_ONE_RACE.items():
        if options.pop(name, None) is not None:
            raise BadInputError(f"{flag} is for one race, so import that race alone")
    return referee.import_races(file, race or "", all_sessions=all_sessions, **options)


def _name_of(file: Path | Upload) -> str:
    if isinstance(file, Path) and file.is_dir():
        return file.resolve().name
    return Path(file.name).stem.removesuffix(".tar")
