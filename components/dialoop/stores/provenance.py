"""Whose conversations a model was made from, as fingerprints, so that an erasure can name the models it touches."""

from pathlib import Path

import polars as pl

from dialoop.stores.erasures import Erasures, fingerprints

FILE_NAME = "provenance.parquet"


def write_provenance(conversations: pl.DataFrame, folder: Path) -> Path:
    earliest = conversations.select(earliest=pl.col("started_at").min())
    fingerprints(conversations).join(earliest, how="cross").write_parquet(folder / FILE_NAME)
    return folder / FILE_NAME


def was_trained_on(path: Path, erasures: Erasures) -> bool:
    erased = erasures.listed()
    if erasures.before:
        erased |= pl.col("earliest") < erasures.before
    return bool(pl.scan_parquet(path, glob=False).select(erased.any()).collect().item())
