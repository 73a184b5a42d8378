"""What a fixture holds: at least one event of every topic, in races as short as can show them."""

import json
import math
import shlex
from functools import partial
from pathlib import Path

from racereferee import DriverView, Inputs, Referee
from racereferee.recording.grid import Grid
from racereferee.recording.racing import RunReport, run_race
from racereferee.recording.tournaments import run_event
from racereferee.replay.progress import unreported
from scripts.compatibility.fixtures import ROOT
from scripts.golden import games, scenes

_LEAGUE = ROOT / "examples" / "league"
_KIM, _NOOR = ({"by": name, "reason": "as the replay shows"} for name in ("Kim", "Noor"))
_SCENES = (
    *(scenes.mayhem, scenes.pit_stop_in_rain),
    *(games.drag_race, games.speed_trap_aggregate, games.goal_score, games.tournament_points),
)
_YARD = """
vehicle = "street"
laps = 2
[ruleset]
countdown_s = 1
time_limit_s = {seconds}
[track]
id = "yard"
points = [[0, 0, 9, 9], [70, 0, 9, 9], [70, 45, 9, 9], [-70, 45, 9, 9], [-70, 0, 9, 9]]
gates = [{{ at_m = 40, half_width_m = 4 }}]
"""


def record_everything(referee: Referee) -> list[str]:
    _race_the_scenes(referee)
    _race_badly(referee)
    _settle_a_dispute(referee)
    _import_results(referee)
    _hold_a_season(referee)
    _fill_a_board(referee)
    _fill_a_garage(referee)
    referee.tokens.new("Kim", "steward")
    races = [shlex.quote(row["id"]) for row in referee.races()]
    stewarded = ("dispute", "table", "server", "tournament-points")
    return [
        "races",
        *(f"{command} {race}" for race in races for command in ("verify", "results")),
        *(
            f"{command} {race}"
            for race in stewarded
            for command in ("penalties", "cases", "history")
        ),
        *(
            f"{command} {race}"
            for race in ("mayhem", "server")
            for command in ("incidents", "laps")
        ),
        "verify dispute.race --key stewards.pub",
        "verify server.race",
        *(f"season {command} cup" for command in ("standings", "sanctions", "show", "history")),
        "season standings cup --as-of 5",
        *("board show yard", "board runs yard", "garage", "token list"),
    ]


def _race_the_scenes(referee: Referee) -> None:
    def record(race: str | None, grid: Grid) -> RunReport:
        return run_race(referee.store, race, race, grid, False, unreported)

    for scene in _SCENES:
        run_event(referee.store, scene.__name__.replace("_", "-"), scene(), record)
    referee.stewards("tournament-points").finalize(**_KIM)
    referee.stewards("tournament-points-heat-1").penalty("Car 1", {"dsq": 0}, **_KIM)
    referee.recount("tournament-points", review=True, **_NOOR)


def _race_badly(referee: Referee) -> None:
    Path("yard.toml").write_text(_YARD.format(seconds=38), encoding="utf-8")
    drivers = {"Wide": partial(_follow, right_m=6.5), "Back": _Returning(), "Faulty": _faulty}
    referee.run("yard.toml", race="badly", drivers=drivers)
    rows = "".join(f"{frame},Ada,0,1,0\n" for frame in range(120))
    Path("inputs.csv").write_text(f"frame,driver,steer,throttle,brake\n{rows}", encoding="utf-8")
    referee.run("yard.toml", race="from-inputs", inputs="inputs.csv")
    referee.stewards("from-inputs").void(**_KIM)


def _follow(view: DriverView, right_m: float = 0.0, speed_mps: float = 13.0) -> Inputs:
    if not view.started:
        return Inputs(brake=1.0)
    aim = view.road_ahead(10.0)
    steer = 2 * math.atan2(aim.right_m + right_m, aim.ahead_m)
    return Inputs(min(max(steer, -1.0), 1.0), float(view.speed_mps < speed_mps))


class _Returning:
    """Ends a lap, turns round, and crosses the line backward."""

    def __call__(self, view: DriverView) -> Inputs:
        if view.lap < 2:
            return _follow(view, speed_mps=13.0 if view.along_m < 340 else 5.0)
        turned = abs(view.heading_error_rad) > 2.8
        return Inputs(0.0 if turned else -1.0, 0.5 * (view.speed_mps < 4))


