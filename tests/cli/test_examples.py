"""The examples run, compute what they say, and record every call."""

import json
import os
import re
import subprocess

import pytest


def run(*command, **settings):
    environment = {**os.environ, **settings}
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def profile(lapwing, build_dir):
    """Runs an example under the command, and gives its output and its JSON report."""

    def run_example(name, *arguments):
        output = run(lapwing, "run", "-o", "out", "--", build_dir / "examples" / name, *arguments)
        return output, json.loads(run(lapwing, "report", "out", "--format", "json"))

    return run_example


def counts(report):
    return {"/".join(scope["path"]): scope["count"] for scope in report["scopes"]}


def test_quickstart(profile):
    output, report = profile("quickstart")
    smallest = min(str((49 + i) * 2654435761 % 2**32) for i in range(20000))
    assert output == f"smallest key: {smallest}\n"
    assert counts(report) == {"batch": 50, "batch/format": 50, "batch/sort": 50}


def test_phases_reads_its_own_figures_and_prints_its_own_report(build_dir):
    first, second, report = run(build_dir / "examples" / "phases").split("\n", 2)
    assert first.startswith("283146 primes below 4000000")
    assert second.startswith("mark ran 20 times")
    assert {"load", "execute", "mark", "count"} <= set(re.findall(r"\w+", report))


def test_resources_shows_its_table_in_every_memory_figure(lapwing, profile):
    output, report = profile("resources")
    assert re.search(r"^RSS +[\d.]+ MiB +6\d\.\d MiB", output, re.MULTILINE)
    (phase,) = report["phases"]
    assert 60 << 20 < phase["hwm_growth_bytes"] < 70 << 20
    assert phase["peak_pss_bytes"] >= phase["end_pss_bytes"] > 0
    tables = run(lapwing, "report", "out", "--view", "phases")
    titles = re.findall(r"^(\S.*?) +start +end +growth", tables, re.MULTILINE)
    assert titles[:3] == ["RSS", "High-water mark", "PSS"]


def test_stats_are_read_merged_and_by_thread_then_removed(build_dir):
    output = run(build_dir / "examples" / "stats")
    assert output.startswith("600 batches, of 100.5 numbers on average\n")
    assert len(set(re.findall(r"thread (\d+) parsed 200 batches", output))) == 3
    assert re.search(r"batch size +600 .*\n.*latency +600 ", output)
    assert output.endswith("latency gives: not found\n")


def test_timers_count_from_arrival_and_log_the_slow_request(profile):
    output, report = profile("timers")
    assert "slow: /embed for user 7" in output
    stats = {stat["name"]: stat for stat in report["stats"] if stat["set"] == "server"}
    expected = {"/embed": 4, "/rank": 4, "in flight": 8, "queued": 8}
    assert {name: stat["count"] for name, stat in stats.items()} == expected
    assert counts(report) == {"/embed": 4, "/rank": 4}
    assert int(re.search(r"busy for (\d+) ms", output)[1]) >= 67


def test_steps_unwinds_and_prints_its_three_views(profile):
    output, report = profile("steps")
    assert re.findall(r"^(\S.*?)  +calls", output, re.MULTILINE) == [
        "Call tree",
        "Sums over laps",
        "Groups",
    ]
    expected = {"input.read": 1, "input.read/input.parse": 2, "input.fill": 1, "solve": 1}
    for cycle in (1, 2, 3):
        for part in ["", "/grid.smooth", "/check", "/grid.update"]:
            expected[f"solve/cycle {cycle}{part}"] = 1
    assert counts(report) == expected
    assert report["warnings"] == []


def test_benchmark_batches_its_hash_and_compares_its_sums(profile):
    output, report = profile("benchmark")
    assert output.startswith("A hash takes ")
    (hash_,), (columns, rows) = (trial["candidates"] for trial in report["benchmarks"])
    assert hash_["calls_per_run"] > 1
    assert columns["items"] == rows["items"] == 512 * 512
    assert report["comparison"] == rows["comparison"]
    assert (report["comparison"]["base"], report["comparison"]["candidate"]) == ("columns", "rows")


def test_the_engine_records_every_call_of_its_threads(profile):
    _, report = profile("engine", "2")
    requests, words, new_tokens = 3 * 6, 3 * 56, 3 * 6 * 32
    expected = {"load": 1, "prepare": 1, "warmup": 1, "execute": 2, "unload": 1}
    expected |= {"warmup/wait for workers": 1, "execute/wait for workers": 2}
    expected |= {"request": requests, "request/tokenize": requests}
    expected |= {"request/logits": new_tokens, "request/sample": new_tokens}
    expected |= {"request/tokenize/lookup": words, "request/forward": words + new_tokens}
    for layer in range(3):
        for part in ["", "/attention", "/mlp"]:
            expected[f"request/forward/layer {layer}{part}"] = words + new_tokens
    assert counts(report) == expected
    runs = {phase["name"]: phase["runs"] for phase in report["phases"]}
    assert runs == {"load": 1, "prepare": 1, "warmup": 1, "execute": 2, "unload": 1}


def test_the_engines_answer_does_not_depend_on_recording(build_dir):
    engine = build_dir / "examples" / "engine"
    answer = run(engine, "1")
    assert re.search(r"checksum [0-9a-f]{8}$", answer)
    assert run(engine, "1", LAPWING_ENABLE="0") == answer
    assert run(engine, "2").split()[-1] != answer.split()[-1]


def test_the_scope_benchmark_checks_its_counts(build_dir, require, tmp_path, monkeypatch):
    benchmark = build_dir / "benchmarks" / "scopes" / "scopes"
    require(benchmark.exists(), "a build with -DLAPWING_BUILD_BENCHMARKS=ON")
    cases = ["nested", "off", "memory"]
    monkeypatch.setenv("BENCH_ROWS", str(tmp_path / "rows"))
    result = subprocess.run([benchmark, *cases], capture_output=True, text=True, check=False)
    assert result.returncode in (0, 1), result.stderr  # Whether a target is met is not tested here.
    rows = re.findall(r"^(\S+) .* (?:ok|MISS)$", result.stdout, re.MULTILINE)
    assert rows == ["nested", "nested", "off", "off", "memory"]
    table = [line.split("\t") for line in (tmp_path / "rows").read_text("utf-8").splitlines()]
    assert [row[0] for row in table] == cases
    assert [row[2].count(", ") for row in table] == [1, 1, 0]  # One thread, and two.
    assert "instructions" in table[0][4] or "counts       skipped" in result.stdout
