"""Whose conversations a model was made from, as fingerprints, so that an erasure can name the models it touches."""

from pathlib import Path

import polars as pl

from dialoop.stores.erasures import Erasures, fingerprint

FILE_NAME = "provenance.parquet"


def write_provenance(conversations: pl.DataFrame, folder: Path) -> Path:
    columns = {
        column: pl.Series([one and fingerprint(one) for one in conversations[column]], dtype=pl.String)
        for column in ("user_id", "conversation_id")
    }
    table = pl.DataFrame({**columns, "earliest": conversations.select(pl.col("started_at").min()).item()})
    table.with_columns(pl.col("earliest").cast(conversations.schema["started_at"])).write_parquet(folder / FILE_NAME)
    return folder / FILE_NAME


def was_trained_on(path: Path, erasures: Erasures) -> bool:
    erased = pl.col("user_id").is_in(erasures.users) | pl.col("conversation_id").is_in(erasures.conversations)
    if erasures.before:
        erased |= pl.col("earliest") < erasures.before
    return bool(pl.scan_parquet(path, glob=False).select(erased.any()).collect().item())
