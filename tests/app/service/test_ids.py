import io
import zipfile
from urllib.parse import quote

import pytest

from racereferee import BadInputError
from tests.support.leagues import finishing


@pytest.mark.parametrize("name", ["Winter 2026/27", "a/standings", "50%2F50 \\ ?#", "../up"])
def test_a_seasons_name_can_hold_what_an_address_or_a_path_gives_a_meaning(hosted, name):
    at = f"/seasons/{quote(name, safe='')}"
    hosted.referee.import_file(finishing("Ann", "Bob"), "r1")
    hosted.ok("steward", "POST", "/seasons", data={"id": name})
    hosted.ok("steward", "POST", f"{at}/races", json={"race": "r1", "round": 1})
    assert hosted.ok(None, "GET", at)["season"] == name
    assert hosted.ok(None, "GET", f"{at}/standings")["drivers"][0]["points"] == 25
    assert hosted.ok(None, "GET", f"{at}/chat")
    site = hosted.call("steward", "GET", f"{at}/site")
    assert "index.html" in zipfile.ZipFile(io.BytesIO(site.content)).namelist()
    assert not any(mark in site.headers["content-disposition"] for mark in ("%2F", "%5C", "%3F"))


def test_the_commands_take_a_season_with_a_slash(league, cli, tmp_path):
    name = "Winter 2026/27"
    league.import_file(finishing("Ann", "Bob"), "r1")
    for command in (
        ("season", "new", name),
        ("season", "add", name, "r1", "--round", "1"),
        ("season", "standings", name, "--png", "table.png"),
        ("season", "grid", name, "--round", "2"),
        ("post", name, "--preview"),
        ("publish", name, "-o", "site"),
    ):
        assert cli(*command).status == 0, command
    assert name in (tmp_path / "site" / "index.html").read_text("utf-8")
    assert (tmp_path / "table.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("dots", [".", ".."])
def test_dots_name_nothing_new_and_still_open_what_has_that_name(hosted, monkeypatch, dots):
    referee = hosted.referee
    makers = (
        lambda: referee.import_file(finishing("Ann", "Bob"), dots),
        lambda: referee.seasons.new(dots),
        lambda: referee.boards.new(dots),
    )
    for make in makers:
        with pytest.raises(BadInputError, match="cannot be a"):
            make()
    with monkeypatch.context() as release_1:
        release_1.setattr("racereferee.races.ids._is_plain", lambda _: True)
        for make in makers:
            make()
    assert referee.verify(dots).verdict == "verified"
    referee.seasons.add(dots, dots, round_number=1)
    assert hosted.ok(None, "GET", f"/races/{dots}%20/results")["rows"][0]["driver"] == "Ann"
    assert hosted.ok(None, "GET", f"/boards/{dots}%20/runs") == []
    hosted.ok("steward", "DELETE", f"/seasons/{dots}%20/races/{dots}%20")
