"""What a warm-up shares with the rest of a program cannot fail the gate, and the rest still can."""

import json
import os
import shlex
import subprocess

import pytest
from made_up_reports import Scope, compare_reports, parse, run_compare, run_of, side_of

# These rows come from the program's own clock, so no noise can decide them.
GATE = (
    "--format=json",
    "--fail-above=3%",
    "--only=worker",
    "--only=llm",
    "--higher-is-better=rate",
)
MS = 1e6


@pytest.fixture(scope="module")
def pooled(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/pooled.c").read_text())


@pytest.fixture(autouse=True)
def own_clock(monkeypatch):
    monkeypatch.setenv("LAPWING_CYCLE_COUNTER", "0")


@pytest.fixture
def judge(lapwing, pooled):
    def call(base, new):
        words = [lapwing, "bench", "-o", "out", "--runs=6", "--warmup=0", "--gpus=none"]
        for name, settings in [("base", base), ("new", new)]:
            words += ["--name", name, "-c", f"{shlex.quote(str(pooled))} {settings}"]
        subprocess.run(words, capture_output=True, check=True)
        return parse(run_compare(lapwing, "out", *GATE))

    return call


def rows(found):
    every = [row for key in ("scopes", "stats", "calls") for row in found[key]]
    return {row.get("label", row["name"]): row for row in every}


def failing(found):
    return {label for label, row in rows(found).items() if row["fails"]}


@pytest.mark.parametrize("both", ["", "harness=1", "early-requests=3", "restart=1", "late=1"])
@pytest.mark.parametrize("change", ["warm=90", "warm-requests=50"])
def test_a_longer_warmup_passes(judge, both, change, monkeypatch):
    monkeypatch.setenv("LAPWING_KEEP_THREADS", "0")
    found = judge(both, f"{both} {change}")
    assert rows(found)["llm › ttft"]["new"]["value"] == pytest.approx(10 * MS)
    for label in ("llm › ttft, p99", "worker › task, p99"):
        assert rows(found)[label]["ratio"] == pytest.approx(1, rel=0.04)
    assert (found["gate"]["outcome"], failing(found)) == ("passed", set())


def test_what_a_reset_took_is_not_taken_out_again(judge):
    found = rows(judge("reset=1", "reset=1 warm=90"))
    assert found["llm › ttft"]["new"]["value"] == pytest.approx(10 * MS)


def test_a_slowdown_after_the_warmup_has_its_true_size(judge):
    found = rows(judge("warm=90", "warm=200 later=11"))
    for label in ("worker", "worker › task", "llm › ttft"):
        assert (found[label]["fails"], found[label]["ratio"]) == (True, pytest.approx(1.1, 1e-3))
    assert found["llm › rate"]["fails"] and found["worker › task, p99"]["fails"]


def test_a_shorter_warmup_hides_no_slower_stat(judge):
    assert "llm › ttft" in failing(judge("warm=90", "later=11"))


def test_what_came_before_the_warmup_is_still_judged(judge):
    found = judge("early-requests=9", "early-requests=9 early=50 warm=20")
    assert {"worker › task", "llm › ttft"} <= failing(found)


@pytest.mark.usefixtures("yajl")
def test_a_saved_benchmark_gives_the_same_rows(lapwing, judge):
    found = judge("", "warm=90")
    subprocess.run([lapwing, "report", "out", "-o", "out.json"], check=True)
    saved = parse(run_compare(lapwing, "out.json", *GATE))
    assert (rows(saved), failing(saved)) == (rows(found), set())


@pytest.mark.usefixtures("yajl")
def test_recordings_and_their_reports_pass_too(lapwing, pooled):
    brief = "ns-in-ms=100"  # Or the runs would seem to overlap, and be one repeat.
    for _ in range(6):
        for folder, settings in [("base", "warm=10"), ("new", "warm=90")]:
            words = [lapwing, "run", "-o", folder, "--append", "--", pooled, settings, brief]
            subprocess.run(words, capture_output=True, check=True)
    subprocess.run([lapwing, "report", "new", "-o", "new.json"], check=True)
    for new in ("new", "new.json"):
        assert parse(run_compare(lapwing, "base", new, *GATE))["gate"]["outcome"] == "passed"


def test_a_report_keeps_the_warmups_calls_and_gives_their_part(lapwing, pooled):
    subprocess.run([pooled, "warm=30"], env=os.environ | {"LAPWING_OUTPUT": "out"}, check=True)
    found = json.loads(subprocess.check_output([lapwing, "report", "out", "--format=json"]))
    calls = {scope["name"]: scope["calls"] for scope in found["scopes"]}
    keys = ("count", "total", "warm_count", "warm_total", "warm_self")
    assert [calls["task"][key] for key in keys] == pytest.approx(
        [100, 1200 * MS, 10, 300 * MS, 300 * MS]
    )
    assert [calls["worker"].get(key, 0) for key in keys] == pytest.approx(
        [1, 2400 * MS, 0, 600 * MS, 300 * MS]
    )


def with_loader(first, warm_ms):
    runs = [run_of(first + 2 * i, {"loader": Scope(1, 100 * MS, warm=1)}) for i in range(6)]
    for run in runs:
        run["calls"]["loader"] |= {"warm_total": warm_ms * MS, "warm_self": warm_ms * MS}
    return side_of(runs)


@pytest.mark.usefixtures("yajl")
def test_work_that_a_shorter_warmup_no_longer_covers_is_no_regression(lapwing):
    found = parse(compare_reports(lapwing, with_loader(0, 80), with_loader(1, 40), *GATE[:2]))
    assert (rows(found)["loader"]["ratio"], found["gate"]["outcome"]) == (1, "passed")


PEAKS = """
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <sys/mman.h>
static void hold(const char *phase, size_t mib)
{
    lapwing_phase_token_ token = lapwing_phase_open_(phase);
    munmap(mmap(NULL, mib << 20, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), mib << 20);
    lapwing_phase_close_(token);
}
int main(int argc, char **argv)
{
    hold("warmup", atoi(argv[1]));
    hold("execute", atoi(argv[2]));
}
"""


@pytest.mark.parametrize(("new", "is_named"), [("40 8", True), ("4 40", False)])
def test_a_higher_peak_fails_and_says_if_the_warmup_reached_it(lapwing, compile_c, new, is_named):
    program = shlex.quote(str(compile_c(PEAKS)))
    words = [lapwing, "bench", "--runs=6", "--fail-above=3%", "--only=peak RSS"]
    words += ["-c", f"{program} 4 8", "-c", f"{program} {new}"]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert ("The warm-up reached" in " ".join(result.stdout.split())) == is_named


CALLBACKS = """
#include <lapwing/lapwing.h>
#include <stdlib.h>
static int infer(void *warm_ns, uint64_t iteration)
{
    long ns = iteration < 2 ? atol(warm_ns) : 1000;
    lapwing_stat_add_duration(lapwing_stat_get("llm", "ttft"), ns);
    return 0;
}
int main(int argc, char **argv)
{
    lapwing_bench_options options = {sizeof options, .runs = 5, .warmup = 2};
    return lapwing_bench_run("infer", infer, argv[1], &options, NULL);
}
"""


def test_a_stat_leaves_out_the_untimed_runs_of_a_callback(lapwing, compile_c):
    program = shlex.quote(str(compile_c(CALLBACKS)))
    words = [lapwing, "bench", "-o", "out", "--runs=6", "-c", f"{program} 1000"]
    subprocess.run([*words, "-c", f"{program} 900000000"], capture_output=True, check=True)
    found = parse(run_compare(lapwing, "out", *GATE[:2], "--by=ttft"))
    assert (rows(found)["llm › ttft"]["ratio"], found["gate"]["outcome"]) == (1, "passed")
