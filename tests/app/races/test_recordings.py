"""A recording in the log: importing, attaching, verifying, and what a forger cannot change."""

import io
import shutil

import attrs
import numpy as np
import pytest

from racereferee import BadInputError, Referee, RefusedError, Upload
from racereferee.demos.made_up_recording import CULPRIT, LAPS, VICTIM, write_recording
from racereferee.domain.race import recording_events as events
from racereferee.domain.race.events import IncidentKind, LapCompleted
from racereferee.domain.race.recorded import Certainty, Finding
from racereferee.domain.race.recording_events import IncidentFound
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.store import ConflictError, Store
from racereferee.replay.racefile.format import parse_race_file, race_file_bytes
from racereferee.replay.racefile.tampering import with_events
from racereferee.replay.telemetry.packing import packed, unpacked
from racereferee.replay.telemetry.recording import Recording, Samples
from tests.support.leagues import finishing, table
from tests.support.mishaps import ADA, BEN, CONTACT_MS, LINE, recording, store


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    write_recording(folder / "positions.csv")
    Referee(folder / "referee.db").import_file(folder / "positions.csv", "club", laps=LAPS)
    return folder


@pytest.fixture
def club(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return Referee(tmp_path / "referee.db")


@pytest.fixture
def log(club):
    return parse_race_file(club.export_bytes("club"), "club.race")


def verdict_on(log, tmp_path):
    (file := tmp_path / "changed.race").write_bytes(race_file_bytes(log))
    return Referee().verify(file)


def changing(kind, change):
    return lambda all_: [change(one) if isinstance(one, kind) else one for one in all_]


def lap_table(referee, race, slower_ms=0):
    rows = (
        f"{r['driver']},{r['lap']},{(r['lap_ms'] + slower_ms) / 1000}\n" for r in referee.laps(race)
    )
    return Upload("laps.csv", ("driver,lap,time\n" + "".join(rows)).encode())


def test_a_recording_travels_as_a_file_and_keeps_its_head(club, tmp_path):
    head = club.export("club", tmp_path / "club.race")
    verdict = club.verify(tmp_path / "club.race", head=head)
    assert (verdict.verdict, verdict.level, verdict.cars) == ("verified", "telemetry", 6)
    elsewhere = Referee(tmp_path / "other.db")
    assert elsewhere.import_file(tmp_path / "club.race", "copy") == []
    assert elsewhere.verify("copy", head=head).verdict == "verified"
    assert elsewhere.incidents("copy") == club.incidents(tmp_path / "club.race")
    club.backup(tmp_path / "backup.db")
    assert Referee(tmp_path / "backup.db").verify("club").head == head


def test_importing_again_changes_nothing_and_other_options_are_refused(club, tmp_path):
    version = club.version("club")
    club.import_file(tmp_path / "positions.csv", "club", laps=LAPS)
    with pytest.raises(RefusedError, match="already taken"):
        club.import_file(tmp_path / "positions.csv", "club", laps=LAPS - 1)
    assert club.version("club") == version


def quicker(followed):
    laps = [attrs.evolve(lap, lap_ms=lap.lap_ms - 1) for lap in followed.timing.laps]
    return events.CarFollowed(attrs.evolve(followed.timing, laps=tuple(laps)))


FORGERIES = {
    "a lap time": changing(events.CarFollowed, quicker),
    "no incidents": lambda all_: [one for one in all_ if not isinstance(one, events.IncidentFound)],
    "an incident twice": lambda all_: [*all_, all_[-1]],
    "the road's edges": changing(events.CourseFound, lambda e: attrs.evolve(e, edges_known=True)),
    "an engine's lap": lambda all_: [*all_, LapCompleted(9000, 0, LAPS + 1, 1000, 200_000)],
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_claim_is_a_mismatch(log, forgery, tmp_path):
    assert verdict_on(with_events(log, FORGERIES[forgery]), tmp_path).verdict == "mismatch"


def test_changed_samples_are_a_mismatch_even_with_every_link_repaired(log, tmp_path):
    recording = unpacked(log.samples())
    key, own = next(iter(recording.samples.items()))
    later = {key: Samples(own.time_ms + 500, own.channels)}
    parts = list(linked(START, packed(attrs.evolve(recording, samples=recording.samples | later))))
    swapped = attrs.evolve(log, samples=lambda: iter(parts))
    assert "not those that the race names" in verdict_on(swapped, tmp_path).reason
    renamed = changing(
        events.RecordingClosed, lambda e: attrs.evolve(e, samples_head=parts[-1].link)
    )
    assert "not what the samples give" in verdict_on(with_events(swapped, renamed), tmp_path).reason


def test_a_later_detector_cannot_be_verified(log, tmp_path):
    later = changing(events.RecordingClosed, lambda one: attrs.evolve(one, detector_version=99))
    verdict = verdict_on(with_events(log, later), tmp_path)
    assert (verdict.verdict, "detector version 99" in verdict.reason) == ("cannot_verify", True)


def test_a_driven_race_takes_no_samples(short_log, log, tmp_path):
    assert verdict_on(attrs.evolve(short_log, samples=log.samples), tmp_path).verdict == "mismatch"


def test_an_attached_recording_leaves_the_official_result(club, tmp_path):
    club.import_file(lap_table(club, "club"), "official")
    before = club.results("official")
    assert club.attach("official", tmp_path / "positions.csv") == []
    after = club.results("official")
    assert (before.level, after.level, after.rows) == ("log", "telemetry", before.rows)
    contact = club.incidents("official")[0]
    assert (contact["kind"], set(contact["drivers"])) == ("contact", {VICTIM, CULPRIT})
    assert club.evidence("official", contact["id"])["at_fault"] == CULPRIT
    assert club.verify("official").verdict == "verified"
    assert club.attach("official", tmp_path / "positions.csv") == []
    assert club.version("official") == after.version


def test_a_recording_of_another_race_is_not_attached(club, tmp_path):
    club.import_file(lap_table(club, "club", slower_ms=20_000), "other")
    with pytest.raises(BadInputError):
        club.attach("other", tmp_path / "positions.csv")
    assert club.results("other").level == "log"


def test_positions_import_again_as_the_same_race(club):
    club.write_positions("club", table := io.StringIO())
    club.import_file(table.getvalue().encode(), "again", laps=LAPS)
    first, again = (club.results(race).rows for race in ("club", "again"))
    assert [row.driver for row in again] == [row.driver for row in first]
    assert [row.total_ms for row in again] == pytest.approx([r.total_ms for r in first], abs=20)


def test_a_recording_joins_a_season_and_an_audit(club):
    club.seasons.new("cup")
    club.seasons.add("cup", "club", round_number=1)
    assert club.seasons.standings("cup")["drivers"][0]["driver"] == CULPRIT
    assert club.auditor.audit(["club"])["flags"] == []


@pytest.mark.parametrize("start", ["13:03:05", "99999", "soon", "nan"])
def test_a_start_outside_the_recording_is_refused_with_its_span(club, start, tmp_path):
    with pytest.raises(BadInputError, match="no time in the recording, from -3 to"):
        club.import_file(tmp_path / "positions.csv", "late", start=start)


def test_a_live_recording_verifies_while_open_and_can_be_taken_up(club, log):
    whole = unpacked(log.samples())
    halves = [
        {key: own.where((own.time_ms >= 50_000) == late) for key, own in whole.samples.items()}
        for late in (False, True)
    ]
    with Store(club.store) as store:
        first = LiveRecording.begin(store, "live", attrs.evolve(whole.source, laps=LAPS))
        first.add(Recording(cars=whole.cars, samples=halves[0]))
        verdict = club.verify("live")
        assert (verdict.verdict, verdict.phase) == ("verified", "Racing")
        (second,) = LiveRecording.unfinished(store)
        second.add(Recording(samples=halves[1]))
        second.close()
        with pytest.raises(ConflictError):
            second.add(Recording(samples=halves[1]))
        assert LiveRecording.unfinished(store) == []
    assert club.results("live").rows == club.results("club").rows
    assert club.verify("live").verdict == "verified"


def test_a_live_recording_with_no_race_in_it_is_aborted(club, log):
    with Store(club.store) as store:
        (warning,) = LiveRecording.begin(store, "empty", unpacked(log.samples()).source).close()
    assert "aborted" in warning
    assert (club.results("empty").phase, club.verify("empty").verdict) == ("Aborted", "verified")


def test_packing_loses_nothing(log):
    chance, count = np.random.default_rng(1), 70_000
    wild = {name: chance.integers(-(2**31) + 1, 2**31, count) for name in ("x_mm", "y_mm", "rpm")}
    plain = {"x_mm": np.zeros(3, np.int64), "y_mm": np.array([-300, 0, 900])}
    samples = {"a": Samples(1_700_000_000_000 + np.arange(count) * 7, wild)}
    samples["b"] = Samples(samples["a"].time_ms[:3], plain)
    given = Recording(source=unpacked(log.samples()).source, samples=samples)
    found = unpacked(linked(START, packed(given))).samples
    for key, own in samples.items():
        assert found[key].time_ms.tolist() == own.time_ms.tolist()
        assert {n: c.tolist() for n, c in found[key].channels.items()} == {
            n: c.tolist() for n, c in own.channels.items()
        }


def test_the_demo_goes_from_a_recording_to_a_sealed_ruling(cli):
    shown = cli("demo", "--telemetry", "--dir", "demo", "--json").json
    verdict = shown["verdict"]
    assert (verdict["verdict"], verdict["level"], verdict["sealed"]) == (
        "verified",
        "telemetry",
        True,
    )
    assert (shown["evidence"]["at_fault"], shown["evidence"]["certainty"]) == (CULPRIT, "measured")
    assert cli("results", shown["file"], "--json").json["rows"][0]["driver"] != CULPRIT


def test_messages_attach_to_a_result_and_are_linked_when_its_recording_comes(league, tmp_path):
    store(league, "alone", recording(LINE))
    with (tmp_path / "positions.csv").open("w", newline="") as file:
        league.write_positions("alone", file)
    numbers = {row.driver: row.number for row in league.results("alone").rows}
    laps = (
        f"{one['driver']},{numbers[one['driver']]},{one['lap']},{one['lap_ms'] / 1000}"
        for one in league.laps("alone")
    )
    league.import_file(table("driver,number,lap,time", *laps), "official")
    message = "2024-06-30T13:02:30Z,TURN 1 INCIDENT INVOLVING CARS 2 (BEN) AND 1 (ADA) NOTED"
    [warning] = league.attach("official", table("date,message", message))
    assert "1 noted incidents have no moment" in warning
    [noted] = league.incidents("official")
    assert (noted["id"], noted["drivers"], noted["elapsed_ms"]) == (1, [BEN, ADA], None)
    assert attrs.astuple(league.verify("official"))[:2] == ("verified", "log")
    league.attach("official", tmp_path / "positions.csv", accuracy_m=5)
    [linked] = [one for one in league.incidents("official") if "Race control" in one["detail"]]
    assert (linked["id"], linked["elapsed_ms"]) == (1, pytest.approx(CONTACT_MS, abs=2500))
    assert league.verify("official").verdict == "verified"


def test_an_incident_that_nothing_gave_is_a_mismatch_in_a_race_with_only_a_result(league, tmp_path):
    league.import_file(finishing("Ann", "Bob"), "r1")
    invented = Finding(kind=IncidentKind.CONTACT, car=0, certainty=Certainty.MEASURED)
    log = parse_race_file(league.export_bytes("r1"), "r1")
    forged = with_events(log, lambda all_: [*all_, IncidentFound(invented)])
    assert verdict_on(forged, tmp_path).verdict == "mismatch"
