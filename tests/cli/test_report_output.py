"""The arguments of `lapwing report`, and where its output goes."""

import json
import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def report(lapwing):
    def run(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [lapwing, "report", *arguments]
        return subprocess.run(command, encoding="utf-8", timeout=60, check=False, **options)

    return run


@pytest.fixture
def expected(lapwing, report):
    """The text report of a recording in ./run."""
    subprocess.run([lapwing, "run", "-o", "run", "--", "true"], capture_output=True, check=True)
    return report("run").stdout


def assert_fails(result, *parts):
    assert result.returncode == 2
    assert not result.stdout
    assert result.stderr.startswith("lapwing: ")
    for part in parts:
        assert part in result.stderr


def test_help_shows_an_example(report):
    result = report("--help")
    assert result.returncode == 0
    assert "lapwing report" in result.stdout.split("Example:")[1]


@pytest.mark.parametrize("command", ["run", "bench", "report"])
def test_help_before_a_command_is_that_commands(lapwing, command):
    result = subprocess.run([lapwing, "help", command], capture_output=True, text=True, check=True)
    assert result.stdout.startswith(f"Usage: lapwing {command} ")


@pytest.mark.parametrize("form", ["text", "chrome"])
def test_a_recording_is_never_replaced(report, expected, form):
    (file,) = Path("run").iterdir()
    Path("link").symlink_to(file)
    for target in (file, "link"):
        assert_fails(report("run", "--format", form, "-o", target), "is a recording")
    assert report("run").stdout == expected


def test_the_default_is_the_newest_run(lapwing, report):
    for word in ("older", "newer"):
        subprocess.run([lapwing, "run", "--", "true", word], capture_output=True, check=True)
    assert json.loads(report("--format=json").stdout)["processes"][0]["command"] == "true newer"


@pytest.mark.usefixtures("expected")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "lapwing-runs"),
        (["absent"], "absent"),
        ([""], "name is empty"),
        (["run", "extra"], "'extra'"),
        (["run", "--format", "yaml"], "'yaml': choose text, "),
        (["run", "--format"], "--format"),
        (["run", "--frobnicate"], "--frobnicate"),
        (["run", "-o", ""], "file name"),
        (["run", "-o", "absent/out"], "absent/out: No such file"),
        (["run", "-o", "run"], "Is a directory"),
        (["run", "-o", "/dev/full"], "No space left"),
    ],
)
def test_bad_arguments_name_their_cause(report, arguments, cause):
    assert_fails(report(*arguments), cause)


def test_a_new_file_follows_the_umask(report, expected):
    assert report("run", "-o", "out", umask=0o027).stdout == ""
    assert Path("out").read_text(encoding="utf-8") == expected
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o640
    assert sorted(os.listdir()) == ["out", "run"]


def test_replacing_a_file_keeps_its_mode_and_links_to_it(report, expected):
    Path("out").touch(0o600)
    Path("link").symlink_to("out")
    assert report("run", "-o", "link").returncode == 0
    assert Path("link").is_symlink()
    assert Path("out").read_text(encoding="utf-8") == expected
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o600


@pytest.mark.usefixtures("expected")
def test_a_failed_write_leaves_the_old_file_and_nothing_else(report):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    Path("old").write_text("precious")
    for name in ("old", "new"):
        assert_fails(report("run", "-o", name, preexec_fn=limit_file_size), name, "too large")
    assert Path("old").read_text() == "precious"
    assert sorted(os.listdir()) == ["old", "run"]


@pytest.mark.usefixtures("expected")
def test_a_full_standard_output_is_an_error(report):
    with open("/dev/full", "w") as full:
        assert_fails(report("run", stdout=full), "standard output", "No space left")


@pytest.mark.usefixtures("expected")
@pytest.mark.parametrize(("default_signals", "status"), [(True, -signal.SIGPIPE), (False, 0)])
def test_a_closed_pipe_is_quiet(report, default_signals, status):
    reader, writer = os.pipe()
    os.close(reader)
    result = report("run", stdout=writer, restore_signals=default_signals)
    os.close(writer)
    assert (result.returncode, result.stderr) == (status, "")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_by_name_is_appended_to(report, expected, name):
    assert report("run", "-o", name).stdout == expected
    Path("log").write_text("before\n")
    with open("log", "a") as log:
        report("run", "-o", name, stdout=log)
    assert Path("log").read_text(encoding="utf-8") == "before\n" + expected


def test_a_fifo_is_written_in_place(report, expected):
    os.mkfifo("fifo")
    with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8") as reader:
        assert report("run", "-o", "fifo").returncode == 0
        assert reader.read() == expected
    assert Path("fifo").is_fifo()
