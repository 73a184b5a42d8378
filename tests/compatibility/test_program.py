"""A program written against release 1 prints what it printed then."""

import json
import shutil
import subprocess
import sys

from scripts.compatibility.fixtures import FOLDER, differences


def test_release_1s_program_gives_the_same_answers(tmp_path):
    shutil.copytree(FOLDER / "format-1", tmp_path, dirs_exist_ok=True)
    command = [sys.executable, FOLDER / "release-1" / "program.py"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    printed = json.loads((FOLDER / "release-1" / "printed.json").read_text("utf-8"))
    assert list(differences(printed, json.loads(ran.stdout.splitlines()[-1]))) == []
