"""The network that reads acts off the encoder's token states.

Every token has a belief about the domain that it speaks of, and a score for each kind of act. An act's score is the
two added, so what is learned about "the phone number" in one domain holds in all of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialoop.policies.network import ILLEGAL, Network

_HEADS, _DIRECT, _DROPOUT = 4, 0.5, 0.3


class Inputs(NamedTuple):
    states: Tensor  # [batch, tokens, size]
    present: Tensor  # [batch, tokens]
    setting: Tensor  # [batch, facts]
    spans: Tensor  # [batch, mentions, tokens]: 1 on each mention's tokens
    readable: Tensor  # [batch, mentions, pointing]: the labels that each mention could have
    inexact: Tensor  # [batch, mentions]


class Scores(NamedTuple):
    """Log-probabilities."""

    pointing: Tensor  # [batch, mentions, 1 + pointing]; the first is "no act"
    fixed: Tensor  # [batch, kinds of fixed act, 1 + domains]; the first is "not said"
    domains: Tensor  # [batch, tokens, domains]
    peaks: Tensor  # [batch, kinds of fixed act]: the token that speaks most for each


class ReaderNetwork(Network):
    """Pointing labels take their value from a mention. Fixed ones are whole acts, such as a question."""

    kind = "reader"
    examples: Tensor  # [examples, size]: embeddings of taught sentences, whose acts are in `sizes`
    _kinds: Tensor
    _domains: Tensor
    _grouping: Tensor
    _allowed: Tensor

    def __init__(
        self,
        size: int,
        domains: Sequence[str],
        facts: Sequence[str],
        pointing: Sequence[Sequence[str]],
        fixed: Sequence[Sequence[str]],
        seen: Sequence[Sequence[str]],
        examples: Sequence[Sequence[str]],
        width: int = 128,
    ) -> None:
        super().__init__()
        self.sizes: dict[str, Any] = {"size": size, "domains": domains, "facts": facts, "pointing": pointing}
        self.sizes |= {"fixed": fixed, "seen": seen, "examples": examples, "width": width}
        pointed = list(dict.fromkeys((intent, slot) for intent, _, slot in pointing))
        self.kinds = list(dict.fromkeys(kind_of(act) for act in fixed))
        allowed = torch.zeros(len(self.kinds), len(domains))
        for act in fixed:
            allowed[self.kinds.index(kind_of(act)), slice(None) if act[1] == "general" else domains.index(act[1])] = 1
        kinds = torch.tensor([pointed.index((intent, slot)) for intent, _, slot in pointing], dtype=torch.long)
        places = torch.tensor([domains.index(domain) for _, domain, _ in pointing], dtype=torch.long)
        buffers = {"_kinds": kinds, "_domains": places, "_allowed": allowed}
        for name, buffer in (buffers | {"_grouping": torch.eye(len(pointed))[kinds]}).items():
            self.register_buffer(name, buffer, persistent=False)
        self.register_buffer("examples", torch.zeros(len(examples), size))
        self.words, self.setting = nn.Linear(size, width), nn.Linear(len(facts), width)
        self.marks = nn.Linear(len(pointed) + len(domains) + 1, width)
        self.near = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(2))
        self.attend, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(4))
        self.domain, self.stay = nn.Linear(width, len(domains)), nn.Linear(len(facts), len(domains), bias=False)
        self.pointing, self.fixed = nn.Linear(width, len(pointed)), nn.Linear(width, len(self.kinds))
        self.direct = nn.Linear(size, len(self.kinds) + len(domains), bias=False)
        nn.init.zeros_(self.direct.weight)
        nn.init.constant_(self.fixed.bias, -6.0)
        nn.init.normal_(self.setting.weight, std=0.2)
        nn.init.normal_(self.marks.weight, std=0.3)

    def forward(self, inputs: Inputs) -> Scores:
        hidden = self._read(inputs)
        # A linear path from the encoder keeps its sense of paraphrase, which other layers may trade for a close fit.
        direct = (self.direct(inputs.states) * _DIRECT).split([len(self.kinds), self.domain.out_features], 2)
        domains = (self.domain(hidden) + direct[1] + self.stay(inputs.setting)[:, None]).float().log_softmax(2)
        said = (self.fixed(hidden) + direct[0]).float().masked_fill(~inputs.present[..., None], ILLEGAL)
        means = inputs.spans / inputs.spans.sum(2, keepdim=True).clamp(min=1)
        pointing = self.pointing(means @ hidden).float()[..., self._kinds]
        with torch.autocast(hidden.device.type, enabled=False):
            pointing = (pointing + (means @ domains)[..., self._domains]).masked_fill(~inputs.readable, ILLEGAL)
            top, peaks = said.detach().max(1)  # the sum over tokens is a matrix product once this is taken out
            fixed = ((said - top[:, None]).clamp(min=-30).exp().mT @ domains.exp() + 1e-20).log() + top[..., None]
        fixed = fixed.masked_fill(self._allowed == 0, ILLEGAL)
        pointing, fixed = (functional.pad(scores, (1, 0)).log_softmax(2) for scores in (pointing, fixed))
        return Scores(pointing, fixed, domains, peaks)

    def _read(self, inputs: Inputs) -> Tensor:
        readable, present = inputs.readable.float(), inputs.present[..., None]
        owners = functional.one_hot(self._domains, self.domain.out_features).float()
        marks = torch.cat([readable @ self._grouping, readable @ owners, inputs.inexact[..., None]], 2).clamp(max=1)
        hidden: Tensor = functional.dropout(self.words(inputs.states), _DROPOUT, self.training)
        hidden = hidden + inputs.spans.mT @ self.marks(marks) + self.setting(inputs.setting)[:, None]
        hidden = hidden + self._neighbours(self.norms[0](hidden) * present, 0)
        query, key, value = self.attend(self.norms[1](hidden)).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        places = torch.arange(hidden.shape[1], device=hidden.device)
        ahead = (places[None] - places[:, None]).float()
        left, right = ahead.clamp(max=0), -ahead.clamp(min=0)
        # A word belongs to what was said before it, so two heads look mostly to the left, one near and one far.
        bias = torch.stack([0.05 * left + right, 0.4 * left + 2 * right, 0.4 * (left + right), 0 * ahead])
        bias = bias + ~inputs.present[:, None, None] * -1e4
        weights = (query @ key.mT * query.shape[3] ** -0.5 + bias).softmax(3)
        hidden = hidden + self.merge((weights @ value).transpose(1, 2).flatten(2))
        read: Tensor = self.norms[3](hidden + self._neighbours(self.norms[2](hidden) * present, 1))
        return read

    def _neighbours(self, hidden: Tensor, layer: int) -> Tensor:
        wide = functional.pad(hidden, (0, 0, 1, 1))
        return functional.relu(self.near[layer](torch.cat([wide[:, :-2], hidden, wide[:, 2:]], 2)))


def kind_of(act: Sequence[str]) -> tuple[str, str, str]:
    """An act without its domain. Opening one domain and opening another are different kinds: a turn may do both."""
    intent, domain, slot, value = act
    return (intent, slot, value) if slot or intent != "inform" else (intent, "", domain)
