"""Optional dependencies."""

from importlib.util import find_spec

from astonish.core.errors import AstonishError

_MODULES = {
    "neural": ("torch", "imblearn", "transformers"),
    "antlr": ("antlr4",),
    "lsp": ("pygls",),
    "cluster": ("distributed",),
    "treebanks": ("nltk", "conllu"),
}


def require(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise AstonishError(
            f'this needs the {extra} extra; in the Astonish checkout, run: pip install ".[{extra}]"'
        )
