"""The room's forms, with what people really type, two at once, and a bad connection."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, card, layout_faults, press
from tests.support.leagues import finishing, table

expect.set_options(timeout=90_000)
LONG_NAMES = ("Maximiliane Oberhollenzer", "Venkatanarasimharajuvaripeta")
SETTINGS = "/seasons/cup/settings"


@pytest.fixture
def seasons(hosted):
    hosted.referee.seasons.new(
        "cup", roster=b"driver,number,rounds,car\nAnn,07,1-2 5-,gt3\nBob,8,,"
    )
    for number in (1, 2):
        hosted.referee.import_file(finishing("Ann", "Bob"), f"r{number}")
        hosted.referee.seasons.add("cup", f"r{number}", round_number=number)
    return hosted.referee.seasons


def unfolded(page, summary):
    page.get_by_text(summary).click()
    return page.locator("details", has_text=summary)


def test_points_are_read_with_either_decimal_mark_and_any_separator(hosted, open_page):
    typed = {
        "12,5": [12.5],
        "25 12,5 6": [25, 12.5, 6],
        "25; 12,5; 6": [25, 12.5, 6],
        "25, 12,5, 6": [25, 12.5, 6],
        "25,18,15": [25, 18, 15],
        "25,12.5": [25, 12.5],
    }
    read = 'async (all) => all.map((await import("/room/season_rules.js")).pointsIn)'
    assert open_page(hosted.service.url).evaluate(read, list(typed)) == list(typed.values())


def test_a_roster_survives_its_editor_and_needs_no_header(hosted, seasons, open_page):
    room, before = (
        open_page(hosted.service.signed_in("Sam", "steward", SETTINGS)),
        seasons.show("cup"),
    )
    kept = [(seat["driver"], seat["number"]) for seat in before["roster"]]
    for typed, expected in {
        None: kept,
        "Cy": [("Cy", None)],
        "Di\t4\tBasalt\nEd\t5\tBasalt": [("Di", 4), ("Ed", 5)],
        '"Vale, Flo", 6\nGus': [("Gus", None), ("Vale, Flo", 6)],
        "Nr;Fahrer\n9;Hal": [("Hal", 9)],
    }.items():
        box = (editor := unfolded(room, "Edit the roster")).get_by_label("Roster: type it")
        if typed:
            box.fill(typed)
        else:
            expect(box).to_contain_text("Ann,07,,,1-2 5-,,,gt3")
        editor.get_by_label("Which rounds").select_option("all")
        press(editor, "Save the roster")
        expect(box).to_be_hidden()
        roster = seasons.show("cup")["roster"]
        assert [(seat["driver"], seat["number"]) for seat in roster] == expected
        assert typed or roster == before["roster"]


def test_rules_change_from_a_round_and_a_second_stewards_save_erases_nothing(
    hosted, seasons, open_page
):
    room = open_page(hosted.service.signed_in("Sam", "steward", SETTINGS))

    def save(points):
        (editor := unfolded(room, "Edit the points")).get_by_label("Race points").fill(points)
        editor.get_by_label("Which rounds").select_option("later")
        editor.get_by_label("First round").fill("2")
        press(editor, "Save the rules")

    save("10 6")
    expect(card(room, "Who moved")).to_contain_text("Ann150 → 35")
    seasons.amend("cup", rules=b"points.race = [9, 6]", by="Kim")
    save("3 2")
    expect(card(room, "Rules")).to_contain_text("Kim changed the rules")
    assert seasons.standings("cup")["drivers"][0]["points"] == 18


def test_names_are_merged_and_parted_and_licences_are_carried(hosted, seasons, open_page):
    seasons.new("autumn")
    room = open_page(hosted.service.signed_in("Sam", "steward", SETTINGS))
    merging = unfolded(room, "Merge two names")
    merging.get_by_label("This name").select_option("Bob")
    merging.get_by_label("Is really").select_option("Ann")
    merging.get_by_label("Why").fill("A second account")
    press(merging, "Merge them")
    expect(card(room, "Who moved")).to_contain_text("Bob")
    assert len(seasons.standings("cup")["drivers"]) == 1
    press(card(room, "Names"), "Undo")
    expect(card(room, "Names")).to_contain_text("If one person has two spellings")
    assert len(seasons.standings("cup")["drivers"]) == 2
    press(room, "Carry them over")
    expect(card(room, "Licences")).to_contain_text("came from autumn")


def test_a_season_of_release_1_is_upgraded(hosted, open_page, monkeypatch):
    with monkeypatch.context() as release_1:
        release_1.setattr("racereferee.league.seasons.RULES_VERSION", 1)
        hosted.referee.seasons.new("cup")
    room = open_page(hosted.service.signed_in("Sam", "steward", SETTINGS))
    press(room, "Upgrade the season")
    expect(card(room, "Who moved")).to_contain_text("Nobody")
    assert hosted.referee.seasons.show("cup")["rules_version"] == 2


@pytest.mark.usefixtures("seasons")
def test_a_protest_whose_answer_is_lost_is_filed_once_and_can_be_withdrawn(hosted, open_page):
    bob = open_page(hosted.service.signed_in("Bob", "driver", "/races/r1"))
    filing = unfolded(bob, "File a protest")
    filing.get_by_label("Lap").fill("1")
    filing.get_by_label("What happened").fill("Hit me")
    bob.route("**/protests", lambda route: (route.fetch(), route.abort()), times=1)
    press(filing, "File the protest")
    expect(filing).to_contain_text("safe to try again")
    press(filing, "File the protest")
    unfolded(bob, "Withdraw it").get_by_label("Why").fill("We talked")
    press(bob, "Withdraw the protest")
    expect(card(bob, "Protest P1")).to_contain_text("Withdrawn")
    assert len(hosted.referee.stewards("r1").cases()) == 1


def test_a_lone_steward_gives_their_own_car_a_time_credit_and_the_record_says_so(
    hosted, seasons, open_page
):
    seasons.amend("cup", rules=b"panel.allow_exceptions = true")
    bob = open_page(hosted.service.signed_in("Bob", "steward", "/races/r1"))
    ruling = unfolded(bob, "Give a penalty")
    ruling.get_by_label("Penalty", exact=True).select_option("Time credit")
    ruling.get_by_label("Seconds").fill("1,5")
    ruling.get_by_label("Driver").select_option("Bob")
    ruling.get_by_label("Reason").fill("Held at the pit exit")
    press(ruling, "Preview")
    press(ruling, "Record the ruling")
    expect(card(bob, "The record").get_by_text("Exception", exact=True)).to_be_visible()
    expect(card(bob, "Result").locator("tbody tr").first).to_contain_text("Bob")
    assert hosted.referee.stewards("r1").penalties()[0]["amount"] == 1500


def test_a_long_seasons_rows_add_up_with_the_points_on_screen(hosted, open_page, photograph):
    places = [f"{n},{name},{at}" for n in range(1, 25) for at, name in enumerate(LONG_NAMES, 1)]
    results = table("round,driver,position", *places)
    hosted.referee.seasons.new("long", rules=b"drop_rounds = 1", results=results)
    hosted.referee.seasons.adjust("long", LONG_NAMES[0], -2.5)
    page = open_page(f"{hosted.service.url}/#/seasons/long")
    cells = card(page, "Drivers").locator("tbody tr").first.locator("td")
    expect(cells.last).to_have_text("572.5")
    shown = cells.all_text_contents()[2:-1]
    assert sorted(shown) == ["(25)", *["25"] * 23, "\N{MINUS SIGN}2.5"]
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        photograph(page, f"long-season-{size['width']}")
        assert layout_faults(page) == []


def test_a_failed_sign_in_gives_its_true_cause_and_signs_nobody_out(hosted, open_page):
    page = open_page(f"{hosted.service.url}/#/sign-in/{hosted.tokens['driver']}/%2Fsign-in")

    def refused(typed, cause):
        page.get_by_label("Token").fill(typed)
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text(cause)

    refused("hunter2 ✓", "not a token")
    refused(hosted.tokens["admin"][:-1], "does not know that token")
    page.route("**/api/me", lambda route: route.abort(), times=1)
    refused(hosted.tokens["admin"], "does not answer")
    page.route("**/api/me", lambda route: route.fulfill(status=503, json={"error": "x"}), times=1)
    refused(hosted.tokens["admin"], "X")
    page.reload()
    expect(page.locator("#top")).to_contain_text("Bruno Sá")
    hosted.referee.tokens.revoke("Bruno Sá")
    page.goto(hosted.service.url)
    expect(page.locator("#notices")).to_contain_text("your token was revoked")


def test_a_ruling_that_was_changed_fits_a_phone(hosted, open_page):
    hosted.referee.import_file(finishing("Annabel Longname", "Bob"), "r")
    stewards = hosted.referee.stewards("r")
    stewards.penalty("Annabel Longname", {"warning": 0, "licence_points": 6}, by="Kim", reason="x")
    stewards.revoke("R1.1", by="Kim", reason="x")
    page = open_page(f"{hosted.service.url}/#/races/r", **PHONE)
    card(page, "The record").get_by_text("Partly lifted").wait_for()
    assert layout_faults(page) == []
