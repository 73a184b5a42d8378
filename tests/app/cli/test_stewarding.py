import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from racereferee import Call, Referee
from tests.support.databases import stored_rows
from tests.support.docs import blocks, commands, files

KIM = ("--by", "Kim", "--reason", "because")


def winner(results):
    return results["rows"][0]["driver"]


def test_the_dispute_in_the_docs_leaves_each_version_as_it_stood(cli):
    stood = {}
    for line in "".join(blocks("tutorials/first-race.md", "sh")[3:]).splitlines():
        ran = cli(*shlex.split(line)[1:])
        assert ran.status == 0, ran.err
        results = cli("results", "final", "--json").json
        assert stood.setdefault(results["version"], results) == results
    assert [(winner(one), one["phase"]) for one in stood.values()] == [
        *[("Ada", "Officiating")] * 2,
        ("Ben", "Officiating"),
        *[("Ben", "Results")] * 2,
        *[("Ada", "Results")] * 2,
    ]
    assert cli("import", "final.race", "--id", "copy", "--store", "other.db").status == 0
    for version, results in stood.items():
        assert cli("results", "final", "--as-of", version, "--json").json == results
        copied = cli("results", "copy", "--as-of", version, "--store", "other.db", "--json")
        assert copied.json == results
    evidence = cli("evidence", "copy", 1, "--store", "other.db", "--json").json
    ruling = next(e for e in cli("events", "final", "--json").json if e["type"] == "RulingMade")
    assert (evidence["at_fault"], evidence["digest"]) == ("Ada", ruling["evidence"])
    moves = [(e["id"], e["changes"]) for e in cli("history", "final", "ada", "--json").json[1:]]
    assert moves == [
        ("R1", [{"driver": "Ada", "from": 1, "to": 2}]),
        ("R2", [{"driver": "Ada", "from": 2, "to": 1}]),
    ]


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("protest short --against 'Bot 1' --lap 1 --received 2999-01-01", "late"),
        ("protest short --against 'Bot 1' --lap 1 --received tonight", "not a time"),
        ("rule short P1 --no-action --by 'Bot 2'", "party"),
        ("rule short P1", "--no-action"),
        ("finalize short", "protest is open"),
        ("revoke short R1", "already revoked"),
        ("penalty short 'Bott 3' --time 5", "did you mean 'Bot 3'"),
        ("penalty short 'Bot 3' --time -5", "above zero"),
        ("penalty short 'Bot 3' --time nan", "seconds"),
        ("penalty short 'Bot 3' --places 0", "above zero"),
        ("penalty short --time 5", "needs a driver"),
        ("penalty short 'Bot 3' --time 5 --by ''", "--by"),
    ],
)
def test_a_refusal_gives_its_reason_and_records_nothing(cli, referee, command, why):
    stewards = referee.stewards("short")
    stewards.protest("Bot 2", lap=1, by="Bot 1", reason="blocked")
    stewards.penalty("Bot 1", {"warning": 0}, by="Kim", reason="because")
    stewards.revoke("R1", by="Kim", reason="because")
    before = stored_rows(referee.store)
    name, *rest = shlex.split(command)
    ran = cli(name, *KIM, *rest)
    assert (ran.status, stored_rows(referee.store)) == (2, before)
    assert why in ran.err


def test_a_preview_shows_what_the_penalty_would_do_and_records_nothing(cli, referee):
    now, before = cli("results", "short", "--json").json, stored_rows(referee.store)
    asked = ("penalty", "short", winner(now), "--time", "60,5", "--json")
    preview = cli(*asked, "--preview").json
    assert (preview["before"], stored_rows(referee.store)) == (now["rows"], before)
    made = cli(*asked, *KIM).json
    assert preview["after"] == cli("results", "short", "--json").json["rows"] != now["rows"]
    (listed,) = cli("penalties", "short", "--json").json
    assert (listed["id"], listed["amount"], listed["revoked"]) == (made["id"], 60_500, False)


def test_a_retried_request_is_applied_once_and_gets_its_first_answer(cli, referee):
    asked = ("penalty", "short", "Bot 1", *KIM, "--request-id", "x", "--json", "--time")
    first = cli(*asked, 5).json
    cli("finalize", "short", *KIM)
    assert cli(*asked, 5).json == first
    assert "something else" in cli(*asked, 6).err
    assert len(referee.stewards("short").penalties()) == 1


STEWARD = """
import json, sys
from racereferee import Referee
stewards = Referee(sys.argv[1]).stewards("short")
print(flush=True); input()
ids = []
for n in range(15):
    ids.append(stewards.penalty("Bot 1", {"time": 1000}, by=sys.argv[2], reason="own").id)
    stewards.penalty("Bot 2", {"time": 1000}, by="Both", reason="shared", request=f"r{n}")
print(json.dumps(ids))
"""


