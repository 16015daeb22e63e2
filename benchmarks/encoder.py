"""The encoder beside sentence-transformers at its defaults, on MultiWOZ's messages.

uv run --with sentence-transformers python -m benchmarks.encoder PROJECT [--texts N]...

PROJECT is a MultiWOZ project that has been run. The texts are distinct, so that neither side gains from repeats.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from dialoop.core.records import Corpus
from dialoop.core.settings.project import open_project
from dialoop.pipeline.store import ArtifactStore
from dialoop.text.encoder import Encoder

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--texts", type=int, action="append")
    options = parser.parse_args()
    project = open_project(options.project)
    name, (folder,) = project.settings.encoder.model, ArtifactStore(project).latest("corpus")
    messages = Corpus.read(folder).turns["text"].unique().sort().shuffle(seed=0).to_list()
    sides = {
        "sentence-transformers": SentenceTransformer(name).encode,
        "dialoop": Encoder(name).encode,
        "dialoop in fp32": Encoder(name, exact=True).encode,
    }
    for encode in sides.values():
        encode(messages[-64:])
    for count in options.texts or (400, 4000):
        rates, vectors = [], []
        for side, encode in sides.items():
            began = time.process_time()
            vectors.append(encode(messages[:count]))
            rates.append(count / (time.process_time() - began))
            cosine = np.einsum("ij,ij->i", vectors[0], vectors[-1]).min()
            ratio = rates[-1] / rates[0]
            print(f"{count} texts, {side}: {rates[-1]:.0f} per CPU-s, {ratio:.2f}x, cosine {cosine:.4f} or more")
