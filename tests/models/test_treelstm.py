"""The contract that the neural models meet."""

import itertools
from functools import cache

import numpy as np
import pytest
import torch
from samples import code, module, text

from astonish import AstonishError, Completer, load_model, save_model, train
from astonish.corpus.blocks import in_functions, pieces
from astonish.corpus.trees import node_of_token, spanned
from astonish.models.neural import paper, training, treelstm
from astonish.models.neural.subword_spelling import SubwordSpeller, once_in_document
from astonish.models.protocol import NEURAL_MODELS

each = pytest.mark.parametrize("name", NEURAL_MODELS)
AROUND = (
    "def f(rows, items):\n    rows = [rows, items, {}, rows, 3, rows, rows, items, rows]\n    return rows\n"
)
PLACE = 15


@cache
def fitted(name):
    return train(code(*map(module, range(8))), name, epochs=8)


@pytest.mark.parametrize("name", NEURAL_MODELS[:2])
def test_a_masked_token_and_its_label_change_nothing_in_its_prediction(name, monkeypatch):
    """Every distribution that makes up the prediction is caught as it leaves a softmax."""
    caught = []

    def spying_on(original):
        return lambda logits, axis: caught.append(original(logits, axis)) or caught[-1]

    for function in ("softmax", "log_softmax"):
        monkeypatch.setattr(torch.Tensor, function, spying_on(getattr(torch.Tensor, function)))

    def prediction(word):
        model, document = fitted(name), code(AROUND.format(word))
        assert document.vocabulary[document.tokens[PLACE]] == word.encode()
        caught.clear()
        model.bits(document)
        row = document.counted(True)[:PLACE].sum()
        return [part[PLACE] for part in caught[:2]], [part[row] for part in caught[2:]], caught[0][PLACE + 1]

    shape, word, beside = prediction("rows")
    for other in ("items", "index", "never_seen", "7", "'text'", "True", "None"):
        found = prediction(other)
        torch.testing.assert_close(found[0], shape, atol=1e-5, rtol=1e-5)
        assert not torch.allclose(found[2], beside, atol=1e-5)
        if other.islower() and other[0] != "'":  # which name it is, once it is known to be a name
            torch.testing.assert_close(found[1], word, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("name", ["treelstm", "treelstm-paper"])
def test_a_chain_of_single_children_is_hidden_with_its_token(name):
    plain, chained = code(AROUND.format("rows")), code(AROUND.format("rows"))
    leaf = node_of_token(plain)[PLACE]
    up = np.insert(plain.up, leaf + 1, 1)
    later = np.arange(len(up)) > leaf + 1
    up[later & (np.arange(len(up)) - up <= leaf)] += 1
    columns = {
        part: np.insert(getattr(plain, part), leaf, getattr(plain, part)[leaf])
        for part in ("label", "field", "first_token")
    }
    columns["label"][leaf] = plain.label[1]
    vars(chained).update(columns, up=up, entries=[plain.entries[0]._replace(nodes=len(up))])
    first, second = (fitted(name).bits(document).tokens[PLACE] for document in (plain, chained))
    assert first == pytest.approx(second, abs=1e-4)


def test_the_papers_mask_hides_the_structure_under_the_first_branching_ancestor():
    def bits(expression, outside="return"):
        return fitted("treelstm-paper").bits(code(f"def f(rows):\n    {outside} [{expression}]\n")).tokens[7]

    assert bits("(rows + items) * 3") == pytest.approx(bits("rows + (items * 3)"), abs=1e-5)
    assert bits("(rows + items) * 3") != pytest.approx(bits("(rows + index) * 3"), abs=1e-5)
    # The leaf 3 is under 2, an only child of 1; 4 has the leaves 5 and 6; 7 is outside.
    parents, labels = paper.mask(np.array([-1, 0, 1, 2, 1, 4, 4, 0]), np.arange(10, 18), np.array([3]))
    assert labels.tolist() == [10, paper.HIDDEN, paper.MASK, 15, 16, 17]
    assert parents.tolist() == [1, 2, -1, 1, 1, 0]


@each
@pytest.mark.parametrize("spell", [True, False])
def test_the_probabilities_for_a_place_sum_to_at_most_one(name, spell):
    words = ["rows", "items", "index", "values", "len", "range", "f", "True", "fresh", "'s'", *"0123456789"]
    words += ["row", "rows_", "item", "items_rows", "s", "r", "None"] * spell
    corpus = [code(AROUND.format(word)) for word in words]
    total = sum(2 ** -fitted(name).bits(document, spell=spell).tokens[PLACE] for document in corpus)
    assert 0.01 < total <= 1


@each
def test_random_tokens_never_score_below_their_entropy(name):
    random = np.random.default_rng(0)
    lists = (", ".join(f"v{n}" for n in random.integers(16, size=12)) for _ in range(600))
    everything = code(
        *("".join(f"def f():\n    return [{next(lists)}]\n" for _ in range(50)) for _ in range(12))
    )
    learned, test = everything.take(range(8)), everything.take(range(8, 12))
    names = np.isin(test.tokens, test.vocabulary.starting_with(b"v"))
    assert 3.97 < train(learned, name, epochs=4).bits(test, test).total[names].mean() < 6.5


def test_spelling_pays_for_random_letters_and_borrows_subwords():
    random = np.random.default_rng(0)

    def word():
        return "".join(random.choice([*"abcdefghijklmnop"], 8))

    def function():
        stem = word()
        return f"def f(get_{stem}):\n    return {stem.upper()}_MAX, '{word()}'\n"

    everything = in_functions(code(*("".join(function() for _ in range(40)) for _ in range(12))))
    learned, test = everything.take(range(400)), everything.take(range(400, 480))
    bits = SubwordSpeller.fit(learned, random).bits(test, once_in_document(test), learned).reshape(80, -1)
    assert bits[:, 9].mean() > 32
    assert bits[:, 7].mean() < 16


@each
def test_learns_something_and_survives_a_file(name, tmp_path):
    model, test = fitted(name), code(module(50), module(51))
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.bits(test, test).total == model.bits(test, test).total).all()
    assert (loaded.embed(in_functions(test)) == model.embed(in_functions(test))).all()
    assert model.bits(test, spell=False).mean(test.counted()) < np.log2(len(model.vocabulary))


