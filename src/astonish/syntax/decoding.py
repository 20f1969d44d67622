"""Text as editors save it, turned into UTF-8."""

import re

# Each further candidate makes the detector wrong more often about a file with few letters outside ASCII.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp1251", "cp932", "gb18030", "cp949")
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][\x40-\xff]*")


def as_utf8(content: bytes) -> bytes:
    """The same text in UTF-8. A byte that means nothing is spelled out, so that a change to it shows.

    >>> as_utf8('greet("Привет")'.encode("cp1251")).decode()
    'greet("Привет")'
    """
    if content.isascii() or len(content.decode(errors="ignore").encode()) == len(content):
        return content
    import chardet

    # Plain code would drown the words that tell, and an edit to it could change the answer.
    words = content if b"\0" in content else b" ".join(dict.fromkeys(_FOREIGN_WORD.findall(content)))
    found = chardet.detect(words, include_encodings=_ENCODINGS, prefer_superset=True, compat_names=False)
    return content.decode(found["encoding"] or "utf-8", "backslashreplace").encode()
