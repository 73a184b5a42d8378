"""Numbers and text as spreadsheets write them in a cell."""

import math
import re

_FORMULA = re.compile(r"'*[\s=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_PLAIN = re.compile(r"-?[0-9]{1,20}\.?[0-9]{0,20}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[., '])\d{3}((?P=mark)\d{3})*(?P<rest>[.,]\d*)?")
_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\xa0\u202f\u2009\u2019\uff0e\uff0d", "--   '.-"
)


def inert(text: str) -> str:
    """Return `text`, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def original(cell: str) -> str:
    """Return the text that `inert` turned into `cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def parse_number(cell: str) -> float | None:
    """Return the finite number in `cell`, or None. A lone point or comma is the decimal mark."""
    if _PLAIN.fullmatch(cell):
        return float(cell)
    text = cell.translate(_TYPOGRAPHY).removeprefix("'")
    percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        if not grouped or grouped["mark"] in (grouped["rest"] or ""):
            return None
        text = text.replace(grouped["mark"], "")
    number = float(text.replace(",", ".")) / (100 if percent else 1)
    return number if math.isfinite(number) else None


def may_be_thousands(cell: str) -> bool:
    """Return whether `cell` is like `1,234`, which can be a whole number or a decimal."""
    return bool(_GROUPED.fullmatch(cell) and _NUMBER.fullmatch(cell))
