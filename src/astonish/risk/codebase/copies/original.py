"""A rewrite, with the code that was around it."""

from dataclasses import dataclass
from functools import cached_property

from astonish.history.edits.rewrites import Rewrite
from astonish.syntax.functions import ANONYMOUS, short_name
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, Tokens
from astonish.syntax.outline.words import subwords

CONTEXT = 8  # lines on each side of a core
ASYNC_WORDS = frozenset({"await", "async", "sync", "asyncio"})


@dataclass(frozen=True)
class Original:
    rewrite: Rewrite  # inside a function
    old: Outline
    new: Outline

    @property
    def name(self) -> str:
        """The name of its function. A closure has none."""
        name = short_name(self.rewrite.function_name)
        return "" if name == ANONYMOUS else name

    @cached_property
    def above(self) -> list[Line]:
        """The lines above its core, nearest first."""
        start = self.rewrite.old_rows.start
        rows = range(max(self.rewrite.old_function_rows.start, start - 3 * CONTEXT), start)
        return self.old.lines(rows)[::-1][:CONTEXT]

    @cached_property
    def core(self) -> list[Line]:
        return self.old.lines(self.rewrite.old_rows)

    @cached_property
    def below(self) -> list[Line]:
        stop = self.rewrite.old_rows.stop
        return self.old.lines(range(stop, min(self.rewrite.old_function_rows.stop, stop + 3 * CONTEXT)))[
            :CONTEXT
        ]


def twin_name(name: str) -> str:
    """What a name has in common with its twins'.

    >>> twin_name("ReadAllAsync"), twin_name("read_all")
    ('readall', 'readall')
    """
    return "".join(word for word in subwords(name) if word not in ASYNC_WORDS)


def synchronous(line: Line) -> Tokens:
    """A line's tokens, without what only makes it asynchronous."""
    if "await" not in line.tokens and "async" not in line.tokens:
        return line.tokens
    text = "\0".join(line.tokens).replace("\0.\0ConfigureAwait\0(\0false\0)", "").replace("\0.\0await", "")
    return tuple(token for token in text.split("\0") if token not in ("await", "async"))
