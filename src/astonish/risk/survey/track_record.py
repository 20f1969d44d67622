"""Whether the ranking and each rule can be believed in this repository, in figures and in a sentence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array
from astonish.core.text import counted
from astonish.history.git.commits import Commit
from astonish.risk.evaluation.metrics import Metrics, ranking_metrics
from astonish.risk.evaluation.records import Replay, RuleRecord

OURS, BY_SIZE = "Astonish", "Lines added"
_FEWEST_BUGGY, _FEWEST_FINDINGS, _CURVE_POINTS = 5, 10, 50
_STANDARD_ERRORS = 1.96  # for 95% confidence


@dataclass(frozen=True)
class TrackRecord:
    commits: int
    buggy: int
    metrics: dict[str, Metrics]
    curves: dict[str, list[float]]  # the share of buggy commits met, as each fiftieth is read
    verdict: str


@dataclass(frozen=True)
class RuleVerdict:
    rule: str
    title: str
    record: RuleRecord
    needed_a_fix: int  # of the commits that it fired on
    verdict: str


def ranking_record(is_buggy: Array, risks: Array, lines_added: Array) -> TrackRecord | None:
    """Compare the ranking with chance and with size. None if too few commits were buggy, or too few clean."""
    if min(is_buggy.sum(), (~is_buggy).sum()) < _FEWEST_BUGGY:
        return None
    orders = {OURS: risks, BY_SIZE: lines_added}
    read = np.linspace(0, len(is_buggy), _CURVE_POINTS + 1).astype(int)
    curves = {
        name: (np.append(0, is_buggy[np.argsort(-order, kind="stable")].cumsum())[read] / is_buggy.sum())
        .round(3)
        .tolist()
        for name, order in orders.items()
    }
    metrics = {name: ranking_metrics(is_buggy, order) for name, order in orders.items()}
    ours, by_size = (metrics[name]["precision_in_top_tenth"] or 0.0 for name in orders)
    against_size = _auc_lead(is_buggy, risks, lines_added)
    if _auc_lead(is_buggy, risks, np.zeros(len(risks))) < _STANDARD_ERRORS:
        answer = "The ranking is no better here than chance"
    elif against_size < -_STANDARD_ERRORS:
        answer = "The ranking beats chance, but is worse here than reading the largest changes first"
    elif against_size < _STANDARD_ERRORS or ours <= by_size:
        answer = "The ranking beats chance, but is no better here than reading the largest changes first"
    else:
        answer = "The ranking is better here than reading the largest changes first"
    verdict = (
        f"{answer}: {ours:.0%} of the riskiest tenth of changes later needed a fix, against {by_size:.0%} of "
        f"the largest tenth and {is_buggy.mean():.0%} of all, which is what chance would give."
    )
    return TrackRecord(
        commits=len(is_buggy), buggy=int(is_buggy.sum()), metrics=metrics, curves=curves, verdict=verdict
    )


def _auc_lead(is_buggy: Array, one: Array, other: Array) -> float:
    """How far one order's AUC is above another's, in standard errors, by the method of DeLong et al."""

    def shares_below(values: Array, among: Array) -> Array:
        among = np.sort(among)
        ranks: Array = among.searchsorted(values, "left") + among.searchsorted(values, "right")
        return ranks / (2 * len(among))

    of_buggy, of_clean = (
        shares_below(one[own], one[~own]) - shares_below(other[own], other[~own])
        for own in (is_buggy, ~is_buggy)
    )
    error = np.sqrt(of_buggy.var(ddof=1) / len(of_buggy) + of_clean.var(ddof=1) / len(of_clean))
    return float(of_buggy.mean() / max(error, 1e-9))


def rule_verdicts(
    titles: dict[str, str], replay: Replay, checked: Sequence[Commit], buggy: Collection[Commit]
) -> list[RuleVerdict]:
    """Sum up each rule's record. The rules read the `checked` commits, and the `buggy` ones needed a fix."""
    base_rate = sum(commit in buggy for commit in checked) / max(len(checked), 1)
    found = []
    for rule, title in titles.items():
        record = replay.record(rule)
        flagged = {outcome.commit for outcome in replay.outcomes if outcome.finding.rule == rule}
        needed = sum(commit in buggy for commit in flagged)
        verdict = _in_words(record, len(checked), needed, base_rate)
        found.append(RuleVerdict(rule=rule, title=title, record=record, needed_a_fix=needed, verdict=verdict))
    return found


def _in_words(record: RuleRecord, checked: int, needed_a_fix: int, base_rate: float) -> str:
    if not record.findings:
        return f"It has not fired on any of the {counted(checked, 'change')} here."
    findings = counted(record.findings, "finding")
    done = f"a later commit did as it said for {record.later_done:,} of its {findings}"
    if record.findings < _FEWEST_FINDINGS:
        return f"It has fired too seldom to judge: {done}."
    return (
        f"It fired on {record.commits:,} of {counted(checked, 'change')}, and {done}. Of those changes, "
        f"{needed_a_fix / record.commits:.0%} later needed a fix, against {base_rate:.0%} of all."
    )