def test_two_stewards_in_two_processes_lose_nothing(referee):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [
        subprocess.Popen([sys.executable, "-c", STEWARD, referee.store, n], **pipes) for n in "XY"
    ]
    for one in both:
        one.stdout.readline()
    for one in both:
        print(file=one.stdin, flush=True)
    ids = [ruling for one in both for ruling in json.loads(one.communicate(timeout=120)[0])]
    added = {row.driver: row.penalty_ms for row in referee.results("short").rows}
    assert (len(set(ids)), added["Bot 1"], added["Bot 2"]) == (30, 30_000, 15_000)
    assert referee.verify("short").verdict == "verified"


def test_what_people_wrote_stays_text_in_the_document(cli, referee):
    text = "<script>x</script> [a](javascript:b) | *c*\n# d \x1b[31m"
    referee.stewards("short").protest("Bot 1", lap=1, links=[text], by=text, reason=text)
    referee.stewards("short").penalty("Bot 1", {"warning": 0}, by="Kim", reason=text, rule=text)
    assert cli("decisions", "short", "-o", "page.html").status == 0
    page, markdown = Path("page.html").read_text("utf-8"), cli("decisions", "short").out
    assert page.count("&lt;script&gt;") == 6
    assert not re.search("<script|href|\x1b", page)
    assert not re.search(r"(?<!\\)(<script|\[a|\*c)|^# d|\x1b", markdown, re.MULTILINE)
    assert "\x1b" not in cli("cases", "short").out + cli("history", "short").out
    assert cli("decisions", "short", "-o", "referee.db").status == 2


def test_an_imported_race_is_stewarded_and_sealed_too(cli):
    Path("laps.csv").write_text("driver,lap,time\nAda,1,90\nBen,1,91\n")
    for command in (
        ("import", "laps.csv", "--id", "night"),
        ("protest", "night", "--against", "Ada", "--lap", 1, "--by", "Ben", "--reason", "cut"),
        ("rule", "night", "p1", "--time", 5, *KIM),
        ("decisions", "night"),
        ("keygen", "-o", "key"),
        ("seal", "night", "--key", "key"),
        ("verify", "night", "--key", "key.pub"),
    ):
        assert cli(*command).status == 0, command
    assert cli("history", "night", "--json").json[-1]["changes"][0]["driver"] == "Ben"
    assert "no frames" in cli("seek", "night", 0).err


def test_the_orders_in_the_docs_are_served_and_verify(cli):
    assert cli(*commands("guides/stewarding.md")[0]).status == 0
    given = [(p["kind"], p["served"]) for p in cli("penalties", "flagged", "--json").json]
    assert given == [("drive_through", True), ("result_at_lap", None)]
    orders = [e for e in cli("events", "flagged", "--json").json if e["type"] == "OrderGiven"]
    assert [order["frame"] for order in orders] == [23 * 60, 143 * 60]
    assert cli("verify", "flagged").status == 0
    assert cli("seek", "flagged", 143 * 60).status == 0
    exec(files("guides/python.md")["control.py"], {})


def test_a_controller_is_asked_every_second_and_obeyed(tmp_path):
    referee, times = Referee(tmp_path / "referee.db"), []

    def control(view):
        times.append(view.time_s)
        return [Call("retire", "Bot 2", by="Kim")] * (view.time_s == 5)

    referee.run(race="r", bots=2, laps=1, orders=control)
    assert times == list(range(len(times)))
    assert [row.status for row in referee.results("r").rows] == ["finished", "retired"]


def test_a_ladders_order_comes_at_the_next_whole_second_and_is_time_if_unserved(cli):
    Path("race.toml").write_text(
        '[ruleset.regulations.ladders.jump_start]\nrungs = [{ kind = "stop_go" }]\n'
    )
    rows = "".join(f"{frame},Ada,0,1,0\n" for frame in range(300))
    Path("inputs.csv").write_text(f"frame,driver,steer,throttle,brake\n{rows}")
    assert cli("run", "race.toml", "--inputs", "inputs.csv", "--id", "r").status == 0
    frames = {event["type"]: event["frame"] for event in cli("events", "r", "--json").json}
    assert frames["OrderGiven"] == (frames["PenaltyIncurred"] // 60 + 1) * 60
    assert cli("results", "r", "--json").json["rows"][0]["penalty_ms"] == 30_000
    assert cli("verify", "r").status == 0
