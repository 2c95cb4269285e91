"""`--format gbench`, as Google Benchmark's own compare.py reads it."""

import json
import subprocess
from pathlib import Path

import pytest

COMPARE_PY = Path("/usr/share/benchmark/compare.py")


def call(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def rows_of(lapwing, folder):
    call(lapwing, "report", folder, "--format", "gbench", "-o", f"{folder}.json")
    return json.loads(Path(f"{folder}.json").read_text())["benchmarks"]


@pytest.fixture
def compare_py(require):
    require(COMPARE_PY.exists(), "Google Benchmark's compare.py")

    def compare(base, new):
        text = call("/usr/bin/python3", COMPARE_PY, "-d", "diff.json", "benchmarks", base, new)
        return text, {row["name"]: row for row in json.loads(Path("diff.json").read_text())}

    return compare


def test_its_u_test_tells_two_commands_apart(lapwing, compare_py):
    for folder, seconds in (("a", 0), ("b", 0.08)):
        call(lapwing, "bench", "-o", folder, "--runs", 10, "--warmup", 0, "-c", f"sleep {seconds}")
        assert len(rows_of(lapwing, folder)) == 10
    text, rows = compare_py("a.json", "b.json")
    assert "U Test, Repetitions: 10 vs 10" in text
    assert rows["execute"]["utest"]["have_optimal_repetitions"]
    assert rows["execute"]["utest"]["time_pvalue"] < 0.01
    assert min(m["real_time_other"] for m in rows["execute"]["measurements"]) >= 8e7


def test_phases_are_benchmarks_with_each_run(lapwing, build_dir, compare_py):
    call(lapwing, "run", "-o", "a", "--", build_dir / "examples" / "engine", 3)
    rows = [row for row in rows_of(lapwing, "a") if row["name"] == "execute"]
    phases = json.loads(call(lapwing, "report", "a", "--format", "json"))["phases"]
    assert [row["real_time"] for row in rows] == phases[3]["run_ns"]
    assert "estimated" in rows[0]["label"]
    assert {"load", "prepare", "execute", "unload"} <= compare_py("a.json", "a.json")[1].keys()


def test_many_runs_are_batched_and_candidates_are_named(lapwing):
    names = ("--name", "x", "--name", 'y"')
    call(lapwing, "bench", "-o", "a", "--runs", 150, *names, "-c", "true", "-c", "true")
    rows = rows_of(lapwing, "a")
    assert [row["name"] for row in rows] == ["execute/x"] * 100 + ['execute/y"'] * 100
    runs = json.loads(call(lapwing, "report", "a", "--format", "json"))["benchmarks"][0]
    total = sum(row["real_time"] * row["iterations"] for row in rows[:100])
    assert total == pytest.approx(sum(runs["candidates"][0]["run_ns"]))


def test_without_phases_each_repeat_is_a_repetition(lapwing):
    for count in (1, 2, 3):
        call(lapwing, "run", "-o", "a", "--append", "--", "true")
        assert [row["name"] for row in rows_of(lapwing, "a")] == ["wall"] * count
