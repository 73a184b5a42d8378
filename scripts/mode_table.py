"""Rewrites the reference's tables of modes and channels: `python -m scripts.mode_table`."""

from pathlib import Path

from racereferee.domain.setup.shipped_modes import MODES, signature
from racereferee.replay.frames.channels import BODY_CHANNELS, CHANNELS

_REFERENCE = Path(__file__).parent.parent / "docs" / "reference"
PAGE = _REFERENCE / "rules.md"
CHANNEL_PAGE = _REFERENCE / "formats.md"


def with_fresh_table(page: str) -> str:
    """Return the page with its table of modes made from the catalogue."""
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
    ]
    return _with_section(page, "catalogue", lines)


def with_fresh_channels(page: str) -> str:
    """Return the page with its table of channels made from the source."""
    lines = [
        "| Channel | Meaning | Of | Between samples | Page step |",
        "|---|---|---|---|--:|",
        *(
            f"| `{name}` | {channel.meaning} | {'body' if name in BODY_CHANNELS else 'world'} "
            f"| {'smooth' if channel.smooth else 'held'} | {channel.page_step or ''} |"
            for name, channel in CHANNELS.items()
        ),
    ]
    return _with_section(page, "channels", lines)


def _with_section(page: str, name: str, lines: list[str]) -> str:
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    return "\n".join([page[: page.index(start)] + start, *lines, page[page.index(end) :]])


if __name__ == "__main__":
    PAGE.write_text(with_fresh_table(PAGE.read_text("utf-8")), "utf-8")
    CHANNEL_PAGE.write_text(with_fresh_channels(CHANNEL_PAGE.read_text("utf-8")), "utf-8")
