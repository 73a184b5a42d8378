import json
import subprocess
import sys

import pytest

from tests.support.databases import stored_rows

INPUTS = "frame,driver,steer,throttle,brake\n"
TRACK = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n"


@pytest.mark.parametrize("track", ["Monza.csv", "Suzuka.csv", "mc-1929.geojson"])
def test_a_real_circuit_is_recorded_verified_classified_and_exported(
    cli, shared_data, tmp_path, track
):
    run = cli(
        "run",
        "--track",
        shared_data / "tracks" / track,
        "--bots",
        8,
        "--laps",
        3,
        "--id",
        "gp",
        "--json",
    ).json
    verdict = cli("verify", "gp", "--json").json
    assert (verdict["verdict"], verdict["final_hash"]) == ("verified", run["final_hash"])
    rows = cli("results", "gp", "--json").json["rows"]
    assert sum(row["status"] == "finished" for row in rows) >= 7
    assert (rows[0]["position"], rows[0]["laps"], rows[0]["gap_ms"]) == (1, 3, 0)

    assert cli("export", "gp", "-o", "gp.race").status == 0
    assert cli("verify", "gp.race", "--store", "absent.db", "--json").json == verdict
    assert not (tmp_path / "absent.db").exists()
    assert (tmp_path / "gp.race").stat().st_size <= 3 * run["frames"] * run["cars"]


def test_run_needs_no_flags_and_finds_a_fresh_id(cli):
    first, second = cli("run", "--json").json, cli("run", "--json").json
    assert (first["race"], second["race"], first["cars"]) == ("race-1", "race-2", 8)
    assert first["final_hash"] == second["final_hash"]
    assert cli("run", "--seed", 1, "--json").json["final_hash"] != first["final_hash"]


def test_a_races_inputs_reach_its_final_hash_and_one_changed_value_does_not(cli, referee, tmp_path):
    lines = cli("inputs", "short").out.splitlines()
    (tmp_path / "same.csv").write_text("\n".join(lines))
    frame, driver, steer, rest = lines[2001].split(",", 3)
    lines[2001] = f"{frame},{driver},{0.5 if float(steer) <= 0 else -0.5},{rest}"
    (tmp_path / "changed.csv").write_text("\n".join(lines))

    same, changed = (
        cli("run", "--inputs", f"{name}.csv", "--laps", 2, "--id", name, "--json").json
        for name in ("same", "changed")
    )
    assert same["final_hash"] == referee.verify("short").final_hash != changed["final_hash"]
    assert referee.results("same").rows == referee.results("short").rows
    assert referee.verify("changed").verdict == "verified"


def test_cars_retire_when_their_inputs_end(cli, referee, tmp_path):
    (tmp_path / "part.csv").write_text("\n".join(cli("inputs", "short").out.splitlines()[:2401]))
    ran = cli("run", "--inputs", "part.csv", "--laps", 2, "--id", "part", "--json")
    assert "inputs ended" in ran.err
    assert ran.json["frames"] == 600
    assert ran.json["final_hash"] == referee.events("short", tape=True)[9]["final_hash"]
    assert {row.status for row in referee.results("part").rows} == {"retired"}
    assert referee.verify("part").verdict == "verified"


def test_a_time_trial_is_won_by_the_best_valid_lap(cli):
    cli("run", "--mode", "race.timetrial", "--bots", 3, "--laps", 2, "--id", "tt")
    laps = cli("laps", "tt", "--json").json
    winner = cli("results", "tt", "--json").json["rows"][0]
    assert winner["best_lap_ms"] == min(lap["lap_ms"] for lap in laps if lap["valid"])
    assert all(sum(lap["sectors_ms"]) == lap["lap_ms"] for lap in laps)


def test_a_race_file_gives_entries_their_own_cars_and_flags_override_it(cli, tmp_path):
    (tmp_path / "cup.toml").write_text(
        'id = "cup"\nlaps = 5\nbots = 1\n'
        '[[entries]]\nname = "Ada"\nnumber = 1\nvehicle = "street"\n'
        '[[entries]]\nname = "Ada"\nnumber = 7\ntune = { compound = "soft" }\n'
    )
    assert cli("run", "cup.toml", "--laps", 1).status == 0
    entries = [event["entry"] for event in cli("events", "cup", "--json").json if "entry" in event]
    assert [(e["name"], e["number"], e["vehicle"]["id"]) for e in entries] == [
        ("Ada", 1, "street"),
        ("Ada #7", 7, "gt"),
        ("Bot 1", 2, "gt"),
    ]
    assert entries[1]["vehicle"]["tune"]["compound"] == "soft"
    assert cli("results", "cup", "--json").json["rows"][0]["laps"] == 1


