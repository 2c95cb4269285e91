"""A server that forks for each request, through the command."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from hosts import counts, read_report, run_host

REQUESTS = 1000
SERVER = f"""
#include <lapwing/lapwing.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void)
{{
    for (int i = 0; i < {REQUESTS}; i++) {{
        if (fork() == 0) {{
            if (getenv("PMI_SIZE")) {{
                char rank[16];
                snprintf(rank, sizeof rank, "%d", i % atoi(getenv("PMI_SIZE")));
                setenv("PMI_RANK", rank, 1);
            }}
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


@pytest.mark.parametrize("ranks", [4, REQUESTS])
def test_children_keep_their_ranks(lapwing, compile_c, tmp_path, ranks):
    run_host(shutil.which("env"), f"PMI_SIZE={ranks}", compile_c(SERVER), output=tmp_path)
    calls = Counter()
    for process in read_report(lapwing, tmp_path)["processes"]:
        calls[process["rank"]] += process["processes"]
    assert calls == dict.fromkeys(range(ranks), REQUESTS // ranks)
    assert len(list(tmp_path.glob("*.lapwing"))) <= 257 + ranks
