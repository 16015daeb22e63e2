"""The samples in 1/ were written by the first release. They are never made anew: every later one must open them."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from dialoop.agent.bundle import load_bundle
from dialoop.core.settings.project import open_project
from dialoop.pipeline.store import ArtifactStore
from dialoop.stores.archive import Archive
from dialoop.stores.erasures import Erasures
from dialoop.stores.standing import Entry, Standing
from dialoop.tasks.logs.catalogue_file import CatalogueFile

SAMPLES = Path(__file__).with_name("1")


@pytest.fixture
def project(tmp_path):
    return open_project(shutil.copytree(SAMPLES / "project", tmp_path / "project"))


def test_the_journal_and_the_drained_tables(project):
    traffic = Archive(project).drain()
    assert traffic.conversations.select("conversation_id", "user_id", "started_at", "outcome").rows() == [
        ("drained", "u1", datetime(2026, 3, 1, tzinfo=UTC), 1.0),
        ("fresh", "u2", datetime(2026, 3, 2, tzinfo=UTC), 0.5),
    ]
    assert traffic.exchanges["user_text"].to_list() == 2 * ["hello"] + 3 * ["très bien"]
    assert traffic.exchanges["propensity"].to_list() == pytest.approx(5 * [0.8])


def test_the_list_of_the_forgotten(project):
    assert Erasures.load(ArtifactStore(project)) == Erasures.of(users=["u3"])


def test_the_catalogue(project):
    (entry,) = CatalogueFile(project.root).entries.actions
    assert (entry.id, entry.contact_request, entry.cost) == ("ask-phone", True, 0.05)
    assert (entry.approved, entry.proposed) == (("What number can we call?",), ("Your number, please?",))


def test_the_ledger():
    lines = (SAMPLES / "ledger.jsonl").read_bytes().splitlines()
    standing = Standing.of([Entry.model_validate_json(line) for line in lines])
    assert (standing.line, standing.challenger) == (["1", "2"], None)


@pytest.mark.parametrize("folder", sorted(SAMPLES.glob("bundles/*")), ids=lambda folder: folder.name)
def test_a_bundle_repeats_its_decisions(folder):
    bundle = load_bundle(folder, preview=True)
    first = bundle.manifest.references[0]
    assert bundle.agent.consider([None], [first.message])[0].action == first.action
