import shutil
from pathlib import Path
from urllib.parse import unquote

import attrs
import pytest

from racereferee import BadInputError, Referee, RefusedError, Upload
from racereferee.demos import made_up_recording
from racereferee.domain.race.import_events import CarTimed, SourceKept, SourceLinked
from racereferee.domain.race.source import PlayersNamed
from racereferee.races import importing_recordings
from racereferee.races.importing import ImportOptions
from racereferee.replay.log.source_log import source_events, source_records
from racereferee.replay.racefile.format import parse_race_file, race_file_bytes
from racereferee.replay.racefile.tampering import with_events
from tests.support.databases import stored_rows
from tests.support.leagues import STEWARD, table
from tests.support.old_imports import import_as_before
from tests.support.service import served

IDS = ("76561198000000011", "76561198000000022", "76561198000000033")
LAPS = table(
    "driver,lap,time,number,player_id",
    *(f"ann_99,1,60,7,{IDS[0]}", f"Bo,2,60,7,{IDS[1]}"),
    *(f"Cy,1,61,8,{IDS[2]}", f"Cy,2,61,8,{IDS[2]}"),
)
ROSTER = table("driver,player_id", f"Ann Ash,{IDS[0]}", f"Bo Birch,{IDS[1]}", f"Cy Cole,{IDS[2]}")
RELEASE_1 = Path(__file__).parents[2] / "compatibility" / "format-1"


@pytest.fixture
def imported(league):
    league.import_file(Upload("laps.csv", LAPS), "r")
    return league


@pytest.fixture
def other(tmp_path):
    return Referee(tmp_path / "other.db")


def ids_in(content):
    log = parse_race_file(content, "the file")
    held = b"".join(record.body for record in (*log.records, *log.source()))
    return tuple(one for one in IDS if one.encode() in held)


def verdict_on(referee, log):
    (file := referee.store.with_name("forged.race")).write_bytes(race_file_bytes(log))
    return referee.verify(file)


def season_drivers(referee):
    referee.seasons.new("s", roster=ROSTER)
    referee.seasons.add("s", "r", round_number=1)
    return {row["driver"] for row in referee.seasons.standings("s")["drivers"] if row["points"]}


def test_the_drivers_file_has_the_same_head_and_seal_and_no_ids(imported, cli, tmp_path):
    key = imported.keygen(tmp_path / "key")["public_file"]
    imported.stewards("r").seal(tmp_path / "key")
    whole = cli("export", "r", "-o", "whole.race", "--json").json
    drivers = cli("export", "r", "-o", "drivers.race", "--for-drivers", "--json").json
    assert ("player ids" in whole["warnings"][0], drivers["warnings"]) == (True, [])
    for name, ids, source_read in (("whole.race", IDS, True), ("drivers.race", (), False)):
        assert ids_in((tmp_path / name).read_bytes()) == ids
        found = cli("verify", name, "--key", key, "--head", whole["head"], "--json").json
        assert (found["verdict"], found["sealed"]) == ("verified", True)
        assert found["source_read"] is source_read
        assert ("source was not read again" in cli("verify", name).out) is not source_read
        assert ("source was not read again" in cli("audit", name).err) is not source_read
    assert imported.results(tmp_path / "drivers.race") == imported.results("r")


def test_a_forger_who_drops_the_source_is_never_fully_verified(imported):
    def slower(event):
        if not isinstance(event, CarTimed) or event.timing.driver != "ann_99":
            return event
        return CarTimed(attrs.evolve(event.timing, laps=event.timing.laps[:1]))

    log = with_events(parse_race_file(imported.export_bytes("r"), "r"), lambda e: map(slower, e))
    assert verdict_on(imported, log).verdict == "mismatch"
    bare = attrs.evolve(log, source=lambda: iter(()))
    assert verdict_on(imported, bare).source_read is False
    unlinked = with_events(bare, lambda all_: (e for e in all_ if type(e) is not SourceLinked))
    assert verdict_on(imported, unlinked).verdict == "mismatch"


@pytest.mark.parametrize("relinked", [False, True])
@pytest.mark.parametrize(
    "forge",
    [
        lambda part, named: [part],
        lambda part, named: [attrs.evolve(part, content=part.content + b"\n"), named],
        lambda part, named: [part, PlayersNamed((named.ids[0], ("1",)))],
        lambda part, named: [part, named, part],
    ],
)
def test_a_changed_source_is_a_mismatch(imported, forge, relinked):
    log = parse_race_file(imported.export_bytes("r"), "r")
    source = source_records(forge(*source_events(log.source())))
    log = attrs.evolve(log, source=lambda: iter(source))
    if relinked:
        log = with_events(log, lambda all_: [all_[0], SourceLinked(source[-1].link), *all_[2:]])
    assert verdict_on(imported, log).verdict == "mismatch"


