"""Where a function's name is followed by arguments, going by the text alone.

Parsing every file that names a function would be slow. Most doubts are settled by this rough reading, and
only the rest by the trees.
"""

import re
from functools import cached_property

from astonish.syntax.outline.calls import Call
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline

_OPENING = re.compile(
    rb"""(?: [?!] | \.new | (?:::)?<[^()\n;]{0,80}> | \s*[=:]\s*(?:async\s*)?(?:function\s*)? )? [ \t]* \(""",
    re.VERBOSE,
)
_PIECE = re.compile(rb"""[()\[\]{},]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|<[\w\s,.:?*&\[\]]*>""")
_RECEIVER = re.compile(rb"^(?:\.[?!&]?|>-\??|::)\s*[)(]*(\w*)")  # backwards
_BEFORE_A_CALL = re.compile(rb"(?:(?<!def self)\.|->|[(,=!|+\[]\s*|\b(?:await|return|if|new|not|in) )$")
_LONGEST_ARGUMENTS = 1500  # bytes
_COMMENT = re.compile(rb"//|^\s*(?:/?\*\s|#\s|>>>)")


class Mention:
    def __init__(self, file: Outline, offset: int, opening: int | None) -> None:
        """Note a name at an offset. `opening` is the offset after its bracket."""
        self.file, self.offset, self._opening = file, offset, opening

    @cached_property
    def before(self) -> bytes:
        """The text on its line before it."""
        text = self.file.source.text
        return text[text.rfind(b"\n", 0, self.offset) + 1 : self.offset]

    @property
    def line(self) -> bytes:
        return self.file.source.row(self.row)

    @cached_property
    def owner(self) -> str:
        """The last word of its receiver, as `Call.owner` has it."""
        found = _RECEIVER.search(self.file.source.text[max(self.offset - 100, 0) : self.offset][::-1])
        return found[1][::-1].decode(errors="replace").strip("_").lower() if found else ""

    @property
    def may_be_definition(self) -> bool:
        """Whether it could be a definition: it is no member, and nothing is done with it."""
        if (extension := self.file.traits.before_an_extension) and re.search(extension, self.before[-200:]):
            return True
        return not _BEFORE_A_CALL.search(self.before[-40:])

    @property
    def row(self) -> int:
        return self.file.row_of(self.offset)

    @cached_property
    def arguments(self) -> list[str]:
        """The texts between its commas, which are parameters if it is a definition."""
        if self._opening is None:
            return []
        text, start, depth, found = self.file.source.text, self._opening, 0, []
        for piece in _PIECE.finditer(text, start, start + _LONGEST_ARGUMENTS):
            mark = piece[0]
            depth += (mark in (b"(", b"[", b"{")) - (mark in (b")", b"]", b"}"))
            if depth < 0 or (mark == b"," and not depth):
                found.append(text[start : piece.start()].decode(errors="replace").strip())
                start = piece.end()
            if depth < 0:
                break
        return found if found[-1:] != [""] else found[:-1]

    @cached_property
    def call(self) -> Call | None:
        return self.file.call_at(self.offset)

    @cached_property
    def definition(self) -> Definition | None:
        return self.file.definition_at(self.offset)


def mentions_in(file: Outline, name: str) -> list[Mention]:
    """What look like a function's calls and definitions. A class's name stands for its constructor."""
    text, found = file.source.text, []
    for offset in file.offsets_of(name):
        end = offset + len(name.encode())
        if text.endswith(b"class ", 0, offset) and not file.reader.classes_have_parameters:
            constructor = file.constructor_after(end)
            if constructor is None or text.find(b"\nclass ", end, constructor) >= 0:
                continue
            offset, end = constructor, text.index(b"(", constructor)
        opening = _OPENING.match(text, end)
        if opening or file.traits.brackets_are_optional:
            mention = Mention(file, offset, opening.end() if opening else None)
            if not _COMMENT.search(mention.before[-200:]):
                found.append(mention)
    return found
