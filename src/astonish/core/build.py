"""Naming this exact code and these grammars, so that no upgrade can meet a stale cache."""

import hashlib
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path


def digest(*parts: object) -> str:
    """A name for anything whose repr says all about it."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@cache
def build_digest(*packages: str) -> str:
    code = hashlib.sha256()
    for package in packages:
        folder = Path(__file__).parent.parent / package
        for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.json")]):
            code.update(file.read_bytes())
    for name in re.findall(
        r"^(?:tree-sitter[\w-]*|pygments|rapidfuzz)", "\n".join(requires("astonish") or ()), re.M
    ):
        code.update(version(name).encode())
    return code.hexdigest()
