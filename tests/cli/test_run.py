"""`lapwing run`: the command's streams, its end, and the folder that records it."""

import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

MIB = 1 << 20

PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int spike(void *mebibytes, uint64_t iteration)
{
    size_t bytes = *(size_t *)mebibytes << 20;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    return munmap(mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0), bytes);
}

static void work(void)
{
    LAPWING_SCOPE("work");
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "work") == 0) {
            work();
        } else if (strcmp(argv[i], "spikes") == 0) {
            lapwing_phase_run("load", spike, &(size_t){64}, NULL, NULL);
            lapwing_phase_run("execute", spike, &(size_t){16}, NULL, NULL);
        } else if (strcmp(argv[i], "names") == 0) {
            for (int number = 0; number < 12000; number++) {
                char name[1024];
                snprintf(name, sizeof name, "%1000d", number);
                LAPWING_SCOPE_DYNAMIC(name);
            }
        } else if (strcmp(argv[i], "burn") == 0) {
            while (clock() < CLOCKS_PER_SEC / 10) {
            }
        } else if (strcmp(argv[i], "chdir") == 0 && chdir("elsewhere") != 0) {
            return 1;
        } else if (strcmp(argv[i], "exec") == 0) {
            return execv(argv[0], argv + i);
        }
    }
    return 0;
}
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture(autouse=True)
def outside_a_job(monkeypatch):
    for name in ["RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"]:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run(lapwing):
    def call(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.run([lapwing, "run", *arguments], check=False, timeout=60, **options)

    return call


@pytest.fixture
def report(lapwing):
    def read(*folder):
        return json.loads(subprocess.check_output([lapwing, "report", *folder, "--format", "json"]))

    return read


def counts(report):
    return {"/".join(scope["path"]): scope["count"] for scope in report["scopes"]}


def test_help_shows_an_example_and_records_nothing(run):
    result = run("--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert "Example:\n  lapwing run " in result.stdout
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs a command"),
        (["--"], "needs a command"),
        (["-o"], "-o needs a value"),
        (["-o", "", "true"], "empty name"),
        (["--fast", "true"], "unknown option '--fast'"),
        (["--append", "true"], "--append needs the folder"),
        (["-o", "/dev/null/run", "true"], "/dev/null/run: Not a directory"),
    ],
)
def test_a_usage_error_names_its_cause(run, arguments, cause):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not list(Path().iterdir())


def test_the_streams_pass_untouched_and_the_summary_follows(run):
    data = bytes(range(256)) * 1000
    result = run("--", "sh", "-c", "cat; echo oops >&2", input=data, text=False)
    assert result.stdout == data
    assert result.stderr.startswith(b"oops\n")
    assert b"lapwing report lapwing-runs/" in result.stderr


def test_the_command_keeps_its_terminal(run):
    controller, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    assert run("--", "sh", "-c", "test -t 0 -a -t 1 -a -t 2", **streams).returncode == 0
    os.close(controller)
    os.close(terminal)


def test_arguments_pass_as_they_are(run):
    words = ["two words", "", "--help", "-o", "$HOME", "é"]
    assert run("printf", "%s\n", *words).stdout.splitlines() == words


@pytest.mark.parametrize(
    "probe", [["ls", "/proc/self/fd"], ["grep", "^Sig[BI]", "/proc/self/status"]]
)
def test_the_command_inherits_what_it_would_have(lapwing, probe):
    wrapper = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"]
    direct = subprocess.check_output([*wrapper, *probe])
    assert subprocess.check_output([*wrapper, lapwing, "run", *probe]) == direct


@pytest.mark.parametrize("status", [0, 1, 2, 127, 255])
def test_it_exits_as_the_command_did(run, report, status):
    assert run("--", "sh", "-c", f"exit {status}").returncode == status
    (process,) = report()["processes"]
    assert (process["state"], process["exit_status"]) == ("exited", status)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV, signal.SIGPIPE])
def test_it_dies_as_the_command_did_after_the_summary(run, report, number):
    result = run("--", "sh", "-c", f"ulimit -c 0; kill -{number.value} $$")
    assert result.returncode == -number
    assert "lapwing report" in result.stderr
    assert report()["processes"][0]["signal"] == number


def test_an_unwritable_summary_does_not_change_the_status(run):
    reader, writer = os.pipe()
    os.close(reader)
    assert run("--", "sh", "-c", "exit 3", stderr=writer).returncode == 3
    os.close(writer)


def test_closed_streams_stay_closed_and_spoil_no_recording(lapwing, program, report):
    script = 'exec "$0" run -- sh -c \'test ! -e /proc/$$/fd/1 && "$0" work\' "$1" <&- >&- 2>&-'
    subprocess.run(["sh", "-c", script, lapwing, program], check=True)
    assert counts(report()) == {"work": 1}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGUSR1])
