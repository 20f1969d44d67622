"""An edit that takes the `await` off a call and leaves the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from astonish.history.edits.rewrites import Rewrite
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.rules.broken_habit.awaiting import definitions_of, doubt_of_await, not_awaited, peers_of
from astonish.risk.rules.broken_habit.counting import OWN, Census
from astonish.risk.rules.broken_habit.promises import is_awaited_in, is_coroutine, is_synchronous
from astonish.risk.rules.doubts import Doubt, quoted, shown
from astonish.syntax.languages import LANGUAGES
from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.nodes import first_row, last_row

_LONGEST_CALL = 30  # rows
_SWEEP = 3  # calls of one function
_GATHERS = frozenset(
    {"gather", "all", "allSettled", "race", "WhenAll", "WhenAny", "join_all", "try_join_all", "as_completed"}
)
_SAYS_NEEDLESS = re.compile(
    r"(?:unnecessary|unneeded|needless|redundant|useless|extra|superfluous|n[o']t|without)"
    r"\W+a?wait|fire.and.forget",
    re.IGNORECASE,
)


class _Loss(NamedTuple):
    edited: EditedFile
    call: Call


def lost_awaits(reading: Reading, census: Census) -> Iterator[Doubt]:
    losses = [loss for edited in reading.files for loss in _losses_in(edited)]
    times = Counter(loss.call.name for loss in losses)
    for loss in losses:
        file, call = loss.edited.new, loss.call
        if _became_synchronous(call.name, reading):
            continue
        if doubt := not_awaited(file, call, census):
            yield replace(doubt, message=f"{doubt.message} It was awaited until this change.")
            continue
        peers = peers_of(file, call, census)
        definitions = definitions_of(peers)
        awaited = [
            one for one in peers.on_the_receiver_of(call).mentions if one.call and one.call.use.is_awaited
        ]
        is_meant = (
            (definitions and all(map(is_synchronous, definitions)) and (call.owner in OWN or not awaited))
            or (times[call.name] >= _SWEEP and not awaited)  # as when a library's function stops being async
            or (
                not file.traits.awaiting.is_immediate
                and _SAYS_NEEDLESS.search(reading.message_for(loss.edited))
            )
        )
        if not is_meant:
            message = f"This call of {quoted(call.name)} was awaited until this change."
            caller = file.function_around(call.node)  # evidence is always code as it now stands
            evidence = [shown(one.file, one.row) for one in awaited[:2]]
            evidence = evidence or [shown(file, caller.row if caller else call.row)]
            yield doubt_of_await(file, call, message, evidence)


def _losses_in(edited: EditedFile) -> Iterator[_Loss]:
    old, new = edited.old, edited.new
    if old is None or old.language not in LANGUAGES or new.language not in LANGUAGES:
        return
    if new.traits.awaiting.is_enforced:
        return
    seen = set[int]()
    for rewrite in edited.rewrites:
        if not any("await" in line.tokens for line in rewrite.removed):
            continue
        before, after = _calls_touching(old, rewrite.old_rows), _calls_touching(new, rewrite.new_rows)
        for call in after:
            was = [other for other in before if _identity(other) == _identity(call)]
            now = [other for other in after if _identity(other) == _identity(call)]
            awaited = [other for other in was if other.use.is_awaited]
            is_lost = len(was) == len(now) and was[now.index(call)] in awaited and not call.use.is_awaited
            if is_lost and call.node.id not in seen and not _is_left_to_others(new, call, rewrite):
                seen.add(call.node.id)
                yield _Loss(edited, call)


def _calls_touching(file: Outline, rows: range) -> list[Call]:
    """The calls on some rows, and those just above if `.await` may have had a line of its own."""
    near = file.calls(range(rows.start - _LONGEST_CALL, rows.stop + _LONGEST_CALL))
    above = 1 if file.traits.awaiting.is_suffix else 0
    return [
        call
        for call in near
        if first_row(call.node) < rows.stop and last_row(call.node) >= rows.start - above
    ]


def _identity(call: Call) -> tuple[str, str, Fate, str]:
    """What is called, and what becomes of the result."""
    return call.receiver, call.name, call.use.fate, call.use.name


def _is_left_to_others(file: Outline, call: Call, rewrite: Rewrite) -> bool:
    """Whether the promise is handed to the caller or awaited later, or the function can no longer wait."""
    function, use = file.function_around(call.node), call.use
    if (function and not function.is_async) or use.fate is Fate.DISCARDED:
        return True
    is_the_result = use.fate is Fate.RETURNED or (
        function is not None and use.holder in (function.node, function.body) and use.fate is Fate.UNKNOWN
    )
    if is_the_result:
        return not file.traits.awaiting.is_immediate
    if use.fate is Fate.DROPPED:
        return False
    lines = file.lines(range(call.row, function.rows.stop if function else file.rows.stop))
    if use.fate is Fate.ASSIGNED:
        is_a_field = "." in use.name  # which any method may wait for
        if is_awaited_in(file.lines(file.rows) if is_a_field else lines, use.name):
            return True
    is_gathered = any(
        not _GATHERS.isdisjoint(line.tokens) and "await" in line.tokens for line in (*lines, *rewrite.written)
    )
    return is_gathered or not rewrite.lost["await"]


def _became_synchronous(name: str, reading: Reading) -> bool:
    def coroutines(file: Outline | None) -> int:
        if file is None or file.language not in LANGUAGES:
            return 0
        definitions = (mention.definition for mention in reading.code.mentions_in(file, name))
        return sum(is_coroutine(definition) for definition in definitions if definition)

    return any(coroutines(edited.old) > coroutines(edited.new) for edited in reading.files)
