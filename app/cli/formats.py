"""The `formats` command."""

from racereferee.cli.commands import Commands, Storeless, TableAnswer
from racereferee.cli.tables import Table, left

app = Commands()

_FORMATS = Table(
    [
        left("Format", "name"),
        left("File", "description"),
        left("Gives"),
        left("Sessions", "several_sessions", lambda several: "several" if several else "one"),
    ]
)


@app.add()
def formats(referee: Storeless) -> TableAnswer:
    """List the kinds of result file that `import` reads, and what each gives."""
    import attrs

    rows = list(map(attrs.asdict, referee.formats()))
    as_text = [row | {"gives": ", ".join(row["gives"])} for row in rows]
    return TableAnswer(rows, lambda _: _FORMATS.print(as_text), rows=as_text)
