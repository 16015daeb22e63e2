import os
from pathlib import Path

import pytest

os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora, which is not part of the repository."""
    folder = Path(os.environ.get("DIALOOP_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"no public corpora in {folder}; set DIALOOP_SHARED")
    return folder.resolve()


@pytest.fixture(scope="session")
def shop():
    """The ontology of the built-in e-commerce task."""
    from dialoop.ingest.slot_schema import load_schema
    from dialoop.tasks.slots.ontology import Ontology
    from dialoop.tasks.slots.schema import BUILTIN

    return Ontology(load_schema(BUILTIN / "ecommerce.yaml"))


@pytest.fixture(scope="session")
def utterance_table():
    """Stands where the encoder's table would, for tests in which any distinct embeddings will do."""
    import numpy as np

    from dialoop.tasks.slots import utterances

    return np.random.default_rng(0).normal(0, 0.3, (len(utterances.renderings()), utterances.WIDTH)).astype("float32")


@pytest.fixture(scope="session")
def slot_agent(tmp_path_factory, utterance_table):
    """Makes the agent of a schema, with the written rules as its policy unless another is given."""
    import numpy as np

    from dialoop.agent.slots import SlotAgent
    from dialoop.policies.skills import SkillModel
    from dialoop.tasks.slots.features import SPACES
    from dialoop.tasks.slots.rules import WrittenRules

    def make(schema, policy=None):
        assets = tmp_path_factory.mktemp("assets")
        schema.write(assets)
        np.save(assets / "embeddings.npy", utterance_table)
        return SlotAgent(assets, policy or WrittenRules(), SkillModel(SPACES.phase_features, ["only"], [(0, 0)]), False)

    return make


@pytest.fixture(scope="session")
def toy_logs():
    """The logs task, fitted on two-turn logs whose values are known."""
    from tests.toy_logs import Toy, toy_corpus

    return Toy.of(toy_corpus(6000))


@pytest.fixture(scope="session")
def town(shared):
    """The ontology of MultiWOZ."""
    from dialoop.ingest.slot_schema import load_schema
    from dialoop.tasks.slots.ontology import Ontology
    from dialoop.tasks.slots.schema import BUILTIN

    return Ontology(load_schema(BUILTIN / "multiwoz.yaml", shared / "data/multiwoz_db"))


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    """A folder with T5's tokenizer and a small untrained model."""
    import torch
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    folder = tmp_path_factory.mktemp("t5")
    AutoTokenizer.from_pretrained("google-t5/t5-small").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0}
    T5ForConditionalGeneration(T5Config(**sizes)).save_pretrained(folder)
    return folder
