"""Whether an encoder's vocabulary covers the language of some texts."""

import re
from collections.abc import Sequence
from typing import Any

from dialoop.core.errors import InputError
from dialoop.text.redaction.vocabulary import HAN

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[a-z\u00c0-\u024f\u1e00-\u1eff]")
_MOST_UNCOVERED = 0.1  # the share of texts
_MOST_FOREIGN = 0.5
_ONE_LANGUAGE = 60_000  # no smaller vocabulary holds the words of several languages


def check_coverage(texts: Sequence[str], tokenizer: Any, model: str) -> None:
    """Embeddings of text that the model cannot spell, or spells letter by letter, would cluster by accident."""
    worded = [words for text in texts if (words := _WORD.findall(re.sub(r"\[\w+\]|https?://\S+", "", text.lower())))]
    if not worded:
        return
    encoded = tokenizer([" ".join(words) for words in worded], add_special_tokens=False, verbose=False)["input_ids"]
    uncovered, foreign = 0, []
    for words, ids in zip(worded, encoded, strict=True):
        letters = "".join(words)
        latin = len(_LATIN.findall(letters)) > len(letters) / 2
        small = len(tokenizer) < _ONE_LANGUAGE
        spelt_out = small and not latin and not re.search(f"[{HAN}]", letters) and len(ids) > 0.8 * len(letters)
        uncovered += spelt_out or len(ids) > 1.5 * len(letters) or ids.count(tokenizer.unk_token_id) > len(ids) / 5
        if latin and len(words) >= 4:
            foreign.append(small and len(ids) > 1.6 * len(words))
    share = max(uncovered, sum(foreign)) / len(worded)
    if uncovered > _MOST_UNCOVERED * len(worded) or sum(foreign) > _MOST_FOREIGN * max(len(foreign), 20):
        advice = (
            "a model for their language" if model == MULTILINGUAL else f"a multilingual one, such as {MULTILINGUAL}"
        )
        raise InputError(
            f"The encoder '{model}' does not cover the language of {share:.0%} of the messages. "
            f"Set encoder.model in dialoop.yaml to {advice}."
        )
