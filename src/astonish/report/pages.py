"""HTML pages that need no other file."""

from pathlib import Path
from typing import Any

from astonish.core.files import check_replaceable, first_bytes, replacing

_SIGNATURE = b'<meta name="generator" content="Astonish">'


def render(template: str, path: Path, **values: Any) -> None:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.PackageLoader("astonish.report"), autoescape=True)
    html = templates.get_template(template).render(values)
    with replacing(path) as unfinished:
        unfinished.write_bytes(html.encode())


def check_destination(path: Path) -> None:
    """Raise unless a page may be written there. Only an earlier one of ours may be replaced."""
    check_replaceable(path, "an earlier report", lambda file: _SIGNATURE in first_bytes(file))
