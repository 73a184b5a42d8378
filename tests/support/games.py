"""Short scripted games: a mode with a few settings changed, a plain road, and simple drivers."""

import attrs

from racereferee import Inputs, Referee
from racereferee.catalogue.lookup import find_mode
from racereferee.domain.setup.track import Point, Track, TrackKind
from racereferee.replay.log.race_log import stored_log
from racereferee.replay.log.store import Store


def variant(mode_id, games=None, **rules):
    mode = find_mode(mode_id)
    changed_games = attrs.evolve(mode.ruleset.games, **(games or {}))
    return attrs.evolve(mode, ruleset=attrs.evolve(mode.ruleset, games=changed_games, **rules))


def straight(length_m=400.0, half_width_m=8.0, kind=TrackKind.STAGE, **features):
    ends = (Point(x_m, 0.0, half_width_m, half_width_m) for x_m in (0.0, length_m))
    return Track(id="straight", kind=kind, points=tuple(ends), **features)


def parked(view):
    return Inputs(brake=1.0)


def cruising(speed_mps, after_s=0.0, **buttons):
    """Holds a speed along the lane that it starts in."""
    lane = []

    def drive(view):
        lane.append(view.offset_m) if not lane else None
        if view.time_s < after_s:
            return Inputs(brake=1.0)
        aim = view.road_ahead(8 + 0.4 * view.speed_mps)
        short_mps = speed_mps - view.speed_mps
        return Inputs(
            steer=bounded(4 * (aim.right_m + lane[0]) / max(aim.ahead_m, 1), -1),
            throttle=bounded(2 * short_mps + 0.1),
            brake=bounded(-short_mps - 0.3),
            **buttons,
        )

    return drive


def pressing(driver, when):
    """The same driver, tapping the action button whenever `when(view)`."""
    return lambda view: attrs.evolve(driver(view), action=when(view) and view.frame % 2 == 0)


def bounded(value, lowest=0):
    return max(lowest, min(1, value))


class Played:
    """A recorded race, read through the facade."""

    def __init__(self, folder, mode, **options):
        self.referee = Referee(folder / "referee.db")
        self.race = self.referee.run(mode=mode, **options).race
        self.rows = self.referee.results(self.race).rows
        self.events = self.referee.events(self.race)

    @property
    def log(self):
        return stored_log(Store(self.referee.store), self.race)

    @property
    def scores(self):
        return [(row.driver, row.score) for row in self.rows]

    def of_type(self, name):
        return [event for event in self.events if event["type"] == name]

    def feats(self, kind):
        return [event for event in self.of_type("FeatDone") if event["feat"] == kind]

    def retirements(self, reason):
        return [e["driver"] for e in self.of_type("CarRetired") if e["reason"] == reason]
