"""Running the programs/host_*.c programs, and questions to their reports."""

import json
import os
import shutil
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
# Goes before a command, which then has no more rights than an ordinary user's.
UNPRIVILEGED = (
    [shutil.which("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
)


def build_host(compile_c, name, *flags):
    return compile_c((PROGRAMS / f"host_{name}.c").read_text(), f"-I{PROGRAMS}", *flags)


def run_host(*command, **settings):
    """Gives what it printed. A setting is named as `output` is for LAPWING_OUTPUT."""
    environment = {f"LAPWING_{name.upper()}": str(value) for name, value in settings.items()}
    result = subprocess.run(command, env=environment, capture_output=True, timeout=600, check=False)
    assert (result.returncode, result.stderr) == (0, b""), result
    return result.stdout


def read_report(lapwing, folder="run"):
    return json.loads(subprocess.check_output([lapwing, "report", folder, "--format", "json"]))


def record_host(lapwing, *command, **settings):
    run_host(*command, output="run", **settings)
    return read_report(lapwing)


def counts(report):
    return {entry["name"]: entry["count"] for entry in report["flat"]}


def warnings(report):
    return {warning["code"]: warning["message"] for warning in report["warnings"]}


def counted(report, code):
    """The number that starts a warning."""
    return int(warnings(report).get(code, "0").split()[0])
