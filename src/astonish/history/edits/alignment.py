"""Which lines of a diff really changed, once layout, comments and moves are set aside."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import LCSseq

from astonish.core.arrays import Array
from astonish.core.limits import MAX_ALIGNMENT_CELLS
from astonish.syntax.code import Category, Code
from astonish.syntax.document import Hunk

_MAX_GAP = 3  # a formatter's change to one statement often leaves a few rows in the middle alone
_MIN_MOVED_LINES = 3  # fewer is a reordering of statements, which is a change
_MIN_MOVED_WORDS = 2


@dataclass(frozen=True)
class Alignment:
    """Each array runs over the lines of the old or the new `Code`; `fresh` over the new tokens."""

    written: Array
    removed: Array
    moved_in: Array
    moved_out: Array
    source: Array  # the old line that a new line continues, or -1
    fresh: Array


def regions(hunks: Sequence[Hunk]) -> Iterator[tuple[Hunk, Sequence[Hunk]]]:
    """Runs of hunks that lie close together, each with the hunk that spans it."""
    first = 0
    for index, hunk in enumerate(hunks):
        if index + 1 == len(hunks) or hunks[index + 1].old_start - hunk.old_end > _MAX_GAP:
            start = hunks[first]
            yield Hunk(start.old_start, hunk.old_end, start.new_start, hunk.new_end), hunks[first : index + 1]
            first = index + 1


class _Side:
    """The old or the new code, in lists that are quick to slice."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.rows: list[int] = code.lines["row"].tolist()
        self.texts: list[int] = code.lines["text"].tolist()
        self.symbols: list[int] = code.tokens["symbol"].tolist()
        self.starts: list[int] = [0, *accumulate(code.lines["tokens"].tolist())]
        self.optional: set[int] = set(np.flatnonzero(code.tokens["optional"]).tolist())
        self.in_hunk = np.zeros(len(self.rows), bool)
        self.moved = np.zeros(len(self.rows), bool)
        self.line_of_token = np.arange(len(self.rows)).repeat(code.lines["tokens"])

    def lines(self, start_row: int, end_row: int) -> range:
        return range(bisect_left(self.rows, start_row), bisect_left(self.rows, end_row))

    def tokens(self, lines: Sequence[int]) -> Sequence[int]:
        tokens: Sequence[int]
        if isinstance(lines, range):
            tokens = range(self.starts[lines.start], self.starts[lines.stop])
        else:
            tokens = [token for line in lines for token in range(self.starts[line], self.starts[line + 1])]
        return [token for token in tokens if token not in self.optional] if self.optional else tokens

    def spell(self, tokens: Sequence[int]) -> list[int]:
        if isinstance(tokens, range):
            return self.symbols[tokens.start : tokens.stop]
        return [self.symbols[token] for token in tokens]

    def lines_with(self, tokens: Array) -> Array:
        flags = np.zeros(len(self.rows), bool)
        flags[self.line_of_token[tokens]] = True
        return flags


def align(old_code: Code, new_code: Code, hunks: Sequence[Hunk], indented: bool) -> Alignment:
    """Match tokens: whole regions first, then whole lines, then moved lines, then what is left."""
    old, new = _Side(old_code), _Side(new_code)
    old_matched: list[int] = []
    new_matched: list[int] = []

    def match(old_lines: Sequence[int], new_lines: Sequence[int]) -> None:
        old_matched.extend(old.tokens(old_lines))
        new_matched.extend(new.tokens(new_lines))

    leftovers: list[tuple[range, range]] = []
    spans = []
    for region, members in regions(hunks):
        old_span, new_span = old.lines(*region[:2]), new.lines(*region[2:])
        if not (old_span or new_span):
            continue
        spans.append((old_span, new_span))
        reformatted = old.spell(old.tokens(old_span)) == new.spell(new.tokens(new_span))
        if reformatted:
            match(old_span, new_span)
        for hunk in members:
            old_lines, new_lines = old.lines(*hunk[:2]), new.lines(*hunk[2:])
            old.in_hunk[old_lines.start : old_lines.stop] = new.in_hunk[new_lines.start : new_lines.stop] = (
                True
            )
            if reformatted:
                continue
            old_at = new_at = 0
            texts = old.texts[old_lines.start : old_lines.stop], new.texts[new_lines.start : new_lines.stop]
            for old_start, new_start, size in [*common_runs(*texts), (len(old_lines), len(new_lines), 0)]:
                leftovers.append((old_lines[old_at:old_start], new_lines[new_at:new_start]))
                old_at, new_at = old_start + size, new_start + size
                if size:
                    match(old_lines[old_start:old_at], new_lines[new_start:new_at])

    moves = _moves(old, new, leftovers)
    if moves:
        moved_out, moved_in = map(list, zip(*moves, strict=True))
        old.moved[moved_out] = new.moved[moved_in] = True
        match(moved_out, moved_in)
    for old_lines, new_lines in leftovers:
        if old_lines and new_lines:
            old_tokens = old.tokens(
                [line for line in old_lines if not old.moved[line]] if moves else old_lines
            )
            new_tokens = new.tokens(
                [line for line in new_lines if not new.moved[line]] if moves else new_lines
            )
            for old_start, new_start, size in common_runs(old.spell(old_tokens), new.spell(new_tokens)):
                old_matched.extend(old_tokens[old_start : old_start + size])
                new_matched.extend(new_tokens[new_start : new_start + size])

    alignment = _judge(old, new, np.array(old_matched, np.intp), np.array(new_matched, np.intp))
    if indented:
        _mark_reindented(old, new, spans, alignment)
    return alignment


