"""Pins what later releases must keep. docs/internals/development.md says when to run each task."""

import argparse
import sys

from scripts.compatibility import fixtures, surface


def pin_surface(rewrite: bool) -> str | None:
    offered = surface.offered()
    if (lost := surface.lost(offered)) and not rewrite:
        return "\n  ".join(["These were released, and must stay as they are:", *lost])
    surface.PIN.write_text("".join(f"{line}\n" for line in offered), encoding="utf-8")
    print(f"pinned {len(offered)} lines in {surface.PIN.name}")
    return None


def make_fixture(name: str, rewrite: bool) -> str | None:
    from scripts.compatibility.contents import record_everything

    folder = fixtures.FOLDER / name
    if folder.exists() and not rewrite:
        return f"{name} exists, and must never change; give the new one another name"
    fixtures.make(folder, record_everything)
    print(f"wrote {name}: {sum(file.stat().st_size for file in folder.iterdir()):,} bytes")
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="compatibility", description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    pin = tasks.add_parser("surface", help="add what is new in the API, commands and routes")
    fixture = tasks.add_parser("fixture", help="record a store and files that must always open")
    fixture.add_argument("name", help="such as format-1")
    for task in (pin, fixture):
        task.add_argument("--rewrite", action="store_true", help="only for what was never released")
    given = parser.parse_args()
    if given.task == "surface":
        sys.exit(pin_surface(given.rewrite))
    sys.exit(make_fixture(given.name, given.rewrite))
