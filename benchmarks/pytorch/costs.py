"""What `lapwing run --torch` adds to an operator and to a training step, and what it stores."""

import os
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from commands import output_of, read_report, run_parts
from stopping import Limit, typical
from table_row import add_row
from turns import ratios_of, time_team

WORKLOADS = Path(__file__).with_name("workloads.py")
WARMUPS, MOST_TEAMS = 2, 10
MOST_GROWTH = 1.5
# Otherwise any small allocation changes how often glibc returns the heap and faults it in again.
STEADY_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(1 << 32), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


class Case(NamedTuple):
    workload: str
    what: str
    scope: str  # Each batch must record `calls` of it.
    calls: int
    rounds: int
    limit: Limit


def run_team(build: Path, case: Case, has_peer: bool) -> list[list[float]]:
    plain = [sys.executable, WORKLOADS, case.workload]
    with tempfile.TemporaryDirectory(dir=build) as recording:
        recorded = [build / "bin/lapwing", "run", "--torch", "-o", recording, "--", *plain]
        commands: list[Any] = [plain, recorded, *[[*plain, "profiled"]] * has_peer]
        times = time_team(commands, WARMUPS, case.rounds)
        counts = {row["name"]: row["count"] for row in read_report(build, recording)["flat"]}
    if counts.get(case.scope) != case.calls * (WARMUPS + case.rounds):
        raise RuntimeError(f"the recording has {counts.get(case.scope)} of {case.scope}")
    return times


def measure(build: Path, case: Case) -> None:
    """A process's layout in memory sways its speed, so each team counts as one round."""
    plain, recorded, profiled = run_team(build, case, has_peer=True)
    ratios, theirs = [typical(ratios_of(recorded, plain))], typical(ratios_of(profiled, plain))
    while len(ratios) < MOST_TEAMS and not case.limit.is_clear(ratios):
        plain, recorded = run_team(build, case, has_peer=False)
        ratios.append(typical(ratios_of(recorded, plain)))
    micros = statistics.median(plain) / case.calls * 1e6
    add_row(
        "torch",
        f"{case.what} of " + (f"{micros:.1f} µs" if micros < 1e3 else f"{micros / 1e3:.0f} ms"),
        f"{typical(ratios) - 1:.1%}",
        f"{case.limit.most - 1:.0%}",
        f"`torch.profiler` {theirs - 1:.1%}, in the first team of {len(ratios)}",
        case.limit.is_met(ratios),
    )


def operator(build: Path) -> None:
    what, limit = "What `--torch` adds to an operator", Limit(most=1.25, noise=0.04)
    measure(build, Case("operator", what, "aten::add", 5000, 24, limit))


def step(build: Path) -> None:
    what, limit = "To a ResNet-18 training step", Limit(most=1.02, noise=0.01)
    measure(build, Case("resnet", what, "Optimizer.step#SGD.step", 1, 8, limit))


def size(build: Path) -> None:
    def recorded_bytes(steps: int) -> int:
        with tempfile.TemporaryDirectory(dir=build) as recording:
            run = [build / "bin/lapwing", "run", "--torch", "-o", recording, "--"]
            output_of(*run, sys.executable, WORKLOADS, "steps", steps)
            if (found := read_report(build, recording)["training"]["steps"]) != steps:
                raise RuntimeError(f"{steps} steps were recorded as {found}")
            return sum(file.stat().st_size for file in Path(recording).iterdir())

    with ThreadPoolExecutor() as pool:
        short, long = pool.map(recorded_bytes, [100, 10_000])
    what, growth = "The recording of 10,000 steps, over that of 100", long / short
    figures = f"{growth:.2f} times", f"{MOST_GROWTH} times", f"{long >> 10} KiB"
    add_row("torch", what, *figures, growth <= MOST_GROWTH)


if __name__ == "__main__":
    os.environ.update(STEADY_HEAP)
    run_parts(operator, step, size)
