import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import attrs
import numpy as np
import pytest

from racereferee import BadInputError, RefusedError
from racereferee.anticheat.ghosts import ghost_log
from racereferee.domain.setup.handling import Assists
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.physics.bots.field import Bots
from racereferee.physics.v1.simulation import Simulation
from racereferee.replay.log.board_log import BOARD_TOPICS, board_in
from racereferee.replay.log.store import Store
from racereferee.replay.racefile.format import race_file_bytes
from racereferee.replay.racefile.tampering import with_events
from scripts.cheats import cheating
from scripts.cheats.trial import HONEST, misses, trial


def kinds(row):
    return [flag["kind"] for flag in row["flags"]]


def ranked(club):
    return [
        (row["pool"], row["position"], row["entrant"]) for row in club.boards.show("cup")["rows"]
    ]


def redriven(run, **changes):
    setup = attrs.evolve(run.setup, entries=(attrs.evolve(run.setup.entries[0], **changes),))
    return race_file_bytes(ghost_log(setup, Simulation(setup).advance(run.driven.inputs)))


def copy_of(run):
    return race_file_bytes(cheating.retouched_copy(run.setup, run, Random(1)))


def test_no_honest_run_is_accused_and_every_cheat_is(tmp_path):
    tally = trial(tmp_path / "trial.db", honest=12, cheats=12, seed=5)
    assert list(misses(tally)) == []
    assert tally[HONEST]["accepted"] >= 8
    assert tally["edited_time"]["claimed_time_mismatch"] == 1
    assert tally["skipped_gate"]["claimed_time_mismatch"] == 1
    assert tally["edited_inputs"]["replay_mismatch"] == tally["spliced"]["replay_mismatch"] == 1


def test_each_pool_ranks_each_entrants_best_clean_lap(club, ghosts):
    times = [club.boards.submit("cup", ghosts[2], "Ann")["time_ms"]]
    times += [club.boards.submit("cup", ghosts[1], "Bo", device="Gamepad")["time_ms"]]
    times += [club.boards.submit("cup", ghosts[0], " ANN ")["time_ms"]]
    rows = club.boards.show("cup")["rows"]
    assert [(row["pool"], row["position"], row["time_ms"]) for row in rows] == [
        ("pad", 1, times[1]),
        ("bot", 1, min(times[0], times[2])),
    ]
    assert times[1] == club.results("cup-run-2").rows[0].best_lap_ms


def test_anothers_inputs_are_a_duplicate_and_ones_own_change_nothing(club, ghosts, honest):
    first = club.boards.submit("cup", ghosts[0], "Ann")
    assert club.boards.submit("cup", ghosts[0], "ann") == first
    stolen = redriven(honest[0], name="Bo")
    assert club.boards.submit("cup", stolen, "Bo")["reason"].startswith("duplicate: Ann")
    assert [run["accepted"] for run in club.boards.runs("cup")] == [True, False]
    assert club.boards.ghost("cup", 2) == stolen
    assert kinds(club.boards.submit("cup", copy_of(honest[0]), "Ann")) == []


def test_a_run_is_ranked_only_in_the_pool_of_the_device_last_declared(club, ghosts):
    for device, pool in (("bot", "bot"), ("wheel", "wheel"), ("bot", "bot")):
        assert club.boards.submit("cup", ghosts[0], "Ann", device=device)["accepted"]
        assert ranked(club) == [(pool, 1, "Ann")]


def test_a_lap_begun_in_the_countdown_is_neither_ranked_nor_held_to_the_floor(club, solo):
    def counting_down(seconds):
        rules = attrs.evolve(solo.ruleset, held_until_start=False, countdown_s=seconds)
        return attrs.evolve(solo, mode=attrs.evolve(solo.mode, ruleset=rules))

    prompt, setup = counting_down(1), counting_down(30)
    inputs = Bots(Simulation(prompt), [Difficulty.EXPERT]).race(10_000).inputs
    club.boards.new("open", mode=setup.mode)
    ghost = race_file_bytes(ghost_log(setup, Simulation(setup).advance(inputs)))
    run = club.boards.submit("open", ghost, "Ann")
    first, second = (lap["lap_ms"] for lap in club.laps(run["race"]))
    assert first < 15_000
    assert (run["time_ms"], run["flags"]) == (second, [])