def common_runs(old: list[int], new: list[int]) -> list[tuple[int, int, int]]:
    """(old start, new start, length) for each run of a longest common subsequence."""
    if len(old) * len(new) > MAX_ALIGNMENT_CELLS:
        # Too large to align exactly, so each half is aligned with its counterpart.
        old_half, new_half = len(old) // 2, len(new) // 2
        rest = common_runs(old[old_half:], new[new_half:])
        first = common_runs(old[:old_half], new[:new_half])
        return first + [(a + old_half, b + new_half, size) for a, b, size in rest]
    if not old or not new or set(old).isdisjoint(new):
        return []
    return [(a, b, end - a) for tag, a, end, b, _ in LCSseq.opcodes(old, new).as_list() if tag == "equal"]


def _moves(old: _Side, new: _Side, leftovers: list[tuple[range, range]]) -> list[tuple[int, int]]:
    waiting: defaultdict[int, deque[int]] = defaultdict(deque)
    for old_lines, _ in leftovers:
        for line in old_lines:
            waiting[old.texts[line]].append(line)
    moves = [
        (candidates.popleft(), line)
        for _, new_lines in leftovers
        for line in new_lines
        if (candidates := waiting.get(new.texts[line]))
    ]
    words = new.code.lines["words"]
    return moves if sum(words[line] >= _MIN_MOVED_WORDS for _, line in moves) >= _MIN_MOVED_LINES else []


def _judge(old: _Side, new: _Side, old_matched: Array, new_matched: Array) -> Alignment:
    """A line changed if it has an unmatched token, or shares a token with a line that has one."""
    gone, fresh = ~old.code.tokens["optional"], ~new.code.tokens["optional"]
    gone[old_matched] = fresh[new_matched] = False
    lost_some, gained_some = old.lines_with(gone), new.lines_with(fresh)
    old_line, new_line = old.line_of_token[old_matched], new.line_of_token[new_matched]
    removed = (lost_some | old.lines_with(old_matched[gained_some[new_line]])) & old.in_hunk
    written = (gained_some | new.lines_with(new_matched[lost_some[old_line]])) & new.in_hunk
    source = np.full(len(new.rows), -1)
    # Neither shared separators nor a few stray tokens make one line the successor of another.
    telling = (new.code.tokens["category"][new_matched] != Category.SEPARATOR.value) | ~written[new_line]
    lines, first = np.unique(new_line[telling], return_index=True)
    source[lines] = old_line[telling][first]
    kept = np.bincount(new_line, minlength=len(new.rows))
    shorter = np.minimum(new.code.lines["tokens"], np.append(old.code.lines["tokens"], 0)[source])
    source[~new.in_hunk | (written & (2 * kept < shorter))] = -1
    return Alignment(written, removed, new.moved, old.moved, source, fresh)


def _mark_reindented(old: _Side, new: _Side, spans: list[tuple[range, range]], alignment: Alignment) -> None:
    """Where indentation has meaning and nothing else changed nearby, a line that changed block is changed."""
    for old_span, new_span in spans:
        if alignment.written[new_span].any() or alignment.removed[old_span].any():
            continue
        for line in new_span:
            source = alignment.source[line]
            if (
                source >= 0
                and len(old_span) == len(new_span)
                and old.texts[source] == new.texts[line]
                and old.code.lines["level"][source] != new.code.lines["level"][line]
            ):
                alignment.written[line] = alignment.removed[source] = True
