"""The pages for leagues run as they are written, and list the rules as they are."""

import re
import shlex
import shutil
import tomllib

import attrs

from racereferee.domain.league.season_rules import SeasonRules
from racereferee.domain.setup.regulations import Regulations
from racereferee.files.structure import to_data
from tests.docs.test_racing import DOCS, blocks

EXAMPLES = DOCS.parent / "examples" / "league"


def test_the_stewards_race_night_runs_and_ends_as_the_page_says(cli, league, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    tops, due = [], []
    for line in "".join(blocks("leagues.md", "sh")).splitlines():
        ran = cli(*shlex.split(line.partition(" > ")[0])[1:])
        assert ran.status == 0, (line, ran.err)
        if line.startswith("referee season standings") and "csv" not in line:
            drivers = cli(*shlex.split(line)[1:], "--json").json["drivers"]
            tops.append([(row["driver"], row["points"]) for row in drivers[:2]])
            due.append([one["kind"] for one in league.seasons.sanctions("cup")["sanctions"]])
    posted = [("Bruno Sá", 26), ("Ada Brandt", 18)]
    assert tops == [posted, [("Ada Brandt", 25), ("Bruno Sá", 19)], posted]
    assert due == [["grid_drop"], [], []]
    assert league.results("r1").rows[1].gap_ms == 1543


def test_the_examples_on_the_reference_pages_load(cli, league):
    race_rules, season_rules = (block.encode() for block in blocks("rules.md", "toml"))
    roster, places = (block.encode() for block in blocks("seasons.md", "csv"))
    decisions = blocks("importing.md", "csv")[0].encode()
    league.import_file(EXAMPLES / "race.csv", "r", rules=race_rules, decisions=decisions)
    assert len(league.stewards("r").penalties()) == 4
    league.seasons.new("s", rules=season_rules, roster=roster, results=places)
    assert league.seasons.standings("s")["teams"][0]["points"] == 25 - 10
    exec(blocks("importing.md", "python")[0], {})
    assert league.seasons.standings("winter")["drivers"][0]["points"] == 25


def defaults(value, prefix=""):
    for name, item in attrs.asdict(value, recurse=False).items():
        if hasattr(item, "rungs"):
            yield prefix + name, item.free
        elif attrs.has(type(item)):
            yield from defaults(item, f"{prefix}{name}.")
        else:
            yield prefix + name, to_data(item)


def test_every_key_of_the_rules_files_is_listed_with_its_default():
    rows = re.findall(
        r"^\| `(.+?)` \| `(.+?)` \|", (DOCS / "rules.md").read_text("utf-8"), re.MULTILINE
    )
    listed = {key: tomllib.loads(f"value = {default}")["value"] for key, default in rows}
    actual = dict([*defaults(Regulations()), *defaults(SeasonRules())])
    assert listed == actual | {"extends": "default"}


def test_the_league_demo_leaves_a_season_to_steward(cli, tmp_path):
    shown = cli("demo", "--league", "--dir", "one", "--json").json
    store, waiting = ("--store", shown["store"]), shown["open_protest"]
    assert len(shown["standings"]["drivers"]) == 24
    assert [case["id"] for case in cli("cases", "r3-race", *store, "--json").json] == ["P1", "A1"]
    assert [one["revoked"] for one in cli("penalties", "r3-race", *store, "--json").json] == [True]
    assert "banned from qualifying" in cli("season", "sanctions", shown["season"], *store).out
    decided = ("--no-action", "--by", "Me", "--reason", "racing")
    assert cli("rule", waiting["race"], waiting["id"], *decided, *store).status == 0
    assert "Pro drivers" in cli("demo", "--league", "--dir", "two").out
