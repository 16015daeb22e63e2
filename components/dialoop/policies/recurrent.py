"""The published lead-capture network: a BiLSTM over recent exchanges, beside the intent and the slots."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dialoop.policies.values import ValuePolicy


class RecurrentPolicy(ValuePolicy):
    kind = "recurrent"

    def __init__(
        self,
        features: int,
        actions: int,
        window: Sequence[int],
        hidden: int = 64,
        members: int = 1,
        code: int = 0,
        cues: int = 0,
    ) -> None:
        """`window` is where the recent exchanges start and stop among the features, and the width of each."""
        start, stop, width = window
        super().__init__(features - (stop - start) + hidden, actions, hidden, members, code, cues)
        self.sizes |= {"features": features, "window": list(window)}
        self.reader = nn.LSTM(width, hidden // 2, batch_first=True, bidirectional=True)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        start, stop, width = self.sizes["window"]
        forwards, backwards = self.reader(features[:, start:stop].unflatten(1, (-1, width)))[1][0]
        return super().forward(torch.cat([features[:, :start], forwards, backwards, features[:, stop:]], 1))
