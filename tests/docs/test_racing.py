"""The examples in the pages on racing run as they are written."""

import re
import shlex
from pathlib import Path

import attrs

from racereferee import DriverView, Referee

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_first_race_runs(cli):
    lines = blocks("commands.md", "sh")[0].splitlines()
    assert [cli(*shlex.split(line)[1:]).status for line in lines] == [0] * 9


def test_the_driver_and_the_embedding_example_run(cli):
    names = {}
    exec("\n".join(blocks("drivers.md", "python") + blocks("python.md", "python")), names)
    rows = names["referee"].results("heat-1").rows
    assert {row.driver: row.laps for row in rows}["Me"] == 1


def test_every_field_of_the_view_is_documented():
    page = (DOCS / "drivers.md").read_text("utf-8")
    assert [name for name in attrs.fields_dict(DriverView) if f"`{name}" not in page] == []


def test_every_method_of_the_facade_is_documented():
    page = (DOCS / "python.md").read_text("utf-8")
    public = [name for name in dir(Referee) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"`{name}[`(]", page)] == []


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            assert not anchor or anchor in anchors(target), (page.name, name, anchor)
