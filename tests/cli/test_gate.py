"""The gate passes nothing that it did not judge. Its figures are made up, and its endings real."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from made_up_reports import compare_reports, parse, repeat, report, run_compare

GATE = ("--format", "json", "--fail-above", "3%")


def obstacles(found):
    return [(each["code"], each["message"]) for each in found["gate"]["obstacles"]]


@pytest.fixture
def record(lapwing, gated):
    """record(base=..., new=...) makes rounds of `lapwing run`, with those settings for each."""

    def rounds(count=6, **sides):
        for _ in range(count):
            for folder, settings in sides.items():
                command = f"ulimit -c 0; {settings.format(gated)}"
                words = [lapwing, "run", "-o", folder, "--append", "--", "sh", "-c", command]
                subprocess.run(words, capture_output=True, check=False)

    return rounds


@pytest.fixture
def gate(lapwing):
    return lambda *more: parse(run_compare(lapwing, "base", "new", *GATE, *more))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (
            "exec {} crash=1",
            "failed in 6 of 6 runs, first with a process that was killed by signal 6",
        ),
        ("{} status=3", "exited with status 3"),
        ("./missing", "exited with status 127"),
        ("{} crash=1; true", "was killed"),
    ],
)
@pytest.mark.parametrize("side", ["base", "new"])
def test_a_side_that_failed_is_not_judged(lapwing, record, gate, side, command, cause):
    record(**{"base": "{}", "new": "{}"} | {side: command})
    found = gate()
    assert found["gate"]["outcome"] == "not_judged"
    assert obstacles(found)[0][0] == "failed_run"
    assert obstacles(found)[0][1].startswith("The base" if side == "base" else "The new side")
    assert cause in obstacles(found)[0][1]
    for flags in [(), ("--fail-above", "3%")]:
        text = run_compare(lapwing, "base", "new", *flags).stdout
        assert [word for word in ("faster", "slower", "Passed") if word in text] == []


def test_a_crash_outside_any_scope_is_not_judged(record, gate):
    record(base="{}; true", new="{} early-crash=1; true")
    assert obstacles(gate())[0][0] == "failed_run"


def test_a_process_that_does_all_its_work_may_skip_its_exit_handlers(record, gate):
    record(base="{}; true", new="{} skip-handlers=1; true")
    assert obstacles(gate()) == []


def test_a_job_that_lacks_a_rank_is_not_judged(lapwing, gated, gate):
    for _ in range(6):
        for folder, rank in [("base", 0), ("base", 1), ("new", 0)]:
            settings = {"RANK": str(rank), "WORLD_SIZE": "2"}
            command = [lapwing, "run", "-o", folder, "--append", "--", gated]
            subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
    assert "The new side lacks some of its job's ranks" in obstacles(gate())[0][1]


def test_sides_that_both_failed_are_compared_but_never_pass(lapwing, record, gate):
    record(base="{} status=1", new="{} status=1")
    assert gate()["gate"]["outcome"] == "not_judged"
    assert parse(run_compare(lapwing, "base", "new", "--format=json"))["comparison"]["low"] > 0


@pytest.mark.usefixtures("yajl")
@pytest.mark.parametrize(("ttft", "outcome"), [(20, "not_judged"), (40, "failed")])
def test_one_crash_bars_a_pass_but_not_a_failure(lapwing, record, gate, ttft, outcome):
    record(base="{}", new=f"{{}} ttft={ttft}")
    record(1, base="{}", new="{} ttft=1 crash=1")
    found = gate("--only", "ttft")
    assert found["gate"]["outcome"] == outcome
    assert "failed in 1 of 7 runs" in obstacles(found)[0][1]
    assert found["stats"][-1]["new"]["repeats"] == [ttft * 1e6] * 6
    subprocess.run([lapwing, "report", "new", "-o", "new.json"], check=True)
    saved = parse(run_compare(lapwing, "base", "new.json", *GATE, "--only", "ttft"))
    assert (saved["gate"], saved["stats"]) == (found["gate"], found["stats"])


def test_a_main_row_that_vanished_is_not_judged(record, gate):
    record(base="{}", new="LAPWING_ENABLE=0 {}")
    ((code, message),) = obstacles(gate("--fail-above", "*=1000%"))
    assert code == "row_missing"
    assert message.startswith('"execute" was not tested: the new side lacks it.')
    assert obstacles(gate("--ignore", "execute")) == []
    assert obstacles(gate("--by", "token"))[0][0] == "row_missing"


def test_too_few_runs_are_not_judged_though_a_scope_was_tested(record, gate):
    record(4, base="{} tokens=50", new="{} tokens=50")
    found = gate("--fail-above", "*=1000%")
    assert obstacles(found)[0][0] == "row_untested"
    assert "5 or more runs" in obstacles(found)[0][1]


@pytest.mark.usefixtures("yajl")
def test_one_recording_is_not_judged_against_itself(lapwing, record):
    record(base="{}")
    shutil.copytree("base", "copy")
    subprocess.run([lapwing, "report", "base", "-o", "base.json"], check=True)
    shutil.copytree("base", "longer")
    record(2, longer="{}")
    for new in ("base", "./base/", "copy", "base.json", "longer"):
        found = parse(run_compare(lapwing, "base", new, *GATE))
        assert [code for code, _ in obstacles(found)] == ["same_recording"]


def test_time_that_exit_left_open_counts(record, gate):
    record(8, base="{} exit=1", new="{} exit=300")
    found = gate()
    assert found["comparison"]["name"] == "execute"
    assert found["causes"][0]["name"] == "save"
    (save,) = [row for row in found["scopes"] if row["name"] == "save"]
    assert min(save["new"]["repeats"]) >= 300e6
    (execute,) = [row for row in found["phases"] if row["name"] == "execute"]
    assert min(execute["new"]["repeats"]) >= 300e6


def made_up(first, **scopes):
    return report([repeat(first + 2 * i, [1e6], scopes) for i in range(6)])


@pytest.mark.usefixtures("yajl")
def test_a_regression_fails_even_where_the_main_row_is_gone(lapwing):
    new = made_up(1, work=(9, 2e6)) | {"phases": []}
    result = compare_reports(lapwing, made_up(0, work=(9, 1e6)), new, "--fail-above=3%")
    assert result.returncode == 1
    assert '\nNot judged\n  "execute" was not tested' in result.stdout


@pytest.mark.usefixtures("yajl")
def test_a_file_says_that_nothing_was_judged_and_so_does_the_log(lapwing):
    one = report([repeat(0, [1e6])]), report([repeat(1, [1e6])])
    result = compare_reports(lapwing, *one, "--fail-above=3%", "-o", "gate.md")
    assert (result.returncode, result.stdout) == (2, "")
    assert "it needs 5 measurements" in result.stderr
    assert Path("gate.md").read_text().startswith("### Not judged")


# The clock moves only when it is told to, by whole milliseconds.
FIRST_CALLS = """
#include <lapwing/lapwing.h>
#include <time.h>
static long now = 1000000000;
int clock_gettime(clockid_t clock, struct timespec *time)
{
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
static void spend(const char *name, long ms)
{
    LAPWING_SCOPE_DYNAMIC(name);
    now += ms * 1000000;
}
int main(void)
{
    for (int i = 0; i < 10; i++) {
        LAPWING_SCOPE("step");
        now += (i ? 1 : 30) * 1000000;
        for (int op = 0; op < 20 && i == 0; op++)
            spend("compile", 5);
        spend("mlp", i ? 2 : 50);
        spend("mlp", 2);
        if (i == 5)
            spend("save", 70);
    }
    for (unsigned lap = 0; lap < 4; lap++) {
        LAPWING_LAP("epoch", lap);
        spend("batch", lap ? 3 : 90);
    }
}
"""


def test_a_first_calls_self_time_leaves_out_what_its_children_took(lapwing, compile_c):
    settings = {"LAPWING_OUTPUT": "out", "LAPWING_CYCLE_COUNTER": "0"}
    subprocess.run([compile_c(FIRST_CALLS)], env=os.environ | settings, check=True)
    found = json.loads(subprocess.check_output([lapwing, "report", "out", "--format=json"]))
    calls = {scope["name"]: scope["calls"] for scope in found["scopes"]}
    keys = ("count", "total", "self", "first_total", "first_self", "p99")
    assert [calls["step"][key] for key in keys] == pytest.approx(
        [10, 297e6, 39e6, 182e6, 30e6, 75e6], rel=0.02
    )
    assert [calls["mlp"][key] for key in keys] == pytest.approx(
        [20, 88e6, 88e6, 50e6, 50e6, 2e6], rel=0.02
    )
    batches = [scope["calls"] for scope in found["scopes"] if scope["name"] == "batch"]
    assert [(each.get("first_self"), each.get("p99")) for each in batches] == [(90e6, None)] + [
        (None, pytest.approx(3e6, rel=0.02))
    ] * 3
