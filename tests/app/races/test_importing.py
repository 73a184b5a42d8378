import csv
import io

import attrs
import pytest

from racereferee import BadInputError, RefusedError, Upload
from racereferee.domain.race.import_events import CarTimed, ResultImported, SourceLinked
from racereferee.domain.race.steward_events import RulingMade
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events
from racereferee.replay.racefile.format import read_race_file, write_race_file
from tests.support.databases import stored_rows
from tests.support.leagues import STEWARD, finishing, summary, table
from tests.support.tables import WAYS_TO_SAVE

RACE = finishing("Ann", "Bo", "Cy")


def test_decisions_become_rulings_that_can_be_revoked(league):
    decisions = table("driver,kind,seconds", "ann,time,1.5", "Bo,\uff24SQ,")
    league.import_file(RACE, "r", decisions=decisions)
    penalised = league.results("r")
    assert summary(league, "r", "driver position") == [("Ann", 1), ("Cy", 2), ("Bo", None)]
    league.stewards("r").revoke("R2", **STEWARD)
    assert summary(league, "r") == [("Bo", 2, 131000), ("Ann", 2, 131500), ("Cy", 2, 132000)]
    assert league.results("r", as_of=penalised.version) == penalised


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_decisions_read_the_same_however_they_were_saved(league, way):
    rows = [["driver", "kind", "seconds"], ["Ann", "time", "1.5"], ["Bo", "time", "10"]]
    league.import_file(RACE, "r", decisions=WAYS_TO_SAVE[way](rows))
    assert summary(league, "r", "driver penalty_ms") == [("Ann", 1500), ("Cy", 0), ("Bo", 10000)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Anne,time,5,", "there is no driver 'Anne' in this race; did you mean 'Ann'?"),
        ("Ann,time,-5,", "the seconds are '-5', which is negative"),
        ("Ann,time,,", "the seconds are missing"),
        ("Ann,tiem,5,", "'tiem' is not a kind of decision; did you mean 'time'?"),
        (",result_at_lap,,9", "there is no lap 9"),
    ],
)
def test_a_bad_decision_names_its_line_and_nothing_is_imported(league, row, message):
    decisions = Upload("d.csv", table("driver,kind,seconds,lap", "Bo,dsq,,", row))
    with pytest.raises(BadInputError) as refusal:
        league.import_file(RACE, "r", decisions=decisions)
    assert f"d.csv, line 3: {message}" in str(refusal.value)
    assert not league.store.exists()


def test_a_rules_file_can_begin_from_a_preset(league):
    laps = table("driver,lap,time", *(f"A,{n},60" for n in range(1, 5)), "B,1,60", "B,2,60")
    league.import_file(laps, "f1", rules="F1")
    league.import_file(laps, "half", rules=table('extends = "f1"', "classified_from_percent = 50"))
    assert [league.results(race).rows[1].position for race in ("f1", "half")] == [None, 2]
    with pytest.raises(BadInputError, match="the presets are default and f1"):
        league.import_file(laps, "r", rules="f2")


def test_the_same_files_change_nothing_and_others_need_a_new_id(league):
    league.import_file(RACE, "r")
    league.stewards("r").penalty("Ann", {"time": 5000}, **STEWARD)
    before = stored_rows(league.store)
    league.import_file(Upload("renamed.csv", RACE), "r")
    others = {
        "another result file": {"file": finishing("Bo", "Ann")},
        "other rules": {"file": RACE, "rules": "f1"},
        "other decisions": {"file": RACE, "decisions": table("driver,kind", "Bo,dsq")},
    }
    for difference, given in others.items():
        with pytest.raises(RefusedError, match=difference):
            league.import_file(race="r", **given)
    assert stored_rows(league.store) == before


def test_a_wrong_import_is_voided_and_made_again(league):
    league.import_file(RACE, "r")
    league.stewards("r").void(**STEWARD)
    assert "was voided and stays so" in league.import_file(RACE, "r")[0]
    league.import_file(RACE, "again")
    assert [league.results(race).rows[0].position for race in ("r", "again")] == [None, 1]


