from functools import reduce

import attrs
import pytest

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.setup import garage as rules
from racereferee.domain.setup.garage import BuildJudged, Garage
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.vehicle import Customisation

EMPTY = Garage("Ana")
APPROVAL = BuildJudged(1, approved=True, by="Steward", reason="scrutineered")


def build(vehicle="gt", **changes):
    return attrs.evolve(VEHICLES[vehicle], id="mine", customisation=Customisation(**changes))


def after(garage, events):
    return reduce(rules.evolve, events, garage)


def saved(garage, vehicle, slot=1):
    return after(garage, rules.save(garage, vehicle, slot))


def approved(vehicle):
    garage = saved(EMPTY, vehicle)
    return after(garage, rules.judge(garage, APPROVAL, garage.builds[1]))


def test_a_build_may_spend_1000_points_and_not_1001():
    assert saved(EMPTY, build(power=400, grip=100)).builds[1].customisation.power == 400
    with pytest.raises(BadInputError, match="add up to 1001; the budget is 1000"):
        saved(EMPTY, build(power=401, grip=100))


def test_a_build_may_lose_8_kmh_per_100_kg_and_no_more():
    assert Customisation().speed_loss_kmh_per_100_kg == 8
    assert not list(rules.build_faults(build(added_mass_kg=100, speed_loss_kmh_per_100_kg=8)))
    (fault,) = rules.build_faults(build(added_mass_kg=100, speed_loss_kmh_per_100_kg=8.01))
    assert fault.field == "customisation.speed_loss_kmh_per_100_kg"


def test_a_build_cannot_get_round_the_budget_by_changing_its_base():
    lighter = attrs.evolve(build().base, body=attrs.evolve(build().base.body, mass_kg=500.0))
    with pytest.raises(BadInputError, match="changes only its tune and customisation"):
        saved(EMPTY, attrs.evolve(build(), base=lighter))


def test_a_garage_holds_ten_builds_until_one_is_removed():
    garage = EMPTY
    for power in range(10):
        garage = saved(garage, build(power=power), rules.slot_for(garage, build(power=power)))
    assert sorted(garage.builds) == list(range(1, 11))
    with pytest.raises(RefusedError, match="all 10 slots"):
        rules.slot_for(garage, build())
    assert rules.slot_for(after(garage, rules.remove(garage, 4)), build()) == 4


@pytest.mark.parametrize("slot", [0, 11])
def test_there_is_no_slot_outside_one_to_ten(slot):
    with pytest.raises(BadInputError, match=f"no slot {slot}"):
        saved(EMPTY, build(), slot)


def test_a_share_code_names_the_shipped_vehicle_and_the_slot():
    code = rules.share_code(saved(EMPTY, build("anti-grav"), 10).builds[10], 10)
    assert code == "V2-anti-grav-10"
    assert rules.is_share_code(code)
    assert not rules.is_share_code("V1-anti-grav-10")


def test_a_build_cannot_arrive_approved():
    assert not saved(EMPTY, build(approved=True)).builds[1].customisation.approved


def test_approval_lasts_until_the_build_changes():
    garage = approved(build(power=200))
    assert saved(garage, build(power=200)).builds[1].customisation.approved
    assert not saved(garage, build(power=201)).builds[1].customisation.approved


def test_nobody_approves_their_own_build():
    garage = saved(EMPTY, build())
    with pytest.raises(RefusedError, match="their own build"):
        rules.judge(garage, attrs.evolve(APPROVAL, by="ana "), garage.builds[1])


def test_an_approval_does_not_pass_to_a_build_that_the_steward_has_not_seen():
    garage = saved(EMPTY, build())
    with pytest.raises(RefusedError, match="has just been changed"):
        rules.judge(saved(garage, build(power=1)), APPROVAL, garage.builds[1])
