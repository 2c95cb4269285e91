"""`lapwing import` of a gigabyte, against Python's json.load of the same file.

Usage: imports.py BUILD_DIR
Exits with 1 if a target is missed, and with 2 if a measurement fails.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import traces

SIZE = 1e9
LEAST_SPEEDUP, MOST_MEMORY, MOST_GROWTH = 5, 0.25, 12
ROUNDS = 3
ROW = "{:<44}{:>10}{:>10}  {}"

# It times the call alone, and leaves without freeing what it read.
LOAD = """import json, os, sys, time
started = time.monotonic()
trace = json.load(open(sys.argv[1]))
print(time.monotonic() - started, flush=True)
os._exit(0)"""


def run_import(lapwing: Path, trace: Path) -> tuple[float, float]:
    """Seconds and peak bytes of the whole command, with its summary."""
    recording = trace.with_suffix("")
    shutil.rmtree(recording, ignore_errors=True)
    started = time.monotonic()
    command = [lapwing, Path("import"), Path("-o"), recording, trace]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"importing {trace.name} failed")
    return time.monotonic() - started, usage.ru_maxrss * 1024.0


def check_count(lapwing: Path, trace: Path, rows: str, wanted: int) -> None:
    command: list[Path | str] = [lapwing, "report", trace.with_suffix(""), "--format", "json"]
    report: Any = json.loads(subprocess.check_output(command))
    if (count := sum(row["count"] for row in report[rows])) != wanted:
        raise RuntimeError(f"{trace.name} has {wanted} {rows}, and its import {count}")


def judge(name: str, figure: str, target: str, is_met: bool) -> bool:
    print(ROW.format(name, figure, target, "ok" if is_met else "MISSED"), flush=True)
    return is_met


def judge_memory(name: str, peak: float, trace: Path) -> bool:
    share = peak / trace.stat().st_size
    name = f"{name} ({peak / 2**20:.0f} MiB)"
    return judge(name, f"{share:.1%}", f"{MOST_MEMORY:.0%}", share < MOST_MEMORY)


def measure_pytorch(lapwing: Path, folder: Path) -> list[bool]:
    large, small = folder / "large.json", folder / "small.json"
    kernels = traces.write_pytorch(large, SIZE)
    traces.write_pytorch(small, SIZE / 10)
    os.sync()
    loads, imports, small_imports = [], [], []
    for _ in range(ROUNDS):
        loads.append(float(subprocess.check_output([sys.executable, "-c", LOAD, large])))
        imports.append(run_import(lapwing, large))
        small_imports.append(run_import(lapwing, small)[0])
    check_count(lapwing, large, "kernels", kernels)
    load, seconds = statistics.median(loads), statistics.median(each[0] for each in imports)
    speedup, growth = load / seconds, seconds / statistics.median(small_imports)
    name = f"Speed: {seconds:.2f} s, and json.load {load:.1f} s"
    return [
        judge(name, f"{speedup:.1f}x", f"{LEAST_SPEEDUP}x", speedup >= LEAST_SPEEDUP),
        judge("Time over a tenth's", f"{growth:.1f}x", f"{MOST_GROWTH}x", growth <= MOST_GROWTH),
        judge_memory("Memory", max(each[1] for each in imports), large),
    ]


def measure_dense(lapwing: Path, folder: Path) -> list[bool]:
    trace = folder / "dense.json"
    calls = traces.write_dense(trace, SIZE)
    _, peak = run_import(lapwing, trace)
    check_count(lapwing, trace, "scopes", calls)
    return [judge_memory("Memory, with the shortest events", peak, trace)]


def main(build: Path) -> int:
    print(ROW.format("Importing a trace of 1 GB", "measured", "target", "").rstrip(), flush=True)
    results = []
    for measure in (measure_pytorch, measure_dense):
        with tempfile.TemporaryDirectory(dir=build) as folder:
            results += measure(build / "bin/lapwing", Path(folder))
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]).resolve()))
    except (RuntimeError, subprocess.CalledProcessError) as error:
        print(f"import: {error}", file=sys.stderr)
        sys.exit(2)
