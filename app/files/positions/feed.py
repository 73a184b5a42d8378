"""The updates in Formula One's live timing, as Fast-F1 records them or as its archive has them."""

import ast
import base64
import json
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from racereferee.domain.errors import BadInputError
from racereferee.files.positions.members import MAX_BYTES, Member, require_modest_size
from racereferee.files.positions.records import fields, seconds_in
from racereferee.files.text import MEGABYTE

_RECORDED = re.compile(r"""\[['"]([A-Z][\w.]+)['"], ?['"{]""")
_ARCHIVED = re.compile(r"""(\d\d:\d\d:\d\d\.\d{3})(?=["{])""")
_MAX_LINE = MEGABYTE // 2


class Update(NamedTuple):
    topic: str
    payload: dict[str, Any]
    time_s: float
    """From 1970, or in the archive from the start of the stream. NaN if it is not given."""


def is_feed(member: Member) -> bool:
    return any(
        _RECORDED.match(line) or _ARCHIVED.match(line) for line in member.head.split("\n")[:5]
    )


def updates_in(
    members: list[Member], topics: Mapping[str, str], problems: list[str]
) -> Iterator[Update]:
    """Yield the updates to `topics`, each of which has a pattern that a wanted line matches.

    Malformed lines are skipped, and `problems` gets a warning about them.
    """
    require_modest_size(members)
    unpacked = 0
    for member in members:
        skipped = []
        for line_number, text in enumerate(member.text(), start=1):
            if not (line := text.strip()):
                continue
            try:
                topic = _topic(member, line)
                if topic in topics and re.search(topics[topic], line):
                    payload, time_s = _parts(line)
                    if isinstance(payload, str):
                        payload = _unpacked(payload) if topic.endswith(".z") else payload
                        unpacked += len(payload)
                        payload = json.loads(payload)
                    yield Update(topic, fields(payload), time_s)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, zlib.error):
                skipped.append(line_number)
            if unpacked > MAX_BYTES:
                raise BadInputError(f"{member.name}: it unpacks to over {MAX_BYTES // MEGABYTE} MB")
        if skipped:
            lines = ", ".join(map(str, skipped[:5])) + ", and others" * (len(skipped) > 5)
            problems.append(f"{member.name}: skipped {len(skipped)} malformed (line {lines})")


def _topic(member: Member, line: str) -> str:
    if len(line) < _MAX_LINE:
        if (recorded := _RECORDED.match(line)) and line.endswith(("']", '"]')):
            return recorded[1]
        if _ARCHIVED.match(line):
            return member.path.name.removesuffix(".txt").removesuffix(".jsonStream")
    raise ValueError


def _parts(line: str) -> tuple[Any, float]:
    if archived := _ARCHIVED.match(line):
        return line[archived.end() :], seconds_in(archived[1])
    with warnings.catch_warnings(action="ignore"):
        _, payload, time = json.loads(line) if line[1] == '"' else ast.literal_eval(line)
    return payload, seconds_in(str(time))


def _unpacked(payload: str) -> bytes:
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(base64.b64decode(payload), MEGABYTE)
