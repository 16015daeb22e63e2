"""Latency, turns per server CPU-second and memory of `dialoop serve`, with the journal and Feast included.

    python -m benchmarks.serving DIR [--text] [--redis] [--turns 500000] [--messages OTHER_DIR]

DIR is a project that has been run; a copy of it is served. The users' side of its corpus is replayed, as acts or, with
--text, as text made unique so that no cache can have seen it.
"""

import argparse
import asyncio
import http.client
import itertools
import json
import os
import shutil
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import aiohttp
import numpy as np
import polars as pl
import psutil
from tests.services import HOST, Redis, Server, answers

from dialoop.core.records import Corpus
from dialoop.core.settings.project import open_project
from dialoop.pipeline.store import ArtifactStore

CLIENTS = 64


class DurableRedis(Redis):
    def command(self):
        return [*super().command(), "--appendfsync", "always"]


class Replica(Server):
    def __init__(self, root, *options, **settings):
        super().__init__()
        self.arguments = [root, "--port", self.port, *options]
        self.variables = [f"DIALOOP__{key.upper()}={value}" for key, value in settings.items()]
        self.url = f"http://{HOST}:{self.port}"

    def command(self):
        return ["env", *self.variables, Path(sys.executable).with_name("dialoop"), "serve", *self.arguments]

    def ready(self):
        return answers(f"{self.url}/readyz")


@contextmanager
def copy_of(root):
    """The settings and the registry alone, so that the project gets no traffic and its aliases do not move."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(root / "dialoop.yaml", scratch)
        shutil.copytree(root / "mlflow", Path(scratch) / "mlflow")
        yield Path(scratch)


def scripts(root, text):
    """An endless supply of (conversation id, request bodies)."""
    (folder,) = ArtifactStore(open_project(root)).latest("corpus")
    users = Corpus.read(folder).turns.filter(pl.col("speaker") == "user")
    said = users.group_by("conversation_id", maintain_order=True).agg("text" if text else "acts").to_series(1).to_list()
    serial = itertools.count()
    for messages in itertools.cycle(said):
        bodies = [{"text": f"{each} {tag(next(serial))}"} if text else {"acts": each} for each in messages]
        yield uuid.uuid4().hex, bodies


def tag(number):
    """Letters, because digits could be redacted or masked into a text that has been seen."""
    return str(number).translate(str.maketrans("0123456789", "bcdfghjklm"))


def latencies(port, conversations, turns):
    connection, found = http.client.HTTPConnection(HOST, port), []
    while len(found) < turns:
        conversation, bodies = next(conversations)
        for number, body in enumerate(bodies):
            began = time.perf_counter()
            connection.request("PUT", f"/v1/conversations/{conversation}/turns/{number}", json.dumps(body).encode())
            response = connection.getresponse()
            content = response.read()
            found.append(time.perf_counter() - began)
            if response.status != 200:
                sys.exit(f"HTTP {response.status}: {content}")
    return np.array(found) * 1000


async def crowd(url, conversations, turns):
    done = 0

    async def client(session):
        nonlocal done
        while done < turns:
            conversation, bodies = next(conversations)
            for number, body in enumerate(bodies):
                async with session.put(f"{url}/v1/conversations/{conversation}/turns/{number}", json=body) as response:
                    await response.read()
                    response.raise_for_status()
                done += 1

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(client(session) for _ in range(CLIENTS)))
    return done


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def measure(replica, conversations, turns):
    server = psutil.Process(replica.process.pid)
    latencies(replica.port, conversations, 100)
    before, times = cpu_seconds(server), latencies(replica.port, conversations, min(turns, 3000))
    alone = (cpu_seconds(server) - before) / len(times) * 1000
    before, began, served, memory = cpu_seconds(server), time.perf_counter(), 0, []
    for _ in range(10):
        served += asyncio.run(crowd(replica.url, conversations, turns // 10))
        memory.append(round(server.memory_info().rss / 2**20, 1))
    return {
        "one_client_ms": {f"p{rank}": round(np.percentile(times, rank), 2) for rank in (50, 90, 99)},
        "one_client_server_cpu_ms": round(alone, 2),
        "turns": served,
        "turns_per_server_cpu_second": round(served / (cpu_seconds(server) - before)),
        "turns_per_second": round(served / (time.perf_counter() - began)),
        "resident_mib_after_each_tenth": memory,
        "load_average": round(os.getloadavg()[0], 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, metavar="DIR")
    parser.add_argument("--text", action="store_true", help="send text instead of acts")
    parser.add_argument("--redis", action="store_true", help="keep the journal and Feast on Redis instead of SQLite")
    parser.add_argument("--turns", type=int, default=20_000, help=f"shared by {CLIENTS} clients")
    parser.add_argument("--messages", type=Path, metavar="OTHER_DIR", help="replay this project's corpus instead")
    given = parser.parse_args()
    with ExitStack() as stack:
        settings = {"stores__redis": stack.enter_context(DurableRedis()).url} if given.redis else {}
        root = stack.enter_context(copy_of(given.root))
        replica = stack.enter_context(Replica(root, "--alias", "candidate", **settings))
        print(json.dumps(measure(replica, scripts(given.messages or given.root, given.text), given.turns)))


if __name__ == "__main__":
    main()
