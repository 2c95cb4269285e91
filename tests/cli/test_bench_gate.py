"""`lapwing bench --fail-above` and `--by`: one command from two programs to a verdict."""

import json
import os
import shlex
import subprocess
import time
from pathlib import Path

import pytest
from made_up_reports import parse, run_compare

GATE = ("--fail-above", "3%")
# A made-up stat is the same in every run, so no noise can decide these.
STEADY = (*GATE, "--only", "ttft")


@pytest.fixture
def bench(lapwing, gated):
    """bench(SETTINGS, ..., flags=) makes a candidate of the made-up server for each."""

    def run(*candidates, flags, runs=("--runs", 12, "--warmup", 1)):
        words = [lapwing, "bench", *runs, *flags]
        for number, settings in enumerate(candidates):
            words += ["--name", f"v{number}", "-c", f"{shlex.quote(str(gated))} {settings}"]
        return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)

    return run


def parsed(result):
    result.stderr = result.stderr.partition("\nTo judge it again")[0] + "".join(
        line for line in result.stderr.splitlines() if line.startswith("lapwing: ")
    )
    return parse(result)


@pytest.mark.alone
def test_it_fails_and_names_the_guilty_scope(bench):
    result = bench("", "prompt=200", flags=(*GATE, "--format=json"))
    found = parsed(result)
    assert result.returncode == 1
    assert (found["comparison"]["name"], found["comparison"]["paired"]) == ("execute", True)
    assert found["causes"][0]["name"] == "prompt"
    assert "prompt" in [row["name"] for row in found["scopes"] if row["fails"]]
    assert [found[side]["candidate"] for side in ("base", "new")] == ["v0", "v1"]
    assert [row["name"] for row in found["program"]] == ["wall time", "CPU time"]


@pytest.mark.parametrize(("ttft", "status", "first"), [(20.5, 0, "Passed"), (21, 1, "Failed")])
def test_the_file_and_the_text_have_the_verdict(bench, ttft, status, first):
    result = bench("", f"ttft={ttft}", flags=(*STEADY, "-o", "gate.md"))
    assert result.returncode == status
    assert result.stdout.startswith(first)
    assert Path("gate.md").read_text().startswith(f"### {first}")


def test_each_later_candidate_is_judged_against_the_first(bench):
    found = parsed(bench("", "ttft=10", "ttft=30", flags=(*STEADY, "--format=json")))
    rows = {row["candidate"]: row for row in found["stats"] if row["name"] == "ttft"}
    assert {name: (row["ratio"], row["fails"]) for name, row in rows.items()} == {
        "v1": (0.5, False),
        "v2": (1.5, True),
    }
    assert found["comparison"]["candidate"] == "v2"
    assert bench("", "ttft=10", "ttft=30", flags=(*STEADY, "--ignore=v2:*")).returncode == 0


@pytest.mark.alone
def test_by_judges_a_scope_whatever_the_wall_time_does(bench):
    result = bench("token=20", "start=200", flags=("--by=token", *GATE, "--format=json"))
    found = parsed(result)
    assert (found["comparison"]["name"], found["comparison"]["verdict"]) == ("token", "faster")
    assert result.returncode == 0


@pytest.mark.alone
def test_by_finds_a_python_scripts_nvtx_range(lapwing, require, source_dir):
    python = source_dir / ".deps/nvtx-python/bin/python"
    require(python.exists(), "the nvtx Python package")
    Path("a.py").write_text(
        "import sys, time, nvtx\nwith nvtx.annotate('infer'):\n    time.sleep(float(sys.argv[1]))\n"
    )
    commands = [f"{shlex.quote(str(python))} a.py {seconds}" for seconds in (0.2, 0.001)]
    words = [lapwing, "bench", "--runs=8", "--warmup=0", "--by=infer", *commands]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("infer is faster")


@pytest.mark.parametrize("settings", [("", "crash=1"), ("status=3", "")])
def test_a_crash_is_not_judged_and_the_file_says_so(bench, settings):
    Path("gate.md").write_text("### Passed, last time")
    result = bench(*settings, flags=(*GATE, "-o", "gate.md"))
    assert result.returncode == 2
    text = Path("gate.md").read_text()
    assert text.startswith("### Not judged")
    assert ("'v1' was ended by a signal" if settings[1] else "status 3") in text
    assert parsed(bench(*settings, flags=(*GATE, "--format=json")))["gate"]["failure"] in text


def test_ignoring_failures_does_not_pass_them(bench):
    result = bench("status=1", "status=1", flags=(*GATE, "--ignore-failure"))
    assert result.returncode == 2
    assert "failed in 12 of 12 runs" in result.stderr


@pytest.mark.parametrize("crash", ["crash=1", "early-crash=1"])
def test_a_crash_that_a_script_hides_is_not_judged(lapwing, gated, crash):
    scripts = [f"ulimit -c 0; {gated} {settings}; true" for settings in ("", crash)]
    words = [lapwing, "bench", "--runs=6", *GATE, "--shell", *scripts]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert result.stdout.startswith("Not judged")


