"""Put each conversation's messages in order, drop repeated rows, and join what one speaker said in a row."""

import polars as pl

from dialoop.core.errors import InputError
from dialoop.ingest.exports.messages import Drops

_ID = "conversation_id"
_SAME = pl.col(_ID) == pl.col(_ID).shift()
_TOLERATED = 0.01  # the share of conversations whose order may be in doubt


def drop_repeats(messages: pl.DataFrame, drops: Drops) -> pl.DataFrame:
    """Equal words are a repeated row only if their id, number or time matches too: people do say "ok" twice."""
    # A time that every row of a conversation shares is the conversation's, and says nothing of its messages.
    timed = messages.group_by(_ID).agg(pl.col("sent_at").drop_nulls().n_unique())["sent_at"].gt(1).any()
    unnamed = pl.col("message_id").is_null()
    marks = [pl.col("message_id"), pl.when(unnamed).then("order"), pl.when(unnamed & timed).then("sent_at")]
    said = pl.col("text").str.to_lowercase().str.replace_all(r"\s+", " ")
    first = pl.struct(_ID, "speaker", said, *marks).is_first_distinct()
    kept = messages.filter(first | pl.all_horizontal(mark.is_null() for mark in marks))
    drops["Repeated rows"] += len(messages) - len(kept)
    return kept


def arrange(messages: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """By number, then by time, then by whichever of the file's order and the ids has the speakers take turns."""
    rows = messages.with_row_index("row").sort(_ID, "row")
    rows = rows.with_columns(
        pl.col("order").forward_fill().backward_fill().over(_ID),
        # A transcript's own order stands, whatever its clocks say.
        time=pl.when(pl.col("listed").is_null()).then(pl.col("sent_at").forward_fill().backward_fill().over(_ID)),
        number=pl.col("message_id").str.extract(r"(\d{1,18})$").cast(pl.Int64, strict=False),
    )
    # Transcripts that share an id follow each other.
    rows = rows.with_columns(
        order=pl.when(pl.col("listed").is_null()).then("order"), row=pl.col("row").cast(pl.Int64)
    ).with_columns(rank=pl.struct("order", "time").rank("dense").cast(pl.Int64))
    rising, falling = (pl.col("rank").diff().sign().eq(sign) & _SAME for sign in (1, -1))
    if rows.select(falling.sum() > 10 * rising.sum()).item():  # the newest first
        rows = rows.with_columns(-pl.col("row")).sort(_ID, "row")
    by_file, by_id = rows.sort(_ID, "rank", "row"), rows.sort(_ID, "rank", "number", "row")
    if not rows["number"].has_nulls() and _exchanges(by_id) > _exchanges(by_file):
        return by_id.select(messages.columns)
    shuffled = rows.filter(falling.any().over(_ID))
    doubtful = shuffled.filter(pl.col("speaker").n_unique().over(_ID, "rank") > 1)[_ID].unique().sort()
    if len(doubtful) > _TOLERATED * rows[_ID].n_unique():
        raise InputError(
            f"In {len(doubtful):,} conversations, such as '{doubtful[0]}', the rows are unsorted and both sides have "
            "a message with the same time or number, so their order is unknown. Export them in order, or name a "
            "column that numbers the messages in mapping.order."
        )
    if len(doubtful):
        notes.append(f"In {len(doubtful):,} unsorted conversations, messages with equal times kept the file's order.")
    return by_file.select(messages.columns)


def _exchanges(rows: pl.DataFrame) -> int:
    return int(rows.select((_SAME & (pl.col("speaker") != pl.col("speaker").shift())).sum()).item())


def join_runs(messages: pl.DataFrame) -> pl.DataFrame:
    """Turns. Each has the position of its first message, and a line for each of its messages."""
    return (
        messages.with_columns(turn=pl.int_range(pl.len()).over(_ID), run=pl.struct(_ID, "speaker").rle_id())
        .group_by("run", maintain_order=True)
        .agg(pl.col(_ID, "turn", "speaker").first(), pl.col("text").str.join("\n"), pl.col("sent_at").min())
        .drop("run")
    )
