"""Name clusters of turns after the words that set them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import polars as pl

from dialoop.tasks.logs.codebook import tokens
from dialoop.text.redaction.vocabulary import HAN

_SAMPLE = 20_000
_WORDS = 4


def name_clusters(
    turns: pl.DataFrame, clusters: Iterable[int], noun: str, recurrence: int, taken: Collection[str] = ()
) -> list[str]:
    """A distinct name for each cluster: a phrase of its own that `recurrence` conversations have, so nobody's secret.

    `turns` has conversation_id, text and cluster.
    """
    sample = turns.gather_every(max(1, len(turns) // _SAMPLE)).select("conversation_id", "text", "cluster")
    phrases: dict[int, dict[tuple[str, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
    inside: dict[int, Counter[str]] = defaultdict(Counter)
    for conversation, text, cluster in sample.iter_rows():
        inside[cluster].update(set(_words(text)))
        for clause in re.split(r"[.,;!?\u3002\uff0c\uff01\uff1f]+", text):
            words = _words(clause)
            for size in range(1, _WORDS + 1):
                for start in range(len(words) - size + 1):
                    phrases[cluster][tuple(words[start : start + size])].add(conversation)
    overall = sum(inside.values(), Counter[str]())
    names: list[str] = []
    for cluster in clusters:
        telling = {word: times**0.5 * times / overall[word] for word, times in inside[cluster].items()}
        scores = {
            phrase: (len(holders) if len(phrase) > 1 else 1) ** 0.25 * sum(telling.get(word, 0) for word in set(phrase))
            for phrase, holders in phrases[cluster].items()
            if len(holders) >= recurrence
        }
        best = (_join(phrase) for phrase in sorted(scores, key=lambda phrase: (-scores[phrase], phrase)))
        options = (*best, *(f"{noun} {number}" for number in range(1, len(names) + len(taken) + 2)))
        names.append(next(name for name in options if name not in names and name not in taken))
    return names


def _words(text: str) -> list[str]:
    return [token.strip("[]") for token in tokens(re.sub(r"(?<=\w) ?'", "", text)) if token.strip("[]").isalpha()]


def _join(phrase: tuple[str, ...]) -> str:
    return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", " ".join(phrase))
