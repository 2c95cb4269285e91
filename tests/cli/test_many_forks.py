"""A server that forks for each request, through the command."""

import subprocess
from pathlib import Path

import pytest
from hosts import counts, read_report, run_host

REQUESTS = 1000
SERVER = f"""
#include <lapwing/lapwing.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void)
{{
    for (int i = 0; i < {REQUESTS}; i++) {{
        if (fork() == 0) {{
            {{ LAPWING_SCOPE("request"); }}
            _exit(0);
        }}
        wait(0);
    }}
}}
"""


@pytest.fixture(scope="module")
def recording(compile_c, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forks")
    run_host(compile_c(SERVER), output=folder)
    return folder


def test_the_files_stop_at_256_and_no_call_is_lost(lapwing, recording):
    report = read_report(lapwing, recording)
    assert len(list(Path(recording).glob("*.lapwing"))) in {256, 257}
    assert counts(report) == {"request": REQUESTS}
    assert sum(process["processes"] for process in report["processes"]) == REQUESTS
    assert {process["state"] for process in report["processes"]} == {"ended"}
    assert report["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["report"], "processes 1,000"),
        (["report", "--view", "processes"], " forks "),
        (["top", "--once"], "1,000 processes"),
    ],
)
def test_every_child_is_counted(lapwing, recording, arguments, shown):
    assert shown in subprocess.check_output([lapwing, *arguments, recording], text=True)
