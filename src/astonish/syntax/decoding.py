"""Text as editors save it, turned into UTF-8."""

# Each further candidate makes the detector wrong more often about a file with few letters outside ASCII.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "latin-1", "cp1251", "cp932", "gb18030", "cp949"),
)
_NOT_LEADING = bytes(range(0xC0))  # each other byte starts a character outside ASCII


def as_utf8(content: bytes) -> bytes:
    r"""The same text in UTF-8. A byte that means nothing is spelled out, so that a change to it shows.

    >>> as_utf8('greet("Привет")'.encode("cp1251")).decode()
    'greet("Привет")'
    >>> as_utf8("s = 'é'  # caf".encode() + b"\xe9").decode()
    "s = 'é'  # caf\\xe9"
    """
    is_wide = b"\0" in content[:2]
    valid = content if content.isascii() else content.decode(errors="ignore").encode()
    if not (strays := len(content) - len(valid)) and not is_wide:
        return content
    # To the detector one stray byte rules UTF-8 out, which would garble every other character.
    is_utf8 = not is_wide and strays <= len(valid.translate(None, _NOT_LEADING))
    return content.decode("utf-8" if is_utf8 else _detected(content), "backslashreplace").encode()


def _detected(content: bytes) -> str:
    import chardet

    # Plain code would drown the few words that tell, and an edit to it could change the answer.
    telling = b"".join(line + b"\n" for line in content.splitlines() if not line.isascii())
    found = chardet.detect(
        content if b"\0" in content else telling,  # wide text cannot be cut at a byte
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"  # it has no name for what is binary
