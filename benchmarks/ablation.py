"""What naturalness and embeddings add: python benchmarks/ablation.py CLONES LABELS LINE_LABELS NAME...

CLONES holds the named repositories and those behind the prior, which is fitted anew for each row. A part is
left out by zeroing its measurements. Intervals are 95%, from drawing the tested commits again, 1,000 times.
"""

import argparse
import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.decomposition import PCA
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit

from astonish.graphs.views import network_of
from astonish.history.function_trees import FunctionTrees
from astonish.history.opening import open_history
from astonish.history.git.repository import Repository
from astonish.models.neighbours import Neighbours
from astonish.risk import label_files
from astonish.risk.facts import Facts
from astonish.risk.labels import change_examples, own_labels
from astonish.risk.evaluation.lines import rank_lines
from astonish.risk.models.paper.embedding import train_encoders
from astonish.risk.models.prior_fitting import Sample, pooled_classifier, pooled_line_model

TOKENS, TREES = ["capped_bits"], ["tree_bits", "odd_shapes"]
ROWS = {  # what is left out, and what is added
    "Size and history": (TOKENS + TREES, ()),
    "With token naturalness": (TREES, ()),
    "With tree naturalness": (TOKENS, ()),
    "With embeddings": (TOKENS + TREES, ("embeddings",)),
    "With graph naturalness": (TOKENS + TREES, ("graphs",)),
    "With tokens and trees": ([], ()),
    "With all four": ([], ("embeddings", "graphs")),
}
COMPONENTS, PULL, DRAWS = 16, 100.0, 1000


def without(sample, names):
    def zeroed(records):
        records = records.copy()
        for name in {*names} & {*records.dtype.names}:
            records[name] = 0
        return records

    examples = replace(sample.line_examples, facts=zeroed(sample.line_examples.facts))
    return replace(sample, changes=zeroed(sample.changes), lines=zeroed(sample.lines), line_examples=examples)


def fit_priors(clones):
    samples = []
    for name, source in json.loads(files("astonish.risk").joinpath("prior.json").read_text())[
        "repositories"
    ].items():
        with open_history(Repository.find(clones / name.partition("/")[2])) as history:
            (tip,) = history.read([source["commit"]])
            history.analyse()
            samples.append(Sample.of(facts := Facts(history), own_labels(facts, tip)))
    priors = {}
    for row, (names, _) in ROWS.items():
        reduced = [without(sample, names) for sample in samples]
        line_model = pooled_line_model(reduced)
        priors[row] = (
            line_model,
            pooled_classifier("default", reduced, [s.measures(line_model) for s in reduced])[0],
        )
    return priors


def embed_commits(history, trees, commits, first_test):
    """The mean embedding of a commit's functions, before and after; the encoder sees no tested commit."""
    encoders = train_encoders(history, trees, commits[:first_test], 0)
    language = max(encoders, key=lambda name: len(trees.corpora[name]))
    vectors = np.pad(encoders[language].embed(trees.corpora[language]), ((0, 1), (0, 0)))
    pairs = [
        [c[3:] for c in trees.changes[commit] if c.language == language] or [(-1, -1)] for commit in commits
    ]
    means = np.array([vectors[np.array(sides)].mean(axis=0).ravel() for sides in pairs])
    return PCA(COMPONENTS, whiten=True, random_state=0).fit(means[:first_test]).transform(means).astype(float)


def graph_surprise(trees, commits, first_test):
    """For control flow and dependence: the mean and peak bits of a commit's functions, and how they rose."""
    language = max(trees.corpora, key=lambda name: len(trees.corpora[name]))
    sides = [
        np.array([c[3:] for c in trees.changes[commit] if c.language == language] or [(-1, -1)])
        for commit in commits
    ]
    columns = []
    for view in ("cfg", "pdg"):
        network, _ = network_of(trees.corpora[language], view)
        size, model = len(trees.corpora[language]) + 1, Neighbours(network)
        # Earlier functions are scored by the other half of them, so that none has seen itself.
        early, bits = (
            np.isin(network.document, np.concatenate(sides[:first_test])),
            np.zeros(len(network.label)),
        )
        for half in (network.document < np.median(network.document[early])) == [[True], [False]]:
            tested = network.is_code & (~early | half)
            bits[tested] += np.minimum(model.bits(network.is_code & early & ~half, tested)[0], 12) / (
                2 - early[tested]
            )
        total, nodes = (np.bincount(network.document, values, size) for values in (bits, network.is_code))
        peak = np.zeros(size)
        np.maximum.at(peak, network.document, bits)
        for pairs in sides:
            (before, after), peaks = total[pairs].sum(0), peak[pairs].max(0)
            means = np.array([before, after]) / np.maximum(nodes[pairs].sum(0), 1)
            columns.append(
                [means[1], means[1] - means[0], peaks[1], peaks[1] - peaks[0], np.arcsinh(after - before)]
            )
    x = np.hstack(np.split(np.array(columns), 2))
    return (x - x[:first_test].mean(0)) / x[:first_test].std(0)


