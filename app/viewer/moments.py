"""What the timeline marks and the captions announce."""

from collections.abc import Iterator, Sequence
from typing import Any

from racereferee.domain.observations import Feat, OrderKind
from racereferee.domain.race import events
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import ProtestFiled
from racereferee.projections.analysis.lap_order import frame_at
from racereferee.viewer.presentation import Presentation

Data = dict[str, Any]

_FEATS = {
    Feat.PERFECT_LAUNCH: "{who}: perfect launch, {points} ms",
    Feat.BOGGED_LAUNCH: "{who} bogs down",
    Feat.DRIFT_CHAIN: "{who} banks {points:,}",
    Feat.STUNT_COMBO: "{who} lands {points:,}",
    Feat.CHAIN_LOST: "{who} loses {points:,}",
    Feat.ESCAPE: "{who} escapes",
    Feat.BUST: "{who} busts {other}",
    Feat.HIT: "{who} hits {other}",
    Feat.TAKEDOWN: "{who} incapacitates {other}",
    Feat.POWER_PLAY: "{who} sets off a hazard",
    Feat.WRECKED: "{who} is wrecked",
    Feat.GOAL: "{who} scores",
    Feat.OWN_GOAL: "{who} scores an own goal",
    Feat.CRASH_DAMAGE: "{who} does {points:,} of damage",
}


def moments_of(presentation: Presentation) -> list[Data]:
    """List a race's moments in frame order. One with no frame cannot be placed, and comes last."""
    race = presentation.race
    found = [
        *(_incident(presentation, incident) for incident in race.incidents),
        *_overtakes(presentation),
        *(
            _pit_laps(presentation)
            if not race.level.can_replay
            else moments_in(race, presentation.recorded)
        ),
        *_rulings(presentation),
    ]
    for moment in found:
        if moment["frame"] is not None and moment["frame"] >= presentation.frame_count:
            moment["frame"] = None
    return sorted(found, key=lambda one: (one["frame"] is None, one["frame"]))


def _moment(kind: str, frame: int | None, text: str, cars: Sequence[int], **more: object) -> Data:
    return {"kind": kind, "frame": frame, "text": text, "cars": list(cars), **more}


def _frame_of(presentation: Presentation, incident: Incident) -> int | None:
    if incident.report is None:
        return incident.noted.frame
    elapsed_ms = incident.report.elapsed_ms
    return frame_at(elapsed_ms) if elapsed_ms is not None and presentation.crossings else None


def _incident(presentation: Presentation, incident: Incident) -> Data:
    noted = incident.noted
    names = " and ".join(presentation.race.cars[car].driver for car in incident.cars)
    text = f"{noted.kind.replace('_', ' ').capitalize()}: {names}"
    facts = {"incident": noted.incident, "lap": noted.lap or None, "detail": incident.detail}
    frame = _frame_of(presentation, incident)
    return _moment("incident", frame, text, incident.cars, what=noted.kind, **facts)


def _overtakes(presentation: Presentation) -> Iterator[Data]:
    cars = presentation.race.cars
    for frame, car, passed, position in presentation.overtakes:
        text = f"{cars[car].driver} passes {cars[passed].driver} for P{position}"
        yield _moment("overtake", frame, text, (car, passed))


def moments_in(race: Race, recorded: Sequence[events.Event]) -> Iterator[Data]:
    names = [car.driver for car in race.cars]
    for event in recorded:
        match event:
            case events.PitStopMade(frame, car):
                text = f"{names[car]} stops for {event.stood_ms / 1000:.1f} s"
                yield _moment("pit", frame, text + ", a perfect stop" * event.perfect, [car])
            case events.CarRetired(frame, car):
                text = f"{names[car]} is out: {event.reason.replace('_', ' ')}"
                yield _moment("out", frame, text, [car])
            case events.FeatDone(frame, car) if event.feat in _FEATS:
                others = [] if event.other_car is None else [event.other_car]
                other = names[others[0]] if others else "a rival"
                text = _FEATS[event.feat].format(who=names[car], other=other, points=event.points)
                yield _moment("feat", frame, text, [car, *others], what=event.feat.name.lower())
            case events.OrderGiven(frame, OrderKind.RED_FLAG):
                yield _moment("ruling", frame, "Red flag", [])


def _pit_laps(presentation: Presentation) -> Iterator[Data]:
    for elapsed_ms, index, lap, *_ in presentation.crossings:
        car = presentation.race.cars[index]
        if car.laps[lap - 1].pit_lane:
            yield _moment("pit", frame_at(elapsed_ms), f"{car.driver} pits on lap {lap}", [index])


def _rulings(presentation: Presentation) -> Iterator[Data]:
    """Place each ruling. One made afterwards goes at its incident or lap, or else at the flag."""
    race = presentation.race
    for ruling in race.casebook.rulings:
        frame, case = ruling.frame, race.casebook.cases.get(ruling.case)
        if frame is None and ruling.incident:
            frame = _frame_of(presentation, race.incidents[ruling.incident - 1])
        if frame is None and isinstance(case, ProtestFiled) and case.lap:
            laps = race.cars[case.against].laps[case.lap - 1 : case.lap]
            frame = next((lap.frame or frame_at(lap.elapsed_ms) or None for lap in laps), None)
        sanctions = [one.sanction for one in race.casebook.penalties_named(ruling.id)]
        cars = [one.car for one in sanctions if one.car is not None]
        what = ", ".join(map(str, sanctions)) or ruling.finding.replace("_", " ")
        who = "".join(f"{race.cars[car].driver}: " for car in cars[:1])
        later = f" (see {ruling.replaced_by}, on appeal)" if ruling.replaced_by else ""
        yield _moment(
            "ruling",
            presentation.frame_count - 1 if frame is None else frame,
            f"{ruling.id}, {who}{what}{later}",
            cars,
            incident=ruling.incident,
        )
