import json

import pytest
from tests.releases import new_releases


def status(command, releases):
    return json.loads(command("status", releases.project.root, "--json")[1])


def test_approval_and_rollback_are_recorded_with_who_and_why(releases, command):
    root = releases.project.root
    assert status(command, releases)["pending"] == {"version": "2", "against": "1", "why": "It is better."}
    assert command("approve", root, "--by", "release-team", "--reason", "[bold]looks good")[0] == 0
    assert releases.aliases() == {"champion": "2", "candidate": "2"}
    assert command("approve", root, "--version", 2, "--against", 1)[0] == 0
    assert command("rollback", root, "--reason", "complaints")[0] == 0
    assert releases.aliases() == {"champion": "1", "candidate": "2"}
    approval, rollback = status(command, releases)["ledger"][2:]
    assert (approval["who"], approval["why"], rollback["why"]) == ("release-team", "[bold]looks good", "complaints")
    assert "[bold]looks good" in command("status", root)[1]


def test_a_model_that_was_rolled_back_returns_only_by_name(releases, command):
    root = releases.project.root
    command("approve", root)
    command("rollback", root)
    releases.gate("first")
    assert "challenger" not in releases.aliases()
    assert command("approve", root)[0] == 2
    assert command("approve", root, "--version", 2)[0] == 0


def test_rollbacks_go_back_one_champion_at_a_time(releases, command):
    root = releases.project.root
    command("approve", root)
    releases.gate("second")
    command("approve", root)
    for expected in "21":
        command("rollback", root)
        assert releases.aliases()["champion"] == expected
    assert command("rollback", root)[0] == 2
    assert command("rollback", root, "--to", 3)[0] == 0
    assert releases.aliases()["champion"] == "3"


def test_rollback_first_mends_an_alias_that_is_not_followed(releases, command):
    command("approve", releases.project.root)
    releases.gate("poor", "worse")
    releases.mlflow().set_registered_model_alias("dialoop", "champion", "3")
    assert "ALERT" in command("status", releases.project.root)[1]
    command("rollback", releases.project.root)
    assert (releases.aliases()["champion"], status(command, releases)["alert"]) == ("2", None)


def test_what_the_evidence_does_not_allow_is_refused(releases, command):
    releases.gate("second")
    command("approve", releases.project.root)
    releases.gate("poor", "worse")
    before = status(command, releases)
    for (name, *options), message in {
        ("approve",): "version 4 was 'worse'",
        ("approve", "--version", 2): "compared with version 1",
        ("approve", "--version", 2, "--against", 1): "stale",
        ("approve", "--version", 99): "has not been through the gate",
        ("rollback", "--to", 4): "never been the champion",
        ("rollback", "--reason", "x" * 7000): "too long",
        ("trial", "--share", 0.1): "was 'worse'",
        ("trial", "--share", 10): "between 0 and 1",
        ("trial", "--share", "nan"): "between 0 and 1",
    }.items():
        code, printed = command(name, releases.project.root, *options)
        assert (code, message in printed) == (2, True), printed
    assert status(command, releases) == before


def test_a_damaged_model_is_not_approved(releases, command):
    with releases.registry.files(releases.registry.version("2"), "model/bundle/policy/weights") as weights:
        weights.unlink()
    code, printed = command("approve", releases.project.root)
    assert (code, "policy/weights is missing" in printed, releases.aliases()["champion"]) == (2, True, "1")


def test_a_trial_has_its_own_share_and_holds_its_place(releases, command):
    root = releases.project.root
    releases.gate("unsure", "inconclusive")
    assert command("trial", root, "--share", 0.1)[0] == 0
    test = releases.registry.deployment().experiment
    assert (test.challenger, test.share) == ("3", 0.1)
    releases.gate("another", "inconclusive")
    assert command("trial", root, "--share", 0.1)[0] == 2
    assert releases.registry.deployment().experiment == test


@pytest.mark.parametrize(("name", "code"), [("status", 0), ("approve", 2), ("rollback", 2)])
def test_before_the_first_run(tmp_path, command, name, code):
    new_releases(tmp_path)
    found, printed = command(name, tmp_path)
    assert (found, "dialoop run" in printed) == (code, True)
