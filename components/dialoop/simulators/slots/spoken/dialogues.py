"""Plays one dialogue for each goal in words alone: the bot gets only the user's text, and the user only the bot's."""

import re
from collections.abc import Sequence

import numpy as np

from dialoop.agent.slots import tracked
from dialoop.core.dialogue import Act, Agent, Message, Reply
from dialoop.core.findings import Line
from dialoop.simulators.slots.environment import OUTCOME, SlotEnvironment
from dialoop.simulators.slots.spoken.phrasing import Phrasing
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.batch import Records
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.tracker import BLANK
from dialoop.tasks.slots.understanding.lexicon import key_of
from dialoop.tasks.slots.understanding.social import meaning

_CONFUSED = re.compile(r"I did not understand that\.(?: Do you mean (.*)\?)?")
_ASSUMED = re.compile(r"I take it that this is about an? (.*?)\.")


def converse(
    environment: SlotEnvironment, agent: Agent, speaker: Phrasing, listening: Listening, seed: int
) -> tuple[Records, list[list[Line]]]:
    """[dialogues] of OUTCOME, and their transcripts. The same acts at the same turn are worded alike for every bot.

    A user who is told that it was not understood says yes to a right guess, or else says the same in other words.
    That costs a turn and no patience; the bot hands over after three in a row, which fails the dialogue.
    One who is told of the wrong errand names the right one, once a turn.
    """
    ontology, count = listening.ontology, len(environment.reset().mask)
    outcomes, going, spoilt = np.zeros(count, OUTCOME), np.ones(count, bool), np.zeros(count, bool)
    memories: list[bytes | None] = [None] * count
    domains, heard = [""] * count, [tuple[Act, ...]()] * count
    transcripts = [list[Line]() for _ in range(count)]
    while going.any():
        states, actions, before = BLANK.repeat(count), np.full(count, menu.GREET), domains.copy()
        meant = {row: ontology.decode(environment.user_acts[row]) for row in np.flatnonzero(going).tolist()}
        waiting = dict.fromkeys(meant, False)  # for each user who is to speak, whether the bot has guessed right
        mistaken = set[int]()  # users who have had to name their errand in this turn
        while waiting:
            rows, texts = list(waiting), []
            for row in rows:
                speaker.rng.seed((seed * count + row) * 1024 + len(transcripts[row]))
                asked = [act[2] for act in heard[row] if act[0] == "request"]
                if row in mistaken:
                    rest = [act for act in meant[row] if act != ("inform", domains[row], "", "")]
                    text = speaker.stock("topic", thing=domains[row])
                    text += f" {speaker.say(rest, domains[row], asked)}" if rest else ""
                else:
                    text = speaker.say(meant[row], before[row], asked)
                texts.append(speaker.stock("affirm") if waiting.pop(row) else text)
                domains[row] = next((act[1] for act in meant[row] if act[1] != "general"), domains[row])
            weighed = agent.consider([memories[row] for row in rows], [Message(text) for text in texts])
            for row, text, each in zip(rows, texts, weighed, strict=True):
                reply = agent.say(each, each.action)
                memories[row], actions[row], states[row] = reply.memory, each.action, tracked([reply.memory])[0]
                heard[row] = listening.hear(reply.text, domains[row])
                spoilt[row] |= reply.handoff or _misleads(heard[row], reply)
                transcripts[row].append(Line(speaker="user", text=text))
                transcripts[row].append(Line(speaker="agent", text=reply.text, skill=each.skill, action=reply.action))
                if (confused := _CONFUSED.search(reply.text)) and meant[row][0][0] != "bye":
                    candidates = [*meant[row], ("inform", domains[row], "", "")]
                    waiting[row] = confused[1] in {meaning(act, ontology) for act in candidates}
                elif (assumed := _ASSUMED.search(reply.text)) and assumed[1] != domains[row] and row not in mistaken:
                    waiting[row] = False
                    mistaken.add(row)
        replies = ontology.encode([acts if on else () for acts, on in zip(heard, going, strict=True)])
        ended = going & environment.answer(states, actions, replies).done
        outcomes[ended], going = environment.outcomes[ended], going & ~ended
    outcomes["turns"] = [len(lines) // 2 for lines in transcripts]
    outcomes["success"][spoilt] = 0
    return outcomes, transcripts


def _misleads(heard: Sequence[Act], reply: Reply) -> bool:
    """Whether the user now believes in a booking or a fact that the bot did not mean, as when it is in another domain.

    The bot's acts decide only this part of the score; the user never sees them.
    """
    meant = {(name, slot, key_of(value)) for _, name, slot, value in reply.acts}
    facts = (act for act in heard if act[0] == "book" or (act[0] == "inform" and act[2] not in ("choice", "")))
    return any((name, slot, key_of(value)) not in meant for _, name, slot, value in facts if value != "unknown")
