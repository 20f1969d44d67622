import json
import random

import numpy as np
import pandas
import pytest
from samples import function
from typer.testing import CliRunner

from astonish import AstonishError, compare, train
from astonish.cli.main import app
from astonish.measures.comparison.intervals import estimate

PLAIN = [function(seed) for seed in range(80)]


def obscured(code, seed):
    """The same code with two names that nobody could guess."""
    rng = random.Random(seed)
    for name in ("rows", "items"):
        code = code.replace(name, "".join(rng.choices("bcdfgjkqxz", k=5)))
    return code


def test_a_planted_difference_is_found_and_put_down_to_names(tmp_path):
    odd = [obscured(code, seed) for seed, code in enumerate(PLAIN[40:])]
    result = compare({"plain": PLAIN[:40], "odd": odd}, language="python")
    (one,) = result.differences
    first, second = result.groups
    assert one.difference == pytest.approx(second.bits_per_token - first.bits_per_token, abs=1e-5)
    assert 0 < one.low < one.difference < one.high
    assert (one.equal_length.low > 0, one.content.low > one.high, one.effect_size > 1) == (True,) * 3
    assert (one.kinds[0].kind, one.pairs, one.p_value < 0.01) == ("name", None, True)
    assert sum(kind.difference for kind in one.kinds) == pytest.approx(one.difference, abs=1e-4)
    assert one.verdict.startswith("plain is more natural than odd")
    result.plot(tmp_path / "a.svg")
    assert "plain is more natural" in result._repr_html_()
    assert [len(result.to_pandas(part)) for part in ("differences", "groups")] == [1, 2]


def test_the_larger_group_is_not_favoured():
    others = ("alpha", "gamma", "delta", "sigma", "omega", "theta", "kappa", "beta")
    small = [function(seed, names=others) for seed in range(500, 530)]
    (one,) = compare([function(seed) for seed in range(100, 400)], small, language="python").differences
    assert one.low < 0 < one.high


def test_equal_length_removes_what_length_alone_explains():
    def rows(seeds, statements):
        names = [[f"{letter}{seed * 7919 % 9973:04}" for letter in "abcd"] for seed in seeds]
        return [function(seed, statements, own) for seed, own in zip(seeds, names, strict=True)]

    (one,) = compare(rows(range(100, 140), 3), rows(range(200, 240), 15), language="python").differences
    assert one.high < 0
    assert one.equal_length.low < 0 < one.equal_length.high
    assert "length may account for it" in one.verdict


def test_pairs_show_what_the_spread_between_rows_hides(tmp_path):
    buggy = [code.replace("):", ", /):", 1) if seed % 2 else code + " " for seed, code in enumerate(PLAIN)]
    wide = pandas.DataFrame({"fixed": [*PLAIN, "a = 1"], "buggy": [*buggy, None]})
    long = wide.reset_index().melt("index", var_name="version", value_name="code")
    long.to_csv(tmp_path / "a.csv", index=False)
    arguments = ["compare", str(tmp_path / "a.csv"), "--by", "version", "--language", "python"]
    paired, loose = (
        json.loads(CliRunner().invoke(app, [*arguments, "--format", "json", *more]).stdout)
        for more in (["--pair", "index"], [])
    )
    (one,), (other,) = paired["differences"], loose["differences"]
    assert (one["pairs"], paired["skipped"]) == (80, {"without a partner": 1, "without code": 1})
    assert 3 * (one["high"] - one["low"]) < other["high"] - other["low"]
    by_column = compare(wide, column=["fixed", "buggy"], language="python")
    assert by_column.differences[0].difference == pytest.approx(one["difference"], abs=0.01)
    assert (
        "buggy less fixed, over 80 pairs" in CliRunner().invoke(app, [*arguments, "--pair", "index"]).stdout
    )


def test_revisions_equal_the_folders_that_they_hold(repo, tmp_path):
    files = {f"app/m{n}.py": "".join(PLAIN[4 * n : 4 * n + 4]) for n in range(20)}
    old = repo.commit("Start", files | {"vendor/a.py": "a = 1"})
    before = repo.clone(tmp_path / "before")
    repo.commit("Obscure", {name: obscured(code, name) for name, code in list(files.items())[::2]})
    (one,) = compare(old, "HEAD", repository=repo).differences
    (other,) = compare(before.path, repo.path).differences
    assert (one.pairs, one.low > 0) == (20, True)
    assert one.difference == pytest.approx(other.difference, abs=0.02)
    (same,) = compare("HEAD", "HEAD:app", repository=repo).differences
    assert same.difference == 0


def test_the_same_code_differs_by_nothing_and_a_few_files_give_a_finite_interval():
    (same,) = compare({"a": PLAIN[:30], "b": PLAIN[:30]}, column=["a", "b"], language="python").differences
    assert (same.difference, same.effect_size, same.p_value) == (0, 0, 1)
    table = {"a": PLAIN[:7], "b": [obscured(PLAIN[0], 0), *PLAIN[1:7]]}
    (one,) = compare(table, column=["a", "b"], language="python").differences
    assert -10 < one.low < 0 < one.high < 10


def test_what_cannot_be_compared_says_why(tmp_path):
    table = {"code": PLAIN[:30], "id": range(30), "one": ["a"] * 30}
    for options, cause in [
        ({"by": "id"}, "30 groups, and at most 20"),
        ({"by": "one"}, "only one group"),
        ({"by": "who"}, "no column named 'who'. Its columns are code, id, one"),
        ({}, "no source or text|has no|expected|only one group"),
    ]:
        with pytest.raises(AstonishError, match=cause):
            compare(pandas.DataFrame(table), language="python", **options)
    with pytest.raises(AstonishError, match="neither a path nor a revision"):
        compare("v1", "v2", repository=tmp_path)
    with pytest.raises(AstonishError, match="trained on group 1, and so favours it"):
        compare(PLAIN[:20], PLAIN[20:40], model=train(PLAIN[:20], "cache", language="python"))
    (one,) = compare(PLAIN[0], PLAIN[1], language="python").differences
    assert (one.low, "too few" in one.verdict) == (None, True)


@pytest.mark.parametrize("paired", [False, True])
def test_intervals_hold_the_truth_19_times_in_20_though_sizes_are_skewed(paired):
    random, held = np.random.default_rng(0), 0
    for trial in range(150):
        tokens = np.ceil(random.lognormal(4, 1, (60, 1))) * (
            np.ones((60, 2)) if paired else np.eye(2).repeat(30, 0)
        )
        bits = tokens * (random.gamma(9, 0.5, (60, 1)) + random.normal(0, 0.3, (60, 2)) + [0, 1])
        found = estimate(bits, tokens, np.array([-1.0, 1.0]), trial)
        held += found.low < 1 < found.high
    assert 134 <= held <= 148
