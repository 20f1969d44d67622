"""Parsed sentences, in Penn brackets or CoNLL-U, as trees of the kind that code has.

A sentence is what a function is in code. A word's tag, and its relation to its head, are the labels of its
single-child ancestors and stand nowhere else, so whatever masks the word hides them too.
"""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from os.path import splitext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from astonish.core.errors import AstonishError
from astonish.core.extras import require
from astonish.core.files import read_limited
from astonish.core.limits import MAX_SENTENCE_WORDS, MAX_TEXT_BYTES
from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.encoding import corpus_of_spans
from astonish.syntax.code import Category
from astonish.syntax.languages import Role
from astonish.syntax.source import Source

PENN, CONLLU = "penn", "conllu"
TREEBANKS = (PENN, CONLLU)
_ENDINGS = {".ptb": PENN, ".mrg": PENN, ".penn": PENN, ".conllu": CONLLU}
_MOST_SENTENCES = 250  # in one document; a longer run is cut, so that there is something to fold
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile("|".join(_BRACKETS))
_COMMENT = re.compile(r"^(?:\*x\*|#|%|;;).*", re.MULTILINE)
_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")
# Function words are to a sentence what keywords are to code.
_CLOSED_CLASSES = {
    *("CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "RP", "TO", "WDT", "WP", "WP$", "WRB"),
    *("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"),
}


class _Node(NamedTuple):
    """A sentence is a list of these in pre-order."""

    label: str
    parent: int  # -1 for the sentence's root
    word: str | None = None


_Sentence = list[_Node]


def treebank_of(name: str) -> str | None:
    """The kind of treebank that a file's name says it is."""
    return _ENDINGS.get(splitext(name.lower().removesuffix(".gz"))[1])


def encode_treebank(path: Path, kind: str, entry: Entry) -> Corpus | str:
    """A file's documents, or why it has none. A token's line is the number of its sentence in the file."""
    require("treebanks")
    text = Source.of(read_limited(path, MAX_TEXT_BYTES)).text.decode()
    try:
        documents = list(_penn_documents(text) if kind == PENN else _conllu_documents(text))
    except ValueError as error:
        raise AstonishError(f"{entry.path}, {error}") from error
    blocks = [
        sentences[start : start + _MOST_SENTENCES]
        for sentences in documents
        for start in range(0, len(sentences), _MOST_SENTENCES)
    ]
    parts, first = [], 0
    for number, block in enumerate(blocks, 1):
        words = [node.word for sentence in block for node in sentence if node.word]
        # Licences keep some corpora from shipping their words.
        if 2 * sum(not word.strip("_") for word in words) <= len(words):
            named = (
                entry._replace(path=f"{entry.path}#{number}", file=f"{entry.file}#{number}")
                if len(blocks) > 1
                else entry
            )
            parts.append(_encode(block, kind, named, first))
        first += len(block)
    return Corpus.join(parts) if parts else "with their words blanked out" if blocks else "empty"


def _encode(sentences: list[_Sentence], kind: str, entry: Entry, first: int) -> Corpus:
    labels, up, first_token = [_label_number("DOCUMENT")], [0], [0]
    lines, categories, functions = list[list[bytes]](), list[int](), []
    for number, sentence in enumerate(sentences, first + 1):
        functions.append((f"sentence {number}", number, number, len(labels)))
        lines.append([node.word.encode() for node in sentence if node.word])
        for place, (label, parent, word) in enumerate(sentence):
            up.append(place - parent if parent >= 0 else len(labels))
            labels.append(_label_number(label))
            first_token.append(len(categories))
            if word:
                categories.append(_category(word, label))
    lengths = np.array([len(word) for line in lines for word in line])
    ends = (lengths + 1).cumsum() - 1
    kinds = np.array(labels, np.uint16)
    corpus = corpus_of_spans(
        Source.of(b"".join(b" ".join(line) + b"\n" for line in lines)),
        kind,
        entry._replace(functions=tuple(functions)),
        np.full(len(ends), Role.PLAIN.value, np.uint8),
        (ends - lengths).astype(np.int32),
        ends.astype(np.int32),
        (kinds, np.zeros_like(kinds), np.array(up, np.int32), np.array(first_token, np.int32)),
    )
    return replace(corpus, category=np.array([*categories, 0], np.uint8), line=corpus.line + first)


@cache
def _label_number(label: str) -> int:
    """A number that is the same in every file and run. No two of Penn's or of UD's labels share one."""
    return zlib.crc32(label.encode()) % 0xFFFF + 1


def _category(word: str, tag: str) -> int:
    if not any(map(str.isalnum, word)):
        return Category.SEPARATOR.value
    if tag in _CLOSED_CLASSES:
        return Category.KEYWORD.value
    return Category.NUMBER.value if word[0].isdigit() else Category.NAME.value


def _penn_documents(text: str) -> Iterator[list[_Sentence]]:
    from nltk.tree import Tree

    text = _COMMENT.sub("", text)
    try:
        trees = Tree.fromstring(f"(FILE {text})")
    except ValueError:
        raise ValueError(
            f"line {_first_unbalanced(text)}: the brackets of this tree do not balance"
        ) from None
    if stray := [tree for tree in trees if isinstance(tree, str)]:
        raise ValueError(f"outside any tree: {stray[0][:40]!r}; this is not a file of Penn brackets")
    yield list(filter(None, map(_constituents, trees)))


def _first_unbalanced(text: str) -> int:
    """The line on which the first faulty tree begins. A tree begins with a bracket in the first column."""
    line = 1
    for block in re.split(r"(?m)^(?=\()", text):
        if block.count("(") != block.count(")"):
            break
        line += block.count("\n")
    return line


def _constituents(tree: Any) -> _Sentence:
    """A tree without its traces and function tags, under ROOT. It is empty if no word is left."""
    nodes = [_Node("ROOT", -1)]
    pending = [(child, 0) for child in (tree[::-1] if tree.label() in ("", "ROOT", "TOP") else [tree])]
    while pending:
        child, parent = pending.pop()
        if isinstance(child, str):
            word = _ESCAPE.sub(lambda found: _BRACKETS[found[0]], child)
            nodes.append(_Node(nodes[parent].label, parent, word))
        elif (label := child.label()) != "-NONE-":
            pending += [(inner, len(nodes)) for inner in child[::-1]]
            nodes.append(_Node(label if label.startswith("-") else _FUNCTION_TAGS.sub("", label), parent))
    has_word = [node.word is not None for node in nodes]
    for place in range(len(nodes) - 1, 0, -1):
        has_word[nodes[place].parent] |= has_word[place]
    number = [*(np.cumsum(has_word) - 1).tolist(), -1]
    return [_Node(n.label, number[n.parent], n.word) for n, kept in zip(nodes, has_word, strict=True) if kept]


def _conllu_documents(text: str) -> Iterator[list[_Sentence]]:
    import conllu
    from conllu.exceptions import ParseException

    fields = ["id", "form", "lemma", "upos", "xpos", "unread", "head", "deprel"]
    document: list[_Sentence] = []
    number = 1
    try:
        for tokens in conllu.parse_incr(io.StringIO(text), fields):
            if any(key.startswith("newdoc") for key in tokens.metadata):
                yield document
                document = []
            # Ranges such as 1-2 repeat their words, and nodes such as 3.1 have none.
            if words := [token for token in tokens if not isinstance(token["id"], tuple)]:
                document.append(_phrases(words))
                number += 1
    except (ParseException, ValueError) as error:
        raise ValueError(f"sentence {number}: {error}") from error
    yield document


def _phrases(words: list[Any]) -> _Sentence:
    """A dependency tree with the words as its leaves: a head and its dependents make a nameless phrase."""
    if len(words) > MAX_SENTENCE_WORDS:
        raise ValueError(f"it has over {MAX_SENTENCE_WORDS:,} words; an empty line must end each sentence")
    for number, word in enumerate(words, 1):
        if word["id"] != number:
            raise ValueError(
                f"word {number} has the number {word['id']}; an empty line must end each sentence"
            )
        if word.get("head") is None or not 0 <= word["head"] <= len(words) or "deprel" not in word:
            raise ValueError(f"word {number} has no relation to a head in its sentence")
    members = _projective([0, *(word["head"] for word in words)])
    nodes = [_Node("ROOT", -1)]
    pending = [(head, 0, False) for head in members[0][:0:-1]]
    while pending:
        head, parent, is_alone = pending.pop()
        if is_alone or len(members[head]) == 1:
            word, place = words[head - 1], len(nodes)
            tag = word["upos"] if word["upos"] != "_" else word["xpos"] or "_"
            relation = word["deprel"].partition(":")[0]
            nodes += [_Node(relation, parent), _Node(tag, place), _Node(tag, place + 1, word["form"] or "_")]
        else:
            pending += [(member, len(nodes), member == head) for member in members[head][::-1]]
            nodes.append(_Node("phrase", parent))
    return nodes


def _projective(heads: list[int]) -> list[list[int]]:
    """For each word, itself and its dependents, in order. Word 0 is the root.

    Leaves must stay in the order of the words, so a dependent that other words part from its head is
    handed up to the nearest ancestor that it does adjoin.
    """
    dependents: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads[1:], 1):
        dependents[head].append(word)
    from_the_top = [0]
    for word in from_the_top:
        from_the_top += dependents[word]
    if len(from_the_top) < len(heads):
        raise ValueError("its heads form a cycle")
    members, first, last = [[word] for word in range(len(heads))], [*range(len(heads))], [*range(len(heads))]
    for head in reversed(from_the_top):
        for word in sorted(dependents[head], key=lambda word: abs(word - head)):
            if last[word] == first[head] - 1 or first[word] == last[head] + 1:
                first[head], last[head] = min(first[head], first[word]), max(last[head], last[word])
                members[head].append(word)
            else:
                dependents[heads[head]].append(word)
    return [sorted(phrase) for phrase in members]
