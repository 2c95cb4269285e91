"""No watcher has the kernel walk a large process's pages. Its PSS is estimated, and marked."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

MIB = 1 << 20

LOGS_WALKS = r"""
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Notes the RSS, in pages, of each process whose mappings are summed. */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int), pid;
    va_end(rest);
    if (strstr(path, "/smaps") && sscanf(path, "/proc/%d/", &pid) == 1) {
        char name[64];
        long pages = 0;
        snprintf(name, sizeof name, "/proc/%d/statm", pid);
        FILE *statm = fopen(name, "r"), *log = fopen("walks", "a");
        if (statm && fscanf(statm, "%*d %ld", &pages) == 1)
            fprintf(log, "%ld\n", pages);
        fclose(log);
        if (statm)
            fclose(statm);
    }
    return openat(AT_FDCWD, path, flags, mode);
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
"""


@pytest.fixture(scope="module")
def build(compile_c, source_dir):
    def build_one(name, *flags):
        return compile_c((source_dir / "tests/cli/programs" / name).read_text(), *flags)

    return build_one


@pytest.fixture(scope="module")
def loads(build):
    return build("loads.c", "-Wl,--as-needed")


@pytest.fixture(scope="module")
def logs_walks(compile_c):
    return compile_c(LOGS_WALKS, "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-Wl,--as-needed")


@pytest.fixture
def report(lapwing):
    def read(*options):
        text = subprocess.check_output([lapwing, "report", "out", *options], text=True)
        return json.loads(text) if "json" in options else text

    return read


@pytest.mark.parametrize(
    ("script", "ready", "pss"),
    [
        ("$0 share=600 say listen", 1, 600),
        ("$0 hold=600 workers=3 say listen", 3, 600),
        ("$0 share=600 workers=2 touch say listen", 2, 600),
        ("$0 hold=300 hold=300 workers=1 touch say listen", 1, 900),
        ("exec 3<&0; $0 share=600 say listen <&3 & $0 share=600 say listen; wait", 2, 1200),
    ],
    ids=["alone", "forked", "shared", "half-written", "unrelated"],
)
def test_a_large_tree_counts_each_page_once(lapwing, loads, logs_walks, report, script, ready, pss):
    def usage():
        return report("--format", "json")["usage"]

    command = ["env", f"LD_PRELOAD={logs_walks}", lapwing, "run", "-o", "out", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, loads], **pipes) as launcher:
        for _ in range(ready):
            launcher.stdout.readline()
        deadline = time.monotonic() + 60
        while not usage()["pss_estimated"] or (usage()["peak_pss_bytes"] or 0) < 0.98 * pss * MIB:
            assert time.monotonic() < deadline, usage()
            time.sleep(0.1)
    assert usage()["peak_pss_bytes"] / MIB == pytest.approx(pss, rel=0.02)
    walked = max(map(int, Path("walks").read_text().split())) * os.sysconf("SC_PAGESIZE")
    assert walked < 560 * MIB
    assert re.search(r"peak PSS ~\d.*\n~ estimated from a sample", report(), re.DOTALL)
    marks = {each["name"]: each["estimated"] for each in report("--format", "json")["series"]}
    assert (marks["tree PSS"], marks["tree RSS"]) == (True, False)


def test_a_small_tree_is_exact(lapwing, loads, report):
    command = [lapwing, "run", "-o", "out", loads, "share=32", "sleep=200"]
    subprocess.run(command, check=True, capture_output=True)
    assert not report("--format", "json")["usage"]["pss_estimated"]


def test_phases_and_monitors_estimate_once_another_thread_could_wait(build, report):
    said = subprocess.check_output([build("large_pss.c")], env={"LAPWING_OUTPUT": "out"})
    figures, marks = zip(*(map(int, line.split()) for line in said.splitlines()), strict=True)
    assert [each / MIB for each in figures] == pytest.approx([400 / 3 + 200] * 4, rel=0.02)
    assert marks == (0, 0, 1, 1)
    result = report("--format", "json")
    assert [phase["pss_estimated"] for phase in result["phases"]] == [False, True]
    assert result["usage"]["pss_estimated"]
    assert re.search(r"^threaded +~\d+ MiB +~\d+ MiB", report("--view", "phases"), re.MULTILINE)
