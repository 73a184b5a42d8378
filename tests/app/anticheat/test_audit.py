import csv
import pickle
from pathlib import Path
from random import Random

import attrs
import pytest

from racereferee import BadInputError, Referee, RefusedError
from racereferee.anticheat import spreading
from racereferee.anticheat.examining import examine
from racereferee.anticheat.ghosts import ghost_log
from racereferee.domain.league.lap_flags import LeagueLimits, shortest_lap_m
from racereferee.domain.race.events import LapCompleted
from racereferee.domain.setup.track import Point, Track
from racereferee.replay.racefile.format import race_file_bytes, write_race_file
from racereferee.replay.racefile.tampering import with_events, with_steering_nudged
from scripts.cheats.cheating import shifted_copy
from tests.support.databases import tamper


def found(report):
    return [(flag["driver"], flag["kind"], flag["strength"]) for flag in report["flags"]]


def with_a_lap_of(log, lap_ms, car=0, **marks):
    def edited(event):
        if isinstance(event, LapCompleted) and (event.car, event.lap) == (car, 2):
            clean = dict.fromkeys(("contact", "wall_hit", "excursion"), False)
            return attrs.evolve(event, lap_ms=lap_ms, **clean | marks)
        return event

    return with_events(log, lambda events: map(edited, events))


def league(referee, laps_s, race="r", **options):
    rows = [
        f"{driver},{lap},{time_s}"
        for driver, times_s in laps_s.items()
        for lap, time_s in enumerate(times_s, start=1)
    ]
    referee.import_file("\n".join(["driver,lap,time", *rows]).encode(), race, **options)


def test_an_honest_store_has_no_flags(cli, referee):
    audit = cli("audit", "--json")
    assert (audit.status, audit.json["checked"], audit.json["flags"]) == (0, 1, [])


def test_a_forged_lap_is_laid_at_its_own_driver_and_is_impossible_only_if_clean(short_log):
    def flags(log):
        examined = pickle.loads(pickle.dumps(examine("f", race_file_bytes(log), LeagueLimits())))
        return [(flag.driver, flag.kind) for flag in examined.flags]

    claimed, impossible = ("Bot 3", "claimed_time_mismatch"), ("Bot 3", "impossible_time")
    assert flags(with_a_lap_of(short_log, 5000, car=2)) == [claimed, impossible]
    assert flags(with_a_lap_of(short_log, 5000, car=2, wall_hit=True)) == [claimed]
    assert flags(with_a_lap_of(short_log, 99_000, car=2)) == [claimed]
    assert flags(with_steering_nudged(short_log, 500, 1)) == [(None, "replay_mismatch")]


def test_laps_under_the_floor_are_listed_with_no_replay(cli, short_log, monkeypatch):
    write_race_file(with_a_lap_of(short_log, 5000), Path("forged.race"))
    cli("import", "forged.race")
    monkeypatch.delattr("racereferee.physics.v1.simulation.Simulation.advance")
    listed = cli("audit", "--no-replay", "--json")
    assert listed.status == 0
    assert [(lap["race"], lap["driver"], lap["lap"]) for lap in listed.json["laps"]] == [
        ("forged", "Bot 1", 2)
    ]


def test_an_edited_store_is_tampered(cli, referee):
    tamper(referee.store, "UPDATE stored_events SET state = zeroblob(99) WHERE rowid = 3")
    audit = cli("audit", "--json")
    assert (audit.status, found(audit.json)) == (1, [(None, "log_tampered", "proof")])


def test_an_edited_board_is_tampered(club, ghosts):
    club.boards.submit("cup", ghosts[0], "Ann")
    renamed = "CAST(replace(state, 'Ann', 'Bob') AS BLOB)"
    tamper(club.store, f"UPDATE stored_events SET state = {renamed} WHERE topic LIKE 'board.run%'")
    assert [(one["race"], one["kind"]) for one in club.auditor.audit()["flags"]] == [
        ("board/cup", "log_tampered")
    ]


