import errno
import json
import os
import subprocess
import sys

import pytest
from tests.cli.calling import call

from dialoop.cli import run as run_module
from dialoop.cli.main import COMMANDS, main
from dialoop.cli.output import chatter_to_stderr, print_json
from dialoop.core.exits import RESULT_FILE, unpack_result
from dialoop.core.settings.template import write_project


@pytest.fixture
def folder(tmp_path):
    return write_project(tmp_path / "shop", {"task": "ecommerce"}).parent


def test_help_lists_every_command_and_loads_no_heavy_library():
    script = "import sys\nfrom dialoop.cli.main import main\ntry: main(['--help'])\nfinally: print(*sys.modules)"
    *usage, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert COMMANDS.keys() <= {line.split()[0] for line in usage if line.strip()}
    assert not {"numpy", "polars", "pydantic", "torch", "mlflow", "feast", "boto3", "fastapi"} & set(modules.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "training.round=3"], "did you mean 'rounds'?"),
        (["--set", "training.rounds=many"], "training.rounds: Input should be a valid integer"),
        (["--set", "training.rounds"], "is not KEY=VALUE"),
        (["--set", "stores.artifacts=gs://bucket"], "stores.artifacts: must be a folder or s3://"),
        (["--set", "stores.artifacts=s3:/bucket"], "stores.artifacts: must be a folder or s3://"),
        (["--set", "stores.mlflow=localhost:5000"], "stores.mlflow: must be an address"),
        (["--until", "skils"], "Did you mean 'skills'?"),
    ],
)
def test_wrong_input_gives_one_line_and_exit_code_2_and_writes_nothing(folder, capfd, arguments, message):
    code, out, err = call(capfd, "run", folder, "--json", *arguments)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert [path.name for path in folder.iterdir()] == ["dialoop.yaml"]


@pytest.mark.parametrize(
    "command", [["run"], ["validate"], ["step", "ingest"], ["start", "--run=a"], ["finish", "--run=a"]]
)
def test_a_missing_project_says_how_to_make_one(tmp_path, capfd, command):
    code, _, err = call(capfd, *command, tmp_path / "absent")
    assert code == 2
    assert "dialoop init" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["start", "--run=a", "--window-end=yesterday"], "is not a time such as"),
        (["step", "ingest", "--shard=0"], "--shard needs --run"),
        (["step", "ingest", "--run=a"], "never started"),
    ],
)
def test_a_scheduled_run_refuses_wrong_arguments(folder, capfd, arguments, message):
    code, _, err = call(capfd, *arguments, folder)
    assert code == 2
    assert message in err


def test_a_read_only_project_needs_shared_stores(folder, capfd, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: (path, mode) != (folder, os.W_OK))  # modes do not bind root
    code, _, err = call(capfd, "start", folder, "--run=a")
    assert code == 2
    assert "Set stores.artifacts and stores.mlflow" in err


def test_a_full_disk_is_one_line_and_a_fault_of_ours_is_a_traceback(folder, capfd, monkeypatch):
    def fail_with(error):
        def fail(*_):
            raise error

        monkeypatch.setattr(run_module, "run_pipeline", fail)

    fail_with(OSError(errno.ENOSPC, "No space left on device"))
    code, _, err = call(capfd, "run", folder)
    assert (code, len(err.splitlines())) == (1, 1)
    fail_with(FileNotFoundError(errno.ENOENT, "weights"))
    with pytest.raises(FileNotFoundError):
        main(["run", str(folder)])


def test_standard_output_holds_only_the_result(capfd, tmp_path, monkeypatch):
    monkeypatch.setenv(RESULT_FILE, str(tmp_path / "result"))
    with chatter_to_stderr():
        print("from Python")
        os.write(1, b"from C\n")
        subprocess.run(["echo", "from a child"], check=True)
    print_json({"verdict": "better"})
    out, err = capfd.readouterr()
    assert json.loads(out) == unpack_result((tmp_path / "result").read_bytes()) == {"verdict": "better"}
    assert err.splitlines() == ["from Python", "from C", "from a child"]
