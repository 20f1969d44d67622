"""The parsed languages. Each has a file, which holds all that is particular to it, and is listed here."""

from astonish.syntax.languages import (
    bash,
    c,
    components,
    csharp,
    go,
    java,
    javascript,
    kotlin,
    php,
    python,
    ruby,
    rust,
    swift,
)
from astonish.syntax.languages.records.language import Language, Role, grammar, kinds_of, name_hashes, roles

__all__ = [
    "BY_LEXER",
    "LANGUAGES",
    "Language",
    "Role",
    "as_lexed",
    "grammar",
    "kinds_of",
    "name_hashes",
    "record_of",
    "roles",
]

# A language's place goes into the hashes of its nodes, so a new one comes last.
_RECORDS = (
    bash.BASH,
    c.C,
    c.CPP,
    csharp.CSHARP,
    go.GO,
    java.JAVA,
    javascript.JAVASCRIPT,
    javascript.TYPESCRIPT,
    javascript.TSX,
    php.PHP,
    python.PYTHON,
    ruby.RUBY,
    rust.RUST,
    kotlin.KOTLIN,
    swift.SWIFT,
    components.VUE,
    components.VUE_WITH_JSX,
    components.SVELTE,
)
LANGUAGES = {language.name: language for language in _RECORDS}
BY_LEXER = " (Pygments)"  # after a lexer's name, makes a language that is lexed although it has a grammar

_UNPARSED = Language(name="", grammar="")


def record_of(language: str) -> Language:
    """A language's record. One without a grammar has only the defaults."""
    return LANGUAGES.get(language, _UNPARSED)


def as_lexed(language: str) -> str:
    """The name under which a language's files are read as a release read them, before it had a grammar."""
    return (record_of(language).former_lexer or language) + BY_LEXER