def test_workers_agree_with_one_process_and_a_bad_file_stops_nothing(cli, honest, monkeypatch):
    Path("in").mkdir()
    Path("in/a.race").write_bytes(b"not a race")
    write_race_file(ghost_log(*honest[0]), Path("in/b.race"))
    write_race_file(shifted_copy(honest[1].setup, honest[0], Random(1)), Path("in/c.race"))
    monkeypatch.setattr(spreading, "_ALONE_S", 0)
    alone, pooled = (cli("audit", "in", "gone.race", "--workers", n, "--json") for n in (1, 2))
    assert alone == pooled
    assert (alone.status, alone.json["checked"], len(alone.json["unreadable"])) == (2, 2, 2)
    assert found(alone.json) == [(honest[1].setup.entries[0].name, "copied_run", "review")]
    assert not Path("referee.db").exists()


def test_an_imported_lap_is_proof_only_against_the_leagues_own_limit(tmp_path):
    referee = Referee(tmp_path / "referee.db")
    laps_s = {"A": [95, 80, 90], "B": [96, 90, 91], "C": [97, 91, 91], "D": [98, 92, 92]}
    league(referee, laps_s)
    league(referee, laps_s, "ruled", rules=b"minimum_lap_s = 85")
    audit = referee.auditor.audit
    assert found(audit(["r"])) == [("A", "implausible_time", "review")]
    assert found(audit(["r"], minimum_lap_s=80)) == [("A", "implausible_time", "review")]
    assert found(audit(["r"], minimum_lap_s=80.001)) == [("A", "impossible_time", "proof")]
    assert found(audit(["ruled"])) == [("A", "impossible_time", "proof")]
    with pytest.raises(RefusedError, match="is proof"):
        referee.auditor.review("ruled", "impossible_time", confirmed=False, by="S", reason="no")
    with pytest.raises(BadInputError, match="has implausible_time for A"):
        referee.auditor.review("r", "copied", confirmed=False, by="S", reason="no")
    referee.auditor.review("r", "implausible_time", confirmed=False, by="S", reason="slicks")
    assert (found(audit(["r"])), len(audit(["r"])["dismissed"])) == ([], 1)


def test_a_top_speed_is_held_against_the_shortest_way_round(tmp_path):
    corners = [(0, 0), (1000, 0), (1000, 1000), (0, 1000)]
    square = Track(id="square", points=tuple(Point(x, y, 7, 7) for x, y in corners))
    assert shortest_lap_m(square) == pytest.approx(4 * 980)
    referee = Referee(tmp_path / "referee.db")
    league(referee, {"A": [99, 71], "B": [99, 70], "C": [70, 99]})  # 3,920 m in 70.56 s is 200.
    assert sorted(found(referee.auditor.audit(top_speed_kmh=200, track=square))) == [
        ("B", "impossible_time", "proof"),
        ("C", "implausible_time", "review"),
    ]
    assert "no track" in referee.auditor.audit(top_speed_kmh=200)["warnings"][0]["problem"]


def test_a_drying_track_is_plausible_and_two_cheats_do_not_hide_each_other(tmp_path):
    referee = Referee(tmp_path / "referee.db")
    league(referee, {name: [110] * 6 + [90 + n] for n, name in enumerate("ABCDE")}, "drying")
    field = {name: [90] * 7 for name in "CDEF"}
    league(referee, field | {name: [90] * 6 + [81] for name in "AB"}, "pair")
    flags = referee.auditor.audit()["flags"]
    assert sorted((flag["race"], flag["driver"]) for flag in flags) == [
        ("pair", "A"),
        ("pair", "B"),
    ]


def test_no_real_race_is_flagged_until_the_winners_best_lap_is_shortened(shared_data, tmp_path):
    def seconds(clock):
        return sum(float(part) * 60**n for n, part in enumerate(reversed(clock.split(":"))))

    referee, winners = Referee(tmp_path / "referee.db"), []
    for folder in sorted((shared_data / "f1-races").iterdir()):
        winner = next(csv.DictReader((folder / "expected.csv").read_text().splitlines()))["driver"]
        laps_s = {}
        for row in csv.DictReader((folder / "laps.csv").read_text().splitlines()):
            laps_s.setdefault(row["driver"], []).append(round(seconds(row["time"]), 3))
        league(referee, laps_s, folder.name)
        own = laps_s[winner]
        own[own.index(min(own))] = round(0.9 * min(own), 3)
        league(referee, laps_s, f"{folder.name}-forged")
        winners.append((f"{folder.name}-forged", winner, "implausible_time"))
    flags = referee.auditor.audit(workers=1)["flags"]
    assert [(flag["race"], flag["driver"], flag["kind"]) for flag in flags] == winners
