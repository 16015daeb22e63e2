"""A model version, fetched from the registry and checked."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from dialoop.agent.bundle import Bundle, load_bundle
from dialoop.core.dialogue import Deliberation, Message
from dialoop.serving.messages import Alternative
from dialoop.stores.registry import Registry

_ALTERNATIVES = 5


class Model:
    def __init__(self, version: str, bundle: Bundle) -> None:
        self.version, self.agent, self.manifest = version, bundle.agent, bundle.manifest
        self.recognise = lru_cache(maxsize=1024)(bundle.agent.recognise)  # a rule bot says few different things

    @classmethod
    def fetch(cls, registry: Registry, version: str, *, preview: bool) -> Self:
        """The files stay in the scratch folder for as long as the model is in use."""
        folder = Path(tempfile.mkdtemp(prefix=f"dialoop-version-{version}-"))
        try:
            registry.download(version, folder)
            model = cls(version, load_bundle(folder, preview=preview))
            if model.examples and (text := model.examples[0].text):  # an encoder loads on its first text
                model.agent.consider([None], [Message(text, context=model.examples[0].context)])
        except BaseException:
            shutil.rmtree(folder)
            raise
        weakref.finalize(model, shutil.rmtree, folder, ignore_errors=True)
        return model

    @property
    def examples(self) -> Sequence[Message]:
        """A made-up user's side of one conversation."""
        return [reference.message for reference in self.manifest.references]

    def alternatives(self, deliberation: Deliberation) -> list[Alternative]:
        """The legal actions that the policy liked best."""
        shares, names = deliberation.preferences, self.agent.actions
        best = [action for action in np.argsort(-shares, kind="stable") if deliberation.state.mask[action]]
        return [Alternative(action=names[each], preference=float(shares[each])) for each in best[:_ALTERNATIVES]]
