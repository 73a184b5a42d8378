"""Times as timekeepers, people and spreadsheets write them."""

import re
import unicodedata
from decimal import ROUND_HALF_UP, Decimal

from racereferee.files.cells import parse_number
from racereferee.files.timing.sheets import MAX_TIME_MS

_MS_PER_DAY = 86_400_000
_HOURS = r"(?:(?P<h>\d{1,3}) ?[h:] ?)?"
_LONGEST_BARE_SECONDS = 10_000
_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u2032\u00b4\u201c\u201d\u2033\u2212\u2013", "''''\"\"\"--"
)
_SECONDS = r"(?P<s>\d{1,9})(?:[.,](?P<f>\d{0,12}))?"
_UNIT = r" ?(?:s|secs?|seconds?|\"|'')?"
_USUAL = re.compile(r"(?:(\d{1,3}):(?=[0-5]\d\.))?(\d{1,3})(?:\.(\d{1,3}))?")
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?:(?P<h>\d{1,3}):)?(?P<m>\d{1,4})[:.](?P<s>\d\d)[:.](?P<f>\d{3})",
        rf"(?:(?P<h>\d{{1,3}}):)?(?P<m>\d{{1,4}}):{_SECONDS}",
        rf"{_HOURS}(?:(?P<m>\d{{1,4}})' ?)?(?P<s>\d{{1,4}})(?:\"|'')(?P<f>\d{{0,6}})",
        rf"(?:pt)?{_HOURS}(?:(?P<m>\d{{1,4}}) ?(?:'|m|min) ?)?{_SECONDS}{_UNIT}",
    )
)
# A time cell can come out with the day that spreadsheets count from, or as just after midnight.
_DAY_ZERO = re.compile(r"(?:0 days?,?|1899-12-3[01]|1900-01-0[01]|1904-01-01)[ T]")
_AFTER_MIDNIGHT = re.compile(r"12(:\d\d:[\d.,]+) ?AM", re.IGNORECASE)


def parse_time_ms(cell: str) -> int:
    """Return a time in milliseconds. A ValueError's words follow the cell in a message."""
    if usual := _USUAL.fullmatch(cell):
        return (int(usual[1] or 0) * 60 + int(usual[2])) * 1000 + int(
            (usual[3] or "").ljust(3, "0")
        )
    text = unicodedata.normalize("NFKC", cell.translate(_TYPOGRAPHY)).strip().lstrip("'+")
    if text.startswith("-") and any(map(str.isdigit, text)):
        raise ValueError("which is negative")
    text = _AFTER_MIDNIGHT.sub(r"0\1", _DAY_ZERO.sub("", text))
    if text.casefold().endswith("ms"):
        return parse_milliseconds(text[:-2].strip())
    number = parse_number(text)
    if number is not None and 0 < number < 1 and round(number, 3) != number:
        return round(number * _MS_PER_DAY)  # A time cell that has lost its format.
    if number is not None and number >= _LONGEST_BARE_SECONDS:
        raise ValueError(
            "which could be seconds or milliseconds; write it like 1:23.456, or head the "
            "column time_ms"
        )
    parts = next((found.groupdict() for form in _FORMS if (found := form.fullmatch(text))), None)
    if parts is None:
        if number is None:
            raise ValueError("which is not a time; write it like 1:23.456 or 83.456")
        return round(number * 1000)
    hours, minutes, seconds = (int(parts[unit] or 0) for unit in "hms")
    if (parts["m"] and seconds > 59) or (parts["h"] and minutes > 59):
        raise ValueError("which has more than 59 seconds or minutes")
    ms = (Decimal(f"0.{parts['f'] or 0}") * 1000).to_integral_value(ROUND_HALF_UP)
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + int(ms)


def time_or_none_ms(text: str) -> int | None:
    """Return a time, or None for the zeros, dashes and junk by which a game says there is none."""
    try:
        time_ms = parse_time_ms(text)
    except ValueError:
        return None
    return time_ms if 0 < time_ms < MAX_TIME_MS else None


def parse_milliseconds(cell: str) -> int:
    number = parse_number(re.sub(r"(?<=\d)[., ](?=\d{3}(\D|$))", "", cell))
    if number is None:
        raise ValueError("which is not a number of milliseconds")
    if number < 0:
        raise ValueError("which is negative")
    return round(number)
