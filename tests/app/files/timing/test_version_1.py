"""Reader version 1 reads as release 1 did, faults included. Never change a value here."""

import json
from hashlib import sha256
from types import SimpleNamespace

import attrs
import pytest

from racereferee.files.timing.kinds import read_timesheet
from tests.support.results import FAULTS

AS_RELEASE_1_READ = {
    "swap": ("Bo 2 retired, Cy 3 finished, Al 1 retired", "3686fa6400ce"),
    "joined ids": ("Bo 2 retired, Cy 3 finished, Al 1 retired", "ceea5f25b47a"),
    "unix seconds": ("Al 3 finished, Bo 3 finished", "893482990f3a"),
    "disqualified": ("Al 5 finished, Bo 5 finished", "95bd2891da03"),
    "snapshot": ("Al 9 finished, Bo 8 retired, Cy 3 retired", "2c7302c170ad"),
    "equal times": ("Al 2 finished, Bo 2 finished", "47d9a54714ab"),
    "close pole": ("Al 1 finished, Bo 2 finished", "80c98ced0a3f"),
    "mid-race": ("Al 6 retired, Bo 1 retired, Cy 1 retired", "5ffb618e5435"),
    "lapped classes": (
        (
            "Al 30 finished, Bo 27 finished, Cy 27 finished, Di 27 finished, "
            "Ed 27 finished, Flo 26 finished"
        ),
        "2c258c09b94b",
    ),
    "zeros": ("Al 1 finished, Bo 1 finished, Cy 1 finished", "1c246cd08fb1"),
    "part-lap": ("Al 3 finished, Bo 2 retired, Cy 3 finished", "e6ab377585b3"),
    "cool-down": ("Al 3 retired, Bo 4 finished, Cy 3 retired", "6097493b7dbf"),
    "qualifying": ("Bo 3 finished, Al 3 finished", "88796e4ad8bd"),
}
"""Each car's driver, laps and ending, and the digest of the whole timesheet."""
REAL_FILES_DIGEST = "7d305825bdc4"


def first_reading(content):
    kind = read_timesheet(content, "result").kind
    recorded = SimpleNamespace(kind=kind, reader_version=1, encoding="")
    return read_timesheet(content, "result", recorded=recorded)


def digest(*sheets):
    """A field added since then counts only if it is set, as in a stored event."""

    def counts(field, value):
        unset = "added" in field.metadata and value == field.default
        return not unset and field.name not in ("reader_version", "encoding")

    fields = [attrs.asdict(sheet, filter=counts) for sheet in sheets]
    return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:12]


def outline(sheet):
    return ", ".join(f"{car.driver} {len(car.laps)} {car.ending}" for car in sheet.cars)


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_stays_in_version_1(fault):
    sheet = first_reading(FAULTS[fault])
    assert (outline(sheet), digest(sheet)) == AS_RELEASE_1_READ[fault]


def test_real_files_read_as_they_did(shared_data):
    files = sorted((shared_data / "sim-results").glob("*.*"))
    assert digest(*(first_reading(file.read_bytes()) for file in files)) == REAL_FILES_DIGEST
