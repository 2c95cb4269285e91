"""When `lapwing run` refuses, the command that it suggests does what was meant."""

import os
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def shell(lapwing, monkeypatch):
    monkeypatch.setenv("PATH", f"{lapwing.parent}:{os.environ['PATH']}")
    for name, mode in [("my-script", 0o755), ("unmarked", 0o644)]:
        Path(name).write_text('#!/bin/sh\necho "ran $*"\n')
        Path(name).chmod(mode)
    Path("tool.py").write_text("print('ran')\n")

    def run(line):
        return subprocess.run(
            ["bash", "-c", line], input="", capture_output=True, text=True, check=False
        )

    return run


@pytest.mark.parametrize(
    ("typed", "output"),
    [
        ("'echo a  b'", "a b"),
        ("-- 'echo a' 'b  c'", "a b  c"),
        ("-- LEVEL=1 printenv LEVEL", "1"),
        ("-- 'LEVEL=a b' printenv LEVEL", "a b"),
        ("'LEVEL=1 printenv LEVEL'", "1"),
        ("'echo a | tr a b'", "b"),
        ("\"echo 'a  b'\"", "a  b"),
        ("'cd / && pwd'", "/"),
        ("-- source ./my-script 1", "ran 1"),
        ("-- my-script 1", "ran 1"),
        ("-- ./unmarked 1", "ran 1"),
        ("-- unmarked", "ran "),
        ("-- tool.py", "ran"),
    ],
)
def test_the_hint_runs_the_command_with_the_same_options(shell, typed, output):
    refused = shell(f"lapwing run -o 'my run' {typed}")
    assert refused.returncode in (126, 127)
    hint = refused.stderr.splitlines()[-1].split(": ", 2)[2]
    followed = shell(hint)
    assert (followed.returncode, followed.stdout) == (0, f"{output}\n"), hint
    assert os.listdir("my run")


@pytest.mark.parametrize("typed", ["absent", "'absent a b'", "./absent"])
def test_there_is_no_hint_that_would_fail_too(shell, typed):
    assert len(shell(f"lapwing run -- {typed}").stderr.splitlines()) == 1


@pytest.mark.parametrize("size", ["64M", "64 MiB", "'64 MiB'"])
def test_a_size_apart_from_its_option_is_joined_to_it(shell, size):
    option = re.search(r"as in (.*)", shell(f"lapwing run --timeline {size} -- true").stderr)[1]
    assert shell(f"lapwing run {option} -- printenv LAPWING_TIMELINE").stdout == f"{64 << 20}\n"
