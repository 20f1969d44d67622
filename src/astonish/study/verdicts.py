"""What each part of the study found in this run, and whether that agrees with the paper."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from astonish.core.statistics import PairedEffect
from astonish.core.text import counted
from astonish.corpus.treebanks import TREEBANKS
from astonish.measures.entropy import Entropy
from astonish.measures.stats import Statistics
from astonish.measures.zipf import ZipfFit
from astonish.models.protocol import PAPER_MODEL
from astonish.study import published

_SIGNIFICANT = 0.05
_LEAST_JUMP = 1.0  # bits, from one length limit to the next
_LEAST_LEAD = 0.02  # in F1
_FEWEST_DEFECTS = 10  # among the tested commits, for a verdict
_CLOSE_R2 = 0.02  # a smaller shortfall settles nothing
_TOO_LITTLE = "There is too little here to say whether we agree with the paper."
_ONLY_CODE = "That is a claim about code, so these sentences do not test it."

Results = Mapping[str, dict[str, Any]]  # by repository


def agreement(agrees: Mapping[str, bool]) -> str:
    """
    >>> agreement({"go": True, "java": False}), agreement({"go": False})
    ('We agree with the paper for go, but not for java.', 'We do not agree with the paper.')
    """
    yes, no = ([name for name, value in agrees.items() if value is wanted] for wanted in (True, False))
    if yes and no:
        return f"We agree with the paper for {', '.join(yes)}, but not for {', '.join(no)}."
    return "We agree with the paper." if yes else "We do not agree with the paper." if no else _TOO_LITTLE


def on_corpora(statistics: Sequence[Statistics]) -> str:
    ratios = [
        row.tree_size.median / published.TABLE_1[row.language][3]
        for row in statistics
        if row.tree_size and row.language in published.TABLE_1
    ]
    comparison = f" Our median tree has {_span(ratios)} times the nodes of the paper's." if ratios else ""
    return f"This describes the inputs, so there is no claim of the paper's to test.{comparison}"


def on_zipf(fits: Sequence[ZipfFit]) -> str:
    known = {fit.language: fit.r2 for fit in fits if fit.r2 is not None}
    claim = f"The paper finds that labels follow Zipf's law, with r² over {published.LEAST_ZIPF_R2}."
    ours = f" Here r² is {_span(known.values())}." if known else ""
    margins = {name: r2 - published.LEAST_ZIPF_R2 for name, r2 in known.items() if name not in TREEBANKS}
    if known and not margins:
        return f"{claim}{ours} {_ONLY_CODE}"
    agrees = {name: margin > 0 for name, margin in margins.items() if not -_CLOSE_R2 < margin <= 0}
    close = [name for name in margins if name not in agrees]
    undecided = f" For {', '.join(close)} it is too close to call." if close else ""
    return f"{claim}{ours}{undecided}" + (f" {agreement(agrees)}" if agrees or not close else "")


def on_limits(results: Sequence[Entropy]) -> str:
    """Say whether entropy jumps with the length limit. A jump must stand out from the spread over folds."""
    jumps: dict[str, bool] = {}
    rows = [row for row in results if row.model == PAPER_MODEL and row.bits_per_token is not None]
    for one, other in pairwise(rows):
        if one.language == other.language and (other.limit or 0) <= 30 and one.language not in TREEBANKS:
            rise = abs((other.bits_per_token or 0) - (one.bits_per_token or 0))
            is_jump = rise > max(_LEAST_JUMP, 2 * max(one.std or 0, other.std or 0))
            jumps[one.language] = jumps.get(one.language, False) or is_jump
    verdict = _ONLY_CODE if rows and all(row.language in TREEBANKS for row in rows) else agreement(jumps)
    return (
        "The paper finds that entropy jumps at a limit of 20 to 30 tokens. We count as a jump a "
        f"step of over a bit, and over twice the spread. {verdict}"
    )


def on_models(content: Sequence[Entropy]) -> str:
    """Compare the models, on content tokens, unspelled, since the paper's model never spells."""
    bits = {(row.language, row.model): row.bits_per_token for row in content if row.bits_per_token}
    models = ("ngram", PAPER_MODEL, "treelstm", "treelstm-flat")
    languages = [name for name in dict.fromkeys(n for n, _ in bits) if all((name, m) in bits for m in models)]
    if not languages:
        return _TOO_LITTLE
    same_order = {
        name: (bits[name, PAPER_MODEL] > bits[name, "ngram"]) == (theirs[1] > theirs[0])
        for name in languages
        if (theirs := published.TABLE_2.get(name))
    }
    shares = (100 * bits[name, "treelstm"] / bits[name, "treelstm-flat"] for name in languages)
    comparison = agreement(same_order) if same_order else "It has no figures for these languages."
    return (
        "In the paper, its TreeLSTM needs more bits than n-grams do, except in Ruby. We compare the two on "
        f"content tokens, unspelled. {comparison} Seeing the tree, our own TreeLSTM needs "
        f"{_span(shares, 0)}% of the bits that it needs without it."
    )


