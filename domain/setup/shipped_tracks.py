"""The tracks that come with the product, each drawn as straights and arcs."""

from functools import cache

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


def _four_gates() -> Track:
    pen, gates = Pen(6.2), []
    for straight_m in (170.0, 180.0, 340.0, 180.0):
        pen.straight(straight_m).left(45, 20)
        gates.append(Gate(at_m=round(pen.drawn_m, 1), corner_speed_mps=15.5))
        pen.left(45, 20)
    return Track(
        id="four-gates",
        name="Four Gates",
        points=tuple(pen.points),
        gates=tuple(gates),
        pit_lane=PitLane(side=Side.RIGHT, before_line_m=80.0, after_line_m=80.0),
    )


def _on_both_halves(pen: Pen, *places_m: float) -> list[float]:
    return [*places_m, *(round(pen.drawn_m + at_m, 1) for at_m in places_m)]


def _speed_ring() -> Track:
    pen = Pen(7.5).straight(420).left(70, 110).straight(140).right(35, 90).left(55, 70)
    pen.straight(260).left(90, 60).straight(300)
    traps_m = tuple(_on_both_halves(pen, 400.0, 1020.0))
    return Track(id="speed-ring", name="Speed Ring", points=pen.loop(), speed_traps_m=traps_m)


def _drag_strip() -> Track:
    points = tuple(Pen(14.0).straight(402.336).points)
    return Track(
        id="drag-strip",
        name="Quarter Mile",
        kind=TrackKind.STAGE,
        points=points,
        run_off_m=1.0,
        sector_ends_m=(18.288, 201.168),
        speed_traps_m=(400.0,),
    )


def _old_town() -> Track:
    pen = Pen(6.5).straight(380).left(90, 22).straight(320).right(90, 22).straight(200)
    pen.right(45, 60).straight(340).left(90, 25).straight(180).left(45, 80).straight(360)
    signals = (
        Signal(at_m=600.0, green_s=14.0, red_s=8.0),
        Signal(at_m=1220.0, green_s=16.0, red_s=6.0),
        Signal(at_m=1760.0, green_s=12.0, red_s=6.0),
    )
    return Track(
        id="old-town",
        name="Old Town",
        kind=TrackKind.STAGE,
        points=tuple(pen.points),
        run_off_m=2.0,
        signals=signals,
    )


def _drift_park() -> Track:
    pen = Pen(10.0).straight(170).left(150, 42).right(110, 36).left(140, 38).straight(170)
    return Track(id="drift-park", name="Drift Park", points=pen.loop())


def _canyon() -> Track:
    pen = Pen(5.0).straight(140).right(60, 45).straight(90).left(150, 20).straight(130)
    pen.right(160, 18).straight(110).left(70, 55).right(40, 70).straight(170).left(130, 24)
    pen.straight(120).right(100, 32).straight(80).left(45, 70).straight(190)
    return Track(
        id="canyon",
        name="Canyon Descent",
        kind=TrackKind.STAGE,
        points=tuple(pen.points),
        run_off_m=2.0,
    )


def _forest_stage() -> Track:
    pen = Pen(4.5).straight(220).left(50, 70).straight(120).right(110, 28).straight(300)
    pen.left(130, 20).straight(160).right(45, 90).left(60, 50).straight(240).right(120, 22)
    pen.straight(180).left(40, 100).straight(200)
    return Track(
        id="forest-stage",
        name="Forest Stage",
        kind=TrackKind.STAGE,
        points=tuple(pen.points),
        run_off_m=4.0,
        surfaces=(
            Surface(from_m=260.0, to_m=380.0, dirt_coverage=0.5),
            Surface(from_m=380.0, to_m=1460.0),
        ),
        puddles=(Puddle(from_m=1180.0, to_m=1195.0, depth_mm=10.0),),
        ramps=(Ramp(from_m=540.0, to_m=556.0, height_m=0.8),),
    )


def _foundry() -> Track:
    pen = Pen(8.0).straight(220).left(90, 45).straight(90).right(50, 50).left(140, 36).straight(190)
    return Track(
        id="foundry",
        name="The Foundry",
        points=pen.loop(),
        run_off_m=3.0,
        pickups=tuple(
            Pickup(from_m=at_m, to_m=at_m + 6, half_width_m=6.0)
            for at_m in _on_both_halves(pen, 120.0, 330.0, 560.0)
        ),
        hazards=tuple(
            Hazard(from_m=at_m, to_m=at_m + 25) for at_m in _on_both_halves(pen, 160.0, 350.0)
        ),
    )


def _skyway() -> Track:
    pen = Pen(12.0).straight(620).left(100, 170).straight(200).right(50, 160).left(130, 120)
    pen.straight(380)
    return Track(
        id="skyway",
        name="Skyway",
        points=pen.loop(),
        run_off_m=2.0,
        speed_bands=tuple(
            SpeedBand(from_m=at_m, to_m=at_m + 40) for at_m in _on_both_halves(pen, 60.0, 1600.0)
        ),
        pickups=tuple(Pickup(from_m=at_m, to_m=at_m + 8) for at_m in _on_both_halves(pen, 1000.0)),
    )


def _pitch() -> Track:
    points = tuple(Pen(40.0).straight(132).points)
    return Track(id="pitch", name="The Pitch", kind=TrackKind.ARENA, points=points, run_off_m=0.0)


def _stunt_park() -> Track:
    pen = Pen(14.0).straight(520).left(180, 55).straight(170)
    return Track(
        id="stunt-park",
        name="Stunt Park",
        points=pen.loop(),
        ramps=tuple(
            Ramp(from_m=at_m, to_m=at_m + 12, height_m=2.6, half_width_m=14.0)
            for at_m in _on_both_halves(pen, 130.0, 290.0)
        ),
    )


def _ring_road() -> Track:
    pen = Pen(8.0).straight(300).left(60, 90).straight(160).left(90, 35).straight(120)
    pen.right(60, 45).left(90, 40).straight(260)
    return Track(id="ring-road", name="Ring Road", points=pen.loop(), run_off_m=3.0)


def _checkpoint_run() -> Track:
    pen, gates = Pen(8.0), []
    for straight_m, turn_deg, radius_m in ((260, 90, 50), (200, -140, 32), (320, 110, 40)):
        pen.straight(straight_m).left(turn_deg, radius_m).straight(40)
        gates.append(Gate(at_m=round(pen.drawn_m, 1), half_width_m=8.0))
    return Track(
        id="checkpoint-run",
        name="Checkpoint Run",
        kind=TrackKind.STAGE,
        points=tuple(pen.straight(300).points),
        gates=tuple(gates),
        speed_bands=(SpeedBand(from_m=40.0, to_m=60.0), SpeedBand(from_m=1160.0, to_m=1190.0)),
        ramps=(Ramp(from_m=720.0, to_m=740.0, height_m=1.2),),
    )


_DRAWINGS = {
    "four-gates": _four_gates,
    "canyon": _canyon,
    "checkpoint-run": _checkpoint_run,
    "drag-strip": _drag_strip,
    "drift-park": _drift_park,
    "forest-stage": _forest_stage,
    "foundry": _foundry,
    "old-town": _old_town,
    "pitch": _pitch,
    "ring-road": _ring_road,
    "skyway": _skyway,
    "speed-ring": _speed_ring,
    "stunt-park": _stunt_park,
}
TRACK_IDS = tuple(_DRAWINGS)


@cache
def shipped_track(track_id: str) -> Track:
    """Return the track with one of the `TRACK_IDS`."""
    return _DRAWINGS[track_id]()
