"""The examples in the pages on anti-cheat and training run as they are written."""

from racereferee.domain.league.flags import FlagKind
from tests.support.docs import commands, files, text_of


def test_the_walk_through_a_board_runs(cli):
    ran = [cli(*command) for command in commands("guides/anti-cheat.md")]
    assert [one.status for one in ran] == [0] * 6
    assert "Ann" in ran[4].out


def test_the_training_example_enters_a_board(cli):
    names = {}
    exec(files("guides/python.md")["train.py"], names)
    assert names["run"]["accepted"]


def test_every_flag_is_documented_at_its_strength():
    page = text_of("guides/anti-cheat.md")
    assert [kind for kind in FlagKind if f"| `{kind}` | {kind.strength} |" not in page] == []
