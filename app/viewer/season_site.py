"""A season as a site: the standings, and each round's result with its decisions and replay."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from racereferee.domain.scoring.classification import standings as standings_of
from racereferee.posting.chat import summary_message
from racereferee.posting.posters import Line, Poster, points_text, result_poster, standings_poster
from racereferee.projections.analysis.history import result_history
from racereferee.projections.analysis.tower import classified_lines
from racereferee.projections.tables.casebook_rows import penalty_rows
from racereferee.stewarding.document import lifted_in_words, moves_in_words
from racereferee.viewer.page_data import result_state
from racereferee.viewer.presentation import Presentation
from racereferee.viewer.scenery import shown_title
from racereferee.viewer.site import site_page
from racereferee.viewer.watching import replay_html, verdict_on

Row = Mapping[str, Any]
Opener = Callable[[str], AbstractContextManager[Presentation]]


class _Session(NamedTuple):
    name: str
    title: str
    poster: Poster
    pages: dict[str, str]
    """The result's page and then any replay, by file name."""


def season_site(
    standings: Row, sessions: Sequence[Row], open_race: Opener, beside: Container[str]
) -> dict[str, str]:
    """Return the text of each of the site's files, by name.

    A race's page links to its `.race` file, if that is among the files `beside` the site.
    """
    season, seen, shown = standings["season"], Counter[str](), []
    round_links = {f"R{number}": "" for number in standings["rounds"]}
    for session in sessions:
        name = f"Round {session['round']} {session['session']}"
        stem = f"round-{session['round']}-{session['session']}"
        seen[stem] += 1
        stem += f"-{seen[stem]}" * (seen[stem] > 1)
        if session["round"] in standings["rounds"]:
            round_links[f"R{session['round']}"] = f"{stem}.html"
        if session["race"]:
            with open_race(session["race"]) as presentation:
                file = f"{session['race']}.race"
                shown.append(_from_race(season, name, stem, presentation, file * (file in beside)))
        else:
            shown.append(_from_places(standings, session, name, stem))
    chat = summary_message([*(one.poster for one in shown[-1:]), standings_poster(standings)])
    index = site_page(
        "season.html",
        title=season,
        standings=standings,
        sessions=shown,
        round_links=round_links,
        chat=chat,
        points=points_text,
        by_class=_by_class,
        podium=_podium,
    )
    pages = {name: text for one in shown for name, text in one.pages.items()}
    return {"index.html": index, "chat.txt": chat, **pages}


def _by_class(rows: Sequence[Row], heading: str) -> Iterator[tuple[str, list[Row]]]:
    for name in dict.fromkeys(row["class"] for row in rows):
        yield f"{heading}, {name}" if name else heading, [r for r in rows if r["class"] == name]


def _podium(rows: Sequence[Row]) -> list[Row]:
    """Return a class's first three. Team-mates who share a place, as a crew does, are one."""
    steps: dict[object, Row] = {}
    for row in (one for one in rows if one["position"]):
        key = row["position"], row["number"] if row["number"] is not None else row["driver"]
        beside = f"{steps[key]['driver']} / " if key in steps else ""
        steps[key] = {**row, "driver": beside + row["driver"]}
    return list(steps.values())[:3]


def _from_places(standings: Row, session: Row, name: str, stem: str) -> _Session:
    key = (session["round"], session["session"], None)
    rows = [
        (one["position"], row["driver"], one["status"], points_text(one["points"]))
        for row in standings["drivers"]
        for one in row["results"]
        if (one["round"], one["session"], one["race"]) == key
    ]
    rows.sort(key=lambda row: (row[0] is None, row[0]))
    page = site_page("places.html", title=name, home=standings["season"], rows=rows)
    lines = [
        Line(str(place or ""), "", driver, "", points, "") for place, driver, _, points in rows
    ]
    return _Session(name, "", Poster(name, "Points", {"": lines}), {f"{stem}.html": page})


def _from_race(
    season: str, name: str, stem: str, presentation: Presentation, file: str
) -> _Session:
    race, verdict = presentation.race, verdict_on(presentation)
    lines, replay = classified_lines(race), f"{stem}-replay.html"
    page = site_page(
        "race.html",
        title=shown_title(race),
        home=season,
        session=name,
        state=result_state(race),
        race=race,
        rows=zip(lines, standings_of(race), strict=True),
        verdict=verdict,
        replay=replay,
        file=file,
        in_race_penalties=[
            row
            for row in penalty_rows(race)
            if race.casebook.ruling(row["ruling"]).frame is not None
        ],
        decisions=[entry for entry in result_history(presentation.recorded) if entry["by"]],
        head=presentation.log.head,
        moves_in_words=moves_in_words,
        lifted_in_words=lifted_in_words,
    )
    pages = {f"{stem}.html": page, replay: replay_html(presentation, verdict)}
    return _Session(name, shown_title(race), result_poster(race, name), pages)
