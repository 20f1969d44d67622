"""The habit of awaiting a call."""

import re
from collections.abc import Sequence

from astonish.core.findings import CodeEvidence
from astonish.risk.codebase.mentions import Mention
from astonish.risk.rules.broken_habit.counting import OWN, Census, Habit, Peers
from astonish.risk.rules.broken_habit.promises import is_awaited, is_coroutine, is_synchronous, is_wrapped
from astonish.risk.rules.doubts import Doubt, Suggestion, quoted, shown
from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.words import WORD, subwords

_FEWEST = 3
_FEWEST_ON_ANY_RECEIVER = 10  # of a library's method, with a name that many classes have
_OFTEN_SYNCHRONOUS = frozenset(  # on the files, streams and collections of standard libraries
    {"read", "write", "close", "send", "run", "all", "get", "set", "add", "put", "pop", "update", "clear"}
)
_TWIN_MARK = re.compile("^_|a?sync|aio", re.IGNORECASE)


def not_awaited(file: Outline, call: Call, census: Census) -> Doubt | None:
    awaiting = file.traits.awaiting
    if awaiting.is_enforced or not _has_async(file):
        return None
    if call.owner in awaiting.blocking_objects or (
        call.name in awaiting.handlers and call.use.fate is Fate.DROPPED
    ):
        return None
    if call.node.type in file.reader.constructions or is_awaited(file, call) is not False:
        return None
    if call.receiver.count("::") > 1 and not call.receiver.startswith("crate"):
        return None  # another library's, by its full path
    function = file.function_around(call.node)
    assert function
    peers = peers_of(file, call, census)
    if not peers.remembered(not_awaited, lambda: any(map(_speaks_of_waiting, peers.mentions))):
        return None
    meant = _definitions_meant(file, call, function, peers)
    if any(one.definition and is_wrapped(one.definition) for one in meant):
        return None
    are_async = [bool(one.definition and is_coroutine(one.definition)) for one in meant]
    is_defined_async = bool(are_async) and all(are_async)
    if (
        call.owner in OWN
        and meant
        and all(one.definition and is_synchronous(one.definition) for one in meant)
    ):
        return None
    habit = _habit(peers, call, is_defined_async, any(are_async))
    if habit is None and is_defined_async and _never_runs(file, call):
        habit = Habit(keeping=[], breaking=0, calls=1)
    if habit is None or len(habit.keeping) < _fewest_to_go_by(file, call, function):
        return None
    if _is_common(call) and call.name.lower() in _OFTEN_SYNCHRONOUS and not habit.has_one_exception:
        return None
    needs_a_neighbour = _is_easily_mistaken(call, function, habit, is_defined_async) or (
        call.owner in OWN and not is_defined_async and _may_be_synchronous(peers, call)
    )
    if needs_a_neighbour and not any(_is_a_neighbour(one, file, call, function) for one in habit.keeping):
        return None
    return _doubt(file, call, habit, meant[0] if is_defined_async else None)


def peers_of(file: Outline, call: Call, census: Census) -> Peers:
    """The definitions that a call may be of, and their calls in files that can wait."""
    peers = census.peers(file, call).where(
        _has_async, lambda one: _has_async(one.file) or one.may_be_definition
    )
    if call.owner not in OWN or not peers.in_file(file).definitions:
        return peers
    return peers.in_file(file)  # they come before any others of that name


def definitions_of(peers: Peers) -> list[Definition]:
    return [mention.definition for mention in peers.definitions if mention.definition]


def _definitions_meant(file: Outline, call: Call, function: Definition, peers: Peers) -> list[Mention]:
    """Those that can take a call. Its own class's comes first for `self`, and is no other receiver's."""
    is_counted = not file.traits.ignores_arity and len(call.arguments) == call.arity
    is_on_self = call.owner in OWN and (bool(call.owner) or file.traits.implicit_self)
    own, others = list[Mention](), list[Mention]()
    for mention in peers.definitions:
        definition = mention.definition
        if definition is None or (is_counted and not definition.accepts(call.arity)):
            continue
        if definition.owner and not (
            call.receiver or is_on_self or mention.file.function_around(definition.node)
        ):
            continue  # a method, and the call is of a plain function
        is_own = bool(function.owner) and (mention.file.path, definition.owner) == (file.path, function.owner)
        (own if is_own else others).append(mention)
    if is_on_self:
        return own or others
    return others if call.receiver else [*own, *others]


def _habit(peers: Peers, call: Call, is_defined_async: bool, may_be_async: bool) -> Habit | None:
    """The other calls' habit of awaiting. The surer they are of one async function, the fewer it takes."""
    on_its_receiver = peers.on_the_receiver_of(call)
    if not may_be_async and call.owner in OWN:  # a callback, known only by what it is given
        on_its_receiver = on_its_receiver.with_the_arity_of(call)
    anywhere = _habit_on_any_receiver(peers, call, is_defined_async, may_be_async)
    return anywhere or on_its_receiver.habit(is_awaited, 1 if may_be_async else 2, _is_near_await)


