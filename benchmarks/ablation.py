"""What more features would add: python benchmarks/ablation.py CLONES LABELS LINE_LABELS NAME...

CLONES holds the named repositories and those behind the prior. For commits, each row adds its features to the
model that is fitted to each fold. For lines, the prior's line model is fitted anew with each row's features.
Intervals are 95%, from drawing the tested commits again, 1,000 times.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.decomposition import PCA
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit

from astonish.graphs.views import network_of
from astonish.history.function_trees import FunctionTrees
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.models.neighbours import Neighbours
from astonish.risk.evaluation import label_files
from astonish.risk.evaluation.lines import rank_lines
from astonish.risk.labels import Labeller
from astonish.risk.models.features import OF_A_LINE, OF_A_LINE_ALONE
from astonish.risk.models.paper.embedding import train_encoders
from astonish.risk.models.prior import shipped
from astonish.risk.models.prior_fitting import Sample, pooled_line_model
from astonish.risk.models.regression import DEFAULT, Regression, change_examples
from astonish.risk.project import Project

OF_LINES = {
    "tokens": ["capped_bits"],
    "trees": ["tree_bits"],
    "past": ["function_fixes", "file_heat"],
}
ROWS = {
    "The change alone": (),
    "With token naturalness": ("tokens",),
    "With tree naturalness": ("trees",),
    "With the recent past": ("past",),
    "With those three": ("tokens", "trees", "past"),
    "With embeddings": ("embeddings",),
    "With graph naturalness": ("graphs",),
}
COMPONENTS, PENALTY, DRAWS = 16, 100.0, 1000


def fit_line_models(clones):
    samples = []
    for name, source in shipped()["repositories"].items():
        with open_history(Repository.find(clones / name.partition("/")[2])) as history:
            labelled = Labeller(history).known_at(history.commits[source["commit"]])
            samples.append(Sample.of(labelled, Project(history)))
    models = {}
    for row, added in ROWS.items():
        names = [name for part in added for name in OF_LINES.get(part, ())]
        models[row] = pooled_line_model(
            (*OF_A_LINE_ALONE, *(f for f in OF_A_LINE if f.name in names)), samples
        )
    return models


def of_lines(lines, names, first_test):
    """The mean and the peak of some measurements over each commit's lines in the product."""
    each = [
        np.log1p([own[name] for name in names]) if len(own) else np.zeros((len(names), 1)) for own in lines
    ]
    x = np.array([[*values.mean(axis=1), *values.max(axis=1)] for values in each], float)
    return (x - x[:first_test].mean(0)) / np.maximum(x[:first_test].std(0), 1e-9)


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
        value = PENALTY * weights @ weights / 2 - log_expit(np.where(is_buggy, total, -total)).sum()
        return value, x.T @ (expit(total) - is_buggy) + PENALTY * weights

    return minimize(loss, np.zeros(x.shape[1]), jac=True).x


def measure(path, line_models, commit_rows, line_rows):
    """The tested commits' labels, each row's scores for them, and each row's line figure for each commit."""
    with open_history(Repository.find(path)) as history:
        truth, _ = label_files.attach_commit_labels(history, commit_rows)
        buggy_lines, _ = label_files.attach_line_labels(history, line_rows)
        truth, project = truth.where([bool(c.product_files) for c in truth.changes]), Project(history)
        changes = truth.changes
        folds = list(TimeSeriesSplit(5, test_size=len(changes) // 10).split(changes))
        tested, trees = np.concatenate([test for _, test in folds]), FunctionTrees.of(history, changes)
        written = {change: project.lines(change).facts for change in project.prepare(changes)}
        lines = [written[change].compress(written[change]["is_product"]) for change in changes]
        extras = {part: of_lines(lines, names, tested[0]) for part, names in OF_LINES.items()}
        extras["embeddings"] = embed_commits(history, trees, changes, tested[0])
        extras["graphs"] = graph_surprise(trees, changes, tested[0])
        examples, prior = (
            change_examples(DEFAULT, truth, project),
            Regression.from_prior(DEFAULT, True).change,
        )
        scores = {row: [] for row in ROWS}
        for train, test in folds:
            known = truth.where(np.isin(np.arange(len(changes)), train).tolist())
            fitted = prior.fitted_to_project(change_examples(DEFAULT, known, project), are_final=True)
            plain = fitted.score(examples.facts) + examples.shift
            for row, added in ROWS.items():
                score = plain
                if added:
                    x = np.hstack([extras[name] for name in added])
                    score = plain + x @ correction(x[train], plain[train], known.is_buggy)
                scores[row] += np.where(examples.facts["changes_code"], score, -99)[test].tolist()
        found = [
            [
                rows["model"]["recall_at_20_percent"]
                for index, (change, own) in enumerate(zip(changes, lines, strict=True))
                if (rows := ranked(change, own, model, buggy_lines.get(change, ()), index))
            ]
            for model in line_models.values()
        ]
        return truth.is_buggy[tested], np.array(list(scores.values())), np.array(found)


def ranked(change, lines, model, buggy, seed):
    places = [(change.files[file].path, row) for file, row in lines[["file", "row"]].tolist()]
    shares = dict(zip(places, model.shares(lines), strict=True))
    return rank_lines(change, shares, buggy, np.random.default_rng(seed))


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
    line_models, random = fit_line_models(options.clones), np.random.default_rng(0)
    results = [measure(options.clones / name, line_models, *rows) for name in options.names]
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
