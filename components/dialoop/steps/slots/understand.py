"""The `understand` step: a reader of users' messages, from the corpus's annotated turns and from made-up ones."""

import random
import re
from dataclasses import replace

import polars as pl

from dialoop.agent.slots_text import Notes
from dialoop.core.records import Corpus
from dialoop.learning.reading import train_reader
from dialoop.pipeline.step import Job
from dialoop.simulators.slots.spoken.lessons import make_lessons
from dialoop.steps.slots.encode import model_source
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.understanding.lessons import HUMAN, Lesson, corpus_lessons, setting
from dialoop.text.hardware import reproducible
from dialoop.text.tokens import TokenEncoder

_MOST_TURNS, _REFERENCES = 24_000, 8
_FAREWELL = re.compile(r"bye|\ball\b(?! (of )?your| the)|everything|nothing|\b(that.s|is) it\b|^no\b|have a|done", re.I)


def run(job: Job) -> None:
    settings, seed, folder = job.settings.understanding, job.settings.seed, job.outputs["understanding"]
    ontology, corpus = Ontology(Schema.read(job.input("schema"))), Corpus.read(job.input("labelled"))
    turns = corpus.where(HUMAN & (pl.col("split") == "train")).turns
    spoken = [_parted(each) for each in corpus_lessons(turns, "user") if each.acts is not None]
    spoken = random.Random(seed).sample(spoken, min(len(spoken), _MOST_TURNS))
    with reproducible(seed):
        encoder = TokenEncoder(model_source(job, job.settings.encoder.model))
        made, lacking = make_lessons(ontology, encoder, settings.lessons, seed)
        reader = train_reader([*spoken, *made], lacking, ontology, encoder, "user", settings.epochs, seed, job.progress)
        texts = [each.text for each in made[:100]]
        found = zip(texts, reader.read(texts, [setting("", ())] * len(texts)), strict=True)
    references = [(text, each.act) for text, readings in found for each in readings[:1] if each.probability > 0.95]
    reader.save(folder)
    notes = Notes(confidence=settings.confidence, references=references[:_REFERENCES])
    (folder / "notes.json").write_text(notes.model_dump_json(), encoding="utf-8")


def _parted(lesson: Lesson) -> Lesson:
    """A corpus labels whatever ends a dialogue as its end. Live, a mere thank-you must not hang up."""
    acts = [act for act in lesson.acts or () if act[0] not in ("bye", "thank", "greet")]
    if not acts and re.search("thank|bye", lesson.text, re.IGNORECASE):
        return replace(lesson, acts=[("bye" if _FAREWELL.search(lesson.text) else "thank", "general", "", "")])
    return replace(lesson, acts=acts or [act for act in lesson.acts or () if act[0] == "bye"])
