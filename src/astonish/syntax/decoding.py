"""Text as editors save it, turned into UTF-8."""

import re

# Each further candidate makes the detector wrong more often about a file with few letters outside ASCII.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp1251", "cp932", "gb18030", "cp949")
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][\x40-\xff]*")
# `°F`, `£` and `à` tell nothing, and pass for Korean syllables or Russian words.
_SIGN = re.compile(rb"[A-Za-z]*[\xa0-\xbf][A-Za-z]*|[\xc0-\xff]")
# Half of some kanji is ASCII, and the detector wants two bytes that are not. Opening quotes are left out.
_LONE_KANJI = re.compile(rb"[\x88-\x90\x92\x94-\x9f][\x40-\x7e]")


def as_utf8(content: bytes) -> bytes:
    """The same text in UTF-8. A byte that means nothing is spelled out, so that a change to it shows.

    >>> as_utf8('greet("Привет")'.encode("cp1251")).decode()
    'greet("Привет")'
    """
    if content.isascii() or len(content.decode(errors="ignore").encode()) == len(content):
        return content
    import chardet

    found = chardet.detect(
        content if b"\0" in content else _telling_words(content),
        include_encodings=_ENCODINGS,
        empty_input_encoding="cp1252",
        prefer_superset=True,
        compat_names=False,
    )
    return content.decode(found["encoding"] or "utf-8", "backslashreplace").encode()


def _telling_words(content: bytes) -> bytes:
    """The sample for the detector. Plain code would drown it, and an edit to that could change the answer."""
    foreign = b"\n".join(line for line in content.split(b"\n") if not line.isascii())
    words = [word for word in dict.fromkeys(_FOREIGN_WORD.findall(foreign)) if not _SIGN.fullmatch(word)]
    return b" ".join(word * 2 if _LONE_KANJI.fullmatch(word) else word for word in words)
