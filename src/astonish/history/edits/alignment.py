"""Which lines of a diff really changed, once layout, comments and moves are set aside."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise

import numpy as np
from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from astonish.core.arrays import Array, compiled
from astonish.core.limits import MAX_ALIGNMENT_CELLS
from astonish.history.edits.passages import Passages
from astonish.syntax.code import Category, Code
from astonish.syntax.document import Hunk
from astonish.syntax.layout.meaning import LAYOUT, Block, Meaning

NEAR = 3  # a formatter's change to one statement often leaves a few rows in the middle alone
_MIN_MOVED_LINES = 3  # fewer is a reordering of statements, which is a change
_MIN_MOVED_WORDS = 2
_FEW_CHANGES = 0.1  # of the tokens in its hunks, for a region that was mostly reformatted

_Both = tuple[Array, Array]  # the old side's and the new side's


@dataclass(frozen=True)
class Alignment:
    """What became of each line.

    Each array runs over the lines of the old or the new `Code`; `fresh` over the new tokens.
    """

    written: Array
    removed: Array
    moved_in: Array
    moved_out: Array
    source: Array  # the old line that a new line continues, or -1
    fresh: Array
    is_askew: bool  # git may have paired the wrong rows of a reformatted file


def regions(hunks: Sequence[Hunk], gap: int = NEAR) -> Iterator[tuple[Hunk, Sequence[Hunk]]]:
    """Runs of hunks with at most `gap` rows between them, each with the hunk that spans it."""
    first = 0
    for index, hunk in enumerate(hunks):
        if index + 1 == len(hunks) or hunks[index + 1].old_start - hunk.old_end > gap:
            start = hunks[first]
            yield Hunk(start.old_start, hunk.old_end, start.new_start, hunk.new_end), hunks[first : index + 1]
            first = index + 1


class _Side:
    """The old or the new code, in lists that are quick to slice."""

    def __init__(self, code: Code, meaning: Meaning) -> None:
        self.code, self.meaning, self.symbols = code, meaning, meaning.symbols
        self.rows: list[int] = code.lines["row"].tolist()
        self.starts: list[int] = [0, *accumulate(code.lines["tokens"].tolist())]
        self.in_hunk = np.zeros(len(self.rows), bool)
        self.moved = np.zeros(len(self.rows), bool)
        self.line_of_token = np.arange(len(self.rows)).repeat(code.lines["tokens"])
        self.matched: list[int] = []  # tokens, in step with the other side's

    def lines(self, start_row: int, end_row: int) -> range:
        return range(bisect_left(self.rows, start_row), bisect_left(self.rows, end_row))

    def span(self, lines: range) -> range:
        return range(self.starts[lines.start], self.starts[lines.stop])

    def tokens(self, lines: Sequence[int]) -> list[int]:
        """The tokens of these lines that are not layout."""
        symbols = self.symbols
        if isinstance(lines, range):
            span = self.span(lines)
            return [*compress(span, symbols[span.start : span.stop])]
        return [token for line in lines for token in range(*self.starts[line : line + 2]) if symbols[token]]

    def spell(self, lines: Sequence[int]) -> list[int]:
        if isinstance(lines, range):
            return [*filter(None, self.symbols[self.starts[lines.start] : self.starts[lines.stop]])]
        return [self.symbols[token] for token in self.tokens(lines)]

    def texts(self, lines: range) -> list[int]:
        spans = pairwise(self.starts[lines.start : lines.stop + 1])
        return [hash((*filter(None, self.symbols[start:end]),)) for start, end in spans]

    def indentation(self) -> Array:
        """For each token: its column if it begins its line, and otherwise -1."""
        columns = np.full(len(self.symbols), -1)
        columns[self.starts[:-1]] = self.code.tokens["column"][self.starts[:-1]]
        return columns

    def has_meaning(self) -> Array:
        """For each token. Ask only once the matching is done."""
        if LAYOUT not in self.symbols:
            return np.ones(len(self.symbols), bool)
        return np.fromiter(self.symbols, bool, len(self.symbols))

    def follows_change(self, token: int, unmatched: Array) -> bool:
        token -= 1
        while token >= 0 and self.symbols[token] == LAYOUT:
            token -= 1
        return bool(token >= 0 and unmatched[token] and self.in_hunk[self.line_of_token[token]])


class _Matcher:
    """Matches tokens: whole regions first, then whole lines, then moved lines, then what is left."""

    def __init__(self, old: _Side, new: _Side) -> None:
        self.old, self.new = old, new
        self.passages = Passages(old.meaning, new.meaning)
        self.changed_regions = 0
        self._leftovers: list[tuple[range, range]] = []

    def run(self, hunks: Sequence[Hunk], gap: int) -> None:
        old, new = self.old, self.new
        for gone, come in map(self._lines, hunks):
            old.in_hunk[gone.start : gone.stop] = new.in_hunk[come.start : come.stop] = True
        if not (old.rows and new.rows):
            return
        for wide, members in regions(hunks, gap):
            if gap == NEAR or not self._match_across(*self._settled(wide), None):
                for region in regions(members):
                    self._match_region(*region)
        moves = _moves(old, new, self._leftovers)
        if moves:
            moved_out, moved_in = map(list, zip(*moves, strict=True))
            old.moved[moved_out] = new.moved[moved_in] = True
            self._match(moved_out, moved_in)
        for old_lines, new_lines in self._leftovers:
            if old_lines and new_lines:
                old_rest = [line for line in old_lines if not old.moved[line]] if moves else old_lines
                new_rest = [line for line in new_lines if not new.moved[line]] if moves else new_lines
                old_tokens, new_tokens = self._common(old_rest, new_rest)
                old.matched += old_tokens
                new.matched += new_tokens

    def _lines(self, hunk: Hunk) -> tuple[range, range]:
        return self.old.lines(hunk.old_start, hunk.old_end), self.new.lines(hunk.new_start, hunk.new_end)

    def _settled(self, region: Hunk) -> tuple[range, range]:
        """A region's lines, once the passages that both sides have there are spelt alike."""
        old_lines, new_lines = self._lines(region)
        self.passages.settle(self.old.span(old_lines), self.new.span(new_lines))
        return old_lines, new_lines

    def _match(self, old_lines: Sequence[int], new_lines: Sequence[int]) -> None:
        self.old.matched += self.old.tokens(old_lines)
        self.new.matched += self.new.tokens(new_lines)

    def _common(self, old_lines: Sequence[int], new_lines: Sequence[int]) -> tuple[list[int], list[int]]:
        old_tokens, new_tokens = self.old.tokens(old_lines), self.new.tokens(new_lines)
        old_symbols, new_symbols = self.old.symbols.__getitem__, self.new.symbols.__getitem__
        runs = common_runs([*map(old_symbols, old_tokens)], [*map(new_symbols, new_tokens)])
        return (
            [token for start, _, size in runs for token in old_tokens[start : start + size]],
            [token for _, start, size in runs for token in new_tokens[start : start + size]],
        )

    def _match_region(self, region: Hunk, members: Sequence[Hunk]) -> None:
        old, new = self.old, self.new
        old_span, new_span = self._settled(region)
        if old.spell(old_span) == new.spell(new_span):
            self._match(old_span, new_span)
            return
        self.changed_regions += 1
        same, leftovers = [], []
        for old_lines, new_lines in map(self._lines, members):
            old_at = new_at = 0
            runs = common_runs(old.texts(old_lines), new.texts(new_lines)) if old_lines and new_lines else []
            for old_start, new_start, size in [*runs, (len(old_lines), len(new_lines), 0)]:
                if old_at < old_start or new_at < new_start:
                    leftovers.append((old_lines[old_at:old_start], new_lines[new_at:new_start]))
                old_at, new_at = old_start + size, new_start + size
                if size:
                    same.append((old_lines[old_start:old_at], new_lines[new_start:new_at]))
        if len(leftovers) < 2 or not self._match_across(old_span, new_span, leftovers):
            self._leftovers += leftovers
            for pair in same:
                self._match(*pair)

    def _match_across(
        self, old_lines: range, new_lines: range, pieces: list[tuple[range, range]] | None
    ) -> bool:
        """Match tokens without regard to lines, if that does far better than matching piece by piece."""
        old, new = self.old, self.new
        if pieces is not None:
            before, after = old.spell(old_lines), new.spell(new_lines)
            if len(before) * len(after) <= MAX_ALIGNMENT_CELLS:
                spelt = [(old.spell(gone), new.spell(come)) for gone, come in pieces]
                cost, whole = sum(Indel.distance(*pair) for pair in spelt), Indel.distance(before, after)
                size = sum(len(gone) + len(come) for gone, come in spelt)
                if whole >= cost or (2 * whole > cost and whole > _FEW_CHANGES * size):
                    return False
        common = self._common(old_lines, new_lines)
        for side, lines, tokens in zip((old, new), (old_lines, new_lines), common, strict=True):
            # A statement that crossed a brace must not pass for a brace that moved.
            if not side.in_hunk[side.line_of_token[[*{*side.tokens(lines)} - {*tokens}]]].all():
                return False
        old.matched += common[0]
        new.matched += common[1]
        return True


