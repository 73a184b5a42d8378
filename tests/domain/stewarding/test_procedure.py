import attrs
import pytest

from racereferee.domain.decisions.race import GiveOrder, race_from
from racereferee.domain.errors import RefereeError
from racereferee.domain.observations import OrderKind, Seen
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.setup.ruleset import PitRules
from racereferee.domain.setup.shipped_modes import TIME_TRIAL
from racereferee.domain.stewarding.commands import (
    FileAppeal,
    FileProtest,
    Finalize,
    Revoke,
    Rule,
    Void,
)
from racereferee.replay.log.race_topics import RACE_TOPICS
from tests.support.hearing import KIM, give, raced, result, under
from tests.support.paper_race import NOON, seen

LAPS = {"A": [90_000], "B": [91_000], "C": [99_000]}
PROTEST = FileProtest(Stamp("B", "hit me", NOON), against=0, incident=1)
LATE = attrs.evolve(PROTEST, received="2030-01-02T12:00:01+00:00")
APPEAL = FileAppeal(Stamp("A", "unfair", NOON), "R1")
PENALISED = [PROTEST, give(0, "time", 5000, case="P1")]


def by(name):
    return attrs.evolve(KIM, by=name)


def hearing(*commands):
    paper = raced(LAPS, during=[seen(Seen.TOUCH, car=0, subject=1)])
    paper.do(*commands)
    return paper


def sanctions(paper):
    return [
        (p.sanction.car, p.sanction.kind, p.sanction.amount) for p in paper.race.casebook.in_force
    ]


@pytest.mark.parametrize(
    ("before", "refused", "why"),
    [
        ([], LATE, "late"),
        ([], attrs.evolve(LATE, accepted_by="Kim"), "reason for accepting"),
        ([], attrs.evolve(LATE, accepted_by="B", accepted_because="mine"), "party"),
        ([], attrs.evolve(PROTEST, against=2), "not in incident 1"),
        ([], attrs.evolve(PROTEST, incident=2), "no incident 2"),
        ([], attrs.evolve(PROTEST, incident=None, lap=9), "no lap 9"),
        ([PROTEST], Rule(by(" a "), case="P1"), "party"),
        ([PROTEST], Rule(by("B"), case="P1"), "party"),
        ([PROTEST], Finalize(KIM), "rule on P1"),
        (PENALISED, Rule(KIM, case="P1"), "already decided"),
        (PENALISED, Revoke(by("A"), "R1"), "party"),
        ([*PENALISED, APPEAL], Rule(by("B"), case="A1"), "party"),
        ([*PENALISED, APPEAL], APPEAL, "already under appeal"),
        ([*PENALISED, Revoke(KIM, "R1")], Revoke(KIM, "R1"), "already revoked"),
        ([*PENALISED, Finalize(KIM)], Revoke(KIM, "R1"), "--review"),
        ([Finalize(KIM)], give(0, "warning"), "--review"),
        ([Finalize(KIM)], PROTEST, "final"),
        ([], give(0, "time", -5000), "above zero"),
        ([], give(0, "score", 5), "no score"),
        ([], give(0, "warning", stamp=Stamp("Kim", " ", NOON)), "reason"),
        ([Void(KIM)], give(0, "warning"), "voided"),
    ],
)
def test_what_the_procedure_forbids_is_refused_with_its_reason(before, refused, why):
    with pytest.raises(RefereeError, match=why):
        hearing(*before).do(refused)


def test_a_protest_is_judged_by_when_it_was_received():
    filed_late = attrs.evolve(PROTEST.stamp, at="2030-02-01T00:00:00+00:00")
    just_in_time = attrs.evolve(PROTEST, stamp=filed_late, received="2030-01-02T14:00:00+02:00")
    accepted = attrs.evolve(LATE, accepted_by="Kim", accepted_because="the site was down")
    assert list(hearing(just_in_time, accepted).race.casebook.cases) == ["P1", "P2"]


@pytest.mark.parametrize(
    ("ruling", "finding", "order"),
    [
        (Rule(KIM, case="A1", uphold=True), "upheld", "BAC"),
        (give(0, "time", 5000, case="A1"), "upheld", "BAC"),
        (give(0, "time", 10_000, case="A1"), "changed", "BCA"),
        (Rule(KIM, case="A1"), "lifted", "ABC"),
    ],
)
def test_an_appeal_upholds_changes_or_lifts_a_ruling_after_the_results_are_final(
    ruling, finding, order
):
    paper = hearing(*PENALISED, Finalize(KIM), APPEAL, attrs.evolve(ruling, stamp=by("Noor")))
    assert (paper.events[-1].finding, result(paper)) == (finding, order)
    reread = [RACE_TOPICS.decode(*RACE_TOPICS.encode(event)) for event in paper.events]
    assert race_from(reread) == paper.race


def test_each_penalty_of_a_ruling_can_be_revoked_alone():
    both = give(0, "time", 5000).sanctions + give(0, "licence_points", 2).sanctions
    paper = hearing(Rule(KIM, both), Revoke(KIM, "R1.1"))
    assert sanctions(paper) == [(0, "licence_points", 2)]


def test_a_void_race_has_no_places():
    assert result(hearing(Void(KIM)), "position") == [(None,)] * 3


def test_a_ladder_lets_some_offences_pass_and_then_repeats_its_last_rung():
    offences = [seen(Seen.TRACK_LIMITS, car=0)] * 6 + [seen(Seen.TRACK_LIMITS, car=1)] * 3
    assert sanctions(raced(LAPS, during=offences)) == [(0, "warning", 0)] + [(0, "time", 5000)] * 2
    assert sanctions(raced(LAPS, TIME_TRIAL, during=offences)) == []


@pytest.mark.parametrize("offence", [Seen.JUMP_START, Seen.RED_SIGNAL, Seen.PIT_SPEEDING])
def test_a_plain_offence_costs_five_seconds_at_once(offence):
    assert result(raced(LAPS, during=[seen(offence, car=0)])) == "BAC"


def test_a_missed_mandatory_stop_is_an_incident_unless_a_red_flag_came():
    mode = under(pit=PitRules(mandatory_stops=1))
    paper = raced(LAPS, mode, retired="C", during=[seen(Seen.PIT_STOP, car=1)])
    assert [(one.noted.kind, one.cars) for one in paper.race.incidents] == [("missed_stop", (0,))]
    assert sanctions(paper) == [(0, "time", 60_000)]
    assert not raced(LAPS, mode, during=[GiveOrder(60, OrderKind.RED_FLAG)]).race.incidents
