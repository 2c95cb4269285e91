"""A sample lies under the scope, phase, range or operator that was open."""

import sys
from collections import Counter

import pytest
from sampled_runs import ROOT, SOURCES, check_split

MARKED = SOURCES / "marked.py"


def check_scopes(run):
    """`compute` ran under each path of scopes for as long as it says."""
    __tracebackhide__ = True
    truth, seen = run.truth(), Counter()
    scopes = {name for path in truth for name in path.split(";")}
    for stack in run.stacks:
        if "compute" in stack.names and stack.activity == "running":
            path = tuple(dict.fromkeys(stack.among(scopes)))  # An operator may call itself.
            assert stack.names[: len(path)] == path
            seen[";".join(path) or "none"] += stack.ns
    check_split({path: seen[path] for path in truth}, truth)


@pytest.mark.parametrize("library", ["shared", "static"])
def test_scopes_and_phases_in_c(sample, sampled, library):
    run = sample(sampled / f"scopes_{library}")
    check_scopes(run)
    asleep = [each for each in run.stacks if each.activity == "sleep"]
    assert {each.names[:2] for each in asleep} == {("outer", "second")}


def test_scopes_and_phases_in_python(sample, build_dir, require):
    require((build_dir / "python/lapwing/_native.abi3.so").exists(), "Python's headers")
    check_scopes(sample(sys.executable, MARKED, "lapwing", PYTHONPATH=str(build_dir / "python")))


def test_nvtx_ranges(sample, require, monkeypatch):
    python = ROOT / ".deps/nvtx-python/bin/python"
    require(python.exists(), "the nvtx Python package")
    monkeypatch.delenv("NVTX_INJECTION64_PATH", raising=False)
    check_scopes(sample(python, MARKED, "nvtx"))


def test_torch_operators(sample, torch_python):
    check_scopes(sample(torch_python, MARKED, "torch", options=["--stacks", "--torch"]))
