"""The habits of using a call's result, and of checking it."""

import re
from collections.abc import Callable

from astonish.risk.codebase.mentions import Mention
from astonish.risk.rules.broken_habit.counting import OWN, Census, Habit, Peers, Verdict
from astonish.risk.rules.doubts import Doubt, quoted
from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line
from astonish.syntax.outline.nodes import last_row, text_of
from astonish.syntax.outline.words import WORD, subwords

_FEWEST = 8
_MOVES_ON = frozenset({"next", "read", "skip", "consume", "advance", "wait", "ask", "args", "ready", "load"})
_GIVES_A_COPY = frozenset(
    {
        "replace",
        "replaceall",
        "strip",
        "trim",
        "lower",
        "upper",
        "tolowercase",
        "touppercase",
        "concat",
        "substring",
        "sorted",
    }
)
_WRITES = re.compile(r"\bawait\b|(?:\.|->|@)\w+(?:\[.*\])? *[-+|]?=(?!=)|\] *=(?!=)")
_STATEMENT_START = re.compile(rb"\s*(?:await )?[\w$@.:>-]*")
_TEST_IN_TEXT = re.compile(rb"\b(?:if|unless|assert\w*|switch|while)\b", re.IGNORECASE)
_TEST = re.compile(
    r"\b(?:if|unless|elif|while|switch|match|and|or)\b|\?|&&|\|\||[=!]=|&\.|assert|check|require|_ERR|valid",
    re.IGNORECASE,
)
_OPENS = (".", "->", "[")
_ALSO_CALLED_FOR_ITS_EFFECT = re.compile(r"\b(?:throw|raise)\b|return (?:\$?this|self|\*this)\b(?![.-])")


def not_used(file: Outline, call: Call, census: Census) -> Doubt | None:
    """Doubt a dropped result, if it is all that the function gives or says whether the call worked."""
    if call.use.fate is not Fate.DROPPED or _is_tried(call) or not file.function_around(call.node):
        return None
    if call.receiver.endswith(").") or not _MOVES_ON.isdisjoint(subwords(call.name)):
        return None  # the end of a fluent chain, or a step past something
    peers = _peers(file, call, census)
    habit = _strict(peers, _uses_the_result, lambda mention: not _starts_a_statement(mention))
    bodies = [text_of(one.definition.node) for one in peers.definitions if one.definition] if habit else []
    if habit is None or any(map(_ALSO_CALLED_FOR_ITS_EFFECT.search, bodies)) or _is_explained(file, call):
        return None
    if file.traits.may_be_dropped and any(re.search(file.traits.may_be_dropped, body) for body in bodies):
        return None
    checked = sum(bool(one.call and _checks_the_result(one.file, one.call)) for one in habit.keeping)
    is_a_status = 10 * checked >= 9 * len(habit.keeping)
    is_known = bool(bodies) or call.name.lower() in _GIVES_A_COPY
    if not is_a_status and (
        _may_be_for_its_effect(file, call) or not is_known or any(map(_WRITES.search, bodies))
    ):
        return None
    return _doubt(file, call, habit, f"is used at {habit.share}, but it is dropped here")


def _is_explained(file: Outline, call: Call) -> bool:
    return file.line(call.row - 1) is None and bool(
        file.text(call.row - 1).strip().startswith(("//", "/*", "*", "#"))
    )


def not_checked(file: Outline, call: Call, census: Census) -> Doubt | None:
    if (
        file.traits.is_null_safe
        or call.use.fate is not Fate.ASSIGNED
        or _checks_the_result(file, call) is not False
    ):
        return None
    # A further argument may be a default, which leaves nothing to check.
    peers = _peers(file, call, census).with_the_arity_of(call)
    habit = _strict(peers, _checks_the_result, _is_near_a_test)
    kept = sum(bool(one.call and one.call.use.fate is Fate.ASSIGNED) for one in habit.keeping) if habit else 0
    if habit is None or 2 * kept < len(habit.keeping):  # what is only ever compared is a value, not a failure
        return None
    return _doubt(file, call, habit, f"is checked at {habit.share}, but here it is used unchecked")