def test_a_signal_reaches_the_command(lapwing, number):
    script = f"trap 'exit 42' {number.value}; echo ready; while :; do sleep 0.01; done"
    command = ["env", "--default-signal", lapwing, "run", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert b"lapwing report" in process.communicate(timeout=60)[1]
    assert process.returncode == 42


def test_ctrl_c_ends_the_command_and_still_gives_the_summary(lapwing):
    controller, terminal = pty.openpty()
    command = ["env", "--default-signal", "setsid", "--ctty", lapwing, "run"]
    command += ["sh", "-c", "echo ready; exec sleep 60"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, stdin=terminal, **pipes) as process:
        process.stdout.readline()
        os.write(controller, b"\x03")
        assert b"lapwing report" in process.communicate(timeout=30)[1]
    assert process.returncode == -signal.SIGINT
    os.close(controller)
    os.close(terminal)


@pytest.mark.parametrize(("command", "status"), [("./missing", 127), ("./notes.txt", 126)])
def test_a_command_that_cannot_start_leaves_no_recording(run, command, status):
    Path("notes.txt").write_text("")
    result = run("--", command)
    assert result.returncode == status
    assert f"cannot run {command}" in result.stderr
    assert not list(Path().glob("lapwing-runs/*"))
    assert run("-o", "out", "--", command).returncode == status
    assert run("-o", "out", "--", "true").returncode == 0


def test_each_run_gets_a_new_folder_and_report_takes_the_newest(run, report, program):
    for calls in range(1, 12):
        run("--", program, *["work"] * calls)
        assert counts(report()) == {"work": calls}
    assert len(list(Path("lapwing-runs").iterdir())) == 11


def test_a_recording_is_refused_until_append_is_given(run, report, program):
    folder = Path("results/first try")
    assert run("-o", folder, "--", program, "work").returncode == 0
    before = {file: file.read_bytes() for file in folder.iterdir()}
    refused = run("-o", folder, "--", "touch", "ran")
    assert refused.returncode == 2
    assert "--append" in refused.stderr
    assert not Path("ran").exists()
    assert {file: file.read_bytes() for file in folder.iterdir()} == before

    assert run("-o", folder, "--append", "--", program, "work", "work").returncode == 0
    assert counts(report(folder)) == {"work": 3}
    assert len(report(folder)["processes"]) == 2


def test_a_folder_of_other_files_is_used_and_they_are_kept(run, report, program):
    Path("notes.txt").write_text("mine")
    assert run("-o", ".", "--", program, "work").returncode == 0
    assert Path("notes.txt").read_text() == "mine"
    assert counts(report(".")) == {"work": 1}


def test_the_ranks_of_a_job_share_a_folder(run, report, program):
    for rank in range(2):
        job = {**os.environ, "OMPI_COMM_WORLD_RANK": str(rank)}
        assert run("-o", "job", "--", program, "work", env=job).returncode == 0
    assert [process["rank"] for process in report("job")["processes"]] == [0, 1]


def test_every_process_of_the_tree_is_recorded(run, report, program):
    result = run("--", "sh", "-c", '"$0" work & "$0" work work; wait', program)
    assert "work" in result.stderr
    assert counts(report()) == {"work": 3}
    assert len(report()["processes"]) == 3


def test_an_exec_stays_one_process(run, report, program):
    run("--", program, "work", "exec", "work")
    assert counts(report()) == {"work": 2}
    assert [process["state"] for process in report()["processes"]] == ["exited"]


def test_a_relative_folder_survives_a_chdir(run, report, program):
    Path("elsewhere").mkdir()
    run("-o", "launched", "--", program, "chdir", "work")
    direct = {**os.environ, "LAPWING_OUTPUT": "direct"}
    subprocess.run([program, "chdir", "work"], env=direct, check=True)
    assert counts(report("launched")) == counts(report("direct")) == {"work": 1}


def test_time_and_cpu_cover_the_whole_tree(run, report, program):
    run("--", "sh", "-c", '"$0" burn; "$0" burn; sleep 0.1', program)
    usage = report()["usage"]
    assert usage["wall_ns"] >= 0.3e9
    assert 0.19e9 < usage["cpu_cores"] * usage["wall_ns"] < 0.29e9


def test_with_resets_each_phase_has_its_own_peak_and_the_run_the_highest(run, report, program):
    run("--", program, "spikes", env={**os.environ, "LAPWING_RESET_PEAK": "1"})
    load, execute = report()["phases"]
    assert load["peak_rss_bytes"] - execute["peak_rss_bytes"] == pytest.approx(48 * MIB, rel=0.05)
    assert report()["usage"]["peak_rss_bytes"] == pytest.approx(load["peak_rss_bytes"], rel=0.02)


def test_a_process_without_room_for_its_file_is_not_missed_in_silence(run, report, program):
    assert run("--", "sh", "-c", 'ulimit -f 1; "$0" spikes', program).returncode == 0
    (warning,) = report()["warnings"]
    assert "a file size limit. It was left out" in warning["message"]
    assert report()["usage"]["peak_rss_bytes"] > 60 * MIB


def test_with_recording_off_it_says_so_and_still_has_the_peak(run, report, program):
    result = run("--", program, "work", "spikes", env={**os.environ, "LAPWING_ENABLE": "0"})
    assert "Recording was off" in result.stderr
    assert "add LAPWING_SCOPE" not in result.stderr
    assert counts(report()) == {}
    assert [warning["code"] for warning in report()["warnings"]] == ["recording_off"]
    assert report()["usage"]["peak_rss_bytes"] > 60 * MIB


def test_the_peak_leaves_out_the_recording(run, report, program):
    run("--", program, "names")
    result = report()
    assert result["processes"][0]["recording_bytes"] > 12 * MIB
    assert result["usage"]["peak_rss_bytes"] < 8 * MIB
