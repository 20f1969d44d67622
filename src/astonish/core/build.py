"""Naming the exact code behind a cached result, so that an upgrade rebuilds only what it touches."""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^ *from astonish\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_DATA_FILE = re.compile(rb'"(\w+\.json)"')
_READS_SOURCE = re.compile(rb"^ *(?:from|import) (?:tree_sitter|pygments|rapidfuzz|chardet)\b", re.MULTILINE)


def digest(*parts: object) -> str:
    """A name for anything whose repr says all about it."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@cache
def code_digest(*modules: str) -> str:
    """A name for these modules, all of ours that they import, their data files, and the parsers they use."""
    pending = [file for module in modules for file in _files_of(module.removeprefix("astonish."))]
    needed = set(pending)
    while pending:
        fresh = _needed_by(pending.pop()) - needed
        needed |= fresh
        pending += fresh
    code = b"".join(map(_content, sorted(needed)))
    parsers = _parser_versions() if any(map(_uses_a_parser, needed)) else []
    return digest(hashlib.sha256(code).digest(), parsers)


@cache
def _content(file: Path) -> bytes:
    return file.read_bytes()


@cache
def _uses_a_parser(file: Path) -> bool:
    return bool(_READS_SOURCE.search(_content(file)))


@cache
def _files_of(module: str) -> list[Path]:
    """Empty for a name that is no module."""
    path = _PACKAGE.joinpath(*module.split("."))
    return [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]


@cache
def _needed_by(file: Path) -> set[Path]:
    beside = (file.with_name(name.decode()) for name in _DATA_FILE.findall(_content(file)))
    found = {data for data in beside if data.is_file()}
    for module, names in _IMPORT.findall(_content(file)):
        for imported in _files_of(module.decode()):
            found.add(imported)
            if imported.name == "__init__.py":  # what comes from a package may be its modules
                for name in re.findall(r"\w+", names.decode()):
                    found.update(_files_of(f"{module.decode()}.{name}"))
    return found


@cache
def _parser_versions() -> list[str]:
    from importlib.metadata import requires, version

    required = "\n".join(requires("astonish") or ())
    return [*map(version, re.findall(r"(?m)^(?:tree-sitter[\w-]*|pygments|rapidfuzz|chardet)", required))]
