"""Makes up the roster and the result files of a two-class endurance season."""

import random
from collections.abc import Iterator
from typing import NamedTuple

_TEAMS = (
    *("Apex Owls", "Basalt", "Comet Works", "Driftwood", "Ember GT", "Fjord Racing"),
    *("Gannet", "Hairpin Club", "Iron Kite", "Juniper", "Kestrel Corse", "Lantern"),
)
_DRIVERS = (
    *("Ada Brandt", "Bruno Sá", "Chloé Marchal", "Dev Raman", "Elif Şahin", "Finn Calloway"),
    *("Greta Öberg", "Hugo Ferrán", "Imani Okoro", "Jonas Weil", "Kaito Mori", "Lena Vogt"),
    *("Mateo Ruiz", "Nadia Haddad", "Oskar Wójcik", "Priya Nair", "Quinn Avery", "Rosa Conti"),
    *("Sven Aalto", "Tess Moreau", "Umar Farouk", "Vera Novák", "Wen Zhao", "Yara Costa"),
)
_LAPS, _CONTACTS, _PRO_CARS = 40, 4, 7
_RETIREMENT_CHANCE = 0.06
_PIT_STOP_S = 45


class _Car(NamedTuple):
    number: int
    crew: tuple[str, ...]
    team: str
    car_class: str
    pace_s: float


_FIELD = [
    _Car(
        at + 2, _DRIVERS[2 * at : 2 * at + 2], team, "Pro" if at < _PRO_CARS else "Am", 92 + at / 8
    )
    for at, team in enumerate(_TEAMS)
]


def roster() -> Iterator[str]:
    yield "number,driver,team,class"
    for car in _FIELD:
        yield from (f"{car.number},{name},{car.team},{car.car_class}" for name in car.crew)


def qualifying(rng: random.Random) -> Iterator[str]:
    yield "number,driver,class,lap,time"
    for car in _FIELD:
        for lap in range(1, 7):
            yield f"{car.number},{car.crew[lap > 3]},{car.car_class},{lap},{_lap_s(car, rng)}"


def race(circuit: str, rng: random.Random) -> Iterator[str]:
    """Yield a result in rFactor 2's format, which has contacts and driver swaps."""
    yield f"<rFactorXML><RaceResults><TrackCourse>{circuit}</TrackCourse><Race><Stream>"
    for at_s in sorted(rng.sample(range(10, _LAPS * 85, 10), _CONTACTS)):
        at = rng.randrange(len(_FIELD) - 1)
        one, other = (f"{car.crew[0]}({car.number})" for car in _FIELD[at : at + 2])
        contact = f"reported contact ({rng.random():.2f}) with another vehicle"
        yield f'<Incident et="{at_s}">{one} {contact} {other}</Incident>'
    yield "</Stream>"
    for car in _FIELD:
        yield from _driver(car, rng)
    yield "</Race></RaceResults></rFactorXML>"


def _driver(car: _Car, rng: random.Random) -> Iterator[str]:
    retires = rng.random() < _RETIREMENT_CHANCE
    laps, swap_lap = _LAPS - retires * rng.randrange(1, 4), _LAPS // 2 + rng.randrange(-3, 4)
    first, second = rng.sample(car.crew, 2)
    yield f"<Driver><Name>{second}</Name><CarNumber>{car.number}</CarNumber>"
    yield f"<TeamName>{car.team}</TeamName><CarClass>{car.car_class}</CarClass>"
    yield f'<Swap startLap="1" endLap="{swap_lap}">{first}</Swap>'
    yield f'<Swap startLap="{swap_lap + 1}" endLap="{laps}">{second}</Swap>'
    elapsed_s, form_s = 0.0, rng.uniform(0, 0.6)
    for lap in range(1, laps + 1):
        lap_s = round(_lap_s(car, rng) + form_s + _PIT_STOP_S * (lap == swap_lap), 3)
        pit = ' pit="1"' * (lap == swap_lap)
        yield f'<Lap num="{lap}" et="{1 + elapsed_s:.3f}"{pit}>{lap_s}</Lap>'
        elapsed_s += lap_s
    yield "" if retires else f"<FinishTime>{elapsed_s:.3f}</FinishTime>"
    yield f"<FinishStatus>{'DNF' if retires else 'Finished Normally'}</FinishStatus></Driver>"


def _lap_s(car: _Car, rng: random.Random) -> float:
    return round(car.pace_s + rng.expovariate(1.2), 3)
