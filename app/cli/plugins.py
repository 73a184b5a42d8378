"""The `plugins` commands."""

from typing import Annotated

from racereferee.cli.commands import Answer, Commands, Referee, Storeless, TableAnswer
from racereferee.cli.errors import Exit
from racereferee.cli.options import argument
from racereferee.cli.output import Data, print_lines
from racereferee.cli.tables import Table, keyed, left, right

app = Commands()
plugins = app.group("plugins", "List the installed engines, modes and readers, or check an engine.")

Pack = Annotated[str, argument("NAME", "A pack of modes, as `plugins` lists it.")]


@plugins.default
def list_plugins(referee: Referee) -> TableAnswer:
    lists = (left(words, show=", ".join) for words in ("Provides", "Requires"))
    columns = [*keyed("id", "kind", "package", "state"), *lists, left("Problem")]
    table, rows = Table(columns, if_empty="No plug-in is installed."), referee.plugins.all()
    return TableAnswer(rows, table.without_blank_columns(rows).print)


@plugins.add(simulates=True)
def check(
    referee: Storeless, name: Annotated[str, argument("NAME", "An engine, or NAME:VERSION.")]
) -> Answer:
    """Test an engine's determinism, saving and samples. Exits 1 if it fails."""

    def show(found: Data) -> None:
        outcome = left("Outcome", lambda one: "passed" if one["passed"] else "FAILED")
        table = Table([left("Check"), outcome, right("Frame"), left("Problem")])
        table.without_blank_columns(found["checks"]).print(found["checks"])
        print_lines(
            "", f"{found['engine']} {'conforms' if found['passed'] else 'does not conform'}."
        )

    found = referee.plugins.check(name)
    return Answer(found, show, status=Exit.FINE if found["passed"] else Exit.MISMATCH)


@plugins.add()
def suspend(referee: Referee, name: Pack) -> Answer:
    """Stop this store from starting races in a pack's modes."""
    return Answer(referee.plugins.suspend(name), f"{name} is suspended.")


@plugins.add()
def resume(referee: Referee, name: Pack) -> Answer:
    """Make a suspended pack of modes active again."""
    return Answer(referee.plugins.resume(name), f"{name} is active.")
