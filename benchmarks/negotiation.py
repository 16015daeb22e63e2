"""The figures of a bargain project whose run has finished.

python -m benchmarks.negotiation DIR tables        every seller against every buyer, as the report has them
python -m benchmarks.negotiation DIR speed         a turn over HTTP, and in process with and without live generation
python -m benchmarks.negotiation DIR prices FILE   buyers' prices, beside the parse in CraigslistBargain's parsed.json
"""

import argparse
import json
import time
import uuid
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from benchmarks.serving import Replica, copy_of, latencies

from dialoop.agent.bargain import Haggler
from dialoop.agent.bargain_replay import fold
from dialoop.agent.bundle import load_bundle
from dialoop.core.dialogue import Message
from dialoop.core.findings import Findings
from dialoop.core.records import Corpus
from dialoop.core.settings.project import open_project
from dialoop.ingest.craigslist import read_craigslist
from dialoop.pipeline.store import ArtifactStore
from dialoop.text.causal import CausalModel


def latest(root, artifact):
    return ArtifactStore(open_project(root)).latest(artifact)[0]


def tables(root):
    for found in (Findings.read(latest(root, artifact)) for artifact in ("bank", "picked", "verdict")):
        print(*found.notes, sep="\n")
        for table in found.tables:
            print(f"\n{table.title}\n")
            for row in (table.columns, ["---"] * len(table.columns), *table.rows):
                print(
                    "|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell or "") for cell in row), "|"
                )


def human_buyers(root):
    """The test dialogues' buyers, so that nearly every message is new to the encoder."""
    for each in fold(Corpus.read(latest(root, "corpus")), "test"):
        texts = [moment.text for moment in each.moments if moment.buyer and moment.text]
        yield uuid.uuid4().hex, [{"text": text, "context": each.listing.context} for text in texts]


def cpu_times(agent, conversations, turns):
    found = []
    while len(found) < turns:
        memory = None
        for body in next(conversations)[1]:
            began = time.process_time()
            (weighed,) = agent.consider([memory], [Message(**body)])
            memory = agent.say(weighed, weighed.action).memory
            found.append(time.process_time() - began)
    return np.array(found) * 1000


def speed(root):
    torch.set_num_threads(1)  # as the server does
    agent = load_bundle(latest(root, "candidate")).agent
    language, buyers = CausalModel.read(latest(root, "language") / "model"), human_buyers(root)
    timed = {
        "bank, CPU": cpu_times(Haggler(agent.bank, agent.seller, agent.skills), buyers, 300),
        "live, CPU": cpu_times(Haggler(agent.bank, agent.seller, agent.skills, language), buyers, 60),
    }
    with copy_of(root) as copy, Replica(copy, "--alias", "candidate") as replica:
        timed["the candidate over HTTP, wall"] = latencies(replica.port, buyers, 300)
    for title, times in timed.items():
        median, slow = np.percentile(times, (50, 95))
        print(f"{title:<30} median {median:.0f} ms, p95 {slow:.0f}, most {times.max():.0f}; {len(times)} turns")


def prices(file):
    """The corpus's own parse is a rule-based one too, so this measures agreement and not accuracy."""
    events = {dialogue["uuid"]: dialogue["events"] for dialogue in json.loads(file.read_bytes())}
    counts = Counter()
    for each in fold(read_craigslist([file])[0]):
        for event, moment in zip(events[each.conversation_id], each.moments, strict=False):
            if moment.buyer and event["action"] == "message" and event.get("metadata"):
                theirs, ours = event["metadata"].get("price"), moment.event.price
                if theirs is None or ours is None:
                    repeated = (theirs or ours) in (moment.before.ask, moment.before.bid) and (theirs or ours)
                    lone = "only dialoop" if ours else "only the corpus" if theirs else "neither"
                    counts["one of them, and it repeats a standing price" if repeated else lone] += 1
                else:
                    counts["both, the same" if theirs == ours else "both, different"] += 1
    print("Who finds a price in a buyer's message:", json.dumps(counts, indent=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, metavar="DIR")
    parser.add_argument("what", choices=("tables", "speed", "prices"))
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE")
    given = parser.parse_args()
    if given.what == "prices":
        prices(given.file or parser.error("prices needs FILE"))
    else:
        {"tables": tables, "speed": speed}[given.what](given.root)


if __name__ == "__main__":
    main()
