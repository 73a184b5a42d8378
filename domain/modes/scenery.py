"""Adds the speed traps, pickups, hazards or ramps that a mode needs to a track without them.

The race records the finished track, so a replay never depends on this module.
"""

import math
from bisect import bisect_right
from itertools import accumulate, pairwise

import attrs

from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.track import Hazard, Pickup, Point, Ramp, Track, TrackKind

_STRAIGHTS = 4
_STRAIGHT_M = 200
_CLEAR_OF_THE_LINE_M = 60
_STEP_M = 10


def with_scenery(track: Track, mode: Mode) -> tuple[Track, list[str]]:
    """Return the track to race on, and notes that say what was changed."""
    games = mode.ruleset.games
    if games.launch and mode.basis.by_best_lap and track.closed:
        strip = attrs.evolve(shipped_track("drag-strip"), id=track.id, name=track.name)
        return _as_a_strip(track, strip)
    wanted = {
        "speed_traps_m": mode.basis.speed_traps,
        "pickups": games.combat,
        "hazards": games.power_plays,
        "ramps": games.stunts,
    }
    lacking = [name for name, needed in wanted.items() if needed and not getattr(track, name)]
    if not lacking or track.kind is TrackKind.ARENA or not (starts_m := _straights_m(track)):
        return track, []
    placed = attrs.evolve(
        track,
        speed_traps_m=tuple(at_m + _STRAIGHT_M * 0.75 for at_m in starts_m),
        pickups=tuple(Pickup(from_m=at_m + 20, to_m=at_m + 26) for at_m in starts_m),
        hazards=tuple(Hazard(from_m=at_m + 100, to_m=at_m + 125) for at_m in starts_m),
        ramps=tuple(Ramp(from_m=at_m + 40, to_m=at_m + 52) for at_m in starts_m),
    )
    notes = [
        f"{track.id} has no {name.removesuffix('_m').replace('_', ' ')}, so its straights got "
        f"{len(starts_m)}; to place your own, set {name} in a track's TOML file"
        for name in lacking
    ]
    return attrs.evolve(track, **{name: getattr(placed, name) for name in lacking}), notes


class _Line:
    def __init__(self, track: Track) -> None:
        self._path = track.path
        self._along_m = [0.0, *accumulate(a.distance_m(b) for a, b in pairwise(self._path))]

    def at(self, along_m: float) -> Point:
        leg = min(bisect_right(self._along_m, along_m), len(self._path) - 1)
        from_m, to_m = self._along_m[leg - 1 : leg + 1]
        share = (along_m - from_m) / (to_m - from_m) if to_m > from_m else 0.0
        ends = zip(*map(attrs.astuple, self._path[leg - 1 : leg + 1]), strict=True)
        return Point(*(round(start + share * (end - start), 3) for start, end in ends))

    def straightest_m(self, from_m: float, to_m: float, length_m: float) -> float:
        """Return the start of the stretch whose ends are furthest apart."""
        return float(
            max(
                range(math.ceil(from_m), math.ceil(to_m - length_m) + 1, _STEP_M),
                key=lambda at_m: round(self.at(at_m).distance_m(self.at(at_m + length_m)), 1),
            )
        )


def _straights_m(track: Track) -> list[float]:
    """Return the start of the straightest stretch in each quarter, or in fewer parts."""
    usable_m, line = track.length_m - 2 * _CLEAR_OF_THE_LINE_M, _Line(track)
    if (parts := min(int(usable_m // _STRAIGHT_M), _STRAIGHTS)) < 1:
        return []
    edges_m = [_CLEAR_OF_THE_LINE_M + usable_m * part / parts for part in range(parts + 1)]
    return [line.straightest_m(*part, _STRAIGHT_M) for part in pairwise(edges_m)]


def _as_a_strip(track: Track, strip: Track) -> tuple[Track, list[str]]:
    """Turn a circuit's straightest stretch into a drag strip."""
    length_m, line = strip.length_m, _Line(track)
    if track.length_m <= length_m:
        return track, []
    from_m = line.straightest_m(0, track.length_m, length_m)
    legs = math.ceil(length_m / 5)
    points = tuple(line.at(from_m + length_m * leg / legs) for leg in range(legs + 1))
    note = f"{track.id} is a circuit, so the run is its straightest {length_m:.0f} m"
    return attrs.evolve(strip, points=points, speed_traps_m=()), [f"{note}, from {from_m:.0f} m"]