def _habit_on_any_receiver(
    peers: Peers, call: Call, is_defined_async: bool, may_be_async: bool
) -> Habit | None:
    if not is_defined_async and _may_be_synchronous(peers, call):
        return None
    if call.owner in ("super", "base") and not is_defined_async:  # an async class often wraps a blocking one
        return None
    alike = peers.where(bool(call.owner), lambda mention: bool(mention.owner) == bool(call.owner))
    if not may_be_async and peers.definitions:  # the other calls are of those, and this one is not
        return None
    if not may_be_async:
        alike = alike.with_the_arity_of(call)
    if not _is_common(call):
        return alike.habit(is_awaited, 0 if is_defined_async else 2, _is_near_await)
    # With such a name no call may break the habit.
    # Receivers that end alike, as `ready_event` and `done_event` do, are likely of one class.
    kind = "".join(subwords(call.receiver[-80:])[-1:])
    akin = alike.where(("akin", kind), lambda mention: mention.owner.endswith(kind))
    habit = alike.habit(is_awaited, _FEWEST, _is_near_await)
    if habit is None or habit.breaking:
        return None
    is_general = may_be_async or (
        len(habit.keeping) >= _FEWEST_ON_ANY_RECEIVER and len({one.owner for one in habit.keeping}) >= _FEWEST
    )
    is_sure = is_general and call.name.lower() not in _OFTEN_SYNCHRONOUS
    return habit if is_sure or akin.habit(is_awaited, _FEWEST, _is_near_await) else None


def _may_be_synchronous(peers: Peers, call: Call) -> bool:
    """Whether a synchronous function could take the call, other than an async class's blocking twin."""

    def rivals() -> list[Definition]:
        definitions = definitions_of(peers)
        twins = {_TWIN_MARK.sub("", one.owner) for one in definitions if is_coroutine(one)}
        return [
            one
            for one in definitions
            if is_synchronous(one) and not (one.owner and _TWIN_MARK.sub("", one.owner) in twins)
        ]

    return any(one.accepts(call.arity) for one in peers.remembered(_may_be_synchronous, rivals))


def _is_common(call: Call) -> bool:
    """Whether it is of a method that many classes may have, such as `close`."""
    return call.owner not in OWN and len(subwords(call.name)) == 1 and not call.name.startswith("__")


def _never_runs(file: Outline, call: Call) -> bool:
    """Whether it is dropped, and cannot well be of a library's function with the same name."""
    return file.traits.awaiting.is_lazy and call.use.fate is Fate.DROPPED and not _is_common(call)


def _fewest_to_go_by(file: Outline, call: Call, function: Definition) -> int:
    """How many other calls must be awaited. A call that may well be meant needs more against it."""
    if _is_parameter(file, call, function):  # it could be any function
        return 5
    if call.use.fate is Fate.PASSED:
        return _FEWEST
    if call.use.fate is Fate.RETURNED:
        return 2
    return 1 if call.name == function.name else 0


def _is_easily_mistaken(call: Call, function: Definition, habit: Habit, is_defined_async: bool) -> bool:
    """Whether the other calls may be of another class's method, or of the function that makes this call."""
    is_alone = len(habit.keeping) == 1
    if call.name == function.name:  # it may wrap a blocking namesake
        return not function.accepts(call.arity) or (is_alone and not is_defined_async)
    return is_alone and _is_common(call)


def _is_a_neighbour(other: Mention, file: Outline, call: Call, function: Definition) -> bool:
    """Whether another call is made in the same class, on the same receiver."""
    around = other.file.function_at(other.row) if other.file.path == file.path else None
    return around is not None and around.owner == function.owner and other.owner == call.owner


def _has_async(file: Outline) -> bool:
    return file.remembered(_has_async, lambda: b"async" in file.source.text)


def _is_near_await(mention: Mention) -> bool:
    if mention.file.traits.awaiting.is_suffix:
        return b".await" in mention.file.source.text[mention.offset : mention.offset + 400]
    return b"await" in mention.before or mention.before.strip() == b"."


def _speaks_of_waiting(mention: Mention) -> bool:
    return _is_near_await(mention) or b"async" in mention.line


def _is_parameter(file: Outline, call: Call, function: Definition | None) -> bool:
    while function and not call.receiver:
        if call.name in WORD.findall(function.signature.removeprefix(function.name)):
            return True
        function = file.function_around(function.node)
    return False


def _doubt(file: Outline, call: Call, habit: Habit, definition: Mention | None) -> Doubt:
    facts = ["is defined as async"] if definition else []
    if len(habit.keeping) >= _FEWEST:
        facts.append(f"is awaited at {habit.share}")
    elif not definition:
        facts.append(
            f"is awaited at {'another call' if len(habit.keeping) == 1 else 'two other calls'} like this one"
        )
    evidence = [*([shown(definition.file, definition.row)] if definition else []), *habit.examples(file)]
    return doubt_of_await(
        file, call, f"{quoted(call.name)} {' and '.join(facts)}, but it is not awaited here.", evidence
    )


def doubt_of_await(file: Outline, call: Call, message: str, evidence: Sequence[CodeEvidence]) -> Doubt:
    """A doubt that suggests awaiting a call."""
    own = file.code_of(call.node)
    if file.traits.awaiting.is_suffix:
        awaited = f"{own}.await"
    else:
        awaited = f"(await {own})" if call.use.fate is Fate.RECEIVER else f"await {own}"
    return Doubt(
        file=file,
        row=call.row,
        subject=f"await {call.name}",
        message=message,
        evidence=evidence,
        suggestion=Suggestion.of_nodes(file, {call.node: awaited}),
    )
