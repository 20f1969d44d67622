"""The contract that every language model meets."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import code, module, text

from astonish import AstonishError, load_model, save_model, train
from astonish.core.storage import load_arrays, save_arrays
from astonish.corpus.vocabulary import START, UNKNOWN, Vocabulary
from astonish.models.catalogue import fit
from astonish.models.protocol import COUNT_MODELS, Spec
from astonish.models.spelling import Speller

SPECS = [*(Spec.of(name) for name in COUNT_MODELS), Spec.of("ngram", 10), Spec.of("ngram", 3, "jm")]
MASKED = [Spec.of(name, task="masked") for name in COUNT_MODELS[1:]]
WORDS = ["items", "index", "(", ")", "[", "if", "return", ":", "\n", "3", "'new'", "unseen", "@"]


def each(specs):
    return pytest.mark.parametrize("spec", specs, ids=lambda spec: f"{spec.name}-{spec.order}-{spec.masked}")


@cache
def fitted(spec):
    return fit(spec, code(*map(module, range(6))))


@each(SPECS)
@settings(max_examples=15)
@given(words=st.lists(st.sampled_from(WORDS), max_size=12))
def test_sums_to_one_and_is_finite_on_unseen_input(spec, words):
    model, before = fitted(spec), code(" ".join(words))
    assert np.isfinite(model.bits(before).total).all()
    # Known tokens, and one unknown; a model that tells the shape first has an unknown for each shape.
    unknown = [b"fresh_name", b"77.5", b"'fresh'"] if spec.name in ("mix", "tree") else []
    closed = Vocabulary.of([*model.vocabulary.words(), *unknown])[0]
    if spec.name in (
        "cache",
        "mix",
        "tree",
    ):  # a new token that the file has used gains weight beyond <unk>'s
        before = code(" ".join(word for word in words if word.encode() in model.vocabulary.words()))
    probabilities = model.predictor("/p/new.py").probabilities(before, closed)
    assert np.delete(probabilities, START).sum() == pytest.approx(1, abs=1e-4)
    assert probabilities[UNKNOWN] > 0


@each(SPECS)
def test_prediction_and_scoring_agree(spec):
    model, document = fitted(spec), code(module(50, 1))
    bits = model.bits(document, spell=False).tokens
    predictor = model.predictor("/p/new.py")
    for length in (20, 0, 9, 21):  # back and forth, for a predictor keeps counts between calls
        tokens = np.append(document.tokens[:length], 0).astype(np.int32)
        if spec.name == "tree" and length:
            continue  # the tree of a prefix is the parser's guess
        before = replace(document, tokens=tokens) if length else code("")
        before = replace(before, entries=[before.entries[0]._replace(tokens=length + 1)])
        (probability,) = predictor.probabilities(before, document.vocabulary.take(document.tokens[[length]]))
        assert -np.log2(probability) == pytest.approx(bits[length], abs=1e-3)


@each(SPECS + MASKED)
@pytest.mark.parametrize("spell", [True, False])
def test_random_tokens_never_score_below_their_entropy(spec, spell):
    random = np.random.default_rng(0)
    files = [f"x = [{', '.join(f'v{n}' for n in random.integers(16, size=300))}]\n" for _ in range(12)]
    everything = code(*files)
    learned, test = everything.take(range(8)), everything.take(range(8, 12))
    names = np.isin(test.tokens, test.vocabulary.starting_with(b"v"))
    assert 3.97 < fit(spec, learned).bits(test, test, spell).total[names].mean() < 6.5


@pytest.mark.parametrize("spec", SPECS[2:5], ids=lambda spec: spec.name)
def test_a_file_left_out_is_no_help_to_itself(spec):
    random = np.random.default_rng(0)
    project = code(*(" + ".join(f"v{n}" for n in random.integers(16, size=400)) for _ in range(4)))
    names = np.isin(project.tokens, project.vocabulary.starting_with(b"v"))
    model = fit(spec, project)
    before = model.bits(project).tokens
    assert model.bits_left_out(project, project).tokens[names].mean() > 3.97
    assert (model.bits(project).tokens == before).all()


@each(SPECS)
def test_later_tokens_change_no_earlier_bits(spec):
    first, second = (code(f"def f(items):\n    return items{tail}\n") for tail in ("", ".pop(1)[2] + 3"))
    shared = len(first.tokens) - 1
    bits = [fitted(spec).bits(document).total[:shared] for document in (first, second)]
    assert bits[0] == pytest.approx(bits[1], abs=1e-4)


@each(MASKED)
def test_masked_probabilities_of_a_place_sum_to_at_most_one(spec):
    """They could not, if the token in the place helped to predict itself."""
    names = ["items", "index", "values", "rows", "len", "range"]
    documents = [code(f"def f(rows):\n    return [rows, rows, {name}, rows, rows, rows]\n") for name in names]
    total = sum(2 ** -fitted(spec).bits(document, spell=False).tokens[12] for document in documents)
    assert 0.01 < total <= 1


@each(SPECS)
def test_learns_something_and_survives_a_file(spec, tmp_path):
    model, test = fitted(spec), code(module(50), module(51))
    save_model(model, tmp_path / "model")
    assert (load_model(tmp_path / "model").bits(test, test).total == model.bits(test, test).total).all()
    assert model.bits(test, spell=False).mean(test.counted()) < np.log2(len(model.vocabulary))


@each(SPECS)
def test_fits_one_token(spec):
    assert np.isfinite(fit(spec, code("a")).bits(code("b = a")).total).all()


@pytest.mark.parametrize("name", ["cache", "mix", "tree"])
def test_forgetting_undoes_learning(name):
    model, extra = train(code(*map(module, range(3))), name), code(module(9))
    before = model.bits(extra).total
    model.learn(extra)
    assert model.bits(extra).total.sum() < before.sum()
    model.forget(extra)
    assert (model.bits(extra).total == before).all()


def test_the_tree_model_pays_to_tell_apart_trees_with_the_same_tokens():
    inside, outside = (code(f"if items:\n    len(items)\n{indent}len(rows)\n") for indent in ("    ", ""))
    model = fitted(Spec.of("tree"))
    structures = [model.bits(document).structure for document in (inside, outside)]
    place = np.flatnonzero(structures[0] != structures[1])[0]
    assert inside.vocabulary[inside.tokens[place]] == b"len"
    assert sum(2 ** -structure[place] for structure in structures) <= 1


def test_spelling_is_a_distribution_and_longer_costs_more():
    speller = Speller(Vocabulary.of([b"a", b"ab", b"b"])[0])
    short = Vocabulary.of(
        [bytes([a]) for a in range(256)] + [bytes([a, b]) for a in b"ab" for b in range(256)]
    )[0]
    assert 0.5 < (2 ** -speller.bits(short)).sum() < 1
    assert np.diff(speller.bits(Vocabulary.of([b"zq", b"zq" * 9, b"zq" * 900])[0])[-3:]).min() > 20


def test_bad_model_files_name_the_cause(tmp_path):
    file = tmp_path / "model"
    save_model(train(text("a b\n")), file)
    good = file.read_bytes()
    arrays, facts = load_arrays(file)

    def saved(arrays, facts):
        save_arrays(tmp_path / "other", arrays, facts)
        return (tmp_path / "other").read_bytes()

    for content, cause in [
        (good[:-9], "model is truncated"),
        (b"hello", "not an Astonish file"),
        (good[:-1] + bytes([good[-1] ^ 1]), "checksum is wrong"),
        (saved(arrays, facts | {"format": 3}), "format 3, newer"),
        (saved(arrays, facts | {"format": 1}), "no release wrote format 1"),
        (good.replace(b"checksum", b"unsummed"), "checksum is wrong or missing"),
        (saved({}, facts), "model is damaged"),
    ]:
        file.write_bytes(content)
        with pytest.raises(AstonishError, match=cause):
            load_model(file)


def test_saving_replaces_only_a_model(tmp_path):
    model = train(text("a b\n"))
    for _ in range(2):
        save_model(model, tmp_path / "model")
    (tmp_path / "corpus.txt").write_text("a b")
    with pytest.raises(AstonishError, match="not a model file"):
        save_model(model, tmp_path / "corpus.txt")
