"""Compares the tokens a second of `lapwing bench` with llama-bench's, on the same library.

Usage: tokens.py BUILD_DIR [PAIRS]
Exits with 1 if they differ by more than 3%, and with 2 if a program fails.
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from turns import output_of, skip, take_turns, use_one_core

DEPS = Path(__file__).resolve().parents[2] / ".deps"
CASES = [("llama", "Q8_0"), ("llama", "Q4_0"), ("llama-old", "Q8_0")]
TOLERANCE = 0.03
PAIRS, RUNS, THREADS = 8, 3, 1
# Prompt tokens, new tokens and depth. llama-bench times each stage in a context of just that size,
# and the size can change which kernels run, so we do the same.
STAGES = {"prompt": (64, 0, 0), "generation": (0, 16, 64)}
ROW = "{:<11}{:<7}{:<12}{:>12}{:>15}{:>9}{:>8}{:>14}  {}"


def bench(build: Path, prefix: Path, model: Path, stage: str) -> Any:
    """Gives the JSON report of one `lapwing bench`."""
    lapwing = build / "bin" / "lapwing"
    prompt, new, depth = STAGES[stage]
    flags: list[object] = ["--runtime-lib", prefix, "--threads", THREADS, "--gpu-layers", 0]
    flags += ["--prompt-tokens", prompt, "--new-tokens", new, "--context-depth", depth]
    with tempfile.TemporaryDirectory() as folder:
        output_of(lapwing, "bench", "-o", folder, "--warmup", 1, "--runs", RUNS, *flags, model)
        return json.loads(output_of(lapwing, "report", folder, "--format", "json"))


def our_rate(build: Path, prefix: Path, model: Path, stage: str) -> float:
    tokens = bench(build, prefix, model, stage)["benchmarks"][0]["candidates"][0]["tokens"]
    return float(tokens["prompt_per_second" if stage == "prompt" else "new_per_second"])


def their_rate(prefix: Path, model: Path, stage: str, flash_attention: bool) -> float:
    prompt, new, depth = STAGES[stage]
    flags = ["-m", model, "-o", "json", "-t", THREADS, "-r", RUNS, "-ngl", 0]
    flags += ["-p", prompt, "-n", new, "-d", depth, "-fa", int(flash_attention)]
    [result] = json.loads(output_of(prefix / "bin/llama-bench", *flags))
    return float(statistics.median(result["samples_ts"]))


def compare(build: Path, prefix: Path, model: Path, stage: str, pairs: int) -> bool:
    """Prints the stage's row, and says whether it met the target."""
    # This also brings the model and the library into the page cache.
    facts = {fact["key"]: fact["value"] for fact in bench(build, prefix, model, stage)["facts"]}
    ours, theirs = take_turns(
        pairs,
        lambda: our_rate(build, prefix, model, stage),
        lambda: their_rate(prefix, model, stage, facts["flash attention"] == "on"),
    )

    # Other tenants only ever slow a process down. The upper quartile is one that they left alone.
    rates = [statistics.quantiles(side, n=4, method="inclusive")[2] for side in (theirs, ours)]
    ratio = rates[1] / rates[0]
    met = abs(ratio - 1) <= TOLERANCE
    paired = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
    row = [prefix.name, facts["precision"].split(",")[0], stage]
    row += [*(f"{rate:.1f}/s" for rate in rates), f"{paired:.3f}", f"{ratio:.3f}"]
    row += [f"{1 - TOLERANCE} to {1 + TOLERANCE}", "ok" if met else "MISS"]
    print(ROW.format(*row), flush=True)
    return met


def main(arguments: list[str]) -> int:
    pairs = arguments[1] if len(arguments) == 2 else str(PAIRS)
    if len(arguments) not in (1, 2) or not pairs.isdecimal() or int(pairs) < 2:
        print("usage: tokens.py BUILD_DIR [PAIRS, at least 2]", file=sys.stderr)
        return 2
    use_one_core()
    os.environ["MKL_NUM_THREADS"] = str(THREADS)  # The older llama-bench does not limit its BLAS.
    heading = ["build", "model", "stage", "llama-bench", "lapwing bench", "paired", "ratio"]
    print(ROW.format(*heading, "target", "").rstrip(), flush=True)
    status = 0
    for name, kind in CASES:
        prefix, model = DEPS / name, DEPS / f"models/SmolLM2-135M-{kind}.gguf"
        if missing := [path for path in (prefix / "bin/llama-bench", model) if not path.exists()]:
            status = max(status, skip(f"{missing[0]} is not there (make deps)"))
            continue
        for stage in STAGES:
            if not compare(Path(arguments[0]).resolve(), prefix, model, stage, int(pairs)):
                status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
