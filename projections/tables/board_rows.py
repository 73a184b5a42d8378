"""What boards and reviews write into the read models. `board_view` reads it."""

import json

from sqlite_utils import Database

from racereferee.domain.errors import RefereeError, StoreError
from racereferee.domain.league.board import Board, Pool, RunSubmitted
from racereferee.domain.stewarding.procedure import name_key
from racereferee.projections.screening.copy_index import marks_of
from racereferee.projections.screening.steering import trace_on
from racereferee.replay.log.board_log import (
    BOARD_PREFIX,
    BOARD_TOPICS,
    REVIEW_PREFIX,
    REVIEW_TOPICS,
)
from racereferee.replay.log.links import Record
from racereferee.replay.log.race_log import stored_log
from racereferee.replay.log.store import Store

_SCHEMA = (
    """CREATE TABLE boards (
        board TEXT PRIMARY KEY, mode TEXT, track TEXT, vehicle TEXT, seed INTEGER,
        physics_version INTEGER)""",
    """CREATE TABLE board_runs (
        board TEXT, run INTEGER, entrant TEXT, entrant_key TEXT, at TEXT, pool TEXT, device TEXT,
        device_maker TEXT, time_ms INTEGER, flags TEXT, rejection TEXT, race TEXT,
        file_sha256 TEXT, inputs_sha256 TEXT, PRIMARY KEY (board, run))""",
    "CREATE INDEX board_runs_by_inputs ON board_runs (inputs_sha256)",
    """CREATE TABLE steering_marks (
        board TEXT, mark INTEGER, run INTEGER, PRIMARY KEY (board, mark, run)) WITHOUT ROWID""",
    """CREATE TABLE flag_reviews (
        race TEXT, driver TEXT, kind TEXT, outcome TEXT, by TEXT, reason TEXT, at TEXT,
        PRIMARY KEY (race, driver, kind))""",
)


def create_board_tables(database: Database) -> None:
    for statement in _SCHEMA:
        database.execute(statement)


def project_board_record(database: Database, store: Store, stream: str, record: Record) -> None:
    try:
        _put_record(database, store, stream, record)
    except RefereeError as error:
        # A record that cannot be read must not hide every race. `audit` checks its links.
        if isinstance(error, StoreError):
            raise


def _put_record(database: Database, store: Store, stream: str, record: Record) -> None:
    if stream.startswith(REVIEW_PREFIX):
        seen = REVIEW_TOPICS.decode(record.topic, record.body)
        flag = (stream.removeprefix(REVIEW_PREFIX), seen.driver, seen.kind)
        stamp = (seen.stamp.by, seen.stamp.reason, seen.stamp.at)
        _put(database, "flag_reviews", *flag, seen.outcome, *stamp)
        return
    name, event = stream.removeprefix(BOARD_PREFIX), BOARD_TOPICS.decode(*record[1:3])
    if isinstance(event, Board):
        fixed = (event.mode.id, event.track.id, event.vehicle.id, event.seed)
        _put(database, "boards", name, *fixed, event.physics_version)
    else:
        _put_run(database, store, name, record.version - 1, event)


def _put_run(database: Database, store: Store, board: str, number: int, run: RunSubmitted) -> None:
    who = (run.entrant, name_key(run.entrant), run.at)
    device = (run.device and Pool.of(run.device), run.device, run.device_maker or None)
    flags = json.dumps([flag.as_row() for flag in run.flags])
    outcome = (run.time_ms, flags, run.rejection or None, run.race or None)
    digests = (run.file_sha256, run.inputs_sha256)
    _put(database, "board_runs", board, number, *who, *device, *outcome, *digests)
    if run.race:
        marks = marks_of(trace_on(stored_log(store, run.race).batches(), 0)).tolist()
        rows = ((board, mark, number) for mark in marks)
        database.conn.executemany("INSERT OR IGNORE INTO steering_marks VALUES (?, ?, ?)", rows)


def _put(database: Database, table: str, *values: object) -> None:
    places = ", ".join("?" * len(values))
    database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({places})", values)  # noqa: S608
