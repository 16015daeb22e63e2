from dataclasses import replace

import pytest
from mlflow import MlflowClient
from tests.releases import new_releases, small_verdict, write_small_bundle

from dialoop.core.errors import InputError
from dialoop.core.verdict import Interval
from dialoop.steps import champion, gate
from dialoop.tasks.logs.catalogue import Action, Catalogue, Menu, Wording


def state(releases):
    return releases.aliases(), releases.registry.versions(), releases.registry.standing().entries


def test_the_first_run_makes_the_baseline_champion_and_a_repeat_changes_nothing(releases):
    before = state(releases)
    assert before[0] == {"champion": "1", "challenger": "2", "candidate": "2"}
    assert [version.role for version in before[1]] == ["baseline", "candidate"]
    summary = releases.gate("first")
    assert (summary["verdict"], summary["model_version"], summary["candidate"]["low"]) == ("better", "2", 0.89)
    assert state(releases) == before


def test_mlflow_has_the_parameters_curves_and_lineage(releases):
    client, run_id = releases.mlflow(), releases.registry.version("2").run_id
    data = client.get_run(run_id).data
    assert data.params["training.rounds"] == str(releases.project.settings.training.rounds)
    assert not [key for key in data.params if key.startswith("stores")]
    assert (data.tags["input.corpus"], data.metrics["candidate/value"]) == ("digest", 0.9)
    curve = client.get_metric_history(run_id, "policy/0/success")
    assert [(point.step, point.value) for point in curve] == [(100, 0.5), (200, 0.9)]


@pytest.mark.parametrize("verdict", ["worse", "inconclusive"])
def test_a_rejected_model_is_only_the_candidate(releases, verdict):
    assert releases.gate("second", verdict)["verdict"] == verdict
    assert releases.aliases() == {"champion": "1", "challenger": "2", "candidate": "3"}


def test_a_backfill_moves_no_alias(releases):
    aliases, _, entries = state(releases)
    assert [releases.gate("older", backfill=True)["model_version"] for _ in range(2)] == ["3", "3"]
    assert state(releases)[::2] == (aliases, entries)


def test_a_run_that_began_under_another_champion_makes_no_challenger(releases, command):
    job = releases.job("second")
    command("approve", releases.project.root)
    gate.run(job)
    assert releases.aliases() == {"champion": "2", "candidate": "3"}


def test_a_truncated_bundle_leaves_the_registry_as_it_was(releases):
    before, job = state(releases), releases.job("second")
    (job.input("candidate") / "policy/weights").write_text("sec")
    with pytest.raises(InputError, match="policy/weights is altered"):
        gate.run(job)
    assert state(releases) == before


def test_a_first_run_that_fails_halfway_registers_nothing(releases, monkeypatch):
    fresh, create = releases.with_settings("name=fresh"), MlflowClient.create_model_version

    def fill_up(client, *arguments, tags):
        if tags["role"] == "candidate":
            raise OSError("No space left on device")
        return create(client, *arguments, tags=tags)

    monkeypatch.setattr(MlflowClient, "create_model_version", fill_up)
    with pytest.raises(OSError, match="No space"):
        fresh.gate("first")
    assert state(fresh) == ({}, [], [])


def run_on_logs(releases, wording, approved, verdict):
    """`champion` and `gate`, with the same two policies every time."""
    job = releases.job("learned", verdict)
    menu = Menu(actions=[Action(id="a", name="greet")], intents=[], prototypes=[])
    catalogue = Catalogue(menu=menu, wordings=[[Wording(text=wording, approved=approved)]], handoff="")
    baseline, chosen = releases.project.root / "baseline", releases.project.root / f"champion-{wording}-{approved}"
    write_small_bundle(baseline, "baseline", "imitation", catalogue)
    write_small_bundle(job.input("candidate"), "candidate", "learned", catalogue)
    champion.run(replace(job, inputs={"baseline": [baseline]}, outputs={"champion": chosen}))
    gate.run(replace(job, inputs={**job.inputs, "champion": [chosen]}))
    return releases.aliases()


def test_approved_wordings_reach_the_champion(releases, command):
    logs = new_releases(releases.project.root, "task: logs\nname: logs")
    assert run_on_logs(logs, "Hi", False, "better") == {"champion": "1", "challenger": "2", "candidate": "2"}
    assert run_on_logs(logs, "Hi", True, "better") == {"champion": "3", "challenger": "4", "candidate": "4"}
    assert command("rollback", logs.project.root)[0] == 2
    assert command("approve", logs.project.root)[0] == 0
    assert run_on_logs(logs, "Hello", True, "inconclusive") == {"champion": "4", "challenger": "5", "candidate": "5"}
    assert command("approve", logs.project.root)[0] == 0


def test_a_champion_of_another_task_is_refused(releases):
    before = state(releases)
    with pytest.raises(InputError, match="a `name` of its own"):
        run_on_logs(releases, "Hi", True, "better")
    assert state(releases) == before


@pytest.mark.parametrize(
    ("schema", "low", "passes"), [("new prices", -0.01, True), ("new prices", -0.1, False), (None, -0.01, False)]
)
def test_a_changed_database_passes_without_a_gain_but_not_with_a_possible_loss(releases, schema, low, passes):
    job, even = releases.job("later"), {"difference": Interval(value=0, low=low, high=0.01)}
    write_small_bundle(job.input("candidate"), "candidate", "later", schema=schema)
    small_verdict("inconclusive").model_copy(update=even).write(job.input("verdict"))
    gate.run(job)
    assert job.summary["verdict"] == "inconclusive"
    assert (releases.aliases()["challenger"] == "3") == passes
