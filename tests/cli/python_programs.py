"""Runs programs that use the Python package, on the oldest Python and on one that has events."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# `native` is a scope of the C library, of which the package knows nothing.
PRELUDE = """\
import asyncio, contextlib, ctypes, sys, threading, time
import lapwing
from lapwing import scope

def native(name, inside=lambda: None):
    library = ctypes.CDLL("liblapwing.so.0")
    library.lapwing_name_get.restype = ctypes.c_void_p
    token = library.lapwing_scope_enter(ctypes.c_void_p(library.lapwing_name_get(name.encode())))
    inside()
    library.lapwing_scope_exit(token)

def leaf(name):
    with scope(name):
        pass

@contextlib.contextmanager
def raises(kind, text=""):
    try:
        yield
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no {kind}")
"""


class Run:
    def __init__(self, output, report):
        self.output, self.report = output, report
        self.scopes = {"/".join(each["path"] or ()): each for each in report["scopes"]}
        self.counts = {path: each["count"] for path, each in self.scopes.items()}
        self.warnings = [each["code"] for each in report["warnings"]]

    def check(self, counts, outlasted=()):
        """The tree is exactly this, with nothing left open and no warning. Only the `outlasted`
        may be raised."""
        __tracebackhide__ = True
        assert self.counts == counts
        assert [path for path, each in self.scopes.items() if each["open"]] == []
        assert {path for path, each in self.scopes.items() if each["stretched_ns"]} <= {*outlasted}
        assert self.warnings == []

    def check_at_least(self, path, least_ns):
        __tracebackhide__ = True
        assert self.scopes[path]["total_ns"] > least_ns


class Python:
    def __init__(self, interpreter, build_dir):
        self.interpreter, self.build_dir = interpreter, build_dir
        self.runs = 0

    @property
    def has_events(self):
        return self.start("print(hasattr(sys, 'monitoring'))").stdout == "True\n"

    def start(self, source, prelude=PRELUDE, **settings):
        Path("program.py").write_text(prelude + textwrap.dedent(source), encoding="utf-8")
        environment = os.environ | {"PYTHONPATH": str(self.build_dir / "python"), **settings}
        environment |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONMALLOC": "debug"}
        command = [self.interpreter, "program.py"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def __call__(self, source, quiet=True, **settings):
        self.runs += 1
        folder = f"recording{self.runs}"
        done = self.start(source, LAPWING_OUTPUT=folder, **settings)
        assert done.returncode == 0, done.stderr
        assert not quiet or done.stderr == ""
        command = [self.build_dir / "bin/lapwing", "report", folder, "--format", "json"]
        return Run(done.stdout, json.loads(subprocess.check_output(command)))


@pytest.fixture
def with_interpreter(build_dir, require):
    require((build_dir / "python/lapwing/_native.abi3.so").exists(), "Python's headers")
    return lambda interpreter: Python(interpreter, build_dir)


@pytest.fixture(params=["own", "oldest"])
def python(request, with_interpreter, require):
    """python(source, **settings) runs a program that must succeed, and gives a Run."""
    oldest = ROOT / ".deps/torch-old/bin/python"
    require(request.param == "own" or oldest.exists(), "Python 3.10: make deps ONLY=torch")
    return with_interpreter(sys.executable if request.param == "own" else oldest)
