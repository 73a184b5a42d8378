"""What a later release may write is never passed, never called malformed, and never accused."""

import hashlib
import struct

import attrs
import msgpack
import pytest

from racereferee import BadInputError, Referee
from racereferee.domain.errors import UnknownVersionError
from racereferee.domain.race.events import HeatCounted
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_log import RaceLog, stored_log
from racereferee.replay.log.store import Store
from racereferee.replay.log.tape import tape_records
from racereferee.replay.racefile.format import parse_race_file, race_file_bytes, read_race_file
from racereferee.replay.racefile.tampering import with_events, with_steering_nudged
from racereferee.replay.verify.verifier import verify
from tests.support.databases import tamper

REGISTERED = "race.registered.v1"
LATER = {
    "field of a cause": (REGISTERED, "novel", 1),
    "deep field": (REGISTERED, "mode.ruleset.pit.steps.0.novel", 1),
    "field of an optional part": ("race.driver-entered.v1", "entry.vehicle.base.engine.novel", 1),
    "field of a large event": (REGISTERED, "track.novel", bytes(100_000)),
    "field of a lap": ("race.lap-completed.v1", "novel", False),
    "field of a sector": ("race.sector-completed.v1", "novel", 0),
    "value of a cause": (REGISTERED, "mode.scoring", "novel"),
    "value of a claim": ("race.phase-reached.v1", "phase", "novel"),
    "topic": ("race.lap-completed.v1", None, "race.novel.v1"),
}
LATER_IMPORTS = {
    "field": ("race.car-timed.v1", "timing.laps.0.novel", 1),
    "value": ("race.result-imported.v1", "session", "novel"),
    "topic": ("race.source-linked.v1", None, "race.novel.v1"),
}
MISSING = object()


def each(cases):
    return pytest.mark.parametrize("change", cases.values(), ids=cases)


def changed(log, topic, path, value):
    """The last event of a topic gets a value at a dotted path, or with no path a new topic."""
    contents = [(record.topic, record.body) for record in log.records]
    at = max(index for index, (its, _) in enumerate(contents) if its == topic)
    part = fields = msgpack.unpackb(contents[at][1])
    if path:
        *parents, name = path.split(".")
        for key in parents:
            part = part[int(key) if key.isdigit() else key]
        part[name] = value
        if value is MISSING:
            del part[name]
    contents[at] = topic if path else value, msgpack.packb(fields)
    return RaceLog(list(linked(START, contents)), log.batches)


def keep(referee, log, tape=None):
    """Puts a race in the store as `later`."""
    with Store(referee.store) as store:
        store.append({"race/later": log.records, "tape/later": tape or tape_records(log.batches())})


def with_novel_block(log, version):
    blocks = tape_records(log.batches())
    contents = (("race.novel.v1" if b.version == version else b.topic, b.body) for b in blocks)
    return linked(START, contents)


def assert_not_accused(cli, race, named="novel"):
    verified, audited = cli("verify", race, "--json"), cli("audit", race, "--json")
    assert (verified.status, verified.json["verdict"]) == (3, "cannot_verify")
    assert named in verified.json["reason"].lower()
    assert (audited.status, audited.json["flags"]) == (3, [])


def assert_not_accused_anywhere(referee, cli, log):
    keep(referee, log)
    (referee.store.parent / "later.race").write_bytes(race_file_bytes(log))
    assert_not_accused(cli, "later")
    assert_not_accused(cli, "later.race")
    imported, listed = cli("import", "later.race", "--id", "copy"), cli("races", "--json")
    (row,) = (row for row in listed.json if row["id"] == "later")
    assert (imported.status, listed.status) == (2, 0)
    for said in (imported.err, row["problem"]):
        assert "a later release may know it" in " ".join(said.split())


@each(LATER)
def test_a_driven_race_cannot_be_verified(referee, cli, short_log, change):
    assert_not_accused_anywhere(referee, cli, changed(short_log, *change))


@each(LATER_IMPORTS)
def test_an_imported_race_cannot_be_verified(referee, cli, change):
    referee.import_file(b"driver,lap,time\nAna,1,61.5\nBo,1,62.5\n", race="table")
    with Store(referee.store) as store:
        assert_not_accused_anywhere(referee, cli, changed(stored_log(store, "table"), *change))


