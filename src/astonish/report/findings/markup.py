"""Users' text in Markdown, where it must stay text."""

import re
from collections.abc import Sequence

from astonish.core.text import printable

# A span in backticks, or a word that a web host would turn into a mention, a reference or a link.
_CODE_IN_PROSE = re.compile(r"`([^`]+)`|(?<![^\s`])([^\s`]*(?:[@#]\w|://|www\.)[^\s`]*)")
# An underscore inside a word and a colon before a line number mean nothing, and stay readable.
_MARKUP = re.compile(r"[\\`*{}\[\]<>&|~#@$!]|(?<![^\W_])_|_(?![^\W_])|:(?!\d+(?![\w:]))|(?<=(?i:www))\.")


def plain(text: str) -> str:
    """Escape with entities, which mean the same in Markdown and in HTML, inside a table or not."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", printable(text))


def code(text: str, link: str | None = None) -> str:
    """Text as code, inside which GitHub makes no mentions, links or emoji."""
    element = f"<code>{plain(text.expandtabs(1))}</code>"
    return f"[{element}]({link})" if link else element


def prose(text: str) -> str:
    """Escape sentences that have code in backticks.

    >>> prose("`a<b` is *odd*, says @c")
    '<code>a&#60;b</code> is &#42;odd&#42;, says <code>&#64;c</code>'
    """
    parts, end = [], 0
    for found in _CODE_IN_PROSE.finditer(text):
        parts += [plain(text[end : found.start()]), code(found[1] or found[2])]
        end = found.end()
    return "".join([*parts, plain(text[end:])])


def block(lines: Sequence[str], language: str = "") -> str:
    """Printable lines in a fence that none of them can close."""
    longest = max((len(run) for line in lines for run in re.findall("`+", line)), default=0)
    fence = "`" * max(longest + 1, 3)
    return "\n".join([fence + language, *lines, fence, ""])
