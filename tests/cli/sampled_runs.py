"""Running the programs of tests/stacks/ under `lapwing run --stacks`, and reading the result."""

import functools
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest
from hosts import UNPRIVILEGED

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


class Stack(NamedTuple):
    """A line of the folded format. The names are of its scopes and then its frames."""

    names: tuple
    activity: str
    ns: int

    @classmethod
    def parse(cls, line):
        path, ns = line.rsplit(" ", 1)
        names = [name for name in path.split(";") if name != "[guessed]"]
        activity = names.pop()[10:-1] if names[-1].startswith("[blocked: ") else "running"
        return cls(tuple(names), activity, int(ns))

    def among(self, names):
        return tuple(name for name in self.names if name in names)


class SampledRun:
    """The launcher and the program have no more rights than an ordinary user."""

    def __init__(self, lapwing, *command, options=("--stacks",), under=(), status=0, **settings):
        self.lapwing = lapwing
        line = [*UNPRIVILEGED, *under, lapwing, "run", "--gpus=none", "-o", "recording", *options]
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | settings
        done = subprocess.run(
            [*line, "--", *command],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
            check=False,
        )
        assert done.returncode == status, done.stderr
        self.out, self.err = done.stdout, done.stderr

    def render(self, form):
        command = [self.lapwing, "report", "recording", "--format", form]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    @functools.cached_property
    def report(self):
        return json.loads(self.render("json"))

    @functools.cached_property
    def stacks(self):
        return [Stack.parse(line) for line in self.render("folded").splitlines()]

    @property
    def warnings(self):
        return {each["code"]: each["message"] for each in self.report["warnings"]}

    def function(self, name):
        (found,) = [each for each in self.report["functions"] if each["name"] == name]
        return found

    def total(self, name, figure="total_cpu_ns"):
        """A template's arguments are no part of `name`."""
        functions = self.report["functions"]
        return sum(each[figure] for each in functions if each["name"].split("<")[0] == name)

    def share(self, is_counted, activity="running"):
        """Of the time in that activity."""
        stacks = [each for each in self.stacks if each.activity == activity]
        return sum(each.ns for each in stacks if is_counted(each)) / sum(each.ns for each in stacks)

    def truth(self, figure="total_cpu_ns"):
        """What the program measured for itself, by truth.h or truth.py."""
        sums = Counter()
        for name, cpu, blocked in map(str.split, self.out.splitlines()):
            sums[name] += int(cpu if figure == "total_cpu_ns" else blocked)
        return sums

    def check_split(self, figure="total_cpu_ns", points=3):
        __tracebackhide__ = True
        truth = self.truth(figure)
        check_split({name: self.total(name, figure) for name in truth}, truth, points)


def check_split(seen, truth, points=3):
    """Each part's share is right to within some points, and their sum to within a tenth."""
    __tracebackhide__ = True

    def shares(parts):
        return {name: 100 * ns / max(sum(parts.values()), 1) for name, ns in parts.items()}

    errors = [abs(shares(seen).get(name, 0) - share) for name, share in shares(truth).items()]
    print(f"off by {max(errors):.1f} points, sum {sum(seen.values()) / sum(truth.values()):.3f}")
    assert shares(seen) == pytest.approx(shares(truth), abs=points)
    assert sum(seen.values()) == pytest.approx(sum(truth.values()), rel=0.1)
