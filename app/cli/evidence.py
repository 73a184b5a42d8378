"""`evidence` and `seek`, which go back into a race, and `stage`, which makes one to try them on."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceOrFile, Store
from racereferee.cli.output import Column, plain, print_fields, print_json, print_table, print_text
from racereferee.cli.progress import working

app = typer.Typer()

Data = dict[str, Any]

_LEVELS = " .:-=+*#%@"
_TRACE_EVERY_FRAMES = 10


@app.command()
def evidence(
    race_or_file: RaceOrFile,
    incident: Annotated[int, typer.Argument(metavar="INCIDENT", help="As `incidents` lists it.")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Measure an incident, replay it with one thing changed, and suggest who is at fault."""
    with working(store) as referee:
        found = referee.evidence(race_or_file, incident)
    if as_json:
        print_json(found)
        return
    lap = f", lap {found['lap']}" if found["lap"] else ""
    title = f"Incident {found['incident']}{lap}: {found['kind'].replace('_', ' ')}"
    print_text(plain(f"{title}, {' and '.join(found['drivers'])}") + "\n")
    print_suggestion(found)
    if found["measurements"]:
        _print_measurements(found["measurements"])
    if found["inputs"]:
        _print_inputs(found["inputs"], found["frame"])
    print_what_ifs(found)
    print_text(f"\nEvidence level {found['level']}; digest {found['digest']}")


