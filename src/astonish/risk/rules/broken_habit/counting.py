"""Counting how a function's other calls go."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cached_property
from typing import NamedTuple

from astonish.core.findings import CodeEvidence
from astonish.core.memory import Memory
from astonish.risk.codebase.mentions import Mention
from astonish.risk.codebase.search import Codebase
from astonish.risk.rules.doubts import shown
from astonish.syntax.outline.calls import Call
from astonish.syntax.outline.files import Outline

KEEPING_FOR_EACH_BREAKING = 9
OWN = ("", "self", "this", "cls")  # receivers that say nothing of which class is meant

# Whether a call keeps a habit; None if it tells nothing.
Verdict = Callable[[Outline, Call], bool | None]


class Habit(NamedTuple):
    keeping: list[Mention]
    breaking: int  # calls, apart from the doubted one and those written with it
    calls: int  # all that tell, the doubted one too

    @property
    def share(self) -> str:
        return f"{len(self.keeping):,} of {self.calls:,} calls"

    @property
    def has_one_exception(self) -> bool:
        """Whether the doubted call is the only one to break it."""
        return self.calls == len(self.keeping) + 1

    def examples(self, near: Outline) -> list[CodeEvidence]:
        nearest = sorted(self.keeping, key=lambda mention: mention.file.path != near.path)
        return [shown(mention.file, mention.row) for mention in nearest[:2]]


class Census:
    """The code whose calls are counted, and the rows of each path that the change under review wrote."""

    def __init__(self, code: Codebase, written: Mapping[str, Collection[int]]) -> None:
        self.code, self._written, self._remembered = code, written, Memory()

    def peers(self, file: Outline, call: Call) -> "Peers":
        """The mentions in the whole project that may be of the function that is called."""
        peers = self._remembered(
            (call.name, file.family), lambda: Peers(self.code.mentions(call.name, file.family), self)
        )
        return peers.with_the_arity_of(call) if file.traits.arity_tells_overloads else peers

    def peers_in(self, file: Outline, call: Call) -> "Peers":
        return self._remembered(
            (call.name, file), lambda: Peers(self.code.mentions_in(file, call.name), self)
        )

    def is_written(self, mention: Mention) -> bool:
        return mention.row in self._written.get(mention.file.path, ())


class Peers:
    """The mentions of a name that may be of one function. Whatever is counted of them is counted once."""

    def __init__(self, mentions: list[Mention], census: Census) -> None:
        self.mentions, self._census, self.remembered = mentions, census, Memory()

    def where(self, name: Hashable, is_wanted: Callable[[Mention], bool]) -> "Peers":
        """Some of them. `name` stands for the choice."""
        return self.remembered(name, lambda: Peers(list(filter(is_wanted, self.mentions)), self._census))

    def with_the_arity_of(self, call: Call) -> "Peers":
        return self.where(("arity", call.arity), lambda mention: len(mention.arguments) == call.arity)

    def in_file(self, file: Outline) -> "Peers":
        return self.where(("in", file.path), lambda mention: mention.file.path == file.path)

    def on_the_receiver_of(self, call: Call) -> "Peers":
        """Those whose receiver has the same name, which is all that tells two classes' methods apart."""
        return self.where(("on", call.owner), lambda mention: mention.owner == call.owner)

    @cached_property
    def definitions(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.may_be_definition and mention.definition]

    def habit(self, keeps: Verdict, fewest: int, may_keep: Callable[[Mention], bool]) -> Habit | None:
        """The habit that all but the doubted call have, if at least `fewest` and nearly all of them keep it.

        `may_keep` goes by the text alone, and must hold for each call that keeps it. It spares much parsing.
        """
        habit = self.remembered(keeps, lambda: self._count(keeps, may_keep))
        return habit if habit and len(habit.keeping) >= fewest else None

    def _count(self, keeps: Verdict, may_keep: Callable[[Mention], bool]) -> Habit | None:
        doubtful = [mention for mention in self.mentions if not may_keep(mention)]
        likely = [mention for mention in self.mentions if may_keep(mention)]
        keeping, old, written = [], 0, 0
        for mention in (*doubtful, *likely) if likely or len(doubtful) < KEEPING_FOR_EACH_BREAKING else ():
            verdict = keeps(mention.file, mention.call) if mention.call else None
            if verdict:
                keeping.append(mention)
            elif verdict is not None and self._census.is_written(mention):
                written += 1
            elif verdict is not None:
                old += 1
                if KEEPING_FOR_EACH_BREAKING * (old - 1) > len(likely):
                    return None
        if not old + written and not keeping:
            return None
        # A slip made twice is still a slip, but a change that outdoes the habit is setting a new one.
        excused = min(written, max(len(keeping), 2))
        breaking = max(old + written - max(excused, 1), 0)
        is_habit = KEEPING_FOR_EACH_BREAKING * breaking <= len(keeping)
        return Habit(keeping, breaking, len(keeping) + max(old + written, 1)) if is_habit else None
