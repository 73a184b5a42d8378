"""The stewards' decisions as a document that a league can post, in Markdown or HTML."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.scoring.classification import standings
from racereferee.domain.times import clock
from racereferee.files.postable import markdown_text, to_markdown
from racereferee.projections.tables.casebook_rows import case_rows, penalty_rows, ruling_rows

Row = dict[str, Any]


class Section(NamedTuple):
    """A heading, with any named facts and any table under it."""

    level: int
    heading: str
    facts: Sequence[tuple[str, object]] = ()
    table: Sequence[Sequence[object]] = ()
    """Its first row holds the headings."""


def sections(race: Race, history: Sequence[Row], version: int, head: str) -> Iterator[Section]:
    """Yield the document: the result, the penalties, and each entry of the result's history."""
    state = "void" if race.voided else "final" if race.phase is Phase.RESULTS else "provisional"
    facts = {"Results": state, "Evidence level": race.level, "Version": version, "Head": head}
    yield Section(1, f"Stewards' decisions: {race.title}", _non_empty(facts))
    yield Section(2, "Classification", table=_classification(race))
    if penalties := penalty_rows(race):
        lines = [
            [row["id"], row["driver"], row["wording"], row["by"], row["reason"], penalty_state(row)]
            for row in penalties
        ]
        heads = ["Id", "Driver", "Penalty", "By", "Reason", "State"]
        yield Section(2, "Penalties", table=[heads, *lines])
    yield Section(2, "The record")
    details = {row["id"]: row for row in (*case_rows(race), *ruling_rows(race))}
    for entry in history:
        what = entry["what"]
        heading = f"{entry['id']}: {what}" if entry["id"] in details else what[0].upper() + what[1:]
        told = _entry_facts(entry, details.get(entry["id"], {}))
        yield Section(3, heading, told + _non_empty({"Since": lifted_in_words(race, entry["id"])}))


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
    from racereferee.files.templates import render  # Jinja2 is slow to import.

    return render("racereferee.stewarding", "decisions.html", sections=document)


def moves_in_words(changes: Sequence[Row]) -> str:
    """Describe changes of position, as in `Ada 1 to 2, Ben 2 to 1`."""
    return ", ".join(
        f"{change['driver']} {change['from'] or 'unplaced'} to {change['to'] or 'unplaced'}"
        for change in changes
    )


def lifted_in_words(race: Race, ruling_or_penalty: str) -> str:
    """Say which of a ruling's penalties no longer stand, as in `R1.1 lifted by V1`."""
    named = race.casebook.penalties_named(ruling_or_penalty)
    return ", ".join(f"{one.id} lifted by {one.revoked_by}" for one in named if one.revoked_by)


def _classification(race: Race) -> list[Sequence[object]]:
    rows = standings(race)
    any_classes = len({row.car_class for row in rows}) > 1
    return [
        ["Pos", "No", "Driver", *["Class"] * any_classes, "Result", "Gap", "Status"],
        *(
            [
                row.position,
                row.number_text or row.number,
                " / ".join(one.driver for one in row.crew) or row.driver,
                *[f"{row.car_class} {row.class_position or ''}".strip()] * any_classes,
                row.why,
                f"{'+' * (row.gap_ms > 0)}{clock(row.gap_ms)}" if row.gap_ms else None,
                row.status,
            ]
            for row in rows
        ),
    ]


def penalty_state(penalty: Row) -> str:
    if penalty["revoked"]:
        return f"lifted by {penalty['revoked_by']}"
    return {None: "stands", True: "served", False: "not served"}[penalty["served"]]


def _entry_facts(entry: Row, details: Row) -> list[tuple[str, object]]:
    return _non_empty(
        {
            "By": entry["by"],
            "Reason": entry["reason"],
            "Rule": details.get("rule"),
            "Links": " ".join(details.get("links", ())),
            "Accepted": details.get("accepted_because"),
            "Evidence": details.get("evidence"),
            "Places": moves_in_words(entry["changes"]),
            "State": "open" if details.get("finding") == "open" else None,
            "Recorded": f"as version {entry['version']}"
            + f", at {entry['at']}" * bool(entry["at"]),
        }
    )


def _non_empty(facts: Row) -> list[tuple[str, object]]:
    return [(name, value) for name, value in facts.items() if value]
