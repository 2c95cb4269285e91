"""Running a Python program under `lapwing run --torch`, and reading what it recorded."""

import json
import subprocess
from pathlib import Path

LOOPS = Path(__file__).resolve().parents[1] / "torch" / "loops.py"


class TorchRun:
    def __init__(self, lapwing, *command, status=0, folder="recording"):
        line = [lapwing, "run", "--torch", "-o", folder, "--", *command]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        self.out, self.err = done.stdout, done.stderr
        self.text = subprocess.check_output([lapwing, "report", folder], text=True)
        self.headline = " ".join(self.text.split("\n\n")[0].split())
        line = [lapwing, "report", folder, "--format", "json"]
        self.report = json.loads(subprocess.check_output(line))
        self.training = self.report["training"]
        self.warnings = {each["code"]: each["message"] for each in self.report["warnings"]}
        self.calls = {}
        for scope in self.report["scopes"]:
            path = "/".join(scope["path"])
            self.calls[path] = self.calls.get(path, 0) + scope["count"]
