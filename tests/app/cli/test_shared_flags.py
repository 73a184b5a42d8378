"""What many commands share: --csv, .race paths, car numbers, --encoding and --version."""

import csv
import io
import json
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest

LAPS = "driver,number,lap,time\n{},7,1,60\nBen,8,1,61\n"
POLISH = "Łukasz"


@pytest.fixture
def line(cli):
    """Runs a command line that must succeed."""

    def run(text):
        ran = cli(*shlex.split(text))
        assert ran.status == 0, ran.err
        return ran

    return run


@pytest.fixture
def stewarded(line, tmp_path):
    """An imported race `r` with a ruling and a season `s`. The winner's name is a formula."""
    (tmp_path / "r.csv").write_text(LAPS.format("=1+1"))
    line("import r.csv")
    line(
        "protest r --against '#7' --lap 1 --link https://a.example --link https://b.example"
        " --by Ben --reason cut"
    )
    line("rule r P1 --time 5 --by Kim --reason cut")
    line("season new s")
    line("season add s r --round 1")


def rows_of(ran):
    return list(csv.DictReader(io.StringIO(ran.out)))


def test_the_version_is_the_installed_one(line):
    assert line("--version").out == f"referee {version('race-referee')}\n"


@pytest.mark.parametrize(
    ("command", "key"),
    [
        *((name, None) for name in ("races", "tracks", "modes", "season list", "season history s")),
        *((f"{name} r", None) for name in ("laps", "penalties", "cases", "history", "events")),
        ("tower short 600", None),
        ("incidents contact", None),
        ("results r", "rows"),
        ("seek short 600", "cars"),
        ("season standings s", "drivers"),
        ("season show s", "sessions"),
    ],
)
def test_csv_has_the_rows_keys_and_numbers_of_json(line, referee, stewarded, command, key):
    if "contact" in command:
        referee.stage("squeeze", race="contact")
    answer = line(f"{command} --json").json
    expected, rows = answer[key] if key else answer, rows_of(line(f"{command} --csv"))
    assert len(rows) == len(expected) > 0
    for row, wanted in zip(rows, expected, strict=True):
        assert {name for name in wanted if not isinstance(wanted[name], list | dict)} <= set(row)
        numbers = {name: one for name, one in wanted.items() if type(one) in (int, float, bool)}
        assert {name: json.loads(row[name]) for name in numbers} == numbers


def test_csv_gives_each_sector_a_column(line, referee):
    [row, *_], [lap, *_] = rows_of(line("laps short --csv")), referee.laps("short")
    assert [int(row[f"sector_{number}_ms"]) for number in (1, 2, 3)] == lap["sectors_ms"]


def test_csv_joins_words_and_writes_other_lists_as_json(line, stewarded):
    assert rows_of(line("cases r --csv"))[0]["links"] == "https://a.example; https://b.example"
    changes = [json.loads(row["changes"] or "[]") for row in rows_of(line("history r --csv"))]
    assert changes == [row["changes"] for row in line("history r --json").json]
    assert any(changes)


@pytest.mark.parametrize("command", ["results r", "laps r", "penalties r", "season standings s"])
def test_a_formula_stays_text_in_csv(line, stewarded, command):
    assert "'=1+1" in [row["driver"] for row in rows_of(line(f"{command} --csv"))]


@pytest.mark.parametrize("command", ["results r", "season standings s"])
def test_csv_is_the_same_as_format_csv(line, stewarded, command):
    assert line(f"{command} --csv").out == line(f"{command} --format csv").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("laps r --csv --json", "either --csv or --json"),
        ("results r --csv --format markdown", "either --csv or --format markdown"),
        ("tunes --csv show stock", "takes no --csv"),
    ],
)
def test_csv_is_refused_where_it_cannot_be_given(cli, command, message):
    ran = cli(*command.split())
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)


def test_telemetry_gives_json_when_asked_for_both(line, referee):
    assert line("telemetry short 'Bot 1' --csv --json").json["driver"] == "Bot 1"


def answers_alike(line, tmp_path, race, command):
    line(f"export {race} -o sent.race")
    from_file = line(f"{command} sent.race --store nowhere/none.db")
    assert from_file.out.replace("sent.race", race) == line(f"{command} {race}").out != ""
    assert not (tmp_path / "nowhere").exists()
    assert "a .race file" in line(f"{command} --help").out


@pytest.mark.parametrize("command", ["laps", "incidents", "events", "events --tape", "inputs"])
def test_the_driving_is_read_from_a_file_with_no_store(line, referee, tmp_path, command):
    answers_alike(line, tmp_path, "short", command)


@pytest.mark.parametrize(
    "command", ["results", "penalties", "cases", "history", "decisions", "source"]
)
def test_the_casebook_is_read_from_a_file_with_no_store(line, stewarded, tmp_path, command):
    answers_alike(line, tmp_path, "r", command)


def test_a_file_cannot_be_given_a_penalty(cli, referee):
    ran = cli("penalty", "short.race", "#1", "--time", 5, "--by", "Kim", "--reason", "cut")
    assert (ran.status, "import it first" in ran.err) == (2, True)


def test_a_car_number_names_a_driver_to_the_stewards(line, stewarded):
    assert line("cases r --json").json[0]["against"] == "=1+1"
    assert line("history r '#7'").out == line("history r =1+1").out
    line("penalty r '#8' --time 1 --by Kim --reason cut")
    assert [row["driver"] for row in line("penalties r --json").json] == ["=1+1", "Ben"]


def test_a_car_number_names_a_driver_in_telemetry(line, referee):
    found = line("telemetry short '#2' --against '#3' --json").json
    assert (found["driver"], found["comparison"]["against"]["driver"]) == ("Bot 2", "Bot 3")


def test_a_car_number_names_a_driver_in_an_order(line):
    line("run --id r --laps 1 --bots 2 --order 1:retire:#2")
    last = line("results r --json").json["rows"][-1]
    assert (last["driver"], last["status"]) == ("Bot 2", "retired")


@pytest.mark.parametrize(
    ("table", "commands"),
    [
        (LAPS, ["import t.csv {}", "results t"]),
        ("round,driver,position\n1,{},1\n", ["season import s t.csv {}"]),
        ("driver,team\n{},A\n", ["season new s --roster t.csv {}", "season show s"]),
        (
            "driver,team\n{},A\n",
            ["season new s", "season amend s --roster t.csv {}", "season show s"],
        ),
        (
            "frame,driver,steer,throttle,brake\n0,{},0,0,0\n",
            ["run --inputs t.csv {}", "results race-1"],
        ),
    ],
)
def test_a_table_is_read_in_the_encoding_that_is_named(line, tmp_path, table, commands):
    (tmp_path / "t.csv").write_bytes(table.format(POLISH).encode("mac-latin2"))
    *_, last = (line(f"{one.format('--encoding mac-latin2')} --json") for one in commands)
    assert json.dumps(POLISH) in last.out


@pytest.mark.parametrize("command", ["screen t.csv", "resume r --inputs t.csv", "import t.csv"])
def test_an_unknown_encoding_is_refused(cli, tmp_path, command):
    (tmp_path / "t.csv").write_text("time_ms,steer\n0,0\n")
    ran = cli(*command.split(), "--encoding", "klingon")
    assert (ran.status, "no encoding 'klingon'" in ran.err) == (2, True), ran.err


def test_json_and_csv_do_not_load_rich(referee, tmp_path):
    script = """if True:
        import sys
        from racereferee.cli import main
        failed = main(["results", "short", "--json"]) or main(["laps", "short", "--csv"])
        sys.exit(failed or "rich" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
