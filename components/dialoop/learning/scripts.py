"""Fine-tunes a causal language model on scripts: a heading that it only reads, then lines that it learns to write."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.nn.functional import cross_entropy

from dialoop.core.protocols import Progress
from dialoop.learning.finetuning import IGNORED, Tuning, finetune, like_lengths, padded
from dialoop.pipeline.step import Shelf
from dialoop.text.causal import CausalModel

_LONGEST, _TOKENS_PER_BATCH = 384, 1024


def learn_scripts(
    name: str,
    scripts: Sequence[tuple[str, str]],
    always: Sequence[str],
    epochs: float,
    tuning: Tuning,
    seed: int,
    checkpoints: Shelf,
    progress: Progress,
) -> tuple[CausalModel, list[float]]:
    """The model, and each update's loss. It can write the tokens of the scripts' lines and of `always`."""
    model, tokenizer = CausalModel.pretrained(name)
    headings, lines = (
        tokenizer(list(texts), add_special_tokens=False)["input_ids"] for texts in zip(*scripts, strict=True)
    )
    spoken = sorted({token for ids in (*lines, *tokenizer(list(always))["input_ids"]) for token in ids})
    column = {token: place for place, token in enumerate(spoken)}
    inputs = [(heading + own)[:_LONGEST] for heading, own in zip(headings, lines, strict=True)]
    labels = [
        [*([IGNORED] * (len(heading) - 1) + [column[token] for token in own])[: len(ids) - 1], IGNORED]
        for heading, own, ids in zip(headings, lines, inputs, strict=True)
    ]
    # Half of distilgpt2's weights are embeddings, which so little text would only disturb.
    for layer in (model.get_input_embeddings(), model.get_output_embeddings()):
        layer.requires_grad_(False)
    language = CausalModel(model, tokenizer, spoken)

    def loss(model: Any, rows: list[int]) -> Tensor:
        ids = padded([inputs[row] for row in rows], 0).to(model.device)  # padding is on the right, so no token sees it
        wanted = padded([labels[row] for row in rows], IGNORED).to(model.device)
        hidden = model.base_model(ids, use_cache=False).last_hidden_state
        return cross_entropy(language.logits(hidden).flatten(0, 1), wanted.flatten(), ignore_index=IGNORED)

    batches = like_lengths(list(map(len, inputs)), _TOKENS_PER_BATCH, epochs, seed)
    return language, finetune(model, batches, tuning, seed, loss=loss, checkpoints=checkpoints, progress=progress)
