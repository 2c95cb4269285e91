"""`lapwing bench --ignore-failure`: each run's status is kept, and a failure wins no verdict."""

import csv
import json
import subprocess
from pathlib import Path

import jsonschema
import pytest

SLOW = "sleep 0.01"
EVERY_THIRD = "echo >> count; exit $(($(wc -l < count) % 3 ? 0 : 200))"


@pytest.fixture
def run(lapwing):
    def call(*words, status=0):
        result = subprocess.run([lapwing, *words], capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return result.stdout

    return call


@pytest.fixture
def bench(run):
    def call(folder, *commands, runs=6):
        flags = ["--runs", str(runs), "--warmup", "0", "--ignore-failure", "--shell", "-o", folder]
        return one_line(run("bench", *flags, *(f"--command={each}" for each in commands)))

    return call


@pytest.fixture
def report(run, source_dir):
    def call(folder):
        found = json.loads(run("report", folder, "--format", "json"))
        jsonschema.validate(found, json.loads((source_dir / "docs/report.schema.json").read_text()))
        return found

    return call


def one_line(text):
    return " ".join(text.split())


def test_each_run_keeps_its_status_across_pages(bench, report, run):
    assert "It failed in 50 of 150 runs (status 200)." in bench("out", EVERY_THIRD, runs=150)
    found = report("out")
    (candidate,) = found["benchmarks"][0]["candidates"]
    assert candidate["run_exit_status"] == [0, 0, 200] * 50
    assert candidate["failed_runs"] == 50
    assert "failed_runs" in [warning["code"] for warning in found["warnings"]]
    rows = csv.DictReader(run("report", "out", "--format=csv", "--view=benchmarks").splitlines())
    assert [row["failed_runs"] for row in rows] == ["50"]
    assert json.loads(run("report", "out", "--format=gbench"))["benchmarks"][0]["error_occurred"]


@pytest.mark.parametrize(
    ("base", "other", "words"),
    [
        (SLOW, "exit 1", "it failed in 6 of 6 runs (status 1), and the other never failed."),
        ("exit 1", SLOW, "it never failed, and the other failed in 6 of 6 runs (status 1)."),
        (SLOW, EVERY_THIRD, "it failed in 2 of 6 runs (status 200)"),
        (f"{SLOW}; exit 1", "exit 2", "(status 2), and the other failed in 6 of 6 runs (status 1)"),
    ],
)
def test_unlike_statuses_give_no_verdict(bench, report, run, base, other, words):
    for text in (bench("out", base, other), one_line(run("report", "out"))):
        assert words in text
        assert "not comparable" in text
        assert "faster" not in text and "slower" not in text
    comparison = report("out")["comparison"]
    assert (comparison["verdict"], comparison["ratio"]) == ("inconclusive", None)
    assert comparison["unknown"]["ratio"] == "the two did not exit with the same statuses"


def test_the_same_status_on_both_sides_is_judged(bench, report):
    assert "Both failed in 6 of 6 runs (status 1)." in bench("out", f"{SLOW}; exit 1", "exit 1")
    assert report("out")["comparison"]["low"] > 0


def test_only_the_failing_candidate_goes_without_a_ratio(bench, report):
    assert "1 exited with other statuses." in bench("out", *["true"] * 6, "exit 1")
    _, *rest = report("out")["benchmarks"][0]["candidates"]
    assert [each["comparison"]["ratio"] is None for each in rest] == [False] * 5 + [True]


def test_the_page_calls_no_failure_faster(bench, run, open_page):
    bench("out", SLOW, "exit 1")
    run("report", "out", "--format", "html", "-o", "page.html")
    text = open_page(Path("page.html")).evaluate("document.body.innerText")
    assert "cannot be compared with" in text and "exit 1 (6 failed)" in text
    assert "faster" not in text


def test_the_page_gives_a_lone_interval_its_own_level(bench, run, open_page):
    assert "(97.5% interval" in bench("out", SLOW, "exit 1", "true")
    run("report", "out", "-o", "page.html")
    assert "The interval is at 97.5%." in open_page("page.html").evaluate("document.body.innerText")


@pytest.mark.usefixtures("yajl")
@pytest.mark.parametrize(
    ("base", "new", "words"),
    [
        (SLOW, "exit 1", "The new side failed in 6 of 6 runs, first with status 1."),
        ("exit 1", SLOW, "the base failed in 6 of 6 runs, and the new one failed in 0 of 6"),
        (f"{SLOW}; exit 1", "exit 2", "The base failed in 6 of 6 runs, first with status 1."),
    ],
)
def test_compare_gives_no_verdict_on_unlike_statuses(bench, run, base, new, words):
    bench("base", base)
    bench("new", new)
    assert words in one_line(run("compare", "base", "new", "--fail-above", "3%", status=2))
    for kind in ("text", "markdown"):
        text = run("compare", "base", "new", "--format", kind)
        assert "cannot be compared" in text
        assert "faster" not in text and "slower" not in text and "single run" not in text
    found = json.loads(run("compare", "base", "new", "--format", "json"))
    for row in [found["comparison"], *found["phases"], *found["memory"]]:
        assert (row["verdict"], row["ratio"]) == ("inconclusive", None)


@pytest.mark.usefixtures("yajl")
def test_compare_tests_a_command_that_fails_alike_on_both_sides(bench, run):
    bench("base", "exit 1")
    bench("new", "exit 1", runs=9)
    assert json.loads(run("compare", "base", "new", "--format", "json"))["comparison"]["low"] > 0


@pytest.mark.usefixtures("yajl")
def test_a_base_without_statuses_does_not_make_a_failure_faster(bench, report, run):
    bench("base", SLOW)
    bench("new", "exit 1")
    saved = report("base")
    del saved["benchmarks"][0]["candidates"][0]["run_exit_status"]
    Path("base.json").write_text(json.dumps(saved))
    text = one_line(run("compare", "base.json", "new"))
    assert "the base kept no statuses" in text and "faster" not in text
