import json

import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import NoteKind
from racereferee.files.given import Upload
from racereferee.files.positions.messages import note_of, read_messages
from tests.support.packets import EPOCH_MS
from tests.support.positions import feed_updates, iso, recorded_feed

TEXT = "CAR 44 (HAM) NOTED"


def read(text):
    return read_messages(Upload("given", text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        f"date,message\n{iso(4000)},{TEXT}\n{iso(4000)},{TEXT}\n",
        f"Race control\n\nMessage;UTC\n{TEXT};2026-05-28 22:26:44+02:00\n",
        f"date;message\n28.05.2026 20:26:44;{TEXT}\n28.05.2026 20:27:00;\n",
        f"date,message\n5/28/2026 20:26:44,{TEXT}\n",
        json.dumps([{"date": iso(4000), "flag": None, "message": TEXT}]),
        json.dumps({"time": [iso(4000)], "msg": [TEXT], "flag": ["None"]}),
        recorded_feed(feed_updates(to_ms=0)),
    ],
    ids=["repeated", "titled", "German", "American", "OpenF1", "TracingInsights", "live timing"],
)
def test_each_form_gives_the_same_message(text):
    assert read(text) == (note_of(EPOCH_MS + 4000, TEXT),)


@pytest.mark.parametrize(
    ("text", "kind", "cars"),
    [
        ("TURN 3 INCIDENT INVOLVING CARS 1 (VER) AND 4 (NOR) NOTED", NoteKind.MESSAGE, "1 4"),
        ("Lap 1 incident involving cars 16, 81 and 11", NoteKind.MESSAGE, "16 81 11"),
        ("10 SECOND TIME PENALTY FOR CAR 14 (ALO)", NoteKind.MESSAGE, "14"),
        ("VIRTUAL SAFETY CAR DEPLOYED", NoteKind.SAFETY_CAR, ""),
        ("DOUBLE YELLOW IN TRACK SECTOR 4", NoteKind.YELLOW_FLAG, ""),
        ("CLEAR IN TRACK SECTOR 4", NoteKind.MESSAGE, ""),
        ("RED FLAG", NoteKind.RED_FLAG, ""),
        ("CHEQUERED FLAG", NoteKind.CHEQUERED_FLAG, ""),
    ],
)
def test_a_message_names_its_flag_and_its_cars(text, kind, cars):
    note = note_of(0, text)
    assert (note.kind, " ".join(note.cars)) == (kind, cars)


@pytest.mark.parametrize("date", ["14:00:05", "2025-06-01", "01/06/2025 14:00:05"])
def test_a_date_that_is_no_sure_moment_is_refused(date):
    with pytest.raises(BadInputError, match=f"line 2: the date is '{date}'"):
        read(f"date,message\n{date},{TEXT}\n")


def test_another_table_holds_no_messages():
    assert read("driver,lap,time\nAda,1,61.2\n") is None
