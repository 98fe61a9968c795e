"""Each example answers a note, although its server is killed while it waits."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from stubs import GENERATED, REPO

BINARY = REPO / os.environ.get("AGENTIC_HTML_BIN", "target/debug/agentic-html")
EXAMPLES = Path(__file__).parent / "examples"


class Examples(unittest.TestCase):
    def setUp(self):
        project = tempfile.TemporaryDirectory()
        self.addCleanup(project.cleanup)
        self.project = project.name

    def start(self, *words, env=None):
        process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=env)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, port):
        server = self.start(BINARY, "serve", "--json", "--port", str(port), "--project", self.project, "--log", "error")
        return server, json.loads(server.stdout.readline())["port"]

    def cli(self, *words):
        return json.loads(subprocess.check_output([BINARY, *words, "--json", "--project", self.project]))

    def check(self, program, *arguments):
        server, port = self.serve(0)
        env = {"PATH": os.environ["PATH"], "PYTHONPATH": GENERATED}
        agent = self.start(*program, f"127.0.0.1:{port}", *arguments, env=env)
        version = agent.stdout.readline().split()[0]
        server.kill()
        server.wait()
        self.serve(port)

        note = {"anchor_element": {"selector": "h1"}, "comment": "Good morning"}
        self.cli("annotations", "submit", version, "--annotations", json.dumps([note]))
        while not any(event["type"] == "run_done" for event in self.cli("activity")["events"]):
            self.assertIsNone(agent.poll(), "the example ended early")
            time.sleep(0.1)
        head = self.cli("branch", "status")["branch"]["latestVersionId"]
        self.assertEqual(self.cli("region", head, "h1")["text"], "Good morning")
        self.assertEqual(self.cli("annotations", "list", version)["annotations"][0]["status"], "resolved")
        self.cli("review", "finish")
        self.assertEqual(agent.wait(timeout=60), 0)

    def test_python(self):
        self.check([sys.executable, EXAMPLES / "agent.py"])

    def test_typescript(self):
        built = REPO / "tests/.tools/examples"
        flags = ["--strict", "--module", "nodenext", "--target", "es2022", "--types", "node", "--skipLibCheck"]
        tsc = ["npx", "--no-install", "tsc", *flags, "--outDir", built, EXAMPLES / "agent.ts"]
        subprocess.run(tsc, check=True, cwd=REPO)
        self.check(["node", built / "agent.js"], REPO / "proto")

    def test_rust(self):
        self.check([BINARY.parent / "examples/agent"])
