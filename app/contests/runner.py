"""Runs in a Python entry's own process, and speaks the protocol for its `drive` function."""

import json
import os
import random
import sys

import attrs

from racereferee.contests.protocol import line_of, road_in
from racereferee.domain.decisions.race import ReportFault
from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs
from racereferee.live.wire import view_from
from racereferee.recording.drivers import Seat, load_driver


def serve(reference: str) -> str | None:
    """Answer each frame until the referee is done. Return what went wrong, if anything."""
    # The protocol gets pipes of its own, so that the entry may print.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    greeted = json.loads(questions.readline())
    road = road_in(greeted)
    random.seed(greeted["seed"])
    try:
        seat = Seat(0, load_driver(reference))
    except BadInputError as error:
        return str(error)
    answers.write(line_of({}))
    faults: list[ReportFault] = []
    for line in questions:
        record = seat.drive(view_from(json.loads(line), road), faults)
        if faults:
            return faults[0].problem
        answers.write(_answer(record))
    return None


def _answer(record: bytes) -> bytes:
    inputs = attrs.asdict(Inputs.unpacked(record), recurse=False)
    return line_of({name: value for name, value in inputs.items() if value})


if __name__ == "__main__":
    if problem := serve(sys.argv[1]):
        sys.stdout.flush()
        sys.exit(f"\n{problem}")
