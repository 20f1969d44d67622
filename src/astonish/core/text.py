"""Small things that all text for people needs."""

import math
import re

# Control characters, bidirectional overrides, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(count: float, noun: str, plural: str | None = None) -> str:
    number = round(count)
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(risk: float) -> str:
    return "<0.1%" if 0 < risk < 0.001 else f"{risk:.1%}" if 0 < risk < 0.095 else f"{risk:.0%}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def finite(value: float, digits: int = 6) -> float | None:
    """JSON has no infinity."""
    return round(float(value), digits) if math.isfinite(value) else None


def printable(text: str) -> str:
    """Text that cannot steer a terminal: each unsafe character is spelled out."""
    return _UNSAFE.sub(_spell, text)


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code & 0xFF:02x}" if code < 0x100 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"
