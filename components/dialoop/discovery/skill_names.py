"""Names and example turns for skills, taken from what agents did in them."""

from collections import Counter

import polars as pl

_EXAMPLES = 4


def name_skills(turns: pl.DataFrame, count: int) -> list[str]:
    """`turns` has, for each agent turn, its `action` and the skills `before` and `after` it.

    A skill is named for what agents do in it, or for what they have just done if that marks it out better.
    """
    known = turns.drop_nulls("action")
    drafts = []
    for skill in range(count):
        does, follows = (_commonest(known, column, skill) for column in ("before", "after"))
        if does and follows and does[0] != follows[0]:
            brief = does[0] if does[1] >= follows[1] else f"after {follows[0]}"
            drafts.append((brief, f"{does[0]} after {follows[0]}"))
        else:
            brief = does[0] if does else f"after {follows[0]}" if follows else "unvisited by agents"
            drafts.append((brief, brief))
    briefs, seen, names = Counter(brief for brief, _ in drafts), Counter[str](), []
    for brief, full in drafts:
        name = (brief if briefs[brief] == 1 else full).replace("_", " ")
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def example_turns(turns: pl.DataFrame, skill: int) -> list[str]:
    """What agents most often said in the skill, or on their way into it if that is what it is named for."""
    does, follows = (_commonest(turns.drop_nulls("action"), column, skill) for column in ("before", "after"))
    side = "after" if follows and (not does or follows[1] > does[1]) else "before"
    texts = turns.filter(pl.col(side) == skill, pl.col("text").str.len_chars() > 0)
    usual = texts.with_columns(alike=pl.len().over("action") * pl.col("action").is_not_null())
    counts = usual.group_by("text").agg(pl.col("alike").max(), pl.len())
    return counts.sort("alike", "len", "text", descending=[True, True, False])["text"].head(_EXAMPLES).to_list()


def _commonest(turns: pl.DataFrame, column: str, skill: int) -> tuple[str, float] | None:
    """The action that goes best with the skill, and their F1."""
    inside = pl.col(column) == skill
    size = turns.select(inside.sum()).item()
    scores = turns.group_by("action").agg(score=2 * inside.sum() / (pl.len() + size)).filter(pl.col("score") > 0)
    return scores.sort("score", "action", descending=[True, False]).row(0) if len(scores) else None