def _peers(file: Outline, call: Call, census: Census) -> Peers:
    peers = census.peers(file, call)
    if call.owner in OWN and not file.traits.has_global_functions and peers.in_file(file).definitions:
        peers = peers.in_file(file)
    is_distinctive = call.owner not in OWN and len(subwords(call.name)) > 2
    return peers if is_distinctive else peers.on_the_receiver_of(call)


def _strict(peers: Peers, keeps: Verdict, may_keep: Callable[[Mention], bool]) -> Habit | None:
    """A habit with no second exception, since a result is often dropped on purpose."""
    habit = peers.habit(keeps, _FEWEST, may_keep) if len(peers.mentions) > _FEWEST else None
    return habit if habit and habit.has_one_exception else None


def _starts_a_statement(mention: Mention) -> bool:
    return bool(_STATEMENT_START.fullmatch(mention.before))


def _is_near_a_test(mention: Mention) -> bool:
    return bool(
        _TEST_IN_TEXT.search(
            mention.file.source.text, mention.offset - len(mention.before), mention.offset + 400
        )
    )


def _is_tried(call: Call) -> bool:
    """Whether a call heads a `try`, and so may be made only to see whether it throws."""
    return call.reader.is_tried(call.use.holder)


def _may_be_for_its_effect(file: Outline, call: Call) -> bool:
    is_passed_to_fill = any(text_of(one).startswith(("&", "out ", "ref ")) for one in call.arguments)
    return is_passed_to_fill or file.traits.results_are_incidental


def _uses_the_result(_: Outline, call: Call) -> bool | None:
    """Whether a result is used. None inside a chain, or if it is only handed back: that shows nothing."""
    if call.use.fate in (Fate.UNKNOWN, Fate.RETURNED, Fate.RECEIVER):
        return None
    return call.use.fate not in (Fate.DROPPED, Fate.DISCARDED)


def _checks_the_result(file: Outline, call: Call) -> bool | None:
    use, function = call.use, file.function_around(call.node)
    if use.fate is not Fate.ASSIGNED:
        return (
            use.fate is Fate.TESTED
            if use.fate in (Fate.TESTED, Fate.RECEIVER, Fate.PASSED, Fate.DROPPED)
            else None
        )
    if file.reader.is_in_a_condition(use.holder):
        return True
    name = use.name.lstrip("$")
    is_cast = (
        call.node.parent is not None
        and call.node.parent.type in file.reader.casts
        and not file.traits.casts_are_unchecked
    )
    if function is None or is_cast or not WORD.fullmatch(name) or name in WORD.findall(call.receiver):
        return None
    later = file.lines(range(last_row(call.node) + 1, min(function.rows.stop, call.row + 40)))
    using = [line for line in later if name in line.tokens]
    if using and _tests(using[0], name):
        return True
    if any(_TEST.search(line.text) for line in using):
        return None
    is_opened = any(
        token == name
        and line.after(at) in _OPENS
        and not (file.traits.dot_joins_strings and line.after(at) == ".")
        for line in using[:2]
        for at, token in enumerate(line.tokens)
    )
    return False if is_opened else None


def _tests(line: Line, name: str) -> bool:
    """Whether a line tests a value itself, as for null or an error, and not some part or kind of it."""
    if {"if", "unless", "assert"}.isdisjoint(line.tokens) or {"instanceof", "isinstance"} & {*line.tokens}:
        return False
    followers = [line.tokens[at + 1 : at + 3] for at, token in enumerate(line.tokens) if token == name]
    return any(not after or after[0] not in _OPENS or after[-1] == "nil?" for after in followers)


def _doubt(file: Outline, call: Call, habit: Habit, fact: str) -> Doubt:
    message = f"The result of {quoted(call.name)} {fact}."
    return Doubt(
        file=file, row=call.row, subject=f"result {call.name}", message=message, evidence=habit.examples(file)
    )