def on_views(rows: Sequence[dict[str, Any]]) -> str:
    measured = [row for row in rows if row["bits_per_token"] and row["shuffled_bits_per_token"]]
    natural = sum(row["bits_per_token"] < row["shuffled_bits_per_token"] for row in measured)
    return (
        "This goes beyond the paper, which has no figures for graphs. Real code is more predictable than its "
        f"shuffled control in {natural} of these {len(measured)} rows."
    )


def on_folds(results: Results) -> str:
    return f"This describes the inputs, so there is no claim of the paper's to test.{_absent(results)}"


def on_label_shifts(results: Results) -> str:
    p_values = {name: result["label_shift"]["p_value"] for name, result in results.items()}
    differs = {name: bool(p < _SIGNIFICANT) for name, p in p_values.items() if p is not None}
    return (
        "The paper finds that a defect changes how often each label occurs. We go by the test on shares. "
        f"{agreement(differs)}{_absent(results)}"
    )


def on_prediction(results: Results) -> str:
    """The paper's claim is that embeddings predict defects, so they must beat chance."""
    defects = {name: sum(part["buggy_commits"] for part in one["test"]) for name, one in results.items()}
    overall = {name: one["overall"] for name, one in results.items() if defects[name] >= _FEWEST_DEFECTS}
    too_few = "".join(
        f" The figures for {name} mean little, as its folds test only {counted(count, 'buggy commit')}."
        for name, count in defects.items()
        if name not in overall
    )
    measured = {name: models for name, models in overall.items() if models["paper"]["mcc"] is not None}
    leads = [models["paper"]["f1"] - models["lines-added"]["f1"] for models in measured.values()]
    against_size = (
        f" They beat counting added lines, by more than {_LEAST_LEAD} in F1, in "
        f"{sum(lead > _LEAST_LEAD for lead in leads)} of {counted(len(leads), 'repository', 'repositories')}."
    )
    return (
        "The paper finds that embeddings predict defects better than chance, which is an MCC above 0. "
        + agreement({name: bool(models["paper"]["mcc"] > 0) for name, models in measured.items()})
        + (against_size if leads else "")
        + too_few
        + _absent(results)
    )


def on_buggy_lines(effects: Mapping[str, PairedEffect]) -> str:
    """From the effect of buggy lines against untouched ones, in each repository."""
    are_odder = [
        name
        for name, effect in effects.items()
        if effect.p_value is not None and effect.p_value < _SIGNIFICANT and (effect.rank_biserial or 0) > 0
    ]
    found = f"in {', '.join(are_odder)}" if are_odder else "in none of these repositories"
    return (
        "The paper does not ask this, so there is nothing to agree with. Buggy lines "
        f"are more surprising than untouched lines, by more than chance, {found}."
    )


def _absent(results: Results) -> str:
    others = [name for name in results if not published.project_named(name)]
    reason = "the paper studied only Commons Lang and Commons Math"
    return f" There are no published figures for {', '.join(others)}, because {reason}." if others else ""


def _span(values: Iterable[float], digits: int = 2) -> str:
    listed = np.round(list(values), digits) + 0.0
    low, high = f"{listed.min():.{digits}f}", f"{listed.max():.{digits}f}"
    return low if low == high else f"{low} to {high}"
