"""A second parser: one that ANTLR generated for Python from the user's grammar."""

import importlib
import re
import sys
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.extras import require
from astonish.core.types import StrPath
from astonish.syntax.detection import is_language
from astonish.syntax.functions import ANONYMOUS, Function, Located, distinct
from astonish.syntax.languages import Language
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree

_FUNCTION_RULE = re.compile(
    r"(method|constructor|function|func)_?(declaration|definition|decl|def)(_raw)?", re.I
)
_STRING_TOKEN = re.compile(r"STRING|CHAR_?LIT|RUNE|TEXT_?BLOCK|HEREDOC|REGULAR_?EXP|REGEX", re.I)
_NAME = re.compile(rb"([\w$\x80-\xff]+[?!=]?)\s*(?:<[^()]*>\s*)?\(")


class Rejected(AstonishError):
    """The grammar does not accept the text."""


@dataclass(frozen=True, init=False)
class AntlrParser:
    """Give one wherever a `language` is taken. The folder's Python files are run, so they must be yours.

    `language` picks the files to read, and is a language's name or a file extension; by default it comes from
    the grammar's name. `functions` are the rules that make a function; by default, those named like one.
    """

    folder: Path
    start: str
    language: str
    functions: tuple[str, ...]
    _fingerprint: str

    def __init__(
        self, folder: StrPath, start: str, language: str | None = None, functions: tuple[str, ...] = ()
    ) -> None:
        require("antlr")
        folder = Path(folder).resolve()
        fingerprint = digest([(file.name, file.read_bytes()) for file in sorted(folder.glob("*.py"))])
        parser = _classes(folder, fingerprint)[1]
        for rule in (start, *functions):
            if rule not in parser.ruleNames:
                raise AstonishError(
                    f"{parser.__name__} has no rule {rule!r}; its first is {parser.ruleNames[0]}"
                )
        if language is None and not is_language(
            language := re.sub(r"[\d_]*parser$", "", parser.__name__.lower())
        ):
            raise AstonishError(
                f"say which files {parser.__name__} reads: give --language a name or an extension"
            )
        likely = [rule for rule in parser.ruleNames if _FUNCTION_RULE.fullmatch(rule)]
        functions = tuple(functions or (rule for rule in likely if f"{rule}_raw" not in likely))
        vars(self).update(
            folder=folder,
            start=start,
            language=str(language).lower().lstrip("."),
            functions=functions,
            _fingerprint=fingerprint,
        )

    @property
    def record(self) -> Language:
        return _record(self)

    def parse(self, source: Source) -> tuple[SyntaxTree, list[tuple[Function, int]]]:
        """The tree, and each function with its node. Raises `Rejected` at any error, the lexer's included."""
        text = source.text.decode()
        try:
            tree = self._flatten(self._parse(text), source, text)
        except RecursionError as error:
            raise Rejected("it is nested too deeply for ANTLR") from error
        nodes = [node for node in range(len(tree)) if tree.is_function(node)]
        return tree, list(zip(distinct([located(tree, node) for node in nodes]), nodes, strict=True))

    def _parse(self, text: str) -> Any:
        import antlr4

        lexer_class, parser_class = _classes(self.folder, self._fingerprint)
        # The quick mode is right whenever it succeeds.
        for mode in (antlr4.PredictionMode.SLL, antlr4.PredictionMode.LL):
            lexer = lexer_class(antlr4.InputStream(text))
            parser = parser_class(antlr4.CommonTokenStream(lexer))
            for recogniser in (lexer, parser):
                recogniser.removeErrorListeners()
                recogniser.addErrorListener(_Strict())
            parser._interp.predictionMode = mode
            try:
                rule = self.start if hasattr(parser, self.start) else f"{self.start}_"
                root = getattr(parser, rule)()
                while (rest := parser.getCurrentToken()).type != antlr4.Token.EOF:
                    if _is_written(rest, text):
                        raise Rejected(f"line {rest.line}: the rule {self.start} ends before the text does")
                    parser.getTokenStream().consume()
                return root
            except Rejected:
                if mode == antlr4.PredictionMode.LL:
                    raise
            except (AttributeError, NameError, SyntaxError, TypeError) as error:
                raise AstonishError(
                    f"the parser in {self.folder} failed ({error}); its grammar's actions must be in Python"
                ) from error
        raise AssertionError

    def _flatten(self, root: Any, source: Source, text: str) -> SyntaxTree:
        rules = len(_classes(self.folder, self._fingerprint)[1].ruleNames)
        rows: list[list[int]] = []  # label, parent, start, end
        pending = [(root, -1)]
        while pending:
            node, parent = pending.pop()
            if not hasattr(node, "symbol"):
                pending += [(child, len(rows)) for child in reversed(node.children or ())]
                rows.append([node.getRuleIndex(), parent, len(text), 0])
            elif _is_written(node.symbol, text):
                rows.append([rules + node.symbol.type, parent, node.symbol.start, node.symbol.stop + 1])
        for row in rows[:0:-1]:
            rows[row[1]][2:] = min(rows[row[1]][2], row[2]), max(rows[row[1]][3], row[3])
        table = np.array(rows, np.int32)
        table[0, 2] = min(table[0, 2:])
        kept = np.append(True, table[1:, 2] < table[1:, 3])  # a rule may match nothing
        label, parents, *span = table[kept].T
        parents = np.where(parents < 0, -1, (kept.cumsum() - 1)[parents]).astype(np.int32)
        # ANTLR counts characters.
        offsets = np.append(
            np.flatnonzero(np.frombuffer(source.text, np.uint8) & 0xC0 != 0x80), len(source.text)
        )
        starts, ends = offsets[np.array(span)].astype(np.int32)
        return SyntaxTree(self.record, source, label.copy(), parents, starts, ends, label >= rules, label * 0)


