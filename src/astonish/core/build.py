"""Naming this exact code and these grammars, so that no upgrade can meet a stale cache."""

import hashlib
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path


@cache
def build_digest(*packages: str) -> str:
    digest = hashlib.sha256()
    for package in packages:
        folder = Path(__file__).parent.parent / package
        for file in sorted([*folder.glob("*.py"), *folder.glob("*.json")]):
            digest.update(file.read_bytes())
    for name in re.findall(
        r"^(?:tree-sitter[\w-]*|pygments|rapidfuzz)", "\n".join(requires("astonish") or ()), re.M
    ):
        digest.update(version(name).encode())
    return digest.hexdigest()
