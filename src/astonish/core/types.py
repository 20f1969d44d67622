"""How the library takes paths."""

import os
from collections.abc import Iterable
from pathlib import Path

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
