"""Fuzzes each reader with atheris, and exits with 1 if any fails.

    python -m scripts.fuzz [--seconds 600] [--keep FOLDER] [TARGET...]

The seconds are of processor time, so that a busy machine does not shorten the search.
Each target's inputs, log and findings stay in FOLDER, and a later run goes on from them.
"""

import argparse
import os
import re
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import atheris

ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="TARGET")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    folder = (options.keep or Path(tempfile.mkdtemp(prefix="referee-fuzz-"))).resolve()
    # The physics runs compiled, so tracing its source would only slow the set-up.
    physics = [
        ".".join(["racereferee", *path.relative_to(ROOT).with_suffix("").parts])
        for path in (ROOT / "physics").rglob("*.py")
    ]
    with atheris.instrument_imports(include=["racereferee"], exclude=physics):
        import racereferee.races.transfer  # noqa: F401 (`Referee` would load the readers untraced)
        from scripts.fuzz.targets import targets

    failures = 0
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        known = targets()
        if unknown := set(options.names) - set(known):
            parser.error(f"there is no target {unknown.pop()}; there are {', '.join(known)}")
        for name in options.names or known:
            (corpus := folder / name / "corpus").mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(known[name].seeds):
                (corpus / f"seed-{number}").write_bytes(seed)
            log = folder / name / "log"
            # libFuzzer ends the process that it runs in.
            if not (child := os.fork()):
                status = 1
                try:
                    fuzz(known[name].read, corpus, log, options.seconds)
                except SystemExit as stop:
                    status = bool(stop.code)
                finally:
                    os._exit(status)  # Unwinding would delete the parent's folder.
            failed = os.waitpid(child, 0)[1] != 0
            runs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace"))
            outcome = f"FAILED, see {log}" if failed else "no finding"
            print(f"{name}: {''.join(runs) or '?'} runs, {outcome}", flush=True)
            failures += failed
    return bool(failures)


def fuzz(read, corpus: Path, log: Path, seconds: int) -> None:
    from racereferee.domain.errors import RefereeError

    @atheris.instrument_func
    def one_input(content: bytes) -> None:
        if time.process_time() > seconds:
            os.kill(os.getpid(), signal.SIGUSR1)  # libFuzzer then stops in good order.
        with suppress(RefereeError):
            read(content)

    with log.open("w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    limits = ["-timeout=300", "-rss_limit_mb=1024"]
    reports = ["-print_final_stats=1", f"-artifact_prefix={log.parent}/"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, *reports], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    sys.exit(main())
