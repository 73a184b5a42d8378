"""One self-contained page: the modules and styles in `static/`, with the data to play."""

import base64
import hashlib
import html
import json
import re
from importlib.resources import files

from racereferee.files.postable import one_line

STATIC = files("racereferee.viewer") / "static"

_REPLAY_STYLES = ("base", "layout", "tower", "hud", "controls", "sheets")
_SIBLING_IMPORT = re.compile(r'from "\./(\w+\.js)"')
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; \
style-src 'unsafe-inline'; script-src {scripts}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
{body}
</html>
"""


def as_text(value: object) -> str:
    return html.escape(one_line("" if value is None else str(value)))


def page(title: str, styles: tuple[str, ...], body: str, scripts: str = "'none'") -> str:
    """Its policy lets the browser load nothing from anywhere."""
    style = "".join((STATIC / f"{name}.css").read_text("utf-8") for name in styles)
    return _PAGE.format(title=as_text(title), style=style, body=body, scripts=scripts)


def replay_page(title: str, page_data: object) -> str:
    # With no `<` left in it, nothing in the data can end its element.
    data = json.dumps(page_data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    modules = _modules_behind("main.js", {})
    import_map = json.dumps({"imports": modules})
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    start = _module_url('import "viewer/main.js";')
    body = (
        "<body><noscript>This replay needs JavaScript.</noscript>\n"
        f'<script type="application/json" id="page-data">{data}</script>\n'
        f'<script type="importmap">{import_map}</script>\n'
        f'<script type="module" src="{start}"></script></body>'
    )
    return page(title, _REPLAY_STYLES, body, f"data: 'sha256-{digest}'")


def _modules_behind(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module in a data URL has no folder, so it names its siblings through the import map."""
    if f"viewer/{name}" not in found:
        source = (STATIC / name).read_text("utf-8")
        found[f"viewer/{name}"] = _module_url(_SIBLING_IMPORT.sub(r'from "viewer/\1"', source))
        for sibling in _SIBLING_IMPORT.findall(source):
            _modules_behind(sibling, found)
    return found


def _module_url(source: str) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
