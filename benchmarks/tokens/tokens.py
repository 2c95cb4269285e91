"""Compares the tokens a second of `lapwing bench` with llama-bench's, on the same library.

Usage: tokens.py BUILD_DIR [PAIRS]
Exits with 1 if they differ by more than 3%, and with 2 if a program fails.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

DEPS = Path(__file__).resolve().parents[2] / ".deps"
CASES = [("llama", "Q8_0"), ("llama-old", "Q4_0")]
STAGES = ("prompt", "generation")
TOLERANCE = 0.03
PAIRS, RUNS, THREADS = 8, 3, 1
PROMPT_TOKENS, NEW_TOKENS = 64, 16
ROW = "{:<11}{:<7}{:<12}{:>12}{:>15}{:>9}{:>8}{:>14}  {}"


def output_of(*words: object) -> str:
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"{command[0]} failed:\n{result.stderr}", end="", file=sys.stderr)
        sys.exit(2)
    return result.stdout


def bench(build: Path, prefix: Path, model: Path, runs: int) -> Any:
    """Gives the JSON report of one `lapwing bench`."""
    lapwing = build / "bin" / "lapwing"
    flags: list[object] = ["--runtime-lib", prefix, "--threads", THREADS, "--gpu-layers", 0]
    flags += ["--prompt-tokens", PROMPT_TOKENS, "--new-tokens", NEW_TOKENS]
    with tempfile.TemporaryDirectory() as folder:
        output_of(lapwing, "bench", "-o", folder, "--warmup", 1, "--runs", runs, *flags, model)
        return json.loads(output_of(lapwing, "report", folder, "--format", "json"))


def our_rates(build: Path, prefix: Path, model: Path) -> list[float]:
    tokens = bench(build, prefix, model, RUNS)["benchmarks"][0]["candidates"][0]["tokens"]
    return [tokens["prompt_per_second"], tokens["new_per_second"]]


def their_rates(prefix: Path, model: Path, flash_attention: bool) -> list[float]:
    """Our generation follows our prompt, so theirs starts at that depth."""
    command = [prefix / "bin/llama-bench", "-m", model, "-o", "json", "-t", THREADS, "-r", RUNS]
    command += ["-ngl", 0, "-fa", int(flash_attention)]
    stages = [("-p", PROMPT_TOKENS, "-n", 0), ("-p", 0, "-n", NEW_TOKENS, "-d", PROMPT_TOKENS)]
    results = [json.loads(output_of(*command, *stage))[0] for stage in stages]
    return [statistics.median(result["samples_ts"]) for result in results]


def compare(build: Path, prefix: Path, model: Path, pairs: int) -> bool:
    """Prints a row for each stage, and says whether both met the target."""
    # This also brings the model and the library into the page cache.
    facts = {fact["key"]: fact["value"] for fact in bench(build, prefix, model, runs=1)["facts"]}
    ours, theirs = [], []
    for pair in range(pairs):
        # Each goes first in turn, so that a drift in the machine's speed favours neither.
        if pair % 2:
            ours.append(our_rates(build, prefix, model))
        theirs.append(their_rates(prefix, model, facts["flash attention"] == "on"))
        if not pair % 2:
            ours.append(our_rates(build, prefix, model))

    all_met = True
    for n, stage in enumerate(STAGES):
        # Other tenants only ever slow a process down. The upper quartile is one they left alone.
        their_rate, our_rate = (
            statistics.quantiles([rates[n] for rates in side], n=4, method="inclusive")[2]
            for side in (theirs, ours)
        )
        ratio = our_rate / their_rate
        met = abs(ratio - 1) <= TOLERANCE
        all_met &= met
        paired = statistics.median(a[n] / b[n] for a, b in zip(ours, theirs, strict=True))
        row = [prefix.name, facts["precision"].split(",")[0], stage]
        row += [f"{their_rate:.1f}/s", f"{our_rate:.1f}/s", f"{paired:.3f}", f"{ratio:.3f}"]
        row += [f"{1 - TOLERANCE} to {1 + TOLERANCE}", "ok" if met else "MISS"]
        print(ROW.format(*row), flush=True)
    return all_met


def main(arguments: list[str]) -> int:
    pairs = arguments[1] if len(arguments) == 2 else str(PAIRS)
    if len(arguments) not in (1, 2) or not pairs.isdecimal() or int(pairs) < 2:
        print("usage: tokens.py BUILD_DIR [PAIRS, at least 2]", file=sys.stderr)
        return 2
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # Both sides get the same core.
    os.environ["MKL_NUM_THREADS"] = str(THREADS)  # The older llama-bench does not limit its BLAS.
    heading = ["build", "model", "stage", "llama-bench", "lapwing bench", "paired", "ratio"]
    print(ROW.format(*heading, "target", "").rstrip(), flush=True)
    status = 0
    for name, kind in CASES:
        prefix, model = DEPS / name, DEPS / f"models/SmolLM2-135M-{kind}.gguf"
        if missing := [path for path in (prefix / "bin/llama-bench", model) if not path.exists()]:
            in_ci = bool(os.environ.get("CI"))
            word = "missing in CI" if in_ci else "skipped"
            print(f"{word}: {missing[0]} is not there (make deps)", file=sys.stderr)
            status = max(status, 2 if in_ci else 0)
        elif not compare(Path(arguments[0]).resolve(), prefix, model, int(pairs)):
            status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
