import json
import shutil

import numpy as np
import pytest
import torch

from dialoop.agent import bundle as bundles
from dialoop.agent.bundle import load_bundle, write_bundle
from dialoop.core.dialogue import Message
from dialoop.core.errors import InputError
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.skills import SkillModel
from dialoop.tasks.slots.features import SPACES

PROBE = [Message(acts=[("inform", "product", "colour", "red")]), Message(acts=[("request", "product", "price", "")])]


@pytest.fixture(scope="module")
def written(tmp_path_factory, shop, utterance_table):
    assets, folder = tmp_path_factory.mktemp("assets"), tmp_path_factory.mktemp("bundle")
    shop.schema.write(assets)
    np.save(assets / "embeddings.npy", utterance_table)
    torch.manual_seed(0)
    skills = SkillModel(SPACES.phase_features, ["open", "close"], [(0, 1), (1, 1)])
    flat = FlatPolicy(SPACES.features, SPACES.actions)
    flat.layers[-1].weight.data *= 50
    policy = HierarchicalPolicy.over(skills, ForwardModel(SPACES.phase_features, SPACES.actions), flat)
    write_bundle(
        folder, family="slots", role="candidate", assets=assets, policy=policy, skills=skills, lineage={}, probe=PROBE
    )
    return folder


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written, tmp_path / "bundle")


def test_a_bundle_holds_no_pickle_and_repeats_its_decisions(folder):
    bundle = load_bundle(folder)
    assert {path.suffix for path in folder.rglob("*") if path.is_file()} == {".json", ".safetensors", ".npy"}
    assert bundle.agent.consider([None], PROBE[:1])[0].action == bundle.manifest.references[0].action


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "policy/weights.safetensors").write_bytes(b"x"), "weights.safetensors is altered"),
        (lambda folder: (folder / "assets/schema.json").unlink(), "schema.json is missing"),
        (lambda folder: (folder / "extra.py").touch(), "extra.py is not part of it"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json is missing or damaged"),
        (lambda folder: (folder / "manifest.json").write_text(json.dumps({"format": 99})), "format 99"),
    ],
)
def test_a_damaged_bundle_is_refused_by_name(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        load_bundle(folder)


def test_code_that_reads_the_state_otherwise_is_caught_by_the_reference_decisions(folder, monkeypatch):
    from dialoop.agent import slots

    embed = slots.embed
    monkeypatch.setattr(slots, "embed", lambda *parts: np.roll(embed(*parts), 1, axis=1))
    with pytest.raises(InputError, match="does not reproduce reference decision 0"):
        bundles.load_bundle(folder)
