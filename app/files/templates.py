"""HTML from Jinja2 templates, in which a user's text stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from racereferee.domain.times import clock
from racereferee.files.postable import one_line


def render(package: str, template: str, /, **values: object) -> str:
    """Fill a template from a package's `templates` folder. Every value is escaped."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["clock"] = clock
    return environment


def _printable(value: object) -> str:
    """Show None as nothing, and control characters as spaces."""
    return value if isinstance(value, Markup) else one_line("" if value is None else str(value))
