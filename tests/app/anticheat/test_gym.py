import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from examples.careful import drive
from racereferee import BadInputError
from racereferee.gym import ENV_ID


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"mode": "Race.Drag.QuarterMile", "buttons": ["clutch"]}])
def test_the_environment_passes_gymnasiums_own_check(options):
    check_env(gymnasium.make(ENV_ID, **options).unwrapped)


def test_a_later_episode_exports_as_a_ghost_that_the_board_accepts(cli, club):
    cli("board", "export", "cup")
    env = gymnasium.make(ENV_ID, plan="cup.toml")
    env.reset(seed=1)
    for _ in range(50):
        env.step(env.action_space.sample())
    env.reset(seed=2)
    laps_ms, gained, over = [], 0.0, False
    while not over:
        wish = drive(env.unwrapped.view)
        action = np.array([wish.steer, wish.throttle, wish.brake], np.float32)
        _, reward, over, _, info = env.step(action)
        gained += reward
        laps_ms += [info["lap_ms"]] if info.get("clean") else []
    env.unwrapped.export("agent.race")
    run = club.boards.submit("cup", "agent.race", "Agent")
    assert (run["accepted"], run["time_ms"], run["flags"]) == (True, min(laps_ms), [])
    assert gained == pytest.approx(2 * env.unwrapped.setup.track.length_m / 100, rel=0.01)


def test_an_action_that_is_not_a_number_never_reaches_the_step():
    env = gymnasium.make(ENV_ID).unwrapped
    _, start = env.reset()
    with pytest.raises(BadInputError, match="steer is nan"):
        env.step(np.array([np.nan, 0, 0], np.float32))
    assert env.view.frame == start["frame"]
