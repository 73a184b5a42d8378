import io

import pytest

from racereferee import BadInputError
from racereferee.files.inputs_table import read_inputs
from racereferee.files.text import decode, text_stream
from racereferee.files.timing.season_tables import read_places, read_roster
from racereferee.files.trace import parse_trace

WESTERN = "driver,team\nKimi Räikkönen,Équipe Bleue\nSergio Pérez,Grün\n"
CENTRAL = "driver,team\nMałgorzata Bąk,Śląsk\nTomáš Černý,Plzeň\n"
CYRILLIC = "driver,team\nПётр Соколов,Вихрь\n"


def read(content, encoding=None):
    return text_stream(io.BytesIO(content), "t.csv", encoding).read()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(WESTERN, "cp1252"), (CENTRAL, "cp1250"), (CYRILLIC, "cp1251")],
        *[(CENTRAL, one) for one in ("utf-8", "utf-8-sig", "utf-32")],
        *[(CENTRAL, one) for one in ("utf-16", "utf-16-le", "utf-16-be")],
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 50_000])
def test_an_encoding_is_detected_however_late_its_first_letter_comes(text, encoding, plain_rows):
    text = "Ann Smith,Red\n" * plain_rows + text
    assert read(text.encode(encoding)) == text


def test_a_named_encoding_is_obeyed():
    assert read("Şükrü Yılmaz".encode("cp1254"), "Windows-1254") == "Şükrü Yılmaz"
    assert read("é".encode(), "latin-1") == "Ã©"
    assert read("é".encode("utf-8-sig"), "UTF8") == "é"


@pytest.mark.parametrize("name", ["klingon", "", "base64", "punycode", "undefined", "a\0b"])
def test_a_name_that_is_no_text_encoding_is_refused(name):
    with pytest.raises(BadInputError, match="there is no encoding"):
        read(b"driver", name)


def test_bytes_that_the_named_encoding_cannot_decode_are_refused():
    with pytest.raises(BadInputError, match=r"t\.csv: this is not text in utf-8"):
        read(WESTERN.encode("cp1252"), "utf-8")


def test_toml_in_a_code_page_is_always_western():
    assert decode('name = "Iñaki Muñoz"'.encode("cp1252"), "car.toml") == 'name = "Iñaki Muñoz"'


def test_every_reader_of_a_table_takes_an_encoding(tmp_path):
    def greek(text):
        return text.encode("cp1253")

    (inputs := tmp_path / "i.csv").write_bytes(greek("frame,driver,steer,gas,brake\n0,Νίκος,0,1,0"))
    (fixture,) = read_places(greek("round,driver,position\n1,Νίκος,1"), "p", "cp1253")
    assert read_inputs(inputs, "cp1253").drivers == ("Νίκος",)
    assert read_roster(greek("driver,team\nΝίκος,A"), "r", "cp1253")[0].driver == "Νίκος"
    assert fixture.placings[0].driver == "Νίκος"
    with pytest.raises(BadInputError, match="not text in utf-32"):
        parse_trace(b"time_ms,steer\n0,0\n10,1\n", "t", "utf-32")
