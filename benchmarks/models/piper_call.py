"""Compares `lapwing bench` on generated inputs with a call of a Piper voice from Python.

Usage: piper_call.py BUILD_DIR [PAIRS]
Exits with 1 if they differ by more than 10%, and with 2 if a program fails.
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from turns import output_of, skip, take_turns, use_one_core

HERE = Path(__file__).resolve().parent
DEPS = HERE.parents[1] / ".deps"
VOICE = DEPS / "models" / "piper.onnx"
WHEEL = DEPS / "onnxruntime-wheel"
TOLERANCE = 0.1
PHONEMES = 100
PAIRS = 8
WARMUP = 2
RUNS = 12
ROW = "{:<22}{:>10}{:>15}{:>9}{:>8}{:>12}  {}"


def our_median_ns(build: Path, library: Path) -> float:
    flags = ["--runtime-lib", library, "--threads", 1, "--warmup", WARMUP, "--runs", RUNS]
    flags += ["--dim", f"phonemes={PHONEMES}", "--format", "json"]
    with tempfile.TemporaryDirectory() as folder:
        report = output_of(build / "bin" / "lapwing", "bench", "-o", folder, *flags, VOICE)
    phases = json.loads(report)["phases"]
    return next(float(phase["p50_ns"]) for phase in phases if phase["name"] == "execute")


def python_median_ns() -> float:
    times = output_of(sys.executable, "-B", HERE / "speak.py", VOICE, PHONEMES, WARMUP, RUNS)
    return statistics.median(int(line) for line in times.split())


def compare(build: Path, library: Path, pairs: int) -> bool:
    """Prints the table, and says whether the target was met."""
    ours, theirs = take_turns(pairs, lambda: our_median_ns(build, library), python_median_ns)

    # The lower quartile of each side is a process that the machine's other tenants left alone.
    their_ns, our_ns = (statistics.quantiles(m, n=4, method="inclusive")[0] for m in (theirs, ours))
    ratio = our_ns / their_ns
    met = abs(ratio - 1) <= TOLERANCE
    paired = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
    row = [f"Piper, {PHONEMES} phonemes", *(f"{ns / 1e6:.1f} ms" for ns in (their_ns, our_ns))]
    row += [f"{paired:.3f}", f"{ratio:.3f}", f"{1 - TOLERANCE} to {1 + TOLERANCE}"]
    print(ROW.format("model", "Python", "lapwing bench", "paired", "ratio", "target", "").rstrip())
    print(ROW.format(*row, "ok" if met else "MISS"))
    return met


def main(arguments: list[str]) -> int:
    pairs = arguments[1] if len(arguments) == 2 else str(PAIRS)
    if len(arguments) not in (1, 2) or not pairs.isdecimal() or int(pairs) < 2:
        print("usage: piper_call.py BUILD_DIR [PAIRS, at least 2]", file=sys.stderr)
        return 2
    library = next(WHEEL.glob("onnxruntime/capi/libonnxruntime.so*"), None)
    if not library or not VOICE.with_suffix(".onnx.json").exists():
        return skip("the Piper voice and ONNX Runtime's wheel (make deps)")
    os.environ["PYTHONPATH"] = str(WHEEL)
    use_one_core()
    return 0 if compare(Path(arguments[0]).resolve(), library, int(pairs)) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
