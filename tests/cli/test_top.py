"""`lapwing top` without a terminal: its figures, and how it finds a hang."""

import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from watched_jobs import eventually

SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}
TIME = r"([\d.]+) (ns|µs|ms|s)\b"


@pytest.fixture
def top(lapwing):
    def run(*options, meanwhile=None):
        """`meanwhile` runs between the two readings, with `top` stopped."""
        command = [lapwing, "top", "job", "--interval", "1s" if meanwhile else "100ms", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            if meanwhile:
                state = Path(f"/proc/{process.pid}/stat")
                eventually(state.read_text, lambda text: "(lapwing) S" in text)
                process.send_signal(signal.SIGSTOP)
                meanwhile()
                process.send_signal(signal.SIGCONT)
            text = process.communicate()[0]
        assert process.returncode == 0
        return text

    return run


def row(text, name):
    return re.search(rf"^{re.escape(name)}  +(.*)", text, re.MULTILINE)[1]


def times(line):
    return [float(number) * SECONDS[unit] for number, unit in re.findall(TIME, line)]


def calls(text, name):
    window = times(re.search(r"rates of the last .*", text)[0])[0]
    return float(row(text, name).split()[0].lstrip("~")) * window


def test_rates_and_percentiles_leave_out_the_past(top, worker):
    job = worker().tell("call", "step", 100_000).tell("call", "idle", 50)
    text = top(meanwhile=lambda: job.tell("call", "step", 20, 5000))
    assert calls(text, "step") == pytest.approx(20, rel=0.25)
    assert times(row(text, "step"))[0] > 0.0049
    assert calls(text, "idle") == 0
    assert times(row(text, "idle")) == []
    assert "\033" not in text


def test_processes_come_and_go(top, worker):
    leaving = worker().tell("call", "step", 100_000)
    killed = worker().tell("call", "step", 100_000)
    worker().tell("call", "step", 100_000).end()

    def change():
        leaving.tell("call", "step", 30).end()
        killed.tell("call", "step", 30).kill()
        worker().tell("call", "step", 30)

    text = top(meanwhile=change)
    assert calls(text, "step") == pytest.approx(90, rel=0.25)
    assert "1 process   3 ended" in text


@pytest.mark.parametrize("before", [10, 100_000])
def test_a_reset_is_seen_even_once_the_count_is_passed(top, worker, before):
    job = worker().tell("call", "step", before)
    text = top(meanwhile=lambda: job.tell("reset").tell("call", "step", 30, 2000))
    assert row(text, "step").startswith("~")
    assert 22 < calls(text, "step") < 900
    assert times(row(text, "step"))[0] > 0.0019


def test_the_odd_rank_of_a_hang_comes_first(top, worker):
    for rank in range(3):
        worker(rank).tell("enter", "step").tell("enter", "load" if rank == 2 else "allreduce")
    worker(3).tell("call", "step")
    time.sleep(0.3)
    text = top("--stuck", "200ms")
    alerts = [re.sub(TIME, "T", line) for line in text.splitlines()[2:5]]
    assert alerts == [
        "STUCK for T: rank 2 in step › load",
        "Outside any scope: rank 3",
        "STUCK for T: rank 0, rank 1 in step › allreduce",
    ]
    assert times(row(text, "rank 2"))[0] > 0.3
    assert "STUCK" not in top("--stuck", "1h")
    assert "rank 0" not in top("--filter", "rank 2")


def test_a_rank_that_died_is_named(top, worker):
    worker(0).tell("call", "earlier run").end()
    worker(0).tell("enter", "allreduce")
    worker(1).tell("enter", "load").kill()
    assert "\nEnded while others run: rank 1\n" in top()


def test_a_long_call_with_busy_children_is_not_stuck(top, worker):
    job = worker().tell("enter", "serve")
    time.sleep(2)
    job.tell("call", "request")
    text = top("--stuck", "2s")
    inside, quiet = times(row(text, f"pid {job.process.pid}"))
    assert inside - quiet > 1.9
    assert ("STUCK" in text) == (quiet >= 2)


def test_a_hang_in_an_untimed_call_is_found(top, worker):
    worker().tell("untimed")
    text = top("--stuck", "50ms")
    assert re.search(r"STUCK for .* in rare", text)
    assert "≥" in text


def test_cpu_memory_and_counters(top, worker):
    job = worker().tell("gauge", count=7).tell("spin")
    text = top("--interval", "500ms")
    cores = float(re.search(r"CPU ([\d.]+) cores   RSS [\d.]+ [KM]iB", text)[1])
    assert 0 < cores < 1.2
    assert row(text, "queue depth") == "7"
    assert f"pid {job.process.pid}" in text


def test_an_ended_job_shows_its_whole_run(top, worker):
    job = worker().tell("call", "step", 3, 1000).tell("enter", "last")
    job.kill()
    text = top("--stuck", "10ms")
    assert "ended after" in text and "whole run" in text and "vanished" in text
    assert row(text, f"pid {job.process.pid}").startswith("last")
    assert "STUCK" not in text


def test_a_program_without_scopes(lapwing, top):
    with subprocess.Popen([lapwing, "run", "-o", "job", "--", "cat"], stdin=subprocess.PIPE):
        eventually(lambda: subprocess.run([lapwing, "report", "job"], check=False).returncode == 0)
        text = top()
    assert "No scopes have been recorded" in text
    assert re.search(r"^pid \d+  cat ", text, re.MULTILINE)


def test_a_straggler_is_named_here_and_in_the_metrics(lapwing, top, worker):
    worker().tell("rounds", "gradients", 200)
    assert "Straggler: participant 2 at gradients, last in 100% of the rounds" in top()
    metrics = subprocess.check_output([lapwing, "report", "job", "--format", "prometheus"])
    assert b'lapwing_barrier_straggler{name="gradients"} 2\n' in metrics


def test_a_round_that_stays_open_says_whom_it_needs(top, worker):
    def arrive(number, *ids):
        for each in ids:
            job.tell("arrive", "gradients", each, number)

    job = worker()
    for number in range(3):
        arrive(number, 0, 1, 2, 3)
    arrive(3, 0, 2)
    assert "\ngradients in trainer is waiting for participants 1, 3\n" in top("--stuck", "50ms")
    assert "waiting" not in top("--stuck", "1h")
    moving = top("--stuck", "50ms", meanwhile=lambda: (arrive(3, 1, 3), arrive(4, 0, 2)))
    assert "waiting" not in moving


def test_a_damaged_file_costs_only_itself(top, worker):
    worker().tell("call", "step")
    Path("job/1-bad.lapwing").write_text("not a recording")
    text = top()
    assert "has warnings" in text and row(text, "step")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "no recording under lapwing-runs"),
        (["absent"], "absent cannot be read"),
        (["."], "holds no recording"),
        (["--sort", "age"], "cannot sort by 'age'"),
        (["--interval", "0"], "--interval takes a time"),
        (["a", "b"], "'b' is a second"),
    ],
)
def test_errors_name_their_cause(lapwing, options, cause):
    result = subprocess.run([lapwing, "top", *options], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
