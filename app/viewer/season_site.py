"""A season as a site: the standings, and each round's result with its decisions and replay."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from racereferee.domain.scoring.classification import standings as standings_of
from racereferee.domain.times import clock
from racereferee.projections.analysis.history import result_history
from racereferee.projections.analysis.tower import classified_lines
from racereferee.projections.tables.casebook_rows import penalty_rows
from racereferee.stewarding.document import moves_in_words
from racereferee.viewer.page_data import result_state
from racereferee.viewer.presentation import Presentation
from racereferee.viewer.scenery import shown_title
from racereferee.viewer.site import Markup, chat_section, chat_text, site_page, table, tag
from racereferee.viewer.watching import replay_html, verdict_on

Row = dict[str, Any]
Opener = Callable[[str], AbstractContextManager[Presentation]]

_CHAT_ROWS = 10


class _Round(NamedTuple):
    name: str
    number: int
    file: str
    title: str
    placings: list[tuple[object, str, str]]
    pages: dict[str, str]


def season_site(standings: Row, sessions: Sequence[Row], open_race: Opener) -> dict[str, str]:
    """Each file's name and text."""
    season, seen, rounds = standings["season"], Counter[str](), []
    for session in sessions:
        stem = f"round-{session['round']}-{session['session']}"
        seen[stem] += 1
        stem += f"-{seen[stem]}" * (seen[stem] > 1)
        if session["race"]:
            with open_race(session["race"]) as presentation:
                rounds.append(_raced(season, session, stem, presentation))
        else:
            rounds.append(_tabled(standings, session, stem))
    leaders = {
        heading: [
            (row["position"], row["driver"], _points(row["points"])) for row in rows[:_CHAT_ROWS]
        ]
        for heading, rows in _by_class(standings["drivers"], f"{season}: standings")
    }
    chat = chat_text({one.name: one.placings[:_CHAT_ROWS] for one in rounds[-1:]} | leaders)
    count = len(standings["rounds"])
    state = "Provisional standings" if standings["provisional"] else "Standings"
    index = site_page(
        season,
        f"{state} after {count} round{'s' * (count != 1)}",
        tag("ol.podium", *map(_step, standings["drivers"][:3])),
        *_standings(standings, "driver", rounds),
        *_standings(standings, "team", rounds),
        tag("h2", "Rounds"),
        tag("div.cards", *map(_card, rounds)),
        chat_section(chat),
    )
    pages = {name: text for one in rounds for name, text in one.pages.items()}
    return {"index.html": index, "chat.txt": chat, **pages}


def _points(points: float) -> str:
    return f"{points:.3f}".rstrip("0").rstrip(".")


def _by_class(rows: Sequence[Row], heading: str) -> Iterator[tuple[str, list[Row]]]:
    for name in dict.fromkeys(row["class"] for row in rows):
        yield f"{heading}, {name}" if name else heading, [r for r in rows if r["class"] == name]


def _step(row: Row) -> Markup:
    about = ", ".join(filter(None, [row["team"], row["class"]]))
    who = tag("div", tag("b", row["driver"]), tag("small", about))
    return tag("li", tag("i", row["position"]), who, tag("span", f"{_points(row['points'])} pts"))


def _standings(standings: Row, what: str, rounds: Sequence[_Round]) -> Iterator[Markup]:
    links = {one.number: tag("a", f"R{one.number}", href=one.file) for one in rounds}
    for heading, rows in _by_class(standings[f"{what}s"], f"{what.title()}s"):
        yield tag("h2", heading)
        yield table(
            ["Pos", what.title(), "Points", *(links.get(n, f"R{n}") for n in standings["rounds"])],
            (
                [
                    row["position"] or "EX",
                    tag("span", row[what], tag("small", row["team"]) if what == "driver" else None),
                    tag("b", _points(row["points"]), _deduction(row)),
                    *(_round_cell(row, number) for number in standings["rounds"]),
                ]
                for row in rows
            ),
        )


def _deduction(row: Row) -> Markup | None:
    return tag("small", f"after -{_points(row['deducted'])}") if row["deducted"] else None


