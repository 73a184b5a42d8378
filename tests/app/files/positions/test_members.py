import gzip
import hashlib
import lzma
import tracemalloc
import zipfile

import pytest

from racereferee.domain.errors import BadInputError
from racereferee.files.positions import members
from racereferee.files.positions.kinds import read_recording
from racereferee.files.text import MEGABYTE
from tests.support.positions import csv_of, openf1_rows, read, tarred, zipped

TABLE = csv_of(openf1_rows())
FILES = {"night/location.csv": TABLE, "__MACOSX/._location.csv": TABLE[:99], "notes.txt": "Hello"}
PACKINGS = {
    "zip": zipped,
    "tar": tarred,
    "tar.gz": lambda files: tarred(files, "gz"),
    "tar.xz": lambda files: tarred(files, "xz"),
    "gz": lambda files: gzip.compress(files["night/location.csv"].encode()),
    "xz": lambda files: lzma.compress(files["night/location.csv"].encode(), preset=0),
    "zip in zip": lambda files: zipped({"inner.zip": zipped(files)}),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_an_archive_is_one_recording_with_one_digest(packing, tmp_path):
    (path := tmp_path / "night").write_bytes(content := PACKINGS[packing](FILES))
    recording, files = read_recording(path)
    assert len(recording.samples["44"].time_ms) == TABLE.count("9550,44,")
    assert files == [("night", hashlib.sha256(content).hexdigest())]


def test_a_folder_is_one_recording_and_only_the_files_used_are_digested(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    _, files = read_recording(tmp_path)
    assert files == [("night/location.csv", hashlib.sha256(TABLE.encode()).hexdigest())]


@pytest.mark.parametrize("packing", PACKINGS)
def test_an_archive_that_is_cut_off_is_refused(packing):
    content = PACKINGS[packing](FILES)
    with pytest.raises(BadInputError, match="given: this archive is damaged or cut off"):
        read(content[: len(content) // 2])


@pytest.mark.parametrize("packing", ["zip", "tar.gz", "tar.xz"])
def test_one_changed_byte_in_an_archive_is_noticed(packing):
    content = bytearray(PACKINGS[packing](FILES))
    content[len(content) // 3] ^= 1
    with pytest.raises(BadInputError, match="this archive is damaged"):
        read(bytes(content))


@pytest.mark.parametrize("packing", ["zip", "gz", "xz", "zip in zip"])
def test_a_bomb_is_refused_before_it_fills_the_memory(packing, monkeypatch):
    bomb = PACKINGS[packing]({"night/location.csv": "0" * 16 * MEGABYTE})
    monkeypatch.setattr(members, "MAX_BYTES", MEGABYTE)
    tracemalloc.start()
    try:
        with pytest.raises(BadInputError, match="1 MB when unpacked"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < 8 * MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("packing", [zipped, tarred])
def test_too_many_files_are_refused(packing, monkeypatch):
    monkeypatch.setattr(members, "MAX_FILES", 2)
    with pytest.raises(BadInputError, match="at most 2 files"):
        read(packing(FILES))


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_too_many_lines_are_refused_before_they_are_parsed(line_end, monkeypatch):
    monkeypatch.setattr(members, "MAX_LINES", 500)
    with pytest.raises(BadInputError, match="at most 500 lines"):
        read(TABLE + line_end * 501)


def test_an_endless_row_is_refused():
    with pytest.raises(BadInputError, match="a row is too long"):
        read(TABLE + "1" * MEGABYTE)


def test_archives_deep_inside_each_other_are_refused():
    content = TABLE.encode()
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(BadInputError, match="too many archives inside each other"):
        read(content)


def test_a_zip_that_cannot_be_unpacked_piece_by_piece_is_refused():
    with pytest.raises(BadInputError, match="zip it again"):
        read(zipped(FILES, zipfile.ZIP_BZIP2))
