"""Cluster agents' turns into actions and customers' turns into intents."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import xlogy
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.core.settings.logs import ActionSettings
from dialoop.discovery.speech_acts import Turns, fit_lenses, principal_axes
from dialoop.tasks.logs.codebook import CONTENT_SIZE, Codebook, Lens, Side, unit

_USUAL, _MOST = 20, 28  # clusters
_ALIKE = 0.85  # the cosine above which two clusters are one action
_PROTOTYPES = 160
_LANDMARKS = 256
_SAMPLE = 3000
_NOVEL_SHARE = 0.002


def mine(turns: Turns, settings: ActionSettings, seed: int) -> Codebook:
    """`turns` must hold both sides. An action is free of topic; an intent is not, as it is part of the bot's state."""
    agent, user = fit_lenses(turns, seed)
    actions, said = _fit_side(turns, turns.agent, agent, settings.count, 0.0, seed)
    intents, heard = _fit_side(turns, ~turns.agent, user, settings.intents, 0.7, seed)
    labels = np.empty(len(turns.agent), np.int64)  # 0 is left for the start and the end of a conversation
    labels[turns.agent], labels[~turns.agent] = 1 + actions.groups[said], 1 + _USUAL + intents.groups[heard]
    ends = np.append(np.diff(turns.conversation) != 0, True)
    context = np.stack([np.roll(labels * ~ends, 1), np.roll(labels, -1) * ~ends])
    return Codebook(
        actions if settings.count else _join_alike(_refine(actions, said, context[:, turns.agent])),
        intents if settings.intents else _refine(intents, heard, context[:, ~turns.agent]),
    )


def _fit_side(
    turns: Turns, side: Flags, lens: Lens, count: int | None, content_weight: float, seed: int
) -> tuple[Side, Ints]:
    """The side, and the prototype of each of its turns."""
    bags, vectors = turns.of(side)
    content_axes = principal_axes(vectors, CONTENT_SIZE)
    marks = np.einsum("ij,j->i", vectors, np.cos(np.arange(vectors.shape[1])))  # equal only for equal texts
    _, first, where, repeats = np.unique(marks, return_index=True, return_inverse=True, return_counts=True)
    bags, vectors = [bags[row] for row in first], vectors[first]
    points = np.hstack([lens.acts(bags, vectors), content_weight * (vectors - lens.mean) @ content_axes])
    prototypes, nearest = _centres(points, repeats, max(_PROTOTYPES, 4 * (count or 0)), seed)
    sizes = np.bincount(nearest, repeats).astype(np.float32)
    (groups,) = _cuts(prototypes, sizes, [count or _USUAL])
    landmarks, familiar = _territory(vectors, lens.mean, seed)
    weight, least = (np.array([value], np.float32) for value in (content_weight, familiar))
    return Side(lens, content_axes, prototypes, weight, groups, sizes, landmarks, least), nearest[where]


def _centres(points: Floats, weights: Ints | None, most: int, seed: int) -> tuple[Floats, Ints]:
    """Weighted k-means, with no empty cluster."""
    size = min(most, len(np.unique(points.round(3), axis=0)))
    fitted = KMeans(size, n_init=1, max_iter=30, random_state=seed).fit(points, sample_weight=weights)
    used, nearest = np.unique(fitted.labels_, return_inverse=True)
    return fitted.cluster_centers_[used].astype(np.float32), nearest


def _cuts(prototypes: Floats, sizes: Floats, counts: Iterable[int]) -> list[Ints]:
    """For each count, Ward's clusters of the prototypes, numbered from the largest."""
    # The square root keeps a rare action from being lost beside a common one.
    copies = np.repeat(np.arange(len(sizes)), np.ceil(np.sqrt(sizes) / np.sqrt(sizes).sum() * 1000).astype(int))
    tree, first = linkage(prototypes[copies], "ward"), np.searchsorted(copies, np.arange(len(sizes)))
    cuts = (fcluster(tree, min(count, len(sizes)), "maxclust")[first] - 1 for count in counts)
    return [_by_size(groups, sizes) for groups in cuts]


def _by_size(groups: Ints, sizes: Floats) -> Ints:
    return np.argsort(np.argsort(-np.bincount(groups, sizes), kind="stable"))[groups]


def _refine(side: Side, prototype: Ints, context: Ints) -> Side:
    """Split further while that tells more of the turns before and after, by Akaike's criterion.

    There are never fewer than the usual number: actions that get the same reply can still differ in their effect.
    """

    def merit(groups: Ints) -> float:
        tables = [contingency_matrix(groups[prototype], neighbours) for neighbours in context]
        return float(sum(xlogy(table, table / table.sum(1, keepdims=True)).sum() - table.size for table in tables))

    return replace(side, groups=max(_cuts(side.prototypes, side.sizes, range(_USUAL, _MOST + 1)), key=merit))


def _join_alike(side: Side) -> Side:
    """Logs with fewer actions than usual, such as a scripted bot's, would have one action's wordings told apart."""
    centres = (np.eye(side.groups.max() + 1, dtype=np.float32)[side.groups].T * side.sizes) @ side.prototypes
    if len(centres) <= 2:
        return side
    joined = fcluster(linkage(unit(centres), "complete"), np.sqrt(2 - 2 * _ALIKE), "distance") - 1
    return replace(side, groups=_by_size(joined[side.groups], side.sizes))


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
