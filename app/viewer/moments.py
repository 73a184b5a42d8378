"""What the timeline marks and the captions announce."""

from collections.abc import Iterator, Sequence
from typing import Any

from racereferee.domain import race_events as events
from racereferee.domain.incidents import Incident
from racereferee.domain.observations import Feat, OrderKind
from racereferee.domain.race import Race
from racereferee.domain.steward_events import ProtestFiled
from racereferee.projections.lap_order import frame_at
from racereferee.viewer.broadcast import Broadcast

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


def moments_of(broadcast: Broadcast) -> list[Data]:
    """In frame order. One with no frame cannot be placed, and comes last."""
    race = broadcast.race
    found = [
        *(_incident(broadcast, incident) for incident in race.incidents),
        *_overtakes(broadcast),
        *(moments_in(race, broadcast.recorded) if broadcast.driven else _pit_laps(broadcast)),
        *_rulings(broadcast),
    ]
    for moment in found:
        if moment["frame"] is not None and moment["frame"] >= broadcast.frames:
            moment["frame"] = None
    return sorted(found, key=lambda one: (one["frame"] is None, one["frame"]))


def _moment(kind: str, frame: int | None, text: str, cars: Sequence[int], **more: object) -> Data:
    return {"kind": kind, "frame": frame, "text": text, "cars": list(cars), **more}


def _frame_of(broadcast: Broadcast, incident: Incident) -> int | None:
    if incident.report is None:
        return incident.noted.frame
    elapsed_ms = incident.report.elapsed_ms
    return frame_at(elapsed_ms) if elapsed_ms is not None and broadcast.crossings else None


def _incident(broadcast: Broadcast, incident: Incident) -> Data:
    noted = incident.noted
    names = " and ".join(broadcast.race.cars[car].driver for car in incident.cars)
    text = f"{noted.kind.replace('_', ' ').capitalize()}: {names}"
    facts = {"incident": noted.incident, "lap": noted.lap or None, "detail": incident.detail}
    frame = _frame_of(broadcast, incident)
    return _moment("incident", frame, text, incident.cars, what=noted.kind, **facts)


def _overtakes(broadcast: Broadcast) -> Iterator[Data]:
    cars = broadcast.race.cars
    for frame, car, passed, position in broadcast.overtakes:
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


def _pit_laps(broadcast: Broadcast) -> Iterator[Data]:
    for elapsed_ms, index, lap, *_ in broadcast.crossings:
        car = broadcast.race.cars[index]
        if car.laps[lap - 1].pit_lane:
            yield _moment("pit", frame_at(elapsed_ms), f"{car.driver} pits on lap {lap}", [index])


def _rulings(broadcast: Broadcast) -> Iterator[Data]:
    """One made afterwards is placed at its incident or its lap, or else at the flag."""
    race = broadcast.race
    for ruling in race.docket.rulings:
        frame, case = ruling.frame, race.docket.cases.get(ruling.case)
        if frame is None and ruling.incident:
            frame = _frame_of(broadcast, race.incidents[ruling.incident - 1])
        if frame is None and isinstance(case, ProtestFiled) and case.lap:
            laps = race.cars[case.against].laps[case.lap - 1 : case.lap]
            frame = next((lap.frame or frame_at(lap.elapsed_ms) or None for lap in laps), None)
        sanctions = [one.sanction for one in race.docket.penalties_named(ruling.id)]
        cars = [one.car for one in sanctions if one.car is not None]
        what = ", ".join(map(str, sanctions)) or ruling.finding.replace("_", " ")
        who = "".join(f"{race.cars[car].driver}: " for car in cars[:1])
        later = f" (see {ruling.replaced_by}, on appeal)" if ruling.replaced_by else ""
        yield _moment(
            "ruling",
            broadcast.frames - 1 if frame is None else frame,
            f"{ruling.id}, {who}{what}{later}",
            cars,
            incident=ruling.incident,
        )
