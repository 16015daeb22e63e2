"""Text: state tracking, invented values, and the speed of reading and of live generation.

python -m benchmarks.text PROJECT [--only states|values|speed]...

PROJECT is a MultiWOZ project that has been run with generation.enabled=true. Text-level success and BLEU are in
that run's report.
"""

import argparse
import json
import re
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
from benchmarks.slots import SHARED, open_world
from scipy.stats import binomtest

from dialoop.agent.bundle import load_bundle
from dialoop.agent.replay import Replay
from dialoop.core.dialogue import Message
from dialoop.core.records import Corpus
from dialoop.evaluation.reading import f1
from dialoop.ingest.multiwoz_acts import slot_name
from dialoop.pipeline.store import ArtifactStore
from dialoop.simulators.slots.episodes import play
from dialoop.steps.slots.generate import bleu, examples, replies
from dialoop.steps.slots.label import MARK
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.generation.voice import Voice
from dialoop.tasks.slots.understanding.lexicon import canonical, key_of
from dialoop.tasks.slots.wording import label, word
from dialoop.text.decoding import MAX_TOKENS
from dialoop.text.writer import Writer


def states(root, latest):
    """Against 2.2's own states. A value is right if it is any of the listed spellings, once both are normalised."""
    predictions = json.loads((latest("predictions") / "predictions.json").read_bytes())
    ontology = load_bundle(latest("candidate")).agent.ontology

    def normal(domain, slot, value):
        return key_of(canonical(("inform", domain, slot_name(domain, slot), value), ontology))

    for name, folders in (("2.2 dev", ["dev"]), ("all of 2.2", ["dev", "train"])):
        files = (file for folder in folders for file in (SHARED / "data/multiwoz22" / folder).glob("dialogues_*.json"))
        dialogues = {
            d["dialogue_id"].lower().removesuffix(".json"): d for f in files for d in json.loads(f.read_bytes())
        }
        found, wanted, owner = [], [], []
        for key in sorted(dialogues.keys() & predictions.keys()):
            for turn, predicted in zip(dialogues[key]["turns"][::2], predictions[key], strict=True):
                slots = (item for frame in turn["frames"] for item in frame["state"]["slot_values"].items())
                gold = {(*s.split("-"),): {normal(*s.split("-"), value) for value in values} for s, values in slots}
                own = {(d, s): normal(d, s, v) for d, values in predicted["state"].items() for s, v in values.items()}
                found.append({(place, value in gold.get(place, ())) for place, value in own.items()})
                wanted.append({(place, True) for place in gold})
                owner.append(key)
        joint = pl.DataFrame({"key": owner, "right": [a == b for a, b in zip(found, wanted, strict=True)]})
        sums = joint.group_by("key", maintain_order=True).agg(pl.sum("right"), pl.len()).drop("key").to_numpy()
        draws = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(1)
        low, high = np.quantile(draws[:, 0] / draws[:, 1], (0.025, 0.975))
        print(f"{name}, test split: {len(sums)} dialogues, {len(joint)} turns; slot F1 {f1(found, wanted):.1%}", end="")
        print(f", joint goal accuracy {joint['right'].mean():.1%} ({low:.1%} to {high:.1%})")


def values(root, latest):
    """Once its acts' values are struck out, a reply may hold no digit and no value of any slot."""
    bundle = load_bundle(latest("candidate"))
    ontology, voice = bundle.agent.ontology, Voice(bundle.folder / "assets", bundle.agent.ontology)
    plain = {
        *ontology.names,
        *(w for d in ontology.domains for slot in d.slots for w in label(d, slot).split()),
        "yes",
        "no",
    }
    known = {
        value.casefold() for slots in ontology.values for each in slots for value in each if len(value) > 2
    } - plain
    known -= {f"the {name}" for name in ontology.names}  # places for a taxi, and plain words in any other reply
    any_value = re.compile(rf"\d|\b({'|'.join(map(re.escape, known))})\b")
    outcomes, exchanges = play(open_world(root, "test")[2](2000, 0), bundle.policy, keep=2000)
    turns = [(each, row) for row in range(2000) for each in exchanges[: int(outcomes["turns"][row])]][:10_000]
    invented = generated = 0
    for exchange, row in turns:
        said, skill = ontology.decode(exchange.agent[row]), bundle.skills.name(exchange.features[row : row + 1])[0]
        text = voice.word(said, skill, ontology.decode(exchange.user[row]))
        generated += text != word(said, ontology)
        for value in sorted((act[3].casefold() for act in said if act[3]), key=len, reverse=True):
            text = text.casefold().replace(value, "#")
        if found := any_value.search(re.sub(r"\(.*?\)", "", text.casefold())):  # brackets list a slot's options
            invented += 1
            print(f"'{found[0]}' in: {text}")
    high = binomtest(invented, len(turns)).proportion_ci().high
    print(f"{len(turns):,} replies, {generated:,} in T5's words: {invented} invent a value (at most {high:.2%})")


def speed(root, latest):
    """One message or reply at a time, in CPU time on one thread."""
    corpus, agent = Corpus.read(latest("labelled")), load_bundle(latest("candidate")).agent
    texts = corpus.where(pl.col("split") == "test").turns.filter(pl.col("speaker") == "user")["text"].unique().sort()
    spent = []
    for text in texts.sample(600, seed=0):
        began = time.process_time()
        (weighed,) = agent.consider([None], [Message(text)])
        agent.say(weighed, weighed.action)
        spent.append(1000 * (time.process_time() - began))
    print("a turn of new text: {:.1f} ms, p99 {:.1f}".format(*np.percentile(spent[100:], (50, 99))))

    job = SimpleNamespace(input=lambda _: latest("candidate") / "skills")
    turns = replies(corpus, Replay.read(latest("replay")), job).filter(pl.col("split") == "test")
    turns = turns.join(pl.read_parquet(latest("labelled") / MARK), on=["conversation_id", "turn"], how="anti")
    scored, writer = (
        examples(turns.sample(50, seed=0), Listening(agent.ontology)),
        Writer.load(latest("generator") / "model"),
    )
    engines = {"dialoop": lambda ids, present: writer.decoder.generate(ids, present)[0]}
    for name, model in (("transformers, fp32", writer.model), ("transformers, bf16", writer.decoder.model)):
        engines[name] = lambda ids, present, model=model: model.generate(
            input_ids=ids, attention_mask=present, max_new_tokens=MAX_TOKENS
        )[0, 1:].tolist()
    written, spent = {name: [] for name in engines}, dict.fromkeys(engines, 0.0)
    for ids in writer.encode([each.prompt for each in scored]):  # in turn, so that load weighs on all alike
        for name, engine in engines.items():
            began = time.process_time()
            written[name].append(writer.decode(engine(*writer.pad([ids]))))
            spent[name] += time.process_time() - began
    for name in engines:
        print(f"{name}: {1000 * spent[name] / len(scored):.0f} ms a reply, BLEU {bleu(written[name], scored):.1f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (states, values, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    store = ArtifactStore(open_world(options.project)[0])
    for part in options.only or parts:
        parts[part](options.project, lambda artifact: store.latest(artifact)[0])