def test_seasons_and_the_party_rules_see_the_ids_in_another_store(imported, other):
    other.import_file(imported.export_bytes("r"), "r")
    assert season_drivers(other) == {"Ann Ash", "Bo Birch", "Cy Cole"}
    with pytest.raises(RefusedError, match="Ann Ash is a party"):
        other.stewards("r").penalty("Bo", {"warning": 0}, by="Ann Ash", reason="mild")


def test_a_recording_is_matched_by_the_kept_ids_and_keeps_its_race_for_stewards(
    league, other, monkeypatch
):
    made_up_recording.write_recording(positions := league.store.with_name("positions.csv"))
    league.import_file(positions, "alone", laps=made_up_recording.LAPS)
    read, files = importing_recordings.recording_in(positions, ImportOptions())
    cars = (attrs.evolve(car, number=None, player_id=f"id of {car.driver}") for car in read.cars)
    source = attrs.evolve(read.source, personal=("player ids",))
    with_ids = attrs.evolve(read, cars=tuple(cars), source=source), files
    aliases = {row.driver: "Q" * at for at, row in enumerate(league.results("alone").rows, 1)}
    laps = (
        f"{aliases[one['driver']]},id of {one['driver']},{one['lap']},{one['lap_ms'] / 1000}"
        for one in league.laps("alone")
    )
    league.import_file(table("driver,player_id,lap,time", *laps), "r")
    other.import_file(league.export_bytes("r", for_drivers=True), "r")
    other.import_file(league.export_bytes("r"), "whole")
    monkeypatch.setattr(importing_recordings, "recording_in", lambda *_: with_ids)
    with pytest.raises(RefusedError, match="import the stewards' file"):
        other.attach("r", positions)
    assert other.attach("whole", positions) == []
    assert (other.verify("whole").verdict, other.verify("whole").source_read) == ("verified", True)
    with pytest.raises(RefusedError, match="a recording, which holds player ids"):
        other.export_bytes("whole", for_drivers=True)


def test_the_file_in_an_old_imports_own_log_cannot_be_changed_or_dropped(league):
    import_as_before(league, LAPS)
    log = parse_race_file(league.export_bytes("r"), "r")
    for kept in ([], [SourceKept(LAPS + b"\n")]):
        forged = with_events(log, lambda all_, kept=kept: [all_[0], *kept, *all_[2:]])
        assert "its SHA-256" in verdict_on(league, forged).reason


def test_a_backup_holds_the_source(imported, other):
    imported.backup(other.store)
    assert (other.source("r").content, other.verify("r").source_read) == (LAPS, True)


@pytest.mark.parametrize("given", ["the stewards' file", "the result file"])
def test_a_race_from_the_drivers_file_is_completed_under_the_same_id(imported, other, given):
    drivers = imported.export_bytes("r", for_drivers=True)
    assert "omits the result file" in other.import_file(drivers, "r")[0]
    other.stewards("r").penalty("Cy", {"time": 1000}, **STEWARD)
    assert (other.verify("r").source_read, other.export_warnings("r")) == (False, [])
    with pytest.raises(RefusedError, match="import the stewards' file"):
        other.source("r")
    whole = LAPS if given == "the result file" else imported.export_bytes("r")
    assert other.import_file(whole, "r") == []
    assert (other.source("r").content, other.verify("r").source_read) == (LAPS, True)
    assert "Ann Ash" in season_drivers(other)
    before = stored_rows(other.store)
    assert [other.import_file(file, "r") for file in (drivers, whole)] == [[], []]
    assert stored_rows(other.store) == before


def test_a_file_with_another_races_source_is_not_imported(imported, other):
    imported.import_file(LAPS.replace(b"61", b"62"), "second")
    first, second = (parse_race_file(imported.export_bytes(r), r) for r in ("r", "second"))
    with pytest.raises(BadInputError, match="not the one that the race names"):
        other.import_file(race_file_bytes(attrs.evolve(first, source=second.source)), "r")


def test_only_a_steward_downloads_ids_and_is_warned_of_them(tmp_path):
    shutil.copy(RELEASE_1 / "referee.db", tmp_path / "league.db")
    with served(tmp_path) as hosted:
        hosted.referee.import_file(Upload("łódź.csv", LAPS), "r")
        for role in (None, "driver"):
            assert ids_in(hosted.call(role, "GET", "/races/r/file").content) == ()
            assert hosted.call(role, "GET", "/races/server/file").status_code in (401, 403)
        assert ids_in(hosted.call("steward", "GET", "/races/r/file").content) == IDS
        assert ids_in(hosted.call("steward", "GET", "/races/r/file?for_drivers=1").content) == ()
        for race in ("r", "server"):
            answer = hosted.call("steward", "GET", f"/races/{race}/file")
            assert "player ids" in unquote(answer.headers["Referee-Warning"])
        with pytest.raises(RefusedError, match="has no drivers' file"):
            hosted.referee.export_bytes("server", for_drivers=True)
