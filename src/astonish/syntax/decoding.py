"""Text as editors save it, turned into UTF-8."""

import re
from codecs import BOM_UTF8

# Each further candidate makes the detector wrong more often about a file with few letters outside ASCII.
_ENCODINGS = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "latin-1", "cp1251", "cp932", "gb18030", "cp949"),
)
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][\x40-\xff]*")


def as_utf8(content: bytes) -> bytes:
    r"""The same text in UTF-8. A byte that means nothing is spelled out, so that a change to it shows.

    >>> as_utf8('greet("Привет")'.encode("cp1251")).decode()
    'greet("Привет")'
    >>> as_utf8("s = 'é'  # caf".encode() + b"\xe9").decode()
    "s = 'é'  # caf\\xe9"
    """
    if _is_utf8(content) and b"\0" not in content[:2]:
        return content
    return content.decode(_encoding_of(content), "backslashreplace").encode()


def _is_utf8(content: bytes) -> bool:
    return content.isascii() or len(content.decode(errors="ignore").encode()) == len(content)


def _encoding_of(content: bytes) -> str:
    # Plain code would drown the words that tell, and an edit to it could change the answer.
    lines = b"\n".join(line for line in content.splitlines() if not line.isascii())
    words, is_wide = list(dict.fromkeys(_FOREIGN_WORD.findall(lines))), b"\0" in content
    # To the detector one stray byte rules UTF-8 out, which would garble every other character.
    if content.startswith(BOM_UTF8) or (not is_wide and 2 * sum(map(_is_utf8, words)) >= len(words)):
        return "utf-8"
    import chardet

    found = chardet.detect(
        content if is_wide else _sample(words),
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"  # it has no name for what is binary


def _sample(words: list[bytes]) -> bytes:
    """The words, padded for a detector that is made for pages of prose.

    Without an English word it calls a lone `café` Cyrillic. It also wants Shift-JIS to use several of the
    lead bytes, which kana alone do not, so a text that has one of them is given three more.
    """
    sample = b"#".join([b"", b"function", *words, b""])
    return sample + b"\x89X\x8bX\x9bX#" if re.search(rb"[\x81-\x9f]", sample) else sample
