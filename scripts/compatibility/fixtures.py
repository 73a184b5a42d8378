"""A fixture is a folder: a store, files exported from it, and what the commands said of them."""

import io
import json
import shlex
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, redirect_stdout
from pathlib import Path

from racereferee import Referee
from racereferee.cli import main

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests" / "compatibility"
STORE, ANSWERS = "referee.db", "answers.json"
_KEPT = (STORE, f"{STORE}-tokens", "*.race", "*.pub")
_WORDING = {"why", "what", "wording", "detail", "warnings"}
"""Sentences that the referee writes, which a later release may put better."""


def make(folder: Path, record: Callable[[Referee], list[str]]) -> None:
    """`record` fills a store in the current folder, and returns the commands to pin."""
    with tempfile.TemporaryDirectory() as name, chdir(name):
        answers = {command: answer(command) for command in record(Referee(STORE))}
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for file in (file for pattern in _KEPT for file in Path().glob(pattern)):
            if file.name.startswith(STORE):
                with closing(sqlite3.connect(file)) as database:
                    database.execute("VACUUM")
            shutil.copyfile(file, folder / file.name)
        lines = (f"{json.dumps(command)}: {json.dumps(said)}" for command, said in answers.items())
        (folder / ANSWERS).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    for file in folder.iterdir():
        if any(str(place).encode() in file.read_bytes() for place in (ROOT, name)):
            raise SystemExit(f"{file.name} holds a path of this machine")


def answer(command: str) -> dict[str, object]:
    """A command's exit status and JSON, on the store in the current folder."""
    with redirect_stdout(io.StringIO()) as printed:
        status = main([*shlex.split(command), "--json", "--store", STORE])
    return {"status": status, "json": _without_wording(json.loads(printed.getvalue() or "null"))}


def differences(pinned: object, found: object, at: str = "") -> Iterator[str]:
    """A later release may add keys, and nothing else may differ."""
    if isinstance(pinned, dict) and isinstance(found, dict):
        for key, value in pinned.items():
            yield from differences(value, found.get(key, ...), f"{at}.{key}")
    elif isinstance(pinned, list) and isinstance(found, list) and len(pinned) == len(found):
        for place, pair in enumerate(zip(pinned, found, strict=True)):
            yield from differences(*pair, f"{at}[{place}]")
    elif pinned != found:
        yield f"{at} was {pinned!r}, and is {'missing' if found is ... else repr(found)}"


def _without_wording(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_wording(one) for key, one in value.items() if key not in _WORDING}
    return list(map(_without_wording, value)) if isinstance(value, list) else value
