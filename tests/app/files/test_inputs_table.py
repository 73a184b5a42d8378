import csv
import io

import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs
from racereferee.files.inputs_table import InputsTable, read_inputs, write_inputs
from tests.support.tables import WAYS_TO_SAVE, clean

HEADER = "frame,driver,steer,throttle,brake\n"
ROWS = [
    ["frame", "driver", "steer", "throttle", "brake", "nitrous"],
    ["0", "René", "-0.5", "1", "0", "0"],
    ["0", "Bo", "0.25", "0", "0.75", "1"],
    ["1", "René", "1", "0.1", "0", "TRUE"],
    ["1", "Bo", "-1", "0", "1", ""],
]
EXPECTED = [
    Inputs(-0.5, 1, 0),
    Inputs(0.25, 0, 0.75, nitrous=True),
    Inputs(1, 0.1, 0, nitrous=True),
    Inputs(-1, 0, 1),
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "inputs.csv").write_bytes(content)
        return read_inputs(tmp_path / "inputs.csv")

    return read


def written(drivers, *blocks):
    out = io.StringIO()
    write_inputs(out, drivers, blocks)
    return out.getvalue()


@pytest.mark.parametrize("save", [clean, *WAYS_TO_SAVE.values()], ids=["clean", *WAYS_TO_SAVE])
def test_inputs_are_the_same_however_they_were_saved(read, save):
    assert read(save(ROWS)) == InputsTable(("René", "Bo"), b"".join(map(Inputs.packed, EXPECTED)))


def test_every_step_of_every_control_survives_the_round_trip(read):
    steers = [step % 256 for step in range(-127, 128)] + [0]
    records = b"".join(bytes((steers[at], at, 255 - at, at)) for at in range(256))
    text = written(("A", "B"), records[:400], records[400:])
    assert read(text.encode()) == InputsTable(("A", "B"), records)


def test_awkward_names_stay_text_and_survive_the_round_trip(read):
    drivers = (
        "=1+1",
        "'=x",
        "'t Hart",
        "@ana",
        "-",
        'a,"b"',
        "a;b",
        "two\nlines",
        "李",
        "#7",
        " x",
    )
    text = written(drivers, bytes(4 * len(drivers)))
    assert not any(row[1].startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(text)))
    assert read(text.encode()).drivers == drivers


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("0,A,0,0,0\n2,A,0,0,0", "line 3: there is a gap: 'A' has no row for frame 1"),
        ("0,A,0,0,0\n0,B,0,0,0\n1,B,0,0,0", "line 4: there is a gap: 'A'"),
        ("0,A,0,0,0\n0,B,0,0,0\n1,A,0,0,0", "line 4: the file ends with no row for 'B'"),
        ("0,A,0,0,0\n0,A,0,0,0", "line 3: 'A' is given twice in frame 0"),
        ("0,A,0,0,0\n1,A,0,0,0\n1,A,0,0,0", "line 4: 'A' is given twice in frame 1"),
        ("0,A,0,0,0\n1,B,0,0,0", "line 3: 'B' has no row in frame 0"),
        ("1,A,0,0,0", "line 2: the table starts at frame 1"),
        ("0,A,0,0,0\n0.5,A,0,0,0", "line 3: frame is 0.5"),
        ("0,A,1.001,0,0", "line 2: out of range: steer is 1.001"),
        ("0,A,0,-0.1,0", "line 2: out of range: throttle is -0.1"),
        ("0,A,0,0,nan", "line 2: brake is 'nan'"),
        ("0,A,0,0", "line 2: brake is empty"),
        ("0,,0,0,0", "line 2: the driver has no name"),
        ("".join(f"0,D{car},0,0,0\n" for car in range(65)), "line 66: .* at most 64 drivers"),
        ("", "no rows"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_row_is_refused_by_its_line(read, body, message):
    with pytest.raises(BadInputError, match=f"inputs.csv.*{message}"):
        read((HEADER + body).encode())


def test_a_button_is_pressed_or_not(read):
    with pytest.raises(BadInputError, match=r"line 2: nitrous is '0\.5', and must be 0 or 1"):
        read(clean([ROWS[0], ["0", "A", "0", "0", "0", "0.5"]]))