def align(
    old_code: Code,
    new_code: Code,
    meanings: tuple[Meaning, Meaning],
    hunks: Sequence[Hunk],
    old_row_of: Array,
    gap: int = NEAR,
) -> Alignment:
    """Compare the code in the hunks. The rows between those that are within `gap` must have been read."""
    old, new = _Side(old_code, meanings[0]), _Side(new_code, meanings[1])
    matcher = _Matcher(old, new)
    matcher.run(hunks, gap)
    matched = np.array(old.matched, np.intp), np.array(new.matched, np.intp)
    tokens = old.has_meaning(), new.has_meaning()
    gone, fresh = tokens[0].copy(), tokens[1].copy()
    gone[matched[0]] = fresh[matched[1]] = False
    _mark_respaced(old, new, matched, gone, fresh)
    is_telling = new.code.tokens["category"] != Category.SEPARATOR.value
    lines, in_hunk = (old.line_of_token, new.line_of_token), (old.in_hunk, new.in_hunk)
    removed, written, source = _judge(matched, tokens, (gone, fresh), lines, in_hunk, is_telling)
    _follow_layout(old, new, matcher.passages.kin, written, source)
    _mark_reindented(old, new, matched, old_row_of, source, written, removed)
    source[~new.in_hunk] = -1
    is_askew = matcher.changed_regions > 1 and _is_askew(old, new, gone, fresh, written, source)
    return Alignment(
        written=written,
        removed=removed,
        moved_in=new.moved,
        moved_out=old.moved,
        source=source,
        fresh=fresh,
        is_askew=is_askew,
    )


