"""Reads the docs' pages, and the examples in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"


def text_of(page):
    return (DOCS / page).read_text("utf-8")


def blocks(page, language):
    """Return the page's code blocks in this language that have no file name."""
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def files(page):
    """Return the page's code blocks that are marked `file=NAME`, by name."""
    return dict(re.findall(r"```\w+ file=(\S+)\n(.*?)```", text_of(page), re.DOTALL))


def commands(page):
    """Return the arguments of each `referee` line in the page's `sh` blocks."""
    lines = "".join(blocks(page, "sh")).splitlines()
    words = (shlex.split(line.partition(" > ")[0], comments=True) for line in lines)
    return [arguments for program, *arguments in words if program == "referee"]
