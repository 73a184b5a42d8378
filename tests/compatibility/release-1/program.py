"""A user's program, written against release 1. Never change it.

Run in a copy of ../format-1, it prints what the API answers. `printed.json` is what it printed
under release 1, commit 4f5eb2d.
"""

import hashlib
import io
import json

import attrs
import gymnasium
import numpy as np

from racereferee import BadInputError, Call, Inputs, Referee, RefusedError, Upload
from racereferee.cli import main

KIM = {"by": "Kim", "reason": "Seen on the replay"}
LAPS = b"driver,lap,time\nAda,1,61\nBen,1,62\nAda,2,61.5\nBen,2,61\n"


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def rows(results):
    return [(row.position, row.driver, row.laps, row.total_ms, row.status) for row in results.rows]


def refusal(call):
    try:
        call()
    except (BadInputError, RefusedError) as error:
        return "bad input" if isinstance(error, BadInputError) else "refused"


def drive(view):
    aim = view.road_ahead(12 + view.speed_mps / 3)
    steer = max(-1, min(1, 2.5 * aim.right_m / max(aim.ahead_m, 1)))
    return Inputs(steer, throttle=0.6 if view.speed_mps < 16 else 0)


def stored(referee):
    for race in ("dispute", "mayhem", "goal-score", "pit-stop-in-rain"):
        frames, incidents = referee.verify(race).frames, referee.incidents(race)
        yield f"evidence {race}", [referee.evidence(race, i["id"])["digest"] for i in incidents[:4]]
        yield f"seek {race}", digest([referee.seek(race, at) for at in (0, frames // 2)])
        yield f"tower {race}", digest(referee.tower(race, range(0, frames, 200)))
        referee.write_inputs(race, table := io.StringIO())
        yield f"inputs {race}", digest(table.getvalue())
    driver = referee.results("dispute").rows[0].driver
    yield "telemetry", digest(referee.telemetry("dispute.race", driver))
    yield "file", attrs.asdict(referee.verify("dispute.race", key="stewards.pub"))
    yield "source", digest(referee.source("server").content.hex())
    yield (
        "season",
        [(r["driver"], r["points"]) for r in referee.seasons.standings("cup")["drivers"]],
    )
    yield "board", [(r["entrant"], r["time_ms"]) for r in referee.boards.show("yard")["rows"]]
    yield "audit", [(f["race"], f["kind"]) for f in referee.auditor.audit(["dispute"])["flags"]]


def driven(referee):
    def control(view):
        return [Call("retire", "Bot 1", reason="Oil")] if view.time_s == 20 else None

    report = referee.run(race="mine", laps=1, bots=2, drivers={"Me": drive}, orders=control)
    yield "run", (report.frames, report.cars, report.final_hash, rows(referee.results("mine")))
    yield "floor", referee.floor(track="drag-strip", vehicle="street").floor_ms
    # The second of these ends a what-if early, with the race.
    for race, kind in (("late", "missed braking point"), ("close", "side by side")):
        culprit, incidents = referee.stage(kind, race=race), referee.incidents(race)
        yield race, (culprit, [referee.evidence(race, one["id"])["digest"] for one in incidents])
    env = gymnasium.make("racereferee.gym:RaceReferee/Ghost-v0", track="drag-strip")
    env.reset()
    yield "gym", [round(env.step(np.float32([0, 1, 0]))[1], 6) for _ in range(60)][-1]


def stewarded(referee):
    yield "import", referee.import_file(Upload("laps.csv", LAPS), "club")
    stewards = referee.stewards("club")
    protest = stewards.protest("Ada", lap=2, by="Ben", reason="Pushed me wide")
    ruling = stewards.rule(protest.id, penalties={"time": 5000}, **KIM)
    yield "ruling", (protest.id, ruling.id, ruling.version, rows(referee.results("club")))
    yield "earlier", rows(referee.results("club", as_of=protest.version))
    stewards.penalty("Ben", {"time": 5}, **KIM)
    yield "penalties", [(one["id"], one["kind"], one["amount"]) for one in stewards.penalties()]
    yield "final", stewards.finalize(**KIM).version
    yield "too late", refusal(lambda: stewards.penalty("Ada", {"places": 1}, **KIM))
    yield "nobody", refusal(lambda: referee.results("nothing"))
    yield (
        "command",
        main(["export", "club", "-o", "club.race"]) or referee.verify("club.race").verdict,
    )


if __name__ == "__main__":
    parts = (stored, driven, stewarded)
    print(json.dumps(dict(answer for part in parts for answer in part(Referee("referee.db")))))