def test_a_stat_is_excused_only_for_what_it_took_in_the_warmup(bench):
    flags = (*GATE, "--only=llm", "--format=json")
    found = parsed(bench("runs=3 warmup=1", "runs=3 warmup=9 first-ttft=99", flags=flags))
    assert [row["label"] for row in found["stats"] + found["calls"] if row["fails"]] == [
        "llm › ttft, first call"
    ]
    assert found["stats"][0]["unknown"]["low"] == "a warm-up is not tested"


def test_what_lies_before_or_between_warmups_is_no_part_of_them(bench):
    both = "warmup=1 warm-again=1"
    found = parsed(bench(both, f"{both} ttft=30 open=2 prompt=200", flags=(*GATE, "--format=json")))
    assert {row["name"] for row in found["stats"] if row["fails"]} == {"ttft", "open"}
    assert [row["limit"] for row in found["phases"] if row["name"] == "execute"] == [0.03]


def test_the_warmups_of_a_scripts_processes_add_up(lapwing, gated):
    scripts = [f"{gated} warmup={ms}; {gated} warmup={ms}" for ms in (1, 100)]
    words = [
        lapwing,
        "bench",
        "--runs=6",
        "--warmup=0",
        *GATE,
        "--format=json",
        "--shell",
        *scripts,
    ]
    wall = parsed(subprocess.run(words, capture_output=True, text=True, check=False))["program"][0]
    assert wall["limit"] * wall["base"]["value"] > 150e6


def test_only_the_latest_benchmark_of_a_folder_is_judged(bench):
    for ttft, status in [(20, 0), (20, 0), (20, 0), (30, 1), (20, 0)]:
        assert (
            bench("", f"ttft={ttft}", flags=(*STEADY, "-o", "out", "--append")).returncode == status
        )


def test_two_swept_commands_are_refused(bench):
    result = bench("token={n}", "token={n}", flags=(*GATE, "--sweep", "n=1,2"))
    assert (result.returncode, os.listdir()) == (2, [])
    assert "one benchmark for each value of {n}" in result.stderr


def test_too_few_runs_are_not_judged(bench):
    result = bench("", "", flags=GATE, runs=("--runs", 4))
    assert result.returncode == 2
    assert "5 or more runs" in result.stderr


def test_an_interrupted_gate_does_not_pass(lapwing):
    words = [
        lapwing,
        "bench",
        "--runs=100000",
        "--warmup=0",
        *GATE,
        "--shell",
        "echo >>runs",
        "true",
    ]
    with subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as running:
        while not Path("runs").exists() or os.path.getsize("runs") < 20:
            time.sleep(0.01)
        running.terminate()
        assert "was ended early" in " ".join(running.communicate()[0].split())
    assert running.returncode == 2


@pytest.mark.usefixtures("yajl")
def test_a_saved_benchmark_is_gated_later(lapwing, bench):
    assert bench("", "ttft=30", flags=("-o", "saved")).returncode == 0
    subprocess.run([lapwing, "report", "saved", "-o", "saved.json"], check=True)
    results = [
        parse(run_compare(lapwing, name, *GATE, "--format=json"))
        for name in ("saved", "saved.json")
    ]
    for found in results:
        del found["base"]["path"], found["new"]["path"]
        assert [row["fails"] for row in found["stats"] if row["name"] == "ttft"] == [True]
    assert results[0] == results[1]


def test_two_saved_benchmarks_are_compared_by_what_they_collected(lapwing, bench):
    for folder, settings in [("a", ""), ("b", "ttft=40")]:
        bench(settings, flags=("-o", folder))
    assert run_compare(lapwing, "a", "b", *STEADY).returncode == 1
    result = run_compare(lapwing, "a")
    assert result.returncode == 2
    assert "not a benchmark of two or more candidates" in result.stderr


def test_it_runs_until_the_chosen_row_is_precise(lapwing, bench):
    limits = ("--max-runs=400", "--budget=20s", "--precision=0.001%", "--warmup=0")
    bench("", "", flags=("--by=ttft", "-o", "out"), runs=limits)
    report = json.loads(subprocess.check_output([lapwing, "report", "out", "--format=json"]))
    assert report["benchmarks"][0]["stop"] == "precision"


def test_a_format_that_only_a_report_has_keeps_the_gate(bench):
    result = bench("", "ttft=30", flags=(*STEADY, "--format=csv"))
    assert result.returncode == 1
    assert len(result.stdout.splitlines()) == 3
    assert "\nFailed: 1 of 1 row" in result.stderr


@pytest.mark.parametrize(
    ("candidates", "flags", "message"),
    [
        (1, GATE, "give two or more"),
        (2, ("--fail-above", "3"), "a percentage such as 3%"),
        (2, ("--fail-above", "=3%"), "an empty one"),
        (2, ("--by", " "), "an empty one"),
        (2, ["--ignore=x"] * 65, "at most 64 patterns"),
    ],
)
def test_misuse_is_refused_before_any_run(bench, candidates, flags, message):
    result = bench(*[""] * candidates, flags=flags)
    assert (result.returncode, result.stdout, os.listdir()) == (2, "", [])
    assert message in result.stderr
