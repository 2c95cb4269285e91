"""`--format pprof`, as the real pprof reads it."""

import gzip
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from made_up_stacks import Site, Stacks


@pytest.fixture
def pprof(lapwing, build_dir, require):
    """pprof(stacks) saves a profile, and gives what runs pprof on it with some options."""
    require(shutil.which("go"), "Go")

    def save(made):
        folder = made.write(build_dir)
        subprocess.run([lapwing, "report", folder, "-o", "cpu.pb.gz"], check=True)

        def run(*options):
            command = ["go", "tool", "pprof", "-unit=ms", *options, "cpu.pb.gz"]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
            assert done.returncode == 0 and "symboliz" not in done.stderr.lower(), done.stderr
            return done.stdout

        return run

    return save


def top(run, *options):
    """Each row's own and total milliseconds."""
    table = run("-top", "-nodefraction=0", *options).split("cum%\n")[1]
    rows = [line.split(maxsplit=5) for line in table.splitlines()]
    return {row[5]: tuple(float(row[at].removesuffix("ms")) for at in (0, 3)) for row in rows}


def solver():
    made = Stacks({"step": 500, "step;solve": 300}, unexplained=10)
    made.add("main a.c:3;solve a.c:12;dot v.h:7 +inlined", 200, scope="step;solve")
    made.add("main a.c:3;solve a.c:14", 50, scope="step;solve")
    made.add("main a.c:4;load l.py:9;inflate @libz.so.1 +guessed", 40, scope="step")
    made.add("main a.c:5;read @libc.so.6", 70, "read")
    return made.thread(101, "pool").add("start;wait", 990, "lock")


def test_cpu_time_is_the_default_with_frames_under_their_scopes(pprof):
    run = pprof(solver())
    assert top(run) == {
        "[scope] step": (0, 290),
        "[scope] solve": (0, 250),
        "main": (0, 290),
        "solve": (50, 250),
        "dot (inline)": (200, 200),
        "load": (0, 40),
        "inflate": (40, 40),
        "(unexplained)": (10, 10),
    }
    traces = " ".join(run("-traces").split())
    assert "200ms dot (inline) solve main [scope] solve [scope] step ---" in traces
    lines = top(run, "-lines")
    assert lines["solve a.c:12"] == (0, 200) and lines["solve a.c:14"] == (50, 50)
    assert lines["load l.py:9"] == (0, 40)
    assert set(top(run, "-show=libz")) == {"inflate"}


def test_blocked_and_idle_time_are_apart_and_labelled(pprof):
    run = pprof(solver())
    assert top(run, "-sample_index=blocked") == {"read": (70, 70), "main": (0, 70)}
    idle = top(run, "-sample_index=idle", "-tagfocus=thread=pool")
    assert idle == {"wait": (990, 990), "start": (0, 990)}
    assert re.search(r"wait:.*\n +70.0ms.*: read\n", run("-sample_index=blocked", "-tags"))
    assert top(run, "-tagfocus=stack=guessed")["main"] == (0, 40)


def test_without_samples_it_has_the_scopes_self_time(pprof):
    run = pprof(Stacks({"step": 500, "step;solve": 300, "save": 20}))
    assert "Type: wall" in run("-top")
    assert top(run) == {"step": (200, 500), "solve": (300, 300), "save": (20, 20)}


def test_a_large_profile_with_odd_names_and_deep_inlining_is_whole(pprof):
    made = Stacks()
    for i in range(3000):
        made.add(f"main;part{i % 7};function_number_{i} f.c:{i + 1}", 1)
    made.add(["main", *(f"f{i} f.c:1 +inlined" for i in range(200)), Site("bad \udcff é")], 5)
    rows = top(pprof(made))
    assert len(gzip.decompress(Path("cpu.pb.gz").read_bytes())) > 2 * 65535
    assert len(rows) == 3209 and rows["main"] == (0, 3005) and rows["bad \ufffd é"] == (5, 5)


def test_it_takes_no_view_and_is_not_for_a_terminal(lapwing, build_dir):
    command = [lapwing, "report", solver().write(build_dir), "--format", "pprof"]
    done = subprocess.run([*command, "--view", "flat"], capture_output=True, check=False)
    assert done.returncode and b"has no views" in done.stderr and not done.stdout
    ends = pty.openpty()
    done = subprocess.run(command, stdout=ends[1], stderr=subprocess.PIPE, check=False)
    for end in ends:
        os.close(end)
    assert done.returncode and b"is binary" in done.stderr
