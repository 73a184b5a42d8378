"""Version 1 of the readers. It is frozen, because the imports that it made must still verify.

Its faults stay too. Version 2 of each reader, in the folder above, calls the steps in this folder
and corrects what goes in or comes out.

Imports by version 1 recorded no encoding, so a rule here finds it. Nothing else may use the rule.
"""

import codecs
import io
from contextlib import suppress
from functools import cached_property

from racereferee.files.text import WESTERN, as_text
from racereferee.files.timing.result_file import Reader, ResultFile
from racereferee.files.timing.version_1 import (
    assetto_corsa,
    competizione,
    iracing,
    lap_table,
    rfactor,
)

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}
_STRAY_BYTES = {0xDC00 + one: bytes([one]).decode(WESTERN, "replace") for one in range(128, 256)}


def _finding_the_encoding(read: Reader) -> Reader:
    return lambda file: read(_File(file.content, file.name, file.session, _encoding(file.content)))


read_lap_table = _finding_the_encoding(lap_table.read)
read_assetto_corsa = _finding_the_encoding(assetto_corsa.read)
read_competizione = _finding_the_encoding(competizione.read)
read_rfactor = _finding_the_encoding(rfactor.read)
read_iracing = _finding_the_encoding(iracing.read)


class _File(ResultFile):
    @cached_property
    def text(self) -> str:
        """In a game's file, a byte that is not UTF-8 is Windows-1252, even beside UTF-8."""
        file = io.BytesIO(self.content)
        if self.encoding not in ("utf-8", WESTERN):
            return as_text(file, self.encoding, "replace").read()
        return as_text(file, "utf-8", "surrogateescape").read().translate(_STRAY_BYTES)


def _encoding(content: bytes) -> str:
    for marks, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(marks):
            return encoding
    # With no mark, UTF-16 shows in the zero byte beside each digit and separator.
    start = content[:4096]
    even_zeros, odd_zeros = start[0::2].count(0), start[1::2].count(0)
    if max(even_zeros, odd_zeros) > len(start) / 8:
        return "utf-16-le" if odd_zeros > even_zeros else "utf-16-be"
    with suppress(UnicodeError):
        content.decode()
        return "utf-8"
    return WESTERN
