"""Results, rulings and standings reach Discord whole, once, and with no ping."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from racereferee import Penalty, RefusedError
from tests.support.databases import stored_rows
from tests.support.leagues import STEWARD, finishing, table

NAMES = [f"@everyone ``` <@1> Driver {'🏁' * 9} {number}" for number in range(60)]


@pytest.fixture
def small(league):
    league.import_file(finishing("Ann", "Bob"), "r1", title="Monza")
    return league


@pytest.fixture
def large(league):
    rows = (f"{name},{'Pro' if at % 2 else 'Am'},1,{60 + at}" for at, name in enumerate(NAMES))
    league.import_file(table("driver,class,lap,time", *rows), "r1")
    return league


@pytest.mark.parametrize("announces_limit", [True, False])
def test_a_large_race_arrives_whole_within_the_limits(large, discord, announces_limit):
    discord.announces_limit = announces_limit
    for name in NAMES[:4]:
        large.stewards("r1").penalty(name, Penalty(time_s=5), by="@here", reason="@everyone " * 350)
    done = large.post("r1", discord.url)
    assert (done["messages"], discord.pings, discord.too_soon) == (len(discord.texts), [], 0)
    assert set(discord.statuses) == ({200} if announces_limit else {200, 429})
    result = "".join(text for text in discord.texts if text.startswith("```"))
    assert all(result.count(f"🏁 {number} ") == 1 for number in range(60))
    assert (result.count("(5 s added"), result.count("\nPro\n"), result.count("\nAm\n")) == (
        4,
        1,
        1,
    )
    assert all(text.count("```") in (0, 2) for text in discord.texts)
    assert "".join(discord.texts).count("\\@everyone") == 4 * 351 + sum(
        len(one["changes"]) for one in large.stewards("r1").history()
    )
    assert Image.open(io.BytesIO(*discord.pictures)).width == 2160


def test_only_what_is_new_is_posted(small, discord, cli):
    def post():
        return cli("post", "r1", "--webhook", discord.url, "--json").json["posted"]

    assert (post(), post()) == (["the result of r1"], [])
    small.stewards("r1").protest("Ann", lap=1, by="Bob", reason="hit me")
    assert post() == []
    small.stewards("r1").rule("P1", Penalty(time_s=5), **STEWARD)
    assert post() == ["R1 of r1", "the result of r1"]
    small.stewards("r1").revoke("R1", **STEWARD)
    assert (post(), post()) == (["V1 of r1", "the result of r1"], [])
    assert discord.texts[0] == discord.texts[-1]
    assert "SECRET" not in repr(stored_rows(small.store))


def test_stewards_who_post_at_once_post_once(small, discord):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: small.post("r1", discord.url), range(4)))
    assert len(discord.texts) == 1


def test_a_refused_message_is_sent_next_time(small, discord):
    discord.troubles = [429, 404]
    with pytest.raises(RefusedError, match=r"was not posted.*deleted") as refused:
        small.post("r1", discord.url)
    assert "SECRET" not in str(refused.value)
    assert small.post("r1", discord.url)["messages"] == len(discord.texts) == 1


@pytest.mark.parametrize("trouble", ["silence", 502])
def test_a_message_in_doubt_is_sent_again_only_when_asked(small, discord, trouble):
    discord.troubles = [trouble]
    with pytest.raises(RefusedError, match="may not have arrived"):
        small.post("r1", discord.url)
    assert "--again" in small.post("r1", discord.url)["warnings"][0]
    assert len(discord.statuses) == 1
    assert [small.post("r1", discord.url, again=True)["messages"] for _ in range(2)] == [1, 0]


def test_standings_are_posted_and_drawn(small, discord, cli, tmp_path, monkeypatch):
    small.seasons.new("cup")
    small.seasons.add("cup", "r1", round_number=1)
    small.seasons.adjust("cup", "Ann", -10)
    monkeypatch.setenv("REFEREE_WEBHOOK", discord.url)
    assert cli("post", "cup").status == 0
    assert " 1  Bob  18\n 2  Ann  15\n    (10 deducted)\n" in discord.texts[0]
    cli("season", "standings", "cup", "--png", "cup.png")
    cli("results", "r1", "--png", "r1.png")
    assert (tmp_path / "cup.png").read_bytes() == discord.pictures[0]
    assert Image.open(tmp_path / "r1.png").format == "PNG"


def test_a_sites_chat_text_has_classes_and_penalties_in_one_message(large, tmp_path):
    large.stewards("r1").penalty(NAMES[0], Penalty(time_s=1), **STEWARD)
    large.seasons.new("cup")
    large.seasons.add("cup", "r1", round_number=1)
    large.publish("cup", tmp_path / "site")
    text = (tmp_path / "site" / "chat.txt").read_text("utf-8")
    assert len(text.encode("utf-16-le")) <= 4000
    assert all(words in text for words in ("\nPro\n", "1 s added", "Am drivers", "Pro drivers"))


def test_a_request_can_name_no_other_site_than_discord(hosted, discord, monkeypatch):
    hosted.referee.import_file(finishing("Ann", "Bob"), "r1")
    refused = hosted.call("steward", "POST", "/races/r1/posts", json={"webhook": discord.url})
    assert (refused.status_code, discord.statuses) == (400, [])
    monkeypatch.setenv("REFEREE_WEBHOOK", discord.url)
    assert hosted.ok("steward", "POST", "/races/r1/posts", json={})["messages"] == 1
    assert hosted.ok(None, "GET", "/races/r1/chat") == discord.texts
