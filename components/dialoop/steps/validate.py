"""Check a corpus of any task, and write the Data Docs."""

from dialoop.core.records import Corpus
from dialoop.ingest.expectations import check_corpus
from dialoop.pipeline.step import Job


def run(job: Job) -> None:
    corpus = Corpus.read(job.input("corpus"))
    job.published["data_docs"] = check_corpus(corpus, job.outputs["validation"])
    job.summary.update(
        conversations=len(corpus.conversations),
        turns=len(corpus.turns),
        outcome_mean=corpus.conversations["outcome"].mean(),
    )
