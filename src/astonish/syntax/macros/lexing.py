"""The tokens of hidden text, cut as the grammars would cut them."""

import re
from collections.abc import Iterator

# Each group is named for the kind of node that it makes.
_TOKEN = re.compile(
    rb"""/\*.*?(?:\*/|\Z) | //(?:\\\n|[^\n])* | \\\n
    | (?P<string_literal> (?:u8|[uUL])?
        (?: R"(?P<mark>[^(\s]{0,16})\(.*?(?:\)(?P=mark)"|\Z) | "(?:\\.|[^"\\\n])*"? ))
    | (?P<char_literal> (?:u8|[uUL])? '(?:\\.|[^'\\\n])*'? )
    | (?P<number_literal> \.?\d(?:[eEpP][-+]|[\w.'])* )
    | (?P<system_lib_string> (?<=include\ )<[^>\n]*> )
    | (?P<identifier> [\w$\x80-\xff]+ )
    | (?P<preproc_directive> \#[ \t]*\w+ )
    | (?P<preproc_arg> \.\.\. | <=> | (?:<<|>>|[-+*/%&|^!=<>])= | :: | ->
        | && | \|\| | << | >> | \+\+ | -- | \S )""",
    re.DOTALL | re.VERBOSE,
)
# The grammars take what follows a macro's name, or a directive that they do not know, for one token.
_WITH_BODY = re.compile(
    rb"""\#[ \t]* (?: define[ \t]+\w++(?:\([^)]*\))?+ | (?!if|el|endif|include|define)\w++ ) (?:[ \t]|\\\n)*+
    ( (?: "(?:\\.|[^"\\\n])*" | \\\n | /(?![*/]) | [^/\n] )*+ )""",
    re.VERBOSE,
)


def tokens_in(text: bytes, first: int, last: int) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each token between two offsets. Comments are dropped."""
    while token := _TOKEN.search(text, first, last):
        first = token.end()
        if token.lastgroup:
            yield token.lastgroup, token.start(), first
        if token.lastgroup == "preproc_directive" and (whole := _WITH_BODY.match(text, token.start(), last)):
            for part in _TOKEN.finditer(text, first, whole.start(1)):
                if part.lastgroup:
                    yield part.lastgroup, part.start(), part.end()
            if body := whole[1].rstrip():
                yield "preproc_arg", whole.start(1), whole.start(1) + len(body)
            first = whole.end()
