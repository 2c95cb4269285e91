"""`lapwing import` of a gigabyte, against Python's json.load of the same file."""

import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import traces
from commands import output_of, read_report, run_parts
from stopping import Limit, typical
from table_row import add_row

SIZE = 1e9
DENSE_SIZE = SIZE / 5  # Fixed costs make a smaller trace's share of memory larger.
SPEEDUP, GROWTH = Limit(least=5, noise=0.05), Limit(most=12, noise=0.06)
MOST_ROUNDS, MOST_MEMORY = 4, 0.25

# It times the call alone, and leaves without freeing what it read.
LOAD = """import json, os, sys, time
started = time.monotonic()
trace = json.load(open(sys.argv[1]))
print(time.monotonic() - started, flush=True)
os._exit(0)"""


def trace_of(build: Path, write: Callable[[Path, float], int], size: float) -> tuple[Path, int]:
    """The trace and what `write` counted in it. It is kept until traces.py changes."""
    folder = build / "benchmarks/traces" / f"{write.__name__}-{size:.0f}"
    trace = folder / "trace.json"
    count = folder / hashlib.sha256(Path(traces.__file__).read_bytes()).hexdigest()
    if not count.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        count.write_text(str(write(trace, size)))
    with trace.open("rb") as file:
        os.fsync(file)
        while file.read(1 << 20):  # Into the page cache.
            pass
    return trace, int(count.read_text())


def run_import(build: Path, trace: Path, rows: str = "", wanted: int = 0) -> tuple[float, float]:
    """Seconds and peak bytes of the whole command, with its summary. It checks the rows' count."""
    with tempfile.TemporaryDirectory(dir=build) as folder:
        started = time.monotonic()
        command = [str(build / "bin/lapwing"), "import", "-o", folder, str(trace)]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - started
        if status:
            raise RuntimeError(f"importing {trace} failed")
        if (
            rows
            and (count := sum(row["count"] for row in read_report(build, folder)[rows])) != wanted
        ):
            raise RuntimeError(f"{trace} has {wanted} {rows}, and its import {count}")
    return seconds, usage.ru_maxrss * 1024.0


def add_memory_row(what: str, peak: float, trace: Path) -> None:
    share, beside = peak / trace.stat().st_size, f"{peak / 2**20:.0f} MiB"
    add_row("import", what, f"{share:.1%}", f"{MOST_MEMORY:.0%}", beside, share < MOST_MEMORY)


def pytorch(build: Path) -> None:
    large, kernels = trace_of(build, traces.write_pytorch, SIZE)
    small, _ = trace_of(build, traces.write_pytorch, SIZE / 10)
    loads, imports = [], []
    speedups: list[float] = []
    growths: list[float] = []

    def time_import() -> float:
        before = run_import(build, small)[0]
        imports.append(run_import(build, large, "kernels", kernels))
        growths.append(imports[-1][0] / statistics.fmean([before, run_import(build, small)[0]]))
        return imports[-1][0]

    # Each of the long loads lies between two imports.
    last = time_import()
    while len(speedups) < MOST_ROUNDS and not SPEEDUP.is_clear(speedups):
        loads.append(float(output_of(sys.executable, "-c", LOAD, large)))
        before, last = last, time_import()
        speedups.append(loads[-1] / statistics.fmean([before, last]))
    while len(growths) < 2 * MOST_ROUNDS and not GROWTH.is_clear(growths):
        time_import()
    seconds, peaks = zip(*imports, strict=True)
    add_row(
        "import",
        "How much faster a 1 GB trace imports than Python reads it",
        f"{typical(speedups):.1f} times",
        f"At least {SPEEDUP.least} times",
        f"{statistics.median(seconds):.1f} s; `json.load` {statistics.median(loads):.1f} s",
        SPEEDUP.is_met(speedups),
    )
    what, growth = "Time for ten times the events", f"{typical(growths):.1f} times"
    add_row("import", what, growth, f"{GROWTH.most} times", "", GROWTH.is_met(growths))
    add_memory_row("Peak RSS over the trace's size", max(peaks), large)


def dense(build: Path) -> None:
    trace, calls = trace_of(build, traces.write_dense, DENSE_SIZE)
    _, peak = run_import(build, trace, "scopes", calls)
    add_memory_row("The same, for 200 MB of the shortest events", peak, trace)


if __name__ == "__main__":
    run_parts(pytorch, dense)
