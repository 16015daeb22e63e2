"""Three turns of the loop over HTTP, from a deterministic rule bot, against a built-in lead-capture world.

    python -m benchmarks.loop DIR [--conversations 20000] [--exploration 0.2] [--world local] [--seed 0]

DIR is a new folder. The script does only what an operator would: it approves what dialoop asks to have approved, and
gives an inconclusive candidate a trial. True conversion is measured on separate customers, whom no run learns from.
"""

import argparse
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
from benchmarks.commands import dialoop
from benchmarks.serving import Replica
from scipy.stats import binomtest
from tests.services import HOST

from dialoop import load
from dialoop.simulators.leads.bots import agent_bot, http_bot, report_outcomes, rule_bot, rule_reply
from dialoop.simulators.leads.chat import converse
from dialoop.simulators.leads.worlds import WORLDS

TURNS, BATCHES = 3, 4  # the live test is read after each batch
EXPORTED, JUDGED = 2000, 4000  # conversations in the rule bot's old logs, and in each measurement


class RuleBot(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_PUT(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = json.dumps({"text": rule_reply(int(self.path.rpartition("/")[2]), message["text"])}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@contextmanager
def rule_bot_url():
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer((HOST, 0), RuleBot) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}"
        server.shutdown()


@contextmanager
def serving(root, bot_url, exploration):
    settings = {"bot_url": bot_url, "exploration": exploration, "poll_seconds": 0.5, "bot_timeout_seconds": 30}
    with (
        Replica(root, **{f"serving__{key}": value for key, value in settings.items()}) as server,
        httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client,
    ):
        yield client


def true_rate(root, world, seed):
    """Of the champion alone, with no exploration. While that is the baseline, the rule bot answers for it."""
    model = load(root).model
    bot = rule_bot if model.manifest.role == "baseline" else agent_bot(model.agent)
    chats = converse(world, bot, JUDGED, seed)
    low, high = binomtest(sum(chats.converted.values()), JUDGED).proportion_ci()
    return chats.rate, f"{chats.rate:.1%} ({low:.1%} to {high:.1%})"


def serve_customers(root, bot_url, world, seed, options):
    with serving(root, bot_url, options.exploration) as client:
        for batch in range(BATCHES):
            chats = converse(world, http_bot(client), options.conversations // BATCHES, seed + batch)
            report_outcomes(client, chats)
            test = dialoop("experiment", root, "--json")
            print(f"  served {chats.rate:.1%}.", test["reason"] if test["experiment"] else "", flush=True)
            if test["awaits_approval"]:
                dialoop("approve", root, "--reason", "It won its live test.")


def learn(root):
    dialoop("run", root, "--until", "catalogue")
    dialoop("catalogue", "approve", root, "--flagged")  # the rule bot already quotes these prices and promises
    result = dialoop("run", root, "--json")
    estimates = "{baseline[value]:.1%} for the champion, {candidate[value]:.1%} for version {model_version}"
    print(f"  gate: {result['verdict']}; estimated {estimates.format_map(result)}", flush=True)
    return result["verdict"]


def main(options):
    root, world, seed = options.directory, WORLDS[options.world], 1000 * options.seed
    root.mkdir(parents=True)
    logs = ["--conversations", EXPORTED, "--agents", "rules", "--world", options.world, "--seed", seed]
    dialoop("example-logs", root / "logs.csv", *logs)
    dialoop("init", root, "--task", "logs", "--data", root / "logs.csv")
    learn(root)
    with rule_bot_url() as bot_url:
        first, shown = true_rate(root, world, seed + 999)
        print(f"start: the rule bot truly converts {shown}", flush=True)
        for turn in range(1, TURNS + 1):
            serve_customers(root, bot_url, world, seed + 100 * turn, options)
            verdict, status = learn(root), dialoop("status", root, "--json")
            if status["pending"]:
                dialoop("approve", root, "--reason", "It passed its gate.")
            elif verdict == "inconclusive" and not status["experiment"]:
                dialoop("trial", root, "--share", 0.5)
            last, shown = true_rate(root, world, seed + 999)
            champion = dialoop("status", root, "--json")["champion"]
            print(f"turn {turn}: the champion, version {champion}, truly converts {shown}", flush=True)
    print(f"gain: {100 * (last - first):+.1f} points")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=lambda path: Path(path).resolve())
    parser.add_argument("--conversations", type=int, default=20_000, help="served in each turn")
    parser.add_argument("--exploration", type=float, default=0.2)
    parser.add_argument("--world", default="local", choices=WORLDS)
    parser.add_argument("--seed", type=int, default=0)
    main(parser.parse_args())
