"""Warnings about a ruleset or mode: settings that are valid, but are probably mistakes."""

from collections.abc import Iterator

import attrs

from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.ruleset import Network, Ranking, Ruleset
from racereferee.domain.validation import Fault, under

_QUICK_LAP_S = 20


def ruleset_warnings(ruleset: Ruleset) -> Iterator[Fault]:
    if ruleset.time_limit_s < (ruleset.duration_s or ruleset.laps * _QUICK_LAP_S):
        yield Fault("time_limit_s", "stops the race before its laps or duration_s can be run")
    last_s = ruleset.duration_s or ruleset.time_limit_s
    for number, change in enumerate(ruleset.weather_changes, start=1):
        if change.at_s >= last_s:
            yield Fault(f"weather_changes[{number}].at_s", "is after the race's time is up")
    if ruleset.laps and ruleset.pit.mandatory_stops >= ruleset.laps:
        yield Fault("pit.mandatory_stops", f"cannot all be made in {ruleset.laps} laps")
    for number, step in enumerate(ruleset.pit.steps, start=1):
        if step.window_ms >= step.base_ms:
            yield Fault(f"pit.steps[{number}].window_ms", "covers the step, so any press is a hit")
    if ruleset.bump_drafting and not ruleset.contact:
        yield Fault("bump_drafting", "does nothing, because contact is off")
    if ruleset.network is Network.ASYNC_GHOST and ruleset.contact and not ruleset.start_interval_s:
        yield Fault("contact", "is on, but ghost runs are driven apart and cannot touch")
    if ruleset.ranking is not Ranking.CASUAL:
        caps = attrs.asdict(ruleset.ranked_assist_caps)
        for name, strength in attrs.asdict(ruleset.assists).items():
            if strength > caps[name]:
                yield Fault(f"assists.{name}", f"is cut to its ranked cap, {caps[name]:g}")


def mode_warnings(mode: Mode) -> Iterator[Fault]:
    return under("ruleset", ruleset_warnings(mode.ruleset))
