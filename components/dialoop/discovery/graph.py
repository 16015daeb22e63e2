"""The dialogue graph: quantised states as nodes, and transitions weighted by curiosity as edges."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min

from dialoop.core.protocols import Flags, Floats, Ints

_FADE = 0.5  # of its weight an older round keeps
_LIGHTEST_EDGE = 0.005  # an edge is pruned below this share of both its source's and its target's flow
_SAMPLE = 20_000  # states that new nodes are fitted on


@dataclass(frozen=True)
class DialogueGraph:
    centres: Floats  # [nodes, phase_features]
    visits: Floats  # [nodes], weighted by curiosity as the edges are
    depth: Floats  # [nodes]: how far through its dialogue a state of the node lies, from 0 to 1
    weights: Floats  # [nodes, nodes], from row to column
    reach: Floats  # [1]: a state further than this from every node is new

    def locate(self, states: Floats) -> Ints:
        nodes: Ints = pairwise_distances_argmin_min(states, self.centres)[0]
        return nodes

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**load_file(folder / "graph.safetensors"))

    def write(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in asdict(self).items()}
        save_file(arrays, folder / "graph.safetensors")


def grow(
    graph: DialogueGraph | None, states: Floats, last: Flags, weight: Floats, most_nodes: int, seed: int
) -> DialogueGraph:
    """Add dialogues to the graph, and prune it. A row's `weight` is 1 + lambda * its dialogue's curiosity."""
    rng = np.random.default_rng(seed)
    if graph is None:
        centres = _quantise(states, most_nodes, rng)
    else:
        strange = states[pairwise_distances_argmin_min(states, graph.centres)[1] > graph.reach[0]]
        centres = np.concatenate([graph.centres, _quantise(strange, most_nodes // 4, rng)])
    node, distance = pairwise_distances_argmin_min(states, centres)
    size, moves = len(centres), np.flatnonzero(~last)
    visits, depth = (np.bincount(node, each, size).astype(float) for each in (weight, weight * _depth(last)))
    weights = np.zeros((size, size))
    np.add.at(weights, (node[moves], node[moves + 1]), weight[moves])
    if graph is not None:
        old = len(graph.centres)
        visits[:old] += _FADE * graph.visits
        depth[:old] += _FADE * graph.visits * graph.depth
        weights[:old, :old] += _FADE * graph.weights
    kept = np.sort(np.argsort(-visits, kind="stable")[: min(most_nodes, np.count_nonzero(visits))])
    weights = weights[np.ix_(kept, kept)]
    weights[weights < _LIGHTEST_EDGE * np.minimum(weights.sum(1, keepdims=True), weights.sum(0, keepdims=True))] = 0
    reach = graph.reach if graph else np.array([max(np.quantile(distance, 0.95), 1e-2)])
    arrays = (centres[kept], visits[kept], depth[kept] / visits[kept], weights, reach)
    return DialogueGraph(*(array.astype(np.float32) for array in arrays))


def _quantise(states: Floats, most: int, rng: np.random.Generator) -> Floats:
    sample = states[rng.permutation(len(states))[:_SAMPLE]]
    distinct, counts = np.unique(sample.round(3), axis=0, return_counts=True)
    most = min(most, max(len(states) // 10, 8))  # a node must recur to be of use
    if len(distinct) <= most:
        return distinct
    means = KMeans(most, n_init=1, max_iter=20, random_state=rng.integers(2**31)).fit(distinct, sample_weight=counts)
    centres: Floats = means.cluster_centers_
    return centres


def _depth(last: Flags) -> Floats:
    lengths = np.diff(np.flatnonzero(last), prepend=-1)
    place = np.arange(len(last)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    depth: Floats = place / np.repeat(lengths, lengths)
    return depth
