"""What the next fixture holds: every topic that no earlier fixture has, in small races."""

import shlex
from pathlib import Path

from racereferee import Penalty, Referee
from racereferee.domain.league.posts import PostBegun, PostEnded
from racereferee.domain.modes.plugin_states import PluginSwitched
from racereferee.replay.log.plugin_log import PLUGIN_STREAM, PLUGIN_TOPICS
from racereferee.replay.log.post_log import POST_TOPICS, post_stream
from racereferee.replay.log.store import Store
from tests.support import mishaps, results
from tests.support.more_results import iracing_csv, lap_chart
from tests.support.old_imports import import_as_before

_KIM, _NOOR = ({"by": name, "reason": "as the replay shows"} for name in ("Kim", "Noor"))
_MESSAGES = b"""date,message
2024-06-30T13:02:30Z,TURN 1 INCIDENT INVOLVING CARS 2 (BEN) AND 1 (ADA) NOTED
"""
_ROSTER = b"""driver,number,player_id,class,car
Ann,07,76561198000000001,Pro,30
Bob,07,,Pro,
Cy,7,,Am,
Di,9,,Pro,
"""
_RULES = b"""
panel.quorum = 2
crews.min_share_percent = 10
offences = [{ name = "Collision", penalty = "time", amount = 5, licence_points = 2 }]
"""


def record_everything(referee: Referee) -> list[str]:
    """Fill a store, and return the commands whose answers are to be pinned."""
    _record_positions(referee)
    _hold_an_endurance_round(referee)
    _open_the_next_season(referee)
    _correct_imports(referee)
    races = [shlex.quote(row["id"]) for row in referee.races()]
    reports = ("verify", "results", "incidents", "penalties", "cases", "history")
    return [
        "races",
        *(f"{command} {race}" for race in races for command in reports),
        *(f"verify {file}" for file in sorted(Path().glob("*.race"))),
        *("evidence coarse 1", "panel crews P1", "season grid cup --round 2 --format acc"),
        *(
            f"season {command} {season}"
            for season in ("cup", "next")
            for command in ("standings", "sanctions", "show", "history")
        ),
    ]


def _record_positions(referee: Referee) -> None:
    mishaps.store(referee, "coarse", mishaps.recording(mishaps.COARSE))
    mishaps.store(referee, "line", mishaps.recording(mishaps.LINE))
    referee.attach("line", _MESSAGES)
    referee.export("coarse", "coarse.race")


def _hold_an_endurance_round(referee: Referee) -> None:
    cars = {"07,Pro": ("Ann", "Ann", "Bob"), "7,Am": ("Cy",) * 3, "9,Pro": ("Di",) * 3}
    rows = (
        f"{name},{car},{lap},{90 + place},{place + 1},{int(lap == 2 and place < 2)}\n"
        for place, (car, names) in enumerate(cars.items())
        for lap, name in enumerate(names, start=1)
    )
    laps = f"driver,number,class,lap,time,grid,pit\n{''.join(rows)}".encode()
    referee.import_file(laps, "crews", rules=b"mandatory_stops = 1\nmax_drive_s = 600")
    referee.seasons.new("cup", rules=_RULES, roster=_ROSTER)
    referee.seasons.add("cup", "crews", round_number=1)
    stewards = referee.stewards("crews")
    stewards.protest("#07", lap=3, by="Cy", reason="Hit me")
    stewards.statement("P1", by="Bob", reason="He braked")
    stewards.comment("P1", **_KIM)
    for steward in (_KIM, _NOOR):
        stewards.vote("P1", offence="Collision", **steward)
    stewards.appeal("R2", by="Ann", reason="Unfair")
    stewards.withdraw("A1", by="Bob", reason="It was fair")
    stewards.penalty("Cy", Penalty(time_credit_s=1, bonus_points=1, grid_drop_places=1), **_KIM)
    stewards.penalty("Ann", Penalty(places=1, race_ban_rounds=1), **_KIM)
    referee.export("crews", "crews.race")


def _open_the_next_season(referee: Referee) -> None:
    seasons = referee.seasons
    seasons.amend("cup", rules=b"points.race = [10, 5]\n" + _RULES, from_round=2, **_KIM)
    seasons.adjust("cup", "Di", -2.5, **_KIM)
    seasons.schedule("cup", 2, date="2030-05-17", venue="Monza")
    seasons.sign_up("cup", "Eva", round_number=2, number="3")
    seasons.new("next", carry_from="cup")
    with Store(referee.store) as store:
        posted = [PostBegun("R1 of crews", "", 0), PostEnded("R1 of crews", "", 0, delivered=True)]
        store.update(post_stream("0" * 32), POST_TOPICS, lambda _: posted)
        store.update(PLUGIN_STREAM, PLUGIN_TOPICS, lambda _: [PluginSwitched("club", True)])


def _correct_imports(referee: Referee) -> None:
    hit = {"Type": "COLLISION_WITH_CAR", "CarId": 0, "OtherCarId": 1, "ImpactSpeed": 20}
    hit |= {"Driver": {"Name": "Bo", "Guid": "2"}, "OtherDriver": {"Name": "Cy", "Guid": "3"}}
    shared = (["1", "2"], ("Al", "1", 60_000), ("Bo", "2", 60_000))
    import_as_before(referee, results.ac(shared, (["3"], *[("Cy", "3", 61_000)] * 2), Events=[hit]))
    referee.reread("r")
    for race in ("snapshot", "close pole", "mid-race", "lapped classes", "joined ids"):
        referee.import_file(results.FAULTS[race], race.replace(" ", "-"))
    referee.export("joined-ids", "whole.race")
    referee.export("joined-ids", "drivers.race", for_drivers=True)
    listed = ("1,GT,1,1,Ada,1,1,0,Running,-00.000,2", "2,GT,2,2,Bo,2,2,0,Running,-2.000,2")
    referee.import_file(iracing_csv(*listed), "charted")
    chart = lap_chart((1, True, *[("Ada", 1, 60)] * 2), (2, True, *[("Bo", 2, 61)] * 2))
    referee.attach("charted", chart)