def _round_cell(row: Row, number: int) -> Markup | None:
    points = next((one["points"] for one in row["rounds"] if one["round"] == number), None)
    results = [one for one in row.get("results", ()) if one["round"] == number]
    if points is None:
        return None
    if results and not any(one["counted"] for one in results):
        return tag("s", _points(points), title="Dropped")
    place = next((one["position"] for one in results if one["session"] == "race"), None)
    return tag(f"span.p{place}" if place in (1, 2, 3) else "span", _points(points))


def _card(one: _Round) -> Markup:
    top = (tag("li", tag("i", place), name) for place, name, _ in one.placings[:3])
    links = zip(("Result and decisions", "Watch"), one.pages, strict=False)
    return tag(
        "article",
        *(tag("h3", one.name), tag("b", one.title), tag("ol", *top)),
        tag("p", *(tag("a.button", words, href=file) for words, file in links)),
    )


def _name(session: Row) -> str:
    return f"Round {session['round']} {session['session']}"


def _tabled(standings: Row, session: Row, stem: str) -> _Round:
    """A round that came from a table of places, and so has no laps."""
    key = (session["round"], session["session"], None)
    results = [
        (one["position"], row["driver"], one["status"], _points(one["points"]))
        for row in standings["drivers"]
        for one in row["results"]
        if (one["round"], one["session"], one["race"]) == key
    ]
    results.sort(key=lambda one: (one[0] is None, one[0]))
    shown = table(["Pos", "Driver", "Status", "Points"], results)
    text = site_page(_name(session), "From a table of places", shown, home=standings["season"])
    placings = [(place, driver, points) for place, driver, _, points in results]
    file = f"{stem}.html"
    return _Round(_name(session), session["round"], file, "", placings, {file: text})


def _raced(season: str, session: Row, stem: str, presentation: Presentation) -> _Round:
    race, verdict = presentation.race, verdict_on(presentation)
    lines, file, replay = classified_lines(race), f"{stem}.html", f"{stem}-replay.html"
    any_laps = any(car.laps for car in race.cars)
    rows = (
        [
            line.position,
            tag("span", race.cars[line.car].driver, tag("i.penalty", line.penalty)),
            tag("b", line.gap, tag("i.state", "" if line.state == "flag" else line.state)),
            *([row.laps, row.best_lap_ms and clock(row.best_lap_ms)] if any_laps else []),
        ]
        for line, row in zip(lines, standings_of(race), strict=True)
    )
    badge = tag(f"span.badge.{verdict.verdict}", f"{verdict.verdict} · {verdict.level}")
    text = site_page(
        shown_title(race),
        f"{_name(session)}: {result_state(race).lower()} result",
        tag("p.actions", tag("a.button", "Watch the replay", href=replay), badge),
        table(["Pos", "Driver", "Result", *["Laps", "Best lap"] * any_laps], rows),
        tag("h2", "Decisions"),
        *(list(_decisions(presentation)) or [tag("p.note", "The stewards made none.")]),
        tag("p.note", f"Head of the log: {presentation.log.head}"),
        home=season,
    )
    placings = [(line.position, race.cars[line.car].driver, line.gap) for line in lines]
    pages = {file: text, replay: replay_html(presentation, verdict)}
    return _Round(_name(session), session["round"], file, shown_title(race), [*placings], pages)


def _decisions(presentation: Presentation) -> Iterator[Markup]:
    """Penalties given during the race, and then everything that the stewards did after it."""
    casebook = presentation.race.casebook
    for row in penalty_rows(presentation.race):
        if casebook.ruling(row["ruling"]).frame is not None:
            what = f"{row['id']}: {row['driver']}: {row['wording']}"
            yield tag("div.decision", tag("b", what), tag("p", f"{row['by']}: {row['reason']}"))
    for entry in result_history(presentation.recorded):
        if entry["by"]:
            yield tag(
                "div.decision",
                tag("b", f"{entry['id']}: {entry['what']}"),
                tag("p", f"{entry['by']}: {entry['reason']}"),
                tag("p.note", moves_in_words(entry["changes"])),
            )
