"""What must hold of every corpus, checked by Great Expectations."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.records import SPEAKERS, SPLITS, Corpus

os.environ["GX_ANALYTICS_ENABLED"] = "false"

import great_expectations as gx
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

expect: Any = gx.expectations
_ROWS_NAMED = 5


def check_corpus(corpus: Corpus, folder: Path) -> Path:
    """Write Data Docs under `folder` and return their index page. A failed check raises, naming its rows."""
    if corpus.conversations.is_empty() or corpus.turns.is_empty():
        raise InputError("The data holds no conversation. Check data.paths in dialoop.yaml.")
    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {
            "class_name": "TupleFilesystemStoreBackend",
            "base_directory": str(folder.resolve() / "data_docs"),
        },
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    context = gx.get_context(
        mode="ephemeral",
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            data_docs_sites={"corpus": site},
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        ),
    )
    faults = [
        *_run(context, "conversations", _conversation_facts(corpus), _conversation_checks()),
        *_run(context, "turns", _turn_facts(corpus), _turn_checks()),
    ]
    context.build_data_docs()
    if faults:
        raise InputError("\n".join(["The data failed its checks. Correct or remove these rows:", *faults]))
    return folder / "data_docs" / "index.html"


def _conversation_facts(corpus: Corpus) -> pl.DataFrame:
    """The checks see facts about the rows and no text, so that none reaches the Data Docs."""
    return corpus.conversations.select(
        "conversation_id",
        "split",
        has_turns=pl.col("conversation_id").is_in(corpus.turns["conversation_id"].unique().implode()),
        outcome_is_finite=pl.col("outcome").is_finite(),
    )


def _conversation_checks() -> list[Any]:
    return [
        expect.ExpectColumnValuesToNotBeNull(column="conversation_id", description="Every conversation has an id"),
        expect.ExpectColumnValuesToBeUnique(column="conversation_id", description="No two conversations share an id"),
        expect.ExpectColumnValuesToNotBeNull(column="split", description="Every conversation has a split"),
        _one_of("split", SPLITS, f"The split is one of {', '.join(SPLITS)}"),
        _one_of("has_turns", [True], "Every conversation has a turn"),
        _one_of("outcome_is_finite", [True], "An outcome is unknown or a finite number"),
    ]


def _turn_facts(corpus: Corpus) -> pl.DataFrame:
    return corpus.turns.select(
        "conversation_id",
        "turn",
        "propensity",
        pl.col("speaker").fill_null("").cast(pl.Categorical),
        has_conversation=pl.col("conversation_id")
        .is_in(corpus.conversations["conversation_id"].implode())
        .fill_null(False),
        has_own_position=pl.struct("conversation_id", "turn").is_unique() & (pl.col("turn") >= 0).fill_null(False),
        has_content=pl.col("text").is_not_null() | pl.col("acts").is_not_null(),
        acts_are_whole=pl.col("acts").list.eval((pl.element().list.len() == 4).fill_null(False)).list.all(),
    )


def _turn_checks() -> list[Any]:
    return [
        _one_of("has_conversation", [True], "Every turn belongs to a conversation"),
        _one_of("has_own_position", [True], "Every turn has a position of its own, from 0"),
        _one_of("speaker", SPEAKERS, f"The speaker is one of {', '.join(SPEAKERS)}"),
        _one_of("has_content", [True], "Every turn has text or acts"),
        _one_of("acts_are_whole", [True], "An act is an intent, a domain, a slot and a value"),
        expect.ExpectColumnValuesToBeBetween(
            column="propensity",
            min_value=0,
            max_value=1,
            strict_min=True,
            description="A propensity is above 0 and at most 1",
        ),
    ]


def _one_of(column: str, allowed: Sequence[str | bool], description: str) -> Any:
    return expect.ExpectColumnValuesToBeInSet(column=column, value_set=list(allowed), description=description)


def _run(context: Any, name: str, facts: pl.DataFrame, checks: list[Any]) -> Iterator[str]:
    """A line for each failed check."""
    batch = context.data_sources.add_pandas(name).add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
    suite = context.suites.add(gx.ExpectationSuite(name=name, expectations=checks))
    definition = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))
    for result in definition.run(batch_parameters={"dataframe": facts.to_pandas()}).results:
        if not result.success:
            rows = facts[result.result["partial_unexpected_index_list"][:_ROWS_NAMED]].iter_rows(named=True)
            named = "; ".join(
                f"conversation {row['conversation_id']!r}" + (f" turn {row['turn']}" if "turn" in row else "")
                for row in rows
            )
            count = result.result["unexpected_count"]
            more = f"; and {count - _ROWS_NAMED:,} more" if count > _ROWS_NAMED else ""
            yield f"- {result.expectation_config.description}, but not: {named}{more}"
