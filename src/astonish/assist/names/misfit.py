"""From evidence to odds: a small network, fitted once on names swapped in other projects."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np

from astonish.assist.names.descriptions import Descriptions
from astonish.assist.names.evidence import Evidence
from astonish.assist.names.functions import Functions
from astonish.assist.names.swaps import swapped
from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus

_SWAPPED = 0.15  # the share of names that each draw makes wrong
_EXAMPLES_EACH, _MOST_DRAWS = 6000, 20  # for one project
_HIDDEN = 16


def misfit(features: Array) -> Array:
    """The log of how much likelier this evidence is under a wrong name than under a right one."""
    hidden, output = _weights()
    # einsum gives the same bits however many threads the linear algebra library has.
    states = np.maximum(np.einsum("ij,kj->ik", features, hidden[:, 1:]) + hidden[:, 0], 0)
    odds: Array = np.einsum("ik,k->i", states, output[1:]) + output[0]
    return odds


def fit_misfit(projects: Iterable[Corpus]) -> dict[str, list[object]]:
    """Fit the network, and return the content of misfit.json. Each row of weights begins with its bias."""
    from sklearn.neural_network import MLPClassifier

    features, labels, random = [], [], np.random.default_rng(0)
    for project in projects:
        described = Descriptions.of(Functions.of(project))
        names = [function.name for function in described.functions.listed]
        if not names:
            continue
        for _ in range(min(_EXAMPLES_EACH // len(names) + 1, _MOST_DRAWS)):
            changed = swapped(names, _SWAPPED, random)
            features.append(Evidence(described, changed).features(np.arange(len(names)), changed))
            labels.append(np.array(changed) != names)
    x, y = np.concatenate(features), np.concatenate(labels)
    centre, scale = x.mean(axis=0), x.std(axis=0)
    network = MLPClassifier(
        (_HIDDEN,), alpha=0.02, batch_size=512, learning_rate_init=0.002, tol=5e-4, random_state=0
    )
    network.fit((x - centre) / scale, y)
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    hidden = np.column_stack([first_bias - (centre / scale) @ first, first.T / scale])
    output = np.append(second_bias - np.log(y.mean() / (1 - y.mean())), second)
    return {"hidden": hidden.round(4).tolist(), "output": output.round(4).tolist()}


@cache
def _weights() -> tuple[Array, Array]:
    stored = json.loads(files(__package__).joinpath("misfit.json").read_bytes())
    return np.array(stored["hidden"]), np.array(stored["output"])
