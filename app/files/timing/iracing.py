"""An iRacing result. It has places, lap counts and gaps, and no lap times or totals."""

import attrs

from racereferee.domain.race.timesheet import (
    Ending,
    Imposed,
    Listing,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.domain.stewarding.procedure import name_key
from racereferee.files.timing import sheets
from racereferee.files.timing.json_tree import Node

_TICKS_PER_MS = 10


def read(file: Node, wanted: str) -> Timesheet:
    sessions: dict[str, tuple[Session, Node]] = {}
    # The main session is number 0, and those before it count down from -1.
    for one in sorted(file.children("session_results"), key=_sessions_before_the_main):
        name = one.text("simsession_name") or one.text("simsession_type_name") or "RACE"
        kind = sheets.session_named(one.text("simsession_type_name") or name) or Session.PRACTICE
        sessions[f"{name} {len(sessions) + 1}" if name in sessions else name] = kind, one
    session, chosen, warnings = sheets.pick_session(sessions, wanted, file.source)
    classes = {
        one.integer("car_class_id"): one.text("short_name") or one.text("name")
        for one in file.children("car_classes")
    }
    rows = sorted(chosen.cars("results"), key=_place)
    cars = [_car(row, session, classes) for row in rows]
    barred = [at for at, row in enumerate(rows) if _disqualified(row)]
    ahead = None
    for at, row in enumerate(rows):
        listing = _listing(row, at + 1, len(cars[at].laps), None if at in barred else ahead)
        ahead = ahead if at in barred else listing
        cars[at] = attrs.evolve(cars[at], listing=listing)
    track = file.child("track")
    return Timesheet(
        kind="iRacing",
        session=session,
        track=f"{track.text('track_name')} {track.text('config_name').replace('N/A', '')}".strip(),
        cars=tuple(cars),
        imposed=tuple(Imposed(at, disqualified=True) for at in barred),
        personal=(sheets.PLAYER_IDS,) if any(car.player_id for car in cars) else (),
        warnings=warnings,
    )


def _sessions_before_the_main(session: Node) -> int:
    return abs(session.integer("simsession_number") or 0)


def _place(row: Node) -> tuple[bool, int]:
    place = row.integer("finish_position")
    return place is None or place < 0, place or 0


def _disqualified(row: Node) -> bool:
    return row.text("reason_out").casefold().startswith(("disqualified", "dq"))


def _ms(row: Node, key: str) -> int | None:
    ticks = row.integer(key)
    return None if ticks is None or ticks < 0 else (ticks + _TICKS_PER_MS // 2) // _TICKS_PER_MS


def _car(row: Node, session: Session, classes: dict[int | None, str]) -> TimedCar:
    crew = row.children("driver_results")
    driver, *co_drivers = crew or [row]
    laps = sheets.padded([], row.integer("laps_complete") or 0, row.source)
    best = "best_lap"
    if session is Session.QUALIFYING and _ms(row, "best_qual_lap_time"):
        best = "best_qual_lap"
    best_ms, best_lap = _ms(row, f"{best}_time") or None, row.integer(f"{best}_num") or 0
    if best_ms and 1 <= best_lap <= len(laps):
        laps[best_lap - 1] = TimedLap(best_ms)
    reason = name_key(row.text("reason_out"))
    stopped = session.is_race and (not laps or reason not in ("", "running"))
    car = TimedCar(
        driver=driver.text("display_name"),
        co_drivers=tuple(one.text("display_name") for one in co_drivers),
        player_id=driver.text("cust_id"),
        number=sheets.car_number(row.child("livery").text("car_number")),
        team=row.text("display_name") if crew else "",
        car_class=row.text("car_class_short_name") or classes.get(row.integer("car_class_id"), ""),
        ending=Ending.RETIRED if stopped else Ending.FINISHED,
        retirement=reason if stopped and reason != "running" else "",
        laps=tuple(laps),
    )
    return sheets.with_best_lap(car, best_ms)


def _listing(row: Node, place: int, laps: int, ahead: Listing | None) -> Listing:
    gap_ms = _ms(row, "interval")
    if ahead is None or laps < ahead.laps:
        return Listing(place, laps, gap_ms, gap_ms)
    if gap_ms is None or ahead.time_ms is None:
        return Listing(place, ahead.laps, None, gap_ms)
    return Listing(place, ahead.laps, max(gap_ms, ahead.time_ms), gap_ms)
