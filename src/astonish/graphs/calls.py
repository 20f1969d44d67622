"""A project's call graph, resolved by name."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary
from astonish.graphs.flows import in_parts
from astonish.graphs.network import TOP_LEVEL, Kind, Network, distinct
from astonish.graphs.nodes import Nodes
from astonish.graphs.variables import find_mentions
from astonish.syntax.code import Category
from astonish.syntax.functions import ANONYMOUS, short_name, undecorated
from astonish.syntax.languages import LANGUAGES

_MOST_POSSIBLE = 5
_MEMBER_MARKS, _SELVES = ". -> :: ?. ?-> &.", ("self", "this", "cls", "static")


class Callable(NamedTuple):
    """A function, or the code of a file outside any."""

    name: str
    document: int
    line: int
    end_line: int
    owner: str  # its class
    parameters: int  # -1 if they do not tell overloads apart


class _Call(NamedTuple):
    caller: int
    name: str
    receiver: str | None  # the word before the dot
    is_new: bool
    arguments: int
    line: int


@dataclass(frozen=True)
class CallGraph:
    callables: list[Callable]  # the first nodes; the rest are names that resolve to none of them
    network: Network
    lines: Array  # of each edge's call


def build_calls(corpus: Corpus) -> CallGraph:
    callables: list[Callable] = []
    calls: list[_Call] = []
    for part, documents in in_parts(corpus):
        nodes = Nodes(part)
        units = np.union1d(nodes.roots, np.flatnonzero(nodes.is_function))
        calls += _calls(nodes, units, len(callables))
        callables += _callables(nodes, units, documents)
    index, outside, rows = _Index(corpus, callables), dict[str, int](), []
    for call in calls:
        found = index.resolve(call)
        kind = Kind.POSSIBLE if len(found) > 1 else Kind.CALL if found else Kind.UNRESOLVED
        for target in found or [outside.setdefault(call.name, len(callables) + len(outside))]:
            rows.append((call.caller, target, kind, call.line))
    table = distinct(np.array(rows, np.int64).reshape(-1, 4))
    names = [*index.names, *outside]
    labels, label = Vocabulary.of((name or ANONYMOUS).encode() for name in names)
    is_code = np.array([name not in (TOP_LEVEL, ANONYMOUS) for name in index.names] + [False] * len(outside))
    document = np.array([function.document for function in callables] + [0] * len(outside))
    return CallGraph(callables, Network(labels, label, document, is_code, table[:, :3]), table[:, 3])


def _callables(nodes: Nodes, units: Array, documents: Array) -> list[Callable]:
    is_method = nodes.is_class[nodes.nearest(nodes.is_class | nodes.is_function)] | (
        nodes.child_in("receiver") >= 0
    )
    is_method[nodes.roots] = True  # a function on its own has only its name to go by
    parameters = nodes.parameter_lists[units]
    counts = nodes.named_children[parameters]
    first, last = nodes.lines[nodes.token[units]], nodes.lines[nodes.token[nodes.end[units]] - 1]
    found = []
    for unit, document, line, end_line, count in np.column_stack(
        [units, documents[nodes.document_of(units)], first, last, counts]
    ).tolist():
        name = nodes.function_names.get(unit, TOP_LEVEL)
        owners = [part for part in undecorated(name).split(".")[:-1] if part != "self"]
        owner = owners[-1].rpartition("::")[2] if owners and is_method[unit] else ""
        is_fixed = nodes.language.overloads and "..." not in name
        found.append(Callable(name, document, line, end_line, owner, count if is_fixed else -1))
    return found


def _calls(nodes: Nodes, units: Array, offset: int) -> list[_Call]:
    """Find the calls. Each goes by the last name before its arguments and any type arguments."""
    sites = np.flatnonzero(nodes.of_kind(nodes.language.calls))
    callee = nodes.child_in("function name method constructor type")[sites]
    callee = np.where(callee < 0, np.minimum(sites + 2, len(nodes) - 1), callee)  # PHP's `new A` has no field
    callee += nodes.of_kind("generic_type")[callee]
    lists = np.flatnonzero(nodes.of_kind("arguments argument_list"))
    arguments = np.zeros(len(nodes), np.int64)
    arguments[nodes.parent[lists]] = nodes.named_children[lists]
    if nodes.flow.bare_calls:
        mentions = find_mentions(nodes)
        outermost = nodes.nearest(nodes.of_kind(nodes.flow.variables.sealed))[mentions.node]
        places = outermost * len(nodes.corpus.vocabulary) + mentions.word
        is_bare = nodes.of_kind("identifier")[mentions.node] & ~np.isin(places, places[mentions.is_written])
        sites, callee = (np.append(column, mentions.node[is_bare]) for column in (sites, callee))
    name = nodes.token[nodes.end[callee]] - 1
    is_word = nodes.corpus.category[nodes.corpus.counted()][name]
    is_word = (is_word == Category.NAME) | (is_word == Category.KEYWORD)
    receiver = np.where(nodes.spells(name - 1, _MEMBER_MARKS), nodes.words[name - 2], -1)
    is_new = nodes.spells(nodes.token[sites], "new") & (
        nodes.parent[nodes.leaves[nodes.token[sites]]] == sites
    )
    caller = offset + np.searchsorted(units, nodes.function[sites])
    words = [word.decode(errors="replace") for word in nodes.corpus.vocabulary.words()]
    table = np.column_stack(
        [caller, nodes.words[name], receiver, is_new, arguments[sites], nodes.lines[name]]
    )
    return [
        _Call(caller, words[name], words[receiver] if receiver >= 0 else None, bool(is_new), count, line)
        for caller, name, receiver, is_new, count, line in table[is_word][np.argsort(name[is_word])].tolist()
    ]


class _Index:
    """Functions by name and by where they are. A call goes to the nearest place that has any of its name."""

    def __init__(self, corpus: Corpus, callables: list[Callable]) -> None:
        flow = LANGUAGES[corpus.language].flow
        assert flow
        self._flow, self._callables = flow, callables
        self.names = [short_name(function.name) for function in callables]
        self._places = [(e.file, e.file.rpartition("/")[0], e.project) for e in corpus.entries]
        self._listed: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
        for number, (function, name) in enumerate(zip(callables, self.names, strict=True)):
            file, folder, _ = self._places[function.document]
            modules = {file.rpartition("/")[2].partition(".")[0], folder.rpartition("/")[2]}
            holders = [function.owner, "<method>"] if function.owner else ["", *modules]
            for holder in holders:
                for place in (file, folder, ""):
                    self._listed[name, holder, place].append(number)

    def resolve(self, call: _Call) -> list[int]:
        caller, flow = self._callables[call.caller], self._flow
        file, folder, _ = self._places[caller.document]
        owner = caller.owner or undecorated(caller.name).partition(".")[0]
        made = call.receiver if call.name == "new" else owner if call.name == "this" else call.name
        ways = [(flow.constructor or made or "", made or "")]
        if call.is_new or (call.receiver is None and not flow.implicit_self):
            ways.insert(call.is_new, (call.name, ""))
        elif call.receiver is None or call.receiver in _SELVES:
            scopes = (owner, "", "<method>") if call.receiver is None else (owner, "<method>")
            ways += [(call.name, scope) for scope in scopes]
        elif call.receiver[:1].isupper() and call.receiver[1:2].islower():
            ways.append((call.name, call.receiver))  # a class, which may not be ours
        else:
            ways += [(call.name, call.receiver), (call.name, "<method>")]
        for name, holder in ways:
            for place in (file, folder, ""):
                found = self._listed.get((name, holder, place), ())
                if len(found) > 10 * _MOST_POSSIBLE:
                    return []
                if fitting := [n for n in found if self._callables[n].parameters in (-1, call.arguments)]:
                    return fitting if len(fitting) <= _MOST_POSSIBLE else []
        return []
