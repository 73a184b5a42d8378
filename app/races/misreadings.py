"""Says where today's reader makes another result of a file than the reader that imported it."""

from collections import defaultdict
from collections.abc import Iterator

from racereferee.domain.decisions.imports import rulings_in, transcript
from racereferee.domain.decisions.race import decide, race_from
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.state import evolve
from racereferee.domain.race.succession import Succession
from racereferee.domain.race.timesheet import TimedCar, Timesheet
from racereferee.domain.scoring.classification import Standing, standings
from racereferee.domain.times import clock


def differences(imported: ResultImported, old: Timesheet, new: Timesheet) -> Iterator[str]:
    """Yield each change of cars, order, laps, times or status. More detail is no change."""
    successors = Succession.between(old.cars, new.cars).successors
    before, after = _result_of(imported, old), _result_of(imported, new)
    earlier: dict[int | None, list[TimedCar]] = defaultdict(list)
    for car, successor in zip(old.cars, successors, strict=True):
        earlier[successor].append(car)
    yield from (f"{car.driver} is no car of its own" for car in earlier[None])
    for at, car in enumerate(new.cars):
        match earlier[at]:
            case []:
                yield f"{car.driver} is a car of its own"
            case [was]:
                changes = [*_changes(before[was.driver], after[car.driver])]
                if changes := changes or [*_first_retimed_lap(was, car)]:
                    yield f"{was.driver} {' and '.join(changes)}"
            case merged:
                yield f"{' and '.join(one.driver for one in merged)} are one car"


def _result_of(imported: ResultImported, sheet: Timesheet) -> dict[str, Standing]:
    """Return the result by driver, with the file's own penalties and none of the stewards'."""
    written = transcript(
        sheet,
        b"",
        imported.terms,
        file_name=imported.file_name,
        title=imported.title,
        at=imported.at,
        source_head=b"",
        rules_version=imported.rules_version,
    )
    race = race_from(written)
    for rule in rulings_in(sheet, imported):
        race = evolve(race, *decide(race, rule))
    return {row.driver: row for row in standings(race)}


def _changes(old: Standing, new: Standing) -> Iterator[str]:
    if old.driver != new.driver:
        yield f"is named {new.driver}"
    if old.position != new.position:
        yield f"has place {new.position or 'none'} (not {old.position or 'none'})"
    if old.status != new.status:
        yield f"has the status {new.status} (not {old.status})"
    if old.laps != new.laps:
        yield f"has {new.laps} lap{'s' * (new.laps != 1)} (not {old.laps})"
    times = ("total", old.total_ms, new.total_ms), ("best lap", old.best_lap_ms, new.best_lap_ms)
    yield from (words for time in times for words in _retimed(*time))


def _first_retimed_lap(old: TimedCar, new: TimedCar) -> Iterator[str]:
    for number, (was, lap) in enumerate(zip(old.laps, new.laps, strict=False), start=1):
        if found := [
            *_retimed(f"lap {number}", was.lap_ms, lap.lap_ms),
            *_retimed(f"time after lap {number}", was.elapsed_ms, lap.elapsed_ms),
        ]:
            yield found[0]
            return


def _retimed(what: str, old_ms: int | None, new_ms: int | None) -> Iterator[str]:
    if old_ms and old_ms != new_ms:
        now = f"a {what} of {clock(new_ms)}" if new_ms else f"no {what}"
        yield f"has {now} (not {clock(old_ms)})"
