import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import attrs
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.replay.codec import Topics
from racereferee.replay.links import START, TamperedError, linked
from racereferee.replay.store import ConflictError, Store
from tests.support.races import stored_rows, tamper


@attrs.frozen
class Counted:
    number: int


TOPICS = Topics({"test.counted.v1": Counted})


def count_on(store, stream="a"):
    return store.update(stream, TOPICS, lambda so_far: [Counted(len(so_far))])


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "odd ?name#.db", create=True) as store:
        store.update("a", TOPICS, lambda _: [Counted(0), Counted(1), Counted(2)])
        yield store


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE stored_events SET state = x'00'",
        "DELETE FROM stored_events",
        "INSERT OR REPLACE INTO stored_events VALUES ('a', 3, 't', x'00')",
        "INSERT INTO stored_events VALUES ('a', 5, 't', x'00')",
        "INSERT INTO stored_events VALUES ('b', NULL, 't', x'00')",
        "REPLACE INTO stored_events (rowid, originator_id, originator_version) VALUES (1, 'b', 1)",
    ],
)
def test_the_database_itself_refuses_anything_but_the_next_event(store, statement):
    before = stored_rows(store.path)
    with closing(sqlite3.connect(store.path)) as connection, pytest.raises(sqlite3.IntegrityError):
        connection.execute(statement)
    assert stored_rows(store.path) == before


def test_streams_are_appended_together_or_not_at_all(store):
    first = list(linked(START, [TOPICS.encode(Counted(9))]))
    with pytest.raises(ConflictError):
        store.append({"b": first, "a": first})
    assert store.last("b") == START


def test_a_stream_longer_than_a_page_reads_back_whole(store):
    many = [Counted(number) for number in range(1100)]
    store.update("b", TOPICS, lambda _: many)
    assert store.events("b", TOPICS) == many
    assert len(list(store.since(3, TOPICS))) == 1100


def test_writers_that_create_and_extend_one_store_at_once_lose_nothing(tmp_path):
    def write(_):
        with Store(tmp_path / "shared.db", create=True) as store:
            for _ in range(5):
                count_on(store)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with Store(tmp_path / "shared.db") as store:
        assert store.events("a", TOPICS) == [Counted(number) for number in range(20)]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM stored_events WHERE originator_version = 2",
        "UPDATE stored_events SET topic = 'other' WHERE originator_version = 2",
        "UPDATE stored_events SET state = NULL WHERE originator_version = 2",
    ],
)
def test_reading_notices_an_edited_stream(store, statement):
    tamper(store.path, statement)
    with pytest.raises(TamperedError, match="event 2"):
        store.events("a", TOPICS)


def test_the_environment_cannot_redirect_a_store(tmp_path, monkeypatch):
    monkeypatch.setenv("SQLITE_DBNAME", str(tmp_path / "elsewhere.db"))
    with Store(tmp_path / "here.db", create=True) as store:
        count_on(store)
    assert [path.name for path in tmp_path.iterdir()] == ["here.db"]


def test_a_file_that_is_not_a_store_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes\n" * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE mine (x)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(BadInputError, match=path.name):
            Store(path, create=True)
        assert path.read_bytes() == before
