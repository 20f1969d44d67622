"""The habit of pairing a call with a release, on every path out of the function."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from tree_sitter import Node

from astonish.risk.codebase.mentions import Mention
from astonish.risk.rules.broken_habit.counting import Census, Verdict
from astonish.risk.rules.doubts import Doubt, Suggestion, quoted
from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line
from astonish.syntax.outline.nodes import ancestors, first_row, holds, last_row, one_line, squeezed
from astonish.syntax.outline.words import WORD, respelled, subwords

_FEWEST = 3
_RELEASES = {
    "lock": ("unlock",), "rlock": ("runlock",), "rdlock": ("unlock",), "wrlock": ("unlock",),
    "acquire": ("release",), "open": ("close",), "fopen": ("fclose",), "opendir": ("closedir",),
    "begin": ("end",), "enter": ("exit", "leave"), "push": ("pop",), "borrow": ("return",),
    "checkout": ("checkin",), "suspend": ("resume",), "connect": ("disconnect", "close"),
}  # fmt: skip
_MAY_SPAN_FUNCTIONS = frozenset({"begin", "push", "connect", "suspend"})
_LEAVES_IT_HELD = re.compile(
    "|".join([*_RELEASES, "start", "init", "pause", "hold", "freeze", "^main$"]), re.IGNORECASE
)


def not_released(file: Outline, function: Definition, census: Census) -> Iterator[Doubt]:
    for call in file.calls(function.rows):
        for release in _releases_of(call.name):
            if (
                file.function_around(call.node) is not function
                or _is_released(file, call, release) is not False
            ):
                continue
            peers = census.peers(file, call)
            if call.name in ("push", "open", "connect", "begin") or not call.owner:  # many things have these
                peers = peers.on_the_receiver_of(call)
            if habit := peers.habit(_verdict_on(release), _FEWEST, partial(_is_near, release)):
                releases = _releasing_calls(file, call, release)
                if not releases and all(one.owner != call.owner for one in habit.keeping):
                    continue  # nothing shows that this receiver is of the kind that needs one
                exit_line = _exit_without(file, call, releases) if releases else None
                fact = f"{quoted(call.name)} is followed by {quoted(release)} on every path at {habit.share}"
                yield Doubt(
                    file=file,
                    row=exit_line.row if exit_line else call.row,
                    subject=f"{release} {call.name}",
                    message=f"{fact}, but this path returns without it, after line {call.row + 1}."
                    if exit_line
                    else f"{fact}, but not in this function.",
                    evidence=habit.examples(file),
                    suggestion=_before(file, exit_line, releases[-1]) if exit_line else None,
                )
                break


@lru_cache(maxsize=100_000)
def _releases_of(name: str) -> list[str]:
    words = subwords(name)
    if "try" in words or words[:1] in (("is",), ("has",)):
        return []
    if name == "RLock":
        return ["RUnlock"]
    found = [respelled(name, (word,), (release,)) for word in words for release in _RELEASES.get(word, ())]
    return [release for release in found if release]


@cache
def _verdict_on(release: str) -> Verdict:
    """The verdict on whether a call is released. It is one object, so that its counts are remembered."""
    return partial(_is_released, release=release)


def _is_near(release: str, mention: Mention) -> bool:
    return mention.file.source.text.find(release.encode(), mention.offset) >= 0


def _handles(call: Call) -> set[str]:
    """What a call may take or give back: its receiver, its first argument and what it is assigned to."""
    texts = [call.receiver, *map(squeezed, call.arguments[:1])]
    texts += call.use.name.split(",")[:1] if call.use.fate is Fate.ASSIGNED else []
    return {text.strip("&*$.->: ") for text in texts} - {""}


def _releasing_calls(file: Outline, call: Call, release: str) -> list[Call]:
    function, own = file.function_around(call.node), _handles(call)
    others = file.calls(function.rows) if function else []
    return [
        other
        for other in others
        if (other.name == release and not (own and _handles(other)))
        or (_names_a_release(other.name, call.name, release) and own & _handles(other))
    ]


def _names_a_release(name: str, taking: str, release: str) -> bool:
    """Whether a name is the release, or a helper that does more, as `decref_and_unlock` does."""
    words = subwords(name)
    return name == release or ("and" in words and {*subwords(release)} - {*subwords(taking)} <= {*words})


def _is_released(file: Outline, call: Call, release: str) -> bool | None:
    """Whether a call is released on every path. None where the duty passes to someone else."""
    function = file.function_around(call.node)
    is_iterator = call.name == "begin" and call.use.fate is not Fate.DROPPED
    if function is None or is_iterator or call.use.holder.type in file.reader.managers:
        return None
    if call.owner and re.search(
        rf"\b(?:using|try ?\()[^;{{:]*\b{re.escape(call.owner)} ?=", one_line(function.node)
    ):
        return None  # its block disposes of it
    if call.use.fate is Fate.ASSIGNED and _is_disposed_of(file, call.use.name, function):
        return None
    if call.use.fate is Fate.ASSIGNED and "->" in call.use.name and file.traits.has_raw_handles:
        return None  # whoever has the structure can release it
    if releases := _releasing_calls(file, call, release):
        if all(other.row < call.row for other in releases):
            return None  # it is taken again for the caller
        return _exit_without(file, call, releases) is None
    is_wrapper = bool(_LEAVES_IT_HELD.search(function.name)) or len(file.lines(function.rows)) <= 4
    if (
        is_wrapper
        or not _MAY_SPAN_FUNCTIONS.isdisjoint(subwords(call.name))
        or call.use.fate in (Fate.RETURNED, Fate.PASSED, Fate.RECEIVER, Fate.UNKNOWN)
    ):
        return None
    if release.encode() in (function.node.text or b""):
        return None
    if call.use.fate is Fate.ASSIGNED:
        name = re.escape(call.use.name.split(",")[0])
        if re.search(
            rf"(?:return|yield|[^=!]=|:)\s*{name}\b(?![.(-])", one_line(function.node)
        ) or not WORD.fullmatch(call.use.name.split(",")[0]):
            return None
        if file.traits.has_raw_handles and _is_handed_over(file, call, function):
            return None
    return False


def _is_disposed_of(file: Outline, name: str, function: Definition) -> bool:
    disposal = file.traits.disposal
    return bool(disposal and re.search(rf"\b{re.escape(name)}(?:{disposal})", one_line(function.node)))


def _is_handed_over(file: Outline, call: Call, function: Definition) -> bool:
    """Whether a handle goes to a function that may keep it. Those of the C library have one-word names."""
    later = file.calls(range(call.row + 1, function.rows.stop))
    return any(
        len(subwords(other.name)) > 1 and call.use.name in map(squeezed, other.arguments) for other in later
    )


def _exit_without(file: Outline, call: Call, releases: list[Call]) -> Line | None:
    """The first `return` between a call and its last release that no release comes before."""
    if any(file.reader.always_runs(node) for other in releases for node in ancestors(other.node)):
        return None
    function, later = file.function_around(call.node), [other for other in releases if other.row > call.row]
    block = next(
        (
            node
            for node in ancestors(call.node)
            if last_row(node) > last_row(call.node) and node.type not in file.reader.ifs
        ),
        None,
    )
    for line in file.lines(range(last_row(call.node) + 1, later[-1].row)) if later and block else ():
        node = file.node_of(line, line.tokens.index("return")) if "return" in line.tokens else None
        if (
            node is None
            or block is None
            or file.function_around(node) is not function
            or not holds(block, node)
        ):
            continue
        branch = next((outer for outer in ancestors(node) if outer.type in file.reader.ifs), None)
        if (
            branch is None
            or _is_failure_of(file, call, branch)
            or not _handles(call).isdisjoint(line.tokens[line.tokens.index("return") + 1 :][:1])
        ):
            continue
        is_covered = any(
            other.row <= line.row
            and (
                holds(branch, other.node)
                or line.row - other.row < 4
                or holds(other.use.holder.parent or node, node)
            )
            for other in later
        )
        if not is_covered:
            return line
    return None


def _is_failure_of(file: Outline, call: Call, branch: Node) -> bool:
    """Whether a branch is the test of whether the call worked, in which case there is nothing to release."""
    if call.use.fate is Fate.DROPPED:
        return False
    if any(
        holds(outer, call.node) and outer.type in file.reader.ifs for outer in (branch, *ancestors(branch))
    ):
        return True
    tests = [
        outer
        for outer in (branch, *ancestors(branch))
        if outer.type in file.reader.ifs and first_row(outer) > call.row
    ]
    first = next((check for check in file.checks(range(call.row, first_row(branch) + 1)) if check.body), None)
    return first is not None and first.node in tests


def _before(file: Outline, line: Line, release: Call) -> Suggestion | None:
    above = file.lines(range(line.row - 3, line.row))[-1:]
    is_in_a_block = above and (above[0].tokens[-1] in ("{", ":") or above[0].indent == line.indent)
    if line.tokens[0] != "return" or not is_in_a_block:
        return None
    return Suggestion.of(file, range(line.row, line.row), line.indent + file.text(release.row).strip())
