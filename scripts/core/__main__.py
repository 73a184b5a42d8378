"""python -m scripts.core build    make the files in physics/cores from the Python source
python -m scripts.core check    make them again, and fail unless every byte is the same
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import zstandard

FOLDER = Path(__file__).resolve().parents[2] / "physics" / "cores"


def built() -> Iterator[tuple[Path, bytes]]:
    from scripts.core.lowering import lower_kernels
    from scripts.core.webassembly import linker, webassembly_of

    linker()
    module = lower_kernels()
    yield FOLDER / "physics.bc.zst", zstandard.compress(module.as_bitcode(), 19)
    yield FOLDER / "physics.wasm", webassembly_of(module)


def build() -> None:
    for path, content in built():
        path.write_bytes(content)
        print(f"wrote {path.name}: {len(content):,} bytes")


def check() -> None:
    if stale := [path.name for path, content in built() if path.read_bytes() != content]:
        sys.exit(f"The source does not give {' or '.join(stale)}. Run `scripts/run.py core build`.")
    print("The cores agree with the source.")


if __name__ == "__main__":
    if not (task := {"build": build, "check": check}.get(" ".join(sys.argv[1:]))):
        sys.exit(__doc__)
    if sys.flags.hash_randomization:  # numba walks sets, whose order would change the bytes.
        again = [sys.executable, *sys.orig_argv[1:]]
        sys.exit(subprocess.call(again, env=os.environ | {"PYTHONHASHSEED": "0"}))
    task()
