"""Files that are known here and hold no result that can be read. Some look like lap tables."""

from racereferee.files.timing.result_file import ResultFile

_EA_EXPORT = (
    "an EA F1 game's own CSV export, which has no laps; "
    "import the JSON that Pits n' Giggles saves of the session"
)
_AL_KAMEL = "; import its results (03) or its lap analysis (23)"
_TABLES = {
    ("Pos", "Driver", "Team", "Grid", "Stops", "Best", "Time"): _EA_EXPORT,
    ("Time", "Lap", "Driver", "Team", "Incident", "Penalty"): _EA_EXPORT,
    ("NUMBER", "BESTLAP_1"): f"Al Kamel's table of best laps{_AL_KAMEL}",
    ("TIME_UTC_SECONDS", "AIR_TEMP"): f"Al Kamel's table of weather{_AL_KAMEL}",
}
_JSON = {
    "chunk_info": "iRacing's index of a lap chart; import the chunks that it lists, as one list",
    "event_seq": "iRacing's event log, which has no laps; import the result or the lap chart",
}


def known_as(file: ResultFile) -> str:
    """Return what the file is and what to import instead, or nothing if it is none of these."""
    found = [what for names, what in _TABLES.items() if file.has_columns(*names)]
    found += [what for key, what in _JSON.items() if file.is_json and f'"{key}"' in file.text]
    return next(iter(found), "")
