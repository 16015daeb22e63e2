"""The outcome table of served traffic: who was assigned to what, and how it ended for each.

Good news tends to be reported sooner than none. Taking just the outcomes that are in would therefore flatter an arm,
so rows are settled strictly in the order of assignment, and a row that has waited out the window counts as a failure.
"""

from datetime import datetime, timedelta

import polars as pl

from dialoop.core.settings.experiment import ExperimentSettings

MOST_TURNS = 50  # a user's replies count up to here, because a confidence sequence needs a bound
_STRAGGLERS = 0.05  # for learning: so many conversations may lack an outcome without holding back all later ones


def outcome_table(
    conversations: pl.DataFrame, exchanges: pl.DataFrame, settings: ExperimentSettings, now: datetime
) -> pl.DataFrame:
    """A row for each user of each experiment, in the order of assignment. A conversation with no user is its own.

    experiment, user, conversation (the first), arm, assigned_at, outcome_at, success, return, turns, handoff;
    `crossed` marks a user seen in both arms, `clipped` a return out of range, `settled` a row that may be judged.
    """
    window, (least, most) = timedelta(hours=settings.outcome_window_hours), settings.outcome_range
    effort = exchanges.group_by("conversation_id").agg(turns=pl.len(), handoff=pl.col("handoff").any())
    unit = ["experiment", "user", "anonymous"]
    deadline = pl.col("started_at").min().over(unit) + window
    best = pl.col("outcome").max().fill_null(0)
    return (
        conversations.filter(pl.col("experiment").is_not_null())
        .join(effort, on="conversation_id")
        .with_columns(user=pl.coalesce("user_id", "conversation_id"), anonymous=pl.col("user_id").is_null())
        .with_columns(crossed=pl.col("arm").n_unique().over(unit) > 1, deadline=deadline)
        .filter(pl.col("started_at") <= pl.col("deadline"))
        .with_columns(pl.when(pl.col("outcome_at") <= pl.col("deadline")).then(pl.col("outcome", "outcome_at")))
        .sort("started_at", "conversation_id")
        .group_by(unit, maintain_order=True)
        .agg(
            pl.col("arm", "crossed").first(),
            pl.col("outcome_at").max(),
            pl.col("handoff").any(),
            pl.col("turns").sum().clip(upper_bound=MOST_TURNS),
            best.clip(least, most).alias("return"),
            conversation=pl.col("conversation_id").first(),
            assigned_at=pl.col("started_at").first(),
            success=best > 0,
            clipped=~pl.col("outcome").max().is_between(least, most).fill_null(True),
            known=pl.col("outcome").is_not_null().all() | (pl.col("deadline").first() <= now),
        )
        .with_columns(settled=(~pl.col("known")).cum_sum().over("experiment") == 0)
        .drop("anonymous", "known")
    )


def settle_outcomes(conversations: pl.DataFrame, settings: ExperimentSettings, now: datetime) -> pl.DataFrame:
    """The outcomes to learn from: 0 where none came, and unknown where it is too early to tell."""
    if conversations["outcome"].is_null().all():  # outcomes reach this project by another way, or not at all
        return conversations
    young = pl.col("started_at") > now - timedelta(hours=settings.outcome_window_hours)
    reported = pl.col("outcome").is_not_null()
    nearly_all_in = reported & ((young & ~reported).cum_sum() <= _STRAGGLERS * young.cum_sum())
    settled = ~young | (nearly_all_in.cum_sum(reverse=True) > 0)
    return conversations.sort("started_at", "conversation_id").with_columns(
        outcome=pl.when(settled).then(pl.col("outcome").fill_null(0)), outcome_at=pl.when(settled).then("outcome_at")
    )
