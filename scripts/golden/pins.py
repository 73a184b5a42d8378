"""The golden files and their pinned hashes."""

import json
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests" / "physics" / "golden"
HASHES = FOLDER / "hashes.json"


def pinned_hashes() -> dict[str, str]:
    """Each file's name, and the hash of its last frame."""
    return json.loads(HASHES.read_text(encoding="utf-8"))


def fault_in(name: str, final_hash: str) -> str | None:
    """Why a golden file does not verify to `final_hash`, if it does not."""
    from racereferee import Referee
    from racereferee.domain.errors import RefereeError
    from racereferee.replay.verify.verdict import Outcome

    try:
        verdict = Referee().verify(FOLDER / name)
    except RefereeError as error:
        return str(error)
    if verdict.verdict is not Outcome.VERIFIED:
        return f"{verdict.verdict}: {verdict.reason}"
    return None if verdict.final_hash == final_hash else f"ends on {verdict.final_hash}"


def copy_package(folder: Path) -> Path:
    """Lay the source out in `folder` as it installs, for another interpreter to import."""
    package = folder / "racereferee"
    sources = {ROOT / "app": package}
    sources |= {ROOT / n: package / n for n in ("domain", "physics", "replay", "projections")}
    shutil.rmtree(package, ignore_errors=True)
    for source, copy in sources.items():
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    return package
