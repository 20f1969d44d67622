import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import code, module, write_project

from astonish import AstonishError, entropy, redundancy, score, stats, train, zipf
from astonish.measures.redundancy import _distances
from astonish.measures.stats import Spread
from astonish.measures.zipf import fit_zipf


@pytest.fixture
def folder(tmp_path):
    return write_project(tmp_path / "project")


def test_stats_on_a_worked_example(tmp_path):
    (tmp_path / "a.py").write_text("x = 1\ndef f(): pass\ndef g():\n  def h(): pass\ndef f(): pass\n")
    (row,) = stats(tmp_path).results
    assert (row.files, row.lines, row.tokens, row.unique_tokens, row.functions) == (1, 5, 26, 11, 2)
    assert row.sequence_size == Spread(6, 8.5, 11)
    assert (row.tree_size.min, row.tree_depth.min, row.tree_depth.max, row.function_vocabulary) == (
        10,
        4,
        6,
        8,
    )


def test_zipf_recovers_a_known_slope_and_leaves_out_singletons():
    fit = fit_zipf("x", "labels", np.array([1] * 50 + [3600 // rank**2 for rank in (6, 1, 2, 3, 4, 5)]))
    assert (fit.slope, fit.r2, fit.singletons) == (pytest.approx(-2), pytest.approx(1), 50)
    assert fit_zipf("x", "labels", np.array([4, 1])).slope is None


@pytest.mark.parametrize(
    ("view", "frequencies"),
    [
        ("labels", [3, 3, 1, 1]),  # statements, binary operators, the module, the parentheses
        ("paths", [6, 3, 2]),
        ("ngrams", [3] + [1] * 6),
        ("dropped", [3]),  # only "a + b" is a whole subtree
    ],
)
def test_zipf_views(tmp_path, view, frequencies):
    (tmp_path / "a.py").write_text("a + b\n(a + b)\na + b\n")
    (fit,) = zipf(tmp_path, view=view).results
    assert fit.frequencies.tolist() == frequencies


def test_pruned_fragments_tell_apart_what_ngrams_cannot(tmp_path):
    (tmp_path / "a.py").write_text("a + b\na + b\na + b * c\n")
    ngrams, pruned = (zipf(tmp_path, view=view).results[0] for view in ("ngrams", "pruned"))
    assert (ngrams.items, ngrams.frequencies[0]) == (pruned.items, 3)
    assert pruned.frequencies[0] == 2


def test_entropy_counts_each_token_once_and_ignores_duplicates(folder):
    table = entropy(folder, ["unigram", "ngram", "cache"], folds=4)
    unigram, ngram, cache = table.results
    assert unigram.bits_per_token > 2 * max(ngram.bits_per_token, cache.bits_per_token)
    assert {row.tokens for row in table.results} == {stats(folder).results[0].tokens}
    assert ngram.std == pytest.approx(np.std(ngram.folds, ddof=1), abs=1e-5)
    shutil.copytree(folder, folder.parent / "copy")
    doubled = entropy(folder.parent, folds=4)
    assert (doubled.results, doubled.skipped) == ([ngram], {"duplicate": 8})


def test_entropy_tasks_tokens_and_unknowns(folder):
    def bits(model="ngram", **options):
        return entropy(folder, model, folds=2, **options).results[0]

    assert (
        bits(unknown="single").bits_per_token < bits().bits_per_token < bits(tokens="content").bits_per_token
    )
    assert bits(tokens="content").tokens < bits().tokens
    assert bits(task="masked", unknown="single").bits_per_token < bits(unknown="single").bits_per_token
    assert bits("tree").structure_bits_per_token > 0
    assert bits("tree", unit="function").tokens == bits().tokens
    assert bits(smoothing="mle").bits_per_token is None


def test_cross_project_entropy(folder, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "a.py").write_text("class A:\n    x = {1: 2}\n")
    shutil.copy(folder / "m0.py", other / "copied.py")
    own, foreign = entropy(folder).results[0], entropy(folder, train=other).results[0]
    assert foreign.bits_per_token > 3 * own.bits_per_token
    assert len(entropy(tmp_path, by="project").results[0].folds) == 2


def test_snippets_of_one_file_stay_in_one_fold(tmp_path):
    rows = [{"repo": "r", "path": "one.py", "language": "python", "code": module(n, 1)} for n in range(9)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(AstonishError, match="only 1 group of rows"):
        entropy(tmp_path)


def test_text_is_folded_by_distinct_sentences(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"the word {n % 20}\n" for n in range(100)))
    assert entropy(tmp_path / "a.txt", orders=[1, 2]).results[1].tokens == 20 * 4
    with pytest.raises(AstonishError, match="no syntax trees"):
        entropy(tmp_path / "a.txt", "tree")


@pytest.mark.parametrize("model", [None, "tree", "trained"])
def test_score_puts_the_odd_line_first(folder, model):
    trained = train(folder) if model == "trained" else model
    (folder / "odd.py").write_text(module(70).replace("range(len(", "zip(~q @ w, *dir(", 1))
    result = score(folder / "odd.py", trained, top=0)
    assert (result.lines[0].line, result.lines[0].kind, result.functions[0].start_line) == (
        2,
        "for_statement",
        1,
    )
    assert sum(line.bits for line in result.lines) == pytest.approx(
        result.bits_per_token * result.tokens, rel=0.01
    )
    assert result.lines[0].bits == pytest.approx(sum(bits for _, bits in result.lines[0].tokens), abs=0.02)
    assert score(folder / "odd.py", trained, top=3).lines == result.lines[:3]
    by_bits = [line.bits for line in score(folder, trained, sort="bits").lines]
    assert by_bits == sorted(by_bits, reverse=True)


def test_score_needs_the_models_language(folder):
    (folder / "a.go").write_text("package p")
    with pytest.raises(AstonishError, match="model is for python"):
        score(folder / "a.go", train(folder))
    assert {line.path for line in score(folder, top=0).lines} >= {"a.go", "m0.py"}


tokens = st.lists(st.sampled_from("ab123"), min_size=1, max_size=50)


@settings(max_examples=150)
@given(
    ours=tokens,
    theirs=st.lists(tokens, min_size=1, max_size=2),
    window=st.sampled_from([5, 6, 9, 23]),
    rename=st.booleans(),
)
def test_redundancy_matches_brute_force(ours, theirs, window, rename):
    def windows(words):
        words = ["id" if rename and word.isalpha() else word for word in words]
        return [words[start : start + window] for start in range(len(words) - window + 1)]

    expected = [5] * len(ours)
    for start, run in enumerate(windows(ours)):
        best = min(
            (sum(map(str.__ne__, run, other)) for words in theirs for other in windows(words)), default=5
        )
        expected[start : start + window] = [min(best, old) for old in expected[start : start + window]]
    project, others = code("\n".join(ours)), code(*map("\n".join, theirs))
    assert (
        _distances(project, others, np.arange(len(ours)), (window, "renamed" if rename else "none")).tolist()
        == expected
    )


def test_redundancy_table_samples_and_duplicates(folder, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.py").write_text(module(99, 20))
    exact = redundancy(tmp_path / "mine", folder).results
    sampled = redundancy(tmp_path / "mine", folder, sample=300).results
    assert (len(exact), exact[0].exact, sampled[0].exact) == (50, True, False)
    assert (
        sum(
            part.low <= whole.redundancy <= part.high + 1e-9
            for part, whole in zip(sampled, exact, strict=True)
        )
        >= 45
    )
    assert redundancy(tmp_path / "mine", tmp_path).results == exact
    assert {row.redundancy for row in redundancy(folder, folder).results} == {0}
