"""Scores of understanding against a corpus's labels."""

from collections.abc import Hashable, Sequence, Set


def f1(found: Sequence[Set[Hashable]], wanted: Sequence[Set[Hashable]]) -> float:
    """Micro-averaged over turns."""
    right = sum(len(one & other) for one, other in zip(found, wanted, strict=True))
    return 2 * right / max(sum(map(len, found)) + sum(map(len, wanted)), 1)
