import re
from pathlib import Path

import pytest
import yaml
from tests.cli.calling import call

from dialoop.core.settings.project import open_project

CHATS = "conversation_id,role,text,converted\n" + "".join(
    f"c{n},customer,Do you repair boiler model {n}?,{n % 2}\nc{n},agent,Yes we do. When suits you?,{n % 2}\n"
    for n in range(20)
)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"chats.csv": CHATS, "shop.yaml": "", "other.yml": "", "db/a.json": "[]"}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        (["--task=ecommerce"], "simulator", "mapping"),
        (["--task=multiwoz", "--data=chats.csv", "--database=db"], "evaluation", "offline"),
        (["--task=slots", "--data=shop.yaml"], "simulator", "actions"),
        (["--task=logs", "--data=chats.csv"], "rules", "simulator"),
        (["--task=bargain", "--data=db"], "bargain", "training"),
    ],
)
def test_the_file_shows_the_tasks_settings_with_their_true_defaults(capfd, options, present, absent):
    assert call(capfd, "init", "project", *options)[0] == 0
    file, settings = Path("project/dialoop.yaml"), open_project(Path("project")).settings
    sections = yaml.safe_load(file.read_text())
    assert (present in sections, absent in sections) == (True, False)
    assert "  # The number of abstract states.\n  #skills: " in file.read_text()
    file.write_text(re.sub(r"^( *)#(?! \S)", r"\1", file.read_text(), flags=re.MULTILINE))
    assert yaml.safe_load(file.read_text())["discovery"]["skills"] == settings.discovery.skills
    assert open_project(Path("project")).settings == settings


@pytest.mark.parametrize(
    ("folder", "name"),
    [("Café Bot_2", "cafe-bot-2"), ("2024", "2024"), ("no", "no"), ("客服", "dialoop"), ("a" * 39 + "-b", "a" * 39)],
)
def test_the_project_is_named_after_its_folder(capfd, folder, name):
    call(capfd, "init", folder, "--task=ecommerce")
    assert open_project(Path(folder)).settings.name == name


def test_paths_work_from_any_directory_and_those_inside_move_with_the_project(capfd, tmp_path, monkeypatch):
    Path("project").mkdir()
    Path("project/own: #1.yaml").touch()
    options = ["--data=project/own: #1.yaml", "--data=db/../chats.csv", "--data=s3://bucket/chats", "--database=db"]
    call(capfd, "init", "project", "--task=slots", *options)
    monkeypatch.chdir("db")
    data = open_project(Path("../project")).settings.data
    assert (data.schema_file, data.database) == ("own: #1.yaml", str(tmp_path / "db"))
    assert data.paths == (str(tmp_path / "chats.csv"), "s3://bucket/chats")


def test_the_mapping_of_logs_is_printed_and_written(capfd):
    _, out, _ = call(capfd, "init", "project", "--task=logs", "--data=chats.csv")
    mapping = open_project(Path("project")).settings.mapping
    assert (mapping.conversation, mapping.speaker, mapping.outcome) == ("conversation_id", "role", "converted")
    assert "outcome: converted" in out


def test_an_existing_project_is_never_overwritten(capfd):
    Path("dialoop.yaml").write_text("task: logs  # mine")
    for command in (["init", ".", "--task=ecommerce"], ["demo", "."]):
        assert call(capfd, *command)[0] == 2
    assert Path("dialoop.yaml").read_text() == "task: logs  # mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task=logs", "--data=chats.csv", "--data=absent.csv"], "--data absent.csv: there is no such file"),
        (["--task=logs", "--data="], "there is no such file"),
        (["--task=logs"], "needs your chat exports"),
        (["--task=logs", "--data=chats.csv", "--database=db"], "has no database"),
        (["--task=multiwoz", "--data=chats.csv", "--database=absent"], "--database absent"),
        (["--task=slots", "--data=chats.csv"], "exactly one schema"),
        (["--task=slots", "--data=shop.yaml", "--data=other.yml"], "exactly one schema"),
        (["--task=ecommerce", "--data=chats.csv"], "generates its own data"),
        (["--task=bargain", "--data=db", "--database=db"], "has no database"),
        (["--task=chess"], "is not one of"),
    ],
)
def test_wrong_options_are_exit_code_2_and_create_nothing(capfd, options, message):
    code, _, err = call(capfd, "init", "project", *options)
    assert (code, Path("project").exists()) == (2, False)
    assert message in err


def test_a_file_is_no_project_folder(capfd):
    assert call(capfd, "init", "chats.csv", "--task=ecommerce")[0] == 2
    assert Path("chats.csv").read_text() == CHATS
