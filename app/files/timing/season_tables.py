"""A season's two tables: its roster, and places for rounds that have no race in the store."""

import re
from collections import defaultdict
from collections.abc import Iterator

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.league.season import SCORED_SESSIONS, Fixture, Placing, scale_of
from racereferee.domain.league.season_rules import MAX_ROSTER_ROWS, MAX_ROUNDS, Seat
from racereferee.domain.race.state import Status
from racereferee.domain.race.timesheet import MAX_TIMED_CARS, Session
from racereferee.domain.stewarding.names import name_key
from racereferee.files.cells import parse_number
from racereferee.files.table import Row, Table, is_total
from racereferee.files.timing import columns
from racereferee.files.timing.columns import column, count_in, name_in
from racereferee.files.timing.sheets import number_text, session_named

_WHO = (columns.DRIVER, columns.PLAYER_ID, columns.NUMBER, columns.TEAM, columns.CLASS)
_ROSTER = (
    *_WHO,
    column("rounds", "round"),
    column("reserve", "is_reserve substitute"),
    column("car", "model car_model"),
)
_PLACES = (
    column("round", "rd rnd round_number round_no event", required=True),
    column("session", "session_type kind type"),
    column("position", "pos place finish finish_position rank result", required=True),
    columns.STATUS,
    column("fastest_lap", "fl fastest"),
    column("pole", "pole_position"),
    column("points_scale", "scale multiplier points_multiplier"),
    *_WHO,
)
_YES = re.compile(r"1([.,]0+)?|y(es)?|true|x|ja|wahr|oui|vrai|reserve|fl|\N{CHECK MARK}")
_NO = re.compile(r"|0([.,]0+)?|no?|false|-|nein|falsch|non|faux")
_LABEL = re.compile(
    r"((sprint|feature|main|heat|race|qual[a-z]*|superpole|grand prix|gp|r|q) ?){0,2}\d{0,2}"
)
_ROUNDS = re.compile(r"(\d{1,4})(?:(-|\+)(\d{1,4})?)?")
_UNPLACED = (Status.DISQUALIFIED, Status.DID_NOT_START, Status.NOT_CLASSIFIED)


def read_roster(content: bytes, source: str, encoding: str | None = None) -> tuple[Seat, ...]:
    """Read a season's seats. With no `encoding`, it is detected."""
    table = columns.table_of(content, source, _ROSTER, encoding)
    seats: list[Seat] = []
    alike: dict[str, list[tuple[int, Seat]]] = defaultdict(list)
    for line, (driver, player_id, number, team, car_class, rounds, reserve, car) in table.rows(
        is_entry=_has_a_player_id
    ):
        if re.fullmatch(r"\d[.,]\d+e\+?\d+", player_id, re.IGNORECASE):
            raise table.error(
                line, f"a spreadsheet has rounded the id to {player_id}; format that column as text"
            )
        seat = Seat(
            driver=columns.driver_in(table, line, driver),
            player_id=columns.player_id_in(player_id, driver),
            number=columns.number_in(table, line, number),
            team=name_in(team),
            car_class=name_in(car_class),
            rounds=tuple(sorted(set(_rounds(table, line, rounds)))),
            reserve=_yes(table, line, "reserve", reserve),
            number_text=number_text(number),
            car=name_in(car),
        )
        if any(seat.is_namesake_of(earlier) for _, earlier in alike[name_key(seat.driver)]):
            tag = len(seats) + 1 if seat.number is None else seat.written_number
            seat = attrs.evolve(seat, driver=f"{seat.driver} #{tag}")
        for key in filter(None, (name_key(seat.driver), seat.player_id)):
            for earlier_line, earlier in alike[key]:
                if clash := seat.clash_with(earlier):
                    raise table.error(line, f"{clash} (see line {earlier_line})")
            alike[key].append((line, seat))
        if len(seats) == MAX_ROSTER_ROWS:
            raise table.error(line, f"a roster can have at most {MAX_ROSTER_ROWS:,} rows")
        seats.append(seat)
    return tuple(sorted(seats, key=lambda seat: (name_key(seat.driver), seat.rounds)))


