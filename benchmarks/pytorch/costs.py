"""What `lapwing run --torch` adds to an operator and to a training step, and what it stores.

Usage: costs.py BUILD_DIR PYTHON_WITH_TORCH
Exits with 1 if a target is missed, and with 2 if a measurement fails.
"""

import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

WORKLOADS = Path(__file__).with_name("workloads.py")
ROW = "{:<44}{:>10}{:>10}{:>16}  {}"
WARMUPS = 3
MOST_GROWTH = 1.5
# Otherwise any small allocation changes how often glibc returns the heap and faults it in again.
STEADY_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(1 << 32), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


class Case(NamedTuple):
    workload: str
    title: str
    scope: str  # Each batch must record `calls` of it.
    calls: int
    teams: int
    rounds: int
    most_added: float


CASES = [
    Case("operator", "torch.add", "aten::add", 5000, 7, 100, 0.25),
    Case("resnet", "A ResNet-18 training step", "Optimizer.step#SGD.step", 1, 7, 20, 0.02),
]


def time_batch(child: "subprocess.Popen[str]") -> float:
    assert child.stdin and child.stdout
    print(file=child.stdin, flush=True)
    if not (line := child.stdout.readline()):
        raise RuntimeError(f"this failed: {child.args!r}")
    return float(line)


def take_turns(commands: list[list[Any]], rounds: int) -> list[list[float]]:
    """The seconds of each round, for processes that run one batch at a time in random order."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with contextlib.ExitStack() as stack:
        team = [stack.enter_context(subprocess.Popen(c, text=True, **pipes)) for c in commands]
        times = []
        for _ in range(WARMUPS + rounds):
            taken = {child: time_batch(child) for child in random.sample(team, len(team))}
            times.append([taken[child] for child in team])
    return times[WARMUPS:]


def read_report(lapwing: Path, recording: Path) -> Any:
    return json.loads(subprocess.check_output([lapwing, "report", recording, "--format", "json"]))


def measure_time(case: Case, lapwing: Path, python: str, folder: Path) -> bool:
    """A process's layout in memory sways its speed, so several teams of them are started."""
    plain = ["taskset", "-c", str(max(os.sched_getaffinity(0))), python, WORKLOADS, case.workload]
    rounds = []
    for team in range(case.teams):
        recording = folder / f"{case.workload}-{team}"
        recorded = [lapwing, "run", "--torch", "-o", recording, "--", *plain]
        rounds += take_turns([plain, recorded, [*plain, "profiled"]], case.rounds)
        counts = {row["name"]: row["count"] for row in read_report(lapwing, recording)["flat"]}
        if counts.get(case.scope) != case.calls * (WARMUPS + case.rounds):
            raise RuntimeError(f"the recording has {counts.get(case.scope)} of {case.scope}")
    ours, theirs = (statistics.median(row[side] / row[0] for row in rounds) - 1 for side in (1, 2))
    micros = statistics.median(row[0] for row in rounds) / case.calls * 1e6
    title = f"{case.title}, " + (f"{micros:.2f} µs" if micros < 1e3 else f"{micros / 1e3:.0f} ms")
    is_met = ours <= case.most_added
    figures = f"{ours:+.1%}", f"{case.most_added:.0%}", f"{theirs:+.1%}"
    print(ROW.format(title, *figures, "ok" if is_met else "MISSED"), flush=True)
    return is_met


def recorded_bytes(steps: int, lapwing: Path, python: str, folder: Path) -> int:
    recording = folder / f"steps-{steps}"
    command: list[Any] = [lapwing, "run", "--torch", "-o", recording, "--", python, WORKLOADS]
    subprocess.run([*command, "steps", str(steps)], check=True, capture_output=True)
    if (found := read_report(lapwing, recording)["training"]["steps"]) != steps:
        raise RuntimeError(f"{steps} steps were recorded as {found}")
    return sum(file.stat().st_size for file in recording.iterdir())


def measure_size(lapwing: Path, python: str, folder: Path) -> bool:
    short, long = (recorded_bytes(steps, lapwing, python, folder) for steps in (100, 10_000))
    title = f"10,000 steps in {long >> 10} KiB, 100 in {short >> 10}"
    is_met = long / short <= MOST_GROWTH
    figures = f"{long / short:.2f}x", f"{MOST_GROWTH}x", ""
    print(ROW.format(title, *figures, "ok" if is_met else "MISSED"), flush=True)
    return is_met


def main(build: Path, python: str) -> int:
    print(ROW.format("lapwing run --torch", "measured", "target", "torch.profiler", "").rstrip())
    lapwing = build / "bin/lapwing"
    os.environ.update(STEADY_HEAP)
    with tempfile.TemporaryDirectory(dir=build) as folder:
        results = [measure_time(case, lapwing, python, Path(folder)) for case in CASES]
        results.append(measure_size(lapwing, python, Path(folder)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2]))
    except (RuntimeError, subprocess.CalledProcessError) as error:
        print(f"torch: {error}", file=sys.stderr)
        sys.exit(2)
