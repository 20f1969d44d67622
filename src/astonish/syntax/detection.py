"""Which files are source, in which language, and which of them people did not write."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.limits import MAX_NESTING, MAX_SOURCE_BYTES, MINIFIED_LINE_BYTES
from astonish.syntax.dialects import DIALECTS, dialect_of
from astonish.syntax.generated import says_generated
from astonish.syntax.languages import BY_LEXER, LANGUAGES
from astonish.syntax.source import Source

SCRIPT = "script"
"""The language of an executable without an extension, until its first line has been read."""

UNKNOWN_LANGUAGE = "in a language that cannot be scored"

# Source that has neither a grammar nor a lexer that finds its code. Its "language" is its ending.
_UNSCORABLE = {
    ".ipynb": "a notebook",
    **dict.fromkeys(
        """.razor .cshtml .vbhtml .asp .aspx .ascx .asax .ashx .asmx .master .jsp .jspx .jspf .gsp .cfm .cfc
        .erb .rhtml .haml .slim .eex .leex .heex .ejs .pug .jade .hbs .handlebars .mustache .njk .marko .twig
        .latte .tpl .liquid .j2 .jinja .jinja2 .mako .ftl .ftlh .vm .tt .t4 .tmpl .gotmpl .gohtml
        .templ""".split(),  # noqa: SIM905
        "a template with code in it",
    ),
    **dict.fromkeys(
        """.y .yy .l .lex .g4 .metal .shader .glsl .hack .trigger .move .cairo .odin .roc .res .purs .vy .wat
        .rpgle .frm .applescript""".split(),  # noqa: SIM905
        UNKNOWN_LANGUAGE,
    ),
}

_PARSED = {ending: record.name for record in LANGUAGES.values() for ending in record.extensions.split()}
_BY_NAME = {name: record.name for record in LANGUAGES.values() for name in record.file_names.split()}

# Pygments lexers for prose, markup, data, logs and build settings.
_NOT_PROGRAMS = frozenset(
    """abnf adl aheui alloy asc asn1 augeas awk bare bdd befunge bibtex bitbake blueprint bnf brainfuck bst
    cadl camkes capdl capnp cddl cfc cfengine3 cfm cheetah cmake crmsh css debian.sources desktop
    devicetree diff docker dpatch dtd email evoque floscript gcode genshi gherkin graphql graphviz groff
    haml html html+handlebars html+ng2 html+php html+twig i6t inform6 inform7 ini irc jmespath jsgf json
    json5 jsonld jsp kmsg ldif less lilypond liquid make mako markdown mason mcfunction mcschema mscgen
    myghty nestedtext nsis odin org pan peg pkgconfig pot properties protobuf pug puppet pypylog redcode
    registry restructuredtext rhtml rng-compact roboconf-graph roboconf-instances rsl sass scaml scdoc
    scss sed sgf shexc singularity smarty smithy snbt snowball sparql spec sql+jinja ssp systemd tads3 tap
    tea teratermmacro terraform tex text thrift tid tlb tnt todotxt toml turtle typoscript typst usd
    velocity vgl vim vue wdiff webidl wowtoc xml xslt yaml yaml+jinja yang zeek zone
    """.split()  # noqa: SIM905
)

# Endings that no lexer claims, or several, or that a program shares with data. None is "not source".
_CHOSEN: dict[str, str | None] = {
    **dict.fromkeys([".pm", ".t", ".perl"], "perl"),
    ".astro": "html",
    **dict.fromkeys([".mod", ".def", ".in", ".pro", ".spec", ".tst", ".lst", ".sw", ".i"]),
    **dict.fromkeys([".bazel", ".bzl", ".pot", ".map", ".dat", ".out", ".hdr", ".tab", ".raw", ".b"]),
    **dict.fromkeys([".jsonc", ".data", ".sig", ".ini", ".conf", ".sh-session", ".shell-session", ".mo"]),
    **dict.fromkeys([".cgi", ".fcgi"], SCRIPT),
    ".asm": "nasm",
    ".awk": "awk",
    ".bas": "vb.net",
    ".gd": "gdscript",
    ".mm": "objective-c++",
    ".s": "gas",
    ".sql": "sql",
    ".vim": "vim",
}

_INTERPRETERS = {
    **{name.encode(): record.name for record in LANGUAGES.values() for name in record.interpreters.split()},
    **{name.encode(): name for name in ("perl", "lua", "awk", "fish")},
    b"tclsh": "tcl",
    b"Rscript": "splus",
}

_NESTS = np.array([(byte in b"([{") - (byte in b")]}") for byte in range(256)])


@cache
def _lexed() -> dict[str, str]:
    """The lexer for each ending of a program. Listing the lexers loads none of them."""
    from pygments.lexers import get_all_lexers

    return {
        pattern[1:].lower(): aliases[0]
        for _, aliases, patterns, _ in get_all_lexers(plugins=False)
        if aliases and aliases[0] not in _NOT_PROGRAMS
        for pattern in patterns
        if re.fullmatch(r"\*\.[\w+-]+", pattern)
    }


def language_of(path: str, executable: bool = False) -> str | None:
    """The name of a parsed language or of a Pygments lexer, or None for what is not source.

    Where the path does not settle it, this is `SCRIPT` or the ending itself: see `language_in`.
    """
    stem, dot, ending = path.rpartition("/")[2].lower().rpartition(".")
    if not dot:
        return _BY_NAME.get(ending, SCRIPT if executable else None)
    ending = dot + ending
    if not stem or ending in _CHOSEN:
        return _CHOSEN.get(ending) if stem else None
    if ending in DIALECTS or ending in _UNSCORABLE:
        return ending
    return _PARSED.get(ending) or _lexed().get(ending)


def needs_content(language: str) -> bool:
    """Whether this answer of `language_of` leaves the choice to the file's content."""
    return language == SCRIPT or language in DIALECTS


