"""Paper races that have reached the stewards."""

import attrs

from racereferee.domain.decisions.race import Enter, MoveTo
from racereferee.domain.observations import Retirement, Seen
from racereferee.domain.penalties import PenaltyKind, Sanction
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.scoring.classification import standings
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.stewarding.commands import Rule
from tests.support.paper_race import CLOSE_TAPE, NOON, PaperRace, entry, registration, seen

KIM = Stamp("Kim", "because", NOON)


def under(regulations=None, mode=CIRCUIT, **rules):
    ruleset = attrs.evolve(mode.ruleset, regulations=regulations or Regulations(), **rules)
    return attrs.evolve(mode, ruleset=ruleset)


def evenly(laps, total_s):
    """Lap times in milliseconds."""
    each, rest = divmod(round(total_s * 1000), laps)
    return [each] * (laps - 1) + [each + rest]


def raced(laps_ms, mode=CIRCUIT, retired="", during=(), classes=None):
    """`laps_ms` has each driver's lap times. `during` happens before the cars stop."""
    entries = [
        Enter(attrs.evolve(entry(name, number), car_class=(classes or {}).get(name, "")))
        for number, name in enumerate(laps_ms, start=1)
    ]
    moves = MoveTo(Phase.STAGING, NOON), MoveTo(Phase.COUNTDOWN, NOON)
    paper = PaperRace(registration(mode), *entries, *moves, seen(Seen.RACE_STARTED))
    for car, times in enumerate(laps_ms.values()):
        for lap, lap_ms in enumerate(times, start=1):
            end_ms = sum(times[:lap])
            paper.do(
                seen(Seen.LAP, end_ms * 60 // 1000, car, lap=lap, time_ms=end_ms, amount=lap_ms)
            )
    paper.do(*during)
    for car, name in enumerate(laps_ms):
        ending = Seen.CAR_RETIRED if name in retired else Seen.CAR_FINISHED
        paper.do(seen(ending, car=car, detail=Retirement.STALLED))
    paper.do(seen(Seen.FINAL_LAP), seen(Seen.RACE_FINISHED), CLOSE_TAPE)
    paper.do(MoveTo(Phase.OFFICIATING, NOON))
    return paper


def give(car, kind, amount=0, stamp=KIM, **rest):
    return Rule(stamp, (Sanction(car, PenaltyKind(kind), amount),), **rest)


def result(paper, *fields):
    """Each row's driver, or its `fields`."""
    rows = standings(paper.race)
    if not fields:
        return "".join(row.driver for row in rows)
    return [tuple(getattr(row, name) for name in fields) for row in rows]
