"""Encodings and reader versions: what an import records, and what reads it again."""

import json
from pathlib import Path

import attrs
import chardet
import pytest

from racereferee import BadInputError, RefusedError
from racereferee.files.timing import kinds, lap_table
from racereferee.races.importing import ImportOptions
from racereferee.races.transfer import import_any
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events
from racereferee.replay.racefile.format import read_race_file, write_race_file
from tests.support.databases import stored_rows

RELEASE_1 = Path(__file__).with_name("release-1") / "windows-1250.race"
"""`LAPS` and `OLD_DECISIONS`, as release 1 imported them."""
NAMES = ["Łucja Bąk", "Tomáš Černý", "Michał Kościelny"]
OLD_DECISIONS = "driver,kind,seconds\n£ucja B¹k,time,5\n".encode()


def laps(names, encoding):
    rows = "".join(f"{name},1,6{at}\n" for at, name in enumerate(names))
    return f"driver,lap,time\n{rows}".encode(encoding)


LAPS = laps(NAMES, "cp1250")


def imported(league, content, race="r", **options):
    return import_any(league.store, content, race, ImportOptions(**options))


def drivers(league, race="r"):
    assert league.verify(race).verdict == "verified"
    return [row.driver for row in league.results(race).rows]


def test_central_european_names_are_read_with_a_warning_that_it_is_a_guess(league):
    (warning,) = imported(league, LAPS)
    assert "was read as cp1250" in warning
    assert drivers(league) == NAMES


def test_verifying_never_detects_an_encoding(league, monkeypatch):
    imported(league, LAPS)
    monkeypatch.setattr(chardet, "detect", lambda *_, **__: {"encoding": "cp1251"})
    assert drivers(league) == NAMES
    assert league.verify(RELEASE_1).verdict == "verified"


def test_a_named_encoding_serves_the_result_and_its_decisions(league):
    decisions = "driver,kind,seconds\nŞükrü,time,5\n".encode("cp1254")
    content = laps(["Şükrü", "Çağla"], "cp1254")
    assert imported(league, content, decisions=decisions, encoding="windows-1254") == []
    assert drivers(league) == ["Çağla", "Şükrü"]


def test_decisions_are_read_in_a_code_page_that_can_spell_the_drivers(league):
    decisions = "driver,kind,seconds\nIñaki Muñoz,time,5\n".encode("cp1252")
    imported(league, laps(["Iñaki Muñoz", "Bo"], "utf-8"), decisions=decisions)
    assert drivers(league) == ["Bo", "Iñaki Muñoz"]


def test_a_games_file_obeys_a_named_encoding_or_is_refused(league):
    rows = [{"display_name": "PÓŁTORAK"}]  # Its bytes are good UTF-8 too.
    text = json.dumps({"session_results": [{"results": rows}]}, ensure_ascii=False)
    with pytest.raises(BadInputError, match="not text in ascii"):
        imported(league, text.encode("cp1250"), encoding="ascii")
    imported(league, text.encode("cp1250"), encoding="cp1250")
    assert drivers(league) == ["PÓŁTORAK"]


def test_importing_again_is_refused_only_if_the_encoding_changes_a_name(league):
    imported(league, LAPS)
    before = stored_rows(league.store)
    imported(league, LAPS, encoding="windows-1250")
    with pytest.raises(RefusedError, match="another encoding"):
        imported(league, LAPS, encoding="windows-1252")
    assert stored_rows(league.store) == before


def test_an_import_by_release_1_verifies_with_its_wrong_letters_and_stays_as_it_is(league):
    league.import_file(RELEASE_1, "r")
    assert drivers(league) == ["Tomáš Èerný", "Micha³ Koœcielny", "£ucja B¹k"]
    before = stored_rows(league.store)
    assert imported(league, LAPS, decisions=OLD_DECISIONS) == []
    assert stored_rows(league.store) == before


def test_a_new_version_of_a_reader_stands_beside_the_others(league, monkeypatch):
    def in_capitals(file):
        sheet = lap_table.read(file)
        cars = tuple(attrs.evolve(car, driver=car.driver.upper()) for car in sheet.cars)
        return attrs.evolve(sheet, cars=cars)

    imported(league, LAPS, "before")
    with monkeypatch.context() as later_release:
        later_release.setitem(kinds.FORMATS["lap table"].readers, 99, in_capitals)
        imported(league, LAPS, "after")
        imported(league, LAPS, "before")
        assert drivers(league, "after") == [name.upper() for name in NAMES]
        assert drivers(league, "before") == NAMES
        assert league.verify(RELEASE_1).verdict == "verified"
    unknown = league.verify("after")
    assert unknown.verdict == "cannot_verify"
    assert "lap table reader version 99" in unknown.reason


@pytest.mark.parametrize(
    ("change", "verdict", "reason"),
    [
        ({"kind": "Pong"}, "cannot_verify", "no reader for the format 'Pong'"),
        ({"encoding": "utf-64"}, "cannot_verify", "the encoding 'utf-64'"),
        ({"kind": "iRacing"}, "mismatch", "holds no session"),
        ({"encoding": "cp1252"}, "mismatch", "is not what the file says"),
        ({"encoding": ""}, "mismatch", "there is no encoding"),
    ],
)
def test_verifying_follows_the_recorded_format_and_encoding(
    league, tmp_path, change, verdict, reason
):
    imported(league, LAPS)
    league.export("r", file := tmp_path / "r.race")
    log = read_race_file(file)
    first, *rest = race_events(log.records)
    records = list(linked(START, map(RACE_TOPICS.encode, [attrs.evolve(first, **change), *rest])))
    write_race_file(attrs.evolve(log, records=records, batches=lambda: iter(())), file)
    found = league.verify(file)
    assert found.verdict == verdict
    assert reason in found.reason
