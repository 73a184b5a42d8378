"""The command and the environment that start an entry, inside bubblewrap where that works."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from racereferee import domain, physics
from racereferee.contests.entries import Program
from racereferee.files.text import MEGABYTE

_RUNNER = "racereferee.contests.runner"
_PACKAGE = Path(__file__).parents[1] / "__init__.py"
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_HOME = "/entry"
_SCRATCH_BYTES = 16 * MEGABYTE
_KEPT_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "APPDATA")


def command_for(entry: Program, folder: Path) -> list[str]:
    """Return what runs an entry whose files are in `folder`."""
    if entry.driver:
        return [sys.executable, "-P", "-m", _RUNNER, entry.driver]
    program, *arguments = entry.command
    if program in ("python", "python3"):
        return [sys.executable, *arguments]
    own = Path(program).as_posix() in entry.files
    return [str(folder / program) if own else installed(program) or program, *arguments]


def installed(program: str) -> str | None:
    """Find a program by its bare name. An entry cannot name a path, so it gets no other file."""
    found = shutil.which(program) if Path(program).name == program else None
    return found and str(Path(found).resolve())


def limited(command: Sequence[str], memory_mb: int, processor_s: int) -> list[str]:
    """Have the system refuse too much memory, and end an entry that outlives the referee."""
    if sys.platform != "linux":
        return [*command]
    limits = f"ulimit -d {memory_mb * MEGABYTE // 1024}; ulimit -t {processor_s}; ulimit -c 0"
    return ["/bin/sh", "-c", f'{limits}; exec "$@"', "entry", *command]


def contained(entry: Program, folder: Path, hidden: Sequence[Path]) -> list[str]:
    """Return the entry's command inside bubblewrap. `hidden` are folders that it must not see."""
    program = installed(entry.command[0]) if entry.command else None
    shown = [*_SYSTEM, *_python_paths(), *filter(None, [program])]
    covered = [one for one in hidden if any(map(one.is_relative_to, shown)) and one.is_dir()]
    return [
        *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp"),  # noqa: S108 (it is a new one)
        *(word for path in shown for word in ("--ro-bind-try", path, path)),
        *(word for path in covered for word in ("--tmpfs", str(path), "--remount-ro", str(path))),
        *("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
        *("--ro-bind", str(folder), _HOME, "--chdir", _HOME, "--remount-ro", "/"),
        *("--", *command_for(entry, Path(_HOME))),
    ]


def environment() -> dict[str, str]:
    """Return an entry's variables. None of the organiser's secrets is among them."""
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    return kept | {
        "PYTHONPATH": str(_PACKAGE.parents[1]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


@cache
def why_no_sandbox() -> str | None:
    """Try the sandbox on our own code, and return the reason if it does not work."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    trial = Program(name="", files={}, command=("python", "-c", f"import {_RUNNER}"))
    with TemporaryDirectory() as folder:
        command = contained(trial, Path(folder), ())
        ran = subprocess.run(command, env=environment(), capture_output=True, check=False)  # noqa: S603
    said = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"bubblewrap does not work here ({said})" if ran.returncode else None


def _python_paths() -> Iterator[str]:
    yield from (sys.base_prefix, str(Path(sys.executable).parent), f"{sys.prefix}/pyvenv.cfg")
    yield from site.getsitepackages()
    yield from [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)
    for file in (_PACKAGE, Path(domain.__file__), Path(physics.__file__)):
        # In a checkout, the installed files are links to the source.
        yield from (str(file.parent), str(file.resolve().parent))
