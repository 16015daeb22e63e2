"""A customer model as an environment: it draws what the customer means, then a logged message that meant it."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from dialoop.core.protocols import Floats, Ints, Observation, Spaces, Transition
from dialoop.simulators.drawing import draw
from dialoop.tasks.logs.customers import ENDINGS, WON, CustomerModel
from dialoop.tasks.logs.episodes import Episodes
from dialoop.tasks.logs.task import LogTask
from dialoop.tasks.logs.utterances import Utterances


class Phrasebook:
    """The customers' messages of some episodes, a row for each of their rows."""

    def __init__(self, heard: Utterances, first: Ints, span: float) -> None:
        self.heard, self.first, self.span = heard, first, span
        replies = np.delete(np.arange(len(heard.intent)), first)
        self._replies = np.append(replies[np.argsort(heard.intent[replies], kind="stable")], 0)
        self._counts = np.bincount(heard.intent[replies], minlength=1)
        self._starts = np.cumsum(self._counts) - self._counts

    @classmethod
    def of(cls, episodes: Episodes) -> Self:
        return cls(episodes.heard, episodes.first, episodes.span)

    def chances(self, logits: torch.Tensor) -> Floats:
        """A CustomerModel's chances, with none for an intent that no reply here has."""
        absent = torch.ones(logits.shape[-1], dtype=torch.bool)
        absent[np.flatnonzero(self._counts)] = absent[-ENDINGS:] = False
        return logits.masked_fill(absent, -torch.inf).softmax(-1).numpy()

    def reply(self, chances: Floats, random: np.random.Generator) -> Ints:
        """A row for each of a batch of chances, given that the conversation goes on."""
        intent = draw(chances[:, :-ENDINGS], random)
        return np.asarray(self._replies[self._starts[intent] + random.integers(self._counts[intent].clip(min=1))])

    @classmethod
    def read(cls, folder: Path) -> Self:
        arrays = load_file(folder / "phrasebook.safetensors")
        return cls(Utterances(*(arrays[name] for name in Utterances._fields)), arrays["first"], arrays["span"].item())

    def write(self, folder: Path) -> None:
        arrays = {**self.heard._asdict(), "first": self.first, "span": np.array([self.span])}
        save_file(arrays, folder / "phrasebook.safetensors", metadata={"format": "1"})


class LearnedCustomers:
    """Conversations open as logged ones did, and go on as the mean of the model's members expects."""

    def __init__(self, task: LogTask, model: CustomerModel, phrasebook: Phrasebook, batch: int, seed: int) -> None:
        self._task, self._model, self._phrasebook, self._batch = task, model, phrasebook, batch
        self._random = np.random.default_rng(seed)
        self._costs = task.costs / np.float32(phrasebook.span)
        self.reset()

    @property
    def spaces(self) -> Spaces:
        return self._task.spaces

    def reset(self) -> Observation:
        openings = self._phrasebook.heard.take(self._random.choice(self._phrasebook.first, self._batch))
        self._state = self._task.tracker.hear(self._task.tracker.start(self._batch), openings)
        self._turn = np.zeros(self._batch, np.int64)
        return self._task.observe(self._state.copy())

    def step(self, actions: Ints) -> Transition:
        tracker, phrasebook, random = self._task.tracker, self._phrasebook, self._random
        with torch.inference_mode():
            chances = phrasebook.chances(self._model(torch.from_numpy(self._state), torch.from_numpy(actions))).mean(0)
        ending, handed_off = chances[:, -ENDINGS:].sum(1), actions == self.spaces.actions - 1
        ends = random.random(self._batch) < ending
        # The outcome that is expected of an ending has the mean of a drawn one, and less variance.
        success = np.where(ends & ~handed_off, chances[:, WON] / np.maximum(ending, 1e-9), 0).astype(np.float32)
        done = ends | handed_off | (self._turn + 1 >= self._task.terms.horizon)
        rows = np.where(done, random.choice(phrasebook.first, self._batch), phrasebook.reply(chances, random))
        said = tracker.say(self._state, actions)
        said[done] = 0
        self._state, self._turn = tracker.hear(said, phrasebook.heard.take(rows)), (self._turn + 1) * ~done
        return Transition(self._task.observe(self._state.copy()), success - self._costs[actions], done, success)
