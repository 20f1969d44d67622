"""Which functions give a promise, and whether the code around a call treats its result as one."""

import re

from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line
from astonish.syntax.outline.nodes import ancestors, field, first_row, last_row, text_of
from astonish.syntax.outline.words import WORD

_MAY_BE_A_PROMISE = re.compile(r"Promise|Task|Future|Await|Coroutine|\b[aA]ny\b|\b[A-Z]\b")
_PENDING = re.compile(r"task|promise|future|fut\b|coro|awaitable|pending|^p$", re.IGNORECASE)
_OF_A_PROMISE = (
    "then|catch|finally|Result|Wait|GetAwaiter|ContinueWith|AsTask|Is(?:Comp|Canc|Fault)[a-z]+\\w*|Status"
    "|add_done_callback|cancel|__await__|__aenter__|boxed|fuse|instrument|poll|now_or_never|await"
)
_TAKES_A_PROMISE = (
    r"gather|wait|wait_for|all|race|allSettled|any|_task|_future|When\w+|pin!?|join!|select!|spawn|timeout"
    r"|schedule\w*|_coro\w*"
)
_KEEPS = re.compile("push|append|add|set|resolve|run|shield|track|expect|$", re.IGNORECASE)
_STARTS_IT = re.compile(r"deferred|sync\b|to_sync|task|future|background|thread|coro", re.IGNORECASE)
_DEFAULTS = ("??", "||", "&&", "or", "and")


def is_coroutine(definition: Definition) -> bool:
    """Whether a function surely gives a promise. An async generator is iterated, and not awaited."""
    if _return_type(definition).startswith(("Promise", "Task", "ValueTask")):
        return True
    return definition.is_async and not re.search(r"\byield\b|async void", text_of(definition.node))


def is_wrapped(definition: Definition) -> bool:
    """Whether it has a decorator that may start it, and so leave nothing to await."""
    return any(_STARTS_IT.search(text_of(one)) for one in definition.reader.decorators(definition.node))


def is_synchronous(definition: Definition) -> bool:
    """Whether a function gives none. One that is not async may still hand on another's."""
    if definition.is_async:
        return False
    if declared := _return_type(definition):
        return not _MAY_BE_A_PROMISE.search(declared)
    if definition.node.type in definition.reader.plain_functions:
        return True
    body = definition.body
    is_a_block = body is not None and "block" in body.type
    return is_a_block and not re.search(r"\breturn +\S", text_of(definition.node))


def _return_type(definition: Definition) -> str:
    declared = field(definition.node, "return_type", "returns")
    return text_of(declared).lstrip(": ") if declared else ""


def is_awaited(file: Outline, call: Call) -> bool | None:
    """Whether a call is awaited. None if it hands its promise on, or its function cannot wait."""
    if call.use.is_awaited:
        return None if call.use.is_entered else True
    function = file.function_around(call.node)
    return False if function and function.is_async and _needs_its_value(file, call, function) else None


def _needs_its_value(file: Outline, call: Call, function: Definition) -> bool:
    """Whether the result is dropped, or is treated as a value and not as a promise."""
    use = call.use
    match use.fate:
        case Fate.RETURNED:  # elsewhere an async function's promise follows the one that it returns
            return file.traits.awaiting.is_immediate
        case Fate.RECEIVER:
            return not re.fullmatch(_OF_A_PROMISE, use.name) and not _is_in_an_awaited_chain(call)
        case Fate.TESTED:
            operator = field(use.holder, "operator")
            return not operator or operator.type not in _DEFAULTS or "if" in file.text(first_row(use.holder))
        case Fate.PASSED:
            return (
                not file.traits.awaiting.is_often_passed
                and not re.search(_TAKES_A_PROMISE, use.name)
                and not _KEEPS.match(use.name)
            )
        case Fate.ASSIGNED:
            return not _PENDING.search(use.name) and _is_read_as_a_value(file, call, function)
    return use.fate is Fate.DROPPED


def _is_read_as_a_value(file: Outline, call: Call, function: Definition) -> bool:
    name = call.use.name
    if not WORD.fullmatch(name):  # taking a promise apart is a slip, but a field may keep one on purpose
        return name[0] in "{[(" or "," in name or file.traits.awaiting.is_immediate
    later = file.lines(range(last_row(call.node) + 1, function.rows.stop))
    return any(name in line.mentions for line in later) and not is_awaited_in(later, name)


def is_awaited_in(lines: list[Line], name: str) -> bool:
    """Whether some lines treat a variable as a promise."""
    name = re.escape(name)
    handled = re.compile(
        rf"await\W+{name}\b(?![.(\[])|\b{name}\.(?:{_OF_A_PROMISE})\b|(?:{_TAKES_A_PROMISE})\(.*\b{name}\b"
    )
    return any(handled.search(line.text) for line in lines)


def _is_in_an_awaited_chain(call: Call) -> bool:
    """Whether it leads to an awaited call, as `query` does in `await query().first()`."""
    for node in ancestors(call.node):
        if "await" in node.type:
            return True
        if node.start_byte != call.node.start_byte or "statement" in node.type:
            break
    return False
