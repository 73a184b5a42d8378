"""The league demo: a made-up season, imported and stewarded through the public API."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from racereferee.referee import Referee
from racereferee.replay.log.location import folder_of

SEASON = "demo-cup"
_CIRCUITS = ("Alder Ring", "Bracken Park", "Cinder Hill", "Dunmere", "Ember Coast", "Fallow Vale")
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
_LAPS, _CONTACTS, _SEED = 18, 4, 24
_RETIREMENT_CHANCE = 0.06
_RULES = """\
drop_rounds = 1
keep_disqualifications = true

[points]
race = [25, 18, 15, 12, 10, 8, 6, 4, 2, 1]

[pole]
points = 1

[fastest_lap]
points = 1
within_top = 10

[licence]
qualifying_ban_at = 6
"""
_STEWARD, _APPEAL_JUDGE = "Sam Steward", "Jo Judge"


class _Car(NamedTuple):
    number: int
    driver: str
    team: str
    car_class: str
    pace_s: float


@attrs.frozen(kw_only=True)
class LeagueDemo:
    """What the league demo made."""

    store: str
    season: str
    races: list[str]
    story: list[str]
    open_protest: dict[str, str]
    """The race and id of a protest that is left for the user to decide."""
    standings: Mapping[str, Any]


def run_league_demo(referee: Referee) -> LeagueDemo:
    """Make up the result files of a season, import them, and settle some disputes."""
    folder, rng = folder_of(referee.store), random.Random(_SEED)
    field = [
        _Car(at + 2, driver, _TEAMS[at // 2], "Pro" if at < 14 else "Am", 92 + at * 0.09)
        for at, driver in enumerate(_DRIVERS)
    ]
    roster = ["number,driver,team,class", *(",".join(map(str, car[:4])) for car in field)]
    rules = _write_lines(folder / "season.toml", _RULES.splitlines())
    referee.seasons.new(SEASON, rules=rules, roster=_write_lines(folder / "roster.csv", roster))
    races = []
    for number, circuit in enumerate(_CIRCUITS, start=1):
        files = {
            "qualifying": (".csv", _qualifying(field, rng)),
            "race": (".xml", _race(field, circuit, rng)),
        }
        for session, (suffix, lines) in files.items():
            race = f"r{number}-{session}"
            file = _write_lines(folder / f"{race}{suffix}", list(lines))
            referee.import_file(file, race, session=session, title=f"{circuit} {session}")
            referee.seasons.add(SEASON, race, round_number=number, session=session)
            races.append(race)
    story = list(_disputes(referee, races))
    protest, against = _protest(referee, races[-1], incident=1)
    story.append(f"{races[-1]}: a protest against {against} is waiting for you.")
    return LeagueDemo(
        store=str(referee.store),
        season=SEASON,
        races=races,
        story=story,
        open_protest={"race": races[-1], "id": protest},
        standings=referee.seasons.standings(SEASON),
    )


def _disputes(referee: Referee, races: list[str]) -> Iterator[str]:
    protest, against = _protest(referee, "r1-race", incident=1)
    referee.stewards("r1-race").rule(protest, by=_STEWARD, reason="a racing incident")
    yield f"r1-race: a protest against {against} ended with no action."

    stewards = referee.stewards("r3-race")
    winner, second = (row.driver for row in referee.results("r3-race").rows[:2])
    video = ["https://video.example/r3?t=1480"]
    filed = stewards.protest(
        winner, lap=16, links=video, by=second, reason="passed me off the track"
    )
    ruled = stewards.rule(
        filed.id or "", {"time": 20_000}, by=_STEWARD, reason="a lasting advantage"
    )
    yield f"r3-race: 20 s for {winner} gave the win to {ruled.after[0].driver}."

    for race in races[:-1]:
        referee.stewards(race).finalize(by=_STEWARD, reason="the protest window has closed")
    appeal = stewards.appeal(ruled.id or "", by=winner, reason="I was forced wide")
    lifted = stewards.rule(
        appeal.id or "", by=_APPEAL_JUDGE, reason="the onboard shows no room left"
    )
    yield f"r3-race: an appeal lifted it, and {lifted.after[0].driver} has the win back."

    protest, against = _protest(referee, races[-1], incident=2)
    penalties = {"time": 10_000, "licence_points": 6}
    referee.stewards(races[-1]).rule(protest, penalties, by=_STEWARD, reason="caused a collision")
    yield f"{races[-1]}: {against} got 10 s and 6 licence points, which bring a qualifying ban."


def _protest(referee: Referee, race: str, incident: int) -> tuple[str, str]:
    """Protest an incident, and return the protest's id and the accused driver."""
    by, against = referee.incidents(race)[incident - 1]["drivers"]
    filed = referee.stewards(race).protest(
        against, incident=incident, by=by, reason="turned me round"
    )
    return filed.id or "", against


def _write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def _lap_s(car: _Car, rng: random.Random) -> float:
    return round(car.pace_s + rng.expovariate(1.2), 3)


def _qualifying(field: list[_Car], rng: random.Random) -> Iterator[str]:
    yield "number,driver,class,lap,time"
    for car in field:
        for lap in range(1, 4):
            yield f"{car.number},{car.driver},{car.car_class},{lap},{_lap_s(car, rng)}"


def _race(field: list[_Car], circuit: str, rng: random.Random) -> Iterator[str]:
    """Yield a result in rFactor 2's format, which has contacts with their times."""
    yield f"<rFactorXML><RaceResults><TrackCourse>{circuit}</TrackCourse><Race><Stream>"
    for at_s in sorted(rng.sample(range(10, _LAPS * 45, 10), _CONTACTS)):
        at = rng.randrange(len(field) - 1)
        one, other = (f"{car.driver}({car.number})" for car in field[at : at + 2])
        contact = f"reported contact ({rng.random():.2f}) with another vehicle"
        yield f'<Incident et="{at_s}">{one} {contact} {other}</Incident>'
    yield "</Stream>"
    for car in field:
        retires = rng.random() < _RETIREMENT_CHANCE
        laps = rng.randrange(_LAPS // 2, _LAPS) if retires else _LAPS
        yield f"<Driver><Name>{car.driver}</Name><CarNumber>{car.number}</CarNumber>"
        yield f"<TeamName>{car.team}</TeamName><CarClass>{car.car_class}</CarClass>"
        elapsed_s, form_s = 0.0, rng.uniform(0, 0.8)
        for lap in range(1, laps + 1):
            lap_s = round(_lap_s(car, rng) + form_s, 3)
            yield f'<Lap num="{lap}" et="{1 + elapsed_s:.3f}">{lap_s}</Lap>'
            elapsed_s += lap_s
        yield "" if retires else f"<FinishTime>{elapsed_s:.3f}</FinishTime>"
        yield f"<FinishStatus>{'DNF' if retires else 'Finished Normally'}</FinishStatus></Driver>"
    yield "</Race></RaceResults></rFactorXML>"
