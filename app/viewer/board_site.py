"""A leaderboard as a site: each pool's ranking, with a replay of its leading runs."""

from racereferee.domain.times import clock
from racereferee.projections.analysis.tower import signed
from racereferee.viewer.season_site import Opener, Row
from racereferee.viewer.site import chat_text, site_page
from racereferee.viewer.watching import replay_html, verdict_on

LEADING_RUNS = 10
"""How many runs of each pool get a replay and a line in the chat text."""


def board_site(name: str, board: Row, open_race: Opener) -> dict[str, str]:
    """Return the text of each of the site's files, by name."""
    pools: dict[str, list[Row]] = {}
    replays, replay_files = {}, {}
    for row in board["rows"]:
        pools.setdefault(row["pool"].replace("_", " "), []).append(row)
        if row["position"] <= LEADING_RUNS:
            file = replay_files[row["run"]] = f"run-{row['run']}.html"
            with open_race(row["race"]) as presentation:
                replays[file] = replay_html(presentation, verdict_on(presentation))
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
    index = site_page(
        "board.html",
        title=name,
        board=board,
        pools=pools,
        replay_files=replay_files,
        chat=chat,
        signed=signed,
    )
    return {"index.html": index, "chat.txt": chat, **replays}
