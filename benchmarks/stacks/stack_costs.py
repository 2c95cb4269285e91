"""What `lapwing run --stacks` costs the program and the machine, and what it stores.

Usage: stack_costs.py BUILD_DIR PY_SPY [PART...]
The parts are slowdown, launcher and size. Exits with 1 if a target is missed, and with 2 if a
measurement fails.
"""

import contextlib
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ROW = "{:<58}{:>10}{:>9}{:>9}{:>9}  {}"
MOST_SLOWDOWN = {250: 0.01, 1000: 0.03}
TEAMS, ROUNDS, WARMUPS = 40, 8, 3
PEER_TEAMS = 10
MINUTE = 60


def show(title: str, measured: str, target: str, is_met: bool, *peers: str) -> bool:
    perf, spy = peers or ("", "")
    print(ROW.format(title, measured, target, perf, spy, "ok" if is_met else "MISSED"), flush=True)
    return is_met


def time_batch(child: "subprocess.Popen[str]") -> float:
    """py-spy writes its own messages among the program's."""
    assert child.stdin and child.stdout
    print(file=child.stdin, flush=True)
    for line in child.stdout:
        if line[0].isdigit():
            return float(line)
    raise RuntimeError(f"this failed: {child.args!r}")


def slowdown(program: list[Any], tool: list[Any], teams: int) -> float:
    """A plain process and a profiled one take turns. Their layouts in memory sway their speed, so
    several such teams are started."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    ratios = []
    for _ in range(teams):
        with contextlib.ExitStack() as stack:
            team = [
                stack.enter_context(subprocess.Popen(command, text=True, **pipes))
                for command in (program, [*tool, *program])
            ]
            for turn in range(WARMUPS + ROUNDS):
                taken = {child: time_batch(child) for child in random.sample(team, len(team))}
                ratios += [taken[team[1]] / taken[team[0]]] * (turn >= WARMUPS)
            team[1].communicate()
    return statistics.median(ratios) - 1


def peer_slowdown(program: list[Any], tool: list[Any]) -> str:
    """A peer may be missing, or not be allowed to run."""
    try:
        return f"{slowdown(program, tool, PEER_TEAMS):+.1%}" if shutil.which(tool[0]) else "absent"
    except (RuntimeError, BrokenPipeError):
        return "failed"


def read_report(lapwing: Path, recording: str) -> Any:
    return json.loads(subprocess.check_output([lapwing, "report", recording, "--format", "json"]))


def measure_slowdown(lapwing: Path, native: Path, spy: str) -> list[bool]:
    results = []
    for language, program in ("C", [native]), ("Python", [sys.executable, HERE / "workload.py"]):
        for rate, most in MOST_SLOWDOWN.items():
            recording = f"{language}-{rate}"
            run = [lapwing, "run", f"--stacks={rate}", "--append", "-o", recording, "--"]
            ours = slowdown(program, run, TEAMS)
            sampling = read_report(lapwing, recording)["sampling"]
            if sampling["samples"] < 0.9 * rate * sampling["cpu_ns"] / 1e9:
                raise RuntimeError(f"{rate} Hz gave too few samples: is perf_event_open denied?")
            perf = [
                "perf",
                "record",
                "--call-graph",
                "dwarf",
                f"-F{rate}",
                "-e",
                "task-clock",
                "-N",
            ]
            peers = [peer_slowdown(program, [*perf, "-o", "perf.data", "--"]), ""]
            if language == "Python":
                spying = [spy, "record", "--native", f"-r{rate}", "-o", "spy.svg", "--"]
                peers[1] = peer_slowdown(program, spying)
            title = f"Slowdown of {language} at {rate} Hz"
            results.append(show(title, f"{ours:+.1%}", f"{most:.0%}", ours <= most, *peers))
    return results


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_launcher(lapwing: Path, native: Path) -> list[bool]:
    """All of Lapwing's CPU time outside the program: the unwinder's and the summary's too."""
    results = []
    cases = [("1 busy thread", 1, 0, 0.02), ("2 busy threads", 2, 0, 0.04)]
    for threads, busy, idle, most in [*cases, ("200 idle threads", 0, 200, 0.01)]:
        recording = f"threads-{busy}"
        program = [str(each) for each in (native, busy, idle, MINUTE)]
        before = children_cpu_seconds()
        command: list[Any] = [lapwing, "run", "--stacks", "-o", recording, "--", *program]
        subprocess.run(command, check=True, capture_output=True)
        used = children_cpu_seconds() - before
        usage = read_report(lapwing, recording)["usage"]
        share = (used - (usage["user_ns"] + usage["system_ns"]) / 1e9) / MINUTE
        title = f"The launcher's share of a core, with {threads}"
        results.append(show(title, f"{share:.2%}", f"{most:.0%}", share <= most))
    return results


def record_compiler(lapwing: Path, rate: int) -> tuple[float, float]:
    """The megabytes of a minute of compiling, and the seconds that its report takes."""
    flags = f"-O2 -g -D_GNU_SOURCE -I'{ROOT}/include' -I'{ROOT}/src'"
    each = f"for file in '{ROOT}'/src/*/*/*.c; do cc {flags} -S -o /dev/null \"$file\"; done"
    recording = Path(f"compiler-{rate}")
    program = ["timeout", str(MINUTE), "sh", "-c", f"while true; do {each}; done"]
    command: list[Any] = [lapwing, "run", f"--stacks={rate}", "-o", recording, "--", *program]
    subprocess.run(command, check=False, capture_output=True)
    if read_report(lapwing, str(recording))["sampling"]["samples"] < 0.6 * rate * MINUTE:
        raise RuntimeError(f"the compiler gave too few samples at {rate} Hz")
    start = time.perf_counter()
    subprocess.run([lapwing, "report", recording], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    return sum(file.stat().st_size for file in recording.iterdir()) / 1e6, seconds


def measure_size(lapwing: Path) -> list[bool]:
    """Ten times the rate gives the samples of ten minutes."""
    size, seconds = record_compiler(lapwing, 250)
    long_size, long_seconds = record_compiler(lapwing, 2500)
    return [
        show("A minute of the C compiler", f"{size:.2f} MB", "2 MB", size <= 2),
        show("  its report", f"{seconds:.2f} s", "0.5 s", seconds <= 0.5),
        show("Ten minutes' samples of it", f"{long_size:.2f} MB", "3 MB", long_size <= 3),
        show("  their report", f"{long_seconds:.2f} s", "0.5 s", long_seconds <= 0.5),
    ]


def main(build: Path, spy: str, *parts: str) -> int:
    print(ROW.format("lapwing run --stacks", "measured", "target", "perf", "py-spy", "").rstrip())
    lapwing, native = build / "bin/lapwing", build / "benchmarks/stacks/stacks_workload"
    measures = {
        "slowdown": lambda: measure_slowdown(lapwing, native, spy),
        "launcher": lambda: measure_launcher(lapwing, native),
        "size": lambda: measure_size(lapwing),
    }
    with tempfile.TemporaryDirectory(dir=build) as folder:
        os.chdir(folder)
        results = [is_met for part in parts or measures for is_met in measures[part]()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
    except (RuntimeError, subprocess.CalledProcessError) as error:
        print(f"stacks: {error}", file=sys.stderr)
        sys.exit(2)
