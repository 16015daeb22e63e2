"""The slim images' libraries, checked against the code that runs in them without building anything."""

import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from packaging.utils import canonicalize_name
from tests.services import program

TRAINING = {"great-expectations", "gymnasium", "matplotlib", "mlflow", "sacrebleu", "scikit-learn", "torch-geometric"}


def libraries(group):
    command = [program("uv"), "export", "--frozen", "--no-hashes", "--only-group", group]
    listed = subprocess.run(command, cwd=Path(__file__).parents[2], check=True, capture_output=True, text=True).stdout
    return {line.partition("==")[0] for line in listed.splitlines() if "==" in line}


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(
        "dialoop", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )


@pytest.mark.parametrize(
    ("group", "packages"),
    [("serving-image", ["serving", "agent", "cli.serve"]), ("airflow-image", ["orchestration"])],
)
def test_an_image_has_every_library_that_its_code_imports(imports, group, packages):
    reached = set().union(*(imports.find_upstream_modules(f"dialoop.{name}", as_package=True) for name in packages))
    outside = {module.partition(".")[0] for module in reached} - sys.stdlib_module_names - {"dialoop"}
    installed, providers = libraries(group), packages_distributions()
    assert not {module for module in outside if installed.isdisjoint(map(canonicalize_name, providers[module]))}


def test_the_servers_have_no_training_or_orchestration_library():
    assert not libraries("serving-image") & {*TRAINING, "apache-airflow", "kubernetes", "duckdb"}


def test_airflow_has_none_of_the_jobs_libraries():
    assert not libraries("airflow-image") & {*TRAINING, "torch", "transformers", "feast", "mlflow-skinny", "numba"}
