"""The OpenAPI document is a promise: it changes only on purpose, and the server keeps it."""

import json
import os
import subprocess
from itertools import chain
from pathlib import Path

import jsonschema_rs
import pytest

from tests.support.made_up import about
from tests.support.server import MAILTAILOR, Server

ROOT = Path(__file__).parents[2]
COMMITTED = ROOT / "docs" / "openapi.json"


def test_the_document_is_the_committed_one(server):
    """After an addition that breaks no client: `make openapi`."""
    assert server.api.ok("GET", "/openapi.json") == json.loads(COMMITTED.read_text())


def test_the_examples_fit_their_schemas(server):
    components = server.api.ok("GET", "/openapi.json")["components"]
    examples = {n: s["examples"][0] for n, s in components["schemas"].items() if "examples" in s}
    assert examples
    for name, example in examples.items():
        schema = {"$ref": f"#/components/schemas/{name}", "components": components}
        jsonschema_rs.validate(schema, example)


@pytest.mark.servers
def test_schemathesis_finds_no_server_error(database_url, tmp_path):
    with Server(tmp_path, database_url=database_url, starter=False) as server:
        server.api.add_public_mail()
        server.api.upload("alice@example.org", about("garden", count=30))
        server.api.train(method="svm")
        options = {
            "--header": f"Authorization: Bearer {server.key}",
            "--checks": "not_a_server_error,content_type_conformance,response_schema_conformance",
            "--phases": "examples,coverage,fuzzing",
            "--max-examples": "10",
            "--seed": "1",
            "--generation-database": "none",
            "--suppress-health-check": "all",
            "--exclude-operation-id": "delete_user",
        }
        command = [Path(MAILTAILOR).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
        done = subprocess.run(
            [*command, *chain(*options.items())],
            cwd=tmp_path,
            env=os.environ
            | {"SCHEMATHESIS_HOOKS": "tests.support.fuzzing", "PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        assert ".crashed" not in server.log()
