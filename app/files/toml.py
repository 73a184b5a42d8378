"""TOML files as validated values, and values as TOML that loads again."""

import re
import tomllib
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from racereferee.domain.errors import BadInputError
from racereferee.domain.validation import Fault, faults_in
from racereferee.files.given import Given, opened
from racereferee.files.structure import Builder, field_name, to_data
from racereferee.files.text import MEGABYTE, decode

MAX_TOML_BYTES = 8 * MEGABYTE
MAX_TOML_VALUES = 500_000
MAX_KEY_PARTS = 32
# The parser's time and memory grow with the square of a dotted key's length.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(f"{_KEY_PART}(?:{_KEY_PART}){{{MAX_KEY_PARTS - 1}}}")
MAX_DEPTH = 32
_NOT_BRACKETS = re.compile(
    r'''"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#.*|[^][{}"'#]++"""
)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_FAULTS_SHOWN = 30
_NO_BREAK_SPACE = "\xa0"
_SPREAD_NUMBERS = re.compile(r"\[\n(?: +[-+.\de]+,\n)+ *\]")
_LONGEST_JOINED_LIST = 80

Value = TypeVar("Value")


class InvalidValueError(BadInputError):
    """The error for data that has faults. Its message lists them."""

    def __init__(self, source: str, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        lines = [f"  {fault}" for fault in self.faults[:_FAULTS_SHOWN]]
        if len(self.faults) > _FAULTS_SHOWN:
            lines.append(f"  and {len(self.faults) - _FAULTS_SHOWN} more")
        super().__init__("\n".join([f"{source} is not valid:", *lines]))


def read_toml(path: Path) -> dict[str, Any]:
    return given_toml(path, "the file")[1]


def given_toml(file: Given, what: str) -> tuple[str, dict[str, Any]]:
    """Return a TOML file's name, for messages, and its data."""
    name, content = opened(file, what, MAX_TOML_BYTES)
    return name, parse_toml(decode(content, name), name)


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """Parse TOML. Refuse first what would take too much time or memory."""
    if text.count(",") + text.count("\n") > MAX_TOML_VALUES:
        raise BadInputError(f"{source}: TOML can have at most {MAX_TOML_VALUES:,} lines and values")
    if _LONG_KEY.search(text):
        raise BadInputError(
            f"{source}: this TOML is too deep; a key has over {MAX_KEY_PARTS} parts"
        )
    if max(accumulate(map(_STEPS.__getitem__, _NOT_BRACKETS.sub("", text))), default=0) > MAX_DEPTH:
        raise BadInputError(f"{source}: this TOML is too deep; it has over {MAX_DEPTH} levels")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if _NO_BREAK_SPACE in text:  # Text copied from a web page has them for spaces.
            return parse_toml(text.replace(_NO_BREAK_SPACE, " "), source)
        curly = re.search("[\u2018\u2019\u201c\u201d]", text)
        hint = "; if a value is in curly quotes, make them straight" if curly else ""
        raise BadInputError(f"{source}: not valid TOML: {error}{hint}") from None
    except (RecursionError, ValueError):
        raise BadInputError(f"{source}: this TOML is too deep, or a number too long") from None


def take(data: dict[str, Any], name: str) -> Any:
    """Remove the key `name` from `data`, however it is spelt, and return its value or None."""
    key = next((key for key in data if field_name(key) == name), name)
    return data.pop(key, None)


def value_from(
    kind: type[Value],
    data: object,
    source: str,
    start: Value | None = None,
    further_faults: Callable[[Value], Iterable[Fault]] = lambda _: (),
) -> Value:
    """Return a valid `kind`: `data` laid over `start`, or the defaults. Report every fault."""
    builder = Builder()
    value: Value = builder.build(kind, data, start)
    further = () if value is None else further_faults(value)
    if faults := [*builder.faults, *faults_in(value), *further]:
        raise InvalidValueError(source, faults)
    return value


def to_toml(value: object) -> str:
    """Return `value` as TOML. A short list of numbers, such as a point, stays on one line."""

    def joined(spread: re.Match[str]) -> str:
        line = f"[{' '.join(spread[0][1:-1].split()).rstrip(',')}]"
        return line if len(line) <= _LONGEST_JOINED_LIST else spread[0]

    return _SPREAD_NUMBERS.sub(joined, tomli_w.dumps(to_data(value)))
