"""The parts of a published site: its pages, its tables, the text for a chat, and its folder."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from racereferee.domain.errors import BadInputError
from racereferee.files.postable import one_line
from racereferee.viewer.page import as_text, page

_MAKER = "Published with Race Referee."
_OWN_PAGES = re.compile(r"(round|run)-\d+[\w-]*\.html")
_CHAT_NAME_CHARS = 44
_CHAT_CHARS = 1900
"""A message in Discord holds 2,000."""


class Markup(str):
    """Made here. Anything else that goes into a page is escaped."""

    __slots__ = ()


def tag(name: str, *children: object, **attributes: str) -> Markup:
    """`name` may carry classes, as in `p.note`. A child that is None is left out."""
    element, *classes = name.split(".")
    given = attributes | ({"class": " ".join(classes)} if classes else {})
    opening = "".join(f' {key}="{as_text(value)}"' for key, value in given.items())
    inner = "".join(child if isinstance(child, Markup) else as_text(child) for child in children)
    return Markup(f"<{element}{opening}>{inner}</{element}>")


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Its first column is a place, and its second a name."""
    head = tag("tr", *(tag("th", heading) for heading in headings))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div.scrolls", tag("table", tag("thead", head), tag("tbody", *body)))


def site_page(title: str, subtitle: str, *parts: Markup | None, home: str = "") -> str:
    back = tag("a", f"Back to {home}", href="index.html") if home else None
    header = tag("header", tag("h1", title), tag("p", subtitle), back)
    body = tag("body", header, tag("main", *parts), tag("footer.note", _MAKER))
    return page(title, ("base", "site"), body)


def chat_text(tables: Mapping[str, Sequence[Sequence[object]]]) -> str:
    """Rows of place, name and figure. In a code block a name cannot format text or ping anyone."""
    lines = []
    for heading, rows in tables.items():
        names = [one_line(str(name))[:_CHAT_NAME_CHARS] for _, name, _ in rows]
        width = max(map(len, names), default=0)
        lines += ["", one_line(heading)]
        lines += [
            f"{place or '-':>2}  {name:<{width}}  {figure:>9}".rstrip()
            for (place, _, figure), name in zip(rows, names, strict=True)
        ]
    while len(text := "\n".join(lines[1:]).replace("`", "'")) > _CHAT_CHARS:
        lines.pop()
    return f"```\n{text}\n```\n"


def chat_section(text: str) -> Markup:
    lines = Markup("\n".join(map(as_text, text.splitlines())))
    return tag("details", tag("summary", "Text to paste into a chat"), tag("pre", lines))


def require_room(folder: Path) -> None:
    index = folder / "index.html"
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder} is a file; publish into a folder")
    if index.exists() and _MAKER.encode() not in index.read_bytes():
        raise BadInputError(f"{index} is not from `referee publish`; choose another folder")


def write_site(folder: Path, files: Mapping[str, str]) -> None:
    """Pages of an earlier edition go, so that a round that was taken out is no longer posted."""
    earlier = list(folder.iterdir()) if (folder / "index.html").exists() else []
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    for path in earlier:
        if _OWN_PAGES.fullmatch(path.name) and path.name not in files:
            path.unlink()
