"""A component's file: where its scripts are, and the tokens of the template and the styles around them."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cached_property

from astonish.core.arrays import Array
from astonish.syntax.languages.records.language import blanked

Token = tuple[str, int, int]  # a kind of node in JavaScript's grammar, a start and an end
Tokens = Generator[Token, None, int]  # and then the offset at which to go on

# A script starts a line or follows a tag. Elsewhere it is text in a string.
_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <svelte:head>.*?(?:</svelte:head>|\Z)
    | (?:^|(?<=>)) [ \t]*+ <script
    (?P<attributes> (?:\s (?:"[^"]*+"|'[^']*+'|[^'">]){0,2000}+ )? ) (?<!/)>
    (?P<code> .*? ) (?=</script|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_LANGUAGE = re.compile(rb"""\s(?:lang|type)\s*=\s*["']?(?:\w+/)?([\w+-]+)""")
_JAVASCRIPT = frozenset(b"js jsx ts tsx javascript typescript module babel".split())
_DATA = frozenset(b"json ld+json importmap speculationrules html plain template x-template".split())
_FREE_IN_FORM = frozenset(b"html css scss less postcss pcss".split())
_PREFORMATTED = (b"pre", b"textarea", b"script")
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_INLINE = frozenset(
    b"a abbr b cite code del em i ins kbd label mark q s small span strong sub sup time u".split()
)
_BLOCK_HOLES = (b"{#", b"{:", b"{/", b"{@const", b"{@debug")  # they show nothing

TOUCHING = "template_substitution"
"""The kind of a token that follows text with no white space between, which shows on the page."""

