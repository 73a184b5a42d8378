"""Each finding has a pack that raises it, and cooking never touches a race."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from racereferee import Inputs, Referee
from racereferee.cooking.body import Link, mechanics_of
from tests.support import docs

CAR = {"vehicles/aurelia.toml": 'extends = "gt"\ndamage.cosmetic_only = true'}
TRACK = {"tracks/home.toml": 'extends = "four-gates"'}
MAKE = 'makes = [{ vehicle = "aurelia", licensor = "Aurelia", luxury = %s }]\n'
CONTRACT = """[[contracts]]
licensor = "Aurelia"
vehicles = ["aurelia"]
regions = ["global"]
starts = 2030-01-01
ends = "2030-12-31"
"""
LICENSED = MAKE % "false" + CONTRACT
BREAKABLE = {"vehicles/aurelia.toml": 'extends = "gt"'}


def cooked(tmp_path, files, settings="", day="2030-06-01", **options):
    for name, text in (files | {"pack.toml": settings or "makes = []"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return Referee.cook(tmp_path, day=day, **options)


def powertrain(**targets):
    return {"powertrains/volt.toml": "".join(f"{k} = {v!r}\n" for k, v in targets.items())}


def test_the_shipped_content_is_ready_in_every_region(cli, tmp_path):
    regions = (word for one in ("global", "us", "uk", "china") for word in ("--region", one))
    assert cli("cook", "-o", "all.json", *regions).status == 0
    manifest = json.loads((tmp_path / "all.json").read_text())
    assert (manifest["status"], manifest["findings"]) == ("ready", [])
    assert sum(one["kind"] == "mode" for one in manifest["items"]) == 25


@pytest.mark.parametrize("angles_deg", [(0, 0), (30, 45), (110, -155)])
def test_a_two_link_arm_matches_the_closed_form(angles_deg):
    (m1, m2), (l1, l2), (q1, q2) = (2.1, 1.6), (0.32, 0.36), map(math.radians, angles_deg)
    arm = mechanics_of(
        [
            Link(name="upper", length_m=l1, mass_kg=m1, angle_deg=angles_deg[0]),
            Link(name="fore", parent="upper", length_m=l2, mass_kg=m2, angle_deg=angles_deg[1]),
        ]
    )
    fore, coupling = m2 * l2**2 / 3, m2 * l1 * l2 / 2 * math.cos(q2)
    whole = m1 * l1**2 / 3 + m2 * l1**2 + fore + 2 * coupling
    assert arm.mass_matrix == pytest.approx(
        np.array([[whole, fore + coupling], [fore + coupling, fore]])
    )
    elbow_nm = 9.81 * m2 * l2 / 2 * math.cos(q1 + q2)
    shoulder_nm = 9.81 * (m1 / 2 + m2) * l1 * math.cos(q1) + elbow_nm
    assert arm.gravity_torque_nm == pytest.approx([shoulder_nm, elbow_nm])


@pytest.mark.parametrize(
    ("chassis", "top_kmh", "sprint_s"),
    [("electric", 250, 3.5), ("street", 150, 11), ("gt", 300, 4)],
)
def test_a_cooked_powertrain_meets_its_targets_when_it_is_raced(
    cli, tmp_path, chassis, top_kmh, sprint_s
):
    targets = powertrain(
        chassis=chassis, top_speed_kmh=top_kmh, zero_to_100_s=sprint_s, range_km=200
    )
    assert cooked(tmp_path, targets)["status"] == "ready"
    assert cli("cook", ".", "-o", "out/pack.json").status == 0
    (tmp_path / "road.txt").write_text('kind = "stage"\npoints = [[0, 0, 9, 9], [4000, 0, 9, 9]]')
    seen = []

    def flat_out(view):
        seen.append((view.time_s, view.speed_mps * 3.6))
        return Inputs(throttle=float(view.started))

    track = (tmp_path / "road.txt").rename(tmp_path / "out" / "road.toml")
    Referee().run(track=track, vehicle="out/cooked/volt.toml", drivers=[flat_out])
    assert max(kmh for _, kmh in seen) == pytest.approx(top_kmh, rel=0.05)
    assert next(time_s for time_s, kmh in seen if kmh >= 100) == pytest.approx(sprint_s, rel=0.05)


BLOCKED, ATTENTION = "blocked", "needs-attention"
FINDINGS = {
    "an empty pack": ({}, "", BLOCKED, "has no vehicle"),
    "a bad file": (CAR | {"modes/x.toml": "lapz = 1"}, "", BLOCKED, "lapz"),
    "bad settings": (CAR, "shipsin = 1", BLOCKED, "shipsin"),
    "two of one id": (
        CAR | {"vehicles/b.toml": 'extends="gt"\nid="aurelia"'},
        "",
        BLOCKED,
        "id of",
    ),
    "a stray file": (CAR | {"lost.toml": ""}, "", ATTENTION, "not cooked"),
    "a file too deep": (CAR | {"vehicles/old/a.toml": ""}, "", ATTENTION, "not cooked"),
    "a misspelt folder": (CAR | {"track/a.toml": ""}, "", ATTENTION, "not cooked"),
    "a file from Notepad": (CAR | {"vehicles/a.toml.txt": ""}, "", ATTENTION, "not cooked"),
    "a copy of a licensed car": (
        *(CAR | {"vehicles/copy.toml": 'extends = "aurelia.toml"'}, LICENSED),
        *(BLOCKED, "no contract with Aurelia names it"),
    ),
    "a licensed chassis": (
        *(CAR | powertrain(chassis="Aurelia", top_speed_kmh=150, zero_to_100_s=9), LICENSED),
        *(BLOCKED, "no contract with Aurelia names it"),
    ),
    "a powertrain with a vehicle's id": (
        {"vehicles/volt.toml": 'extends = "gt"'} | powertrain(top_speed_kmh=150, zero_to_100_s=9),
        *("", BLOCKED, "id of another vehicle"),
    ),
    "a misspelt make": (TRACK, MAKE % "false", BLOCKED, "no vehicle 'aurelia'"),
    "an unknown region": (CAR, 'ships_in = ["mars"]', BLOCKED, "mars is no region"),
    "wet tyres": ({"vehicles/a.toml": 'extends="gt"\ntune.compound="wet"'}, "", ATTENTION, "rains"),
    "no harness": (CAR, "[[seats]]\nharness_n=0\nhip_height_m=0.3", ATTENTION, "braking"),
    "no bolsters": (CAR, "[[seats]]\nbolster_n = 0", ATTENTION, "cornering"),
    "a stool": (CAR, "[[seats]]\nsupport=[[-1,-1],[0,0],[-1,1]]", ATTENTION, "at rest"),
    "a weak joint": (
        *(CAR, "[[body.links]]\nname='arm'\nlength_m=1\nmass_kg=9\nangle_deg=0\nmax_torque_nm=9"),
        *(ATTENTION, "needs 44 Nm"),
    ),
    "no grip": (powertrain(top_speed_kmh=200, zero_to_100_s=1), "", BLOCKED, "nearest on this"),
    "a heavy battery": (
        *(powertrain(top_speed_kmh=200, zero_to_100_s=6, range_km=1500), ""),
        *(ATTENTION, "battery weigh"),
    ),
    "a slow disk": (TRACK, "[[worlds]]\nstream_mb_per_s = 5", ATTENTION, "km/h needs"),
    "little memory": (TRACK, "[[worlds]]\nmemory_mb = 64", BLOCKED, "tiles in view"),
    "small terrain": (TRACK, "[[worlds]]\nterrain = [[0, -50], [99, 50]]", BLOCKED, "holds only"),
    "one road": (TRACK, "[[worlds]]\nroads=[{points=[[0,0],[99,0]]}]", ATTENTION, "cover only"),
    "no contract": (CAR, MAKE % "false", BLOCKED, "no contract with Aurelia names it"),
    "another region": (CAR, 'ships_in = ["us"]\n' + LICENSED, BLOCKED, "covers us"),
    "a past contract": (CAR, LICENSED.replace("12-31", "05-31"), BLOCKED, "it is 2030-06-01"),
    "a contract that ends": (CAR, LICENSED.replace("12-31", "06-20"), ATTENTION, "ends on"),
    "forbidden damage": (BREAKABLE, LICENSED, BLOCKED, "contract with Aurelia allows only"),
    "a broken luxury car": (
        *(BREAKABLE, MAKE % "true" + CONTRACT + 'damage = "FullDamage"'),
        *(BLOCKED, "luxury car allows only"),
    ),
    "impaired driving": (
        {"modes/DrunkDash.toml": "extends = 'Circuit'"},
        "",
        BLOCKED,
        "impaired driving",
    ),
    "a death": ({"modes/x.toml": 'summary = "Kill them all"'}, "", BLOCKED, "incapacitated"),
}


@pytest.mark.parametrize(("files", "settings", "status", "words"), FINDINGS.values(), ids=FINDINGS)
def test_a_pack_raises_its_finding(tmp_path, files, settings, status, words):
    manifest = cooked(tmp_path, files, settings)
    first = manifest["findings"][0]
    assert (manifest["status"], words in f"{first['field']} {first['problem']}") == (status, True)


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        (CAR | TRACK, LICENSED),
        (BREAKABLE, LICENSED + 'damage = "FullDamage"'),
        ({"modes/x.toml": 'family = "DeathRace"\nsummary = "Kill them all"'}, ""),
        ({"Modes/x.TOML": 'extends = "DeathRace"\nsummary = "Kill them all"'}, ""),
        (
            CAR | dict.fromkeys(["vehicles/a.png", "vehicles/a.toml~", "tracks/LICENSE.txt"], "?"),
            "",
        ),
        (
            {"tracks/a.csv": "x,y\n0,0\n300,0\n600,0\n900,0", "tracks/a.toml": 'extends = "a.csv"'},
            "",
        ),
    ],
)
def test_what_its_contract_allows_is_ready(tmp_path, files, settings):
    assert cooked(tmp_path, files, settings)["findings"] == []


def test_a_digest_follows_an_items_meaning_and_not_its_layout(tmp_path):
    texts = [
        'extends = "gt"',
        '# A car\r\nextends="GT"\r\n',
        'extends = "gt"\ntune.wing_scale = 1.1',
    ]
    same, spaced, other = (cooked(tmp_path, {"vehicles/a.toml": t})["sha256"] for t in texts)
    assert same == spaced != other


def test_cooking_is_refused_inside_a_live_frame(league):
    def driver(view):
        return Referee.cook() if view.frame == 0 else Inputs(throttle=1)

    plan = league.store.with_name("short.toml")
    plan.write_text("[ruleset]\ntime_limit_s = 1")
    assert "never from a live frame" in league.run(plan, drivers=[driver]).warnings[0]


def test_a_region_changes_what_is_shown_and_no_hash(league, visit):
    plan = league.store.with_name("short.toml")
    plan.write_text("[ruleset]\ntime_limit_s = 2")
    race = league.run(plan, mode="Pursuit.Evade", bots=1).race
    before = league.verify(race)
    pages = {
        one: league.watch(race, plan.with_name(f"{one}.html"), region=one)
        for one in ("us", "china")
    }
    assert visit(pages["us"], "#camera=follow").get_by_title("Change units").inner_text() == "mph"
    us, china = (page.read_text("utf-8") for page in pages.values())
    assert ['"subdued":true' in us, '"subdued":true' in china] == [False, True]
    assert [bool(re.search('"objective":"[^"]*police', page)) for page in (us, china)] == [
        True,
        False,
    ]
    assert league.verify(race) == before
    assert all(before.final_hash in page for page in (us, china))


def test_the_guides_examples_run(cli):
    for name, text in docs.files(page := "guides/cooking.md").items():
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)
    assert [cli(*command).status for command in docs.commands(page)] == [0, 0]
    *parts, licences = docs.blocks(page, "toml")
    manifest = cooked(Path("pack"), CAR | TRACK, "\n".join([licences, *parts]))
    assert manifest["status"] == "needs-attention"
    assert {one["check"] for one in manifest["findings"]} == {"body", "world"}
