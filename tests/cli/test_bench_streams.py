"""`lapwing bench --command`: where each run's input comes from, and where its output goes."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

THRICE = ["--runs", "2", "--warmup", "1"]
APPEND_INPUT = ["--shell", "-c", "cat >> seen"]
NAME_OUTPUT = ["--shell", "-c", "kind=$(readlink /proc/$$/fd/1); echo $kind >> seen"]
ROWS = "".join(f"{row}\n" for row in range(100000))


@pytest.fixture
def bench(lapwing):
    def run(*arguments, status=0, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        words = [lapwing, "bench", *THRICE, *arguments]
        result = subprocess.run(
            words, capture_output=True, text=True, check=False, timeout=60, **options
        )
        assert result.returncode == status, result.stderr
        return result

    return run


def seen():
    return Path("seen").read_text()


@pytest.mark.parametrize(
    ("flags", "kind"),
    [
        ([], "pipe:"),
        (["--stdout", "pipe"], "pipe:"),
        (["--output", "pipe"], "pipe:"),
        (["--stdout=null"], "/dev/null"),
        (["--output=null"], "/dev/null"),
    ],
)
def test_output_goes_to_a_pipe_unless_told_otherwise(bench, flags, kind):
    bench("-o", "out", *flags, *NAME_OUTPUT)
    assert [line[: len(kind)] for line in seen().split()] == [kind] * 3
    assert sorted(os.listdir()) == ["out", "seen"]


def test_a_folder_may_still_be_named_pipe(bench):
    bench("--output", "./pipe", "-c", "true")
    assert len(os.listdir("pipe")) == 1


def test_any_amount_of_output_is_drained_and_stays_out_of_the_report(bench):
    result = bench("--format", "json", "--timeout", "50s", "-c", "head -c 100000000 /dev/zero")
    assert json.loads(result.stdout)["benchmarks"][0]["candidates"][0]["runs"] == 2


def test_a_file_holds_the_last_run_s_output_alone(bench):
    steps = ["--setup", "echo setup", "--prepare", "echo prepare"]
    bench(*steps, "--sweep", "v=a,b", "--stdout", "{v}.txt", "-c", "echo {v}")
    assert (Path("a.txt").read_text(), Path("b.txt").read_text()) == ("a\n", "b\n")


def test_inherited_output_comes_before_the_report(bench):
    assert bench("--output", "inherit", "-c", "echo a").stdout.startswith('a\na\na\n"echo a"')


def test_each_run_reads_the_whole_input_file_and_the_steps_do_not(bench):
    steps = ["--setup", "echo made > rows; cat >> seen", "--prepare", "cat >> seen"]
    bench(*steps, "--input", "rows", *APPEND_INPUT, input="not this")
    assert seen() == "made\n" * 3


def test_inputs_may_be_swept_or_given_for_each_command(bench):
    for name in "ab":
        Path(name).write_text(name)
    result = bench("--format=json", "--sweep", "f=a,b", "--input", "{f}", *APPEND_INPUT)
    candidates = json.loads(result.stdout)["benchmarks"][0]["candidates"]
    assert [each["name"] for each in candidates] == ["cat >> seen f=a", "cat >> seen f=b"]
    assert sorted(seen()) == list("aaabbb")
    bench("--input", "a", "-c", "tee -a first", "--input", "null", "-c", "tee -a second")
    assert (Path("first").read_text(), Path("second").read_text()) == ("aaa", "")


def test_a_redirected_file_is_read_from_where_it_stood_and_is_left_there(bench):
    Path("rows").write_text("header\nbody\n")
    with open("rows", "rb", buffering=0) as rows:
        rows.read(len("header\n"))
        bench(*APPEND_INPUT, stdin=rows)
        assert rows.read() == b"body\n"
    assert seen() == "body\n" * 3


@pytest.mark.parametrize("flags", [[], ["--input", "-"], ["--input", "/dev/stdin"]])
def test_a_piped_input_is_kept_for_every_run_of_every_command(bench, flags):
    reader, writer = os.pipe()
    os.write(writer, b"first\n")
    with subprocess.Popen(["seq", "0", "99999"], stdout=writer):
        os.close(writer)
        bench(*flags, *APPEND_INPUT, "-c", "cat >> seen; echo spoilt >&0; true", stdin=reader)
    os.close(reader)
    assert seen() == f"first\n{ROWS}" * 6


def test_a_short_pipe_is_left_for_the_shell_s_loop(bench):
    reader, writer = os.pipe()
    os.write(writer, b"next item\n")
    os.close(writer)
    bench(*APPEND_INPUT, stdin=reader)
    assert os.read(reader, 100) == b"next item\n"
    os.close(reader)
    assert seen() == "next item\n" * 3


def test_a_socket_is_an_input_too(bench):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"sent\n")
        ours.shutdown(socket.SHUT_WR)
        bench(*APPEND_INPUT, stdin=theirs)
    assert seen() == "sent\n" * 3


def test_a_named_pipe_is_read_once(bench):
    os.mkfifo("fifo")
    with subprocess.Popen(["sh", "-c", "echo once > fifo"]):
        bench("--input", "fifo", *APPEND_INPUT, "-c", "cat >> seen")
    assert seen() == "once\n" * 6


def test_a_pipe_that_stays_silent_is_reported_and_holds_nothing_up(bench):
    reader, writer = os.pipe()
    assert "--input - waits" in bench(*APPEND_INPUT, stdin=reader).stderr
    assert "--input" not in bench("--input", "null", *APPEND_INPUT, stdin=reader).stderr
    os.close(reader)
    os.close(writer)
    assert seen() == ""


def test_a_slow_stage_of_a_pipeline_is_waited_for(lapwing):
    pipes = {"stdout": subprocess.PIPE, "text": True}
    words = [lapwing, "bench", *THRICE, *APPEND_INPUT]
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, **pipes) as source,
        subprocess.Popen(words, stdin=source.stdout, stderr=subprocess.PIPE, **pipes) as sink,
    ):
        said = sink.stderr.readline()
        source.stdin.write("late\n")
        source.stdin.close()
        sink.communicate(timeout=60)
    assert "waiting for the program" in said
    assert (sink.returncode, seen()) == (0, "late\n" * 3)


def test_asking_for_standard_input_waits_for_it(bench):
    with subprocess.Popen(["sh", "-c", "sleep 1.2; echo late"], stdout=subprocess.PIPE) as source:
        bench("--input", "-", *APPEND_INPUT, stdin=source.stdout)
    assert seen() == "late\n" * 3


def test_closed_streams_do_no_harm(lapwing):
    Path("rows").write_text("a")
    script = '"$0" bench -o out --runs 1 --warmup 0 --input rows -c "tee seen" <&- 2>&-'
    subprocess.run(["sh", "-c", script, lapwing], check=True, stdout=subprocess.DEVNULL)
    assert seen() == "a"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--input", "absent"], "cannot open the input of 'cat': absent: No such file"),
        (["--stdout", "absent/file"], "cannot open the output of 'cat': absent/file: No such"),
        (["--input", "rows", "--stdout", "./rows"], "would empty ./rows, which is also an input"),
        (["--input", "rows", "--input", "rows"], "give --input once, or once for each command"),
        (["--stdout", ""], "--stdout takes pipe, null, inherit or a file"),
    ],
)
def test_a_bad_stream_is_explained(bench, flags, message):
    Path("rows").write_text("kept")
    assert message in bench(*flags, "-c", "cat", status=2).stderr
    assert Path("rows").read_text() == "kept"
    assert list(Path().glob("lapwing-runs/*")) == []