def common_runs(old: list[int], new: list[int]) -> list[tuple[int, int, int]]:
    """(old start, new start, length) for each run of a longest common subsequence."""
    if len(old) * len(new) > MAX_ALIGNMENT_CELLS:
        if size := Prefix.similarity(old, new):
            return [
                (0, 0, size),
                *((a + size, b + size, n) for a, b, n in common_runs(old[size:], new[size:])),
            ]
        if size := Postfix.similarity(old, new):
            return [*common_runs(old[:-size], new[:-size]), (len(old) - size, len(new) - size, size)]
        # Too large to align exactly, so each half is aligned with its counterpart.
        old_half, new_half = len(old) // 2, len(new) // 2
        rest = common_runs(old[old_half:], new[new_half:])
        first = common_runs(old[:old_half], new[:new_half])
        return first + [(a + old_half, b + new_half, size) for a, b, size in rest]
    if not old or not new or set(old).isdisjoint(new):
        return []
    return [(a, b, end - a) for tag, a, end, b, _ in LCSseq.opcodes(old, new).as_list() if tag == "equal"]


def _moves(old: _Side, new: _Side, leftovers: list[tuple[range, range]]) -> list[tuple[int, int]]:
    if min(sum(len(pair[side]) for pair in leftovers) for side in (0, 1)) < _MIN_MOVED_LINES:
        return []
    waiting: defaultdict[int, deque[int]] = defaultdict(deque)
    for old_lines, _ in leftovers:
        for line, text in zip(old_lines, old.texts(old_lines), strict=True):
            waiting[text].append(line)
    waiting.pop(hash(()), None)  # lines of layout alone
    moves = [
        (candidates.popleft(), line)
        for _, new_lines in leftovers
        for line, text in zip(new_lines, new.texts(new_lines), strict=True)
        if (candidates := waiting.get(text))
    ]
    words = new.code.lines["words"]
    return moves if sum(words[line] >= _MIN_MOVED_WORDS for _, line in moves) >= _MIN_MOVED_LINES else []


def _mark_respaced(old: _Side, new: _Side, matched: _Both, gone: Array, fresh: Array) -> None:
    """Unmatch the tokens whose white space changed its meaning, unless a change just before explains that."""
    if old.meaning.marks is None or new.meaning.marks is None:
        return
    respaced = [
        (old.matched[pair], new.matched[pair])
        for pair in (old.meaning.marks[matched[0]] != new.meaning.marks[matched[1]]).nonzero()[0].tolist()
        if not (old.follows_change(old.matched[pair], gone) or new.follows_change(new.matched[pair], fresh))
    ]
    for before, after in respaced:
        gone[before] = fresh[after] = True


