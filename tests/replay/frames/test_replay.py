import sqlite3
from contextlib import closing

import numpy as np
import pytest

from racereferee import BadInputError
from racereferee.replay.frames.replay import Replay


def keyframes(referee):
    return referee.store.with_name("referee.db-keyframes")


def test_a_seek_in_any_order_reaches_the_recorded_hash(referee, short_log):
    hashes = np.concatenate([batch.hashes for batch in short_log.batches()])
    for frame in (1234, 0, len(hashes) - 1, 600, 599):
        assert referee.seek("short", frame)["hash"] == f"{hashes[frame]:016x}"
    with pytest.raises(BadInputError, match="frames 0 to"):
        referee.seek("short", len(hashes))


def test_keyframes_are_made_once(referee, monkeypatch):
    referee.seek("short", 0)
    monkeypatch.delattr(Replay, "_make_keyframes")
    assert referee.seek("short", 2000)["frame"] == 2000


def test_keyframes_can_be_deleted_or_damaged(referee):
    state = referee.seek("short", 1500)
    keyframes(referee).unlink()
    assert referee.seek("short", 1500) == state
    with closing(sqlite3.connect(keyframes(referee))) as connection, connection:
        connection.execute("UPDATE packed_keyframes SET keyframe = substr(keyframe, 1, 99)")
    assert referee.seek("short", 1500) == state
    keyframes(referee).write_bytes(b"not a database" * 100)
    assert referee.seek("short", 1500) == state