# Within a URL or a pattern, these marks begin no comment.
_COMMENT = rb"(?<![^\s{])(?://[^\n]*|/\*.*?(?:\*/|\Z))"
_STRING = rb""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|`(?:\\.|[^`\\])*+`?"""
_IN_CODE = re.compile(
    rb"""%s | (?P<string>%s) | (?P<number>\d[\w.]*)
    | (?P<identifier>[\w$\x80-\xff]+ | \.\.\. | [=!]==? | [<>+-]= | => | && | \|\| | \?[?.]
        | \+\+ | -- | \S)"""
    % (_COMMENT, _STRING),
    re.DOTALL | re.VERBOSE,
)
# A selector is one token, since `a.b` is not `a .b`.
_IN_STYLES = re.compile(
    rb"""%s | (?P<string>%s)
    | (?P<identifier>[-\w.\#%%@$&!\x80-\xff]++ (?: :++[-\w]++ (?=[^{};]{0,200}+\{) )* | \S)"""
    % (_COMMENT, _STRING),
    re.DOTALL | re.VERBOSE,
)
_IN_TAG = re.compile(rb"""/?>|["'={]|(?:[^\s"'={>/]|/(?!>))++""")


def _language_of(attributes: bytes) -> bytes | None:
    found = _LANGUAGE.search(attributes)
    return found[1].lower() if found else None


def only_scripts(text: bytes) -> tuple[bytes, Array]:
    r"""Blank out all but a component's scripts, and give the spans that are blank.

    >>> only_scripts(b"<p>a</p>\n<script>f()</script>")[0]
    b'        \n        f()         '
    """
    edges = [0]
    for found in _SCRIPT.finditer(text):
        if found["code"] and (_language_of(found["attributes"]) or b"js") in _JAVASCRIPT:
            edges += found.span("code")
    edges.append(len(text))
    spans = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    return blanked(text, spans)


def first_unread_script(text: bytes) -> int | None:
    """Where the first script is that is code, but neither JavaScript nor TypeScript."""
    for found in _SCRIPT.finditer(text):
        is_script = found["code"] and not found["code"].isspace()
        if is_script and (_language_of(found["attributes"]) or b"js") not in _JAVASCRIPT | _DATA:
            return found.start()
    return None


@dataclass(frozen=True)
class Template:
    """A way of putting code among HTML. Text and class lists are cut into words, which may be wrapped."""

    hole: bytes  # the braces that open code
    directives: tuple[bytes, ...] = ()  # how the names of attributes start whose values are code
    has_holes_in_tags: bool = False

    def tokens_in(self, text: bytes, at: int, end: int) -> Iterator[Token]:
        """The tokens between two offsets. Comments are dropped."""
        end_of_text = -1  # of the last word, hole or inline element
        while found := self._in_text.search(text, at, end):
            start = found.start()
            touches = start == end_of_text
            if found.lastgroup == "tag":
                is_inline, closes = found["tag"] in _INLINE, found[0].startswith(b"</")
                yield (
                    TOUCHING if touches and is_inline and not closes else "identifier",
                    start,
                    found.start("tag"),
                )
                yield "identifier", *found.span("tag")
                at = yield from self._element(text, found, end)
                is_text = is_inline and closes
            elif found.lastgroup == "hole":
                is_text = not text.startswith(_BLOCK_HOLES, start)
                at = yield from _hole(text, start, end, touches and is_text)
            else:
                at, is_text = found.end(), found.lastgroup == "word"
                if is_text:
                    yield TOUCHING if touches else "string", start, at
            if is_text:
                end_of_text = at

    @cached_property
    def _in_text(self) -> re.Pattern[bytes]:
        hole = re.escape(self.hole)
        pattern = rb"<!--.*?(?:-->|\Z)|</?(?P<tag>[A-Za-z][^\s/>]*)|(?P<hole>%s)|(?P<word>\S[^\s<{]*)" % hole
        return re.compile(pattern, re.DOTALL)

    def _element(self, text: bytes, tag: re.Match[bytes], end: int) -> Tokens:
        """The rest of a tag, and its content if that is no markup."""
        name = tag["tag"]
        at = yield from self._attributes(text, name, tag.end(), end)
        if tag[0].startswith(b"</") or text.endswith(b"/>", 0, at):
            return at
        is_a_block = text[tag.start() - 1 : tag.start()] in (b"", b"\n")
        language = (
            _language_of(text[tag.end() : at]) if name in (b"template", b"style") and is_a_block else None
        )
        is_as_written = name in _PREFORMATTED or (language is not None and language not in _FREE_IN_FORM)
        if not (is_as_written or name == b"style"):
            return at
        closing = text.find(b"</" + name, at, end)
        closing = end if closing < 0 else closing
        if not is_as_written:
            yield from _all(_IN_STYLES, text, at, closing)
        elif text[at:closing].strip():  # white space has meaning in it
            yield "string", at, closing
        return closing

    def _attributes(self, text: bytes, element: bytes, at: int, end: int) -> Tokens:
        name = b""
        while found := _IN_TAG.search(text, at, end):
            (start, at), mark = found.span(), found[0]
            if mark.endswith(b">"):
                yield "identifier", at - 1 if element in _VOID else start, at  # `<br />` is `<br>`
                return at
            if mark in (b'"', b"'"):
                at = yield from self._value(text, name, start, end)
            elif mark == b"{":
                at = yield from _hole(text, start, end)
            else:
                name = name if mark == b"=" else mark
                yield "identifier", start, at
        return end

    def _value(self, text: bytes, name: bytes, start: int, end: int) -> Tokens:
        """An attribute's value, from its opening quote."""
        quote = text[start : start + 1]
        closing = text.find(quote, start + 1, end)
        closing = end if closing < 0 else closing
        has_holes = self.has_holes_in_tags and b"{" in text[start:closing]
        if not (has_holes or name in (b"class", b"style") or name.startswith(self.directives)):
            yield "string", start, min(closing + 1, end)
            return closing + 1
        yield "identifier", start, start + 1
        if name.startswith(self.directives):
            yield from _all(_IN_CODE, text, start + 1, closing)
        elif name == b"style" and not has_holes:
            yield from _all(_IN_STYLES, text, start + 1, closing)
        else:
            closing = yield from _words(text, quote, has_holes, start + 1, end)
        if closing < end:
            yield "identifier", closing, closing + 1
        return closing + 1


def _words(text: bytes, quote: bytes, has_holes: bool, at: int, end: int) -> Tokens:
    """The words and holes up to a closing quote."""
    word = re.compile(rb"[{%s]|[^\s{%s]+" % (quote, quote))
    first = at
    while found := word.search(text, at, end):
        touches = first < found.start() == at
        if found[0] == quote:
            return found.start()
        if has_holes and found[0] == b"{":
            at = yield from _hole(text, found.start(), end, touches)
        else:
            at = found.end()
            yield TOUCHING if touches else "string", *found.span()
    return end


def _hole(text: bytes, start: int, end: int, touches: bool = False) -> Tokens:
    """The code from an opening brace to the one that closes it."""
    depth = 0
    for token in _all(_IN_CODE, text, start, end):
        yield (TOUCHING, *token[1:]) if touches and not depth else token
        depth += {b"{": 1, b"}": -1}.get(text[token[1] : token[2]], 0)
        if not depth:
            return token[2]
    return end


def _all(pattern: re.Pattern[bytes], text: bytes, start: int, end: int) -> Iterator[Token]:
    return (
        (found.lastgroup, *found.span()) for found in pattern.finditer(text, start, end) if found.lastgroup
    )
