"""What `lapwing run --stacks` costs the program and the machine, and what it stores."""

import resource
import shutil
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from commands import DEPS, output_of, read_report, run_parts, timed
from stopping import Limit, typical
from table_row import add_row
from turns import ratios_of, time_team

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
NATIVE = "benchmarks/stacks/stacks_workload"
MINUTE = 60

PERF = ["perf", "record", "--call-graph", "dwarf", "-e", "task-clock", "-N", "--no-bpf-event"]
MOST_SLOWDOWN = {250: 1.01, 1000: 1.03}
ROUNDS, WARMUPS, MOST_TEAMS, PERF_TEAMS = 6, 1, 100, 4
FEWEST_TEAMS = 6  # Fewer may settle the target, but give no figure worth showing.


class Load(NamedTuple):
    what: str
    busy: int
    idle: int
    start_seconds: int  # Until Lapwing's work is steady.
    steady_seconds: int
    most_times_watcher: float


LOADS = [
    Load("one busy thread", 1, 0, 1, 5, 2.5),
    Load("two busy threads", 2, 0, 1, 5, 7),
    Load("200 idle threads", 0, 200, 3, 20, 1.3),
]
LAUNCHER_NOISE, MOST_RUNS = 0.08, 4

# A minute at the fast rate stands in for ten at the usual one. It is over ten times as high, since
# sampling that fast takes a good part of the compiler's time.
USUAL_RATE, FAST_RATE = 250, 3000
MOST_MB = {USUAL_RATE: 2, FAST_RATE: 3}
REPORT = Limit(most=5, noise=0.3)


def team_slowdown(program: list[Any], tool: list[Any]) -> float:
    """A process's layout in memory sways its speed, so a team counts as one round."""
    plain, profiled = time_team([program, [*tool, "--", *program]], WARMUPS, ROUNDS)
    return typical(ratios_of(profiled, plain))


def peer_slowdown(program: list[Any], tool: list[Any], teams: int) -> str:
    """A peer may be missing, or not be allowed to run."""
    if not shutil.which(tool[0]):
        return "absent"
    try:
        return f"{typical([team_slowdown(program, tool) for _ in range(teams)]) - 1:.1%}"
    except RuntimeError:
        return "failed"


def measure_slowdown(build: Path, language: str, rate: int, folder: Path) -> None:
    program: list[Any] = (
        [build / NATIVE] if language == "C" else [sys.executable, HERE / "workload.py"]
    )
    limit = Limit(most=MOST_SLOWDOWN[rate], noise=0.005 if language == "C" else 0.012)
    run = [build / "bin/lapwing", "run", f"--stacks={rate}", "-o"]
    ratios: list[float] = []
    samples = cpu_seconds = 0
    while len(ratios) < FEWEST_TEAMS or (len(ratios) < MOST_TEAMS and not limit.is_clear(ratios)):
        recording = folder / str(len(ratios))
        ratios.append(team_slowdown(program, [*run, recording]))
        sampling = read_report(build, recording)["sampling"]
        samples += sampling["samples"]
        cpu_seconds += sampling["cpu_ns"] / 1e9
    if samples < 0.9 * rate * cpu_seconds:
        raise RuntimeError(f"{rate} Hz gave too few samples: is perf_event_open denied?")
    perf = [*PERF, f"-F{rate}", "-o", folder / "perf"]
    beside = f"{len(ratios)} teams; `perf` {peer_slowdown(program, perf, PERF_TEAMS)}"
    if language == "Python":
        spy = [DEPS / "py-spy/bin/py-spy", "record", "--native", f"-r{rate}", "-o", folder / "svg"]
        beside += f"; `py-spy --native` {peer_slowdown(program, spy, 1)}"
    what = f"What `--stacks` adds to a {language} program, at {rate:,} Hz"
    figures = f"{typical(ratios) - 1:.1%}", f"{limit.most - 1:.0%}"
    add_row("stacks", what, *figures, beside, limit.is_met(ratios))


def slowdown(build: Path) -> None:
    for language in "C", "Python":
        for rate in MOST_SLOWDOWN:
            with tempfile.TemporaryDirectory(dir=build) as folder:
                measure_slowdown(build, language, rate, Path(folder))


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def own_cpu_seconds(build: Path, load: Load, seconds: int) -> float:
    """All of Lapwing's CPU time outside the program: the unwinder's and the summary's too."""
    with tempfile.TemporaryDirectory(dir=build) as recording:
        before = children_cpu_seconds()
        run = [build / "bin/lapwing", "run", "--stacks", "-o", recording, "--"]
        output_of(*run, build / NATIVE, load.busy, load.idle, seconds)
        used = children_cpu_seconds() - before
        usage = read_report(build, recording)["usage"]
    return used - float(usage["user_ns"] + usage["system_ns"]) / 1e9


