"""The record of a parsed language, and the tables that are made from it."""

import importlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
import tree_sitter

from astonish.core.arrays import Array
from astonish.syntax.constructs import Flow
from astonish.syntax.directives import Directives
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout.notes import Layout

NO_SPANS = np.empty((0, 2), np.int32)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
BARE = ("", "")
IN_A_CLASS = ("class C { ", "\n}")  # the text before a snippet stays on its first line


class Mask(NamedTuple):
    """Keeps from the grammar what it cannot follow. The hidden tokens go back into the tree as leaves."""

    apply: Callable[[bytes], tuple[bytes, Array]]  # a text of the same length, and the spans that it hides
    tokens_in: Callable[[bytes, int, int], Iterator[tuple[str, int, int]]]  # a span's kinds, starts and ends
    skips_after_errors: bool = False  # the grammar may then leave text out of its tree, which is hidden too
    hides_markup: bool = False  # which rules leave alone, and in which an edit may change how any row reads
    first_unread: Callable[[bytes], int | None] = lambda text: None  # where code of another language starts
    own_kinds: tuple[str, ...] = ()  # a hidden token keeps these, even if it is spelled like a mark


def blanked(text: bytes, spans: Sequence[tuple[int, int]]) -> tuple[bytes, Array]:
    """What a mask gives: the text with spaces in some sorted spans, and those spans."""
    shown = bytearray(text)
    for start, end in spans:
        shown[start:end] = text[start:end].translate(_BLANKS)
    return bytes(shown), np.array(spans, np.int32).reshape(-1, 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    """A grammar, and all else that is particular to its language. Each list is separated by spaces."""

    name: str
    grammar: str  # module:function
    family: str = ""  # the language whose functions it calls as its own, if that is another

    # Its files
    extensions: str = ""
    file_names: str = ""  # whole, in lower case
    interpreters: str = ""  # as a `#!` line names them
    sign: str = ""  # where a record without one has the extension too: a pattern that starts some line
    auxiliary_paths: str = ""  # a pattern for files that are no product, beyond the usual names of tests

    # Its node kinds
    functions: str = ""
    bodies: str = ""  # of functions, if the grammar has no field `body`
    parameter_lists: str = ""  # if it has no field `parameters`
    scopes: str = ""  # they qualify the names of the functions inside them
    strings: str = ""  # one token, whatever they contain
    keywords: str = ""  # leaves that the grammar names, but that are reserved words all the same
    branches: str = ""
    calls: str = ""
    imports: str = ""
    comments: str = "comment"
    docstring_holder: str = ""  # a string alone in this node is a comment
    overloads: bool = False  # parameter types are part of a function's name
    kinds: tuple[tuple[str, bool], ...] = ()  # for another parser's grammar; see `kinds_of`

    # How it is read
    mask: Mask | None = None
    snippet_wrappers: tuple[tuple[str, str], ...] = (BARE,)  # to try around a function that has no file
    opening_tag: str = ""  # a snippet that begins with it is a whole file
    former_lexer: str = ""  # by which a release read it, and whose tokens that release's models count
    naming: Naming = field(default_factory=Naming)
    layout: Layout = field(default_factory=Layout)  # what a formatter may change
    directives: Directives = field(default_factory=Directives)  # the comments that act
    locals: Locals = field(default_factory=Locals)  # to tell the renaming of a variable from a change
    reader: Reader = field(default_factory=Reader)  # for the outline that rules read
    traits: Traits = field(default_factory=Traits)
    flow: Flow | None = None  # without it there are no graphs

    def wrappers_for(self, snippet: str) -> tuple[tuple[str, str], ...]:
        """The texts to put before and after a snippet so that it parses, in the order to try them."""
        is_whole = self.opening_tag and snippet.lstrip().startswith(self.opening_tag)
        return (BARE,) if is_whole else self.snippet_wrappers


class Role(IntEnum):
    PLAIN = 0
    FUNCTION = 1
    SCOPE = 2
    STRING = 3
    BRANCH = 4
    CALL = 5
    IMPORT = 6
    COMMENT = 7
    DOCSTRING_HOLDER = 8
    KEYWORD = 9  # also operators and separators
    ERROR = 10


@cache
def grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


@cache
def kinds_of(language: Language) -> tuple[tuple[str, bool], ...]:
    """By number: each kind's name, and whether it is named rather than a keyword or a mark."""
    if language.kinds:
        return language.kinds
    names = grammar(language)
    numbers = range(names.node_kind_count)
    return tuple((names.node_kind_for_id(kind) or "", names.node_kind_is_named(kind)) for kind in numbers)


@cache
def roles(language: Language) -> Array:
    """The `Role` of each node kind, by the grammar's kind number."""
    listed = {
        Role.KEYWORD: language.keywords,
        Role.FUNCTION: language.functions,
        Role.SCOPE: language.scopes,
        Role.STRING: language.strings,
        Role.BRANCH: language.branches,
        Role.CALL: language.calls,
        Role.IMPORT: language.imports,
        Role.COMMENT: language.comments,
        Role.DOCSTRING_HOLDER: language.docstring_holder,
    }
    by_name = {name: role for role, names in listed.items() for name in names.split()}
    table = np.full(1 << 16, Role.ERROR, np.uint8)  # error nodes are numbered from the top
    for kind, (name, is_named) in enumerate(kinds_of(language)):
        table[kind] = by_name.get(name, Role.PLAIN) if is_named else Role.KEYWORD
    return table


@cache
def name_hashes(language: Language) -> tuple[Array, Array]:
    """For each kind and each field, a hash of its name. Unlike its number, that outlasts a release."""
    names = grammar(language)
    kinds = np.zeros(1 << 16, np.uint64)
    for kind in range(names.node_kind_count):
        kinds[kind] = zlib.crc32(f"{names.node_kind_is_named(kind)} {names.node_kind_for_id(kind)}".encode())
    fields = [zlib.crc32((names.field_name_for_id(n + 1) or "").encode()) for n in range(names.field_count)]
    return kinds, np.array([0, *fields], np.uint64)
