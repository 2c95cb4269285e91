"""Benchmarks of one program whose candidates have the same names stay apart."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest

# Each argument is a benchmark, as TITLE:FIRST:SECOND:N. Its second candidate calls matmul N times
# in a run, and its first once. A call outlasts the shortest run, so none is batched.
PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int work(void *calls, uint64_t iteration)
{
    for (long i = 0; i < (long)calls; i++) {
        LAPWING_SCOPE("matmul");
        usleep(200);
    }
    return 0;
}
int main(int argc, char **argv)
{
    lapwing_bench_options options = LAPWING_INIT(lapwing_bench_options);
    options.runs = 6;
    options.warmup = 2;
    for (int i = 1; i < argc; i++) {
        char *title = strsep(&argv[i], ":"), *first = strsep(&argv[i], ":");
        char *second = strsep(&argv[i], ":");
        long calls = atol(argv[i]);
        lapwing_candidate pair[] = {{first, work, (void *)1}, {second, work, (void *)calls}};
        if (lapwing_bench_compare(*title ? title : NULL, pair, 2, &options, NULL))
            return 1;
    }
}
"""
BOTH = ("prompt:Q8:Q4:2", "generate:Q8:Q4:3")


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture
def output(lapwing):
    return lambda *words: subprocess.check_output([lapwing, *words], text=True)


@pytest.fixture
def record(output, program, source_dir):
    def run(folder, *benchmarks):
        output("run", "-o", folder, "--append", "--", program, *benchmarks)
        report = json.loads(output("report", folder, "--format", "json"))
        schema = json.loads((source_dir / "docs/report.schema.json").read_text())
        jsonschema.validate(report, schema)
        return report

    return run


def timed_calls(report):
    """The calls of matmul under each outermost scope, without the warm-ups."""
    inner = [scope for scope in report["scopes"] if scope["name"] == "matmul"]
    return {each["path"][0]: each["count"] for each in inner if "warm-up" not in each["path"][0]}


@pytest.mark.parametrize(
    ("benchmarks", "calls"),
    [
        (BOTH, {"prompt: Q8": 6, "prompt: Q4": 12, "generate: Q8": 6, "generate: Q4": 18}),
        (["prompt:Q8:Q4:2"], {"Q8": 6, "Q4": 12}),
        (["prompt:Q8:Q4:2"] * 2, {"Q8": 12, "Q4": 24}),
        (["a:Q8:Q4:2", "b:Q8:Q2:3"], {"a: Q8": 6, "Q4": 12, "b: Q8": 6, "Q2": 18}),
        ([":Q8:Q4:2", ":Q8:Q4:3"], {"Q8": 6, "Q4": 12, "#2: Q8": 6, "#2: Q4": 18}),
        ([":Q8:Q4:2", ":F16:F32:3"], {"Q8": 6, "Q4": 12, "F16": 6, "F32": 18}),
        (["twins:Q8:Q8:2"], {"Q8": 6, "Q8 #2": 12}),
    ],
)
def test_each_candidate_has_its_own_scopes_and_phases(record, benchmarks, calls):
    report = record("out", *benchmarks)
    assert timed_calls(report) == calls
    flat = [each for each in report["flat"] if each["name"] == "matmul" and each["candidate"]]
    assert {each["candidate"]: each["count"] for each in flat} == calls
    assert {phase["candidate"] for phase in report["phases"]} == set(calls)
    labels = {each["label"] for trial in report["benchmarks"] for each in trial["candidates"]}
    assert labels == set(calls)
    warmups = {scope["name"] for scope in report["scopes"] if "warm-up" in scope["name"]}
    assert warmups == {f"{label} (warm-up)" for label in calls}


def test_benchmarks_of_different_processes_stay_apart(record):
    record("out", BOTH[0])
    assert timed_calls(record("out", BOTH[1]))["generate: Q4"] == 18


def test_each_headline_names_its_benchmark(record, output):
    assert record("out", *BOTH)["comparison"]["benchmark"] == "generate"
    starts = [line[:14] for line in output("report", "out").splitlines() if line[:3] == "In "]
    assert starts == ["In prompt, Q4 ", "In generate, Q"]


def test_the_page_has_a_difference_for_each_benchmark(record, output, open_page):
    record("out", *BOTH)
    output("report", "out", "--format", "html", "-o", "page.html")
    text = open_page(Path("page.html")).evaluate(
        "document.querySelector('#comparison').textContent"
    )
    assert "prompt: Q4 against prompt: Q8" in text
    assert "generate: Q4 against generate: Q8" in text


def compared_calls(output):
    rows = json.loads(output("compare", "base", "new", "--format", "json"))["scopes"]
    return {
        row["candidate"]: [row[side] and row[side]["count"] for side in ("base", "new")]
        for row in rows
        if row["candidate"]
    }


@pytest.mark.usefixtures("yajl")
def test_compare_matches_scopes_by_benchmark_in_any_order(record, output):
    record("base", *BOTH)
    record("new", "generate:Q8:Q4:9", BOTH[0])
    calls = compared_calls(output)
    assert (calls["prompt: Q4"], calls["generate: Q4"]) == ([12, 12], [18, 54])


@pytest.mark.usefixtures("yajl")
def test_compare_still_matches_once_a_second_benchmark_is_added(record, output):
    record("base", BOTH[0])
    record("new", *BOTH)
    calls = compared_calls(output)
    assert (calls["prompt: Q4"], calls["generate: Q4"]) == ([12, 12], [None, 18])
