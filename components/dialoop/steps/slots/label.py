"""The `label` step: acts for the agent's turns that have none, from a reader trained on those that do."""

import polars as pl

from dialoop.core.findings import Findings, Table
from dialoop.core.records import Corpus
from dialoop.pipeline.step import Job
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.understanding.lessons import corpus_lessons

MARK = "model_labelled.parquet"  # conversation_id and turn of each turn whose acts are the model's
_LEAST_TURNS, _MOST_TURNS, _EPOCHS, _CHUNK = 500, 20_000, 8, 4096


def run(job: Job) -> None:
    corpus, folder = Corpus.read(job.input("corpus")), job.outputs["labelled"]
    own = corpus.where(pl.col("source") != "served")
    turns = own.turns.filter(pl.col("speaker") == "agent").join(
        own.conversations.select("conversation_id", "split"), on="conversation_id", maintain_order="left"
    )
    unlabelled = turns.filter(pl.col("acts").is_null())
    taught = turns.filter(pl.col("acts").is_not_null(), pl.col("split") == "train")
    if unlabelled.is_empty() or len(taught) < _LEAST_TURNS:
        unlabelled = unlabelled.clear()
    else:
        unlabelled = unlabelled.with_columns(acts=_label(job, own, turns["split"].to_list()))
        update = unlabelled.select("conversation_id", "turn", "acts")
        corpus = Corpus.of(corpus.conversations, corpus.turns.update(update, on=["conversation_id", "turn"]))
    corpus.write(folder)
    unlabelled.select("conversation_id", "turn").write_parquet(folder / MARK)


def _label(job: Job, corpus: Corpus, splits: list[str]) -> pl.Series:
    from dialoop.evaluation.reading import f1
    from dialoop.learning.reading import train_reader
    from dialoop.steps.slots.encode import model_source
    from dialoop.text.hardware import reproducible
    from dialoop.text.tokens import TokenEncoder

    ontology, seed = Ontology(Schema.read(job.input("schema"))), job.settings.seed
    lessons = list(zip(corpus_lessons(corpus.turns, "agent"), splits, strict=True))
    taught = [each for each, split in lessons if each.acts is not None and split == "train"][:_MOST_TURNS]
    checked = [each for each, split in lessons if each.acts is not None and split == "validation"]
    wanted = [*checked, *(each for each, _ in lessons if each.acts is None)]
    with reproducible(seed):
        encoder = TokenEncoder(model_source(job, job.settings.encoder.model), contextual=False)
        reader, found = train_reader(taught, (), ontology, encoder, "agent", _EPOCHS, seed, job.progress), []
        for first in range(0, len(wanted), _CHUNK):
            chunk = wanted[first : first + _CHUNK]
            for readings in reader.read([each.text for each in chunk], [each.setting for each in chunk]):
                found.append(list(dict.fromkeys(each.act for each in readings if each.probability >= 0.5)))
    score = f1(
        [{act[:3] for act in acts} for acts in found[: len(checked)]],
        [{act[:3] for act in each.acts or ()} for each in checked],
    )
    note = f"The acts of {len(wanted) - len(checked):,} agent turns are model-labelled"
    note += f", by a reader that was trained on {len(taught):,} annotated ones."
    table = Table(
        title="The labeller on annotated validation turns",
        columns=["Turns", "Act F1"],
        rows=[[len(checked), round(score, 3)]],
    )
    Findings(notes=[note], tables=[table]).write(job.outputs["labelled"])
    return pl.Series([[list(act) for act in acts] for acts in found[len(checked) :]], dtype=pl.List(pl.List(pl.String)))
