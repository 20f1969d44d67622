"""Arguments given by position, whose names fit each other's places."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from astonish.core.findings import WrongToken
from astonish.risk.codebase.mentions import Mention
from astonish.risk.codebase.search import Codebase
from astonish.risk.rules.doubts import Doubt, Suggestion, quoted, runs_of, shown
from astonish.risk.rules.swapped_arguments.intent import speaks_of_reversing
from astonish.syntax.languages.records.reader import Parameter
from astonish.syntax.outline.calls import Call
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.nodes import first_row, text_of
from astonish.syntax.outline.words import subwords

_MOST_ARGUMENTS = 24
_FEWEST_OTHER_CALLS = 3
_EMPTY_WORDS = frozenset({"get", "is", "the", "my", "m", "p", "to", "of", "ptr", "self", "this"})
_SYMMETRIC = frozenset(
    {"min", "max", "equal", "equals", "eq", "same", "compare", "cmp", "strcmp", "memcmp", "strncmp", "swap"}
)
_COPIES = re.compile("cpy|copy|move|rename|assign", re.IGNORECASE)
_RECEIVER = re.compile(r"&?(?:mut )?(?:self|cls|this)\b(?![.-])")
_LITERAL = re.compile(r"['\"\d]|\[\]|\{\}")
_FORMAT = re.compile(r"""(?:\w+\()?["'`].*[%{]""")
_OWN = ("", "self", "this")
_NEAR = 6  # rows

Words = frozenset[str]


class _Pair(NamedTuple):
    """Two arguments of a call, with the words of their names."""

    first: int
    second: int
    first_words: Words
    second_words: Words

    @property
    def places(self) -> tuple[int, int]:
        return self.first, self.second

    @property
    def telling_words(self) -> tuple[Words, Words]:
        """Those that tell each from the other, or else all its words."""
        one, other = self.first_words, self.second_words
        return one - other or one, other - one or other


class _Uses:
    """A function's calls and definitions, by the words in the text of each of their arguments."""

    def __init__(self, mentions: list[Mention]) -> None:
        self._mentions = mentions
        self._numbers: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        for number, mention in enumerate(mentions):
            texts = mention.arguments[: _MOST_ARGUMENTS + 1]
            has_receiver = bool(texts and _RECEIVER.match(texts[0]))
            for place, text in enumerate(texts):
                for word in _stems(text[:100]):
                    self._numbers[place, word].add(number)
                    self._numbers[place - has_receiver, word].add(number)

    def having(self, *wanted: tuple[int, Words]) -> list[Mention]:
        """Those that have, at each of some places, one of its words."""
        sets = [[self._numbers[place, word] for word in words] for place, words in wanted]
        numbers = {number for choice in product(*sets) for number in set.intersection(*choice)}
        return [self._mentions[number] for number in sorted(numbers)]

    @property
    def calls(self) -> int:
        return len(self._mentions) - len(self.definitions)

    def may_define(self, place: int, words: Words) -> bool:
        """Going by the text alone, whether a definition has one of the words at a place."""
        return any(not self._numbers[place, word].isdisjoint(self._numbers_of_definitions) for word in words)

    @cached_property
    def _numbers_of_definitions(self) -> set[int]:
        return {number for number, mention in enumerate(self._mentions) if mention.may_be_definition}

    @cached_property
    def definitions(self) -> list[tuple[Mention, Definition]]:
        mentions = (self._mentions[number] for number in sorted(self._numbers_of_definitions))
        return [(mention, mention.definition) for mention in mentions if mention.definition]


def swapped_positions(file: Outline, rows: Collection[int], code: Codebase, is_new: bool) -> Iterator[Doubt]:
    """Doubt the calls with arguments on some rows. One misplaced name is enough only if the code `is_new`."""
    for call in _calls_with_arguments_on(file, rows):
        if 2 <= len(call.arguments) <= _MOST_ARGUMENTS and _SYMMETRIC.isdisjoint(subwords(call.name)):
            pairs = [
                pair
                for pair in _pairs(call)
                if any(first_row(call.arguments[at]) in rows for at in pair.places)
            ]
            doubts = (_judged(file, call, pair, code, is_new) for pair in pairs)
            if doubt := next(filter(None, doubts), None):
                yield doubt


def _calls_with_arguments_on(file: Outline, rows: Collection[int]) -> list[Call]:
    """The calls that may have arguments on some rows, though their names are further up."""
    spans = [range(run.start - _MOST_ARGUMENTS, run.stop) for run in runs_of(rows)]
    return list({call.node.id: call for span in spans for call in file.calls(span)}.values())


def _judged(file: Outline, call: Call, pair: _Pair, code: Codebase, is_new: bool) -> Doubt | None:
    uses = code.remembered(
        (_Uses, call.name, file.family), lambda: _Uses(code.mentions(call.name, file.family))
    )
    doubt = _by_definition(file, call, pair, uses, is_new) or _by_other_calls(file, call, pair, uses)
    return doubt if doubt and not _is_meant(file, call, pair) else None


def _stems(text: str) -> Words:
    return (
        frozenset(word.removesuffix("s") if len(word) > 3 else word for word in subwords(text)) - _EMPTY_WORDS
    )


def _name_of(call: Call, place: int) -> str:
    """The name that one of a call's arguments goes by."""
    name = call.reader.last_name(call.reader.unwrapped(call.arguments[place]))
    return text_of(name) if name else ""


def _words_of(call: Call, place: int) -> Words:
    return _stems(_name_of(call, place))


def _pairs(call: Call) -> Iterator[_Pair]:
    """The pairs of arguments that could be swapped. If one has no name, they must be neighbours."""
    words = [_words_of(call, place) for place in range(len(call.arguments))]
    for first, second in combinations(range(len(words)), 2):
        if words[first] != words[second] and ((words[first] and words[second]) or second == first + 1):
            yield _Pair(first, second, words[first], words[second])


def _fit(pair: _Pair, first: Parameter, second: Parameter) -> int:
    """How many of the two arguments go with these parameters; -1 if either goes with the other one."""
    arguments, parameters = (pair.first_words, pair.second_words), (_stems(first.name), _stems(second.name))
    fit = 0
    for own, other in ((0, 1), (1, 0)):
        telling = arguments[own] - arguments[other]
        if telling & (parameters[other] - parameters[own]):
            return -1
        # A name may have no word of its own, as with `name` beside `file_name`.
        fit += (
            bool(telling & (parameters[own] - parameters[other]))
            or arguments[own] == parameters[own] != frozenset()
        )
    return fit


def _by_definition(file: Outline, call: Call, pair: _Pair, uses: _Uses, is_new: bool) -> Doubt | None:
    one, other = pair.telling_words
    misplaced = uses.may_define(pair.second, one) + uses.may_define(pair.first, other)
    if misplaced < (1 if is_new else 2) or _passes_the_receiver(file, call):
        return None
    if any(_gathers_the_second(definition, call, pair) for _, definition in uses.definitions):
        return None
    is_out_parameter = [text_of(call.arguments[at]).startswith(("&", "out ", "ref ")) for at in pair.places]
    found = [
        (mention, definition.parameters[pair.first], definition.parameters[pair.second])
        for mention, definition in uses.definitions
        if definition.accepts(call.arity) and len(definition.parameters) > pair.second
    ]
    if any(_fit(pair, first, second) > 0 for _, first, second in found):
        return None
    for mention, first, second in found:
        fit = _fit(pair, second, first)
        are_the_very_names = (pair.first_words, pair.second_words) == (
            _stems(second.name),
            _stems(first.name),
        )
        is_vague = first.type != second.type or min(map(len, one | other)) < 2
        is_vague |= _names_a_third_parameter(mention, pair)
        is_vague |= is_out_parameter == [True, False]  # a destination comes first, whatever it is called
        if (fit == 2 and (are_the_very_names or not is_vague)) or (
            fit == 1
            and is_new
            and not _has_another_reading(file, call, pair, uses)
            and _is_plain_from_one(call, pair, first, second, [one[1:] for one in found])
        ):
            reason = f"the parameters there are {quoted(first.name)} and {quoted(second.name)}"
            return _doubt(file, call, pair, reason, [mention])
    return None


def _names_a_third_parameter(mention: Mention, pair: _Pair) -> bool:
    """Whether an argument has the very name of a parameter elsewhere, as in a call of another function."""
    parameters = mention.definition.parameters if mention.definition else []
    others = {_stems(one.name) for place, one in enumerate(parameters) if place not in pair.places}
    return pair.first_words in others or pair.second_words in others


def _gathers_the_second(definition: Definition, call: Call, pair: _Pair) -> bool:
    """Whether a definition has the first argument where it stands, and takes any number after it."""
    parameters = definition.parameters
    is_gathered = pair.first < len(parameters) <= pair.second and definition.accepts(call.arity)
    return is_gathered and not pair.first_words.isdisjoint(_stems(parameters[pair.first].name))


def _has_another_reading(file: Outline, call: Call, pair: _Pair, uses: _Uses) -> bool:
    """Whether both arguments have the name, a definition takes any number, or other calls are like it."""
    texts = [_stems(text_of(call.arguments[at])) for at in pair.places]
    if any(words and words <= text for words, text in zip(pair[2:], texts[::-1], strict=True)):
        return True
    if len(uses.having((pair.first, pair.first_words), (pair.second, pair.second_words))) > 1:
        return True
    elsewhere = uses.having((pair.second, pair.first_words)) + uses.having((pair.first, pair.second_words))
    if uses.calls > _FEWEST_OTHER_CALLS and not any(mention.call for mention in elsewhere):
        return True  # none of its calls shows that the name means there what it means here
    if any(len(one.parameters) <= pair.second and one.accepts(call.arity) for _, one in uses.definitions):
        return True
    beside = file.calls(range(call.row, call.row + 1))
    return any(
        _words_of(other, pair.first) == pair.second_words
        for other in beside
        if other.name == call.name and len(other.arguments) > pair.first
    )


def _is_plain_from_one(
    call: Call,
    pair: _Pair,
    first: Parameter,
    second: Parameter,
    all_of_that_name: list[tuple[Parameter, Parameter]],
) -> bool:
    """Whether one argument has the very name of the next parameter, in a function that cannot be mistaken."""
    one, other = (_name_of(call, at) for at in pair.places)
    is_exact = (
        pair.first_words == _stems(second.name) and one.endswith("s") == second.name.endswith("s")
    ) or (pair.second_words == _stems(first.name) and other.endswith("s") == first.name.endswith("s"))
    if (one and first.name.startswith(one)) or (other and second.name.startswith(other)):
        return False  # it is in its place, as `k` is for `key`
    if {"value"} & {one, other} & {first.name, second.name}:
        return False  # anything may be called that
    # A literal leaves the name beside it free, as in `set("id", id)` and `write(1, size)`.
    is_exact = is_exact and not any(_LITERAL.match(text_of(call.arguments[at])) for at in pair.places)
    is_unmistakable = all((a.name, b.name) == (first.name, second.name) for a, b in all_of_that_name) and (
        len(subwords(call.name)) > 1 or call.owner in _OWN
    )
    are_telling = min(len(first.name), len(second.name)) > 2 and _stems(first.name).isdisjoint(
        _stems(second.name)
    )
    return (
        is_exact
        and is_unmistakable
        and are_telling
        and first.type == second.type
        and pair.second == pair.first + 1
    )


def _passes_the_receiver(file: Outline, call: Call) -> bool:
    """Whether the arguments are one place further on, as in `Base.method(self, a, b)`."""
    is_on_a_class = call.receiver.rstrip(".:").rpartition(".")[2].lstrip("_")[:1].isupper()
    return (
        file.traits.passes_the_receiver
        and is_on_a_class
        and bool(_RECEIVER.match(text_of(call.arguments[0])))
    )


def _by_other_calls(file: Outline, call: Call, pair: _Pair, uses: _Uses) -> Doubt | None:
    """Doubt a pair whose very names the other calls give the other way round."""
    one, other = pair.telling_words
    candidates = uses.having((pair.first, other), (pair.second, one))
    if len(candidates) < _FEWEST_OTHER_CALLS or _COPIES.search(call.name) or min(map(len, one | other)) < 2:
        return None
    if any(_FORMAT.match(text_of(argument)) for argument in call.arguments[: pair.second]):
        return None  # each format string has an order of its own
    if len(uses.having((pair.first, one), (pair.second, other))) > 1:
        return None
    is_a_list = any(
        len(one.parameters) <= pair.second and one.accepts(call.arity) for _, one in uses.definitions
    )
    if is_a_list or any(
        Call.of(call.arguments[at], call.reader) and text_of(call.arguments[at]).endswith(")")
        for at in pair.places
    ):
        return None  # its places have no meaning of their own
    if file.traits.checks_argument_types and any(_has_two_types(one, pair) for _, one in uses.definitions):
        return None  # the compiler would have said so
    others = [
        m for m in candidates if m.call and _has_one_owner(m.call, call) and _is_reversed(m.call, call, pair)
    ]
    reason = f"all {len(others)} other calls with these names give them the other way round"
    return _doubt(file, call, pair, reason, others[:2]) if len(others) >= _FEWEST_OTHER_CALLS else None


def _has_two_types(definition: Definition, pair: _Pair) -> bool:
    return len({one.type for at, one in enumerate(definition.parameters) if at in pair.places}) > 1


def _has_one_owner(one: Call, other: Call) -> bool:
    """Whether two calls have one receiver. A callback may be `app` here and `self.app` there."""
    return one.owner == other.owner or (one.owner in _OWN and other.owner in _OWN)


def _is_reversed(other: Call, call: Call, pair: _Pair) -> bool:
    if other.name != call.name or len(other.arguments) <= pair.second:
        return False
    return [_words_of(other, at) for at in pair.places] == [pair.second_words, pair.first_words]


def _is_meant(file: Outline, call: Call, pair: _Pair) -> bool:
    function = file.function_around(call.node)
    if function and function.name == call.name and call.owner in _OWN and function.accepts(call.arity):
        return True
    is_an_adapter = function and function.name == call.name and len(subwords(call.name)) == 1
    if is_an_adapter and call.owner not in (*_OWN, "super", "base", "parent"):
        return True  # it calls some library's namesake
    if speaks_of_reversing(file, call.node, call.row):
        return True
    near = file.calls(range(call.row - _NEAR, call.row + _NEAR + 1))
    return any(
        _is_reversed(other, call, pair) and file.function_around(other.node) is function for other in near
    )


def _doubt(file: Outline, call: Call, pair: _Pair, reason: str, evidence: list[Mention]) -> Doubt:
    first, second = (call.arguments[at] for at in pair.places)
    one, other, row = file.code_of(first), file.code_of(second), first_row(first)
    column = (
        len(file.source.text[file.source.line_starts[row] : first.start_byte].decode(errors="replace")) + 1
    )
    return Doubt(
        file=file,
        row=row,
        subject=call.name,
        message=f"{quoted(one)} and {quoted(other)} seem swapped in this call of {quoted(call.name)}: "
        f"{reason}.",
        evidence=[shown(mention.file, mention.row) for mention in evidence],
        suggestion=Suggestion.of_nodes(file, {first: other, second: one}),
        token=None if "\n" in one + other else WrongToken(one, column, other),
    )
