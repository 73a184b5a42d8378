import attrs

from racereferee import Referee
from racereferee.domain.setup.handling import KEYBOARD_ASSISTS, Profile
from racereferee.domain.setup.shipped_modes import CIRCUIT
from tests.support.keys import late_keyboard_driver


def test_on_off_keys_200_ms_late_lap_within_a_quarter_of_the_expert_bot(tmp_path):
    referee = Referee(tmp_path / "keys.db")
    arcade = attrs.evolve(CIRCUIT.ruleset, profile=Profile.ARCADE, dial=0, laps=2)
    modes = [
        attrs.evolve(CIRCUIT, ruleset=ruleset)
        for ruleset in (arcade, attrs.evolve(arcade, assists=KEYBOARD_ASSISTS))
    ]
    expert = referee.laps(referee.run(mode=modes[0], bots=1, difficulty="expert").race)
    keys = referee.laps(referee.run(mode=modes[1], drivers={"Keys": late_keyboard_driver()}).race)
    assert len(keys) == 2
    for own, best in zip(keys, expert, strict=True):
        assert own["valid"]
        assert own["lap_ms"] <= 1.25 * best["lap_ms"]
