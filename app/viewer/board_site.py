"""A leaderboard as a site: each pool's ranking, with a replay of its leading runs."""

from racereferee.domain.times import clock
from racereferee.projections.analysis.tower import signed
from racereferee.viewer.season_site import Opener, Row
from racereferee.viewer.site import Markup, chat_section, chat_text, site_page, table, tag
from racereferee.viewer.watching import replay_html, verdict_on

LEADING_RUNS = 10
"""Of each pool, for the replays and for the chat."""


def board_site(name: str, board: Row, open_race: Opener) -> dict[str, str]:
    """Each file's name and text."""
    pools: dict[str, list[Row]] = {}
    replays = {}
    for row in board["rows"]:
        pools.setdefault(row["pool"].replace("_", " "), []).append(row)
        if row["position"] <= LEADING_RUNS:
            with open_race(row["race"]) as presentation:
                replays[_file(row)] = replay_html(presentation, verdict_on(presentation))
    chat = chat_text(
        {
            f"{name}: {pool}": [
                (row["position"], row["entrant"], clock(row["time_ms"]))
                for row in rows[:LEADING_RUNS]
            ]
            for pool, rows in pools.items()
        }
        or {f"{name}: no runs yet": []}
    )
    tables = (
        tag(
            "section",
            tag("h2", f"Pool: {pool}"),
            tag("ol.podium", *map(_step, rows[:3])),
            table(["Pos", "Entrant", "Time", "Gap", ""], map(_line, rows)),
        )
        for pool, rows in pools.items()
    )
    index = site_page(
        name,
        f"{board['track']}, {board['vehicle']}, seed {board['seed']}",
        *(tables if pools else [tag("p", "No run has been accepted yet.")]),
        tag("p.note", "Each time was recomputed from the run's inputs, frame by frame."),
        chat_section(chat),
    )
    return {"index.html": index, "chat.txt": chat, **replays}


def _file(row: Row) -> str:
    return f"run-{row['run']}.html"


def _step(row: Row) -> Markup:
    who = tag("div", tag("b", row["entrant"]))
    return tag("li", tag("i", row["position"]), who, tag("span", clock(row["time_ms"])))


def _line(row: Row) -> list[Markup | str | None]:
    # An open flag is only a suspicion, so a public page marks it and does not say what it is.
    mark = tag("i.penalty", "under review") if row["flags"] else None
    return [
        row["position"],
        tag("span", row["entrant"], mark),
        tag("b", clock(row["time_ms"])),
        signed(row["gap_ms"]) if row["position"] > 1 else None,
        tag("a", "Watch", href=_file(row)) if row["position"] <= LEADING_RUNS else None,
    ]
