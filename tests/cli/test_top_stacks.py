"""`lapwing top` on sampled stacks: where each thread is, and which functions run."""

import os
import re
import subprocess

import pytest
from made_up_stacks import Site, Stacks
from watched_jobs import SharedClock, Worker, build_clock

LOCKED = (
    "__libc_start_main @libc.so.6;main main.c:9;take queue.c:41;"
    "pthread_mutex_lock @libc.so.6;futex_wait @libc.so.6"
)
POOL = "start_thread @libc.so.6;work pool.c:5;pthread_cond_wait @libc.so.6"


@pytest.fixture(scope="module")
def clock_library(tmp_path_factory):
    return build_clock(tmp_path_factory.mktemp("clock"))


@pytest.fixture
def top(lapwing, build_dir, clock_library, tmp_path, monkeypatch):
    """top(made, OPTION...) watches it live, on a clock that gains a second between the readings."""
    clock = SharedClock(clock_library, tmp_path / "clock")
    for name, value in clock.settings.items():
        monkeypatch.setenv(name, value)

    def run(made, *options, meanwhile=lambda: None):
        settings = {**os.environ, "SLEEP_HANDSHAKE": "1"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [lapwing, "top", "job", *options]
        with (
            made.live(build_dir, "job") as writer,
            subprocess.Popen(command, env=settings, encoding="utf-8", **pipes) as process,
        ):
            assert process.stderr.readline() == "asleep\n"
            meanwhile()
            writer.flush()
            text = process.communicate("\n")[0]
        assert process.returncode == 0
        return text

    return run


def table(text, title):
    (block,) = [block for block in text.split("\n\n") if block.startswith(title)]
    return [re.split("  +", line.strip()) for line in block.splitlines()[1:]]


def with_pool(made, count=8):
    for number in range(count):
        made.thread(101 + number, "pool").add(POOL, 9000, "lock").show(POOL, "lock", blocked=9000)
    return made.thread(100, "app")


def test_a_stuck_thread_shows_its_own_frames_and_a_pool_takes_one_line(top):
    text = top(with_pool(Stacks()).show(LOCKED, "lock", blocked=7000))
    assert "STUCK for 8.00 s: pid 100 in take (queue.c:41)" in text
    assert table(text, "Stacks") == [
        ["pid 100", "lock", "8.00 s", "pthread_mutex_lock", "STUCK"],
        ["take (queue.c:41)"],
        ["main (main.c:9)"],
        ["pid 100 pool/101 and 7 more", "work (pool.c:5)", "idle", "10.0 s"],
    ]


def test_a_wait_for_a_thread_that_spins_is_no_hang(top):
    made = Stacks().thread(101, "busy").show("work w.c:2;spin w.c:8")
    text = top(made.thread(100, "app").show(LOCKED, "lock", blocked=60_000))
    assert "STUCK" not in text
    assert table(text, "Stacks")[3:] == [
        ["pid 100 busy/101", "running"],
        ["spin (w.c:8)"],
        ["work (w.c:2)"],
    ]


@pytest.mark.parametrize(("activity", "blocked"), [("child", 60_000), ("lock", 3000)])
def test_a_wait_for_a_child_or_a_short_one_is_no_hang(top, activity, blocked):
    assert "STUCK" not in top(Stacks().show(LOCKED, activity, blocked=blocked))


def test_functions_leave_out_the_past(top):
    made = Stacks().add("main main.c:9;load io.c:3", 50_000).add("main main.c:9;step a.c:1", 900)

    def work():
        made.add("main main.c:9;step a.c:1", 200).add("main main.c:9;memcpy @libc.so.6", 600)

    text = top(made, meanwhile=work)
    assert table(text, "Functions") == [
        ["memcpy (libc.so.6)", "60.0%", "60.0%"],
        ["step (a.c)", "20.0%", "20.0%"],
        ["main (main.c)", "80.0%", "0%"],
    ]
    assert "No scopes" not in text


def test_a_stack_has_the_scope_that_another_file_holds_open(top, watched_program):
    worker = Worker(watched_program, "job").tell("enter", "step").tell("enter", "load")
    pid = worker.process.pid
    try:
        made = Stacks().thread(pid, "app", pid=pid)
        text = top(made.show(LOCKED, "read", scope="step;load", blocked=100))
    finally:
        worker.kill()
    assert table(text, "Stacks")[0][:3] == [f"pid {pid}", "step › load", "read"]


def test_the_filter_keeps_a_thread_by_its_frames(top):
    text = top(with_pool(Stacks()).show(LOCKED, "lock"), "--filter=QUEUE.c")
    assert [row[0] for row in table(text, "Stacks")] == [
        "pid 100",
        "take (queue.c:41)",
        "main (main.c:9)",
    ]


def test_a_job_that_has_ended_shows_its_whole_run_as_text(lapwing, build_dir):
    site = Site("\033[31mred", "\a.c", 1)
    Stacks(wall=2000).add([site], 500).show([site], "sleep", blocked=9000).write(build_dir, "job")
    text = subprocess.check_output([lapwing, "top", "job"], encoding="utf-8")
    assert table(text, "Functions")[0][1:] == ["25.0%", "25.0%"]
    assert table(text, "Stacks")[0][:2] == ["pid 100", "sleep"]
    assert not re.search("STUCK|\033|\a", text)
