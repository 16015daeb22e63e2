"""The logs task: its tracker, the rules that always hold, and the limit to the data's support."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
import torch
from pydantic import BaseModel

from dialoop.core.protocols import Flags, Floats, Observation, Spaces
from dialoop.core.settings.offline import RuleSettings
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.network import load_network
from dialoop.tasks.logs.belief import Belief
from dialoop.tasks.logs.catalogue import Menu
from dialoop.tasks.logs.rapport import Rapport
from dialoop.tasks.logs.tracker import Layout, Tracker
from dialoop.tasks.logs.utterances import CONTACT_SLOTS

HANDOFF = "handoff"


class Terms(BaseModel, frozen=True):
    """What the settings and the training conversations fix about the task."""

    format: Literal[1] = 1
    menu: Menu
    rules: RuleSettings
    action_phases: list[list[float]]
    horizon: int  # the most replies in an episode, rare ones apart
    closing: list[bool]  # for each action
    final_intents: list[int]  # those to which the agents nearly always reply with a closing line
    contact_ends: bool
    opener: int | None  # what the agents say before the customer has written, if they nearly always do
    support: float  # 0 lifts the limit


@dataclass(frozen=True)
class LogTask:
    terms: Terms
    belief: Belief
    rapport: Rapport
    imitation: FlatPolicy

    @cached_property
    def tracker(self) -> Tracker:
        return tracker_for(self.terms, self.belief, self.rapport)

    @property
    def spaces(self) -> Spaces:
        return self.tracker.layout.spaces

    @property
    def names(self) -> list[str]:
        return [*(action.name for action in self.terms.menu.actions), HANDOFF]

    @cached_property
    def closing(self) -> Flags:
        return np.array([*self.terms.closing, False])

    @cached_property
    def costs(self) -> Floats:
        return np.array([*(action.cost for action in self.terms.menu.actions), 0], np.float32)

    def allowed(self, state: Floats) -> Flags:
        """The rules. The hand-off, in the last column, is allowed only where nothing else is."""
        rules, actions, uses = self.terms.rules, self.terms.menu.actions, self.tracker.uses(state)
        requests, won = np.array([action.contact_request for action in actions]), self.won(state)
        mask = (uses < rules.max_repeats) & [action.usable for action in actions]
        mask[:, requests] &= ((uses[:, requests].sum(1) < rules.max_contact_requests) & ~won)[:, None]
        if rules.handoff:
            mask &= (state[:, self.tracker.layout.novel] == 0) | won[:, None]
        return _or_handoff(mask)

    def won(self, state: Floats) -> Flags:
        """The customer has given a contact, and that is the goal."""
        return np.asarray(state[:, self.tracker.layout.slots][:, CONTACT_SLOTS].any(1) & self.terms.contact_ends)

    @torch.inference_mode()
    def habits(self, state: Floats, *, going_on: bool = True) -> Floats:
        """The logging agents' chance of each action; by default, given that they do not close."""
        possible = ~self.closing if going_on else np.ones_like(self.closing)
        possible[-1] = False
        chances: Floats = self.imitation(torch.from_numpy(state), torch.from_numpy(possible)).softmax(1).numpy()
        return chances

    def observe(self, state: Floats) -> Observation:
        """What a policy picks from within an episode: allowed, no closing line, and on the data's support."""
        mask = self.allowed(state) & ~self.closing
        if self.terms.support:
            habits = self.habits(state) * mask
            mask &= habits >= np.minimum(habits.max(1, keepdims=True), self.terms.support)
        return Observation(state, _or_handoff(mask[:, :-1]))

    def wrapping_up(self, state: Floats) -> Flags:
        """The episode is over: the goal is reached, or the customer has said what the agents take for the end."""
        return self.won(state) | state[:, self.tracker.layout.intent][:, self.terms.final_intents].any(1)

    def limited_to(self, support: float) -> Self:
        return replace(self, terms=self.terms.model_copy(update={"support": support}))

    @classmethod
    def read(cls, folder: Path) -> Self:
        terms = Terms.model_validate_json((folder / "terms.json").read_bytes())
        belief, rapport = load_network(folder / "belief", Belief), load_network(folder / "rapport", Rapport)
        return cls(terms, belief, rapport, load_network(folder / "imitation", FlatPolicy))

    def write(self, folder: Path) -> None:
        self.belief.save(folder / "belief")
        self.rapport.save(folder / "rapport")
        self.imitation.save(folder / "imitation")
        (folder / "terms.json").write_text(self.terms.model_dump_json(), encoding="utf-8")


def tracker_for(terms: Terms, belief: Belief | None = None, rapport: Rapport | None = None) -> Tracker:
    layout = Layout(len(terms.menu.actions), len(terms.menu.intents) + 1)
    return Tracker(layout, np.array(terms.action_phases, np.float32), belief, rapport, terms.horizon)


def _or_handoff(mask: Flags) -> Flags:
    return np.concatenate([mask, ~mask.any(1, keepdims=True)], 1)
