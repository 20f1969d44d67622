"""What all plots share: their frame, their text and their files."""

import io
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.text import printable
from astonish.core.types import StrPath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")


def check_plot_name(path: Path | None) -> None:
    if path and path.suffix.lower()[1:] not in _FORMATS:
        raise AstonishError(f"a plot's name must end in .png, .svg or .pdf, unlike {path}")


def new_figure(width: float = 7.5, height: float = 4.8, dpi: int = 150) -> "Figure":
    return _figure_type()(figsize=(width, height), dpi=dpi, layout="constrained")


@cache
def _figure_type() -> "type[Figure]":
    from matplotlib.figure import Figure

    class Plot(Figure):
        """A figure that a notebook shows, although pyplot does not know of it."""

        def _repr_png_(self) -> bytes:
            image = io.BytesIO()
            self.savefig(image, format="png", dpi=100)
            return image.getvalue()

    return Plot


def new_axes(x: str, y: str, title: str) -> "Axes":
    axes = new_figure().subplots()
    axes.set(xlabel=x, ylabel=y, title=title)
    axes.grid(alpha=0.25)
    return axes


def plain(text: str) -> str:
    """Text for a label. Matplotlib reads dollars as mathematics, and hides what starts with an underscore."""
    return printable(text).lstrip("_").replace("$", r"\$")


def finish(axes: "Axes", path: StrPath | None, legend_beside: bool = False) -> "Figure":
    """Add the legend, and write the figure if there is a path."""
    if legend_beside:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    else:
        axes.legend(frameon=False, loc="best")
    figure = axes.get_figure(root=True)
    assert figure
    return saved(figure, path)


def saved(figure: "Figure", path: StrPath | None) -> "Figure":
    if path is not None:
        check_plot_name(file := Path(path))
        with replacing(file) as unfinished:
            figure.savefig(unfinished, format=file.suffix.lower()[1:])
    return figure
