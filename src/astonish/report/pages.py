"""HTML pages that need no other file, and the report on a repository."""

import base64
import hashlib
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.text import printable
from astonish.core.types import StrPath

if TYPE_CHECKING:
    from astonish.risk.survey.repository import Survey

_SIGNATURE = b'<meta name="generator" content="Astonish">'


def render(template: str, path: Path, **values: Any) -> None:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.PackageLoader("astonish.report"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = templates.get_template(template).render(values)
    with replacing(path) as unfinished:
        unfinished.write_bytes(html.encode())


def check_destination(path: Path) -> None:
    """Only an earlier page of ours may be replaced."""
    if path.exists() and (not path.is_file() or (path.stat().st_size and _SIGNATURE not in _head(path))):
        raise AstonishError(f"{path} exists and is not an earlier report; choose another --output")


def write_report(survey: "Survey", path: StrPath) -> None:
    check_destination(Path(path))
    script = files(__package__).joinpath("templates/report.js").read_text(encoding="utf-8")
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    title = f"Risk in {printable(survey.name)}"
    render(
        "report.html",
        Path(path),
        title=title,
        data=_visible(asdict(survey)),
        script=script,
        script_hash=allowed,
    )


def _visible(value: Any) -> Any:
    """A control character or a change of writing direction is spelled out, so that it hides nothing."""
    if isinstance(value, str):
        return printable(value.replace("\t", "    "))
    if isinstance(value, dict):
        return {key: _visible(item) for key, item in value.items()}
    return list(map(_visible, value)) if isinstance(value, list | tuple) else value


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(500)