def test_a_copy_stays_ranked_and_marked_until_a_steward_decides(club, ghosts, honest):
    club.boards.submit("cup", ghosts[0], "Ann")
    copy = club.boards.submit("cup", copy_of(honest[0]), "Bo")
    assert copy["accepted"]
    assert [kinds(row) for row in club.boards.show("cup")["rows"]] == [[], ["copied_run"]]
    with pytest.raises(RefusedError, match="their own flag"):
        club.auditor.review(copy["race"], "copied_run", confirmed=False, by="bo", reason="mine")
    club.auditor.review(copy["race"], "copied_run", confirmed=True, by="Sam", reason="admitted")
    assert ranked(club) == [("bot", 1, "Ann")]
    club.auditor.review(copy["race"], "copied_run", confirmed=False, by="Sam", reason="appeal")
    shown = club.boards.show("cup")
    assert [kinds(row) for row in shown["rows"]] == [[], []]
    club.rebuild()
    assert club.boards.show("cup") == shown


def test_voiding_the_race_that_a_file_came_from_unranks_it(cli, club):
    cli("board", "export", "cup")
    cli("run", "cup.toml", "--id", "mine", "-o", "mine.race")
    assert cli("submit", "mine.race", "--board", "cup", "--as", "Ann", "--json").json["accepted"]
    assert ranked(club) == [("bot", 1, "Ann")]
    assert cli("void", "mine", "--by", "Sam", "--reason", "a test").status == 0
    assert ranked(club) == []


@pytest.mark.parametrize(
    "flags",
    [("--seed", 2), ("--vehicle", "formula"), ("--track", "speed-ring"), ("--bots", 2)],
    ids=lambda flags: flags[0],
)
def test_a_true_run_of_another_setup_is_rejected(cli, club, flags):
    cli("run", "--mode", "Race.TimeTrial", "--laps", 2, *flags, "-o", "other.race")
    sent = cli("submit", "other.race", "--board", "cup", "--as", "Ann", "--json")
    assert (sent.status, sent.json["time_ms"], kinds(sent.json)[0]) == (1, None, "wrong_setup")


def test_names_and_paint_are_no_part_of_a_setup(club, honest):
    vehicle = honest[0].setup.entries[0].vehicle
    red = attrs.evolve(vehicle.customisation, paint="#ff0000")
    mine = redriven(honest[0], vehicle=attrs.evolve(vehicle, id="mine", customisation=red))
    assert club.boards.submit("cup", mine, "Ann")["accepted"]


def test_a_pad_may_have_assists_that_a_wheel_may_not(club, honest):
    helped = redriven(honest[0], assists=Assists(stability_control=0.5))
    assert kinds(club.boards.submit("cup", helped, "A", device="wheel")) == ["illegal_assist"]
    assert "illegal_assist" not in kinds(club.boards.submit("cup", helped, "B", device="keyboard"))
    assert kinds(club.boards.submit("cup", redriven(honest[0], dial=0), "C")) == ["illegal_assist"]


def test_a_board_can_fix_the_tune(club, ghosts):
    club.boards.new("stock", laps=2, fixed_tune=True)
    assert kinds(club.boards.submit("stock", ghosts[0], "Ann")) == ["illegal_tune"]


def test_a_run_with_no_clean_lap_has_no_time_and_no_accusation(club, solo):
    flat_out = np.tile(np.array([0, 255, 0, 0], np.uint8), (1200, 1, 1))
    log = ghost_log(solo, Simulation(solo).advance(flat_out))
    run = club.boards.submit("cup", race_file_bytes(log), "Ann")
    assert (run["accepted"], run["time_ms"], run["flags"]) == (False, None, [])


def test_only_a_person_can_steer_inhumanly(club, honest):
    inputs = honest[0].driven.inputs.copy()
    inputs[:60:2, 0, 0] = 60  # The car is held for the countdown.
    shaky = redriven(honest[0]._replace(driven=honest[0].driven._replace(inputs=inputs)))
    assert kinds(club.boards.submit("cup", shaky, "Ann")) == []
    assert kinds(club.boards.submit("cup", shaky, "Ann", device="wheel")) == ["inhuman_input"]


def test_a_lap_under_the_floor_that_replays_is_only_suspected(club, ghosts, monkeypatch):
    monkeypatch.setattr("racereferee.physics.floor.lap_floor_ms", lambda *_: 10**6)
    run = club.boards.submit("cup", ghosts[0], "Ann")
    assert (run["accepted"], set(kinds(run))) == (True, {"suspected_exploit"})


def test_what_cannot_be_read_or_verified_is_not_recorded(cli, club, ghosts, honest):
    later = with_events(
        ghost_log(*honest[0]), lambda all_: [attrs.evolve(all_[0], physics_version=9), *all_[1:]]
    )
    Path("later.race").write_bytes(race_file_bytes(later))
    Path("cut.race").write_bytes(ghosts[0][:-5])
    sent = [cli("submit", f, "--board", "cup", "--as", "A") for f in ("later.race", "cut.race")]
    assert [one.status for one in sent] == [3, 2]
    assert club.boards.runs("cup") == []