def shares_of_a_core(build: Path, load: Load) -> tuple[float, float]:
    """Lapwing's in a minute's run, from its fixed cost and its rate, and the bare watcher's."""
    start, steady = load.start_seconds, load.steady_seconds
    short = own_cpu_seconds(build, load, start)
    watch = [str(build / NATIVE), str(steady)]
    with subprocess.Popen(watch, stdout=subprocess.PIPE) as watcher:
        long = own_cpu_seconds(build, load, start + steady)
        floor = float(watcher.communicate()[0])
    return (short + (long - short) / steady * (MINUTE - start)) / MINUTE, floor


def launcher(build: Path) -> None:
    for load in LOADS:
        limit, runs = Limit(most=load.most_times_watcher, noise=LAUNCHER_NOISE), []
        for _ in range(MOST_RUNS):
            runs.append(shares_of_a_core(build, load))
            shares, floors = zip(*runs, strict=True)
            if limit.is_clear(ratios := ratios_of(shares, floors)):
                break
        what = f"Lapwing's own CPU time with {load.what}, over a bare watcher's"
        beside = (
            f"{typical(shares):.2%} of a core in a minute, projected from runs of"
            f" {load.start_seconds} and {load.start_seconds + load.steady_seconds} s;"
            f" the watcher {typical(floors):.2%}"
        )
        figures = f"{typical(ratios):.1f} times", f"{limit.most:g} times"
        add_row("stacks", what, *figures, beside, limit.is_met(ratios))


def record_compiler(build: Path, recording: Path, rate: int) -> int:
    """Gives the number of samples."""
    flags = f"-O2 -g -D_GNU_SOURCE -I'{ROOT}/include' -I'{ROOT}/src'"
    each = f"for file in '{ROOT}'/src/*/*/*.c; do cc {flags} -S -o /dev/null \"$file\"; done"
    program = ["timeout", MINUTE, "sh", "-c", f"while true; do {each}; done"]
    run = [build / "bin/lapwing", "run", f"--stacks={rate}", "-o", recording, "--"]
    output_of(*run, *program, statuses=(124,))
    samples = int(read_report(build, recording)["sampling"]["samples"])
    if samples < 0.5 * rate * MINUTE:
        raise RuntimeError(f"the compiler gave only {samples} samples at {rate} Hz")
    return samples


def judge_recording(build: Path, recording: Path, what: str, beside: str, most_mb: int) -> None:
    content = b"".join(file.read_bytes() for file in recording.iterdir())
    figures = f"{len(content) / 1e6:.1f} MB", f"{most_mb} MB", beside
    add_row("stacks", what, *figures, len(content) <= most_mb * 1e6)
    report = build / "bin/lapwing", "report", recording
    rounds = [(timed(output_of, *report)[1], timed(zlib.compress, content)[1]) for _ in range(5)]
    seconds, floors = zip(*rounds, strict=True)
    ratios = ratios_of(seconds, floors)
    add_row(
        "stacks",
        "Its report, over compressing it with zlib",
        f"{typical(ratios):.1f} times",
        f"{REPORT.most} times",
        f"{typical(seconds):.3f} s and {typical(floors):.3f} s",
        REPORT.is_met(ratios),
    )


def size(build: Path) -> None:
    with tempfile.TemporaryDirectory(dir=build) as folder:
        paths = {rate: Path(folder, str(rate)) for rate in MOST_MB}
        with ThreadPoolExecutor() as pool:
            usual, fast = pool.map(lambda rate: record_compiler(build, paths[rate], rate), paths)
        what, beside = "A minute of the C compiler", f"{usual:,} samples"
        judge_recording(build, paths[USUAL_RATE], what, beside, MOST_MB[USUAL_RATE])
        what = f"A minute of it at {FAST_RATE:,} Hz"
        beside = f"{fast:,} samples, as many as in {fast / usual:.1f} minutes at {USUAL_RATE} Hz"
        judge_recording(build, paths[FAST_RATE], what, beside, MOST_MB[FAST_RATE])


if __name__ == "__main__":
    run_parts(slowdown, launcher, size)
