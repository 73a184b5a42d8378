"""Writes boards, their runs and reviews of flags into the read models."""

import json

from sqlite_utils import Database

from racereferee.domain.league.board import Board, Pool, RunSubmitted
from racereferee.domain.stewarding.names import name_key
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


def project_board_record(database: Database, store: Store, stream: str, record: Record) -> None:
    """Write the rows for one record of a board's stream or of a stream of reviews."""
    if stream.startswith(REVIEW_PREFIX):
        review = REVIEW_TOPICS.decode(record.topic, record.body)
        row = {
            "race": stream.removeprefix(REVIEW_PREFIX),
            **{name: getattr(review, name) for name in ("driver", "kind", "outcome")},
            **{name: getattr(review.stamp, name) for name in ("by", "reason", "at")},
        }
        database.table("flag_reviews").insert(row, replace=True)
        return
    board, event = stream.removeprefix(BOARD_PREFIX), BOARD_TOPICS.decode(record.topic, record.body)
    if isinstance(event, Board):
        row = {
            "board": board,
            **{name: getattr(event, name).id for name in ("mode", "track", "vehicle")},
            "seed": event.seed,
            "physics_version": event.physics_version,
        }
        database.table("boards").insert(row, replace=True)
    else:
        _put_run(database, store, board, record.version - 1, event)


def _put_run(database: Database, store: Store, board: str, number: int, run: RunSubmitted) -> None:
    row = {
        "board": board,
        "run": number,
        "entrant": run.entrant,
        "entrant_key": name_key(run.entrant),
        "at": run.at,
        "pool": run.device and Pool.of(run.device),
        "device": run.device,
        "device_maker": run.device_maker or None,
        "time_ms": run.time_ms,
        "flags": json.dumps([flag.as_row() for flag in run.flags]),
        "rejection": run.rejection or None,
        "race": run.race or None,
        "file_sha256": run.file_sha256,
        "inputs_sha256": run.inputs_sha256,
    }
    database.table("board_runs").insert(row, replace=True)
    if run.race:
        marks = marks_of(trace_on(stored_log(store, run.race).batches(), 0)).tolist()
        database.execute(
            """INSERT OR IGNORE INTO steering_marks (board, mark, run)
            SELECT ?, value, ? FROM json_each(?)""",
            (board, number, json.dumps(marks)),
        )