def test_names_in_any_script_survive_rulings_and_export(league, tmp_path):
    names = ["山田　太郎", "Ольга", "محمد", "Zoë 🏁"]
    league.import_file(finishing(*names), "r", decisions=table("driver,kind", "ольга,warning"))
    league.stewards("r").penalty(names[0], {"time": 10_000}, by="Søren", reason="接触")
    head = league.export("r", tmp_path / "r.race")
    assert league.import_file((tmp_path / "r.race").read_bytes(), "copy") == []
    assert [row.driver for row in league.results("copy").rows] == [*names[1:], names[0]]
    assert league.source("copy").content == finishing(*names)
    verdict = league.verify(tmp_path / "r.race")
    assert (verdict.verdict, verdict.level, verdict.head) == ("verified", "log", head)
    assert (verdict.frames, verdict.final_hash, verdict.first_bad_frame) == (None, None, None)


def renamed(event):
    return [CarTimed(attrs.evolve(event.timing, driver=event.timing.driver + "x"))]


@pytest.mark.parametrize(
    ("kind", "forge", "verdict", "reason"),
    [
        (CarTimed, renamed, "mismatch", "event 3 is not what laps.csv says for A"),
        (SourceLinked, lambda _: [SourceLinked(bytes(32))], "mismatch", "not the one that"),
        (RulingMade, lambda _: [], "mismatch", "lacks a penalty that laps.csv states"),
        (RulingMade, lambda e: [attrs.evolve(e, id="R7")], "mismatch", "breaks the rules"),
        (ResultImported, lambda e: [attrs.evolve(e, reader_version=9)], "cannot_verify", "reader"),
    ],
)
def test_a_forgery_with_fresh_links_is_caught(league, tmp_path, kind, forge, verdict, reason):
    laps = table("driver,lap,time,status", "A,1,60,", "B,1,61,dsq")
    league.import_file(Upload("laps.csv", laps), "r")
    league.export("r", file := tmp_path / "r.race")
    log = read_race_file(file)
    events = [x for e in race_events(log.records) for x in (forge(e) if type(e) is kind else [e])]
    records = list(linked(START, map(RACE_TOPICS.encode, events)))
    write_race_file(attrs.evolve(log, records=records, batches=lambda: iter(())), file)
    found = league.verify(file)
    assert (found.verdict, found.level) == (verdict, "log")
    assert reason in found.reason


def test_every_command_that_reads_a_race_reads_an_imported_one(league, cli):
    league.import_file(RACE, "r")
    for command in ("results", "laps", "incidents", "events", "verify", "penalties"):
        assert (cli(command, "r").status, cli(command, "r", "--json").status) == (0, 0)
    assert [(lap["driver"], lap["gap_ms"]) for lap in league.laps("r")[3:]] == [
        ("Ann", 0),
        ("Bo", 1000),
        ("Cy", 2000),
    ]
    assert league.races()[0]["winner"] == "Ann"
    assert "imported, at level log" in cli("inputs", "r").err


def test_a_co_driver_names_the_car_and_is_a_party_to_its_cases(league):
    league.import_file(table("driver,lap,time,number", "Ann,1,60,7", "Bo,2,60,7"), "r")
    with pytest.raises(RefusedError, match="Bo is a party"):
        league.stewards("r").penalty("Ann", {"warning": 0}, by="Bo", reason="mild")
    league.stewards("r").penalty("Bo", {"time": 1000}, **STEWARD)
    assert summary(league, "r") == [("Ann", 2, 121000)]


def test_deleting_a_qualifying_lap_brings_in_the_next_best(league):
    laps = table("driver,lap,time", "A,1,62", "A,2,60", "B,1,61")
    league.import_file(laps, "q", session="qualifying")
    league.stewards("q").penalty("A", {"deleted_lap": 2}, **STEWARD)
    assert summary(league, "q", "driver best_lap_ms") == [("B", 61000), ("A", 62000)]


def test_text_stays_text_in_a_spreadsheet_and_in_markdown(league, cli):
    league.import_file(finishing("=1+1", "@x;=2", "a|<b>*c*"), "r")
    league.seasons.new("s")
    league.seasons.add("s", "r", round_number=1)
    for command in (("results", "r"), ("season", "standings", "s")):
        text = cli(*command, "--format", "csv").out
        drivers = [row["driver"] for row in csv.DictReader(io.StringIO(text))]
        assert drivers == ["'=1+1", "'@x;=2", "a|<b>*c*"]
        assert '"\'@x;=2"' in text
        assert r"| a\|\<b\>\*c\* |" in cli(*command, "--format", "markdown").out
