"""`lapwing bench --command`: bad options, runs that fail, signals and the terminal."""

import contextlib
import json
import os
import pty
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

COUNT_RUNS = "echo >> count; [ $(wc -l < count) -le 3 ] ||"
HANG = "{ trap '' INT TERM; sleep 60 & echo $! > pid.new; mv pid.new pid; wait; }"


@pytest.fixture
def error(lapwing):
    def run(*arguments):
        words = [lapwing, "bench", *arguments]
        result = subprocess.run(words, capture_output=True, check=False, timeout=30)
        assert (result.returncode, result.stdout) == (2, b"")
        return result.stderr.decode()

    return run


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def hung_process_has_ended():
    try:
        status = Path(f"/proc/{Path('pid').read_text().strip()}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True
    return "State:\tZ" in status


def recorded_runs(lapwing, folder):
    report = json.loads(subprocess.check_output([lapwing, "report", folder, "--format", "json"]))
    return len(report["benchmarks"][0]["candidates"][0]["run_ns"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-c ' '", "--command is empty"),
        ("--shell -c ''", "--command is empty"),
        ("-c 'ls | wc'", "--command has '|', which only a shell understands: ls | wc"),
        ("-c 'ls >out'", "add --shell"),
        ("-c 'ls *.c'", "has '*'"),
        ("-c 'ls ~/x'", "has '~'"),
        ("""-c 'ls "$HOME"'""", "has '$'"),
        ("-c 'ls\nls'", "has a second line"),
        ("-c true --prepare 'a && b'", "--prepare has '&'"),
        ("-c 'N=1 true'", "put 'env' before it"),
        ("""-c 'ls "a'""", 'has a " that is never closed'),
        ("-c ls file", "'file' is outside any command"),
        ("-c true --threads 2", "--threads is for models"),
        ("-c true --operators", "--operators is for models"),
        ("-c true --dim n=1", "--dim is for models"),
        ("model.onnx --timeout 1s", "--timeout is for commands"),
        ("-c true --runs 0", "--runs must be at least 1"),
        ("-c true --runs 5 --budget 1s", "so --budget cannot apply"),
        ("-c true --min-runs 5 --max-runs 4", "--min-runs is more than --max-runs"),
        ("-c true --budget 5", "--budget takes a time with its unit"),
        ("-c true --tolerance 0.02", "--tolerance takes a percentage"),
        ("-c true --precision nan%", "--precision takes a percentage"),
        ("-c true --items many", "--items takes a number above 0, not 'many'"),
        ("-c true -c true --name a", "--name once for each command"),
        ("-c a -c b -c c --setup x --setup y", "--setup once, or once for each command"),
        ("-c true --sweep n", "--sweep takes KEY=A,B,C"),
        ("-c true --sweep n=1,2", "put {n} in a command"),
        ("-c 'true {n}' --sweep n=1 --sweep n=2", "--sweep is given twice for 'n'"),
        (
            f"-c 'true {{a}}{{b}}' --sweep a={'1,' * 16} --sweep b={'1,' * 16}",
            "1 to 256 candidates",
        ),
        ("model.onnx --sweep threads=1,0", "--threads takes a whole number"),
        ("model.onnx --sweep runs=1,2", "'runs' cannot be swept"),
        ("model.onnx --sweep shape=1,2", "--sweep shape:NAME=A,B"),
        ("model.onnx --sweep n=1,2 --dim n=3", "--dim is given twice for 'n'"),
        ("-c absent-program", "'absent-program' is not on PATH"),
        ("-c ./absent", "./absent: No such file"),
        ("-c false", "'false' exited with status 1 in warm-up run 1"),
        ("-c true --setup false", "--setup 'false' exited with status 1"),
        ("-c true --prepare false --ignore-failure", "status 1 before warm-up run 1"),
        ("--shell --ignore-failure -c 'kill -TERM $$'", "signal in warm-up run 1: Terminated"),
    ],
)
def test_a_bad_command_is_explained_and_leaves_no_recording(error, arguments, message):
    assert message in error(*shlex.split(arguments))
    assert list(Path().glob("lapwing-runs/*")) == []


@pytest.mark.parametrize(
    ("contents", "mode", "command", "message"),
    [
        ("#!/bin/sh\n", 0o755, "my-script", "write ./my-script"),
        ("#!/bin/sh\n", 0o644, "./my-script", "Permission denied"),
        ("#!/bin/sh\r\n", 0o755, "./my-script", "ends in CRLF"),
        ("true\n", 0o755, "./my-script", "start it with #!"),
    ],
)
def test_a_script_that_cannot_start(error, contents, mode, command, message):
    Path("my-script").write_text(contents)
    Path("my-script").chmod(mode)
    assert message in error("-c", command)


def test_a_failure_shows_the_end_of_its_own_error_output_as_text(error):
    script = r"seq 100000 >&2; sleep 0.15; printf 'bad \033[2J\0input\n' >&2; exit 3"
    message = error("--shell", "--setup", "echo earlier >&2", "--name", "job", "-c", script)
    assert "'job' exited with status 3" in message
    assert "  100000\n" in message
    assert "input\n" in message
    assert "\033" not in message
    assert len(message.splitlines()) < 15
    assert "earlier" not in error("--shell", "--setup", "echo earlier >&2", "-c", "false")


def test_a_late_failure_keeps_the_runs_before_it(error, lapwing):
    message = error("-o", "out", "--warmup", "0", "--shell", "-c", f"{COUNT_RUNS} exit 7")
    assert "status 7 in run 4" in message
    assert "recorded in out" in message
    assert recorded_runs(lapwing, "out") == 3


def test_the_same_folder_serves_after_nothing_was_measured(error, lapwing):
    error("-o", "out", "-c", "false")
    subprocess.run([lapwing, "bench", "-o", "out", "--runs", "2", "-c", "true"], check=True)
    assert "--append" in error("-o", "out", "--setup", "touch made", "-c", "true")
    assert not Path("made").exists()


def test_a_timeout_ends_the_whole_process_group(error):
    assert "timed out in warm-up run 1" in error("--timeout", "1s", "--shell", "-c", HANG)
    assert Path("pid").exists()
    eventually(hung_process_has_ended)


@contextlib.contextmanager
def hanging_in_run_four(lapwing):
    words = [lapwing, "bench", "-o", "out", "--format", "json", "--warmup", "0", "--shell"]
    with subprocess.Popen(
        [*words, "-c", f"{COUNT_RUNS} {HANG}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        try:
            eventually(Path("pid").exists)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_reports_what_finished(lapwing, number):
    with hanging_in_run_four(lapwing) as process:
        os.killpg(process.pid, number)
        output, errors = process.communicate(timeout=20)
    assert process.returncode == 2
    assert b"stopped in run 4" in errors
    (trial,) = json.loads(output)["benchmarks"]
    assert trial["stop"] == "interrupted"
    assert len(trial["candidates"][0]["run_ns"]) == 3
    eventually(hung_process_has_ended)


def test_a_kill_loses_no_run_and_leaves_no_process(lapwing):
    with hanging_in_run_four(lapwing) as process:
        os.killpg(process.pid, signal.SIGKILL)
    assert recorded_runs(lapwing, "out") == 3
    eventually(hung_process_has_ended)


def on_a_terminal(lapwing, *arguments):
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve(lapwing, [lapwing, "bench", *arguments], {**os.environ, "TERM": "xterm"})
    shown = b""
    with contextlib.suppress(OSError):  # EIO, once it has exited.
        while chunk := os.read(terminal, 4096):
            shown += chunk
    os.close(terminal)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), shown.decode()


def test_a_terminal_gets_progress_which_is_erased_before_the_report(lapwing):
    status, shown = on_a_terminal(lapwing, "--runs", "3", "--warmup", "0", "-c", "sleep 0.01")
    progress, report = shown.rsplit("\r\033[K", 1)
    assert status == 0
    assert "Measuring" in progress
    assert "\n" not in progress
    assert "sleep 0.01" in report
    assert "Measuring" not in report


def test_a_prompt_fails_and_does_not_hang(lapwing):
    status, shown = on_a_terminal(lapwing, "--timeout", "20s", "-c", "cat /dev/tty")
    assert status == 2
    assert "tried to use the terminal" in shown
