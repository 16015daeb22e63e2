"""Learn to see what a turn does in a conversation, and not what the conversation is about.

A topic is what the turns of one conversation share, so no word list is needed to find it: words that recur within
conversations are weighed down, and so are the directions of the embedding along which a conversation's turns agree.
Of what remains, the directions that tell most about the turns before and after are stretched.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.tasks.logs.codebook import PHASE_SIZE, Lens, gram_matrix, unit

_VIEW_SIZE = 48
_ACT_SIZE = 48
_MOST_GRAMS = 8000
_TOPIC_SHRINK = 3.0  # a direction is gone once conversations explain a third of its variance
_BEFORE, _AFTER, _END = 1.8, 2.6, 1.3  # weights of the turn before, the turn after, and being the last
_ROUNDS = 2
_RIDGE = 0.003


@dataclass(frozen=True)
class Turns:
    """Whole conversations, in order."""

    bags: Sequence[set[int]]  # each turn's grams
    vectors: Floats  # [turns, embedding]
    conversation: Ints  # [turns], numbered from 0
    agent: Flags  # [turns]

    def of(self, side: Flags) -> tuple[list[set[int]], Floats]:
        return [self.bags[row] for row in np.flatnonzero(side).tolist()], self.vectors[side]


def fit_lenses(turns: Turns, seed: int) -> tuple[Lens, Lens]:
    """The agents' lens and the customers'."""
    sides = (turns.agent, ~turns.agent)
    members = sparse.csr_array(
        (np.ones(len(turns.agent), np.float32), (turns.conversation, np.arange(len(turns.agent))))
    )
    untopical, word_weights = _untopical_axes(turns, members), _word_weights(turns, members)
    lenses = [_fit_views(*turns.of(side), untopical, word_weights, seed) for side in sides]
    views = [lens.views(*turns.of(side)) for lens, side in zip(lenses, sides, strict=True)]
    views = [view - view.mean(0) for view in views]
    axes = [principal_axes(view, _ACT_SIZE) for view in views]
    phases = np.zeros((len(turns.agent), PHASE_SIZE), np.float32)
    ends = np.append(np.diff(turns.conversation) != 0, True)[:, None]
    for _ in range(_ROUNDS):  # each round describes the neighbouring turns better
        for side, view, own in zip(sides, views, axes, strict=True):
            phases[side] = unit(view @ own[:, :PHASE_SIZE])
        before, after = np.roll(phases * ~ends, 1, 0), np.roll(phases, -1, 0) * ~ends
        context = np.hstack([_BEFORE * before, _AFTER * after, _END * ends])
        axes = [_stretch(view, context[side]) for side, view in zip(sides, views, strict=True)]
    agent, user = (replace(lens, joint_axes=own) for lens, own in zip(lenses, axes, strict=True))
    return agent, user


def principal_axes(rows: Floats, size: int) -> Floats:
    """[columns, size]. Axes along which nothing varies are zero."""
    centred = (rows - rows.mean(0)).astype(np.float32)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(rows))
    axes = (axes * (variances > 1e-7))[:, ::-1][:, :size]
    return np.pad(axes, ((0, 0), (0, size - axes.shape[1]))).astype(np.float32)


def _untopical_axes(turns: Turns, members: sparse.csr_array) -> Floats:
    """[embedding, embedding]: shrinks each direction by the share of its variance that lies between conversations."""
    centred = turns.vectors.copy()
    for side in (turns.agent, ~turns.agent):
        centred[side] -= centred[side].mean(0)
    others = (members @ centred)[turns.conversation] - centred
    others /= (members.sum(1)[turns.conversation, None] - 1).clip(min=1)
    shared = centred.T @ others
    between, axes = np.linalg.eigh((shared + shared.T) / 2)
    total = np.einsum("ij,ij->j", axes, centred.T @ centred @ axes).clip(min=1e-6)
    shrunk: Floats = axes * (1 - _TOPIC_SHRINK * between / total).clip(0, 1)
    return shrunk


def _word_weights(turns: Turns, members: sparse.csr_array) -> dict[int, float]:
    """For each word, how often two turns of a conversation would both hold it by chance, over how often they do."""
    words = np.unique([gram for gram in set().union(*turns.bags) if gram >> 31 == gram % (1 << 31)] or [0])
    counts, lengths = members @ gram_matrix(turns.bags, words), members.sum(1)
    by_chance = (lengths * (lengths - 1)).sum() * (counts.sum(0) / lengths.sum()) ** 2
    found = (counts * counts).sum(0) - counts.sum(0)
    return dict(zip((words >> 31).tolist(), ((by_chance + 0.1) / (found + 0.1)).clip(max=1).tolist(), strict=True))


def _fit_views(
    bags: list[set[int]], vectors: Floats, untopical: Floats, word_weights: dict[int, float], seed: int
) -> Lens:
    common = Counter(chain.from_iterable(map(sorted, bags))).most_common(_MOST_GRAMS)
    known = np.sort([gram for gram, count in common if count >= min(5, len(bags) // 100)] or [0])
    present = gram_matrix(bags, known)
    neutrality = [min(word_weights.get(word, 1.0) for word in divmod(gram, 1 << 31)) for gram in known.tolist()]
    weights = (neutrality * (1 - np.log(present.mean(0).clip(min=1e-9)))).astype(np.float32)
    weighted = normalize(sparse.csr_array(present * weights))
    span = randomized_svd(weighted, min(_VIEW_SIZE + 16, *weighted.shape), random_state=seed)[2].T
    gram_axes = span @ principal_axes(weighted @ span, _VIEW_SIZE)
    axes = untopical @ principal_axes(vectors @ untopical, _VIEW_SIZE)
    nothing = np.zeros(0, np.float32)
    lens = Lens(known, weights, gram_axes, (weighted @ gram_axes).mean(0), vectors.mean(0), axes, nothing, nothing)
    return replace(lens, joint_mean=lens.views(bags, vectors).mean(0))


def _stretch(views: Floats, context: Floats) -> Floats:
    """[views, act]: the principal axes of the views beside what they predict of the context."""
    identity = np.eye(views.shape[1], dtype=np.float32)
    predict = np.linalg.solve(views.T @ views / len(views) + _RIDGE * identity, views.T @ context / len(views))
    widen = np.hstack([identity, predict]).astype(np.float32)
    return widen @ principal_axes(views @ widen, _ACT_SIZE)
