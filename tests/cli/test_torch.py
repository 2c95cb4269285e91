"""`lapwing run --torch` on real PyTorch, in two versions."""

import json
import os
import signal
import subprocess
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
from test_report import closed
from torch_runs import LOOPS, TorchRun

pytestmark = pytest.mark.long


@pytest.fixture
def run(lapwing, torch_python):
    return lambda name, **options: TorchRun(lapwing, torch_python, LOOPS, name, **options)


def test_a_loop_that_waits_for_data_is_data_bound(run, lapwing, yajl, source_dir):
    found = run("data_bound")
    assert found.headline.startswith("Training is data-bound: a step takes ")
    assert "median of 11 steps, after a first of" in found.headline
    assert found.training["steps"] == 12
    assert found.training["p50_ns"] >= 0.098e9
    assert sum(found.training["shares"].values()) == pytest.approx(1)
    assert found.warnings == {}
    schema = json.loads((source_dir / "docs/report.schema.json").read_text())
    jsonschema.validate(found.report, closed(schema))

    Path("saved.json").write_text(json.dumps(found.report))
    saved = subprocess.check_output([lapwing, "report", "saved.json"], text=True)
    assert saved.split("\n\n")[0] == found.text.split("\n\n")[0]


def test_a_loop_of_large_products_is_compute_bound(run):
    found = run("compute_bound")
    assert "Training is compute-bound: a step takes " in found.headline
    for path in ["Net/embed", "Net/blocks.1/aten::linear/aten::addmm", "Net/head/head.1"]:
        assert found.calls[path] == 12
    assert found.calls["backward/autograd::engine::evaluate_function: AddmmBackward0"] == 4 * 12
    assert found.calls["Optimizer.step#Adam.step"] == 12
    assert {fact["key"]: fact["value"] for fact in found.report["facts"]}["PyTorch"] > "2."


def test_a_leak_is_the_first_thing_said(run):
    found = run("leak")
    assert found.headline.startswith("Memory grows by 4.0")
    assert found.training["rss_growth_bytes"] == pytest.approx(4 << 20, rel=0.02)


def test_a_killed_job_keeps_its_steps(run):
    found = run("killed", status=-signal.SIGKILL)
    assert found.headline.startswith("The process was killed by SIGKILL. Training ")
    assert (found.training["steps"], found.training["memory_grows"]) == (25, False)


def test_losses_and_random_numbers_are_the_same_to_the_bit(run, torch_python):
    plain = subprocess.check_output([torch_python, LOOPS, "losses"], text=True)
    assert len(plain.split()) == 11
    assert run("losses").out == plain


def test_counts_are_those_of_torch_profiler_whose_trace_imports(run, lapwing, yajl):
    found = run("profiled")
    ours = Counter()
    for path, count in found.calls.items():
        if path.startswith("watched"):
            ours[path.split("/")[-1]] += count
    theirs = json.loads(found.out)
    assert theirs["aten::addmm"] == 20
    assert {name: ours[name] for name in theirs} == theirs
    assert not [name for name in ours if "::" in name and name not in theirs]

    subprocess.run([lapwing, "import", "-o", "imported", "trace.json"], check=True)
    imported = subprocess.check_output([lapwing, "report", "imported", "--format", "json"])
    flat = {row["name"]: row["count"] for row in json.loads(imported)["flat"]}
    assert flat["aten::addmm"] == 20


def test_a_profilers_numbered_steps_share_a_row(run):
    found = run("scheduled")
    assert {path.split("/")[0] for path in found.calls if "Profiler" in path} == {"ProfilerStep"}
    assert (found.training["steps"], found.warnings) == (10, {})


def test_forked_and_spawned_workers_are_recorded(run):
    found = run("workers")
    assert found.calls["DataLoader.fetch"] == 12
    assert "DataLoader.fetch" in {row["name"] for row in found.report["worker_flat"]}
    assert "DataLoader.fetch" not in {row["name"] for row in found.report["main_flat"]}
    assert (found.training["steps"], found.warnings) == (12, {})


def test_validation_is_between_steps(run):
    found = run("validated")
    assert (found.training["steps"], found.training["evaluations"]) == (15, 12)
    assert " on evaluation." in found.headline


def test_two_optimizers_of_one_class_make_one_step(run):
    assert run("two_optimizers").training["steps"] == 7


def test_plain_operators_before_backward_are_the_forward_pass(run):
    found = run("without_modules")
    assert (found.training["steps"], found.training["ends_with"]) == (8, "backward")
    assert found.training["shares"]["forward"] > 0


def test_modules_keep_their_names_through_copies_changes_and_errors(run):
    found = run("modules")
    assert found.calls["copies/Net/head/head.1"] == 2
    assert found.calls["changed/embed"] == 1
    assert found.calls["changed/Net/embed"] == 2
    assert found.calls["changed/Net/head/head.0"] == found.calls["changed/Net/head/head.1"] == 2
    assert found.calls["failed/Failing"] == 3
    assert found.calls["moved"] == found.calls["last/aten::neg"] == 1
    assert (found.report["open_stacks"], found.warnings) == ([], {})


def test_a_module_has_no_more_frames_than_before(run):
    assert "UserWarning: deep\n  Recursive()(230)\n" in run("deep").err


def test_compiled_models_stay_whole(run):
    found = run("compiled")
    assert found.out.split() == ["10"]
    regions = [path for path in found.calls if path.startswith("OptimizedModule/")]
    assert any("Torch-Compiled Region" in path for path in regions)
    assert found.training["steps"] == 6


def test_a_whole_step_may_be_compiled(run):
    found = run("compiled_step")
    assert (found.training["steps"], found.training["ends_with"]) == (6, "optimizer")
    assert all(found.training["shares"][part] for part in ["forward", "backward", "optimizer"])


def test_the_compilers_own_passes_are_no_steps(run):
    found = run("compiled_inference")
    assert (found.training["steps"], found.training["ends_with"]) == (6, "forward")
    assert found.calls["torch.compile"] == 1


def test_a_language_model_has_a_step_for_each_token(run, torch_python, require, monkeypatch):
    plain = subprocess.run(
        [torch_python, LOOPS, "language_model"], capture_output=True, text=True, check=False
    )
    require("OSError" not in plain.stderr, "distilbert/distilgpt2 from Hugging Face")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    found = run("language_model")
    assert found.out == plain.stdout != ""
    assert "Inference is compute-bound: a step takes" in found.headline
    assert (found.training["steps"], found.training["ends_with"]) == (12, "forward")
    assert found.calls["GPT2LMHeadModel/transformer/h.5/attn/c_attn"] == 12


def test_with_cuda_the_report_says_that_times_are_of_launches(run):
    found = run("cuda_started")
    assert found.headline.startswith("Training used a GPU: a step takes")
    assert "lapwing import trace.json" in found.warnings["launch_times"]


def test_our_declarations_are_pytorchs(torch_python, source_dir):
    (packages,) = torch_python.parents[1].glob("lib/python3.[0-9][0-9]/site-packages")
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", "-fno-access-control"]
    command += ["-w", f"-I{packages}/torch/include", f"-I{torch_python.parents[1]}/include"]
    command += [f"-I{source_dir}", source_dir / "tests/torch/abi.cpp"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
