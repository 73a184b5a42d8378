"""Self-contained pages, made from `templates/` and the modules and styles in `static/`."""

import base64
import hashlib
import json
import re
from importlib.resources import files

from markupsafe import Markup

from racereferee.files.templates import render

_STATIC = files("racereferee.viewer") / "static"
_REPLAY_STYLES = ("base", "layout", "tower", "hud", "controls", "sheets")
_SIBLING_IMPORT = re.compile(r'from "\./(\w+\.js)"')


def render_page(template: str, styles: tuple[str, ...], /, **values: object) -> str:
    """Fill a template that extends `page.html`, with the named style sheets inside it."""
    style = "".join((_STATIC / f"{name}.css").read_text("utf-8") for name in styles)
    return render("racereferee.viewer", template, style=Markup(style), **values)  # noqa: S704


def replay_page(title: str, page_data: object) -> str:
    """Return the replay page, with its data and all its JavaScript inside it."""
    import_map = _script_json({"imports": _module_urls("main.js", {})})
    return render_page(
        "replay.html",
        _REPLAY_STYLES,
        title=title,
        data=_script_json(page_data),
        import_map=import_map,
        import_map_digest=base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
        start_url=_module_url('import "viewer/main.js";'),
    )


def _script_json(value: object) -> Markup:
    """Return JSON for a script element. It has no `<`, so nothing in it can end the element."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))  # noqa: S704


def _module_urls(name: str, found: dict[str, str]) -> dict[str, str]:
    """Add a module and all that it imports to `found`, as data URLs by their import-map names."""
    if f"viewer/{name}" not in found:
        source = (_STATIC / name).read_text("utf-8")
        # A module in a data URL has no folder, so it cannot import by a relative path.
        found[f"viewer/{name}"] = _module_url(_SIBLING_IMPORT.sub(r'from "viewer/\1"', source))
        for sibling in _SIBLING_IMPORT.findall(source):
            _module_urls(sibling, found)
    return found


def _module_url(source: str) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
