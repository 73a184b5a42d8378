"""Writes posters and decisions as chat messages, each short enough for Discord."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from racereferee.files.postable import markdown_text, one_line
from racereferee.posting.posters import Line, Poster

MESSAGE_CHARS = 2000
_NAME_CHARS, _LINE_CHARS = 34, 300
_FENCE = "```\n"


def poster_messages(poster: Poster) -> list[str]:
    """Return a whole poster. It is in code blocks, where a name cannot format text or ping."""
    room = MESSAGE_CHARS - 2 * len(_FENCE)
    return [f"{_FENCE}{text}{_FENCE}" for text in _packed(_lines(poster), room)]


def summary_message(posters: Iterable[Poster], most_rows: int = 10) -> str:
    """Return several posters as one message, with as many rows of each table as fit."""
    posters = list(posters)
    for rows in range(most_rows, -1, -1):
        cut = (p._replace(tables={h: own[:rows] for h, own in p.tables.items()}) for p in posters)
        lines = [line for poster in cut for line in ("\n", *_lines(poster))][1:]
        first, *others = list(_packed(lines, MESSAGE_CHARS - 2 * len(_FENCE))) or [""]
        if not others:
            break
    return f"{_FENCE}{first}{_FENCE}"


def decision_messages(title: str, entry: Mapping[str, Any], moves: str) -> list[str]:
    """Return an entry of a race's history, with the places that it changed."""
    words = f"{entry['id']}: {entry['what']}"
    parts = [f"**{markdown_text(title)}**\n", *_escaped(words), "\n"]
    for label, text in (("By", entry["by"]), ("Reason", entry["reason"]), ("Places", moves)):
        parts += [f"{label}: ", *_escaped(text), "\n"] if text else []
    return list(_packed(parts, MESSAGE_CHARS))


def _lines(poster: Poster) -> Iterator[str]:
    yield from map(_in_block, (poster.title, poster.state))
    for heading, rows in poster.tables.items():
        yield "\n" + _in_block(heading) * bool(heading)
        name_chars = min(max((len(row.name) for row in rows), default=0), _NAME_CHARS)
        figure_chars = max((len(row.figure) for row in rows), default=0)
        yield from (_row(row, name_chars, figure_chars) for row in rows)


def _row(row: Line, name_chars: int, figure_chars: int) -> str:
    text = _in_block(
        f"{row.place or '-':>2}  {row.name:<{name_chars}}  {row.figure:>{figure_chars}}"
    )
    return text + _in_block(f"    ({row.note})") * bool(row.note)


def _in_block(text: str) -> str:
    return one_line(text).replace("`", "'")[:_LINE_CHARS].rstrip() + "\n"


def _escaped(text: str) -> list[str]:
    """Return a user's text in pieces that a message can end after."""
    words = (w[at : at + 200] for w in one_line(text).split() for at in range(0, len(w), 200))
    # At the start of a line these would make a heading or a list.
    escaped = (markdown_text(word) for word in words)
    return [("\\" * (word[0] in "#-")) + word + " " for word in escaped]


def _packed(pieces: Iterable[str], room: int) -> Iterator[str]:
    """Join pieces into as few texts as fit. Discord counts an emoji as two characters."""
    text = ""
    for piece in pieces:
        if len((text + piece).encode("utf-16-le", "replace")) > 2 * room:
            yield text
            text = ""
        text += piece
    if text.strip():
        yield text
