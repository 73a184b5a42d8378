"""Finds the last rows of a lap table that are no laps of the race: part-laps and cool-down laps.

Each function returns the cars without those laps, and warnings.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import median, median_high

import attrs

from racereferee.domain.race.state import Status
from racereferee.domain.race.timesheet import TimedCar
from racereferee.files.timing.sheets import flag_ms

_SHORTEST_IF_STOPPED = 0.95
"""Of the class's best lap. A whole lap that ends in the pit lane can be a little quicker."""
_SHORTEST_OTHERWISE = 0.6
_COOLING = 1.15
"""A cool-down lap takes at least this many of the car's usual laps."""


def without_part_laps(
    cars: Sequence[TimedCar], statuses: Sequence[Status]
) -> tuple[list[TimedCar], list[str]]:
    """Leave out each last lap that is too quick to be whole. It ends where the car stopped."""
    flag_at_ms = flag_ms(cars)
    stopped = [
        _end_ms(car) < flag_at_ms if status is Status.RUNNING else status is not Status.FINISHED
        for car, status in zip(cars, statuses, strict=True)
    ]
    best_ms = _best_whole_laps_ms(cars, stopped)
    parts, doubtful = [], []
    for at, car in enumerate(cars):
        if not car.laps or statuses[at] is Status.FINISHED or not best_ms[car.car_class]:
            continue
        share = _last_ms(car) / best_ms[car.car_class]
        if share < (_SHORTEST_IF_STOPPED if stopped[at] else _SHORTEST_OTHERWISE):
            parts.append(at)
        elif share < 1 and stopped[at]:
            doubtful.append(at)
    return _without_last_laps(cars, parts), [
        *_warning("a last lap that is too quick to be a whole one does not count", cars, parts),
        *_warning("a stopped car's last lap is the fastest; see if it is whole", cars, doubtful),
    ]


def without_cool_down_laps(
    cars: Sequence[TimedCar], statuses: Sequence[Status]
) -> tuple[list[TimedCar], list[str]]:
    """Leave out a slow extra lap of a few cars, if it makes the others stop a lap from the end."""
    most, flag_at_ms = max((len(car.laps) for car in cars), default=0), flag_ms(cars)
    ahead = [at for at, car in enumerate(cars) if len(car.laps) == most]
    if most < 2:
        return list(cars), []
    stranded = sum(
        len(car.laps) == most - 1 and _end_ms(car) < flag_at_ms
        for car, status in zip(cars, statuses, strict=True)
        if status in (Status.RUNNING, Status.FINISHED)
    )
    slow = all(_last_ms(cars[at]) >= _COOLING * _usual_ms(cars[at]) for at in ahead)
    said_to_count = any(statuses[at] is Status.FINISHED for at in ahead)
    if slow and stranded >= len(ahead) and not said_to_count:
        words = "a slow lap more than the others is a cool-down lap, unless the status is finished"
        return _without_last_laps(cars, ahead), _warning(words, cars, ahead)
    if (slow and stranded) or stranded > len(ahead):
        words = "these have a lap more than the others; if it is a cool-down lap, remove its row"
        return list(cars), _warning(words, cars, ahead)
    winner = min(ahead, key=lambda at: _end_ms(cars[at]))
    a_lap_sooner = _without_last_laps(cars, ahead)
    if slow and flag_ms(a_lap_sooner) < _end_ms(a_lap_sooner[winner]):
        words = "the lead changed on a slow last lap; if it is a cool-down lap, remove its rows"
        return list(cars), _warning(words, cars, ahead)
    return list(cars), []


def _best_whole_laps_ms(cars: Sequence[TimedCar], stopped: Sequence[bool]) -> dict[str, int]:
    """Return each class's best lap that is surely whole. With no flying lap, it has the field's."""
    whole: dict[str, list[int]] = defaultdict(list)
    last = defaultdict(list)
    for car, has_stopped in zip(cars, stopped, strict=True):
        whole[car.car_class] += [lap.lap_ms or 0 for lap in car.laps[:-1]]
        if car.laps and not has_stopped:
            last[car.car_class].append(_last_ms(car))
    for name, times_ms in last.items():
        whole[name].append(median_high(times_ms))
    field_ms = min((min(times_ms) for times_ms in whole.values() if times_ms), default=0)
    flying = {car.car_class for car in cars if len(car.laps) > 2}
    return {name: min(own) if name in flying else field_ms for name, own in whole.items()}


def _last_ms(car: TimedCar) -> int:
    return car.laps[-1].lap_ms or 0


def _end_ms(car: TimedCar) -> int:
    return (car.laps[-1].elapsed_ms or 0) if car.laps else 0


def _usual_ms(car: TimedCar) -> float:
    return median(lap.lap_ms or 0 for lap in car.laps[:-1])


def _without_last_laps(cars: Sequence[TimedCar], which: Collection[int]) -> list[TimedCar]:
    return [
        attrs.evolve(car, laps=car.laps[:-1]) if at in which else car for at, car in enumerate(cars)
    ]


def _warning(words: str, cars: Sequence[TimedCar], which: Sequence[int]) -> list[str]:
    return [f"{words}: {', '.join(cars[at].driver for at in which)}"] if which else []