@app.command()
def seek(
    race_or_file: RaceOrFile,
    frame: Annotated[int, typer.Argument(metavar="FRAME", help="From 0, at 60 a second.")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Show every car's state just after a frame."""
    with working(store) as referee:
        state = referee.seek(race_or_file, frame)
    if as_json:
        print_json(state)
        return
    numbers = ["Laps", "Along m", "Offset m", "km/h", "Gear", "Steer", "Throttle", "Brake"]
    print_table(
        ["Driver", "Status", *(Column(heading, right=True) for heading in numbers), "Damage"],
        [*map(_car_row, state["cars"]), *map(_extra_row, state["extras"])],
        f"Frame {frame}, hash {state['hash']}",
    )


@app.command()
def stage(
    kind: Annotated[
        str,
        typer.Argument(
            metavar="KIND",
            help="missed-braking-point, dive-from-far-back, squeeze, move-under-braking, "
            "brake-test, unsafe-rejoin or side-by-side.",
        ),
    ],
    race: Annotated[str, typer.Option("--id", metavar="NAME", help="The race's id.")] = "staged",
    seed: Annotated[int, typer.Option(metavar="N", help="Picks the corner, side and speed.")] = 0,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Record a short race with a scripted contact, to practise stewarding on."""
    with working(store) as referee:
        culprit = referee.stage(kind, race=race, seed=seed)
    if as_json:
        print_json({"race": race, "culprit": culprit})
    else:
        print_text(plain(f"Recorded {race}. `referee incidents {race}` lists what happened."))


def _car_row(car: Data) -> list[object]:
    inputs = (f"{car[name]:.2f}" for name in ("steer", "throttle", "brake"))
    who = car["driver"], car["status"], car["laps"]
    return [*who, *_motion(car), car["gear"], *inputs, car["damage"]]


def _extra_row(extra: Data) -> list[object]:
    return [f"({extra['kind']})", None, None, *_motion(extra), *[None] * 5]


def _motion(car: Data) -> list[str]:
    return [f"{car['along_m']:.1f}", f"{car['offset_m']:.1f}", f"{car['speed_mps'] * 3.6:.0f}"]


def print_suggestion(found: Data) -> None:
    blame = f"{found['at_fault']} at fault ({found['pattern']})"
    print_text(plain(f"Advice: {blame if found['at_fault'] else found['pattern']}"))
    for reason in found["reasons"]:
        print_text(plain(f"  - {reason}"))


def print_what_ifs(found: Data) -> None:
    if not found["what_if"]:
        return
    print_text("")
    print_table(
        ["What if", "Contact", *(f"Real cost to {driver}" for driver in found["drivers"])],
        (
            [
                one["description"],
                f"yes, at {_kmh(one['closing_speed_mps'])}" if one["contact"] else "no",
                *(_cost(one["cost"][driver]) for driver in found["drivers"]),
            ]
            for one in found["what_if"]
        ),
    )
    print_text(found["caveat"])


def _print_measurements(facts: Data) -> None:
    cars = [{**car, **car["braking"]} for car in (facts["attacker"], facts["defender"])]
    side = {True: "on the inside", False: "on the outside", None: "straight behind"}
    place = f"{'in' if facts['in_corner'] else 'before'} turn {facts['corner']}"
    print_text("")
    print_fields(
        {
            "closing speed": _kmh(facts["closing_speed_mps"]),
            "where": facts["corner"]
            and f"{place}, {cars[0]['driver']} {side[facts['attacker_inside']]}",
            **{
                f"overlap at {words}": _overlap(facts[f"overlap_at_{words.replace('-', '_')}"])
                for words in ("turn-in", "apex", "contact")
            },
        }
    )
    lines: dict[str, tuple[str, Callable[[Any], str]]] = {
        "point of impact": ("impact", str),
        "speed": ("speed_mps", _kmh),
        "  on other laps": ("usual_speed_mps", _kmh),
        "braked before turn-in": ("point_m", _metres),
        "  on other laps ": ("usual_point_m", _metres),
        "laps compared": ("laps_compared", lambda laps: ", ".join(map(str, laps)) or "none"),
        "moved toward the other": ("moved_toward_m", _metres),
        "  under braking": ("moved_under_braking_m", _metres),
        "room left": ("room_left_m", _metres),
        "time lost": ("time_lost_ms", lambda time_ms: f"{time_ms / 1000:z.2f} s"),
        "places lost": ("places_lost", str),
    }
    print_text("")
    print_table(
        ["", f"{cars[0]['driver']} (from behind)", cars[1]["driver"]],
        (
            [label, *("-" if car[key] is None else shown(car[key]) for car in cars)]
            for label, (key, shown) in lines.items()
        ),
    )


def _print_inputs(inputs: Data, frame: int) -> None:
    at = frame - inputs["first_frame"]

    def strip(name: str, values: list[float]) -> str:
        mark = _steer_mark if name == "steer" else lambda value: _LEVELS[round(value * 9)]
        halves = values[:at], values[at:]
        return "|".join("".join(map(mark, half[::_TRACE_EVERY_FRAMES])) for half in halves)

    print_text("")
    print_table(
        ["Driver", "Input", "Six marks a second; | is the incident, and @ is full"],
        (
            [driver, name, strip(name, values)]
            for driver, traces in inputs["cars"].items()
            for name, values in traces.items()
        ),
    )


def _steer_mark(steer: float) -> str:
    return "-" if abs(steer) < 0.05 else ("lr" if abs(steer) < 0.4 else "LR")[steer > 0]


def _overlap(overlap: Data | None) -> str | None:
    if overlap is None:
        return None
    lead_m = overlap["to_mirror_m"]
    where = "past" if lead_m >= 0 else "short of"
    return f"{overlap['share']:.0%}; front axle {_metres(abs(lead_m))} {where} the mirror"


def _cost(cost: Data) -> str:
    time = "unknown" if cost["time_ms"] is None else f"{cost['time_ms'] / 1000:z.2f} s"
    places = f", {cost['places']} place{'s' * (abs(cost['places']) != 1)}" * bool(cost["places"])
    return time + places + (" (goes off)" if cost["left_track"] else "")


def _kmh(speed_mps: float) -> str:
    return f"{speed_mps * 3.6:.0f} km/h"


def _metres(length_m: float) -> str:
    return f"{length_m:.1f} m"
