"""Metastable sets by PCCA+ (Deuflhard and Weber 2005): the spectral baseline for skill discovery."""

import numpy as np
from deeptime.markov import pcca

from dialoop.core.protocols import Floats
from dialoop.discovery.graph import DialogueGraph

_JUMP = 1e-3  # of each node's flow goes anywhere, so that the chain is connected


def metastable_sets(graph: DialogueGraph, count: int) -> Floats:
    """Memberships, [nodes, skills].

    PCCA+ needs a reversible chain, and dialogues run one way. It is given the chain that takes each edge in either
    direction, in which the flow across any cut is the same.
    """
    weights = graph.weights.astype(np.float64)
    visits = graph.visits.astype(np.float64)
    flows = weights + weights.T + _JUMP * np.outer(visits, visits) / visits.sum()
    totals = flows.sum(1)
    model = pcca(flows / totals[:, None], min(count, len(flows)), stationary_distribution=totals / totals.sum())
    memberships: Floats = model.memberships.astype(np.float32)
    return memberships
