"""An rFactor 2 result. Le Mans Ultimate and other games on that engine write the same XML."""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import attrs

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.timesheet import (
    MAX_TIMED_CARS,
    Ending,
    Imposed,
    Report,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.timing import sheets
from racereferee.files.timing.result_file import ResultFile, UnreadableError

MAX_TAGS = 1_000_000
MAX_DEPTH = 32
_TOO_DEEP = f"XML can be at most {MAX_DEPTH} elements deep"
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in b"<\1")
_ROOT_START, _ROOT_END = "<rFactorXML", "</rFactorXML>"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:[0-8]|1[124-9]|2\\d|3[01]);")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)")
_FREE_TEXT = re.compile(
    r"(<(Chat|ChatMessage|Name|TeamName|VehName|ServerName|MOTD|Incident|Penalty|Score|Sector)"
    r"(?: [^<>\n]*)?(?<!/)>)(?!<!\[CDATA|[^<\n]*+</\2>)"
    r"((?:(?!<\2[ >])[^\n]){0,2000}?)(?=</\2>)"
)
SECONDS = re.compile(r"\d{1,6}(\.\d{1,9})?")
_CONTACT = re.compile(
    r"(?P<name>.*?)\(\d+\) reported contact \((?P<force>[\d.]+)\) with "
    r"(?:another vehicle (?P<other>.*)\(\d+\)|(?P<thing>.*))"
)
_NEW_PENALTY = re.compile(r"(?P<name>.*?)(?:\(\d+\))? (?P<what>(received|finished before) .*)")
_SAME_CONTACT_WITHIN_MS = 1500


def _parse(text: str) -> Element:
    """Parse only the root element, so that no DOCTYPE is seen and `&name;` stays as written."""
    start, end = text.find(_ROOT_START), text.find(_ROOT_END)
    if start < 0:
        raise ValueError("this XML is cut off, or is not a result that is known here")
    if end < start:
        raise ValueError(f"this XML is cut off: it has no {_ROOT_END}")
    if text.count("<") + text.count("&") > MAX_TAGS:
        raise ValueError(f"XML can have at most {MAX_TAGS:,} tags and entities")
    if text.count("</Driver>") > MAX_TIMED_CARS:
        raise ValueError(f"a file can have at most {MAX_TIMED_CARS:,} cars in all its sessions")
    body = _BARE_AMPERSAND.sub("&amp;", _NOT_XML.sub("", text[start:end]))
    body = _FREE_TEXT.sub(lambda found: found[1] + found[3].replace("<", "&lt;"), body)
    # In a comment or CDATA a tag is text, so then only the parser can tell.
    if not ("<!" in body or "<?" in body) and _depth_by_tags(body) > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    lines_above = "\n" * text.count("\n", 0, start)
    try:
        root = fromstring(lines_above + body + _ROOT_END)  # noqa: S314 (it can hold no DTD)
    except ParseError as error:
        raise ValueError(f"this XML is damaged: {error}") from None
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for parent in filter(len, level) for child in parent]
    if level:
        raise ValueError(_TOO_DEEP)
    return root


def _depth_by_tags(body: str) -> int:
    """Return the XML's depth without parsing. An opening tag counts 1, and a closing one -1."""
    marked = body.encode(errors="replace").replace(b"</", b"\1").replace(b"/>", b"\1")
    steps = marked.translate(bytes.maketrans(b"<\1", b"\1\xff"), _NOT_MARKS)
    return max(accumulate(array("b", steps)), default=0)


class Chosen(NamedTuple):
    """The session to read, in its file."""

    root: Element
    session: Session
    element: Element
    warnings: tuple[str, ...]


def read(file: ResultFile) -> Timesheet:
    return sheet_of(choose(file), file)


def choose(file: ResultFile) -> Chosen:
    try:
        root = _parse(file.text)
    except ValueError as error:
        raise UnreadableError(f"{file.name}: {error}") from None
    found = [
        (kind, one)
        for one in root.iterfind("RaceResults/*")
        if len(one) and (kind := sheets.session_named(one.tag))
    ]
    sessions: dict[str, tuple[Session, Element]] = {}
    for kind, one in sorted(found, key=lambda pair: list(Session).index(pair[0])):
        sessions[f"{one.tag} {len(sessions) + 1}" if one.tag in sessions else one.tag] = kind, one
    return Chosen(root, *sheets.pick_session(sessions, file.session, file.name))


def sheet_of(picked: Chosen, file: ResultFile) -> Timesheet:
    """Return a car for each `Driver`, in the file's order."""
    root, session, chosen, warnings = picked
    drivers = chosen.findall("Driver")
    sheets.require_few_cars(len(drivers), file.name)
    starts = [_ms(lap.get("et")) for lap in chosen.iterfind("Driver/Lap[@num='1']")]
    start_ms = min(filter(None, starts), default=0) if session.is_race else 0
    cars = [_car(driver, session, start_ms, file.name) for driver in drivers]
    has_ids = any((one.text or "").strip("0 \n") for one in root.iter("SteamID"))
    has_chat = any(one.tag.startswith("Chat") for one in root.iter())
    return Timesheet(
        session=session,
        track=text_in(root, "RaceResults/TrackCourse") or text_in(root, "RaceResults/TrackVenue"),
        cars=tuple(cars),
        reports=tuple(_reports(chosen, cars, start_ms)),
        imposed=tuple(
            Imposed(at, disqualified=True)
            for at, driver in enumerate(drivers)
            if text_in(driver, "FinishStatus").upper() in ("DQ", "DSQ")
        ),
        personal=(sheets.PLAYER_IDS,) * has_ids + (sheets.CHAT,) * has_chat,
        warnings=warnings,
    )


