"""The stewards' decisions as a page that a league can post. Whatever people wrote stays text."""

import html
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.scoring.classification import standings
from racereferee.domain.times import clock
from racereferee.files.postable import markdown_text, one_line, to_markdown
from racereferee.projections.tables.casebook_rows import case_rows, penalty_rows, ruling_rows

Row = dict[str, Any]

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }}
body {{ max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }}
th, td {{ text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #8886; }}
dl {{ display: grid; grid-template-columns: 8rem 1fr; gap: .2rem 1rem; }}
dt {{ font-weight: 600; }}
dd {{ margin: 0; }}
</style>
{body}
</html>
"""


class Section(NamedTuple):
    level: int
    heading: str
    facts: Sequence[tuple[str, object]] = ()
    table: Sequence[Sequence[object]] = ()
    """Its first row holds the headings."""


def sections(race: Race, history: Sequence[Row], version: int, head: str) -> Iterator[Section]:
    state = "void" if race.voided else "final" if race.phase is Phase.RESULTS else "provisional"
    facts = {"Results": state, "Evidence level": race.level, "Version": version, "Head": head}
    yield Section(1, f"Stewards' decisions: {race.title}", _known(facts))
    yield Section(2, "Classification", table=_classification(race))
    if penalties := penalty_rows(race):
        lines = [
            [row["id"], row["driver"], row["wording"], row["by"], row["reason"], penalty_state(row)]
            for row in penalties
        ]
        heads = ["Id", "Driver", "Penalty", "By", "Reason", "State"]
        yield Section(2, "Penalties", table=[heads, *lines])
    yield Section(2, "The record")
    more = {row["id"]: row for row in (*case_rows(race), *ruling_rows(race))}
    for entry in history:
        what = entry["what"]
        heading = f"{entry['id']}: {what}" if entry["id"] in more else what[0].upper() + what[1:]
        yield Section(3, heading, _entry_facts(entry, more.get(entry["id"], {})))


def as_markdown(document: Sequence[Section]) -> str:
    blocks = []
    for level, heading, facts, table in document:
        blocks.append(f"{'#' * level} {markdown_text(heading)}")
        blocks.append("\n".join(f"- **{name}:** {markdown_text(str(one))}" for name, one in facts))
        if table:
            blocks.append(
                to_markdown([(str(head), False) for head in table[0]], table[1:]).rstrip()
            )
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_html(document: Sequence[Section]) -> str:
    lines = []
    for level, heading, facts, table in document:
        lines.append(_tagged(f"h{level}", heading))
        if facts:
            pairs = (_tagged("dt", name) + _tagged("dd", value) for name, value in facts)
            lines += ["<dl>", *pairs, "</dl>"]
        if table:
            rows = (
                f"<tr>{''.join(_tagged('td' if number else 'th', cell) for cell in row)}</tr>"
                for number, row in enumerate(table)
            )
            lines += ["<table>", *rows, "</table>"]
    return _PAGE.format(title=html.escape(one_line(document[0].heading)), body="\n".join(lines))


def moves_in_words(changes: Sequence[Row]) -> str:
    return ", ".join(
        f"{change['driver']} {change['from'] or 'unplaced'} to {change['to'] or 'unplaced'}"
        for change in changes
    )


def _classification(race: Race) -> list[Sequence[object]]:
    return [
        ["Pos", "No", "Driver", "Result", "Gap", "Status"],
        *(
            [
                *(row.position, row.number, row.driver, row.why),
                f"{'+' * (row.gap_ms > 0)}{clock(row.gap_ms)}" if row.gap_ms else None,
                row.status,
            ]
            for row in standings(race)
        ),
    ]


def penalty_state(penalty: Row) -> str:
    if penalty["revoked"]:
        return f"lifted by {penalty['revoked_by']}"
    return {None: "stands", True: "served", False: "not served"}[penalty["served"]]


def _entry_facts(entry: Row, more: Row) -> list[tuple[str, object]]:
    return _known(
        {
            "By": entry["by"],
            "Reason": entry["reason"],
            "Rule": more.get("rule"),
            "Links": " ".join(more.get("links", ())),
            "Accepted": more.get("accepted_because"),
            "Evidence": more.get("evidence"),
            "Places": moves_in_words(entry["changes"]),
            "State": "open" if more.get("finding") == "open" else None,
            "Recorded": f"as version {entry['version']}"
            + f", at {entry['at']}" * bool(entry["at"]),
        }
    )


def _known(facts: Row) -> list[tuple[str, object]]:
    return [(name, value) for name, value in facts.items() if value]


def _tagged(tag: str, value: object) -> str:
    return f"<{tag}>{html.escape(one_line('' if value is None else str(value)))}</{tag}>"
