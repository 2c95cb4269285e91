"""Compares the median of `lapwing bench` with a bare loop around the same runtime.

Usage: run.py BUILD_DIR [MODEL | RUNTIME]...
Exits with 1 if they differ by more than 3%, and with 2 if a program fails.
"""

import itertools
import json
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turns import output_of, skip, take_turns, use_one_core

MODELS = Path(__file__).resolve().parents[2] / ".deps" / "models"
TOLERANCE = 0.03
WARMUP = 2
THREADS = 1
SEQUENCE_LENGTH = 128
RUNTIMES = ["onnxruntime", "openvino"]
ROW = "{:<13}{:<18}{:>12}{:>15}{:>9}{:>8}{:>16}  {}"


@dataclass(frozen=True)
class Case:
    name: str
    pairs: int
    runs: int
    flags: tuple[str, ...] = ()

    @property
    def model(self) -> Path:
        return MODELS / f"{self.name}.onnx"


CASES = [
    Case("resnet50", pairs=20, runs=5),
    Case(
        "all-MiniLM-L6-v2", pairs=24, runs=9, flags=("--dim", f"sequence_length={SEQUENCE_LENGTH}")
    ),
]


def bench(build: Path, runtime: str, case: Case, runs: int) -> Any:
    """Gives the JSON report of one `lapwing bench`."""
    lapwing = build / "bin" / "lapwing"
    flags = ["--runtime", runtime, "--threads", THREADS, "--warmup", WARMUP, "--runs", runs]
    with tempfile.TemporaryDirectory() as folder:
        output_of(lapwing, "bench", "-o", folder, *flags, *case.flags, case.model)
        return json.loads(output_of(lapwing, "report", folder, "--format", "json"))


def our_median_ns(build: Path, runtime: str, case: Case) -> float:
    phases = bench(build, runtime, case, case.runs)["phases"]
    return next(float(phase["p50_ns"]) for phase in phases if phase["name"] == "execute")


def bare_median_ns(bare_loop: Path, library: str, case: Case) -> float:
    times = output_of(bare_loop, library, case.model, THREADS, WARMUP, case.runs, SEQUENCE_LENGTH)
    return statistics.median(int(line) for line in times.split())


def compare(build: Path, runtime: str, bare_loop: Path, case: Case) -> bool:
    """Prints the case's row, and says whether it met the target."""
    # This also brings the model and the runtime into the page cache.
    facts = {fact["key"]: fact["value"] for fact in bench(build, runtime, case, runs=1)["facts"]}
    ours, bare = take_turns(
        case.pairs,
        lambda: our_median_ns(build, runtime, case),
        lambda: bare_median_ns(bare_loop, facts["library"], case),
    )

    # Other tenants of a machine only ever slow a process down, and for seconds at a time. The
    # lower quartile of each side is a process that they left alone.
    bare_ns, our_ns = (statistics.quantiles(medians, n=4)[0] for medians in (bare, ours))
    ratio = our_ns / bare_ns
    met = abs(ratio - 1) <= TOLERANCE
    times = [f"{ns / 1e6:.2f} ms" for ns in (bare_ns, our_ns)]
    paired = statistics.median(a / b for a, b in zip(ours, bare, strict=True))
    target = f"{1 - TOLERANCE} to {1 + TOLERANCE}"
    verdict = "ok" if met else "MISS"
    print(
        ROW.format(runtime, case.name, *times, f"{paired:.3f}", f"{ratio:.3f}", target, verdict),
        flush=True,
    )
    return met


def main(arguments: list[str]) -> int:
    known = [*(case.name for case in CASES), *RUNTIMES]
    if not arguments or not set(arguments[1:]) <= set(known):
        print(f"usage: run.py BUILD_DIR [{' | '.join(known)}]...", file=sys.stderr)
        return 2
    build = Path(arguments[0]).resolve()
    cases = [case for case in CASES if case.name in arguments[1:]] or CASES
    runtimes = [name for name in RUNTIMES if name in arguments[1:]] or RUNTIMES

    use_one_core()
    heading = ["runtime", "model", "bare loop", "lapwing bench", "paired", "ratio", "target", ""]
    print(ROW.format(*heading).rstrip(), flush=True)
    status = 0
    for runtime, case in itertools.product(runtimes, cases):
        bare_loop = build / "benchmarks" / "models" / f"bare_{runtime}"
        if not bare_loop.exists():
            status = max(status, skip(f"{case.name} needs a build with {runtime} (make deps)"))
        elif not case.model.exists():
            status = max(status, skip(f"{case.model} is not there (make deps)"))
        elif not compare(build, runtime, bare_loop, case):
            status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
