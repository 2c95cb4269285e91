"""Running the programs of tests/stacks/ under `lapwing run --stacks`, and reading the result."""

import functools
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/stacks"


class Python(NamedTuple):
    path: Path
    minor: int
    headers: Path


@functools.cache
def find_pythons():
    """By minor version. The system's comes last and so prevails: its build differs the most."""
    question = "import sys, sysconfig; print(sys.version_info[1], sysconfig.get_path('include'))"
    found = {}
    for path in [*sorted(ROOT.glob(".deps/*/bin/python")), sys.executable, "/usr/bin/python3"]:
        if Path(path).exists():
            minor, headers = subprocess.check_output([path, "-c", question], text=True).split(
                " ", 1
            )
            if Path(headers.strip(), "Python.h").exists():
                found[int(minor)] = Python(Path(path), int(minor), Path(headers.strip()))
    return found