def test_pit_stop_hits_are_events(cli, tmp_path):
    (tmp_path / "stop.toml").write_text("[ruleset.pit]\nmandatory_stops = 1\n")
    cli("run", "stop.toml", "--bots", 1, "--id", "stop")
    kinds = [event["type"] for event in cli("events", "stop", "--json").json]
    pit = [kind for kind in kinds if kind.startswith("Pit")]
    assert pit == ["PitEntered", *["PitStepTimed"] * 3, "PitStopMade", "PitLeft"]
    assert cli("verify", "stop").status == 0


BAD_FILES = {
    "two.csv": TRACK + "0,0,5,5\n100,0,5,5\n",
    "nan.csv": TRACK + "0,0,5,5\n100,0,nan,5\n100,100,5,5\n0,100,5,5\n",
    "gap.csv": INPUTS + "0,A,0,0,0\n2,A,0,0,0\n",
    "range.csv": INPUTS + "0,A,0,0,0\n1,A,1.5,0,0\n",
    "fine.csv": INPUTS + "0,A,0,0,0\n",
    "online.toml": 'extends = "Race.Circuit"\nrequires_online = true\n',
}
BAD_COMMANDS = [
    ("run --track missing.csv", "missing.csv"),
    ("run --inputs missing.csv", "missing.csv"),
    ("run missing.toml", "missing.toml"),
    ("verify missing.race", "missing.race"),
    ("import missing.race --id new", "missing.race"),
    ("run --track four-gate", "four-gates"),
    ("run --mode Race.Nothing", "Race.Nothing"),
    ("run --vehicle tank", "tank"),
    ("run --difficulty godlike", "novice"),
    ("run --track two.csv", "points"),
    ("run --track nan.csv", "line 3"),
    ("run --inputs gap.csv", "line 3"),
    ("run --inputs range.csv", "steer"),
    ("run --inputs fine.csv --bots 2", "defines every entry"),
    ("run --mode online.toml", "requires online racing services"),
    ("run --bots 65", "bots"),
    ("run --bots 0", "entries"),
    ("run --laps -1", "laps"),
    ("run --seed -1", "seed"),
    ("run --id a/b", "a/b"),
    ("run --driver nowhere:drive", "nowhere"),
    ("run -o absent/x.race", "no folder"),
    ("run -o fine.csv", "not a .race file"),
    ("run -o referee.db", "is the store"),
    *((f"{name} shirt", "shirt") for name in ("verify", "results", "events", "inputs", "export")),
    ("incidents shirt", "shirt"),
]


@pytest.mark.parametrize(("command", "cause"), [*BAD_COMMANDS, ("run --id short", "already taken")])
def test_bad_input_exits_2_names_the_cause_and_leaves_the_store(
    cli, referee, tmp_path, command, cause
):
    for name, text in BAD_FILES.items():
        (tmp_path / name).write_text(text)
    before = stored_rows(referee.store)
    ran = cli(*command.split())
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err
    assert stored_rows(referee.store) == before


@pytest.mark.parametrize("command", [command for command, _ in BAD_COMMANDS] + ["rebuild"])
def test_bad_input_creates_no_store(cli, tmp_path, command):
    for name, text in BAD_FILES.items():
        (tmp_path / name).write_text(text)
    assert cli(*command.split()).status == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(BAD_FILES)


def test_the_demo_verifies_its_race_and_catches_its_forgery(cli):
    shown = cli("demo", "--dir", "one", "--json").json
    assert shown["honest"]["verdict"] == "verified"
    assert shown["forged"]["first_bad_frame"] == shown["forged_frame"]
    dispute = shown["dispute"]
    assert [entry["id"] for entry in dispute["history"] if entry["changes"]] == ["R1", "R2"]
    assert (dispute["evidence"]["at_fault"], dispute["verdict"]["sealed"]) == ("Ada", True)
    assert "first bad frame" in cli("demo", "--dir", "two").out
    assert cli("demo", "--dir", "two").status == 2


def test_commands_that_simulate_nothing_do_not_load_a_core(referee, tmp_path):
    script = """if True:
        import json, sys
        from racereferee.cli import main
        def loaded(*commands):
            assert not any(main(command.split()) for command in commands)
            return sorted({"wasmtime", "numpy"} & sys.modules.keys())
        reading = loaded("races", "results short", "laps short", "events short", "inputs short")
        moving = loaded("export short -o x.race", "import x.race", "rebuild")
        print(json.dumps([reading, moving]))
    """
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True
    )
    assert json.loads(ran.stdout.splitlines()[-1]) == [[], ["numpy"]]


def test_verifying_a_file_loads_no_store_no_reader_and_no_other_command(referee, tmp_path):
    referee.export("short", tmp_path / "x.race")
    script = """if True:
        import sys
        from racereferee.cli import main
        assert main(["verify", "x.race"]) == 0
        unwanted = "eventsourcing", "sqlite3", "racereferee.files.timing", "racereferee.cli.demo"
        sys.exit(" ".join(sys.modules.keys() & unwanted) or 0)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_limit_is_named_in_whole_digits(cli):
    assert "from 0 to 4294967295" in cli("run", "--seed", -1).err
