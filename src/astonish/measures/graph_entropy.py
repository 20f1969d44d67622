"""The held-out entropy of a node's label, given its neighbours."""

from dataclasses import dataclass

import numpy as np

from astonish.core.errors import AstonishError
from astonish.corpus.folds import Folds
from astonish.graphs.network import Network
from astonish.models.neighbours import Neighbours


@dataclass(frozen=True)
class GraphEntropy:
    """A node counts as a token."""

    language: str
    view: str
    model: str
    bits_per_token: float
    tokens: int
    folds: list[float]
    std: float | None
    unigram_bits_per_token: float  # given no neighbours
    shuffled_bits_per_token: (
        float  # the control: the same graphs, with their labels dealt out anew in each fold
    )
    unknown: str


def graph_entropy(folds: Folds, view: str, network: Network, unknown: str, seed: int) -> GraphEntropy:
    fold_of = folds.fold_of[network.document]
    splits = [
        (network.is_code & (fold_of != fold), network.is_code & (fold_of == fold))
        for fold in folds.usable(None)
    ]
    splits = [split for split in splits if all(part.any() for part in split)]
    if not splits:
        raise AstonishError("too few files have functions to hold any out")
    real, control = (
        np.array([np.sum(model.bits(*split, unknown == "spell"), axis=1) for split in splits])
        for model in map(Neighbours, (network, network.shuffled(folds.fold_of, seed)))
    )
    nodes = np.array([is_tested.sum() for _, is_tested in splits])
    each = real[:, 0] / nodes
    bits, alone, shuffled = np.round(
        np.array([*real.sum(axis=0), control[:, 0].sum()]) / nodes.sum(), 6
    ).tolist()
    std = round(float(each.std(ddof=1)), 6) if len(each) > 1 else None
    return GraphEntropy(
        language=folds.corpus.language,
        view=view,
        model="neighbours",
        bits_per_token=bits,
        tokens=int(nodes.sum()),
        folds=each.round(6).tolist(),
        std=std,
        unigram_bits_per_token=alone,
        shuffled_bits_per_token=shuffled,
        unknown=unknown,
    )
