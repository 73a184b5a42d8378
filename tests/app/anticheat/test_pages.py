"""The examples in the pages on anti-cheat and training run as they are written."""

import shlex

from racereferee.domain.league.flags import FlagKind
from tests.docs.test_racing import DOCS, blocks


def test_the_walk_through_a_board_runs(cli):
    ran = [cli(*shlex.split(line)[1:]) for line in blocks("anti-cheat.md", "sh")[0].splitlines()]
    assert [one.status for one in ran] == [0] * 6
    assert "Ann" in ran[4].out


def test_the_training_example_enters_a_board(cli):
    names = {}
    exec(blocks("gymnasium.md", "python")[0], names)
    assert names["run"]["accepted"]


def test_every_flag_is_documented_at_its_strength():
    page = (DOCS / "anti-cheat.md").read_text("utf-8")
    assert [kind for kind in FlagKind if f"| `{kind}` | {kind.strength} |" not in page] == []