def correction(x, scores, is_buggy):
    """Ridge logistic regression on what the scores leave unexplained."""

    def loss(weights):
        total = scores + x @ weights
        value = PULL * weights @ weights / 2 - log_expit(np.where(is_buggy, total, -total)).sum()
        return value, x.T @ (expit(total) - is_buggy) + PULL * weights

    return minimize(loss, np.zeros(x.shape[1]), jac=True).x


def measure(path, priors, commit_rows, line_rows):
    """The tested commits' labels, each row's scores for them, and each row's line figure for each commit."""
    with open_history(Repository.find(path)) as history:
        truth, _ = label_files.attach_commit_labels(history, commit_rows)
        buggy_lines, _ = label_files.attach_line_labels(history, line_rows)
        history.analyse()
        (facts := Facts(history)).measure(truth.commits)
        truth = truth.where((facts.changes(truth.commits)["touches_product"] > 0).tolist())
        folds = list(TimeSeriesSplit(5, test_size=len(truth.commits) // 10).split(truth.commits))
        tested, trees = np.concatenate([test for _, test in folds]), FunctionTrees.of(history, truth.commits)
        extras = {
            "embeddings": embed_commits(history, trees, truth.commits, tested[0]),
            "graphs": graph_surprise(trees, truth.commits, tested[0]),
        }
        whole, scores, lines = Sample.of(facts, truth), [], []
        for row, (names, added) in ROWS.items():
            (line_model, prior), sample = priors[row], without(whole, names)
            measures, found = sample.measures(line_model), []
            for train, test in folds:
                known = truth.where(np.isin(np.arange(len(measures)), train).tolist())
                score = prior.following(change_examples(measures[train], known)).score(measures)
                if added:
                    x = np.hstack([extras[name] for name in added])
                    score += x @ correction(x[train], score[train], known.is_buggy)
                found.append(np.where(measures["changes_code"] > 0, score, -99)[test])
            scores.append(np.concatenate(found))
            ranked = []
            for index in np.flatnonzero([commit in buggy_lines for commit in truth.commits]):
                own, random = sample.lines[sample.owner == index], np.random.default_rng(index)
                ranked.append(
                    rank_lines(
                        history, truth.commits[index], own, line_model.shares(own), buggy_lines, random
                    )
                )
            lines.append([rows["model"]["recall_at_20_percent"] for rows in ranked if rows])
        return truth.is_buggy[tested], np.array(scores), np.array(lines)


def figures(results, random=None):
    """For each row: AUC and average precision, over repositories, and the line figure, over commits."""

    def drawn(items):
        return items if random is None else random.choice(items, len(items))

    each = []
    for is_buggy, scores, _ in results:
        chosen = np.concatenate([drawn(np.flatnonzero(is_buggy == label)) for label in (False, True)])
        each.append(
            [
                [how(is_buggy[chosen], row[chosen]) for how in (roc_auc_score, average_precision_score)]
                for row in scores
            ]
        )
    lines = np.concatenate([found for *_, found in results], axis=1)
    return np.column_stack([np.mean(each, axis=0), lines[:, drawn(np.arange(lines.shape[1]))].mean(axis=1)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("clones", "labels", "line_labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("names", nargs="+")
    options = parser.parse_args()
    rows = label_files.read_commit_labels(options.labels), label_files.read_line_labels(options.line_labels)
    priors, random = fit_priors(options.clones), np.random.default_rng(0)
    results = [measure(options.clones / name, priors, *rows) for name in options.names]
    found, draws = figures(results), np.array([figures(results, random) for _ in range(DRAWS)])
    low, high = np.percentile(draws - draws[:, :1], [2.5, 97.5], axis=0)
    print(
        "| Model | AUC | Average precision | Buggy lines in the top 20%, "
        f"{sum(r[2].shape[1] for r in results)} commits |"
    )
    print(f"| {next(iter(ROWS))} | {' | '.join(f'{value:.3f}' for value in found[0])} |")
    for row, *columns in list(zip(ROWS, found - found[0], low, high, strict=True))[1:]:
        cells = [
            f"{gain:+.3f} ({least:+.3f} to {most:+.3f})" for gain, least, most in zip(*columns, strict=True)
        ]
        print("|", " | ".join([row, *cells]), "|")


if __name__ == "__main__":
    main()