@compiled
def _judge(
    matched: _Both, has_meaning: _Both, unmatched: _Both, line_of: _Both, in_hunk: _Both, is_telling: Array
) -> tuple[Array, Array, Array]:
    """The removed lines, the written ones, and their sources.

    A line changed if it has an unmatched token, or shares a token with a line that has one. Neither shared
    separators nor a few stray tokens make one line the successor of another.
    """
    old_sizes, lost_some = _tally(has_meaning[0], unmatched[0], line_of[0], in_hunk[0])
    new_sizes, gained_some = _tally(has_meaning[1], unmatched[1], line_of[1], in_hunk[1])
    removed, written = lost_some.copy(), gained_some.copy()
    source, kept = np.full(len(written), -1), np.zeros(len(written), np.int64)
    for pair in range(len(matched[0])):
        old_line, new_line = line_of[0][matched[0][pair]], line_of[1][matched[1][pair]]
        removed[old_line] |= gained_some[new_line] & in_hunk[0][old_line]
        written[new_line] |= lost_some[old_line] & in_hunk[1][new_line]
        kept[new_line] += 1
    for pair in range(len(matched[0])):
        new_line = line_of[1][matched[1][pair]]
        if source[new_line] < 0 and (is_telling[matched[1][pair]] or not written[new_line]):
            source[new_line] = line_of[0][matched[0][pair]]
    for line in range(len(written)):
        if (
            written[line]
            and source[line] >= 0
            and 2 * kept[line] < min(new_sizes[line], old_sizes[source[line]])
        ):
            source[line] = -1
    return removed, written, source


@compiled
def _tally(has_meaning: Array, unmatched: Array, line_of: Array, in_hunk: Array) -> tuple[Array, Array]:
    """For each line: how many tokens with meaning it has, and whether a hunk left one of them unmatched."""
    sizes, has_unmatched = np.zeros(len(in_hunk), np.int64), np.zeros(len(in_hunk), np.bool_)
    for token in range(len(line_of)):
        sizes[line_of[token]] += has_meaning[token]
        has_unmatched[line_of[token]] |= unmatched[token] & in_hunk[line_of[token]]
    return sizes, has_unmatched


def _follow_layout(old: _Side, new: _Side, kin: list[tuple[int, int]], written: Array, source: Array) -> None:
    """Give a source to the lines that hold only layout: that of a like token, or of the line beside them."""
    for before, after in kin:
        if source[line := new.line_of_token[after]] < 0 and not written[line]:
            source[line] = old.line_of_token[before]
    orphans: list[int] = (new.in_hunk & ~written & (source < 0)).nonzero()[0].tolist()
    if not orphans or not old.rows:
        return
    for step, lines in ((-1, orphans), (1, orphans[::-1])):
        for line in lines:
            if source[line] < 0 and 0 <= line + step < len(source) and not written[line + step]:
                is_near = abs(new.rows[line + step] - new.rows[line]) <= NEAR
                source[line] = source[line + step] if is_near else -1


def _mark_reindented(
    old: _Side, new: _Side, matched: _Both, old_row_of: Array, source: Array, written: Array, removed: Array
) -> None:
    """Mark the statements that left one block for another. Blocks that came or went do not count."""
    if not (old.meaning.blocks and new.meaning.blocks):
        return
    is_shifted = old.indentation()[matched[0]] != new.indentation()[matched[1]]
    if written[new.line_of_token[matched[1][is_shifted]]].all():
        return
    old_blocks, new_blocks = old.meaning.blocks(), new.meaning.blocks()
    pairs = [pair for pair in zip(old.matched, new.matched, strict=True) if pair[1] in new_blocks]
    continued = {
        row: old.rows[line] for row, line in zip(new.rows, source.tolist(), strict=True) if line >= 0
    }
    lost = {*old.code.lines["row"][old.in_hunk].tolist()} - {*continued.values()}

    def old_header(block: Block | None) -> int:
        while block and block.header in lost:
            block = block.outer
        return block.header if block else -1

    def new_header(block: Block | None) -> int:
        while block and (row := continued.get(block.header, old_row_of.item(block.header))) < 0:
            block = block.outer
        return row if block else -1

    for before, after in pairs:
        if before in old_blocks and old_header(old_blocks[before]) != new_header(new_blocks[after]):
            old_line, new_line = old.line_of_token[before], new.line_of_token[after]
            if not new.moved[new_line]:
                removed[old_line], written[new_line] = old.in_hunk[old_line], new.in_hunk[new_line]


def _is_askew(old: _Side, new: _Side, gone: Array, fresh: Array, written: Array, source: Array) -> bool:
    """Whether most lines were only reformatted, and much of what one place lost another gained."""
    changed = written | new.moved
    if np.count_nonzero((source >= 0) & ~changed) <= np.count_nonzero(changed):
        return False
    lost, gained = (
        Counter(np.array(side.symbols)[(flags & side.in_hunk[side.line_of_token])].tolist())
        for side, flags in ((old, gone), (new, fresh))
    )
    return bool(new.moved.any()) or 4 * (lost & gained).total() > lost.total() + gained.total()
