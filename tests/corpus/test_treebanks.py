import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astonish import AstonishError, entropy, load_corpus, score, stats, zipf
from astonish.corpus.treebanks import _label_number, _projective
from astonish.corpus.trees import is_leaf

PENN = """*x* A notice *x*
( (S (NP-SBJ-1 (DT The) (NN dog))
     (VP (VBD ran) (NP (-NONE- *-1)) (PRN (-LRB- -LRB-) (CD 2) (-RRB- -RRB-))) (. .)) )
(ROOT (INTJ (UH Hi)))
"""
CONLLU = """# newdoc id = a
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\tMood=Imp\t3\taux\t_\t_
2\tn't\tnot\tPART\tRB\t_\t3\tadvmod:neg\t_\t_
3\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\t_
3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t_\t_

# newdoc id = b
1\tNew York\t_\tPROPN\t_\t_\t0\troot\t_\t_
"""


def bracketed(corpus, labels):
    names, words = (
        {_label_number(label): label for label in labels.split()},
        iter(corpus.tokens[corpus.tokens > 0]),
    )
    texts = [
        [corpus.vocabulary[next(words)].decode() if leaf else names[label]]
        for label, leaf in zip(corpus.label, is_leaf(corpus), strict=True)
    ]
    for node in range(len(texts) - 1, -1, -1):
        text = texts[node][0] if len(texts[node]) == 1 else f"[{' '.join(texts[node])}]"
        if corpus.up[node]:
            texts[node - corpus.up[node]].insert(1, text)
    return text


def test_penn_brackets(tmp_path):
    (tmp_path / "a.mrg").write_bytes(PENN.replace("\n", "\r\n").encode("utf-8-sig"))
    corpus = load_corpus(tmp_path).corpora["penn"]
    assert bracketed(corpus, "DOCUMENT ROOT S NP DT NN VP VBD PRN -LRB- -RRB- CD . INTJ UH") == (
        "[DOCUMENT [ROOT [S [NP [DT The] [NN dog]] [VP [VBD ran] [PRN [-LRB- (] [CD 2] [-RRB- )]]] [. .]]] "
        "[ROOT [INTJ [UH Hi]]]]"
    )
    (row,) = stats(tmp_path).results
    assert (row.tokens, row.functions, corpus.counted(content_only=True).sum()) == (8, 2, 4)
    assert zipf(tmp_path).results[0].items == 16
    (tmp_path / "neighbour.mrg").write_text("(S")
    assert {line.line for line in score(tmp_path / "a.mrg").lines} == {1, 2}


def test_conllu(tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU)
    corpus = load_corpus(tmp_path / "a.conllu").corpora["conllu"]
    labels = "DOCUMENT ROOT phrase aux AUX advmod PART root VERB PROPN"
    assert [bracketed(corpus.document(n), labels) for n in range(len(corpus))] == [
        "[DOCUMENT [ROOT [phrase [aux [AUX Do]] [advmod [PART n't]] [root [VERB go]]]]]",
        "[DOCUMENT [ROOT [root [PROPN New York]]]]",
    ]


@given(
    st.integers(1, 12).flatmap(lambda size: st.permutations(range(1, size + 1))),
    st.randoms(use_true_random=False),
)
def test_crossing_dependencies_keep_the_words_in_order(order, rng):
    heads = [0] * (len(order) + 1)
    for place, word in enumerate(order):
        heads[word] = rng.choice([0, *order[:place]])
    members = _projective(heads)

    def leaves(head):
        return [leaf for member in members[head] for leaf in ([head] if member == head else leaves(member))]

    assert leaves(0) == list(range(len(heads)))


def test_standard_labels_do_not_collide():
    penn = """
        DOCUMENT ROOT S SBAR SBARQ SINV SQ ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC UCP
        VP WHADJP WHADVP WHNP WHPP X CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB
        RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB HYPH NFP ADD AFX GW XX . , : `` '' # $
        -LRB- -RRB-
    """
    universal = """
        DOCUMENT ROOT phrase ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X
        acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated
        expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum
        root vocative xcomp
    """
    for labels in (penn.split(), universal.split()):
        assert len({*map(_label_number, labels)}) == len(labels)


@pytest.mark.parametrize("model", ["tree", "treelstm", "treelstm-paper"])
@pytest.mark.parametrize("name", ["a.ptb", "a.conllu"])
def test_tags_and_relations_do_not_give_a_masked_word_away(tmp_path, name, model):
    rng, heads = random.Random(0), [2, 4, 2, 0, 6, 4]
    sentences = [rng.choices("abcdefgh", k=6) for _ in range(250)]
    if name == "a.ptb":
        leaves = [
            [f"(N{word.upper()}-{word.upper()} (T{word.upper()} {word}))" for word in words]
            for words in sentences
        ]
        text = "".join("(S (NP {} {} {}) {} (VP {} {}))\n".format(*own) for own in leaves)
    else:
        line = "{0}\t{1}\t{1}\tT{1}\tT{1}\tF={1}\t{2}\tr{1}\t_\t_\n"
        text = "\n".join(
            "".join(line.format(n + 1, w, heads[n]) for n, w in enumerate(words)) for words in sentences
        )
    (tmp_path / name).write_text(text)
    (row,) = entropy(tmp_path, model, task="masked", folds=2, epochs=6, unknown="single", jobs=1).results
    assert np.log2(8) - 0.1 < row.bits_per_token < 5


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ptb", "(S (NN a))\n\n(S\n  (NN b)\n(S (NN c))", "a.ptb, line 3: the brackets"),
        ("a.ptb", "Plain words.", "outside any tree"),
        ("a.ptb", "(S (NN ___) (NN __))", "1 with their words blanked out"),
        ("a.conllu", CONLLU.replace("0\troot", "1\troot", 1), "sentence 1: its heads form a cycle"),
        ("a.conllu", CONLLU.replace("_\t0\troot", "_\t_\t_"), "sentence 1: word 3 has no relation"),
        ("a.conllu", CONLLU.replace("\n\n", "\n"), "sentence 1: word 4 has the number 1"),
        ("a.conllu", CONLLU + "\nPlain words.", "a.conllu, sentence 3"),
    ],
)
def test_a_faulty_treebank_is_refused_with_the_place(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(AstonishError, match=cause):
        load_corpus(tmp_path / name)
