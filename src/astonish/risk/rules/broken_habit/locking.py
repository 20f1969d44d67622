"""The habit of making a call under a lock."""

import re

from astonish.risk.codebase.search import Codebase
from astonish.risk.rules.broken_habit.counting import OWN, Census
from astonish.risk.rules.doubts import Doubt, quoted
from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.nodes import ancestors, holds, text_of
from astonish.syntax.outline.words import subwords

_FEWEST = 4
_ANY_LOCK = re.compile(rb"(?<![bBcC])[Ll]ock\b|synchronize|[Mm]utex")
_TAKES = frozenset({"lock", "rlock", "rdlock", "wrlock", "acquire"})
_GIVES = frozenset({"unlock", "runlock", "release"})
_GUARD = re.compile(
    rb"lock_guard|unique_lock|scoped_lock|MutexLock|REQUIRES|lockdep_assert|assert_held|AssertHeld"
)
_SAYS_HELD = re.compile(r"(?<![bBcC])lock|unsafe|\bheld|synchroniz", re.IGNORECASE)
_ALONE = frozenset(
    {"init", "new", "create", "destroy", "free", "main", "setup", "del", "drop", "cleanup", "alloc"}
)


def not_locked(file: Outline, call: Call, census: Census) -> Doubt | None:
    has_locks = file.remembered(not_locked, lambda: len(_ANY_LOCK.findall(file.source.text)) >= _FEWEST)
    if not has_locks or not (_TAKES | _GIVES).isdisjoint(subwords(call.name)):
        return None
    peers = census.peers_in(file, call).on_the_receiver_of(call)
    function = file.function_around(call.node)
    if len(peers.mentions) <= _FEWEST or function is None:
        return None
    habit = peers.habit(_is_locked, _FEWEST, lambda _: True)
    if habit and _is_locked(file, call) is not False:
        return None
    if (
        habit is None
        or not habit.has_one_exception
        or call.use.fate is Fate.PASSED
        or len({other.file.function_around(other.call.node) for other in habit.keeping if other.call}) < 3
    ):
        return None
    if not _works_on_shared_state(file, call, census.code) or _may_be_called_locked(
        file, function, census.code
    ):
        return None
    name = quoted(call.receiver[-40:] + call.name)
    return Doubt(
        file=file,
        row=call.row,
        subject=f"lock {call.name}",
        message=f"{name} is called under a lock at {habit.share} in this file, but not here.",
        evidence=habit.examples(file),
    )


def _works_on_shared_state(file: Outline, call: Call, code: Codebase) -> bool:
    """Whether a call is of the file's own function or of a field's. Others are locked only by chance."""
    if call.owner in OWN:
        return any(mention.definition for mention in code.mentions_in(file, call.name))
    function = file.function_around(call.node)
    is_field = call.receiver.count(".") + call.receiver.count("->") > 1 or call.receiver.startswith(
        ("@", "_")
    )
    if is_field or function is None or not file.traits.implicit_self:
        return is_field and call.owner not in ("log", "logger")
    own = call.receiver.rstrip(".->")
    is_declared = re.search(rf"[\w>\]] {re.escape(own)}\b\s*[=,):]", text_of(function.node))
    return own[:1].islower() and not is_declared and call.owner not in ("log", "logger")


def _is_locked(file: Outline, call: Call) -> bool | None:
    """Whether a call is under a lock. None before the object is shared, or if the caller may hold one."""
    function = file.function_around(call.node)
    if function is None:
        return None
    if any(map(file.reader.holds_a_lock, ancestors(call.node))):
        return True
    if _GUARD.search(file.source.text, function.node.start_byte, call.node.start_byte):
        return True
    is_held = False
    for other in file.calls(range(function.rows.start, call.row)):
        words = subwords(other.name)
        if not _TAKES.isdisjoint(words):
            is_held = True
        elif not _GIVES.isdisjoint(words) and (block := other.use.holder.parent) is not None:
            is_deferred = other.use.holder.type in file.reader.deferrals
            is_held = is_held and (is_deferred or not holds(block, call.node))
    if is_held:
        return True
    is_exempt = function.is_constructor or not function.name or not _ALONE.isdisjoint(subwords(function.name))
    said = " ".join(map(file.text, range(function.rows.start - 4, function.row + 3)))
    return None if is_exempt or _SAYS_HELD.search(said) else False


def _may_be_called_locked(file: Outline, function: Definition, code: Codebase) -> bool:
    callers = [mention.call for mention in code.mentions_in(file, function.name) if mention.call]
    return any(_is_locked(file, caller) is not False for caller in callers)
