"""T5's decoder as one lean loop: fused projections, a cache that is allocated once, and rows dropped as they end."""

import copy
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import linear

from dialoop.text.hardware import has_bf16

MAX_TOKENS = 56


class Decoder:
    def __init__(self, model: Any) -> None:
        """Takes a copy of a T5ForConditionalGeneration, in bf16 where that is native."""
        dtype = torch.bfloat16 if has_bf16(model.device) else torch.float32
        self.model, config = copy.deepcopy(model).to(dtype).eval().requires_grad_(False), model.config
        self._heads, self._size, self._epsilon = config.num_heads, (config.d_model,), config.layer_norm_epsilon
        self._scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
        self._layers = [block.layer for block in self.model.decoder.block]
        own = [layer[0].SelfAttention for layer in self._layers]
        self._fused = [torch.cat([each.q.weight, each.k.weight, each.v.weight]) for each in own]
        self._bias = own[0].compute_bias(MAX_TOKENS, MAX_TOKENS).float()  # [1, heads, from, to]

    @torch.no_grad()
    def generate(self, ids: Tensor, present: Tensor, temperature: float = 0) -> list[list[int]]:
        """Each row's tokens, up to and with the end mark. A temperature of 0 takes the likeliest token."""
        model, config = self.model, self.model.config
        encoded = model.encoder(input_ids=ids, attention_mask=present).last_hidden_state
        others = [layer[1].EncDecAttention for layer in self._layers]
        source = torch.stack(
            [torch.stack([self._split(each.k(encoded)), self._split(each.v(encoded))]) for each in others]
        )
        hidden_from = (1 - present[:, None, None].float()) * -1e9
        cache = source.new_empty(*source.shape[:4], MAX_TOKENS, config.d_kv)  # [layers, 2, rows, heads, tokens, size]
        token = ids.new_full((len(ids),), config.decoder_start_token_id)
        rows, written = list(range(len(ids))), [list[int]() for _ in ids]
        for at in range(MAX_TOKENS):
            logits = self._step(token, at, cache, source, hidden_from)
            token = torch.multinomial((logits / temperature).softmax(1), 1)[:, 0] if temperature else logits.argmax(1)
            going = []
            for place, (row, chosen) in enumerate(zip(rows, token.tolist(), strict=True)):
                written[row] += [] if written[row][-1:] == [config.eos_token_id] else [chosen]
                going += [place] if written[row][-1] != config.eos_token_id else []
            if not going:
                break
            if len(going) <= len(rows) // 2:
                rows, token, hidden_from = [rows[place] for place in going], token[going], hidden_from[going]
                cache, source = cache[:, :, going], source[:, :, going]
        return written

    def _step(self, token: Tensor, at: int, cache: Tensor, source: Tensor, hidden_from: Tensor) -> Tensor:
        """The logits of the next token. The residual stream and attention stay in fp32."""
        decoder, dtype = self.model.decoder, self._fused[0].dtype
        hidden, bias = decoder.embed_tokens.weight[token].float(), self._bias[:, :, at : at + 1, : at + 1]
        for (own, other, dense), fused, kept, given in zip(self._layers, self._fused, cache, source, strict=True):
            mixed = linear(self._normed(hidden, own), fused).view(len(token), 3, self._heads, -1).transpose(0, 1)
            kept[:, :, :, at] = mixed[1:]
            attended = _attend(mixed[0], kept[:, :, :, : at + 1], bias)
            hidden += linear(attended.to(dtype), own.SelfAttention.o.weight)
            query = linear(self._normed(hidden, other), other.EncDecAttention.q.weight)
            attended = _attend(query.view(len(token), self._heads, -1), given, hidden_from)
            hidden += linear(attended.to(dtype), other.EncDecAttention.o.weight)
            normed, block = self._normed(hidden, dense), dense.DenseReluDense
            if self.model.config.is_gated_act:
                inner = block.act(linear(normed, block.wi_0.weight)) * linear(normed, block.wi_1.weight)
            else:
                inner = block.act(linear(normed, block.wi.weight))
            hidden += linear(inner, block.wo.weight)
        normed = functional.rms_norm(hidden, self._size, None, self._epsilon) * decoder.final_layer_norm.weight
        logits: Tensor = linear((normed * self._scale).to(dtype), self.model.lm_head.weight)
        return logits.float()

    def _normed(self, hidden: Tensor, layer: Any) -> Tensor:
        weight: Tensor = layer.layer_norm.weight
        return functional.rms_norm(hidden, self._size, None, self._epsilon).to(weight.dtype) * weight

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self._heads, -1).transpose(1, 2).float()


def _attend(query: Tensor, pairs: Tensor, bias: Tensor) -> Tensor:
    """T5 does not scale its attention scores."""
    return functional.scaled_dot_product_attention(
        query[:, :, None].float(), pairs[0], pairs[1], bias, scale=1
    ).flatten(1)
