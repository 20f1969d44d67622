from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import code, text

from astonish import AstonishError, load_model, save_model, train
from astonish.models.ngram import model as ngram

sentences = st.lists(st.lists(st.sampled_from("abcde"), max_size=7), min_size=1, max_size=25)


def as_text(lines):
    return text("".join(" ".join(line) + "\n" for line in lines))


def grams(lines, order):
    for line in lines:
        padded = ("<s>", *line, "</s>")
        yield from (padded[max(end - order, 0) : end] for end in range(2, len(padded) + 1))


def kneser_ney(lines, order):
    """Chen and Goodman's formulas, with dictionaries."""
    counts = {n: Counter(gram for gram in grams(lines, order) if len(gram) == n) for n in range(1, order + 1)}
    for n in range(order, 1, -1):
        counts[n - 1].update(gram[1:] for gram in counts[n])

    def discount(n, count):
        t = Counter(counts[n].values())
        found = [
            k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k]
            for k in (1, 2, 3)
            if t[1] and t[2] and t[3]
        ]
        return [0, *(found if found and min(found) > 0 else (0.5, 1, 1.5))][min(count, 3)]

    def probability(gram):
        if not gram:
            return 1 / (len(counts[1]) + 1)
        n, lower = len(gram), probability(gram[1:])
        siblings = [count for other, count in counts[n].items() if other[:-1] == gram[:-1]]
        spare = sum(discount(n, count) for count in siblings)
        return (
            (counts[n][gram] - discount(n, counts[n][gram]) + spare * lower) / sum(siblings)
            if siblings
            else lower
        )

    return probability


@given(learned=sentences, tested=sentences, order=st.integers(1, 4))
def test_kneser_ney_matches_the_plain_formulas(learned, tested, order):
    probability = kneser_ney(learned, order)
    bits = train(as_text(learned), order=order).bits(as_text(tested), spell=False).tokens
    assert 2.0**-bits == pytest.approx([probability(gram) for gram in grams(tested, order)], rel=1e-4)


def test_maximum_likelihood_and_jelinek_mercer():
    learned, tested = text("a b\na c\n"), text("a b b\n")
    assert train(learned, order=2, smoothing="mle").bits(tested).tokens.tolist() == [0, 1, np.inf, 0]
    unigram = 0.6 * 1 / 6 + 0.4 / 5
    assert 2 ** -train(learned, order=2, smoothing="jm").bits(tested).tokens[1] == pytest.approx(
        0.25 + unigram / 2
    )


def test_blocks_threads_and_table_growth_change_nothing(monkeypatch):
    corpus = text(" ".join(map(str, np.random.default_rng(0).integers(300, size=150_000))))
    model = train(corpus, order=2)
    assert len(model.level(2)[0]) == len(set(zip(corpus.tokens, corpus.tokens[1:], strict=False))) + 1
    expected = model.bits(corpus, jobs=1).tokens
    monkeypatch.setattr(ngram, "_BLOCK", 777)
    assert (model.bits(corpus, jobs=3).tokens == expected).all()


@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz"])
@pytest.mark.parametrize("order", [1, 4])
def test_arpa_round_trip_with_spaces_in_tokens(tmp_path, name, order):
    model, test = train(code("a = 'x y%20\\t'\nb = a + 1\n"), order=order), code("b = 'x y%20\\t' + c")
    save_model(model, tmp_path / name)
    loaded = load_model(tmp_path / name)
    assert loaded.language == "python"
    assert loaded.bits(test).tokens == pytest.approx(model.bits(test).tokens, abs=1e-4)


ARPA = (
    "\\data\\\nngram 1=3\nngram 2=1\n\n\\1-grams:\n-99\t<s>\t-1\n-1\ta\n-2\t</s>\n\n"
    "\\2-grams:\n-0.5\t<s> a\n\n\\end\\\n"
)


@pytest.mark.parametrize(
    "content", [ARPA, "\ufeffMade elsewhere\n" + ARPA.replace("\n", "\r\n").replace("\t", " ")]
)
def test_reads_other_peoples_arpa(tmp_path, content):
    (tmp_path / "lm").write_bytes(content.encode())
    bits = load_model(tmp_path / "lm").bits(text("a\n\nz"), spell=False).tokens
    assert bits * np.log10(2) == pytest.approx([0.5, 2, 3, 101, 2])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\\end\\", "", "truncated"),
        ("1=3", "1=4", "promises 4 1-grams and has 3"),
        ("-1\ta", "x\ta", "line 7: a probability"),
        ("-1\ta", "-1\ta b c", "line 7: expected"),
        ("-1\ta", "-1\t</s>", "line 8: this word is listed twice"),
        ("<s> a", "<s> q", "line 11: a word is not among"),
        ("\\data\\", "", "no ARPA header"),
    ],
)
def test_bad_arpa_names_the_line(tmp_path, old, new, cause):
    (tmp_path / "m.arpa").write_text(ARPA.replace(old, new))
    with pytest.raises(AstonishError, match=cause):
        load_model(tmp_path / "m.arpa")
