"""The seller: it reads the buyer's message, scores wordings by prices, and says the best that the rules allow."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from scipy.special import softmax

from dialoop.core.dialogue import Deliberation, DialogueState, Message, Reply
from dialoop.core.protocols import Floats
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.policies.critic import Critic, LanguageAlone
from dialoop.policies.skills import SkillModel
from dialoop.tasks.bargain import script, wording
from dialoop.tasks.bargain.answers import answer
from dialoop.tasks.bargain.bank import Bank
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import (
    ACCEPT,
    ACTIONS,
    DEAL,
    MOVE_OF,
    MOVES,
    NO_DEAL,
    REJECT,
    TALK,
    WORDINGS,
    Kind,
    Option,
)
from dialoop.tasks.bargain.situations import Position, Seller, Situations, situate
from dialoop.tasks.bargain.tracker import Event, Talks, hear, say, understand
from dialoop.text.causal import CausalModel
from dialoop.text.redaction import redact

LANGUAGE = "language"  # among the assets where it is needed
_FIRSTS = np.array([MOVE_OF.index(move) for move in range(len(MOVES))])
_TEMPERATURE = 0.03  # turns scores into the preferences that are shown; the pick itself is greedy
_Memory = tuple[Talks, list[str], list[str]]
_decode = msgspec.msgpack.Decoder(_Memory).decode


class Working(NamedTuple):
    position: Position
    options: list[Option]
    wordings: dict[Kind, list[str]]
    scores: Floats  # [moves, wordings]
    ranks: list[list[int]]  # each move's wordings, best first: the menu's "hold/1" is the best way to hold


@dataclass(frozen=True)
class CriticSeller:
    critic: Critic

    @torch.inference_mode()
    def __call__(self, situations: Situations) -> Floats:
        scores: Floats = self.critic(situations.menus).numpy()
        return scores


@dataclass(frozen=True)
class LanguageSeller:
    """Samples the move that the language model would write next. The draw is a function of the conversation."""

    language: CausalModel

    def __call__(self, situations: Situations) -> Floats:
        prompts, open_ = [each.prompt for each in situations.positions], situations.menus.legal.sum(1).numpy() > 1
        odds = np.zeros((len(prompts), len(MOVES)), np.float32)
        odds[open_] = self.language.choose([prompts[row] for row in np.flatnonzero(open_)], script.TAGS)
        noise = [np.random.default_rng(zlib.crc32(prompt.encode())).gumbel(size=len(MOVES)) for prompt in prompts]
        return np.repeat(_TEMPERATURE * (odds + np.array(noise, np.float32))[..., None], WORDINGS, 2)


class Haggler:
    """An Agent around any Seller. Its memory is the tracker's state, the end of the script and the templates used."""

    actions = ACTIONS

    def __init__(self, bank: Bank, seller: Seller, skills: SkillModel, live: CausalModel | None = None) -> None:
        self.bank, self.seller, self.skills, self._live = bank, seller, skills, live

    def consider(self, memories: Sequence[bytes | None], messages: Sequence[Message]) -> list[Deliberation]:
        positions, heard, captured = [], [], []
        for memory, message in zip(memories, messages, strict=True):
            listing, safe = Listing.of(message.context), redact(message.text)
            talks, lines, used = _decode(memory) if memory else (Talks(listing.list_price), [], [])
            event = understand(safe.text, message.acts, listing, talks, buyer=True)
            lines += [script.buyer_line(event, listing)] if safe.text or event.acts else []
            positions.append(Position(listing, hear(talks, event), lines, used))
            heard.append(Message(safe.text, event.acts, listing.context))
            captured.append(safe.captured)
        situations = situate(positions, self.bank, self._live)
        scores, legal, states = self.seller(situations), situations.menus.legal.numpy(), situations.menus.state.numpy()
        ranks, best = np.argsort(-scores, 2, kind="stable"), np.where(legal, scores.max(2), -np.inf)
        preferences = np.zeros((len(positions), len(ACTIONS)), np.float32)
        preferences[:, _FIRSTS] = softmax(best / _TEMPERATURE, 1)
        # Exploration must not throw a buyer away.
        masks = (legal & ((np.arange(len(MOVES)) != REJECT) | (best == best.max(1, keepdims=True))))[:, MOVE_OF]
        return [
            Deliberation(
                heard=heard[row],
                captured=captured[row],
                state=DialogueState(states[row], np.empty(0, np.int64), masks[row]),
                action=int(_FIRSTS[best[row].argmax()]),
                probability=1.0,
                preferences=preferences[row],
                skill=skill,
                working=Working(
                    positions[row], situations.options[row], situations.wordings[row], scores[row], ranks[row].tolist()
                ),
            )
            for row, skill in enumerate(self.skills.name(states))
        ]

    def say(self, deliberation: Deliberation, action: int) -> Reply:
        """Another bot's reply may amount to an action that is masked or unknown, and is then taken for plain talk."""
        working: Working = deliberation.working
        listing, talks, lines, used = working.position
        move, event, template = TALK, Event("talk"), ""
        if action != UNKNOWN_ACTION and working.options[MOVE_OF[action]].legal:
            move = MOVE_OF[action]
            event, template = working.options[move].event, template_of(working, move, action - _FIRSTS[move])
        text = wording.fill(template, event.price)
        if event.intent == "offer":
            text += f" {wording.CONFIRM}"
        after = say(talks, event)
        done = after.deal is not None or talks.left or move == REJECT
        if not done:  # a number beside a price could be taken for it
            answered = answer(talks.heard, listing, numbers=event.price is None)
            text = " ".join(filter(None, ["" if talks.replies else wording.HELLO, answered, text]))
        lines = [*lines, script.seller_line(event._replace(masked=template), move, talks, listing)]
        memory = msgspec.msgpack.encode((after, lines[-script.REMEMBERED :], [*used, template][-script.REMEMBERED :]))
        chosen = "" if action == UNKNOWN_ACTION else ACTIONS[action]
        name = DEAL if talks.deal is not None else NO_DEAL if talks.left else chosen
        return Reply(text, event.acts, name, done, False, memory)

    def recognise(self, text: str) -> int | None:
        """Which move a price is depends on the conversation, so words alone show none."""
        return None


def open_agent(assets: Path, policy: Critic | LanguageAlone, skills: SkillModel, preview: bool) -> Haggler:
    bank = Bank.read(assets)
    if isinstance(policy, LanguageAlone):
        return Haggler(bank, LanguageSeller(CausalModel.read(assets / LANGUAGE)), skills)
    live = CausalModel.read(assets / LANGUAGE) if (assets / LANGUAGE).exists() else None
    return Haggler(bank, CriticSeller(policy), skills, live)


def template_of(working: Working, move: int, rank: int) -> str:
    talks = working.position.talks
    if move >= ACCEPT:
        return wording.ACCEPTED if move == ACCEPT else wording.REJECTED
    if talks.deal is not None or talks.left:
        return wording.FAREWELL if talks.deal is None else wording.SETTLED
    if move == TALK and talks.best > talks.ask and not talks.overbid:
        return wording.OVERBID
    return working.wordings[working.options[move].kind][working.ranks[move][rank]]
