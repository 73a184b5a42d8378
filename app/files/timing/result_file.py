"""A result file, as every reader is given it."""

import io
import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.timesheet import Timesheet
from racereferee.files.json_text import parse_json
from racereferee.files.table import Column, top_rows
from racereferee.files.text import CODE_PAGES, as_text, codec_name, not_text
from racereferee.files.workbook import is_workbook

_JSON_WRAPPERS = ("data", "content")
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|\]|$))')
_XML_START = re.compile(r"\s*<(\?xml|!|rFactorXML|\w+[^\n,;\t]*>\s*(<|$))")
_NOT_ASCII = re.compile("[\x80-\xff]+")


class UnreadableError(BadInputError):
    """The file is damaged, or is in none of the formats that can be read."""


@attrs.frozen(slots=False)
class ResultFile:
    """A file's bytes, and what the steward said about them. A reader takes the view it needs."""

    content: bytes
    name: str
    session: str
    """The session that was asked for, or empty."""
    encoding: str
    """Empty for a workbook."""
    encoding_is_given: bool = False

    @cached_property
    def text(self) -> str:
        """The text of a file that a game wrote, with line feeds. Empty for a workbook."""
        if is_workbook(self.content):
            return ""
        file, errors = io.BytesIO(self.content), "strict" if self.encoding_is_given else "replace"
        if self.encoding in CODE_PAGES and not self.encoding_is_given:
            # A game copies each name as its player's computer sent it, so some can be UTF-8.
            return _NOT_ASCII.sub(self._letters, as_text(file, "latin-1").read())
        try:
            return as_text(file, codec_name(self.encoding), errors).read()
        except UnicodeError:
            raise not_text(self.name, self.encoding) from None

    @property
    def is_json(self) -> bool:
        return bool(_JSON_START.match(self.text))

    @property
    def is_xml(self) -> bool:
        return bool(_XML_START.match(self.text))

    def json_with(self, *keys: str) -> dict[str, Any] | None:
        """Return the top JSON object that has one of `keys`, looking inside an API's wrappers."""
        data = self._json if self.is_json else None
        while isinstance(data, dict):
            if any(key in data for key in keys):
                return data
            data = next((data[key] for key in _JSON_WRAPPERS if key in data), None)
        return None

    def json_list(self) -> list[Any] | None:
        """Return the JSON if it is a list, looking inside an API's wrappers."""
        data = self._json if self.is_json else None
        while isinstance(data, dict):
            data = next((data[key] for key in _JSON_WRAPPERS if key in data), None)
        return data if isinstance(data, list) else None

    @cached_property
    def top_rows(self) -> list[list[str]]:
        """The rows that could be a table's header. A file that is no table has none."""
        try:
            is_table = not (self.is_json or self.is_xml)
            return top_rows(self.content, self.name, self.encoding) if is_table else []
        except BadInputError:
            return []  # The reader of lap tables says what is wrong.

    def has_columns(self, *names: str) -> bool:
        """Return whether the file is a table with all these headings."""
        return any(
            all(Column(name).place_in(row) is not None for name in names)
            for row in self.top_rows
            if len(row) >= len(names)
        )

    def rewritten(self, text: str) -> "ResultFile":
        """Return this file with other text."""
        return ResultFile(text.encode(errors="replace"), self.name, self.session, "utf-8")

    @cached_property
    def _json(self) -> object:
        try:
            return parse_json(self.text.rstrip("\0\x1a \n"), self.name)
        except json.JSONDecodeError as error:
            raise UnreadableError(
                f"{self.name}, line {error.lineno}: this JSON is cut off or damaged ({error.msg})"
            ) from None
        except BadInputError as error:
            raise UnreadableError(str(error)) from None

    def _letters(self, found: re.Match[str]) -> str:
        letters = found[0].encode("latin-1")
        try:
            return letters.decode()
        except UnicodeError:
            return letters.decode(self.encoding, "replace")


Reader = Callable[[ResultFile], Timesheet]
"""One version of one format's reader. What it makes of a file never changes after a release."""