def language_in(text: bytes, language: str) -> str | None:
    """A file's language, from its text and what `language_of` said. None if it cannot be scored."""
    if language == SCRIPT:
        return interpreter_of(text)
    return dialect_of(text, language) if language in DIALECTS else language


def language_of_file(file: Path) -> str | None:
    """`language_of` a file on disk, settled by its content if that is needed and tells."""
    language = language_of(file.name)
    if language and needs_content(language) and file.is_file():
        with suppress(OSError), file.open("rb") as stream:
            return language_in(Source.of(stream.read(MAX_SOURCE_BYTES)).text, language) or language
    return language


def why_unscorable(path: str) -> str | None:
    """Why a source file cannot be scored, if its type gives a reason."""
    return _UNSCORABLE.get(language_of(path) or "")


def is_language(name: str) -> bool:
    """Whether source can be read in the language of this name."""
    return name in LANGUAGES or name in _lexer_names() or name.endswith(BY_LEXER)


@cache
def _lexer_names() -> set[str | None]:
    dialects = (dialect.language for shared in DIALECTS.values() for dialect in shared)
    return {*_lexed().values(), *_CHOSEN.values(), *dialects} - {SCRIPT}


def interpreter_of(script: bytes) -> str | None:
    """The language that a `#!` line names."""
    first_line = script[:200].partition(b"\n")[0]
    words = re.findall(rb"[A-Za-z]+", first_line) if first_line.startswith(b"#!") else []
    return next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), None)


def why_unreadable(text: bytes, line_starts: Array, is_vouched_for: bool = False) -> str | None:
    """Why a file's content is not worth scoring, if it is not. What is vouched for was written by hand."""
    head = text[:2000]
    if b"\0" in head:
        return "binary content"
    if not is_vouched_for and says_generated(head):
        return "generated"
    if head.startswith(b"version https://git-lfs"):
        return "stored in Git LFS"
    if head.startswith(b"<?xml") and b"<?php" not in text:  # Qt translations end in .ts
        return "XML content"
    lengths = np.diff(line_starts)
    if not is_vouched_for and 2 * lengths[lengths > MINIFIED_LINE_BYTES].sum() > len(text):
        return "minified"
    if len(text) > MAX_NESTING and _deepest(np.frombuffer(text, np.uint8)) > MAX_NESTING:
        return f"brackets nested over {MAX_NESTING:,} deep"
    return None


@compiled
def _deepest(text: Array) -> int:
    depth = deepest = 0
    for byte in text:
        depth = max(depth + _NESTS[byte], 0)
        deepest = max(deepest, depth)
    return deepest
