"""The parsed languages. Each has a file, which holds all that is particular to it, and is listed here."""

from astonish.syntax.languages import bash, c, csharp, go, java, javascript, php, python, ruby, rust
from astonish.syntax.languages.records.language import Language, Role, grammar, kinds_of, name_hashes, roles

__all__ = ["LANGUAGES", "Language", "Role", "grammar", "kinds_of", "name_hashes", "record_of", "roles"]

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
)
LANGUAGES = {language.name: language for language in _RECORDS}

_UNPARSED = Language(name="", grammar="")


def record_of(language: str) -> Language:
    """A language's record. One without a grammar has only the defaults."""
    return LANGUAGES.get(language, _UNPARSED)
