import polars as pl
from tests.jobs import run_step

from dialoop.core.records import Corpus
from dialoop.core.settings.method import SimulatorSettings
from dialoop.simulators.slots.logs import generate_logs
from dialoop.steps.slots import label


def test_hidden_acts_are_recovered_and_marked_as_the_models(shop, tmp_path):
    corpus = generate_logs(shop, SimulatorSettings(), 200, 0)
    hidden = (pl.col("speaker") == "agent") & (pl.col("conversation_id") >= "dialogue-0000180")
    Corpus(corpus.conversations, corpus.turns.with_columns(acts=pl.when(~hidden).then("acts"))).write(tmp_path)
    shop.schema.write(tmp_path)
    run_step(label.run, {"corpus": tmp_path, "schema": tmp_path}, {"labelled": tmp_path / "out"})
    found, truth = Corpus.read(tmp_path / "out").turns, corpus.turns
    assert found.filter(~hidden).equals(truth.filter(~hidden))
    assert pl.read_parquet(tmp_path / "out" / label.MARK).equals(truth.filter(hidden).select("conversation_id", "turn"))
    pairs = zip(*(turns.filter(hidden)["acts"].to_list() for turns in (found, truth)), strict=True)
    assert pl.Series([sorted(one) == sorted(other) for one, other in pairs]).mean() > 0.7
