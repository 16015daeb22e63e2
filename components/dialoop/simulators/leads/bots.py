"""Bots that a world's customers can talk to: an agent in process, a server, and a deterministic rule bot."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx

from dialoop.core.dialogue import Agent, Message
from dialoop.simulators.leads.chat import Answer, Bot, Chats, Prompt
from dialoop.simulators.leads.dynamics import Move
from dialoop.simulators.leads.wording import plain_wording

_CONNECTIONS = 16
_SCRIPT = ("chat", "ask_phone", "ask_job", "upsell", "ask_messenger", "discount", "ask_phone", "goodbye")
_KEYWORDS = {
    "cost": "quote",
    "available": "slots",
    "insured": "credentials",
    "process": "explain",
    "spam": "privacy",
    "hurry": "ask_time",
    "budget": "discount",
    "curious": "ask_job",
}


def agent_bot(agent: Agent) -> Bot:
    memories: dict[str, bytes] = {}

    def answer(prompts: Sequence[Prompt]) -> list[Answer]:
        before = [memories[prompt.conversation_id] if prompt.turn else None for prompt in prompts]
        deliberations = agent.consider(before, [Message(prompt.text) for prompt in prompts])
        replies = [agent.say(deliberation, deliberation.action) for deliberation in deliberations]
        memories.update((prompt.conversation_id, reply.memory) for prompt, reply in zip(prompts, replies, strict=True))
        return [Answer(reply.text, reply.done or reply.handoff) for reply in replies]

    return answer


def http_bot(client: httpx.Client) -> Bot:
    """`client` has the server as its base URL. Each customer is a user of their own."""

    def ask(prompt: Prompt) -> Answer:
        path = f"/v1/conversations/{prompt.conversation_id}/turns/{prompt.turn}"
        body = {"text": prompt.text, "user_id": prompt.conversation_id}
        reply = client.put(path, json=body).raise_for_status().json()
        return Answer(reply["text"], bool(reply.get("done") or reply.get("handoff")))

    def answer(prompts: Sequence[Prompt]) -> list[Answer]:
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            return list(pool.map(ask, prompts))

    return answer


def report_outcomes(client: httpx.Client, chats: Chats) -> None:
    for name, converted in chats.converted.items():
        client.put(f"/v1/conversations/{name}/outcome", json={"value": int(converted)}).raise_for_status()


def rule_reply(turn: int, text: str) -> str:
    """Answers a few keywords, and otherwise reads from a script."""
    matches = (move for keyword, move in _KEYWORDS.items() if keyword in text.lower())
    return plain_wording(Move[next(matches, _SCRIPT[min(turn, len(_SCRIPT) - 1)])])


def rule_bot(prompts: Sequence[Prompt]) -> list[Answer]:
    return [Answer(rule_reply(prompt.turn, prompt.text)) for prompt in prompts]
