"""NVTX messages that hold a number, in every form, cost the host a bounded amount of memory."""

import json
import subprocess

import pytest

STEPS = 400_000
MERGED = "step * (merged)"


@pytest.fixture
def record(lapwing, build_dir, require, monkeypatch):
    monkeypatch.delenv("NVTX_INJECTION64_PATH", raising=False)
    program = build_dir / "tests" / "nvtx" / "nvtx_numbered"
    require(program.exists(), "NVTX's headers")

    def run(form):
        command = [lapwing, "run", "-o", "run", "--gpus", "none", "--", program, form, str(STEPS)]
        subprocess.run(command, capture_output=True, check=True)
        report = json.loads(subprocess.check_output([lapwing, "report", "run", "--format", "json"]))
        assert [warning["code"] for warning in report["warnings"]] == ["merged_names"]
        assert sum(process["recording_bytes"] for process in report["processes"]) < 16 << 20
        return report

    return run


@pytest.mark.parametrize(("form", "prefix"), [("push", ""), ("registered", "model:")])
def test_pushed_ranges_merge_and_lose_no_call(record, form, prefix):
    calls = {tuple(scope["path"]): scope["count"] for scope in record(form)["scopes"]}
    assert calls.pop(("checkpoint",)) == calls[prefix + "step 0",] == 1
    assert calls[prefix + MERGED,] == calls[prefix + MERGED, "forward"] >= STEPS - 10_000
    assert sum(count for path, count in calls.items() if len(path) == 1) == STEPS


@pytest.mark.parametrize("form", ["start", "mark"])
def test_started_ranges_and_marks_merge_likewise(record, form):
    counts = {stat["name"]: stat["count"] for stat in record(form)["stats"] if stat["set"]}
    assert counts[MERGED] == STEPS - 10_000
    assert sum(counts.values()) == STEPS
