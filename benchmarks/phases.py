"""Whether skills found in bare text are phases of a conversation or its topics.

    python -m benchmarks.phases DIR [--corpus multiwoz21] [--seeds 5] [--set KEY=VALUE]...

It writes the corpus as a CSV file of ids, speakers and text, runs `dialoop run --until skills`, and compares the
labels with the annotations. Tune on multiwoz22 (train dialogues) and sgd; report multiwoz21 (dev dialogues).
A turn's domain is the one that its acts name, or else the last one named. The second domain figure leaves out turns
whose acts name none.
"""

import argparse
import json
import os
import zipfile
from itertools import combinations
from pathlib import Path

import polars as pl
from benchmarks.commands import dialoop
from scipy import stats
from sklearn.metrics import normalized_mutual_info_score as nmi

DATA = Path(os.environ.get("DIALOOP_SHARED", Path(__file__).parents[2] / "shared")) / "data"
PHASES = {  # a turn with several acts has the first of these phases
    "fail": {"nooffer", "nobook", "notify_failure"},
    "booked": {"book", "offerbooked", "notify_success"},
    "confirm": {"offerbook", "confirm", "offer_intent"},
    "ask": {"request"},
    "offer": {"inform", "recommend", "select", "offer", "inform_count"},
    "more": {"reqmore", "req_more"},
    "close": {"bye", "welcome", "greet", "goodbye"},
}


def multiwoz21():
    """Each corpus gives its dialogues' ids with their turns, as text and (domain, act) pairs. The user starts."""
    with zipfile.ZipFile(DATA / "multiwoz21/val.json.zip") as archive:
        dialogues = json.loads(archive.read("val.json"))
    for name, dialogue in dialogues.items():
        yield name, [(turn["text"], [act.lower().split("-") for act in turn["dialog_act"]]) for turn in dialogue["log"]]


def multiwoz22():
    annotated = json.loads((DATA / "multiwoz_acts/damd/dialog_acts.json").read_bytes())
    for file in sorted(DATA.glob("multiwoz22/train/dialogues_*.json")):
        for dialogue in json.loads(file.read_bytes()):
            replies = annotated.get(dialogue["dialogue_id"].lower(), {})
            if replies and not any({"police", "hospital"} & reply.keys() for reply in replies.values()):
                acts = {
                    2 * int(number) + 1: [(domain, act) for domain in reply for act in reply[domain]]
                    for number, reply in replies.items()
                }
                turns = enumerate(dialogue["turns"])
                yield dialogue["dialogue_id"], [(turn["utterance"], acts.get(at, [])) for at, turn in turns]


def sgd():
    def acts(turn):
        return [(it["service"].split("_")[0], act["act"].lower()) for it in turn["frames"] for act in it["actions"]]

    for file in sorted(DATA.glob("sgd/*/dialogues_*.json")):
        for dialogue in json.loads(file.read_bytes()):
            name = f"{file.parent.name}-{dialogue['dialogue_id']}"
            yield name, [(turn["utterance"], acts(turn)) for turn in dialogue["turns"]]


def crosswoz():
    """In Chinese: it needs --set encoder.model=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."""

    def acts(turn):  # a general act stands where another has its domain
        pairs = [(act.lower(), domain) for act, domain, *_ in turn["dialog_act"]]
        return [pair if pair[0] == "general" else pair[::-1] for pair in pairs]

    with zipfile.ZipFile(DATA / "crosswoz/val.json.zip") as archive:
        for name, dialogue in json.loads(archive.read("val.json")).items():
            yield name, [(turn["content"], acts(turn)) for turn in dialogue["messages"]]


def annotate(dialogues):
    for name, turns in dialogues:
        domain = "none"
        for number, (text, acts) in enumerate(turns):
            named = [where for where, _ in acts if where not in ("general", "booking")]
            domain = named[0] if named else domain
            done = {"offerbook" if (where, act) == ("booking", "inform") else act for where, act in acts}
            phase = next((phase for phase, members in PHASES.items() if members & done), None)
            yield name, number, "agent" if number % 2 else "customer", text, phase, domain, bool(named)


def interval(values):
    low, high = stats.t.interval(0.95, len(values) - 1, sum(values) / len(values), stats.sem(values) or 1e-9)
    return f"{sum(values) / len(values):.3f} (95% interval {low:.3f} to {high:.3f})"


def main(options):
    root, columns = options.directory, ["conversation_id", "turn", "role", "text", "phase", "domain", "named"]
    turns = pl.DataFrame(list(annotate(options.corpus())), columns, orient="row")
    if not root.exists():
        root.mkdir(parents=True)
        turns.select("conversation_id", "role", "text").write_csv(root / "chats.csv")
        dialoop("init", root, "--task", "logs", "--data", root / "chats.csv")
    figures, skills = {}, []
    for seed in range(options.seeds):
        (root / "catalogue.yaml").unlink(missing_ok=True)  # it would carry one seed's actions over to the next
        overrides = [f"--set={setting}" for setting in (f"seed={seed}", *options.set)]
        labels = dialoop("run", root, "--until", "skills", "--json", *overrides)["artifacts"]["turn_labels"]
        judged = turns.drop_nulls("phase").join(
            pl.read_parquet(labels), ["conversation_id", "turn"], maintain_order="left"
        )
        named = judged.filter("named")
        found = {
            "skill, phase": nmi(judged["skill"], judged["phase"]),
            "skill, domain": nmi(judged["skill"], judged["domain"]),
            "skill, named domain": nmi(named["skill"], named["domain"]),
            "action, phase": nmi(judged["action"], judged["phase"]),
            "action, domain": nmi(judged["action"], judged["domain"]),
        }
        print(f"seed {seed}, {len(judged):,} turns:", *(f"{name} {value:.3f};" for name, value in found.items()))
        figures = {name: [*figures.get(name, []), value] for name, value in found.items()}
        skills.append(judged["skill"])
    if options.seeds > 1:
        print(*(f"NMI of {name}: {interval(values)}" for name, values in figures.items()), sep="\n")
        between = [nmi(*pair) for pair in combinations(skills, 2)]
        print(f"NMI between two seeds' skills: {min(between):.3f} to {max(between):.3f}")


if __name__ == "__main__":
    corpora = {corpus.__name__: corpus for corpus in (multiwoz21, multiwoz22, sgd, crosswoz)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=lambda path: Path(path).resolve())
    parser.add_argument("--corpus", default="multiwoz21", choices=corpora)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    arguments.corpus = corpora[arguments.corpus]
    main(arguments)
