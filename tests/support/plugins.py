"""A fixture that installs plug-ins, as pip would, for one test."""

import os
import sys

import pytest

from racereferee.physics import installed
from tests.support.docs import ROOT

EXAMPLE = ROOT / "examples" / "pymunk-engine"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Takes a package's entry points and its files. With no argument, it removes the package."""
    (site := tmp_path / "site").mkdir()
    (about := site / "theirs-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n")
    for folder in (site, EXAMPLE):
        monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (site, EXAMPLE))))

    def put(entry_points="", files=None):
        (about / "entry_points.txt").write_text(entry_points)
        for name, text in (files or {}).items():
            (site / name).write_text(text)
        installed.installed.cache_clear()

    yield put
    put()
    for file in site.glob("*.py"):
        sys.modules.pop(file.stem, None)
