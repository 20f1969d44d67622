"""Many labelled graphs, as one set of arrays."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.vocabulary import Vocabulary

VIEWS = ("cfg", "dfg", "pdg", "calls")
TOP_LEVEL = "<top level>"


class Kind(IntEnum):
    """What an edge stands for."""

    NEXT = 0
    TRUE = 1
    FALSE = 2
    CASE = 3
    EXCEPTION = 4
    DATA = 5  # from a variable's definition to a use
    VALUE = 6  # from a part of an expression that is a node of its own
    CONTROL = 7
    CALL = 8
    POSSIBLE = 9  # one of a few functions with the name that is called
    UNRESOLVED = 10


def distinct(edges: Array) -> Array:
    """In order, the first row with each source, target and kind."""
    source, target, kind = edges[:, :3].T.astype(np.int64)
    found: Array = edges[np.unique((source << 29 | target) << 4 | kind, return_index=True)[1]]
    return found


@dataclass(frozen=True)
class Network:
    labels: Vocabulary
    label: Array
    document: Array  # of each node
    is_code: Array  # False for entries, exits and functions outside the project
    edges: Array  # rows of source, target and kind

    def shuffled(self, group: Array, seed: int) -> "Network":
        """The same shapes, with the labels dealt out anew within each group of documents."""
        label, nodes = self.label.copy(), np.flatnonzero(self.is_code)
        group, draws = group[self.document[nodes]], np.random.default_rng(seed).random(len(nodes))
        label[nodes[np.argsort(group, kind="stable")]] = label[nodes[np.lexsort((draws, group))]]
        return replace(self, label=label)

    def links(self) -> Array:
        """The distinct edges that join two nodes."""
        return distinct(self.edges[self.edges[:, 0] != self.edges[:, 1]])

    @classmethod
    def join(cls, parts: list["Network"]) -> "Network":
        """Join networks whose documents are numbered alike already."""
        labels, numbers = Vocabulary.merge([part.labels for part in parts])
        starts = np.cumsum([0, *(len(part.label) for part in parts[:-1])])
        return cls(
            labels,
            np.concatenate([number[part.label] for part, number in zip(parts, numbers, strict=True)]),
            np.concatenate([part.document for part in parts]),
            np.concatenate([part.is_code for part in parts]),
            np.concatenate(
                [part.edges + np.array([at, at, 0]) for part, at in zip(parts, starts, strict=True)]
            ),
        )