def read_places(content: bytes, source: str, encoding: str | None = None) -> list[Fixture]:
    """Read a table of places as fixtures. The order of its rows does not matter."""
    table = columns.table_of(content, source, _PLACES, encoding)
    sessions: dict[tuple[int, Session, str], dict[tuple[str, str], tuple[int, Placing]]] = {}
    scales: dict[tuple[int, Session, str], tuple[int, str]] = {}
    rows = list(table.rows(is_entry=_is_a_placing))
    ids = [cells[_PLACES.index(columns.PLAYER_ID)] for _, cells in rows]
    row_ids = len(set(ids)) in (1, len(ids))  # The column numbers the rows, or the table.
    for line, (number, session, place, status, fastest, pole, scale, *who) in rows:
        key = count_in(table, line, "round", number, MAX_ROUNDS), *_session(table, line, session)
        driver, player_id, car_number, team, car_class = who
        position, ending = _outcome(table, line, place, status)
        placing = Placing(
            driver=columns.driver_in(table, line, driver),
            player_id="" if row_ids else columns.player_id_in(player_id, driver),
            number=columns.number_in(table, line, car_number),
            number_text=number_text(car_number),
            team=name_in(team),
            car_class=name_in(car_class),
            position=position,
            status=ending,
            fastest_lap=_yes(table, line, "fastest_lap", fastest),
            pole=_yes(table, line, "pole", pole),
        )
        identity = name_key(placing.driver), placing.player_id
        first_line, first = sessions.setdefault(key, {}).setdefault(identity, (line, placing))
        if first != placing:
            problem = f"{placing.driver} is in the {key[2]} of round {key[0]} twice"
            raise table.error(line, f"{problem} (see line {first_line}); remove one row")
        if scale:
            first_line, first_scale = scales.setdefault(key, (line, _scale(table, line, scale)))
            if first_scale != _scale(table, line, scale):
                problem = f"points_scale is {scale}, and {first_scale} on line {first_line}"
                raise table.error(line, f"{problem}; one session has one scale")
    if not sessions:
        raise BadInputError(f"{source}: the table has a header and no results")
    return [
        Fixture(
            round=key[0],
            session=key[1],
            label=key[2],
            scale=scales.get(key, (0, "1"))[1],
            placings=tuple(placings[identity][1] for identity in sorted(placings)),
        )
        for key, placings in sorted(sessions.items())
    ]


def _has_a_player_id(row: Row) -> bool:
    """Return whether a row named like "Total" has an id. A short number may be a row count."""
    driver, player_id, *_ = row
    return is_total(driver) and player_id != driver and len(player_id) > len(str(MAX_ROSTER_ROWS))


def _is_a_placing(row: Row) -> bool:
    number, _, place, *_ = row
    return bool(number and place) and is_total(row[_PLACES.index(columns.DRIVER)])


def _session(table: Table, line: int, cell: str) -> tuple[Session, str]:
    """Return a session's kind, and a label that tells `race 1` from `race 2`."""
    session = session_named(cell or Session.RACE)
    if session is None or session not in SCORED_SESSIONS or not _LABEL.fullmatch(name_key(cell)):
        raise table.error(line, f"the session is {cell[:40]!r}; write race, sprint or qualifying")
    plain = re.fullmatch(r"|r|q|quali?y?|sprint race", name_key(cell))
    return session, str(session) if plain else name_key(name_in(cell))


def _outcome(table: Table, line: int, place: str, status: str) -> tuple[int | None, Status]:
    """Return a position and a status. The place may be a word such as DNF."""
    in_place = columns.status_named(place)
    ending = columns.status_in(table, line, status)
    position = None if in_place else count_in(table, line, "position", place, MAX_TIMED_CARS)
    if ending is Status.RUNNING:
        ending = in_place or Status.FINISHED
    if position and ending in _UNPLACED:
        position = None
    return position, Status.NOT_CLASSIFIED if ending is Status.RUNNING else ending


def _scale(table: Table, line: int, cell: str) -> str:
    number = parse_number(cell)
    try:
        return scale_of(cell if number is None else repr(number))
    except BadInputError as error:
        raise table.error(line, str(error)) from None


def _yes(table: Table, line: int, what: str, cell: str) -> bool:
    if _NO.fullmatch(cell.casefold()):
        return False
    if not _YES.fullmatch(cell.casefold()):
        raise table.error(line, f"{what} is {cell[:40]!r}, and must be yes or no, or 1 or 0")
    return True


def _rounds(table: Table, line: int, cell: str) -> Iterator[int]:
    text = re.sub(r" *(-|\N{EN DASH}|\bto\b|\.\.) *", "-", name_in(cell).lstrip("'").casefold())
    for part in filter(None, re.split(r"[ ,;]+", "" if text == "all" else text)):
        found = _ROUNDS.fullmatch(part)
        first = int(found[1]) if found else 0
        last = int(found[3] or (MAX_ROUNDS if found[2] else first)) if found else 0
        if not 1 <= first <= last <= MAX_ROUNDS:
            raise table.error(line, f"the rounds are {cell[:40]!r}; write them like 1-4 7, or 5-")
        yield from range(first, last + 1)
