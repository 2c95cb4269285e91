"""A failure that a script or a parent hides does not pass the gate, and a normal ending does."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from made_up_reports import parse, run_compare

GATE = ("--format=json", "--fail-above=3%", "--only=ttft")
FORKS = """
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    if (fork() == 0) {
        lapwing_stat_add_duration(lapwing_stat_get("llm", "ttft"), 1000);
        exit(atoi(argv[1]));
    }
    wait(NULL);
}
"""


@pytest.fixture(scope="module")
def forks(compile_c):
    return compile_c(FORKS)


def scripts(program, *texts):
    return [f"ulimit -c 0; {text.format(shlex.quote(str(program)))}; true" for text in texts]


@pytest.fixture
def bench(lapwing):
    def call(base, new, runs=6):
        words = [lapwing, "bench", "-o", "out", f"--runs={runs}", "--warmup=0", "--gpus=none"]
        words += ["--shell", "--name=base", "-c", base, "--name=new", "-c", new]
        subprocess.run(words, capture_output=True, check=True)
        subprocess.run([lapwing, "report", "out", "-o", "out.json"], check=True)
        return ["out"], ["out.json"]

    return call


@pytest.fixture
def record(lapwing):
    def call(base, new):
        for _ in range(6):
            for folder, script in [("base", base), ("new", new)]:
                words = [lapwing, "run", "-o", folder, "--append", "--", "sh", "-c", script]
                subprocess.run(words, capture_output=True, check=True)
        subprocess.run([lapwing, "report", "new", "-o", "new.json"], check=True)
        return ["base", "new"], ["base", "new.json"]

    return call


@pytest.fixture(params=["bench", "record"])
def measure(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def judge(lapwing, yajl):
    """Judges a recording, and checks that its saved report gets the same outcome."""

    def call(paths):
        found, saved = [parse(run_compare(lapwing, *each, *GATE)) for each in paths]
        assert found["gate"] == saved["gate"]
        return found

    return call


def obstacle(found):
    assert found["gate"]["outcome"] == "not_judged"
    return found["gate"]["obstacles"][0]["message"]


@pytest.mark.parametrize(("base", "new", "side"), [(0, 3, "new"), (3, 0, "base"), (1, 259, "base")])
def test_a_status_that_one_side_alone_has_is_not_judged(measure, judge, forks, base, new, side):
    message = obstacle(judge(measure(*scripts(forks, f"{{}} {base}", f"{{}} {new}"))))
    assert side in message.split(" has ")[0]
    assert f"exited with status {base or new}" in message


@pytest.mark.parametrize(("base", "new"), [(3, 3), (0, 143)])
def test_a_status_of_both_sides_or_of_sigterm_passes(measure, judge, forks, base, new):
    found = judge(measure(*scripts(forks, f"{{}} {base}", f"{{}} {new}")))
    assert found["gate"]["outcome"] == "passed"


def test_a_base_that_kept_no_statuses_is_not_held_against_the_new_side(record, judge, forks):
    record(*scripts(forks, "{} 3", "{} 3"))
    older = json.loads(Path("new.json").read_text())
    for process in older["processes"]:
        process["exit_status"] = 0 if process["is_command"] else None
    Path("new.json").write_text(json.dumps(older))
    assert judge([["new.json", "base"]] * 2)["gate"]["outcome"] == "passed"


@pytest.mark.parametrize("library", ["shared", "static"])
def test_a_process_records_its_own_status(lapwing, compile_c, build_dir, library):
    flags = [build_dir / "lib/liblapwing.a", "-Wl,--as-needed"] if library == "static" else []
    program = compile_c(FORKS, *flags)
    subprocess.run([program, "3"], env=os.environ | {"LAPWING_OUTPUT": "out"}, check=True)
    found = json.loads(subprocess.check_output([lapwing, "report", "out", "--format=json"]))
    assert [(each["state"], each["exit_status"]) for each in found["processes"]] == [("exited", 3)]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("crash=1", "was cut short"),
        ("early-crash=1", "in a run that lacks calls"),
        ("status=3", "exited with status 3"),
    ],
)
def test_a_failure_in_a_round_that_is_not_kept_is_not_judged(
    bench, judge, gated, monkeypatch, failure, cause
):
    monkeypatch.setenv("LAPWING_MEMORY_LIMIT", "1M")
    usual = "{0} load=0 prompt=0 token=0"
    once = f"echo >> runs; if test $(wc -l < runs) = 120; then {usual} {failure}; else {usual}; fi"
    paths = bench(*scripts(gated, usual, once), runs=121)
    (trial,) = json.loads(Path("out.json").read_text())["benchmarks"]
    assert 119 not in trial["candidates"][0]["collected"][0]["runs"]["round"]
    assert cause in obstacle(judge(paths))


def test_an_end_that_may_be_a_crash_passes_with_a_note_if_no_call_is_missing(bench, judge, gated):
    found = judge(bench(*scripts(gated, "{}", "{} skip-handlers=1")))
    assert found["gate"]["outcome"] == "passed"
    assert [each["code"] for each in found["warnings"]].count("abrupt_end") == 1


def test_workers_that_sometimes_skip_their_exit_handlers_pass(bench, judge, gated):
    script = "echo >> runs; {} skip-handlers=$(($(wc -l < runs) / 17))"
    assert judge(bench(*scripts(gated, "{}", script), runs=20))["gate"]["outcome"] == "passed"
