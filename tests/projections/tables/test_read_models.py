import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racereferee import BadInputError, Referee
from racereferee.domain.decisions.race import EndInputs
from racereferee.domain.observations import Seen
from racereferee.projections.tables.read_models import ReadModels
from racereferee.projections.tables.schema import TABLES, VIEWS
from racereferee.replay.log.race_topics import RACE_TOPICS, race_stream
from racereferee.replay.log.store import Store
from tests.support.databases import tamper
from tests.support.paper_race import CLOSE_TAPE, racing, seen

KINDS = [Seen.LAP] * 3 + [
    *(Seen.SECTOR, Seen.LAP_TAKEN_BACK, Seen.CAR_FINISHED, Seen.CAR_RETIRED),
    *(Seen.TOUCH, Seen.WALL_TOUCH, Seen.CUT, Seen.PIT_STOP),
]
STEPS = st.tuples(st.sampled_from(KINDS), st.integers(0, 1), st.integers(1, 70))


def add(store, race_id, events):
    store.update(race_stream(race_id), RACE_TOPICS, lambda _: events)


def everything(views):
    return {
        name: sorted(map(repr, views.query(f"SELECT * FROM {name}"))) for name in TABLES | VIEWS
    }


def played(steps):
    paper, frame = racing("AB"), 0
    for kind, car, frames_later in steps:
        frame += frames_later
        lap = len(paper.race.cars[car].laps) + (kind is not Seen.LAP_TAKEN_BACK)
        facts = {"lap": lap, "time_ms": frame * 17, "subject": 1 - car, "amount": frames_later}
        paper.do(seen(kind, frame, car, detail=1, **facts))
    paper.do(EndInputs(frame), CLOSE_TAPE)
    return paper


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=5, max_size=20), st.lists(STEPS, max_size=5))
def test_rebuilt_views_equal_those_kept_up_to_date_event_by_event(tmp_path_factory, one, two):
    papers = {"one": played(one), "two": played(two)}
    with Store(tmp_path_factory.mktemp("views") / "s.db", create=True) as store:
        views = ReadModels(store)
        for version in range(max(len(paper.events) for paper in papers.values())):
            for race_id, paper in papers.items():
                add(store, race_id, paper.events[version : version + 1])
                views.catch_up()
        kept = everything(views)
        assert views.rebuild() == 2
        assert everything(views) == kept
        assert len(kept["laps"]) == sum(len(c.laps) for p in papers.values() for c in p.race.cars)


@pytest.fixture
def path(tmp_path):
    """A store whose race `a` has B leading lap 1 by 0.5 s and A leading lap 2 by 2 s."""
    paper = racing("AB")
    for car, lap, time_ms in [(1, 1, 50_000), (0, 1, 50_500), (0, 2, 99_000), (1, 2, 101_000)]:
        paper.do(seen(Seen.LAP, time_ms // 17, car, lap=lap, time_ms=time_ms))
    with Store(tmp_path / "s.db", create=True) as store:
        add(store, "a", paper.events)
    assert Referee(store.path).races()
    return store.path


def test_running_positions_and_gaps_follow_the_line(path):
    chart = [(r["lap"], r["position"], r["driver"], r["gap_ms"]) for r in Referee(path).laps("a")]
    assert chart == [(1, 1, "B", 0), (1, 2, "A", 500), (2, 1, "A", 0), (2, 2, "B", 2000)]


def test_results_before_the_end_show_the_running_order_at_any_version(path):
    now, earlier = Referee(path).results("a"), Referee(path).results("a", as_of=8)
    assert [(row.driver, row.status) for row in now.rows] == [("A", "running"), ("B", "running")]
    assert [row.driver for row in earlier.rows] == ["B", "A"]
    assert Referee(path).results("a", as_of=now.version) == now


@pytest.mark.parametrize("harm", ["deleted", "garbled", "older schema"])
def test_views_rebuild_themselves(path, harm):
    before, file = Referee(path).results("a"), path.with_name("s.db-views")
    if harm == "deleted":
        file.unlink()
    elif harm == "garbled":
        file.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(
                "UPDATE log_followed SET schema_version = 0; DROP TABLE results"
            )
    assert Referee(path).results("a") == before


def test_views_follow_a_backup_that_is_restored_and_then_extended(path):
    shutil.copy(path, path.with_name("backup"))
    with Store(path) as store:
        add(store, "lost", racing("A").events)
    assert len(Referee(path).races()) == 2
    shutil.copy(path.with_name("backup"), path)
    with Store(path) as store:
        add(store, "new", racing("ABC").events)
    assert [race["id"] for race in Referee(path).races()] == ["a", "new"]


def test_views_follow_another_store_at_the_same_path(path):
    with Store(path) as store:
        events = store.events(race_stream("a"), RACE_TOPICS)
    path.unlink()
    with Store(path, create=True) as store:
        add(store, "renamed", events)
    assert [race["id"] for race in Referee(path).races()] == ["renamed"]


def test_one_damaged_race_does_not_hide_the_others(path):
    with Store(path) as store:
        add(store, "b", racing().events)
    tamper(path, "UPDATE stored_events SET state = x'00' WHERE rowid = 2")
    referee = Referee(path)
    referee.rebuild()
    assert len(referee.results("b").rows) == 3
    with pytest.raises(BadInputError, match="event 2 does not match"):
        referee.results("a")


def test_the_views_that_a_run_leaves_equal_those_rebuilt_from_its_log(tmp_path):
    Referee(tmp_path / "run.db").run(bots=3, laps=2)
    with Store(tmp_path / "run.db") as store:
        left = everything(views := ReadModels(store))
        views.rebuild()
        assert everything(views) == left
    assert len(left["sectors"]) == 3 * 2 * 3


def test_rows_and_cursor_move_together_or_not_at_all(path):
    def stop_at_the_second_race(_work, share):
        if share:
            raise KeyboardInterrupt

    def kept():
        with closing(sqlite3.connect(path.with_name("s.db-views"))) as connection:
            return list(connection.iterdump())

    before = kept()
    with Store(path) as store:
        add(store, "b", racing("AB").events)
        add(store, "c", racing("AB").events)
        with pytest.raises(KeyboardInterrupt):
            ReadModels(store, stop_at_the_second_race).catch_up()
    assert kept() == before
    assert [race["id"] for race in Referee(path).races()] == ["a", "b", "c"]
