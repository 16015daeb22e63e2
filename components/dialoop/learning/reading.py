"""Trains a reader on lessons whose acts are not tied to words: the network finds out which words carry them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dialoop.core.dialogue import Act
from dialoop.core.protocols import Progress
from dialoop.learning.finetuning import Tuning, finetune, like_lengths
from dialoop.policies.network import ILLEGAL
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lessons import SAME, UNKNOWN, Lesson
from dialoop.tasks.slots.understanding.lexicon import Lexicon, Mention, Value, canonical, holding, key_of
from dialoop.tasks.slots.understanding.network import Inputs, ReaderNetwork, kind_of
from dialoop.tasks.slots.understanding.paraphrases import Prepared, sentences
from dialoop.tasks.slots.understanding.reader import STEP, Reader
from dialoop.text.tokens import TokenEncoder

_MOST_EXAMPLES = 3000
_FEW_VALUES, _LEAST_SEEN, _TOKENS, _RATE = 12, 3, 768, 3e-3


class _Target(NamedTuple):
    pointing: list[set[tuple[str, ...]]]  # for each mention, the labels that are right; () is "no act"
    fixed: set[Act]
    parts: Sequence[tuple[int, str]]  # where each domain's words begin; empty where that is not known


def train_reader(
    lessons: Sequence[Lesson],
    lacking: Sequence[Value],
    ontology: Ontology,
    encoder: TokenEncoder,
    speaker: str,
    epochs: int,
    seed: int,
    progress: Progress = lambda done, total: None,
) -> Reader:
    """`lacking` holds values that the database does not have, and that should be recognised all the same."""
    seen = [*lacking, *_seen_values(lessons, ontology)] if speaker == "user" else []
    lexicon = Lexicon(ontology, speaker, encoder.words, seen)
    texts = [lesson.text for lesson in lessons]
    tokens = encoder.tokens(texts, lambda done, total: progress(done, 2 * total))
    prepared = list(map(Prepared, texts, tokens, map(lexicon.find, texts), (lesson.setting for lesson in lessons)))
    targets = [_target(*pair, ontology, speaker) for pair in zip(lessons, (p.mentions for p in prepared), strict=True)]
    pointing = Counter(label for target in targets for labels in target.pointing for label in labels if label)
    fixed = Counter(act for target in targets for act in target.fixed)
    facts = Counter(fact for lesson in lessons for fact in lesson.setting)
    torch.manual_seed(seed)
    examples = _examples(lessons, prepared, targets)
    sizes = (_common(facts), _common(pointing), _common(fixed), seen, [act for act, _ in examples])
    network = ReaderNetwork(encoder.size, ontology.names, *sizes)
    for row, (_, embedding) in zip(network.examples, examples, strict=True):
        row.copy_(embedding)
    reader = Reader(network, encoder, lexicon)
    # A kind of act that the corpus never labels may well be in its messages.
    labelled = {
        kind_of(a) for each, target in zip(lessons, targets, strict=True) if not each.complete for a in target.fixed
    }
    partly = np.array([kind in labelled for kind in network.kinds])
    kinds = {kind: place for place, kind in enumerate(network.kinds)}
    labels = {(): 0} | {label: place for place, label in enumerate(reader.pointing, 1)}
    domains = {name: place for place, name in enumerate(ontology.names)}

    def loss(_: ReaderNetwork, rows: list[int]) -> Tensor:
        device = network.words.weight.device
        inputs = Inputs._make(each.to(device) for each in reader.collate([prepared[row] for row in rows]))
        scores = network(
            inputs if torch.is_autocast_enabled(device.type) else inputs._replace(states=inputs.states.float())
        )
        pointed, said = np.zeros(scores.pointing.shape, bool), np.zeros(scores.fixed.shape, bool)
        about = np.zeros(scores.domains.shape, np.float32)
        for at, row in enumerate(rows):
            for place, right in enumerate(targets[row].pointing):
                pointed[at, place, [labels[label] for label in right if label in labels]] = True
            for act in (act for act in targets[row].fixed if fixed[act] >= _LEAST_SEEN):
                said[at, kinds[kind_of(act)], slice(1, None) if act[1] == "general" else 1 + domains[act[1]]] = True
            said[at] |= ~(partly | lessons[row].complete)[:, None]
            starts = prepared[row].tokens.starts
            for number, (start, name) in enumerate(targets[row].parts):
                first = int((starts >= start).argmax()) if number else 0
                about[at, first : len(starts)] = [name == each for each in domains]
        total: Tensor = -(scores.domains * torch.from_numpy(about).to(device)).sum() / 10
        for scored, wanted in ((scores.pointing, pointed), (scores.fixed, said)):
            wanted[..., 0] |= ~wanted.any(2)
            total -= scored.masked_fill(~torch.from_numpy(wanted).to(device), ILLEGAL).logsumexp(2).sum()
        return total / len(rows)

    batches = like_lengths([-(-len(each.tokens.starts) // STEP) * STEP for each in prepared], _TOKENS, epochs, seed)
    tuning = Tuning(_RATE, dropout=True)
    finetune(network, batches, tuning, seed, loss=loss, progress=lambda done, total: progress(total + done, 2 * total))
    network.cpu()
    return reader


def _common(counts: Counter[Any]) -> list[Any]:
    return sorted(item for item, count in counts.items() if count >= _LEAST_SEEN)


def _examples(lessons: Sequence[Lesson], prepared: list[Prepared], targets: list[_Target]) -> list[tuple[Act, Tensor]]:
    """The made-up lessons that are one sentence with one act at most, and hold no value."""
    found: dict[tuple[Act, str], Tensor] = {}
    for lesson, each, target in zip(lessons, prepared, targets, strict=True):
        act, *others = lesson.acts or [("", "", "", "")]
        plain = lesson.complete and not others and not any(target.pointing) and act[3] != UNKNOWN
        if plain and len(embeddings := sentences(each.tokens)) == 1:
            found.setdefault((act, key_of(lesson.text)), embeddings[0])
    return [(act, embedding) for (act, _), embedding in found.items()][:_MOST_EXAMPLES]


def _seen_values(lessons: Sequence[Lesson], ontology: Ontology) -> list[Value]:
    """What people in the corpus searched for in so many words, and the database lacks."""
    counts: Counter[Value] = Counter()
    for lesson in (lesson for lesson in lessons if not lesson.complete):
        for act in lesson.acts or ():
            _, name, slot, value = act
            if (
                name in ontology.names
                and value.replace(" ", "").isalpha()
                and value.casefold() in lesson.text.casefold()
            ):
                spec = ontology.schema.domains[name].slots.get(slot)
                counted = (
                    spec and spec.searchable and not spec.time and len(ontology.vocabulary(name, slot)) > _FEW_VALUES
                )
                if counted and canonical(act, ontology) not in (*ontology.vocabulary(name, slot), "dontcare"):
                    counts[name, slot, value.casefold()] += 1
    return sorted(value for value, count in counts.items() if count >= 2)


def _target(lesson: Lesson, mentions: list[Mention], ontology: Ontology, speaker: str) -> _Target:
    acts = [act for act in lesson.acts or () if act[1] in ontology.names or act[1] == "general"]
    named = {act[1] for act in acts} - {"general"}
    pointing: list[set[tuple[str, ...]]] = [set() for _ in mentions]
    opened = (name for name in named if f"in {name}" not in lesson.setting and speaker == "user")
    fixed: set[Act] = {("inform", name, "", "") for name in opened}
    for act in acts:
        intent, name, slot, _ = act
        value = canonical(act, ontology) if act[3] else ""
        written = holding(mentions, (name, slot), value)
        if value == UNKNOWN:  # the last word that only the lexicon's guess makes a value of this slot
            guessed = (at for at, each in enumerate(mentions) if not each.exact and (name, slot) in each.readings)
            written = [at for at in guessed if not ontology.knows((*act[:3], mentions[at].readings[name, slot]))][-1:]
        for place in written:
            pointing[place].add(act[:3])
        values = ontology.vocabulary(name, slot) if name != "general" else []
        # A value that is written out teaches what its synonyms mean too, unless it is a number.
        few = (
            value in values and len(values) <= _FEW_VALUES and not (written and (value.isdigit() or speaker != "user"))
        )
        if not value or (value in ("dontcare", SAME, UNKNOWN) and not written):
            fixed.add((intent, name, slot, value))
        elif not written and re.search(r"\bsame\b", lesson.text) and speaker == "user":
            fixed.add((intent, name, slot, SAME))
        elif few:
            fixed.add((intent, name, slot, value))
    free = [place for place, labels in enumerate(pointing) if not labels]
    for act in (act for act in lesson.elsewhere if free and speaker == "user" and act[0] == "inform"):
        if act[1] in named or (not named and f"in {act[1]}" in lesson.setting):
            for place in set(holding(mentions, (act[1], act[2]), canonical(act, ontology))).intersection(free):
                pointing[place] |= {(), act[:3]}
    return _Target(pointing, fixed, [(0, named.pop())] if len(named) == 1 else lesson.parts)
