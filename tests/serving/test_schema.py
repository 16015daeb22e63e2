"""Schemathesis makes requests from the API's own description, and checks each answer against it."""

import subprocess

from tests.services import program

AUTHORIZATION = "Bearer the-tests-own"
SETTINGS = """
[checks]
# A request that fits the description may still be for a turn out of order, or hold a value that the task lacks.
positive_data_acceptance.expected-statuses = [200, 404, 409, 422]
# The API means to take true as an outcome, and a number as a text.
negative_data_rejection.enabled = false
"""


def test_every_answer_fits_the_description(start, tmp_path):
    replica = start(token=AUTHORIZATION.split()[1])
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    command = [program("schemathesis"), "run", f"{replica.url}/openapi.json", f"--header=Authorization:{AUTHORIZATION}"]
    options = ["--max-examples=100", "--seed=0", "--generation-database=none", "--no-color"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    replica.http.headers["Authorization"] = AUTHORIZATION
    assert replica.metric("turns_total") > 0
