"""The `encode` step: the bank of generated replies that pass the checks, and the training states with their menus."""

import polars as pl

from dialoop.agent.bargain_replay import fold
from dialoop.agent.bargain_transitions import transitions_of
from dialoop.core.findings import Findings, Table
from dialoop.core.records import Corpus
from dialoop.pipeline.step import Job
from dialoop.steps.bargain.candidates import CANDIDATES
from dialoop.tasks.bargain.bank import Bank, Entry
from dialoop.tasks.bargain.menu import KINDS
from dialoop.tasks.bargain.wording import polish
from dialoop.text.encoder import Encoder

_SAMPLE = 2000  # messages from which the embeddings' reduction is fitted


def run(job: Job) -> None:
    folder, model = job.outputs["bank"], job.settings.encoder.model
    negotiations = list(fold(Corpus.read(job.input("corpus")), "train"))
    generated = pl.read_parquet(job.input("candidates") / CANDIDATES, glob=False)
    entries = [
        Entry(heard, after_bid, kind, template)
        for heard, after_bid, kind, text in generated.iter_rows()
        if (template := polish(text, kind, after_bid))
    ]
    texts = list(dict.fromkeys(moment.event.masked for each in negotiations for moment in each.moments))
    bank = Bank.fit(Encoder(model), entries, texts[:: -(-len(texts) // _SAMPLE)])
    transitions_of(negotiations, bank)[0].write(job.outputs["transitions"])
    bank.write(folder / "assets")
    rows: list[list[str | int | float | None]] = []
    for kind in KINDS:
        kept = [entry.template for entry in entries if entry.kind == kind]
        rows.append([kind, int((generated["kind"] == kind).sum()), len(kept), len(set(kept))])
    columns = ["kind of reply", "generated", "passed the checks", "distinct"]
    Findings(tables=[Table(title="Generated replies", columns=columns, rows=rows)]).write(folder)
