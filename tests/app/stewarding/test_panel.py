"""A league's panel votes in private, and its season's rules say how."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from racereferee import BadInputError, Penalty, RefusedError
from racereferee.replay.racefile.format import parse_race_file
from tests.support.leagues import finishing

OFFENCES = """
[[offences]]
name = "Causing a collision"
penalty = "time"
amount = 10
licence_points = 2
"""
FIVE = Penalty(time_s=5)


def protested(league, rules="", roster=None):
    league.import_file(finishing("Ann", "Bob", "Cy"), "r1")
    league.seasons.new("cup", rules=(rules + OFFENCES).encode(), roster=roster)
    league.seasons.add("cup", "r1", round_number=1)
    stewards = league.stewards("r1")
    stewards.protest("Ann", lap=1, by="Bob", reason="hit me")
    return stewards


def test_votes_can_change_until_a_quorum_agrees_and_the_ruling_names_them(league):
    stewards = protested(league, "panel.quorum = 2")
    stewards.vote("P1", FIVE, by="Kim", reason="her fault")
    assert stewards.vote("P1", by="Lee", reason="racing").what == "on P1, 1 of 2 votes agree"
    assert stewards.vote("P1", FIVE, by="kim", reason="still").id == "P1"
    assert [(v["by"], v["what"]) for v in stewards.panel("P1")["votes"]] == [
        ("Lee", "no penalty"),
        ("kim", "Ann: 5 s added"),
    ]
    made = stewards.vote("P1", FIVE, by="Lee", reason="she turned in", request="one")
    assert (made.id, made.after[0].driver) == ("R1", "Bob")
    assert stewards.vote("P1", FIVE, by="Lee", reason="she turned in", request="one") == made
    assert [(p["by"], p["reason"]) for p in stewards.penalties()] == [
        ("kim and Lee", "she turned in")
    ]
    assert league.verify("r1").verdict == "verified"


def test_votes_and_comments_are_in_no_file_page_or_event(league, tmp_path):
    stewards = protested(league, "panel.quorum = 2")
    version = league.version("r1")
    stewards.comment("P1", by="Kim", reason="SECRET onboard")
    stewards.vote("P1", {"dsq": 0}, by="SECRET Noor", reason="SECRET dissent")
    stewards.vote("P1", FIVE, by="Kim", reason="SECRET doubt")
    assert league.version("r1") == version
    stewards.vote("P1", FIVE, by="Lee", reason="turned in")
    site = [
        (tmp_path / "site" / n).read_text("utf-8") for n in league.publish("cup", tmp_path / "site")
    ]
    records = parse_race_file(league.export_bytes("r1"), "r1").records
    shown = [*site, stewards.document(), league.events("r1"), stewards.cases(), records]
    assert "SECRET" not in repr(shown)
    assert stewards.panel("P1")["comments"][0]["text"] == "SECRET onboard"


def test_one_steward_cannot_rule_or_revoke_in_a_quorums_place(league):
    stewards = protested(league, "panel.quorum = 2")
    with pytest.raises(RefusedError, match="2 stewards must agree on P1"):
        stewards.rule("P1", FIVE, by="Kim", reason="mine")
    for name in ("Kim", "Lee"):
        stewards.vote("P1", FIVE, by=name, reason="hers")
    with pytest.raises(RefusedError, match="only an appeal"):
        stewards.revoke("R1", by="Noor", reason="mine")
    stewards.appeal("R1", by="Ann", reason="unfair")
    with pytest.raises(RefusedError, match="Lee made R1"):
        stewards.vote("A1", uphold=True, by="Lee", reason="as before")


def test_votes_sent_at_once_make_one_ruling(league):
    stewards = protested(league, "panel.quorum = 4")
    with ThreadPoolExecutor(4) as pool:
        ids = pool.map(lambda name: stewards.vote("P1", FIVE, by=name, reason="hers").id, "WXYZ")
    assert sorted(ids) == ["P1", "P1", "P1", "R1"]


def test_a_party_cannot_vote_comment_or_read_under_a_merged_name(league):
    stewards = protested(league, "panel.quorum = 2", roster=b"driver\nAnn\nRobert\n")
    stewards.vote("P1", FIVE, by="Robert", reason="hers")
    league.seasons.amend("cup", merge=[("Bob", "Robert")])
    for act in (stewards.vote, stewards.comment):
        with pytest.raises(RefusedError, match="Robert is a party to P1"):
            act("P1", by="Robert", reason="mine")
    with pytest.raises(RefusedError, match="cannot read"):
        stewards.panel("P1", reader="Robert")
    assert stewards.vote("P1", FIVE, by="Kim", reason="hers").what.endswith("1 of 2 votes agree")
    assert stewards.withdraw("P1", by="Robert", reason="we talked").what == "P1 withdrawn"
    assert league.verify("r1").verdict == "verified"


def test_a_league_with_one_steward_can_allow_exceptions_and_each_is_shown(league):
    stewards = protested(league, "panel.allow_exceptions = true")
    assert "exception" not in stewards.rule("P1", FIVE, by="Kim", reason="hers").what
    stewards.appeal("R1", by="Ann", reason="unfair")
    stewards.rule("A1", uphold=True, by="Kim", reason="as before")
    assert "(an exception: Kim made R1, which A1 appeals)" in stewards.history()[-1]["what"]
    assert league.verify("r1").verdict == "verified"


def test_a_statement_is_asked_for_and_taken_until_the_deadline(league):
    stewards = protested(league)
    assert stewards.cases()[0]["statements_close"] > stewards.cases()[0]["received"]
    stewards.statement("P1", by="Ann", reason="he braked")
    assert [one["text"] for one in stewards.cases()[0]["statements"]] == ["he braked"]
    league.seasons.amend("cup", rules=b"panel.statement_hours = 0")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("racereferee.stewarding.arguments.now", lambda: "2999-01-01T00:00:00+00:00")
        with pytest.raises(RefusedError, match="statements on P1 closed"):
            stewards.statement("P1", by="Ann", reason="and another thing")


@pytest.mark.parametrize(
    ("flags", "what"),
    [
        ((), "10 s added, 2 licence points"),
        (("--time", "5"), "2 licence points, 5 s added"),
        (("--licence-points", "1"), "10 s added, 1 licence point"),
    ],
)
def test_an_offence_brings_its_usual_penalty_unless_another_is_given(league, cli, flags, what):
    protested(league)
    signed = ("--by", "Kim", "--reason", "hers", "--json")
    ran = cli("vote", "r1", "P1", "--offence", "causing a collision", *flags, *signed)
    assert ran.json["what"] == f"on P1, Ann: {what}"
    assert "Causing a collision" in cli("decisions", "r1").out
    assert "10 s added, 2 licence points" in cli("offences", "r1").out
    assert "Kim" in cli("panel", "r1", "P1").out


def test_an_unknown_offence_is_refused_with_a_hint(league):
    with pytest.raises(BadInputError, match="Causing a collision"):
        protested(league).penalty("Cy", offence="causing a colision", by="Kim", reason="hers")
