"""How long work tells its caller where it stands."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Show no progress."""


def shown(progress: Progress, stage: str, items: Iterable[Item]) -> Iterator[Item]:
    listed = list(items)
    for done, item in enumerate(listed):
        progress(stage, done, len(listed))
        yield item
