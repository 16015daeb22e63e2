"""From a redacted text to what the logs task's tracker takes."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from dialoop.core.protocols import Floats
from dialoop.tasks.logs.codebook import Codebook, encoder_input
from dialoop.tasks.logs.utterances import Utterances
from dialoop.text.encoder import Encoder

_REMEMBERED = 8192  # embeddings: customers repeat each other
_ENCODERS: WeakValueDictionary[bytes, Encoder] = WeakValueDictionary()  # by content, so that bundles share them


class Listener:
    def __init__(self, assets: Path) -> None:
        self.codebook = Codebook.read(assets)
        self._encoder = _shared_encoder(assets / "encoder")
        self._known: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        inputs = [encoder_input(text) for text in texts]
        known = self._known if len(self._known) < _REMEMBERED else {}
        new = [text for text in dict.fromkeys(inputs) if text not in known]
        known.update(zip(new, self._encoder.encode(new), strict=True))
        self._known = known
        return np.array([known[text] for text in inputs], np.float32).reshape(len(inputs), self._encoder.size)

    def hear(self, texts: Sequence[str]) -> Utterances:
        return Utterances.of(texts, self.codebook.users(texts, self.embed(texts)))


def _shared_encoder(folder: Path) -> Encoder:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        digest.update(path.read_bytes())
    encoder = _ENCODERS.get(digest.digest()) or Encoder(folder)
    return _ENCODERS.setdefault(digest.digest(), encoder)
