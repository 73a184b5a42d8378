from playwright.sync_api import expect

from tests.support.leagues import finishing
from tests.support.old_imports import import_as_before
from tests.support.results import FAULTS

PATIENCE = {"timeout": 60_000}


def test_a_steward_adds_several_files_and_corrects_a_misread_race(hosted, open_page):
    import_as_before(hosted.referee, FAULTS["swap"])
    room = open_page(hosted.service.signed_in("Sam Steward", "steward"))
    files = {"one.csv": finishing("Al", "Bo"), "two.json": FAULTS["swap"]}
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": files[name]} for name in files]
    room.get_by_label("Result file").set_input_files(chosen)
    room.get_by_role("button", name="Add the result").click()
    expect(room.locator("#notices")).to_contain_text("Added one, two.", **PATIENCE)

    room.get_by_role("link", name="r", exact=True).click()
    expect(room.get_by_text("Bo and Al are one car")).to_be_visible(**PATIENCE)
    with room.expect_download():
        room.get_by_role("button", name="Download .race").click()
    expect(room.locator("#notices")).to_contain_text("player ids", **PATIENCE)
    form = room.locator("form").filter(has_text="Correct the result")
    form.get_by_label("Why, for the record").fill("the swap was misread")
    form.get_by_role("button").click()
    expect(room.get_by_text("the result file was read again")).to_be_visible(**PATIENCE)
    assert hosted.referee.results("r").rows[0].driver == "Al"
