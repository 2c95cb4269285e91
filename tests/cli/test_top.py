"""`lapwing top` without a terminal: its figures, and how it finds a hang.

It shares a clock with the job, on which time passes only in a sleep. So every figure is exact.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from watched_jobs import SharedClock, Worker, build_clock, eventually


@pytest.fixture(scope="module")
def clock_library(tmp_path_factory):
    return build_clock(tmp_path_factory.mktemp("clock"))


@pytest.fixture
def clock(clock_library, tmp_path):
    return SharedClock(clock_library, tmp_path / "clock")


@pytest.fixture
def worker(watched_program, clock):
    started = []

    def start(rank=None):
        started.append(Worker(watched_program, "job", rank, clock))
        return started[-1]

    yield start
    for each in started:
        each.kill()


@pytest.fixture
def top(lapwing, clock):
    def run(*options, meanwhile=lambda: None):
        """`meanwhile` runs between the two readings, which are at least a second apart."""
        settings = {**os.environ, **clock.settings, "SLEEP_HANDSHAKE": "1"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [lapwing, "top", "job", *options]
        with subprocess.Popen(command, env=settings, encoding="utf-8", **pipes) as process:
            if process.stderr.readline() == "asleep\n":
                meanwhile()
            text = process.communicate("\n")[0]
        assert process.returncode == 0
        return text

    return run


def row(text, name):
    """The cells after its name."""
    return re.split("  +", re.search(rf"^{re.escape(name)}  +(.*)", text, re.MULTILINE)[1])


def test_rates_and_percentiles_leave_out_the_past(top, worker):
    job = worker().tell("call", "step", 100_000, 1).tell("call", "idle", 50, 1)
    text = top(meanwhile=lambda: job.tell("call", "step", 20, 5000))
    assert "rates of the last 1.00 s" in text
    assert row(text, "step") == ["20", "10.0%", "10.0%", "5.05 ms"]
    assert row(text, "idle") == ["0", "0%", "0%"]
    assert "\033" not in text


@pytest.mark.parametrize(("calls", "percentiles"), [(99, 1), (100, 2)])
def test_p99_needs_100_calls_in_the_window(top, worker, calls, percentiles):
    job = worker().tell("call", "step", 1000, 1)
    text = top(meanwhile=lambda: job.tell("call", "step", calls, 5000))
    assert row(text, "step")[3:] == ["5.05 ms"] * percentiles


def test_a_late_refresh_gives_the_same_rates(top, worker, clock):
    job = worker().tell("call", "step")
    text = top(meanwhile=lambda: (job.tell("call", "step", 80, 5000), clock.wait(3.6)))
    assert "rates of the last 4.00 s" in text
    assert row(text, "step")[:3] == ["20", "10.0%", "10.0%"]


def test_processes_come_and_go(top, worker):
    leaving = worker().tell("call", "step", 100_000)
    killed = worker().tell("call", "step", 100_000)
    worker().tell("call", "step", 100_000).end()

    def change():
        leaving.tell("call", "step", 30).end()
        killed.tell("call", "step", 30).kill()
        worker().tell("call", "step", 30)

    text = top(meanwhile=change)
    assert row(text, "step")[0] == "90"
    assert "1 process   3 ended" in text


@pytest.mark.parametrize("before", [10, 100_000])
def test_a_reset_is_seen_even_once_the_count_is_passed(top, worker, clock, before):
    """The 30 calls in the three quarters of a second since stand for the first quarter too."""
    job = worker().tell("call", "step", before)

    def reset():
        clock.wait(0.25)
        job.tell("reset").tell("call", "step", 30, 5000)

    assert row(top(meanwhile=reset), "step") == ["~40", "~20.0%", "~20.0%", "5.05 ms"]


def test_a_sampled_scope_holds_its_child(top, worker):
    job = worker().tell("enter", "serve").tell("sample", "", 500, 1000)
    text = top(meanwhile=lambda: job.tell("sample", "flush", 1, 400_000))
    assert row(text, "serve")[1:] == ["100%", "~60.0%"]
    assert row(text, "serve › sampled")[1:3] == ["~40.0%", "~0%"]
    assert row(text, "serve › sampled › flush")[1:3] == ["40.0%", "40.0%"]


def test_a_sampled_scope_fits_in_its_parent(top, worker, clock):
    job = worker().tell("enter", "serve").tell("sample", "", 1, 100_000)
    clock.wait(10)
    text = top(meanwhile=lambda: job.tell("sample", "", 50))
    assert row(text, "serve")[1:] == ["100%", "~0%"]
    assert row(text, "serve › sampled")[:3] == ["~50", "~100%", "~100%"]


def test_a_deep_path_keeps_its_ends(top, worker):
    job = worker()
    for level in range(30):
        job.tell("enter", f"f{level}")
    assert row(top(), "f0 › (27 more) › f28 › f29") == ["0", "100%", "100%"]


def test_the_odd_rank_of_a_hang_comes_first(top, worker, clock):
    for rank in range(3):
        worker(rank).tell("enter", "step").tell("enter", "load" if rank == 2 else "allreduce")
    worker(3).tell("call", "step")
    clock.wait(6)
    text = top()
    assert text.splitlines()[2:5] == [
        "STUCK for 7.00 s: rank 2 in step › load",
        "Outside any scope: rank 3",
        "STUCK for 7.00 s: rank 0, rank 1 in step › allreduce",
    ]
    assert row(text, "rank 2") == ["step › load", "7.00 s", "7.00 s", "STUCK"]
    assert "STUCK" not in top("--stuck", "1h")
    assert "rank 0" not in top("--filter", "rank 2")


def test_a_rank_that_died_is_named(top, worker):
    worker(0).tell("call", "earlier run").end()
    worker(0).tell("enter", "allreduce")
    worker(1).tell("enter", "load").kill()
    assert "\nEnded while others run: rank 1\n" in top()


def test_a_long_call_with_busy_children_is_not_stuck(top, worker, clock):
    job = worker().tell("enter", "serve")
    clock.wait(60)
    job.tell("call", "request")
    assert row(top(), f"pid {job.process.pid}") == ["serve", "61.0 s", "1.00 s"]


def test_a_call_that_is_long_by_habit_is_stuck_at_three_times_that(top, worker):
    worker().tell("call", "load", 3, 900_000).tell("enter", "load")
    alerts = [top("--stuck", "10ms").splitlines()[2] for _ in range(3)]
    assert [alert.split(":")[0] for alert in alerts] == ["", "", "STUCK for 3.00 s"]


def test_a_hang_in_an_untimed_call_is_found(top, worker):
    job = worker().tell("untimed")
    shown = row(top("--stuck", "1s"), f"pid {job.process.pid}")
    assert shown == ["rare", "≥1.00 s", "≥1.00 s", "STUCK"]


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_cpu_memory_and_counters(top, worker):
    job = worker().tell("gauge", count=7).tell("burn", microseconds=100_000)
    before = cpu_seconds(job.process)
    text = top(meanwhile=lambda: job.tell("burn", microseconds=250_000))
    cores = float(re.search(r"CPU ([\d.]+) cores   RSS [\d.]+ [KM]iB", text)[1])
    # The kernel's file drops the fraction of a tick, from user time and from system time.
    assert cores == pytest.approx(cpu_seconds(job.process) - before, abs=0.0201)
    assert row(text, "queue depth") == ["7"]


def test_a_counter_shows_the_value_that_any_process_set_last(top, worker, clock):
    jobs = [worker(), worker()]
    for value in range(4):
        clock.wait(1)
        jobs[value % 2].tell("gauge", count=value)
        assert re.findall(r"^queue depth +(.*)", top(), re.MULTILINE) == [str(value)]


def test_an_ended_job_shows_its_whole_run(top, worker):
    job = worker().tell("call", "step", 3, 1000).tell("enter", "last")
    job.kill()
    text = top("--stuck", "10ms")
    assert "ended after" in text and "whole run" in text and "vanished" in text
    assert row(text, "step") == ["1.00k", "100%", "100%", "1.01 ms"]
    assert row(text, f"pid {job.process.pid}")[0] == "last"
    assert "STUCK" not in text


def test_a_restarted_service_is_its_latest_run(lapwing, top, worker, clock):
    def report(*options):
        command = [lapwing, "report", "job", *options]
        return subprocess.check_output(command, env=os.environ | clock.settings, encoding="utf-8")

    for _ in range(2):
        last = worker().tell("call", "request", 3, 100_000).tell("enter", "request")
        last.kill()
        clock.wait(60)
    job = worker().tell("call", "request", 3, 100_000).tell("enter", "request")
    clock.wait(0.1)

    text = report()
    assert text.startswith("request has the most self time: ≥1.00 s, 100%")
    assert f"\n2 earlier runs failed. The last: Process {last.process.pid} ended abruptly" in text
    assert re.search(r"wall ≥?1.00 s .* runs 3 ", text)
    assert re.search(rf"\nOpen scopes\n.*pid {job.process.pid},.*\n\nOpen when their", text)
    metrics = dict(line.rsplit(" ", 1) for line in report("--format", "prometheus").splitlines())
    assert metrics['lapwing_scope_open_calls{path="request"}'] == "1"
    assert metrics['lapwing_scope_duration_seconds_count{path="request"}'] == "9"
    assert round(float(metrics["lapwing_start_time_seconds"]) - 2**60 / 1e9, 3) == 1120.6
    assert top().startswith("job   running for 1.40 s   1 process   2 ended\n")
    job.kill()
    assert report().startswith(f"Process {job.process.pid} ended abruptly")
    assert 'lapwing_scope_open_calls{path="request"} 0\n' in report("--format", "prometheus")


def test_a_program_without_scopes(lapwing):
    with subprocess.Popen([lapwing, "run", "-o", "job", "--", "cat"], stdin=subprocess.PIPE):
        report = [lapwing, "report", "job"]
        eventually(
            lambda: (
                b"cat" in subprocess.run(report, capture_output=True, check=False).stdout.split()
            )
        )
        text = subprocess.check_output([lapwing, "top", "job", "--interval", "10ms"], text=True)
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
