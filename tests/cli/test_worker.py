"""worker/ serves a runtime that is not ONNX Runtime: tests/worker/scaling_runtime.c."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def bench(lapwing, build_dir):
    """Runs a copy of the command whose worker is the scaling one, on a model for each factor."""
    Path("bin").mkdir()
    Path("libexec/lapwing").mkdir(parents=True)
    shutil.copy(lapwing, "bin/lapwing")
    Path("libexec/lapwing/lapwing-onnxruntime").symlink_to(build_dir / "tests/scaling_worker")

    def run(factors, *flags):
        models = [Path(f"{factor}.onnx") for factor in factors]
        for model in models:
            model.write_text(model.stem)
        command = ["bin/lapwing", "bench", "--warmup=1", "--runs=6", "--gpus=none", *flags, *models]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def report_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_it_gets_the_phases_and_the_settings(bench):
    flags = ["--dim=length=9", "--range=x=2:3", "--seed=7", "--session-option=a.b="]
    report = report_of(bench([2], "--format=json", *flags))
    runs = {phase["name"]: phase["runs"] for phase in report["phases"]}
    assert runs == {"load": 1, "prepare": 1, "warmup": 1, "execute": 6}
    assert {fact["key"]: fact["value"] for fact in report["facts"]}.items() >= {
        "backend": "scaling 1.0",
        "input x": "float32 9, random 2 to 3",
        "option a.b": "",
        "seed": "7",
    }.items()


def test_its_outputs_are_compared(bench):
    report = report_of(bench([2, 5], "--format=json", "--dim=length=5", "--range=x=4"))
    [output] = report["outputs"]
    assert (output["name"], output["elements"], output["max_difference"]) == ("y", 5, 12)


@pytest.mark.parametrize(
    ("factor", "flags", "message"),
    [
        ("two", [], "the load phase failed: the model is not a number"),
        (0, [], "Scaling crashed in the warmup phase: Aborted"),
        (2, ["--dim=width=5"], "the model has no dimension 'width', only 'length'"),
        (2, ["--operators"], "Scaling cannot time its operators: leave out --operators"),
    ],
)
def test_its_failures_are_explained(bench, factor, flags, message):
    result = bench([factor], *flags)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
