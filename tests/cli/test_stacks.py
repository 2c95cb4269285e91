"""`lapwing run --stacks` agrees with what programs measure of their own time."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hosts import UNPRIVILEGED
from sampled_runs import SOURCES, check_split

WAITS = ["sleep", "lock", "read", "child"]


@pytest.mark.parametrize("language", ["c", "c++", "python", "numpy"])
def test_running_and_blocked_time_are_split_as_they_were(sample_each_way, sampled, language):
    python = [sys.executable, SOURCES / "splits.py", language]
    command = {"c": [sampled / "splits"], "c++": [sampled / "splits_cpp"]}.get(language, python)
    run = sample_each_way(*command, OPENBLAS_NUM_THREADS="1")
    run.check_split("total_cpu_ns")
    run.check_split("total_blocked_ns")
    for activity in WAITS:
        name = f"{'work::' * (language == 'c++')}wait_{activity}"
        waits = [each for each in run.stacks if name in each.names]
        assert max(waits, key=lambda each: each.ns).activity == activity


def test_the_report_leads_with_the_hot_line_once_the_program_is_gone(sample, sampled):
    program = Path(shutil.copy(sampled / "splits", ".")).resolve()
    run = sample(program)
    program.unlink()
    lines = (SOURCES / "splits.c").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "The hottest line" in text)
    hottest = run.report["functions"][0]
    assert (hottest["name"], hottest["line"]) == ("run_long", line)
    assert hottest["file"].endswith("splits.c")
    assert 0 < hottest["self_cpu_error_ns"] < hottest["self_cpu_ns"] / 2
    headline = run.render("text").split("\n\n")[0]
    assert "run_long" in headline
    assert f"splits.c:{line}" in headline
    assert run.warnings.keys() <= {"stacks_on_tick"}


def test_time_in_the_kernel_goes_to_its_caller(sample_each_way, sampled):
    sample_each_way(sampled / "places", "kernel").check_split()


def test_threads_and_children_are_followed(sample_each_way, sampled):
    run = sample_each_way(sampled / "places", "family")
    assert len(run.truth()) == 7
    run.check_split()


@pytest.mark.alone
def test_threads_that_are_shorter_than_a_tick_are_seen(sample, sampled):
    """On a crowded CPU, ticks are also when threads get their turns, and so meet fewer of these."""
    run = sample(sampled / "places", "brief")
    assert 0.1 < run.total("in_brief_thread") / run.truth()["in_brief_thread"] < 1.5


def test_waiting_for_a_cpu_before_an_exec_is_not_taken_from_later_waits(sample, sampled):
    run = sample(sampled / "places", "queued")
    truth = run.truth("total_blocked_ns")["wait_sleep"]
    assert run.total("wait_sleep", "total_blocked_ns") == pytest.approx(truth, rel=0.2)


def test_idle_threads_do_not_drown_the_answer(sample, sampled):
    run = sample(sampled / "places", "idle")
    headline = run.render("text").split("\n\n")[0]
    assert "in_main" in headline
    assert "wait_for_work" not in headline
    assert run.total("wait_for_work", "total_idle_ns") > 150 * run.truth()["in_main"]
    truth = {
        "in_main": run.truth()["in_main"],
        "wait_sleep": run.truth("total_blocked_ns")["wait_sleep"],
    }
    seen = {name: sum(each.ns for each in run.stacks if name in each.names) for name in truth}
    check_split(seen, truth)
    assert {each.activity for each in run.stacks if "wait_for_work" in each.names} <= {"running"}


@pytest.mark.parametrize(("rate", "points"), [(250, 8), (1000, 4)])
def test_a_loop_in_step_with_the_tick_reads_right(sample, sampled, require, rate, points):
    """The bounds are four standard errors of samples that are taken at random."""
    probe = subprocess.run([*UNPRIVILEGED, sampled / "has_perf_events"], check=False)
    require(probe.returncode == 0, "a kernel that allows perf events")
    run = sample(sampled / "places", "tick", options=[f"--stacks={rate}"])
    run.check_split(points=points)
    assert not run.report["sampling"]["on_tick"]


def test_sampling_on_the_tick_is_owned_up_to(sample, sampled):
    run = sample(sampled / "places", "tick", under=[sampled / "without_perf_events"])
    assert run.report["sampling"]["on_tick"]
    assert "in step" in " ".join(run.render("text").split())


def test_a_killed_program_keeps_its_samples(sample, sampled):
    sample(sampled / "places", "killed", status=-signal.SIGKILL).check_split()


@pytest.mark.parametrize("settings", [{}, {"LINK": "./plugin.so"}], ids=["renamed", "rebuilt"])
def test_a_library_is_told_from_the_one_that_had_its_address(sample, sampled, settings):
    libraries = [sampled / f"in_plugin_{letter}.so" for letter in "abab"]
    sample(sampled / "plugin_host", *libraries, **settings).check_split()
