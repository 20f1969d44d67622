"""Corpus measurements, for the terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from astonish.core.frames import rows_of
from astonish.core.text import counted, printable, shortened

if TYPE_CHECKING:
    from astonish.assist.names.check import NameCheck
    from astonish.measures.embedding import Embeddings
    from astonish.measures.entropy import Entropy
    from astonish.measures.graph_entropy import GraphEntropy
    from astonish.measures.redundancy import Redundancy
    from astonish.measures.scores import Scores
    from astonish.measures.stats import Spread, Statistics
    from astonish.measures.zipf import ZipfFit

_CODE_WIDTH, _OWN_COLUMNS = 100, 4


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The first column to the left, and the rest to the right."""
    cells = [header, *([cell_text(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


def skipped_lines(skipped: Mapping[str, int]) -> list[str]:
    reasons = ", ".join(f"{count:,} {printable(reason)}" for reason, count in skipped.items())
    return ["", f"Skipped: {reasons}."] if skipped else []


def stats_lines(rows: Sequence["Statistics"]) -> Iterator[str]:
    yield from aligned(
        ["Language", "Files", "Parse errors", "Lines", "Tokens", "Unique tokens"],
        [
            (row.language, row.files, row.parse_errors, row.lines, row.tokens, row.unique_tokens)
            for row in rows
        ],
    )
    if with_functions := [row for row in rows if row.functions]:
        yield "\nFunctions (least / median / most)"
        yield from aligned(
            ["Language", "Functions", "Vocabulary", "Tree size", "Tree depth", "Tokens"],
            [
                (
                    row.language,
                    row.functions,
                    row.function_vocabulary,
                    *map(_spread, (row.tree_size, row.tree_depth, row.sequence_size)),
                )
                for row in with_functions
            ],
        )


def _spread(spread: "Spread | None") -> str:
    return f"{spread.min:,} / {spread.median:g} / {spread.max:,}" if spread else "-"


def zipf_lines(rows: Sequence["ZipfFit"]) -> Iterator[str]:
    fits = [fit for row in rows for fit in row.beside or [row]]
    return aligned(
        ["Language", "View", "Items", "Types", "Singletons", "Repeated", "Slope", "r²"],
        [(f.language, f.title, f.items, f.types, f.singletons, f.repeated, f.slope, f.r2) for f in fits],
    )


def graph_entropy_lines(rows: Sequence["GraphEntropy"]) -> Iterator[str]:
    return aligned(
        ["Language", "View", "Bits a node", "Std", "Without neighbours", "Labels shuffled", "Nodes", "Folds"],
        [
            (
                r.language,
                r.view,
                r.bits_per_token,
                r.std,
                r.unigram_bits_per_token,
                r.shuffled_bits_per_token,
                r.tokens,
                len(r.folds),
            )
            for r in rows
        ],
    )


def entropy_lines(rows: Sequence["Entropy"]) -> Iterator[str]:
    header = [
        "Language",
        "Model",
        "Order",
        "Limit",
        "Bits a token",
        "Std",
        "Of which tree",
        "Tokens",
        "Folds",
    ]
    cells = [
        [
            row.language,
            printable(row.model),
            row.order,
            row.limit,
            _bits(row.bits_per_token, 3),
            row.std,
            row.structure_bits_per_token or None,
            row.tokens,
            len(row.folds),
        ]
        for row in rows
    ]
    if not any(row.limit for row in rows):
        limit = header.index("Limit")
        del header[limit]
        for line in cells:
            del line[limit]
    yield from aligned(header, cells)
    for model, mask in dict.fromkeys((row.model, row.mask) for row in rows if row.mask):
        yield f"For {model}, the mask hides {mask}."
    for model in dict.fromkeys(row.model for row in rows if row.model.startswith("hf:")):
        yield f"{printable(model)} ignores the folds, may have seen this code, and pays for layout too."
    if any(row.model == "treelstm-paper" and len(row.folds) > 1 for row in rows):
        yield "As in the paper, treelstm-paper takes its vocabulary from all folds, so it spells nothing."


def embedding_lines(embeddings: "Embeddings") -> Iterator[str]:
    """Tab-separated: the place, the name and the vector."""
    for function, vector in zip(embeddings.functions, embeddings.vectors, strict=True):
        place = printable(f"{function.path}:{function.start_line}")
        yield "\t".join([place, printable(function.name), " ".join(f"{value:.4f}" for value in vector)])


def _bits(bits: float | None, digits: int) -> str:
    return "infinite" if bits is None else f"{bits:.{digits}f}"


def redundancy_lines(rows: Sequence["Redundancy"]) -> Iterator[str]:
    yield f"Per cent of {rows[0].language} tokens in a window that occurs elsewhere, by Hamming distance"
    groups = [(key, list(group)) for key, group in groupby(rows, lambda row: (row.window, row.abstraction))]
    yield from aligned(
        ["Window", "Names", *(str(row.distance) for row in groups[0][1])],
        [
            (
                str(window),
                "kept" if names == "none" else names,
                *(f"{100 * row.redundancy:.1f}" for row in group),
            )
            for (window, names), group in groups
        ],
    )
    margin = 100 * max(max(row.high - row.redundancy, row.redundancy - row.low) for row in rows)
    tokens = counted(rows[0].tokens, "token")
    yield (
        f"Exact, over {tokens}."
        if rows[0].exact
        else f"From a sample of {tokens}; each 95% interval is within ±{margin:.1f}."
    )


def name_lines(check: "NameCheck") -> Iterator[str]:
    listed, functions = len(check.findings), counted(check.functions, "function")
    if check.is_ranking:
        yield f"The {listed:,} of {functions} whose names fit worst."
        yield "This is a raw ranking: most names in it are good ones.\n"
    elif listed:
        yield f"{counted(listed, 'name')} in {functions} {'seems' if listed == 1 else 'seem'} wrong\n"
    else:
        yield f"No name in {functions} is plainly wrong. --top 20 ranks those that fit worst."
    indent = " " * (7 if check.is_ranking else 2)
    for finding in check.findings:
        score = f"{finding.score:5.0%}  " if check.is_ranking else ""
        yield printable(f"{score}{finding.function}  {finding.path}:{finding.line}")
        if finding.message:
            yield printable(indent + finding.message)
        if finding.suggestions:
            yield printable(f"{indent}perhaps {', '.join(finding.suggestions)}")


def score_lines(scores: "Scores", lists_rows: bool, lists_lines: bool) -> Iterator[str]:
    tokens = counted(scores.tokens, "token")
    yield f"{_bits(scores.bits_per_token, 3)} bits a token over {tokens}, by {printable(scores.model)}"
    if lists_rows:
        yield ""
        yield from _row_lines(scores)
    if lists_lines:
        yield from _surprising_lines(scores)


def _row_lines(scores: "Scores") -> Iterator[str]:
    """Every row's figures, and then the start of each of its own cells."""
    table = scores.to_arrow()
    own = table.column_names[: table.column_names.index("bits")][:_OWN_COLUMNS]
    yield f"{'Row':>6}{'Bits':>10}{'Tokens':>8}{'Bits a token':>14}  {printable(' | '.join(own))}"
    rows = rows_of(table.select(["bits", "tokens", "bits_per_token", "reason", *own]))
    for number, (bits, tokens, mean, reason, *cells) in enumerate(rows, 1):
        figures = f"{'not scored':>32}" if reason else f"{bits:10.1f}{tokens:8,}{mean:14.3f}"
        shown = " | ".join(
            shortened(" ".join(str(cell)[:300].split()), 40) if cell is not None else "" for cell in cells
        )
        yield printable(f"{number:6}{figures}  {f'({reason}) ' if reason else ''}{shown}")


def _surprising_lines(scores: "Scores") -> Iterator[str]:
    listed = (
        f" ({len(scores.lines):,} of {scores.lines_scored:,})"
        if len(scores.lines) < scores.lines_scored
        else ""
    )
    yield f"\n{'z':>6}{'bits':>9}  Line{listed}"
    for line in scores.lines:
        code = printable(line.code)
        yield f"{line.z:6.1f}{_bits(line.bits, 0):>9}  {printable(line.path)}:{line.line}"
        yield f"{'':19}{code if len(code) <= _CODE_WIDTH else code[:_CODE_WIDTH] + '...'}"
    if scores.functions:
        yield f"\n{'z':>6}{'bits':>9}  Function"
    for function in scores.functions:
        place = printable(f"{function.name}  {function.path}:{function.start_line}")
        yield f"{function.z:6.1f}{_bits(function.bits, 0):>9}  {place}"