@each(LATER)
def test_an_earlier_difference_is_no_accusation(short_log, change):
    log = changed(with_steering_nudged(short_log, 10, 0), *change)
    assert verify(lambda: log).verdict == "cannot_verify"


@pytest.mark.parametrize("nudged", [False, True])
def test_an_unknown_topic_late_in_the_tape_cannot_be_verified(
    referee, cli, short_log, nudged, monkeypatch
):
    monkeypatch.setattr("racereferee.replay.log.tape.BATCH_BLOCKS", 10)
    log = with_steering_nudged(short_log, 10, 0) if nudged else short_log
    blocks = [(block.topic, block.body) for block in tape_records(log.batches())]
    keep(referee, log, linked(START, [*blocks, ("race.novel.v1", b"")]))
    assert_not_accused(cli, "later")


def test_an_unknown_chunk_of_a_file_cannot_be_verified(cli, short_log, tmp_path):
    content = race_file_bytes(short_log)[:-32] + struct.pack("<cI", b"N", 1) + b"?"
    (tmp_path / "later.race").write_bytes(content + hashlib.sha256(content).digest())
    assert_not_accused(cli, "later.race", "chunk 'n'")


@pytest.mark.parametrize("stream", ["race/later", "tape/later"])
@pytest.mark.parametrize("novel_tape", [False, True])
def test_a_broken_link_is_still_a_mismatch(referee, short_log, stream, novel_tape):
    if novel_tape:
        keep(referee, short_log, with_novel_block(short_log, 2))
    else:
        keep(referee, changed(short_log, *LATER["field of a cause"]))
    where = "WHERE originator_id = ? AND originator_version = 20"
    tamper(referee.store, f"UPDATE stored_events SET topic = 'race.novel.v1' {where}", [stream])
    assert referee.verify("later").verdict == "mismatch"


@pytest.mark.parametrize(
    "novel", [None, "deep field", "field of a large event", "value of a cause"]
)
@pytest.mark.parametrize(
    ("path", "value"),
    [("seed", "7"), ("seed", MISSING), ("track.kind", 3), ("mode.ruleset.weather", "rain")],
)
def test_a_wrong_type_or_a_missing_field_is_still_malformed(short_log, novel, path, value):
    log = changed(
        changed(short_log, *LATER[novel]) if novel else short_log, REGISTERED, path, value
    )
    with pytest.raises(BadInputError, match="malformed") as raised:
        verify(lambda: log)
    assert not isinstance(raised.value, UnknownVersionError)


def test_a_run_for_a_board_is_neither_ranked_nor_kept_as_rejected(cli, tmp_path):
    cli("board", "new", "cup")
    cli("board", "export", "cup", "-o", "cup.toml")
    cli("run", "cup.toml", "-o", "run.race")
    log = read_race_file(tmp_path / "run.race")
    for change in LATER.values():
        (tmp_path / "later.race").write_bytes(race_file_bytes(changed(log, *change)))
        ran = cli("submit", "later.race", "--board", "cup", "--as", "Ana", "--json")
        assert (ran.status, ran.json["accepted"], ran.json["flags"]) == (3, False, [])
    assert cli("submit", "run.race", "--board", "cup", "--as", "Ana", "--json").json["run"] == 1


def test_a_final_that_carries_a_later_heat_cannot_be_verified(tmp_path):
    Referee(tmp_path / "s.db").run(
        race="cup", mode="RaceDayTournament", bots=2, laps=1, export_to=tmp_path / "cup.race"
    )
    final = read_race_file(tmp_path / "cup.race")

    def carrying(change):
        def edit(event):
            if not isinstance(event, HeatCounted):
                return event
            heat = changed(parse_race_file(event.race_file, "heat"), *change)
            return attrs.evolve(event, race_file=race_file_bytes(heat))

        return verify(lambda: with_events(final, lambda all_: map(edit, all_)))

    for change in LATER.values():
        verdict = carrying(change)
        assert verdict.verdict == "cannot_verify"
        assert verdict.reason.startswith("heat 1: this release does not know")
    assert carrying((REGISTERED, "seed", "7")).verdict == "mismatch"
