"""Cluster agents' turns into actions and customers' turns into intents."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.core.settings.logs import ActionSettings
from dialoop.discovery.speech_acts import Turns, fit_lenses, principal_axes
from dialoop.tasks.logs.codebook import CONTENT_SIZE, Codebook, Lens, Side, unit

_COUNTS = range(16, 29, 2)  # more clusters than needed is the safe side: a user can merge them, but not split them
_PROTOTYPES = 160
_LANDMARKS = 256
_SAMPLE = 3000
_NOVEL_SHARE = 0.002


def mine(turns: Turns, settings: ActionSettings, seed: int) -> Codebook:
    """`turns` must hold both sides. An action is free of topic; an intent is not, as it is part of the bot's state."""
    agent, user = fit_lenses(turns, seed)
    return Codebook(
        _fit_side(turns, turns.agent, agent, settings.count, 0.0, seed),
        _fit_side(turns, ~turns.agent, user, settings.intents, 0.7, seed),
    )


def _fit_side(turns: Turns, side: Flags, lens: Lens, count: int | None, content_weight: float, seed: int) -> Side:
    bags, vectors = turns.of(side)
    content_axes = principal_axes(vectors, CONTENT_SIZE)
    _, first, repeats = np.unique(vectors @ np.cos(np.arange(vectors.shape[1])), return_index=True, return_counts=True)
    bags, vectors = [bags[row] for row in first], vectors[first]
    points = np.hstack([lens.acts(bags, vectors), content_weight * (vectors - lens.mean) @ content_axes])
    prototypes, nearest = _centres(points, repeats, max(_PROTOTYPES, 4 * (count or 0)), seed)
    sizes = np.bincount(nearest, repeats).astype(np.float32)
    groups = _group(prototypes, sizes, count, seed)
    landmarks, familiar = _territory(vectors, lens.mean, seed)
    return Side(
        lens, content_axes, prototypes, np.float32([content_weight]), groups, sizes, landmarks, np.float32([familiar])
    )


def _centres(points: Floats, weights: Ints | None, most: int, seed: int) -> tuple[Floats, Ints]:
    """Weighted k-means, with no empty cluster."""
    size = min(most, len(np.unique(points.round(3), axis=0)))
    fitted = KMeans(size, n_init=1, max_iter=30, random_state=seed).fit(points, sample_weight=weights)
    used, nearest = np.unique(fitted.labels_, return_inverse=True)
    return fitted.cluster_centers_[used].astype(np.float32), nearest


def _group(prototypes: Floats, sizes: Floats, count: int | None, seed: int) -> Ints:
    """Join prototypes into clusters, numbered from the largest. The count with the best silhouette is chosen."""
    if len(prototypes) <= (count or _COUNTS[0]):
        groups = np.arange(len(prototypes))
    else:
        # The square root keeps a rare action from being lost beside a common one.
        copies = np.repeat(np.arange(len(sizes)), np.ceil(np.sqrt(sizes) / np.sqrt(sizes).sum() * 1000).astype(int))
        counts = [count] if count else [size for size in _COUNTS if size < len(prototypes)]
        cuts = cut_tree(linkage(prototypes[copies], "ward"), counts).T
        best = max(cuts, key=lambda cut: silhouette_score(prototypes[copies], cut))
        groups = best[np.searchsorted(copies, np.arange(len(sizes)))]
    ranks: Ints = np.argsort(np.argsort(-np.bincount(groups, sizes), kind="stable"))[groups]
    return ranks


def _territory(vectors: Floats, mean: Floats, seed: int) -> tuple[Floats, float]:
    """Landmarks, and how near to one a text must be.

    Nearly all texts of the logs pass. So does any text that is well nearer to a landmark than two texts of the logs are
    to each other, which spares new wordings where the logs have few.
    """
    sample = np.random.default_rng(seed).permutation(len(vectors))[:_SAMPLE]
    landmarks = unit(_centres(vectors[sample], None, _LANDMARKS, seed)[0])
    typical = float(mean @ mean)
    seen = float(np.quantile((vectors @ landmarks.T).max(1), _NOVEL_SHARE))
    return landmarks, min(seen - 0.01, typical + 0.2 * (1 - typical))
