"""A command gets each signal once, whether it was sent to `lapwing` or to the process group."""

import contextlib
import ctypes
import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

MARKER = 77


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    source = (source_dir / "tests/cli/programs/signalled.c").read_text()
    return compile_c(source, "-Wl,--as-needed")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def state(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    return "Z"


def children(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


class Job:
    """A command line that ends in the program, in a session of its own."""

    def __init__(self, command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, start_new_session=True, bufsize=0, **pipes)
        self.pid = self.process.pid
        self.program = int(self.process.stdout.readline())

    def had(self):
        self.process.stdin.write(b"\n")
        return tuple(map(int, self.process.stdout.readline().split()[1:]))

    def settled(self, least, launcher=None):
        """How many it has had, once a later signal to the launcher alone has come through."""
        eventually(lambda: self.had()[0] >= least)
        launcher = launcher or self.pid
        os.kill(launcher, signal.SIGPWR)
        eventually(lambda: self.had()[0] > least)
        time.sleep(0.15)  # Longer than any signal is held.
        return self.had()[0] - 1


@pytest.fixture
def start(lapwing, program):
    jobs = []

    def start_job(*arguments, before=(), launchers=1):
        jobs.append(Job([*before, *[lapwing, "run", "--"] * launchers, program, *arguments]))
        return jobs[-1]

    yield start_job
    for job in jobs:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)
        job.process.communicate()


@pytest.mark.parametrize("launchers", [1, 2])
@pytest.mark.parametrize("send", [os.killpg, os.kill])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGRTMIN])
def test_a_signal_arrives_once(start, number, send, launchers):
    job = start(launchers=launchers)
    send(job.pid, number)
    assert job.settled(1) == 1


def test_a_second_signal_to_either_is_not_lost(start):
    job = start()
    total = 0
    for send in [os.killpg, os.kill, os.kill, os.killpg, os.killpg, os.kill]:
        send(job.pid, signal.SIGTERM)
        total += 2
        assert job.settled(total - 1) == total - 1


def test_real_time_signals_keep_their_count_and_value(start):
    job = start()
    for _ in range(300):
        os.killpg(job.pid, signal.SIGRTMIN)
        os.kill(job.pid, signal.SIGRTMIN)
    assert job.settled(600) == 600
    ctypes.CDLL(None).sigqueue(job.pid, signal.SIGRTMIN, ctypes.c_void_p(MARKER))
    eventually(lambda: job.had() == (602, MARKER))


@pytest.mark.parametrize("launchers", [1, 2])
def test_timeout_signals_the_launcher_and_the_group_and_one_arrives(start, launchers):
    job = start(before=["timeout", "600"], launchers=launchers)
    (launcher,) = children(job.pid)
    os.kill(job.pid, signal.SIGALRM)
    assert job.settled(1, launcher) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_signal_to_each_process_in_turn_arrives_once(start, order):
    job = start()
    everyone = [job.pid, *children(job.pid)][::order]
    subprocess.run(["sh", "-c", 'kill "$@"', "sh", *map(str, everyone)], check=True)
    assert job.settled(1) == 1


def test_nothing_but_the_launcher_goes_by_its_name(start):
    job = start()
    (witness,) = set(children(job.pid)) - {job.program}
    folder = Path(f"/proc/{witness}")
    eventually(lambda: "lapwing" not in (folder / "cmdline").read_text())
    assert "lapwing" not in (folder / "comm").read_text() + (folder / "exe").resolve().name
    job.process.kill()
    eventually(lambda: state(witness) == "Z")


def test_without_its_witness_it_still_passes_signals_on(start):
    job = start()
    (witness,) = set(children(job.pid)) - {job.program}
    os.kill(witness, signal.SIGKILL)
    os.kill(job.pid, signal.SIGTERM)
    assert job.settled(1) == 1


def test_a_command_that_left_the_group_still_gets_its_signal(start):
    job = start("apart")
    os.killpg(job.pid, signal.SIGTERM)
    assert job.settled(1) == 1


def test_the_group_can_be_stopped_signalled_continued_and_killed(start):
    job = start()
    os.killpg(job.pid, signal.SIGSTOP)
    eventually(lambda: state(job.program) == state(job.pid) == "T")
    os.killpg(job.pid, signal.SIGTERM)
    os.killpg(job.pid, signal.SIGCONT)
    assert job.settled(1) == 1
    os.killpg(job.pid, signal.SIGKILL)
    eventually(lambda: state(job.program) == "Z")


class Shell:
    """An interactive bash on a terminal."""

    def __init__(self):
        self.controller, terminal = pty.openpty()
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        command = ["env", "--default-signal", "PS1=ready> ", "HISTFILE=", "setsid", "--ctty"]
        self.process = subprocess.Popen([*command, "bash", "--norc", "-i"], **streams)
        os.close(terminal)
        self.expect("ready> ")

    def expect(self, pattern, typed=""):
        os.write(self.controller, typed.encode())
        seen = ""
        while not (found := re.search(pattern, seen)):
            assert select.select([self.controller], [], [], 30)[0], seen
            seen += os.read(self.controller, 4096).decode(errors="replace")
        return found

    def count(self):
        return int(self.expect(r"had (\d+) \d+\r", "\n")[1])


@pytest.mark.parametrize("tail", ["", "| (trap '' INT TERM; cat)"])
def test_job_control_works_as_without_lapwing(lapwing, program, tail):
    shell = Shell()
    try:
        pid = int(shell.expect(r"[\r\n](\d+)\r\n", f"{lapwing} run {program} {tail}\n")[1])
        shell.expect("", "\x03")
        eventually(lambda: shell.count() == 1)
        shell.expect("(?s)Stopped.*ready> ", "\x1a")
        eventually(lambda: state(pid) == "T")
        shell.expect("ready> ", "kill -INT %1\n")
        shell.expect("", "fg\n")
        eventually(lambda: state(pid) == "R" and os.tcgetpgrp(shell.controller) == os.getpgid(pid))
        time.sleep(0.15)
        assert shell.count() == 2
        shell.expect("lapwing report", "\x04")
    finally:
        os.close(shell.controller)
        shell.process.wait(30)


@pytest.mark.parametrize("before", [[], ["timeout", "600"]])
def test_a_benchmarked_command_gets_the_groups_signal_once(lapwing, before):
    Path("counted").write_text(
        "trap 'echo >> had' TERM; echo > ready; while :; do :; done\n", encoding="utf-8"
    )
    command = [*before, lapwing, "bench", "--command", "sh counted"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        eventually(Path("ready").exists)
        os.killpg(process.pid, signal.SIGTERM)
    assert Path("had").read_text() == "\n"
