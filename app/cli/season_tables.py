"""A season's tables, for a terminal, a forum or a spreadsheet."""

from collections.abc import Sequence
from typing import Any

from racereferee.cli.output import Column, print_columns, print_csv, print_table, print_text

Row = dict[str, Any]


def print_standings(found: Row, *, drivers: bool = True, markdown: bool = False) -> None:
    state = f"{'provisional, ' * found['provisional']}at version {found['version']}"
    tables = [
        (what, car_class, [row for row in found[what] if row["class"] == car_class])
        for what in ("drivers", "teams")[not drivers :]
        for car_class in dict.fromkeys(row["class"] for row in found[what])
    ]
    if not tables:
        print_text(f"{found['season']} has no {'results' if drivers else 'teams'} yet.")
    for index, (what, car_class, rows) in enumerate(tables):
        if index:
            print_text("")
        title = f"{found['season']}: {f'{car_class} ' if car_class else ''}{what}, {state}"
        print_columns(_columns(rows, found["rounds"]), title, markdown=markdown)


def print_standings_csv(found: Row, what: str) -> None:
    print_csv(
        [
            {name: value for name, value in row.items() if not isinstance(value, list)}
            | {f"round_{number}": _in_round(row, number) for number in found["rounds"]}
            for row in found[what]
        ]
    )


def print_sanctions(found: Row) -> None:
    from racereferee.domain.penalties import PenaltyKind, Sanction

    due = [one for one in found["sanctions"] if one["due"]]
    if due:
        print_table(
            ["Driver", "Sanction", Column("From round", right=True), "Why"],
            (
                [
                    one["driver"],
                    Sanction(None, PenaltyKind(one["kind"]), one["amount"] - len(one["served_in"])),
                    one["from_round"],
                    "; ignored in round ".join(map(str, [one["why"], *one["ignored_in"]])),
                ]
                for one in due
            ),
            f"Due at round {found['next_round']}",
        )
    else:
        print_text(f"No sanctions are due at round {found['next_round']}.")
    if found["licences"]:
        print_text("")
        rows = ([one["driver"], one["points"]] for one in found["licences"])
        print_table(["Driver", Column("Licence points", right=True)], rows)


def print_calendar(found: Row) -> None:
    _print_keys(found["sessions"], ["round", "session", "race", "scale", "level", "state"])


def print_history(rows: Sequence[Row]) -> None:
    _print_keys(rows, ["version", "at", "what", "by", "reason"])


def _print_keys(rows: Sequence[Row], keys: Sequence[str]) -> None:
    print_table([key.title() for key in keys], ([row[key] for key in keys] for row in rows))


def _columns(rows: Sequence[Row], rounds: Sequence[int]) -> dict[Column, Sequence[object]]:
    return {
        Column("Pos", right=True): [row["position"] or "EX" for row in rows],
        Column("No", right=True): [row.get("number") for row in rows],
        Column("Driver"): [row.get("driver") for row in rows],
        Column("Team"): [row["team"] for row in rows],
        Column("Points", right=True): [_points(row["points"]) for row in rows],
        Column("Deducted", right=True): [_points(row["deducted"] or None) for row in rows],
        **{Column(f"R{n}", right=True): [_round_cell(row, n) for row in rows] for n in rounds},
    }


def _in_round(row: Row, number: int) -> float | None:
    return next((one["points"] for one in row["rounds"] if one["round"] == number), None)


def _round_cell(row: Row, number: int) -> str | None:
    """What does not count is in brackets."""
    results = [one for one in row.get("results", ()) if one["round"] == number]
    kept, dropped = ([r["points"] for r in results if r["counted"] is c] for c in (True, False))
    if not dropped:
        return _points(_in_round(row, number))
    return f"{_points(sum(kept)) if kept else ''} ({_points(sum(dropped))})".strip()


def _points(points: float | None) -> str | None:
    return None if points is None else f"{points:.3f}".rstrip("0").rstrip(".")