@each
def test_fits_one_token_and_scores_anything(name):
    odd = code("b = a", "a", f"x = '{'y' * 20_000}'", "def f(:\n ))) $ @@ @@", "€ = €")
    assert np.isfinite(train(code("a"), name, epochs=1).bits(odd, odd).total).all()


@each
def test_embeddings_depend_on_the_function_alone(name):
    model, function = fitted(name), "def f(a):\n    return a - 1\n"
    vectors = model.embed(
        in_functions(code(function, f"{module(3, 1)}@wrap\n{function}", function.replace("a - 1", "1 - a")))
    )
    assert vectors[0] == pytest.approx(vectors[2], abs=1e-5)
    # A plain Child-Sum cannot tell the order of siblings.
    assert np.allclose(vectors[0], vectors[3], atol=1e-5) == (name == "treelstm-paper")


@pytest.mark.parametrize("name", ["treelstm", "treelstm-paper"])
def test_no_limit_on_width_or_depth(name):
    huge = code(f"def f():\n    return [{'1, ' * 20_000}]\n", f"def f():\n    return {'1 + ' * 2500}1\n")
    assert np.isfinite(fitted(name).embed(in_functions(huge))).all()
    assert np.isfinite(fitted(name).bits(huge.document(1)).tokens).all()


@pytest.mark.parametrize("name", ["treelstm", "treelstm-paper"])
def test_training_resumes_from_its_checkpoint_to_the_same_weights(name, tmp_path, monkeypatch):
    corpus, steps = code(*map(module, range(8))), []
    expected = training.weights_of(fitted(name).network)
    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path))
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)

    def interrupt(stage, done, total):
        if stage.startswith("Training") and done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(corpus, name, epochs=8, progress=interrupt)
    resumed = train(corpus, name, epochs=8, progress=lambda stage, done, _: steps.append((stage, done)))
    assert next(done for stage, done in steps if "resumed" in stage) == 5
    assert all((value == expected[key]).all() for key, value in training.weights_of(resumed.network).items())
    assert not list((tmp_path / "checkpoints").iterdir())


def test_a_document_scored_in_pieces_covers_every_token(monkeypatch):
    test = code(module(50), "a", module(51))
    whole = fitted("treelstm").bits(test, test).tokens
    monkeypatch.setattr(treelstm, "_COUNTED_AT_ONCE", 10)
    assert fitted("treelstm").bits(test, test).tokens == pytest.approx(whole, abs=1e-4)
    monkeypatch.setattr(treelstm, "_SCORING_PIECE", 7)
    assert ((train(code("a"), "treelstm", epochs=1).bits(test).tokens > 0) == test.counted()).all()


def test_the_tree_over_a_run_of_tokens_is_the_smallest_that_holds_them():
    corpus = code(module(1, 2), module(2, 1))
    leaves, parent = node_of_token(corpus), np.arange(len(corpus.up)) - corpus.up

    def path(node):
        return {node} | (path(parent[node]) if corpus.up[node] else set())

    for start, stop in itertools.chain(*(pieces(corpus, most) for most in (1, 5, 100))):
        paths = [path(leaf) for leaf in leaves[start:stop]]
        nodes, parents = spanned(corpus.up, leaves[[start]], leaves[[stop - 1]])
        assert nodes.tolist() == sorted(n for n in set.union(*paths) if n >= max(set.intersection(*paths)))
        assert (nodes[parents[1:]] == parent[nodes[1:]]).all()


def test_what_a_treelstm_cannot_do_is_refused():
    with pytest.raises(AstonishError, match="no syntax trees"):
        train(text("a b\n"), "treelstm")
    with pytest.raises(AstonishError, match="cannot complete"):
        Completer(fitted("treelstm"), "a.py", "python")
    with pytest.raises(AstonishError, match="at most 3 tokens"):
        train(code(module(1)), "treelstm-paper", limit=3)
