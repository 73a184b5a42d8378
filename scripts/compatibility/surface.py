"""The public surface as lines of text: the Python API, the commands and the HTTP routes.

Whatever a caller must give stands on one line, and each option on a line of its own. So a
compatible change only adds lines, and any other loses one.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from scripts.compatibility.python_api import python_lines

PIN = Path(__file__).resolve().parents[2] / "tests" / "compatibility" / "surface.txt"


def offered() -> list[str]:
    return [*python_lines(), *command_lines(), *route_lines()]


def pinned() -> list[str]:
    return PIN.read_text(encoding="utf-8").splitlines() if PIN.exists() else []


def lost(lines: list[str]) -> list[str]:
    return sorted(set(pinned()) - set(lines))


def command_lines() -> Iterator[str]:
    import typer.main

    from racereferee.cli import app_for

    return _command_lines(typer.main.get_command(app_for()), "referee")


def _command_lines(command, name: str) -> Iterator[str]:
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one.param_type_name == "option"]
    needed = [_takes(one) for one in arguments if one.required]
    needed += [f"{one.opts[0]} {_takes(one)}" for one in options if one.required]
    yield " ".join([name, *needed])
    for place, one in enumerate(arguments, start=1):
        if not one.required:
            yield f"{name} [argument {place}: {_takes(one)}]"
    for one in options:
        for spelling in (*one.opts[one.required :], *one.secondary_opts):
            yield f"{name} [{spelling}{_option_details(one)}]"
    for word, below in sorted(getattr(command, "commands", {}).items()):
        yield from _command_lines(below, f"{name} {word}")


def _option_details(option) -> str:
    if option.is_flag:
        return ""
    default = "" if option.default in (None, "") else f" = {option.default}"
    return f" {_takes(option)}{default}" + (f", or ${option.envvar}" if option.envvar else "")


def _takes(parameter) -> str:
    """Write whether a parameter is a number or text. The library's own names for types change."""
    kinds = getattr(parameter.type, "types", [parameter.type])
    words = ("N" if kind.name.startswith(("int", "float")) else "TEXT" for kind in kinds)
    return " ".join(words) + "..." * (parameter.multiple or parameter.nargs == -1)


def route_lines() -> Iterator[str]:
    from racereferee import Referee
    from racereferee.service import sockets

    with tempfile.TemporaryDirectory() as folder, Referee(Path(folder, "s.db")).service() as served:
        schema = served.app.openapi()
    for path, methods in sorted(schema["paths"].items()):
        for method, operation in sorted(methods.items()):
            fields = sorted(_fields(operation, schema["components"]["schemas"]))
            route = f"{method.upper()} {path}"
            token = " with a token" * bool(operation.get("security"))
            yield route + token + "".join(f", {field}" for field, needed in fields if needed)
            yield from (f"{route} [{field}]" for field, needed in fields if not needed)
    yield from sorted(f"WEBSOCKET {route.path}" for route in sockets.router.routes)


def _fields(operation: dict, schemas: dict) -> Iterator[tuple[str, bool]]:
    for one in operation.get("parameters", ()):
        if one["in"] != "path":
            yield f"{one['in']} {one['name']}: {_kind(one['schema'])}", one["required"]
    for media, content in operation.get("requestBody", {}).get("content", {}).items():
        for body in content["schema"].get("anyOf", [content["schema"]]):
            found = schemas[body["$ref"].rpartition("/")[2]] if "$ref" in body else body
            for name, field in found.get("properties", {}).items():
                where = "json" if media.endswith("json") else "form"
                yield f"{where} {name}: {_kind(field)}", name in found.get("required", ())


def _kind(field: dict) -> str:
    choices = [one for one in field.get("anyOf", [field]) if one.get("type") != "null"]
    return " | ".join(one.get("type") or one["$ref"].rpartition("/")[2] for one in choices)
