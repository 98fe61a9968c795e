"""Schemathesis finds no server error, and no reply or refusal that the OpenAPI document does not foretell."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPO = Path(__file__).parents[2]
BINARY = REPO / os.environ.get("AGENTIC_HTML_BIN", "target/debug/agentic-html")
IS_FULL = os.environ.get("AGENTIC_HTML_TEST_FULL") == "1"
OPERATOR_KEY = "the-tests-own-operator-key"


class OpenApi(unittest.TestCase):
    def test_the_server_does_as_its_document_says(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        project = folder.name
        # A hosted server opens no file and no port for a caller, and with no allow list it fetches nothing.
        flags = ["--auth", "--operator-key", OPERATOR_KEY, "--render-allow", "none", "--port", "0", "--log", "error"]
        server = subprocess.Popen([BINARY, "serve", "--json", "--project", project, *flags], stdout=subprocess.PIPE)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        origin = f"http://127.0.0.1:{json.loads(server.stdout.readline())['port']}"

        answered = Path(project) / "answered"
        env = {
            "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("openapi_hooks.py")),
            "ORIGIN": origin,
            "OPERATOR_KEY": OPERATOR_KEY,
            "ANSWERED": str(answered),
        }
        effort = ["--phases", "coverage,fuzzing", "-n", "30"] if IS_FULL else ["--phases", "fuzzing", "-n", "3"]
        command = [
            *[Path(sys.executable).with_name("schemathesis"), "run", f"{origin}/v1/openapi.json", "--seed", "1"],
            *["--header", f"Authorization: Bearer {OPERATOR_KEY}", "--suppress-health-check", "all", *effort],
            # A schema cannot say that a selector must match or a file must parse. The hooks check the rest.
            *["--exclude-checks", "positive_data_acceptance"],
        ]
        run = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        succeeded = set(answered.read_text().split())
        print(f"{len(succeeded)} commands also gave data")
        self.assertGreater(len(succeeded), 40)
