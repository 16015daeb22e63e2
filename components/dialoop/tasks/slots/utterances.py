"""The delexicalised rendering of a turn's acts, which is what the encoder embeds.

A turn's key is the set of kinds of act in it. The rendering names no value, slot or domain: turns that do the same
thing get the same embedding whatever their topic, and there are few enough for a table to hold them all.
"""

import numpy as np

from dialoop.core.protocols import Floats

OPENS, CONSTRAINS, CORRECTS, SHRUGS, ASKS, DETAILS, ACCEPTS, REJECTS, LEAVES = (1 << bit for bit in range(9))
_USER = (
    "I need help with something.",
    "It should be like this.",
    "No, change that.",
    "I do not mind.",
    "Can you tell me this about it?",
    "Please book it with these details.",
    "I accept that.",
    "That is not enough.",
    "Thank you, goodbye.",
)
FAILS, OFFERS, ANSWERS, CONCEDES, BOOKS = (1 << bit for bit in range(5))
CONFIRMS, ASKS_CONSTRAINT, ASKS_DETAIL, INVITES, CLOSES = (1 << bit for bit in range(5, 10))
_AGENT = (
    "Sorry, nothing matches.",
    "I recommend this one.",
    "Here is that information.",
    "I can offer you compensation.",
    "It is booked.",
    "Is this correct?",
    "What are you looking for?",
    "For when, and for whom?",
    "Can I help with anything else?",
    "Goodbye.",
)
FIRST_AGENT_KEY = 1 << len(_USER)
WIDTH = 12  # of an utterance's embedding, once projected
EMBEDDINGS = "embeddings.npy"  # the table's name, in an artifact and in a bundle


def renderings() -> list[str]:
    """The text of every key: the user's, then the agent's."""
    return [
        " ".join(sentence for bit, sentence in enumerate(sentences) if key >> bit & 1)
        for sentences in (_USER, _AGENT)
        for key in range(1 << len(sentences))
    ]


def project(vectors: Floats) -> Floats:
    """Reduce the embeddings of `renderings()` to WIDTH, along the directions in which short turns differ most."""
    tables = []
    for part in np.split(vectors, [FIRST_AGENT_KEY]):
        common = part[np.bitwise_count(np.arange(len(part))) <= 2]
        centre = common.mean(0)
        axes = np.linalg.svd(common - centre, full_matrices=False)[2][:WIDTH]
        axes *= np.sign(axes[np.arange(WIDTH), np.abs(axes).argmax(1)])[:, None]  # the sign of an axis is arbitrary
        tables.append((part - centre) @ axes.T / np.linalg.norm((common - centre) @ axes.T, axis=1).mean())
    return np.concatenate(tables).astype(np.float32)
