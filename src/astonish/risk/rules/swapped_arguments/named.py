"""Two values given by name, each under the name of the other."""

from collections.abc import Collection, Iterator

from astonish.core.findings import WrongToken
from astonish.risk.rules.doubts import Doubt, Suggestion, quoted, shown
from astonish.risk.rules.swapped_arguments.intent import speaks_of_reversing
from astonish.syntax.outline.entries import Entry, entries_around
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.words import subwords

_NEAR = 12  # rows


def crossed_names(file: Outline, rows: Collection[int]) -> Iterator[Doubt]:
    for entries in entries_around(file, rows):
        # A table may well map each of two constants to the other.
        by_words = {(subwords(one.key), subwords(one.name)): one for one in entries if not one.name.isupper()}
        for (key, name), one in by_words.items():
            other = by_words.get((name, key))
            if other is None or (one.line.row, one.at) >= (other.line.row, other.at):
                continue
            if (one.line.row in rows or other.line.row in rows) and not _is_meant(file, one, other):
                yield _doubt(file, one, other)


def _is_meant(file: Outline, one: Entry, other: Entry) -> bool:
    """Whether the code speaks of reversing, or gives the two both ways."""
    row = one.line.row
    node = file.node_of(one.line, one.at)
    if node is None or speaks_of_reversing(file, node, row):
        return True
    wanted = {(one.key, other.source, other.name), (other.key, one.source, one.name)}
    return any(
        wanted <= {(entry.key, entry.source, entry.name) for entry in entries}
        and file.function_at(entries[0].line.row) is file.function_at(row)
        for entries in entries_around(file, range(row - _NEAR, row + _NEAR))
    )


def _doubt(file: Outline, one: Entry, other: Entry) -> Doubt:
    first, last = one.line.row, other.line.row
    texts = [file.text(row) for row in range(first, last + 1)]
    for entry, value in ((other, one.value), (one, other.value)):  # the later first, as they may share a line
        text, columns = texts[entry.line.row - first], entry.columns
        texts[entry.line.row - first] = text[: columns.start] + value + text[columns.stop :]
    return Doubt(
        file=file,
        row=first,
        subject=f"{one.key} {other.key}",
        message=f"{quoted(one.value)} and {quoted(other.value)} seem swapped: "
        f"they are given as {quoted(one.key)} and {quoted(other.key)}.",
        evidence=[shown(file, last)],
        suggestion=Suggestion.of(file, range(first, last + 1), "\n".join(texts)),
        token=WrongToken(one.value, one.columns.start + 1, other.value),
    )