def test_runs_sent_at_once_are_all_kept_and_only_one_of_twins_is_accepted(club, ghosts):
    def send(number):
        return club.boards.submit("cup", ghosts[number % 3], f"D{number}")["accepted"]

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(send, range(6))) == 3
    assert len(club.boards.runs("cup")) == 6


def test_an_exported_board_needs_none_of_the_organisers_files(cli, club):
    Path("m.toml").write_text('extends = "Race.TimeTrial"\n[ruleset]\nlaps = 1\ndial = 60\n')
    Path("v.toml").write_text('extends = "street"\n[customisation]\npower = 300\ngrip = 200\n')
    Path("t.toml").write_text('extends = "four-gates"\nrun_off_m = 5.0\n')
    cli("board", "new", "own", "--mode", "m.toml", "--vehicle", "v.toml", "--track", "t.toml")
    cli("board", "export", "own", "-o", "RACE.toml")
    for name in "mvt":
        Path(f"{name}.toml").unlink()
    assert cli("run", "RACE.toml", "--id", "mine").status == 0
    assert cli("submit", "mine", "--board", "own", "--as", "[red]A\x1b").status == 0
    assert "[red]A\\x1b" in cli("board", "show", "own").out


def test_a_board_never_changes_and_takes_only_a_mode_with_lap_times(club):
    assert club.boards.new("cup", laps=2)["version"] == 1
    with pytest.raises(RefusedError, match="another set-up"):
        club.boards.new("cup", laps=3)
    with pytest.raises(RefusedError, match="not such a mode"):
        club.boards.new("ball", mode="Race.VehicleSoccer")
    with pytest.raises(BadInputError, match="did you mean"):
        club.boards.show("cupp")


def test_opening_a_board_again_keeps_the_rules_that_it_was_opened_under(league):
    league.boards.new("new", laps=2)
    with Store(league.store) as store:
        old = attrs.evolve(board_in(store, "new"), rules_version=1)
        store.update("board/old", BOARD_TOPICS, lambda _: [old])
    assert league.boards.new("old", laps=2)["version"] == 1


def test_showing_a_board_scans_no_table(club, ghosts, monkeypatch):
    club.boards.submit("cup", ghosts[0], "Ann")
    statements, connect = [], sqlite3.connect

    def traced(database, **options):
        connection = connect(database, **options)
        if str(database).endswith("-views"):
            connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    club.boards.show("cup")
    with closing(connect(f"{club.store}-views")) as views:
        plans = [views.execute(f"EXPLAIN QUERY PLAN {one}") for one in statements if "board" in one]
        steps = [step[3] for plan in plans for step in plan]
    assert any("SEARCH run" in step for step in steps)
    grown = ("races", "results", "board_runs", "flag_reviews")
    assert [step for step in steps if step.startswith(tuple(f"SCAN {t}" for t in grown))] == []


def test_many_runs_are_judged_in_order_on_any_workers_and_a_bad_file_stops_nothing(
    club, cli, ghosts, honest, monkeypatch
):
    Path("in").mkdir()
    stolen = redriven(honest[0], name="Thief")
    for number, content in enumerate([ghosts[0], b"junk", ghosts[1], stolen, ghosts[2]]):
        Path("in", f"{number}.race").write_bytes(content)
    monkeypatch.setattr("racereferee.anticheat.spreading._ALONE_S", 0)
    ran = cli("board", "submit", "cup", "in", "gone.race", "--workers", 2, "--json")
    drivers = [run.setup.entries[0].name for run in honest]
    assert ran.status == 1
    assert [(Path(run["file"]).stem, run["entrant"]) for run in ran.json["runs"]] == [
        ("0", drivers[0]),
        ("2", drivers[1]),
        ("3", "Thief"),
        ("4", drivers[2]),
    ]
    assert ran.json["runs"][2]["reason"].startswith(f"duplicate: {drivers[0]}")
    assert [Path(one["race"]).stem for one in ran.json["unreadable"]] == ["1", "gone"]
    assert club.boards.submit("cup", ghosts[1], drivers[1])["run"] == 2
    again = cli("submit", "in/2.race", "in/2.race", "--board", "cup", "--as", drivers[1])
    assert (again.status, drivers[1] in again.out, len(club.boards.runs("cup"))) == (0, True, 4)


def test_ghosts_that_share_a_layout_keep_their_own_assists_and_state(honest):
    setup, inputs = honest[0].setup, honest[0].driven.inputs[:600]
    helped = attrs.evolve(setup.entries[0], assists=Assists(steering_assist=0.25))
    setups = (setup, attrs.evolve(setup, entries=(helped,)), setup)
    hashes = [Simulation(one).advance(inputs).hashes[-1] for one in setups]
    assert hashes[0] == hashes[2] == honest[0].driven.hashes[599] != hashes[1]
