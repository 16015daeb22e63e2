"""Draft an action's entry in the catalogue from the turns that were mined into it."""

import re

import polars as pl

from dialoop.tasks.logs.catalogue_flags import asks_for_contact
from dialoop.text.redaction import CONTACTS

_WORDINGS = 5
_EXAMPLES = 8
_LONGEST = 600  # characters of a wording
_LEAST_PART = 0.4  # of its messages; a smaller sentence is an aside, and does not do what they do
_SENTENCE = r"(?:[^.!?\x{3002}\x{ff01}\x{ff1f}]|\.[^\s.])+[.!?\x{3002}\x{ff01}\x{ff1f}]*"
_PLACEHOLDER = r"\[[A-Z]+\]"
_NAME = r"(?:(?:mr|mrs|ms)\.? )?\[NAME\]"
_WITHOUT_NAMES = {  # where a message reads as well without the name: in address, and in an agent's introduction
    rf"(?i)(?:,|\b(hi|hello|hey|thanks|thank you|great|perfect|okay|ok|sure|meet you)) {_NAME}([,.!?]|$)": "$1$2",
    rf"(?i)^{_NAME}, ": "",
    rf"(?i)(^|, )(?:i'm|i am|this is|my name is) {_NAME}(?: (?:from|with|at) [^,.!?]+)?, ": "$1",
}
_FAREWELL = re.compile(r"bye|have a (?:\w+ )?(?:day|night|evening|one)|take care|再见", re.I)
_ANYTHING_ELSE = re.compile(
    r"(?:any|some)thing (?:else|more|further)|(?:other|more|further) questions|be all|还有|其他", re.I
)


def agent_turns(turns: pl.DataFrame) -> pl.DataFrame:
    """The agents' turns, each with `last`, and `won` where the customer's reply gives a contact."""
    last = (pl.col("conversation_id") != pl.col("conversation_id").shift(-1)).fill_null(True)
    gives = pl.col("text").str.contains_any(list(CONTACTS)) & (pl.col("speaker") == "user")
    marked = turns.with_columns(last=last, won=(gives.shift(-1) & ~last).fill_null(False))
    return marked.filter(pl.col("speaker") == "agent", pl.col("text").is_not_null())


def propose_wordings(turns: pl.DataFrame, recurrence: int) -> dict[int, list[str]]:
    """For each cluster, the messages or sentences that agents used with many customers. None holds a placeholder.

    `turns` has text, cluster and customer. A wording far rarer than the best is left out: it suits fewer customers.
    """
    text = pl.col("text")
    for pattern, rest in _WITHOUT_NAMES.items():
        text = text.str.replace_all(pattern, rest)
    text = pl.when(text == pl.col("text")).then(text).otherwise(text.str.head(1).str.to_uppercase() + text.str.slice(1))
    said = turns.select("cluster", "customer", message=text)
    whole = said.with_columns(text="message")
    parts = said.with_columns(text=pl.col("message").str.extract_all(_SENTENCE)).explode("text", empty_as_null=True)
    parts = parts.with_columns(pl.col("text").str.strip_chars()).filter(
        pl.col("text") != pl.col("message"), pl.col("text").str.len_bytes() >= 12
    )
    found = (
        pl.concat([whole, parts])
        .filter(~pl.col("text").str.contains(_PLACEHOLDER), pl.col("text").str.len_chars().is_between(1, _LONGEST))
        .group_by("cluster", "text")
        .agg(
            customers=pl.col("customer").n_unique(),
            part=(pl.col("text").str.len_chars() / pl.col("message").str.len_chars()).mean(),
        )
        # A sentence that other actions have too, such as "Thank you.", is not what this one does.
        .filter(pl.col("customers") >= recurrence, pl.col("customers") > pl.col("customers").sum().over("text") / 2)
        .filter(pl.col("part") >= _LEAST_PART)
        .with_columns(score=(pl.col("customers") * pl.col("part") ** 3).round(6))
        .filter(pl.col("score") >= pl.col("score").max().over("cluster") / 2)
        .sort("score", "text", descending=[True, False])
    )
    wordings: dict[int, list[str]] = {}
    for cluster, wording in found.select("cluster", "text").iter_rows():
        chosen = wordings.setdefault(cluster, [])
        if len(chosen) < _WORDINGS and not any(wording.lower() in other.lower() for other in chosen):
            chosen.append(wording)
    return wordings


def pick_examples(turns: pl.DataFrame) -> list[str]:
    """Typical turns of one cluster, one from each of its largest prototypes. They anchor its id in later runs."""
    length = pl.col("text").str.len_chars()
    counted = turns.group_by("prototype", "text").len()
    ranked = counted.with_columns(
        size=pl.col("len").sum().over("prototype"), odd=(length - length.median().over("prototype")).abs()
    ).sort("len", "odd", "text", descending=[True, False, False])
    ranked = ranked.with_columns(place=pl.int_range(pl.len()).over("prototype"))
    examples = ranked.sort("place", "size", "text", descending=[False, True, False])["text"].head(_EXAMPLES)
    return examples.to_list()


def is_contact_request(turns: pl.DataFrame, wordings: list[str]) -> bool:
    """By its words, or by what customers do next, which works in any language."""
    texts = turns["text"].gather_every(max(1, len(turns) // 200))
    asking = sum(map(asks_for_contact, texts)) / max(1, len(texts))
    return any(map(asks_for_contact, wordings)) or asking > 0.3 or turns["won"].sum() > max(2, 0.2 * len(turns))


def is_closing(turns: pl.DataFrame, wordings: list[str]) -> bool | None:
    """None leaves it to each run's logs. Being last is not enough: a question may put customers off, or win them."""
    if questions := [wording for wording in wordings if re.search("[?\uff1f]", wording)]:
        return None if any(map(_ANYTHING_ELSE.search, questions)) else False
    farewell = bool(wordings) and all(map(_FAREWELL.search, wordings))
    return (len(turns) >= 3 and turns["last"].sum() >= (0.5 if farewell else 0.9) * len(turns)) or None
