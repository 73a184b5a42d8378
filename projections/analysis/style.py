"""A driver's style: measured over their race, and named by the first rule that fits."""

from collections.abc import Sequence
from enum import StrEnum

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.state import Race
from racereferee.projections.analysis.road_order import Overtake
from racereferee.projections.analysis.telemetry import race_time_ms
from racereferee.replay.frames.frames import Column, Frames

_NEEDED = ("progress_m", "speed_mps", "slip_deg", "wake", "tyre_use")
_MISHAPS = (IncidentKind.CONTACT, IncidentKind.WALL_HIT, IncidentKind.TRACK_LIMITS)
_TOW_WAKE = 0.3
_TOW_LASTS_FRAMES = 4 * FRAMES_PER_SECOND
_DRIFT_DEG, _DRIFT_MPS = 12, 8
_AT_THE_LIMIT = 0.7
_PRESSED_WITHIN_S = 1.0


class Style(StrEnum):
    AGGRESSIVE = "Aggressive"
    DEFENSIVE = "Defensive"
    DRAFTER = "Drafter"
    RECKLESS = "Reckless"
    CONSERVATIVE = "Conservative"
    SLIPSTREAM_MASTER = "SlipstreamMaster"
    DRIFT_SPECIALIST = "DriftSpecialist"


@attrs.frozen(kw_only=True)
class Conduct:
    """How a car was driven. A share is of the time that it was racing."""

    mishaps: int = 0
    minutes: float = 0
    drift_share: float = 0
    tow_share: float = 0
    limit_share: float = 0
    pressed_share: float = 0
    overtakes: int = 0
    towed_overtakes: int = 0
    overtaken: int = 0


def style_of(did: Conduct) -> tuple[Style, str]:
    """Name a style, and give the figures that decided it."""
    if did.mishaps >= max(3, 2 * did.minutes):
        return Style.RECKLESS, f"{did.mishaps} contacts or excursions in {did.minutes:.1f} min"
    if did.drift_share >= 0.1:
        return Style.DRIFT_SPECIALIST, f"sideways for {did.drift_share:.0%} of the race"
    if did.towed_overtakes >= max(2, did.minutes / 2, did.overtaken + 1):
        towed = f"{did.towed_overtakes} of {did.overtakes} overtakes came out of a slipstream"
        return Style.SLIPSTREAM_MASTER, towed
    if did.tow_share >= 0.4:
        return Style.DRAFTER, f"in a slipstream for {did.tow_share:.0%} of the race"
    if did.pressed_share >= 0.5 and did.overtaken <= did.overtakes:
        pressed = f"a rival within a second for {did.pressed_share:.0%} of the race"
        return Style.DEFENSIVE, f"held on with {pressed}"
    hard = f"using over {_AT_THE_LIMIT:.0%} of the grip for {did.limit_share:.0%} of the race"
    if did.limit_share >= 0.2:
        return Style.AGGRESSIVE, hard
    return Style.CONSERVATIVE, f"with grip to spare for {1 - did.limit_share:.0%} of the race"


def conduct_of(
    race: Race, frames: Frames, overtakes: Sequence[Overtake], car: int
) -> Conduct | None:
    """Measure how a car was driven, or return None if the Frames lack the channels for that."""
    if frames.missing(_NEEDED):
        return None
    own = {name: frames[name][:, car] for name in _NEEDED}
    out = frames.flag("finished")[:, car] | frames.flag("retired")[:, car]
    racing = (race_time_ms(frames, car) > 0) & ~out

    def share(when: Column) -> float:
        return round(float((when & racing).sum() / max(racing.sum(), 1)), 3)

    def towed(frame: int) -> bool:
        first = max(frame - _TOW_LASTS_FRAMES, 0) // frames.every
        return bool((own["wake"][first : frame // frames.every + 1] >= _TOW_WAKE).any())

    entries = len(race.cars)
    ahead_m = own["progress_m"][:, None] - frames["progress_m"][:, :entries]
    reach_m = frames["speed_mps"][:, :entries] * _PRESSED_WITHIN_S
    passes = [one.frame for one in overtakes if one.car == car]
    return Conduct(
        mishaps=sum(one.noted.kind in _MISHAPS and car in one.cars for one in race.incidents),
        minutes=round(int(racing.sum()) * frames.every / FRAMES_PER_SECOND / 60, 2),
        drift_share=share(
            (np.abs(own["slip_deg"]) >= _DRIFT_DEG) & (own["speed_mps"] >= _DRIFT_MPS)
        ),
        tow_share=share(own["wake"] >= _TOW_WAKE),
        limit_share=share(own["tyre_use"] >= _AT_THE_LIMIT),
        pressed_share=share(((ahead_m > 0) & (ahead_m < reach_m)).sum(axis=1) > 0),
        overtakes=len(passes),
        towed_overtakes=sum(map(towed, passes)),
        overtaken=sum(one.passed == car for one in overtakes),
    )
