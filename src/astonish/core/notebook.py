"""What makes a result at home in a notebook: data frames, a small table, and a short repr."""

import dataclasses
from collections.abc import Sized
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

from astonish.core.errors import AstonishError, check_choice
from astonish.core.frames import public_fields, rows_of, table_of
from astonish.core.text import counted, printable, shortened

if TYPE_CHECKING:
    import pyarrow

NO_MATHS = "tex2jax_ignore mathjax_ignore"  # or a notebook reads dollars as mathematics
_SHOWN_ROWS, _SHOWN_COLUMNS, _CELL_WIDTH, _SHOWN_WARNINGS = 10, 24, 60, 5


class Result:
    """A base for the dataclasses that public functions return. Give each `repr=False`, to keep this repr."""

    parts: ClassVar[tuple[str, ...]] = ()  # the fields that are tables; the first is the main one

    def to_arrow(self, part: str | None = None) -> "pyarrow.Table":
        """The main table, or the one that `part` names."""
        check_choice("the part", part or self.parts[0], self.parts)
        return self._table(part or self.parts[0])

    def to_pandas(self, part: str | None = None) -> Any:
        """`to_arrow`, as a pandas data frame."""
        _library("pandas")
        return self.to_arrow(part).to_pandas()

    def to_polars(self, part: str | None = None) -> Any:
        """`to_arrow`, as a Polars data frame."""
        return _library("polars").from_arrow(self.to_arrow(part))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _table(self, part: str) -> "pyarrow.Table":
        return table_of(getattr(self, part))

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={_brief(value)}" for name, value in public_fields(self).items() if value)
        return f"{type(self).__name__}({shortened(facts, 300)})"

    def _repr_html_(self) -> str:
        return html_table(self.to_arrow()) + self._notes_html()

    def _notes_html(self) -> str:
        skipped = getattr(self, "skipped", {})
        notes = getattr(self, "warnings", [])[:_SHOWN_WARNINGS]
        if skipped:
            notes.append(f"Skipped: {', '.join(f'{count:,} {why}' for why, count in skipped.items())}.")
        return "".join(html_note(note) for note in notes)


def _library(name: str) -> Any:
    from importlib import import_module

    try:
        return import_module(name)
    except ImportError as error:
        raise AstonishError(f"this needs {name}; run: pip install {name}") from error


def _brief(value: object) -> str:
    if isinstance(value, str):
        return repr(shortened(value, 40))
    if isinstance(value, Sized):
        return f"[{len(value):,}]"
    return f"{type(value).__name__}(…)" if dataclasses.is_dataclass(value) else repr(value)


def html_note(text: str) -> str:
    return f'<p class="{NO_MATHS}"><small>{escape(printable(text))}</small></p>'


def html_table(table: "pyarrow.Table") -> str:
    """The first rows of a table."""
    filled = [place for place, column in enumerate(table.columns) if column.null_count < len(table)]
    half = _SHOWN_COLUMNS // 2
    shown = table.select(filled if len(filled) <= _SHOWN_COLUMNS else filled[:half] + filled[-half:])
    head = "".join(f"<th>{_cell(name)}</th>" for name in shown.column_names)
    body = "".join(
        f"<tr>{''.join(f'<td>{_cell(value)}</td>' for value in row)}</tr>"
        for row in rows_of(shown.slice(0, _SHOWN_ROWS))
    )
    html = f'<table class="{NO_MATHS}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    if len(table) > _SHOWN_ROWS or not len(table):
        html += html_note(f"{counted(len(table), 'row')} in all; .to_pandas() has every one.")
    return html


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}"
    if isinstance(value, list | dict):
        return f"[{len(value):,}]"
    text = "" if value is None else " ".join(str(value)[: 10 * _CELL_WIDTH].split())
    return escape(printable(shortened(text, _CELL_WIDTH)))
