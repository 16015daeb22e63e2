"""Two replicas under load, through a promotion, a kill -9, a rollback and a crash of Redis.

    python -m benchmarks.fleet DIR [--text]

DIR is a project whose challenger awaits approval, as `dialoop demo` leaves it; a copy of it is served. Each request
goes to either replica, and is repeated until it is acknowledged. Exits with 1 unless the journal then holds exactly
what was acknowledged, and a sample of the conversations went as they do on an undisturbed model.
"""

import argparse
import asyncio
import json
import random
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import aiohttp
from benchmarks.serving import DurableRedis, Replica, copy_of, scripts

from dialoop.core.settings.project import open_project
from dialoop.serving.embedded import Bot
from dialoop.serving.models import Model
from dialoop.stores import decisions
from dialoop.stores.journal.traffic import read_traffic
from dialoop.stores.registry import Registry

CLIENTS = 32
TURNS_BETWEEN_FAULTS = 3000


class Load:
    def __init__(self, replicas, conversations):
        self.replicas, self.conversations, self.running = replicas, conversations, True
        self.turns, self.outcomes, self.counts = defaultdict(list), {}, Counter()

    async def put(self, session, path, body):
        while True:
            url = f"{random.choice(self.replicas).url}/v1/conversations/{path}"
            try:
                async with session.put(url, json=body) as response:
                    if response.status == 200:
                        return await response.json()
                    if response.status != 503:
                        raise RuntimeError(f"HTTP {response.status}: {await response.text()}")
                    self.counts["answers_503"] += 1
            except aiohttp.ClientError:
                self.counts["broken_connections"] += 1
            await asyncio.sleep(0.05)

    async def client(self, session):
        while self.running:
            conversation, bodies = next(self.conversations)
            for number, body in enumerate(bodies):
                reply = await self.put(session, f"{conversation}/turns/{number}", body)
                self.turns[conversation].append((body, reply))
                self.counts["turns"] += 1
                if random.random() < 0.05:  # as a caller does whose answer got lost
                    self.counts["repeats"] += 1
                    again = await self.put(session, f"{conversation}/turns/{number}", body)
                    self.counts["repeats_that_differ"] += again != reply
            await self.put(session, f"{conversation}/outcome", {"value": (value := random.random())})
            self.outcomes[conversation] = value

    async def run(self, faults):
        async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as clients:
            for _ in range(CLIENTS):
                clients.create_task(self.client(session))
            for name, fault in {**faults, "end": lambda: None}.items():
                goal = self.counts["turns"] + TURNS_BETWEEN_FAULTS
                while self.counts["turns"] < goal:
                    await asyncio.sleep(0.05)
                newest = next(reversed(self.turns.values()))[0][1]["model_version"]
                print(f"{self.counts['turns']} turns, now on version {newest}; next: {name}", file=sys.stderr)
                await asyncio.to_thread(fault)
            self.running = False


def audit(load, project):
    traffic, registry = read_traffic(project), Registry(project)
    stored = Counter(traffic.exchanges.select("conversation_id", "number", "action", "text").rows())
    acknowledged = Counter(
        (conversation, number, reply["action"], reply["text"])
        for conversation, turns in load.turns.items()
        for number, (_, reply) in enumerate(turns)
    )
    versions = [{reply["model_version"] for _, reply in turns} for turns in load.turns.values()]
    used = Counter(min(each) for each in versions)
    bots = {version: Bot(Model.fetch(registry, version, preview=False), "audit") for version in used}

    def replays(turns):
        conversation = bots[turns[0][1]["model_version"]].conversation()
        return all(conversation.send(**body).action == reply["action"] for body, reply in turns)

    outcomes = set(traffic.conversations.select("conversation_id", "outcome").rows())
    faults = {
        "turns_lost": (acknowledged - stored).total(),
        "turns_doubled_or_unknown": (stored - acknowledged).total(),
        "outcomes_lost_or_unknown": len(outcomes ^ load.outcomes.items()),
        "conversations_that_changed_version": sum(len(each) > 1 for each in versions),
        "conversations_unlike_an_undisturbed_one": sum(not replays(each) for each in list(load.turns.values())[::5]),
        "repeats_that_differ": load.counts["repeats_that_differ"],
        "versions_never_served": 2 - len(used),
    }
    print(json.dumps({**load.counts, "outcomes": len(load.outcomes), "conversations_by_version": used, **faults}))
    return any(faults.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, metavar="DIR")
    parser.add_argument("--text", action="store_true", help="send text instead of acts")
    given = parser.parse_args()
    with copy_of(given.root) as root, DurableRedis() as redis:
        project = open_project(root, [f"stores.redis={redis.url}"])
        replica = partial(Replica, root, stores__redis=redis.url, serving__poll_seconds=0.5)
        record, signed = Registry(project).record, {"who": "benchmark", "why": "A fault run."}
        with replica() as first, replica() as second:
            load = Load([first, second], scripts(given.root, given.text))
            faults = {
                "promotion": lambda: record(partial(decisions.approve, version=None, against=None, **signed)),
                "kill -9": lambda: first.restart(crash=True),
                "rollback": lambda: record(partial(decisions.rollback, to=None, **signed)),
                "crash of Redis": lambda: redis.restart(crash=True),
            }
            asyncio.run(load.run(faults))
        sys.exit(audit(load, project))


if __name__ == "__main__":
    main()
