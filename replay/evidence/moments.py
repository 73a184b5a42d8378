"""Finds the moment to measure, for a protest or a report that gives only a lap or a rough time."""

from contextlib import suppress

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.recorded import Certainty, Finding
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import ProtestFiled
from racereferee.domain.stewarding.names import car_named
from racereferee.replay.frames.frames import Column, Frames, FrameSource

_EVERY_FRAMES = 3
_MOST_ROWS = 10_000
_MOVING_MPS = 3.0
_AWAY = ("hidden", "in_pits", "waiting", "finished", "retired")


def protester(race: Race, protest: ProtestFiled) -> int | None:
    """Return the car of whoever protested, if they drove another car in the race."""
    with suppress(BadInputError):
        if (car := car_named(race, protest.stamp.by)) != protest.against:
            return car
    return None


def incident_on_lap(race: Race, car: int, other: int | None, lap: int) -> Incident | None:
    """Return the worst incident on a car's lap between it and another, or any other."""

    def on_the_lap(one: Incident) -> bool:
        laps = race.cars[car].laps
        if one.noted.car == car or not (one.noted.frame and all(each.frame for each in laps)):
            return one.noted.lap == lap
        return 1 + sum(each.frame < one.noted.frame for each in laps) == lap

    between = [
        one
        for one in race.incidents
        if len(one.cars) > 1 and car in one.cars and other in (None, *one.cars) and on_the_lap(one)
    ]
    return max(between, key=_gravity, default=None)


def _gravity(one: Incident) -> tuple[bool, int]:
    harm = one.report.harm_ms if isinstance(one.report, Finding) else one.worst_amount
    return one.noted.kind is IncidentKind.CONTACT, harm


def closest_moment(
    source: FrameSource | None, race: Race, car: int, other: int | None, lap: int
) -> Incident:
    """Return, as an incident, when a car was closest on a lap to another, or to any other.

    Its frame is 0 if there is no such moment.
    """
    closest = source and _closest_on_lap(source, race, car, other, lap)
    frame, other = closest or (0, other)
    found = "No incident was found on that lap. This is the moment when the cars were closest."
    report = Finding(
        kind=IncidentKind.NOTED,
        car=car,
        other_car=other,
        lap=lap,
        detail=found if closest else "The data does not have both cars on the track on that lap.",
        certainty=Certainty.POSSIBLE,
    )
    return _at_frame(Incident.reported(0, report), frame)


def at_its_moment(source: FrameSource, race: Race, incident: Incident) -> Incident:
    """Move a reported incident of two cars to when they were closest, unless it was measured."""
    noted, report = incident.noted, incident.report
    if noted.other_car is None or noted.frame >= source.frame_count:
        return incident
    closest, measured = None, isinstance(report, Finding) and report.timed_by_positions
    if not noted.frame and noted.lap:
        closest = _closest_on_lap(source, race, noted.car, noted.other_car, noted.lap)
    elif noted.frame and noted.kind is IncidentKind.CONTACT and not measured:
        first, last = noted.frame - FRAMES_PER_SECOND, incident.last_frame + _EVERY_FRAMES
        closest = _closest(source, race, range(first, last), noted.car, noted.other_car)
    return _at_frame(incident, closest[0]) if closest else incident


def _at_frame(incident: Incident, frame: int) -> Incident:
    return attrs.evolve(incident, noted=attrs.evolve(incident.noted, frame=frame), last_frame=frame)


def _closest_on_lap(
    source: FrameSource, race: Race, car: int, other: int | None, lap: int
) -> tuple[int, int] | None:
    laps = race.cars[car].laps
    first = max((one.frame for one in laps[: lap - 1]), default=0)
    end = min((one.frame for one in laps[lap - 1 :] if one.frame), default=source.frame_count)
    return _closest(source, race, range(first, end), car, other, lap)


def _closest(
    source: FrameSource, race: Race, span: range, car: int, other: int | None, lap: int = 0
) -> tuple[int, int] | None:
    """Return the frame in which a car was closest to another on the track, and that other."""
    every = max(_EVERY_FRAMES, len(span) // _MOST_ROWS)
    wanted = range(max(span.start, 1), min(span.stop, source.frame_count), every)
    if not wanted:
        return None
    frames = source.sample(wanted, ("x_m", "y_m", "distance_m", "speed_mps", "laps", *_AWAY))
    there = ~np.logical_or.reduce([frames.flag(name) for name in _AWAY])
    moving = frames["speed_mps"] > _MOVING_MPS
    counted = there & there[:, [car]] & (moving | moving[:, [car]])
    if lap:
        counted &= frames["laps"][:, [car]] == lap - 1
    rivals = [one for one in range(len(race.cars)) if one != car and other in (None, one)]
    apart_m = np.where(counted, distances_m(frames, car), np.inf)[:, rivals].round(3)
    if not np.isfinite(apart_m).any():
        return None
    row, column = divmod(int(np.argmin(apart_m)), len(rivals))
    return wanted[row], rivals[column]


def gaps_m(frames: Frames, car: int) -> Column:
    """Return how far ahead of a car each body is on the road, whatever laps they are on."""
    gap_m, lap_m = frames["distance_m"] - frames["distance_m"][:, [car]], frames.road.length_m
    return np.asarray((gap_m + lap_m / 2) % lap_m - lap_m / 2 if frames.road.closed else gap_m)


def distances_m(frames: Frames, car: int) -> Column:
    """Return how far each body is from a car. One on another stretch of road is far away."""
    east_m, north_m = (frames[name] - frames[name][:, [car]] for name in ("x_m", "y_m"))
    straight_m = np.sqrt(east_m * east_m + north_m * north_m)
    return np.asarray(np.maximum(straight_m, abs(gaps_m(frames, car)) / 3))
