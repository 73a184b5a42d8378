import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import attrs
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.replay.log.codec import Topics
from racereferee.replay.log.links import START, TamperedError, linked
from racereferee.replay.log.store import ConflictError, Store
from tests.support.databases import REFUSED, connected, stored_rows, tamper


@attrs.frozen
class Counted:
    number: int


TOPICS = Topics({"test.counted.v1": Counted})


def count_on(store, stream="a"):
    return store.update(stream, TOPICS, lambda so_far: [Counted(len(so_far))])


@pytest.fixture
def store(location):
    with Store(location, create=True) as store:
        store.update("a", TOPICS, lambda _: [Counted(0), Counted(1), Counted(2)])
        yield store


def test_the_database_itself_refuses_anything_but_the_next_event(store):
    into = "INTO stored_events (originator_id, originator_version, topic, state) VALUES"
    on_either = [
        "UPDATE stored_events SET state = '0'",
        "DELETE FROM stored_events",
        *(f"INSERT {into} ('a', {version}, 't', '0')" for version in (0, 3, 5)),
        f"INSERT {into} ('b', NULL, 't', '0')",
    ]
    on_sqlite = [
        f"INSERT OR REPLACE {into} ('a', 3, 't', '0')",
        "REPLACE INTO stored_events (rowid, originator_id, originator_version) VALUES (1, 'b', 1)",
    ]
    on_postgres = [
        "TRUNCATE stored_events",
        (
            f"INSERT {into} ('a', 3, 't', '0') ON CONFLICT (originator_id, originator_version) "
            "DO UPDATE SET topic = 't'"
        ),
    ]
    before = stored_rows(store.path)
    for statement in on_either + (on_sqlite if isinstance(store.path, Path) else on_postgres):
        with connected(store.path) as connection, pytest.raises(REFUSED):
            connection.execute(statement)
    assert stored_rows(store.path) == before


def test_streams_are_appended_together_or_not_at_all(store):
    first = list(linked(START, [TOPICS.encode(Counted(9))]))
    long = linked(START, [TOPICS.encode(Counted(9))] * 1100)
    with pytest.raises(ConflictError):
        store.append({"b": long, "a": first})
    assert store.last("b") == START


def test_a_stream_longer_than_a_page_reads_back_whole(store):
    many = [Counted(number) for number in range(1100)]
    store.update("b", TOPICS, lambda _: many)
    assert store.events("b", TOPICS) == many
    assert len(list(store.since(3, TOPICS))) == 1100


def test_writers_that_create_and_extend_one_store_at_once_lose_nothing(location):
    def write(_):
        with Store(location, create=True) as store:
            for _ in range(5):
                count_on(store)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with Store(location) as store:
        assert store.events("a", TOPICS) == [Counted(number) for number in range(20)]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM stored_events WHERE originator_version = 2",
        "UPDATE stored_events SET topic = 'other' WHERE originator_version = 2",
        "UPDATE stored_events SET state = 'text' WHERE originator_version = 2",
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
