import numpy as np
import pytest
from samples import code, text, write_project

import astonish
from astonish.corpus.layout import laid_out

SOURCE = 'def f(a,  b):  # why\n\t"""Doc."""\n\tif a:\n\t\treturn "é<s>\\n" + g(b)\n\n\n\nx = """1\n2""".y\n'


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A random model of bytes, with a window of 32."""
    import tokenizers
    import torch
    import transformers

    folder, level = tmp_path_factory.mktemp("hf"), tokenizers.pre_tokenizers.ByteLevel
    pieces = tokenizers.Tokenizer(
        tokenizers.models.BPE({c: n for n, c in enumerate(sorted(level.alphabet()))}, [])
    )
    pieces.pre_tokenizer = level(add_prefix_space=False)
    transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, bos_token="<s>").save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=257, n_positions=32, n_embd=16, n_layer=1, n_head=1, bos_token_id=256, eos_token_id=256
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return f"hf:{folder}"


def test_layout_is_the_source_without_comments():
    ((laid, ends),) = laid_out(code(SOURCE))
    assert laid == 'def f(a,  b):\n\n\tif a:\n\t\treturn "é<s>\\n" + g(b)\n\nx = """1\n2""".y'
    assert laid[: ends[1]] == "def f"
    assert next(laid_out(text("a  b\n\nc\n")))[0] == "a b\n\nc\n"


def test_each_byte_is_paid_for_once_by_its_token(tiny, tmp_path):
    (tmp_path / "a.py").write_text(SOURCE)
    scores = astonish.score(tmp_path, tiny, top=0)
    assert scores.tokens == astonish.stats(tmp_path).results[0].tokens
    bits = {word: cost for line in scores.lines for word, cost in line.tokens}
    # Random weights are nearly uniform, so a byte costs 8 bits.
    assert np.round(np.divide([bits[word] for word in ("def", "return", '"é<s>\\n"')], 8)).tolist() == [
        3,
        9,
        10,
    ]
    assert scores.bits_per_token * scores.tokens / 8 == pytest.approx(
        len(next(laid_out(code(SOURCE)))[0].encode()), rel=0.02
    )


def test_entropy_has_the_same_tokens_as_other_models(tiny, tmp_path):
    ours, theirs = astonish.entropy(
        write_project(tmp_path, 4), ["ngram", tiny], unknown="single", jobs=1
    ).results
    assert (theirs.tokens, theirs.unknown, len(theirs.folds)) == (ours.tokens, "spell", 4)
    assert theirs.bits_per_token > ours.bits_per_token


def test_what_it_cannot_do(tiny, tmp_path):
    write_project(tmp_path, 2)
    for attempt, cause in [
        (lambda: astonish.train(tmp_path, tiny), "trained already"),
        (lambda: astonish.entropy(tmp_path, tiny, task="masked"), "next token"),
        (lambda: astonish.score(tmp_path, f"hf:{tmp_path}"), "cannot load"),
    ]:
        with pytest.raises(astonish.AstonishError, match=cause):
            attempt()


@pytest.mark.external
def test_a_real_model_finds_the_odd_line(tmp_path):
    (tmp_path / "a.py").write_text("for i in range(10):\n    print(i)\n    prnt_zq[i] ^= ~wv\n")
    assert astonish.score(tmp_path, "hf:HuggingFaceTB/SmolLM2-135M", sort="bits").lines[0].line == 3
