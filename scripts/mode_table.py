"""Rewrites the table in docs/modes.md from the catalogue: `python -m scripts.mode_table`."""

import re
from pathlib import Path

from racereferee.domain.setup.shipped_modes import MODES, signature

PAGE = Path(__file__).parent.parent / "docs" / "modes.md"
_TABLE = re.compile(r"(?<=<!-- catalogue -->\n).*?(?=<!-- end of catalogue -->)", re.DOTALL)


def with_fresh_table(page: str) -> str:
    lines = [
        "| Mode | Scoring | Drivers | Dial | Track, vehicle | What decides it |",
        "|---|---|---|---|---|---|",
        *(
            f"| `{mode.id}` | {mode.scoring} | {mode.min_drivers}-{mode.max_drivers} "
            f"| {mode.ruleset.dial} | {mode.default_track}, {mode.default_vehicle} "
            f"| {mode.summary} |"
            for mode in MODES.values()
        ),
        "",
        f"The catalogue's signature, a CRC-32 of every setting, is `{signature()}`.",
        "",
    ]
    return _TABLE.sub(lambda _: "\n".join(lines), page)


if __name__ == "__main__":
    PAGE.write_text(with_fresh_table(PAGE.read_text("utf-8")), "utf-8")