def _faulty(view: DriverView) -> Inputs | None:
    return None if view.frame == 90 else Inputs(brake=1.0)


def _settle_a_dispute(referee: Referee) -> None:
    Path("yard.toml").write_text(_YARD.format(seconds=90), encoding="utf-8")
    referee.run("yard.toml", race="dispute", bots=2, orders=["3:drive-through:Bot 2:Blocking"])
    stewards = referee.stewards("dispute")
    stewards.protest("Bot 1", lap=1, links=["https://video.example/1"], by="Bot 2", reason="Weaved")
    stewards.rule("P1", {"time": 30_000, "licence_points": 3}, rule="4.2", **_KIM)
    stewards.revoke(stewards.penalty("Bot 2", {"warning": 0}, **_KIM).id, **_KIM)
    stewards.finalize(**_KIM)
    stewards.appeal("R1", by="Bot 1", reason="It was one move")
    stewards.rule("A1", {"time": 2000, "licence_points": 3}, **_NOOR)
    referee.keygen("stewards")
    stewards.seal("stewards")
    referee.export("dispute", "dispute.race")


def _import_results(referee: Referee) -> None:
    decisions = b"driver,kind,seconds\nAda Brandt,time,5\nKaito Mori,dsq,\n"
    referee.import_file(_LEAGUE / "race.csv", "table", rules="f1", decisions=decisions)
    referee.import_file(_LEAGUE / "qualifying.csv", "qualifying", session="qualifying")
    cars = [("Ada Brandt", "1", 0, 60_000), ("Bruno Sa", "2", 1, 61_000)]
    keys = ("DriverName", "DriverGuid", "CarId", "TotalTime")
    rows = [dict(zip(keys, car, strict=True)) for car in cars]
    one, other = ({"Name": name, "Guid": guid} for name, guid, *_ in cars)
    result = {
        "TrackName": "yard",
        "Type": "RACE",
        "Result": rows,
        "Laps": [
            row | {"LapTime": row["TotalTime"], "Timestamp": row["TotalTime"]} for row in rows
        ],
        "Events": [
            {"Type": "COLLISION_WITH_CAR", "Driver": one, "OtherDriver": other, "ImpactSpeed": 20}
        ],
    }
    referee.import_file(json.dumps(result).encode(), "server")
    referee.export("server", "server.race")


def _hold_a_season(referee: Referee) -> None:
    seasons, places = referee.seasons, b"round,driver,position\n4,Bruno S,1\n4,Ada Brandt,2\n"
    seasons.new("cup", rules=_LEAGUE / "season.toml", roster=_LEAGUE / "roster.csv")
    seasons.add("cup", "qualifying", round_number=1)
    for number, race in enumerate(("table", "dispute", "server"), start=1):
        seasons.add("cup", race, round_number=number, scale="1/2" if race == "server" else 1)
    seasons.remove("cup", "server", **_KIM)
    seasons.new("cup", results=places)
    seasons.amend("cup", merge=[("Bruno S", "Bruno S\u00e1")], **_KIM)


def _fill_a_board(referee: Referee) -> None:
    referee.boards.new("yard", "yard.toml", laps=1)
    Path("board.toml").write_text(referee.boards.plan("yard"), encoding="utf-8")
    ghost = referee.run("board.toml", race="ghost", drivers={"Ada": _follow}).race
    referee.boards.submit("yard", ghost, "Ada")
    referee.boards.submit("yard", "from-inputs", "Ben")
    shaken = referee.run("board.toml", race="shaken", drivers={"Cy": _shaking}).race
    run = referee.boards.submit("yard", shaken, "Cy", device="gamepad")
    referee.auditor.review(run["race"], "inhuman_input", confirmed=False, **_KIM)


def _shaking(view: DriverView) -> Inputs:
    """As no hand can."""
    return Inputs(0.4 * (-1) ** view.frame, 1.0) if 70 < view.frame < 150 else _follow(view)


def _fill_a_garage(referee: Referee) -> None:
    build = 'extends = "gt"\n[customisation]\npower = 350\narmour = 150\n'
    Path("build.toml").write_text(build, encoding="utf-8")
    kept, dropped = (referee.garages.save("Ana", "build.toml", slot=slot) for slot in (1, 2))
    referee.garages.judge(kept.code, approved=True, **_KIM)
    referee.garages.remove(dropped.code)