def text_in(element: Element, path: str) -> str:
    return sheets.tidy(element.findtext(path) or "")


def _ms(seconds: str | None) -> int | None:
    """Return seconds as milliseconds, or None for `--.----` and the like."""
    if not SECONDS.fullmatch(text := (seconds or "").strip()):
        return None
    return int((Decimal(text) * 1000).to_integral_value(ROUND_HALF_UP)) or None


def _car(driver: Element, session: Session, start_ms: int, source: str) -> TimedCar:
    """Read one car. Its `Position` is ignored, because it can be wrong."""
    laps = list(_laps(driver, start_ms))
    count = sheets.car_number(text_in(driver, "Laps"))
    laps = sheets.padded(laps, len(laps) if count is None else count, source)
    total_ms = _ms(driver.findtext("FinishTime")) if session.is_race else None
    status = text_in(driver, "FinishStatus").upper()
    stopped = session.is_race and (status == "DNF" or not (total_ms or "FINISHED" in status))
    reason = text_in(driver, "DNFReason").casefold()
    names = dict.fromkeys(sheets.tidy(swap.text or "") for swap in driver.iterfind("Swap"))
    first, *co_drivers = list(filter(None, names)) or [text_in(driver, "Name")]
    if first != text_in(driver, "Name"):
        co_drivers = list(dict.fromkeys([*co_drivers, text_in(driver, "Name")]))
    car = TimedCar(
        driver=first,
        co_drivers=tuple(co_drivers),
        player_id=text_in(driver, "SteamID").lstrip("0") if not co_drivers else "",
        number=sheets.car_number(text_in(driver, "CarNumber")),
        team=text_in(driver, "TeamName"),
        car_class=text_in(driver, "CarClass"),
        ending=Ending.RETIRED if stopped else Ending.FINISHED,
        retirement=reason if stopped and reason != "dnf" else "",
        laps=sheets.ending_at(laps, total_ms),
    )
    best_ms = _ms(driver.findtext("BestLapTime"))
    if best_ms is None and not session.is_race:
        return attrs.evolve(car, laps=tuple(attrs.evolve(lap, valid=False) for lap in car.laps))
    return sheets.with_best_lap(car, best_ms)


def _laps(driver: Element, start_ms: int) -> Iterator[TimedLap]:
    """Yield a car's laps. `et` is a lap's start, so an untimed lap ends when the next begins."""
    laps = driver.findall("Lap")
    began = [_ms(lap.get("et")) for lap in laps]
    for lap, began_ms, next_ms in zip(laps, began, [*began[1:], None], strict=False):
        lap_ms = _ms(lap.text)
        end_ms = next_ms or (began_ms + lap_ms if began_ms and lap_ms else None)
        sectors = [_ms(lap.get(name)) for name in ("s1", "s2", "s3")]
        yield TimedLap(
            lap_ms,
            end_ms - start_ms if end_ms and end_ms > start_ms else None,
            pit_lane=lap.get("pit") == "1",
            sectors_ms=() if None in sectors else tuple(filter(None, sectors)),
        )


def _reports(session: Element, cars: Sequence[TimedCar], start_ms: int) -> Iterator[Report]:
    """Yield contacts with a car or a wall, and penalties. Cones and loose wings are left out."""
    names = [(name, at) for at, car in enumerate(cars) for name in (car.driver, *car.co_drivers)]
    times_used = Counter(name for name, _ in names)
    places = {name: at for name, at in names if times_used[name] == 1}
    lap_ends = [sorted(filter(None, (lap.elapsed_ms for lap in car.laps))) for car in cars]
    last_touch_ms: dict[frozenset[int | None], int] = {}
    for entry in session.iterfind("Stream/*"):
        text, elapsed_ms = (entry.text or "").strip(), (_ms(entry.get("et")) or 0) - start_ms
        form = {"Incident": _CONTACT, "Penalty": _NEW_PENALTY}.get(entry.tag)
        found = form.fullmatch(text[:1000]) if form else None
        if not found or (car := places.get(sheets.tidy(found["name"]))) is None:
            continue
        other = None
        if form is _NEW_PENALTY:
            kind, detail = IncidentKind.GAME_PENALTY, found["what"].partition(". Result")[0]
        elif found["other"] is None and found["thing"] != "Immovable":
            continue
        else:
            other = places.get(sheets.tidy(found["other"] or ""))
            kind = IncidentKind.WALL_HIT if found["other"] is None else IncidentKind.CONTACT
            detail = f"force {found['force']}"
            pair = frozenset((car, other))
            previous_ms, last_touch_ms[pair] = last_touch_ms.get(pair), elapsed_ms
            if previous_ms is not None and elapsed_ms - previous_ms <= _SAME_CONTACT_WITHIN_MS:
                continue
        yield Report(
            kind=kind,
            car=car,
            other_car=None if other == car else other,
            lap=bisect_left(lap_ends[car], elapsed_ms) + 1,
            elapsed_ms=max(elapsed_ms, 0),
            detail=sheets.tidy(detail),
        )
