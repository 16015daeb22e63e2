"""The one conversation record. Corpora, simulated dialogues and served traffic are these two tables."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

_TIME = pl.Datetime("us", "UTC")
SPEAKERS = ("user", "agent", "human")  # a human is a person who took over from the agent
SPLITS = ("train", "validation", "test")

CONVERSATIONS = pl.Schema(
    {
        "conversation_id": pl.String(),
        "user_id": pl.String(),
        "split": pl.String(),
        "source": pl.String(),  # the reader's format, "simulated" or "served"
        "started_at": _TIME,
        "outcome": pl.Float64(),  # null is unknown, not "no"
        "outcome_at": _TIME,
        "segment": pl.String(),
        "context": pl.String(),  # JSON: what the bot knows from the start
        "goal": pl.String(),  # JSON: what only the user knows
        "arm": pl.String(),
        "model_version": pl.String(),
    }
)
TURNS = pl.Schema(
    {
        "conversation_id": pl.String(),
        "turn": pl.Int32(),  # the message's position in its conversation, from 0, all speakers counted
        "speaker": pl.String(),
        "text": pl.String(),
        "acts": pl.List(pl.List(pl.String())),  # [intent, domain, slot, value] each; null is not annotated
        "sent_at": _TIME,
        "action": pl.String(),  # the menu entry, where the agent was dialoop
        "propensity": pl.Float64(),
    }
)


@dataclass(frozen=True)
class Corpus:
    """Conversations, and their turns in order."""

    conversations: pl.DataFrame
    turns: pl.DataFrame

    @classmethod
    def of(cls, conversations: pl.DataFrame, turns: pl.DataFrame) -> Self:
        """Sort both tables and give them the full schema; columns that are absent become null."""
        return cls(
            _conform(conversations, CONVERSATIONS).sort("conversation_id"),
            _conform(turns, TURNS).sort("conversation_id", "turn"),
        )

    @classmethod
    def from_rows(cls, conversations: Sequence[Mapping[str, Any]], turns: Sequence[Mapping[str, Any]]) -> Self:
        return cls.of(pl.DataFrame(conversations, schema=CONVERSATIONS), pl.DataFrame(turns, schema=TURNS))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("conversations", "turns")))

    def write(self, folder: Path) -> None:
        self.conversations.write_parquet(folder / "conversations.parquet")
        self.turns.write_parquet(folder / "turns.parquet")

    def where(self, condition: pl.Expr) -> Self:
        """Keep the conversations that meet the condition, with their turns."""
        kept = self.conversations.filter(condition)
        return type(self)(kept, self.turns.join(kept, on="conversation_id", how="semi", maintain_order="left"))


def assign_splits(keys: Iterable[str], held_out: tuple[float, float] = (0.1, 0.1), salt: str = "") -> list[str]:
    """Split by hash, so that a key never changes sides. `held_out` is the share of validation and of test."""
    validation, test = held_out
    places = (int.from_bytes(hashlib.sha256((salt + key).encode()).digest()[:8]) / 2**64 for key in keys)
    return ["test" if place < test else "validation" if place < test + validation else "train" for place in places]


def _conform(table: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    absent = [pl.lit(None).alias(name) for name in schema if name not in table.columns]
    return table.with_columns(absent).select(pl.col(name).cast(kind) for name, kind in schema.items()).head(len(table))
