"""Which variable each name stands for, and whether it is read or written there."""

import re
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.graphs.nodes import Nodes
from astonish.syntax.languages import grammar

_READ, _SKIP, _PATTERN, _ASSIGN, _UPDATE, _DECLARE, _LOCAL, _NAME = range(8)
_COMPOUND = "+= -= *= /= //= %= **= @= .= &= |= ^= &^= <<= >>= >>>= &&= ||= ??="
_NAME_IN_CODE = re.compile(rb"(?<![\w.$@'\"\x80-\xff])[@$]{0,2}[A-Za-z_\x80-\xff][\w$\x80-\xff]*")


class Mentions(NamedTuple):
    """The reads and writes of variables, in the order of the code."""

    node: Array
    word: Array
    variable: Array
    scope: Array  # the node that declares it, or -1
    is_read: Array
    is_written: Array
    done: Array  # the first node that sees what is written here


def find_mentions(nodes: Nodes) -> Mentions:
    record = nodes.flow.variables
    mode, is_compound, done = _modes(nodes)
    names = np.flatnonzero(nodes.of_kind(record.kinds) & (mode != _SKIP))
    names = names[~nodes.spells(nodes.token[names] - 1, ". :: &.")]
    last = nodes.token[nodes.end[names]] - 1
    # In a pattern, these name a class or a module's constant.
    mode[names[(mode[names] == _LOCAL) & nodes.spells(last + 1, ". (")]] = _READ
    strings, quoted = _in_strings(nodes)
    mode[strings] = _READ
    node, word = np.append(names, strings), np.append(nodes.words[last], quoted)
    order = np.argsort(node, kind="stable")
    node, word = node[order], word[order]
    mode, done = np.where(is_compound[node] & (mode[node] != _READ), _UPDATE, mode[node]), done[node]

    is_unit, is_atomic = nodes.is_function | nodes.is_class, nodes.of_kind(nodes.flow.atomic)
    is_block = nodes.of_kind(record.blocks) & ~nodes.is_function[nodes.parent]
    unit, block = nodes.nearest(is_unit), nodes.nearest(is_unit | is_block | is_atomic)
    scope = np.select(
        [mode == _DECLARE, mode == _LOCAL, mode == _NAME],
        [block[node], unit[node], unit[nodes.parent[node]]],
        -1,
    )
    # A declaration is unseen up to its end, but in a comprehension only within its own source.
    blind_from = np.where(mode == _DECLARE, np.where(is_atomic[scope], node + 1, scope), done)
    declared = np.flatnonzero(scope >= 0)
    declared = declared[np.argsort(scope[declared], kind="stable")]
    variable = _resolve(
        node, word, scope, declared, nodes.end, blind_from, done, len(nodes.corpus.vocabulary)
    )
    return Mentions(
        node,
        word,
        np.where(variable < 0, len(node) + word, variable),
        np.where(variable < 0, -1, scope[variable]),
        (mode == _READ) | (mode == _UPDATE),
        mode != _READ,
        done,
    )


def _modes(nodes: Nodes) -> tuple[Array, Array, Array]:
    record, first = nodes.flow.variables, grammar(nodes.language).field_count + 1
    table = np.full((len(nodes.kinds), first + 1), -1, np.int8)
    for mode, places in {
        _ASSIGN: record.assigned,
        _DECLARE: record.declared,
        _LOCAL: record.local,
        _NAME: record.named,
        _UPDATE: record.updated,
        _PATTERN: record.patterns,
        _READ: record.read,
        _SKIP: record.skipped,
    }.items():
        for kind, _, field in (place.partition(".") for place in places.split()):
            column = first if field == "#0" else nodes.field_number(field) if field else 0
            table[nodes.labels(kind if column is not None else ""), column] = mode
    above = nodes.label[nodes.parent]
    modes = np.maximum(table[above, nodes.field], _READ)
    special = np.flatnonzero((table[above, first] >= 0) & nodes.is_named)
    firsts = special[np.unique(nodes.parent[special], return_index=True)[1]]
    modes[firsts] = table[above[firsts], first]
    modes[nodes.roots] = _READ

    written = np.flatnonzero((modes == _ASSIGN) | (modes == _LOCAL))
    before, after = nodes.token[written] - 1, nodes.token[nodes.end[written]]
    modes[written[nodes.spells(before, record.declaring) | nodes.spells(after, record.declaring)]] = _DECLARE
    is_compound = np.zeros(len(nodes), bool)
    is_compound[written] = nodes.spells(after, _COMPOUND)
    return (
        modes,
        is_compound,
        _inherit(modes, is_compound, nodes.parent, nodes.end, nodes.child_in("right value")),
    )


def _in_strings(nodes: Nodes) -> tuple[Array, Array]:
    """Find the names in the holes of strings. A string is one token, so its text is searched."""
    record, found = nodes.flow.variables, list[tuple[int, bytes]]()
    template, hole = re.compile(record.template.encode()), re.compile(record.hole.encode())
    strings = np.flatnonzero(nodes.of_kind(nodes.language.strings if record.hole else ""))
    vocabulary = nodes.corpus.vocabulary
    words = nodes.words[nodes.token[strings]]
    has_mark = np.logical_or.reduceat(np.isin(vocabulary.text, list(b"{$")), vocabulary.offsets[:-1])[words]
    for node, word in zip(strings[has_mark].tolist(), words[has_mark].tolist(), strict=True):
        if template.match(text := vocabulary[word]):
            found += [(node, name) for code in hole.findall(text) for name in _NAME_IN_CODE.findall(code)]
    numbers = nodes.word_numbers(name for _, name in found)
    return np.array([node for node, _ in found], np.int64)[numbers >= 0], numbers[numbers >= 0]


@compiled
def _inherit(mode: Array, is_compound: Array, parent: Array, end: Array, value: Array) -> Array:
    """Hands a pattern's mode down, and gives the node at which each write is done."""
    done = end.copy()
    for node in range(len(mode)):
        above = parent[node]
        if mode[node] == _PATTERN:
            mode[node], is_compound[node] = mode[above], is_compound[above]
            if done[above] > end[above]:
                done[node] = done[above]
        if mode[node] > _PATTERN and value[above] > node:
            done[node] = max(done[node], end[value[above]])
    return done


@compiled
def _resolve(
    node: Array,
    word: Array,
    scope: Array,
    declared: Array,
    end: Array,
    blind_from: Array,
    done: Array,
    words: int,
) -> Array:
    """For each mention, the first one that declares its variable, or -1."""
    variable, hidden = np.full(len(node), -1), np.full(len(node), -1)
    current, stack = np.full(words, -1), np.empty(len(declared), np.int64)
    depth = opened = 0
    for mention in range(len(node)):
        while True:
            is_opening = opened < len(declared) and scope[declared[opened]] <= node[mention]
            place = scope[declared[opened]] if is_opening else node[mention]
            while depth and end[scope[stack[depth - 1]]] <= place:
                depth -= 1
                current[word[stack[depth]]] = hidden[stack[depth]]
            if not is_opening:
                break
            new = declared[opened]
            old = current[word[new]]
            opened += 1
            variable[new] = old if old >= 0 and scope[old] == scope[new] else new
            if variable[new] == new:
                hidden[new], current[word[new]], stack[depth] = old, new, new
                depth += 1
        if scope[mention] < 0:
            found = current[word[mention]]
            while found >= 0 and hidden[found] >= 0 and blind_from[found] <= node[mention] < done[found]:
                found = hidden[found]
            variable[mention] = found
    return variable
