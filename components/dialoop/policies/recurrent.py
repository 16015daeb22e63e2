"""The published lead-capture network: a BiLSTM over recent exchanges, beside the intent and the slots."""

import torch
from torch import Tensor, nn

from dialoop.policies.values import ValuePolicy


class RecurrentPolicy(ValuePolicy):
    kind = "recurrent"

    def __init__(
        self, features: int, actions: int, start: int, steps: int, width: int, hidden: int = 64, members: int = 1
    ) -> None:
        """The features hold `steps` recent exchanges of `width` columns each, from column `start`."""
        summary = hidden // 2
        super().__init__(features - steps * width + 2 * summary, actions, hidden, members)
        self.sizes |= {"features": features, "start": start, "steps": steps, "width": width}
        self._start, self._stop, self._width = start, start + steps * width, width
        self.reader = nn.LSTM(width, summary, batch_first=True, bidirectional=True)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        recent = features[:, self._start : self._stop].unflatten(1, (-1, self._width))
        forwards, backwards = self.reader(recent)[1][0]
        return super().forward(
            torch.cat([features[:, : self._start], features[:, self._stop :], forwards, backwards], 1)
        )
