"""An inner `lapwing run`, or a folder of a program's own, hides nothing from the outer run."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hosts import build_host, counts, read_report

NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}"]
PROGRAM = """
#include <lapwing/lapwing.h>
#include <sys/mman.h>
int main(void)
{
    size_t bytes = 100 << 20;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    munmap(mmap(0, bytes, PROT_READ | PROT_WRITE, flags, -1, 0), bytes);
    LAPWING_PHASE("execute");
    LAPWING_SCOPE("work");
}
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture(params=[".", "/dev/shm"], ids=["same disk", "other disk"])
def inner(request):
    with tempfile.TemporaryDirectory(dir=request.param) as folder:
        yield Path(folder) / "inner"


def run(lapwing, folder, *command):
    subprocess.run([lapwing, "run", "-o", folder, "--", *command], capture_output=True, check=True)


def assert_whole(report, calls=1):
    assert counts(report) == {"execute": calls, "work": calls}
    assert 100 << 20 <= report["usage"]["peak_rss_bytes"] < 104 << 20
    assert report["warnings"] == []


def test_every_level_has_the_scopes_and_the_peak(lapwing, program, inner):
    innermost = [lapwing, "run", "-o", inner, "--", "env", "LAPWING_RESET_PEAK=1", program]
    run(lapwing, "outer", lapwing, "run", "-o", "middle", "--", *innermost)
    assert_whole(read_report(lapwing, inner))
    shutil.rmtree(inner)
    assert_whole(read_report(lapwing, "middle"))
    shutil.rmtree("middle")
    assert_whole(read_report(lapwing, "outer"))


def test_the_inner_recording_may_go_before_the_outer_run_ends(lapwing, program, inner):
    script = '"$0" run -o "$1" -- "$2" && rm -r "$1"'
    run(lapwing, "outer", "sh", "-c", script, lapwing, inner, program)
    assert_whole(read_report(lapwing, "outer"))


def test_a_program_may_choose_a_folder_of_its_own(lapwing, program, inner):
    run(lapwing, "outer", "sh", "-c", 'LAPWING_OUTPUT="$1" "$0"; "$0"', program, inner)
    assert counts(read_report(lapwing, inner)) == {"execute": 1, "work": 1}
    shutil.rmtree(inner)
    assert_whole(read_report(lapwing, "outer"), calls=2)


@pytest.fixture
def server(require, compile_c, build_dir):
    """Each time that it grows, the scope "A" gets 26 calls."""
    require(os.geteuid() == 0, "root")
    Path().chmod(0o755)
    static = [build_dir / "lib/liblapwing.a", "-Wl,--as-needed"]
    shutil.copy(build_host(compile_c, "confined", *static), "server")
    return "./server"


@pytest.mark.parametrize(
    ("command", "calls"),
    [(["./server", "user_in_workers"], 78), ([*AS_NOBODY, "./server", "grow"], 26)],
    ids=["workers", "started so"],
)
def test_another_users_files_reach_the_outer_run(lapwing, server, inner, command, calls):
    run(lapwing, inner, server, "user_in_workers")  # An earlier run, which stays out.
    for path in inner.rglob("*.lapwing"):
        os.utime(path, (1, 1))
    run(lapwing, "outer", lapwing, "run", "-o", inner, "--append", "--", *command)
    assert counts(read_report(lapwing, inner))["A"] == 78 + calls
    shutil.rmtree(inner)
    assert counts(read_report(lapwing, "outer"))["A"] == calls


@pytest.mark.parametrize("disk", ["/tmp", "/dev/shm"])
def test_the_inner_run_may_be_another_users(lapwing, server, disk):
    shutil.copy(lapwing, "lapwing")
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        os.chown(folder, NOBODY, NOBODY)
        run(lapwing, "outer", *AS_NOBODY, "./lapwing", "run", "-o", folder, "--", server, "grow")
    assert counts(read_report(lapwing, "outer"))["A"] == 26
