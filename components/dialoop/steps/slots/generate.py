"""The `generate` step: T5, fine-tuned on the corpus's replies and then tuned on success + BLEU - length."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl
import sacrebleu

from dialoop.agent.replay import Replay
from dialoop.core.dialogue import Act
from dialoop.core.errors import InputError
from dialoop.core.findings import Findings, Table
from dialoop.core.records import Corpus
from dialoop.learning.finetuning import Tuning, finetune, is_first_process
from dialoop.learning.writing import imitation, reinforcement
from dialoop.pipeline.step import Job
from dialoop.policies.network import load_network
from dialoop.policies.skills import SkillModel
from dialoop.steps.devices import on_devices
from dialoop.steps.slots.encode import model_source
from dialoop.steps.slots.label import MARK
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.generation.patterns import Pattern, prompt
from dialoop.tasks.slots.generation.voice import faithful, invents
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.wording import word
from dialoop.text.writer import Writer

_RL_SHARE, _RL_UPDATES_AN_EPOCH, _WORD_COST, _MOST_HOLES, _MOST_SCORED = 0.25, 150, 0.004, 12, 700
_BLEU = sacrebleu.BLEU(lowercase=True, effective_order=True)


class Example(NamedTuple):
    acts: list[Act]
    pattern: Pattern
    prompt: str
    wording: str


def run(job: Job) -> None:
    on_devices(job, f"{__name__}:train", job.settings.generation.devices)


def train(job: Job) -> None:
    settings, seed, folder = job.settings.generation, job.settings.seed, job.outputs["generator"]
    listening = Listening(Ontology(Schema.read(job.input("schema"))))
    turns = replies(Corpus.read(job.input("labelled")), Replay.read(job.input("replay")), job)
    annotated = turns.join(pl.read_parquet(job.input("labelled") / MARK), on=["conversation_id", "turn"], how="anti")
    scored = examples(
        annotated.filter(pl.col("split") == "test").sort("conversation_id", "turn")[:_MOST_SCORED], listening
    )
    # A reply with a value that its acts lack would teach the model to make values up.
    taught = [
        each
        for each in examples(turns.filter(pl.col("split") == "train"), listening)
        if each.pattern.fits(each.wording) and not invents(each.wording, listening)
    ]
    if not taught:
        raise InputError("generation.enabled is set, and the corpus has no reply with acts to learn from.")
    prompts, wordings = [each.prompt for each in taught], [each.wording for each in taught]
    writer = Writer.trimmed(model_source(job, settings.model), [*prompts, *wordings])
    rows = [_row("Templates", [_template(each, listening) for each in scored], scored, listening)]

    def reward(row: int, wording: str) -> float:
        """The simulated user hears only words, so a reply succeeds if they carry exactly its acts."""
        each = taught[row]
        likeness = _BLEU.sentence_score(_tokens(wording, each), [_tokens(each.wording, each)]).score / 100
        return faithful(wording, each.acts, listening) + likeness - _WORD_COST * len(wording.split())

    seconds, updates = 60 * settings.minutes, max(round(_RL_UPDATES_AN_EPOCH * settings.epochs), 1)
    stages = {
        "Fine-tuned": (imitation(writer, prompts, wordings, settings.epochs, seed), 1e-3, 1 - _RL_SHARE),
        "After RL": (reinforcement(writer, prompts, reward, updates, seed), 1e-4, _RL_SHARE),
    }
    notes = []
    for name, ((batches, loss), rate, share) in stages.items():
        tuning = Tuning(rate, share * seconds, name=name.lower().replace(" ", "-"))
        done = len(
            finetune(writer.model, batches, tuning, seed, loss=loss, checkpoints=job.checkpoints, progress=job.progress)
        )
        notes.append(f"{name}: {done:,} updates on {sum(map(len, batches[: done * settings.devices])):,} replies.")
        if is_first_process():
            vars(writer).pop("decoder", None)
            rows.append(_row(name, writer.write([each.prompt for each in scored]), scored, listening))
    if is_first_process():
        writer.save(folder / "model")
        title = f"Wording {len(scored):,} test replies from their annotated acts"
        table = Table(title=title, columns=["Wordings", "Delexicalised BLEU", "Pass the check", "Words"], rows=rows)
        Findings(notes=[f"The generator had {len(taught):,} replies to learn from.", *notes], tables=[table]).write(
            folder
        )


def replies(corpus: Corpus, replay: Replay, job: Job) -> pl.DataFrame:
    """The agent's turns that have acts, each with its split, its skill and the user's acts before it."""
    skills = load_network(job.input("skills"), SkillModel).name(replay.trajectories.features)
    named = replay.turns.select("conversation_id", "turn", "split", skill=pl.Series(skills))
    turns = corpus.where(pl.col("source") != "served").turns.with_columns(
        heard=pl.col("acts").shift().over("conversation_id")
    )
    turns = turns.filter(pl.col("speaker") == "agent", pl.col("acts").list.len() > 0)
    return turns.join(named, on=["conversation_id", "turn"], maintain_order="left")


def examples(turns: pl.DataFrame, listening: Listening) -> list[Example]:
    found, ontology = [], listening.ontology
    for text, said, heard, skill in turns.select("text", "acts", "heard", "skill").iter_rows():
        acts = [(i, d, s, v) for i, d, s, v in said if d == "general" or d in ontology.names]
        if (pattern := Pattern.of(acts, ontology)).key and len(pattern.valued) <= _MOST_HOLES:
            wording = pattern.wording(text, listening.lexicon, ontology)
            found.append(Example(acts, pattern, prompt(pattern, skill, heard or ()), wording))
    return found


def bleu(wordings: Sequence[str], scored: Sequence[Example]) -> float:
    written = [_tokens(wording, each) for wording, each in zip(wordings, scored, strict=True)]
    return _BLEU.corpus_score(written, [[_tokens(each.wording, each) for each in scored]]).score if scored else 0.0


def _tokens(wording: str, example: Example) -> str:
    """A hole counts as one token. Left as "[phone]", sacrebleu would see three, and BLEU would be flattered."""
    return re.sub(r"\[(\w+)\]", r"slot\1", example.pattern.named(wording))


def _template(example: Example, listening: Listening) -> str:
    text = word(example.acts, listening.ontology)
    return example.pattern.wording(re.sub(r" \([^()]*\)", "", text), listening.lexicon, listening.ontology)


def _row(name: str, wordings: list[str], scored: list[Example], listening: Listening) -> list[str | int | float | None]:
    passed = sum(faithful(wording, each.acts, listening) for wording, each in zip(wordings, scored, strict=True))
    count, words = max(len(scored), 1), sum(len(wording.split()) for wording in wordings)
    return [name, round(bleu(wordings, scored), 1), f"{passed / count:.0%}", round(words / count, 1)]
