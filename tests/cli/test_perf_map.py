"""The unwinder follows the names that a JIT compiler adds to /tmp/perf-PID.map."""

import os
import subprocess
import time
from pathlib import Path

import pytest

# Of this process, so that it is no other's.
MAP = Path(f"/tmp/perf-{os.getpid()}.map")


@pytest.fixture
def name_of(name_addresses):
    command = [name_addresses, "--perf-map", str(os.getpid()), str(time.time_ns() - 10**9)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:

        def ask(address):
            reader.stdin.write(b"%x\n" % address)
            reader.stdin.flush()
            return reader.stdout.readline().decode().removesuffix("\n")

        yield ask
    MAP.unlink(missing_ok=True)
    assert reader.returncode == 0


def append(text):
    with MAP.open("a") as file:
        file.write(text)


def test_lines_are_read_as_they_come_and_the_latest_wins(name_of):
    assert name_of(0x1000) == ""
    append("1000 100 JS:*old file.js:3\n0x2000 0x10 py::f:/a b.py\n1040 10 ne")
    assert [name_of(at) for at in [0xFFF, 0x1040, 0x1100]] == ["", "JS:*old file.js:3", ""]
    assert name_of(0x200F) == "py::f:/a b.py"
    append("w\r\n")
    assert [name_of(at)[:3] for at in [0x103F, 0x1040, 0x104F, 0x1050]] == [
        "JS:",
        *["new"] * 2,
        "JS:",
    ]
    append("800 1000 over all\n")
    assert [name_of(0x1040), name_of(0x2000)] == ["over all", "py::f:/a b.py"]


def test_bad_lines_are_passed_over_and_long_ones_cut(name_of):
    bad = ["", "10", "10 8", "10 8 ", "10 0 a", "10 -8 a", "10 8x a", f"10 {'f' * 16} a"]
    append("\n".join([*bad, f"20 8 {'n' * 50000}", "30 8 last\n"]))
    assert name_of(0x10) == ""
    assert 1000 < len(name_of(0x20)) < 3000
    assert name_of(0x30) == "last"


def test_a_file_that_starts_again_is_read_again(name_of):
    append("10 8 a name of the first program\n20 8 unfinish")
    assert name_of(0x20) == ""
    MAP.write_text("10 8 second\n")
    assert name_of(0x10) == "second"


def test_the_file_of_an_earlier_process_is_ignored(name_of):
    append("10 8 stale\n")
    os.utime(MAP, (0, time.time() - 3600))
    assert name_of(0x10) == ""


def test_only_a_regular_file_is_read(name_of):
    Path("elsewhere").write_text("10 8 linked\n")
    MAP.symlink_to(Path("elsewhere").resolve())
    assert name_of(0x10) == ""
    MAP.unlink()
    os.mkfifo(MAP)
    assert name_of(0x10) == ""


def test_another_users_file_is_ignored(name_of, require):
    require(os.geteuid() == 0, "root, to give a file away")
    append("10 8 planted\n")
    os.chown(MAP, 65534, -1)
    assert name_of(0x10) == ""
