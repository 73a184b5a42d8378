"""The rules that the simulation runs under. A race records its ruleset by value."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

import attrs

from racereferee.domain.setup.games import Games
from racereferee.domain.setup.handling import (
    ARCADE_DIAL,
    RANKED_ASSIST_CAPS,
    SIMULATION_DIAL,
    TOP_TIER_ASSIST_CAPS,
    Assists,
    CornerTraction,
    OffPavement,
    Profile,
    WrongWay,
)
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.validation import Fault, counted, within

MAX_LAPS = 10_000
MAX_RACE_S = 30 * 3600
MAX_PIT_STEPS = 8
MAX_WEATHER_CHANGES = 64


class Network(StrEnum):
    CLIENT_SERVER = "ClientServerAuthoritative"
    ASYNC_GHOST = "AsyncGhost"


class Ranking(StrEnum):
    CASUAL = "casual"
    RANKED = "ranked"
    TOP_TIER = "top-tier"


class Sky(StrEnum):
    CLEAR = "clear"
    RAIN = "rain"
    SNOW = "snow"
    ICE = "ice"


class Start(StrEnum):
    GRID = "grid"
    """Two staggered columns, pole first."""
    ABREAST = "abreast"
    """Side by side on the line, as many to a row as fit."""
    SAME_SPOT = "same-spot"
    """Everyone from the line, for cars that cannot touch or that start in turn."""


@attrs.frozen(kw_only=True)
class Weather:
    sky: Sky = Sky.CLEAR
    intensity: float = within(0, 1, 0.5)
    wetness: float = within(0, 1, 0.0)
    """How wet the road is with no rain falling."""


@attrs.frozen(kw_only=True)
class WeatherChange(Weather):
    at_s: int = within(1, MAX_RACE_S)


@attrs.frozen(kw_only=True)
class PitStep:
    """One job in a stop. A hit takes `base_ms`; its window opens at a seeded moment inside that."""

    name: str
    base_ms: int = within(200, 60_000)
    window_ms: int = within(50, 60_000, 250)


@attrs.frozen(kw_only=True)
class PitRules:
    speed_limit_kmh: float = within(20, 200, 80.0)
    steps: tuple[PitStep, ...] = counted(
        1,
        MAX_PIT_STEPS,
        (
            PitStep(name="jack up", base_ms=800),
            PitStep(name="tyres", base_ms=2000),
            PitStep(name="release", base_ms=800),
        ),
    )
    miss_scale: float = within(1, 10, 2.0)
    mechanic_cut: float = within(0, 0.9, 0.30)
    specialist_cut: float = within(0, 0.9, 0.10)
    mandatory_stops: int = within(0, 100, 0)
    stop_go_s: float = within(1, 120, 10.0)


@attrs.frozen(kw_only=True, cache_hash=True)
class Ruleset:
    network: Network = Network.CLIENT_SERVER
    ranking: Ranking = Ranking.CASUAL
    laps: int = within(0, MAX_LAPS, 3)
    """0 leaves the end to `duration_s`. A stage is one lap."""
    duration_s: int = within(0, MAX_RACE_S, 0)
    """Once this has passed, the leader's lap is the last. 0 leaves the end to `laps`."""
    time_limit_s: int = within(1, MAX_RACE_S, MAX_RACE_S)
    """The race stops here, wherever the cars are."""
    flag_ends_race: bool = True
    """Whether the winner's finish ends everyone's race at the line, or each drives all laps."""
    finish_window_s: int = within(1, 7200, 300)
    """Time left to the others once the first car has finished."""
    stalled_after_s: int = within(0, 3600, 60)
    """A car that gets no further for this long retires. 0 lets it stay."""
    countdown_s: int = within(1, 30, 3)
    start: Start = Start.GRID
    start_interval_s: int = within(0, 600, 0)
    held_until_start: bool = False
    """Whether cars are held in place, so that nobody can jump the start."""
    contact: bool = True
    bump_drafting: bool = False
    cosmetic_damage: bool = False
    tyre_wear_scale: float = within(0, 100, 1.0)
    dial: int = within(ARCADE_DIAL, SIMULATION_DIAL, 78)
    profile: Profile | None = None
    """Overrides each vehicle's own profile."""
    assists: Assists = Assists()
    """The assists of an entry that chooses none."""
    ranked_assist_caps: Assists = RANKED_ASSIST_CAPS
    top_tier_assist_caps: Assists = TOP_TIER_ASSIST_CAPS
    weather: Weather = Weather()
    weather_changes: tuple[WeatherChange, ...] = counted(0, MAX_WEATHER_CHANGES, ())
    corner_traction: CornerTraction = CornerTraction()
    off_pavement: OffPavement = OffPavement()
    wrong_way: WrongWay = WrongWay()
    pit: PitRules = PitRules()
    games: Games = Games()
    regulations: Regulations = Regulations()

    def conflicts(self) -> Iterator[Fault]:
        if not self.laps and not self.duration_s:
            yield Fault("laps", "a race needs laps or a duration_s")
        if self.games.pursuit and not self.duration_s:
            yield Fault("duration_s", "a pursuit has no laps, so it needs a duration")
        if self.start is Start.SAME_SPOT and self.contact and not self.start_interval_s:
            yield Fault("start", "cars on the same spot need a start_interval_s, or no contact")
        if self.weather_changes and self.ranking is not Ranking.CASUAL:
            yield Fault("weather_changes", "a ranked race locks its weather at the start")
        if self.weather_changes and self.dial < SIMULATION_DIAL / 2:
            yield Fault("weather_changes", "need a simulation ruleset, with a dial of 50 or more")
        if not all(one.at_s < next_.at_s for one, next_ in pairwise(self.weather_changes)):
            yield Fault("weather_changes", "must be in order of time")
