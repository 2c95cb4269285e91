"""How workers end, whose CPU time is whose, and figures that are only lower bounds."""

import csv
import json
import os
import platform
import re
import subprocess
import time

import jsonschema
import pytest

MIB = 1 << 20
SPIN_NS = 200e6
KERNEL_TELLS_ENDS = tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (6, 15)
BOUNDS = ["wall_lower_bound", "cpu_lower_bound", "peak_rss_lower_bound"]


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/workers.c").read_text())


@pytest.fixture
def show(lapwing):
    def render(*options):
        return subprocess.check_output([lapwing, "report", "out", *options], text=True)

    return render


@pytest.fixture
def report(show, source_dir):
    schema = json.loads((source_dir / "docs/report.schema.json").read_text())

    def read():
        parsed = json.loads(show("--format=json"))
        jsonschema.validate(parsed, schema)
        return parsed

    return read


@pytest.fixture
def await_sample(show):
    def samples():
        return json.loads(show("--format=json"))["process_tree"]["samples"]

    def wait():
        wanted, deadline = samples() + 2, time.monotonic() + 30
        while samples() < wanted:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture
def run(lapwing, program, report, await_sample):
    """Runs the steps under a shell. At each pause, a whole sample is taken."""

    def call(steps):
        command = [lapwing, "run", "-o", "out", "sh", "-c", f"{program} {steps}; true"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, bufsize=0, **pipes) as launcher:
            for _ in launcher.stdout:
                await_sample()
                launcher.stdin.write(b"\n")
        return report()

    return call


def bounds(figures):
    return [key for key in BOUNDS if figures.get(key)]


def test_a_worker_that_calls_exit_has_ended_and_has_its_sampled_figures(run, show):
    result = run("record fork spin hold record pause join")
    worker = result["processes"][2]
    expected = ("exited", 0) if KERNEL_TELLS_ENDS else ("ended", None)
    assert (worker["state"], worker["exit_status"]) == expected
    assert SPIN_NS <= worker["cpu_ns"] <= worker["wall_ns"]
    assert worker["peak_rss_bytes"] / MIB == pytest.approx(33, abs=2)
    assert (bounds(worker), bounds(result["usage"])) == (BOUNDS, [])
    assert show().startswith("work has the most self time")
    assert re.search(rf"{worker['pid']} .*≥\S+ m?s +≥\S+ ms +≥\S+ MiB", show("--view=processes"))


def test_a_worker_too_brief_to_sample_has_not_vanished(run):
    states = {each["state"] for each in run("record fork record join")["processes"]}
    assert states <= {"exited", "ended"}


def test_without_a_launcher_a_fork_has_ended_and_a_program_has_vanished(program, report):
    steps = ["record", "fork", "record", "join", "fork", "open", "join", "kill"]
    subprocess.run([program, *steps], env=os.environ | {"LAPWING_OUTPUT": "out"}, check=False)
    assert [each["state"] for each in report()["processes"]] == ["vanished", "ended", "vanished"]


def test_a_killed_worker_is_news_only_inside_a_scope(run, show):
    result = run("record fork record pause kill join fork open pause kill join")
    idle, busy = result["processes"][2:]
    if KERNEL_TELLS_ENDS:
        assert [(each["state"], each["signal"]) for each in [idle, busy]] == [("killed", 9)] * 2
    else:
        assert [idle["state"], busy["state"]] == ["ended", "vanished"]
    assert re.match(rf"Process {busy['pid']} .* in unfinished\.", show())


def test_a_process_has_one_cpu_time_in_all_tables(run):
    result = run("spin record fork record spin pause join pause spin")
    shell, parent, worker = (each["cpu_ns"] for each in result["processes"])
    listed = {each["pid"]: each["cpu_ns"] for each in result["process_tree"]["largest"]}
    assert listed == {each["pid"]: each["cpu_ns"] for each in result["processes"]}
    assert shell < SPIN_NS / 2
    assert 2 * SPIN_NS <= parent <= result["processes"][1]["wall_ns"] + 10e6
    total = result["usage"]["user_ns"] + result["usage"]["system_ns"]
    assert shell + parent + worker == pytest.approx(total, rel=0.05)


@pytest.mark.parametrize(
    "steps",
    ["ignore pause fork join", "nowait fork spin pause join pause", "nowait fork spin pause join"],
)
def test_cpu_that_the_kernel_dropped_is_a_lower_bound_in_every_format(run, show, steps):
    result = run(steps)
    assert bounds(result["usage"]) == ["cpu_lower_bound"]
    assert [warning["code"] for warning in result["warnings"]] == ["work_dropped"]
    if "spin" in steps:
        assert result["usage"]["user_ns"] + result["usage"]["system_ns"] >= SPIN_NS
    assert re.match(r"Ran for \d.* on ≥\S+ cores", show())
    assert re.search(r"CPU ≥.*user ≥.*system ≥", show(), re.DOTALL)
    assert "\nlapwing_cpu_is_lower_bound 1\n" in show("--format=prometheus")
    assert "cpu_time is a lower bound" in show("--format=gbench")


def test_children_that_are_waited_for_are_exact(run, show):
    result = run("fork spin pause join pause " + "fork join " * 200)
    assert (bounds(result["usage"]), result["warnings"]) == ([], [])
    assert "≥" not in show()


@pytest.fixture
def killed(program):
    steps = ["record", "open", "spin", "kill"]
    subprocess.run([program, *steps], env=os.environ | {"LAPWING_OUTPUT": "out"}, check=False)


@pytest.mark.usefixtures("killed")
def test_a_killed_process_has_a_lower_bound_of_wall_time_in_every_format(lapwing, report, show):
    assert bounds(report()["usage"]) == bounds(report()["processes"][0]) == ["wall_lower_bound"]
    assert "wall ≥" in show()
    assert "wall ≥" in show("--format=markdown")
    assert re.search(r"vanished +≥", show("--view=processes"))
    (row,) = csv.DictReader(show("--format=csv", "--view=processes").splitlines())
    assert row["wall_lower_bound"] == "true"
    assert "\nlapwing_wall_is_lower_bound 1\n" in show("--format=prometheus")
    assert "real_time and cpu_time are lower bounds" in show("--format=gbench")
    assert "ended after ≥" in subprocess.check_output([lapwing, "top", "out"], text=True)


@pytest.mark.usefixtures("killed")
def test_the_page_marks_it_too(open_report):
    page = open_report("out")
    assert re.search(r"wall\s*≥.*not seen to end.*?≥", page.text("body"), re.DOTALL)


def test_a_kill_that_the_launcher_saw_leaves_an_exact_wall_time(lapwing, program, report):
    command = [lapwing, "run", "-o", "out", program, "record", "hold", "spin", "kill"]
    subprocess.run(command, capture_output=True, check=False)
    (process,) = report()["processes"]
    assert bounds(report()["usage"]) == bounds(process) == []
    assert SPIN_NS <= process["cpu_ns"] <= process["wall_ns"]


def test_the_figures_of_a_killed_launcher_are_lower_bounds(lapwing, program, report, await_sample):
    command = [lapwing, "run", "-o", "out", program, "pause"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        await_sample()
        assert bounds(report()["usage"]) == []
        launcher.kill()
    assert bounds(report()["usage"]) == ["wall_lower_bound"]
