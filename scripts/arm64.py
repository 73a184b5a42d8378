"""Verify the golden races on an emulated ARM64 processor: `python3 -m scripts.arm64 [CORE...]`.

Needs Debian 12 with its `qemu-user` or `qemu-user-static` package. An ARM64 Python and the wheels
are unpacked into build/arm64 and kept there; nothing is installed on the system.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.golden.pins import ROOT, copy_package
from scripts.run import CONSTRAINTS, run, uv

FOLDER = ROOT / "build" / "arm64"
PYTHON = "python3.11"
QEMU = shutil.which("qemu-aarch64-static") or "qemu-aarch64"


def unpack_python(system: Path) -> None:
    """Fetch through a private apt state, so that the machine's own stays as it is."""
    state = FOLDER / "apt"
    for part in ("lists/partial", "archives/partial"):
        (state / part).mkdir(parents=True, exist_ok=True)
    (state / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Debug::NoLocking": "true",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--no-install-recommends", PYTHON, "libstdc++6")
    unpacked = state / "unpacked"
    for package in sorted(state.glob("archives/*.deb")):
        run("dpkg-deb", "--extract", package, unpacked)
    unpacked.rename(system)


def main() -> int:
    if missing := [tool for tool in (QEMU, "apt-get", "dpkg-deb") if not shutil.which(tool)]:
        sys.exit(f"{missing[0]} is missing. This needs Debian 12 with the qemu-user package.")
    system, wheels, source = FOLDER / "system", FOLDER / "wheels", FOLDER / "source"
    if not system.exists():
        unpack_python(system)
    target = ("--python-platform", "aarch64-manylinux_2_28", "--python-version", "3.11")
    wanted = ("--requirements", "pyproject.toml", "--constraints", CONSTRAINTS)
    uv("pip", "install", "--python", sys.executable, *target, *wanted, "--target", wheels)
    copy_package(source)

    python = (QEMU, "-L", system, system / "usr" / "bin" / PYTHON)
    environment = {
        "PYTHONHOME": str(system / "usr"),
        "PYTHONPATH": os.pathsep.join(map(str, (source, wheels))),
        "REFEREE_CACHE": str(FOLDER / "cache"),
    }
    status = 0
    cores = sys.argv[1:] or ("portable", "native", "python")
    if "native" in cores:  # An emulated process cannot start another, so the build is run here.
        build = [*python, "-m", "racereferee.physics.cores.building"]
        subprocess.run(build, env=os.environ | environment, stdout=subprocess.DEVNULL, check=True)
    for core in cores:
        print(f"The {core} core:", flush=True)
        status |= subprocess.run(
            [*python, "-m", "scripts.golden", "check"],
            cwd=ROOT,
            env={**os.environ, **environment, "REFEREE_CORE": core},
            check=False,
        ).returncode
    return status


if __name__ == "__main__":
    sys.exit(main())
