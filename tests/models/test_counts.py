from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astonish.models.counts import CountTable
from astonish.models.project import FileModel, ProjectModel
from astonish.syntax.code import SPELLING_COSTS
from astonish.syntax.document import Document
from astonish.syntax.source import Source
from astonish.syntax.tally import Tally

SYMBOLS = 5
events = st.lists(st.tuples(st.integers(0, 2), st.integers(0, SYMBOLS - 1)), max_size=30)


def arrays(pairs):
    contexts = np.array([(1 << 60, (2 + context) << 60) for context, _ in pairs], np.uint64).reshape(-1, 2)
    return contexts, np.array([symbol for _, symbol in pairs], np.uint64)


def reference(pairs, context, symbol):
    probability = 1 / SYMBOLS
    for counts in (Counter(s for _, s in pairs), Counter(s for c, s in pairs if c == context)):
        if counts:
            probability = (max(counts[symbol] - 0.75, 0) + 0.75 * len(counts) * probability) / counts.total()
    return probability


def code(text):
    document = Document.of(Source.of(text.encode()), "python")
    return document.read(np.ones(document.source.rows, bool))[0]


@given(kept=events, forgotten=events)
def test_probabilities_match_the_plain_formula_and_sum_to_one(kept, forgotten):
    table = CountTable()
    table.add(*arrays(forgotten + kept), 1)
    table.add(*arrays(forgotten), -1)
    seen, escape = table.predict(*arrays([(1, symbol) for symbol in range(SYMBOLS)]))
    assert seen + escape / SYMBOLS == pytest.approx([reference(kept, 1, symbol) for symbol in range(SYMBOLS)])
    assert (seen + escape / SYMBOLS).sum() == pytest.approx(1)


@given(pairs=events)
def test_adapting_sees_only_earlier_events_and_leaves_no_trace(pairs):
    table = CountTable()
    seen, escape = table.predict(*arrays(pairs), adapt=True)
    assert seen + escape / SYMBOLS == pytest.approx(
        [reference(pairs[:n], *pair) for n, pair in enumerate(pairs)]
    )
    assert len(table.entries()) == 0


def test_counts_survive_growth():
    table = CountTable()
    for start in range(0, 200_000, 50_000):
        table.add(np.ones((50_000, 1), np.uint64), np.arange(start, start + 50_000, dtype=np.uint64), 1)
    seen, _ = table.predict(np.ones((2, 1), np.uint64), np.array([0, 200_000], np.uint64))
    assert seen.tolist() == [0.25 / 200_000, 0]


def test_spelling_is_a_distribution():
    assert 0.95 < (2.0 ** (SPELLING_COSTS / -16)).sum() <= 1


def file_with(project, own):
    """The project's model as seen from a new file, once it has learned that file's code."""
    file = FileModel(project, project.new_cache(), is_counted=True)
    project.learn([Tally.of(own)])
    project.learn_in_cache(file.cache, Tally.of(own))
    return file


def test_random_tokens_never_score_below_their_entropy():
    random = np.random.default_rng(0)
    train, test = (code("".join(f"x = v{n}\n" for n in random.integers(16, size=4000))) for _ in range(2))
    assert 3.99 < file_with(ProjectModel(), train).score(test).token_bits[2::3].mean() < 4.1


def test_the_cache_favours_what_this_file_says():
    model = ProjectModel()
    files = [file_with(model, code(f"a = {side}()\n" * 5)) for side in ("left", "right")]
    here, there = (file.score(code("a = left()\n")).token_bits.sum() for file in files)
    assert here < there


def test_the_tree_model_sees_shape_and_not_names():
    model = file_with(ProjectModel(), code("a = f(b)\n" * 20))
    same, renamed, reshaped = (
        model.score(code(text)).node_bits.sum() for text in ("a = f(b)", "q = r(s)", "a = f[b]")
    )
    assert same == renamed < reshaped
