"""Reads boards from the read models. A query on one board finds its rows through an index."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from racereferee.domain.league.board import Pool
from racereferee.domain.league.flags import Review
from racereferee.projections.tables.read_models import ReadModels

Row = dict[str, Any]

_ACCEPTED = """
    run.race IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM races WHERE races.race = run.race AND voided)
"""
_RANKED = f"""{_ACCEPTED}
    AND NOT EXISTS (SELECT 1 FROM results WHERE results.race = run.race AND status = 'dsq')
    AND NOT EXISTS (
        SELECT 1 FROM flag_reviews WHERE flag_reviews.race = run.race AND outcome = 'confirmed')
    AND NOT EXISTS (
        SELECT 1 FROM board_runs AS again WHERE again.inputs_sha256 = run.inputs_sha256
        AND +again.board = run.board AND again.run > run.run AND again.race IS NOT NULL
        AND again.entrant_key = run.entrant_key AND again.time_ms = run.time_ms)
"""  # noqa: S608 (no query here holds a user's text)
_COLUMNS = """
    board, run, entrant, pool, time_ms, flags, device, device_maker, race, at, rejection, (
        SELECT json_group_object(kind, outcome) FROM flag_reviews
        WHERE flag_reviews.race = run.race AND driver = run.entrant) AS reviews
"""


def boards(models: ReadModels) -> list[Row]:
    return models.query(
        """SELECT board AS id, mode, track, vehicle, seed, physics_version,
            (SELECT count(*) FROM board_runs WHERE board = boards.board) AS runs
        FROM boards ORDER BY board"""
    )


def ranking(models: ReadModels, board: str, pools: Iterable[str] = Pool) -> list[Row]:
    """Return each entrant's best run in each pool. Of equal times, the earlier run is ahead.

    A run that was sent again with another device counts only as it was last declared.
    """
    best = f"""SELECT *, row_number() OVER (PARTITION BY pool, entrant_key ORDER BY time_ms, run)
        AS nth FROM board_runs AS run WHERE board = ? AND {_RANKED}"""  # noqa: S608
    rows = _runs(models, f"({best}) AS run WHERE nth = 1 ORDER BY time_ms, run", board)
    ranked: list[Row] = []
    for pool in pools:
        rivals = [row for row in rows if row["pool"] == pool]
        for position, row in enumerate(rivals, start=1):
            del row["board"], row["accepted"], row["reason"]
            flags = [flag for flag in row["flags"] if flag["review"] != Review.DISMISSED]
            gap_ms = row["time_ms"] - rivals[0]["time_ms"]
            ranked.append({"position": position, **row, "gap_ms": gap_ms, "flags": flags})
    return ranked


def runs(models: ReadModels, board: str, *, only: int | None = None) -> list[Row]:
    """Return a board's runs in order, accepted or not, or the run numbered `only`."""
    if only is not None:
        return _runs(models, "board_runs AS run WHERE board = ? AND run = ?", board, only)
    return _runs(models, "board_runs AS run WHERE board = ? ORDER BY run", board)


def accepted_runs(models: ReadModels) -> list[Row]:
    """Return the accepted runs of every board."""
    return _runs(models, "board_runs AS run WHERE race IS NOT NULL ORDER BY board, run")


def with_inputs(models: ReadModels, board: str, inputs_sha256: str) -> list[Row]:
    """Return the accepted runs with exactly these inputs, except voided ones."""
    found = f"board_runs AS run WHERE inputs_sha256 = ? AND +board = ? AND {_ACCEPTED} ORDER BY run"
    return _runs(models, found, inputs_sha256, board)


def ranked_times(models: ReadModels, board: str, pool: Pool) -> list[Row]:
    return models.query(
        f"""SELECT entrant_key, time_ms FROM board_runs AS run
        WHERE board = ? AND pool = ? AND {_RANKED}""",  # noqa: S608
        (board, pool),
    )


def sharing_marks(
    models: ReadModels, board: str, entrant_key: str, marks: Sequence[int], most: int
) -> list[Row]:
    """Return the runs of other entrants that share the most marks. Rare marks count for more."""
    holders = models.query(
        """SELECT (SELECT json_group_array(run) FROM (
            SELECT run FROM steering_marks WHERE board = ? AND mark = value LIMIT 64)) AS runs
        FROM json_each(?)""",
        (board, json.dumps(marks)),
    )
    votes: Counter[int] = Counter()
    for sharing in (json.loads(row["runs"]) for row in holders):
        votes.update(dict.fromkeys(sharing, 1_000_000 // (len(sharing) or 1)))
    return models.query(
        f"""SELECT run, entrant, race FROM json_each(?) AS voted
        CROSS JOIN board_runs AS run ON board = ? AND run = value
        WHERE entrant_key != ? AND {_ACCEPTED} ORDER BY voted.key LIMIT ?""",  # noqa: S608
        (json.dumps([run for run, _ in votes.most_common()]), board, entrant_key, most),
    )


def reviews(models: ReadModels) -> dict[tuple[str, str, str], str]:
    """Return the review's outcome for each race, driver and kind of flag."""
    rows = models.query("SELECT race, driver, kind, outcome FROM flag_reviews")
    return {(row["race"], row["driver"], row["kind"]): row["outcome"] for row in rows}


def _runs(models: ReadModels, source: str, *parameters: object) -> list[Row]:
    rows = models.query(f"SELECT {_COLUMNS} FROM {source}", parameters)  # noqa: S608
    for row in rows:
        outcomes, accepted = json.loads(row.pop("reviews")), row["race"] is not None
        row.update(accepted=accepted, reason=row.pop("rejection"), flags=json.loads(row["flags"]))
        for flag in row["flags"]:
            flag["review"] = outcomes.get(flag["kind"], Review.OPEN.value) if accepted else None
    return rows
