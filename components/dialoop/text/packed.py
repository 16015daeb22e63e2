"""BERT's forward pass with the texts laid end to end, so that only attention spends time on padding.

A server's batch mixes short and long messages, and half of a padded batch would be padding.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


class PackedBert:
    def __init__(self, model: Any) -> None:
        """`model` is a transformers BertModel."""
        self._model, self._heads = model, model.config.num_attention_heads
        projections = [(each.query, each.key, each.value) for each in (it.attention.self for it in model.encoder.layer)]
        self._weights = [torch.cat([each.weight.detach() for each in three]) for three in projections]
        self._biases = [torch.cat([each.bias.detach() for each in three]) for three in projections]

    def __call__(self, ids: Tensor, present: Tensor) -> Tensor:
        """Hidden states [texts, width, size] for right-padded ids; where no token is present they mean nothing."""
        text, position = present.nonzero(as_tuple=True)
        places = (present.flatten().cumsum(0) - 1).view_as(present)  # [texts, width] -> packed row
        # oneDNN compiles and keeps a kernel for every shape, so the number of rows is rounded up.
        spare = -len(text) % (8 if len(text) <= 64 else 32)
        text, position = functional.pad(text, (0, spare)), functional.pad(position, (0, spare))
        packed = ids[text, position][None]
        hidden = self._model.embeddings(packed, token_type_ids=torch.zeros_like(packed), position_ids=position[None])[0]
        visible = present.bool()[:, None, None]
        for layer, weight, bias in zip(self._model.encoder.layer, self._weights, self._biases, strict=True):
            mixed = functional.linear(hidden, weight, bias).float()[places]
            query, key, value = mixed.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value, visible).transpose(1, 2)
            hidden = layer.attention.output(attended[text, position].flatten(1).to(hidden.dtype), hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        states: Tensor = hidden[places]
        return states
