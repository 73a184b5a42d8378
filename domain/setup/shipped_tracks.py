"""The tracks that come with the product, each drawn as straights and arcs."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from racereferee.domain.setup.track import (
    Gate,
    Hazard,
    Pickup,
    PitLane,
    Puddle,
    Ramp,
    Side,
    Signal,
    SpeedBand,
    Surface,
    Track,
    TrackKind,
)
from racereferee.domain.setup.track_pen import Pen

Drawing = dict[str, Any]
"""The fields of a `Track`, other than its id and name."""


def _circuit(pen: Pen, **features: Any) -> Drawing:
    return {"points": pen.loop(), **features}


def _stage(pen: Pen, **features: Any) -> Drawing:
    return {"kind": TrackKind.STAGE, "points": tuple(pen.points), **features}


def _on_both_halves(pen: Pen, *places_m: float) -> list[float]:
    return [*places_m, *(round(pen.drawn_m + at_m, 1) for at_m in places_m)]


def _patches(pen: Pen, kind: type, starts_m: Sequence[float], length_m: int, **more: float) -> Any:
    """Return a patch at each start, on both halves of a circuit."""
    places_m = _on_both_halves(pen, *starts_m)
    return tuple(kind(from_m=at_m, to_m=at_m + length_m, **more) for at_m in places_m)


def _four_gates() -> Drawing:
    pen, gates = Pen(6.2), []
    for straight_m in (170.0, 180.0, 340.0, 180.0):
        pen.straight(straight_m).left(45, 20)
        gates.append(Gate(at_m=round(pen.drawn_m, 1), corner_speed_mps=15.5))
        pen.left(45, 20)
    pit_lane = PitLane(side=Side.RIGHT, before_line_m=80.0, after_line_m=80.0)
    return {"points": tuple(pen.points), "gates": tuple(gates), "pit_lane": pit_lane}


def _speed_ring() -> Drawing:
    pen = Pen(7.5).straight(420).left(70, 110).straight(140).right(35, 90).left(55, 70)
    pen.straight(260).left(90, 60).straight(300)
    return _circuit(pen, speed_traps_m=tuple(_on_both_halves(pen, 400.0, 1020.0)))


def _drag_strip() -> Drawing:
    pen = Pen(14.0).straight(402.336)
    return _stage(pen, run_off_m=1.0, sector_ends_m=(18.288, 201.168), speed_traps_m=(400.0,))


def _old_town() -> Drawing:
    pen = Pen(6.5).straight(380).left(90, 22).straight(320).right(90, 22).straight(200)
    pen.right(45, 60).straight(340).left(90, 25).straight(180).left(45, 80).straight(360)
    signals = (
        Signal(at_m=600.0, green_s=14.0, red_s=8.0),
        Signal(at_m=1220.0, green_s=16.0, red_s=6.0),
        Signal(at_m=1760.0, green_s=12.0, red_s=6.0),
    )
    return _stage(pen, run_off_m=2.0, signals=signals)


def _drift_park() -> Drawing:
    pen = Pen(10.0).straight(170).left(150, 42).right(110, 36).left(140, 38).straight(170)
    return _circuit(pen)


def _canyon() -> Drawing:
    pen = Pen(5.0).straight(140).right(60, 45).straight(90).left(150, 20).straight(130)
    pen.right(160, 18).straight(110).left(70, 55).right(40, 70).straight(170).left(130, 24)
    pen.straight(120).right(100, 32).straight(80).left(45, 70).straight(190)
    return _stage(pen, run_off_m=2.0)


def _forest_stage() -> Drawing:
    pen = Pen(4.5).straight(220).left(50, 70).straight(120).right(110, 28).straight(300)
    pen.left(130, 20).straight(160).right(45, 90).left(60, 50).straight(240).right(120, 22)
    pen.straight(180).left(40, 100).straight(200)
    dirt = Surface(from_m=260.0, to_m=380.0, dirt_coverage=0.5), Surface(from_m=380.0, to_m=1460.0)
    puddles = (Puddle(from_m=1180.0, to_m=1195.0, depth_mm=10.0),)
    ramps = (Ramp(from_m=540.0, to_m=556.0, height_m=0.8),)
    return _stage(pen, run_off_m=4.0, surfaces=dirt, puddles=puddles, ramps=ramps)


def _foundry() -> Drawing:
    pen = Pen(8.0).straight(220).left(90, 45).straight(90).right(50, 50).left(140, 36).straight(190)
    pickups = _patches(pen, Pickup, (120.0, 330.0, 560.0), length_m=6, half_width_m=6.0)
    hazards = _patches(pen, Hazard, (160.0, 350.0), length_m=25)
    return _circuit(pen, run_off_m=3.0, pickups=pickups, hazards=hazards)


def _skyway() -> Drawing:
    pen = Pen(12.0).straight(620).left(100, 170).straight(200).right(50, 160).left(130, 120)
    pen.straight(380)
    bands = _patches(pen, SpeedBand, (60.0, 1600.0), length_m=40)
    pickups = _patches(pen, Pickup, (1000.0,), length_m=8)
    return _circuit(pen, run_off_m=2.0, speed_bands=bands, pickups=pickups)


def _pitch() -> Drawing:
    return _stage(Pen(40.0).straight(132), kind=TrackKind.ARENA, run_off_m=0.0)


def _stunt_park() -> Drawing:
    pen = Pen(14.0).straight(520).left(180, 55).straight(170)
    ramps = _patches(pen, Ramp, (130.0, 290.0), length_m=12, height_m=2.6, half_width_m=14.0)
    return _circuit(pen, ramps=ramps)


def _ring_road() -> Drawing:
    pen = Pen(8.0).straight(300).left(60, 90).straight(160).left(90, 35).straight(120)
    pen.right(60, 45).left(90, 40).straight(260)
    return _circuit(pen, run_off_m=3.0)


def _checkpoint_run() -> Drawing:
    pen, gates = Pen(8.0), []
    for straight_m, turn_deg, radius_m in ((260, 90, 50), (200, -140, 32), (320, 110, 40)):
        pen.straight(straight_m).left(turn_deg, radius_m).straight(40)
        gates.append(Gate(at_m=round(pen.drawn_m, 1), half_width_m=8.0))
    bands = SpeedBand(from_m=40.0, to_m=60.0), SpeedBand(from_m=1160.0, to_m=1190.0)
    ramps = (Ramp(from_m=720.0, to_m=740.0, height_m=1.2),)
    return _stage(pen.straight(300), gates=tuple(gates), speed_bands=bands, ramps=ramps)


_DRAWINGS = {
    "four-gates": ("Four Gates", _four_gates),
    "canyon": ("Canyon Descent", _canyon),
    "checkpoint-run": ("Checkpoint Run", _checkpoint_run),
    "drag-strip": ("Quarter Mile", _drag_strip),
    "drift-park": ("Drift Park", _drift_park),
    "forest-stage": ("Forest Stage", _forest_stage),
    "foundry": ("The Foundry", _foundry),
    "old-town": ("Old Town", _old_town),
    "pitch": ("The Pitch", _pitch),
    "ring-road": ("Ring Road", _ring_road),
    "skyway": ("Skyway", _skyway),
    "speed-ring": ("Speed Ring", _speed_ring),
    "stunt-park": ("Stunt Park", _stunt_park),
}
TRACK_IDS = tuple(_DRAWINGS)


@cache
def shipped_track(track_id: str) -> Track:
    """Return the track with one of the `TRACK_IDS`."""
    name, draw = _DRAWINGS[track_id]
    return Track(id=track_id, name=name, **draw())