def located(tree: SyntaxTree, node: int) -> Located:
    """Place a function, and name it by the word before its first round bracket."""
    start, end = int(tree.start[node]), int(tree.end[node])
    first, last = (np.searchsorted(tree.source.line_starts, [start, end - 1], "right") - 1).tolist()
    name = _NAME.search(tree.source.text[start : min(end, start + 300)])
    column = start - int(tree.source.line_starts[first])
    return Located(name[1].decode(errors="ignore") if name else ANONYMOUS, first, last, column, False)


def _is_written(token: Any, text: str) -> bool:
    """Whether a token is no end of file, no white space, and not made up by the lexer, as DEDENT is."""
    return bool(token.type > 0 and token.text.strip() and text[token.start : token.stop + 1] == token.text)


class _Strict:
    """An error listener. A lexer's default is to drop the character and go on."""

    def syntaxError(self, recogniser: Any, symbol: Any, line: int, column: int, message: str, _: Any) -> None:
        raise Rejected(f"line {line}: {message[:200]}")

    def __getattr__(self, report: str) -> Any:
        return lambda *arguments: None


@cache
def _classes(folder: Path, fingerprint: str) -> tuple[Any, Any]:
    package = sys.modules[f"astonish_grammar_{fingerprint}"] = ModuleType(f"astonish_grammar_{fingerprint}")
    package.__path__ = [str(folder)]
    sys.path.append(str(folder))  # some base classes import their siblings by their bare names
    found = []
    for ending in ("Lexer", "Parser"):
        names = [file.stem for file in folder.glob(f"*{ending}.py")]
        if len(names) != 1:
            raise AstonishError(
                f"{folder} must hold one *{ending}.py, and has {len(names)}; "
                "generate it with `antlr4 -Dlanguage=Python3 *.g4`"
            )
        try:
            found.append(getattr(importlib.import_module(f"{package.__name__}.{names[0]}"), names[0]))
        except Exception as error:  # it is the user's code, and may fail in any way
            raise AstonishError(f"cannot load {folder / names[0]}.py: {error}") from error
    return found[0], found[1]


@cache
def _record(parser: AntlrParser) -> Language:
    generated = _classes(parser.folder, parser._fingerprint)[1]
    names = zip_longest(generated.symbolicNames, generated.literalNames, fillvalue="<INVALID>")
    tokens = [(name, True) if literal == "<INVALID>" else (literal[1:-1], False) for name, literal in names]
    kinds = (*((rule, True) for rule in generated.ruleNames), *tokens)
    strings = " ".join(name for name, is_named in tokens if is_named and _STRING_TOKEN.search(name))
    # Labels are numbered by the grammar, so a model must not meet trees from another.
    name = f"{parser.language} ({generated.__name__} {digest(kinds)[:4]})"
    return Language(
        name=name, grammar="", functions=" ".join(parser.functions), strings=strings, comments="", kinds=kinds
    )
