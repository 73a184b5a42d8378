import gc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.browser",
    "tests.support.databases",
    "tests.support.leagues",
    "tests.support.races",
    "tests.support.service",
]

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# Derandomised, so that a failure repeats. No deadline, because a first example may compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real circuits and results, which their licences keep out of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def _away_from_the_users_store(monkeypatch):
    monkeypatch.delenv("REFEREE_STORE", raising=False)


def pytest_collection_finish():
    """Otherwise each full collection walks every module that any test imports."""
    gc.freeze()


def pytest_collection_modifyitems(items):
    """Start with the files that are slow or that wait on a clock, so that none is left to last."""
    first = (
        "tests/physics/test_floor",
        "tests/replay/test_evidence",
        "tests/service/",
        "tests/live/",
        "tests/test_",
        "tests/app/viewer/test_replay_page",
        "tests/physics/",
    )
    places = {item: [*map(item.nodeid.startswith, first), True].index(True) for item in items}
    items.sort(key=places.get)
