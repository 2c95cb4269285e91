"""Compares the tokens a second of `lapwing bench` with llama-bench's, on the same library."""

import json
import os
import statistics
from pathlib import Path

from agreement import compare, facts_of, within
from commands import DEPS, bench_report, output_of, run_parts
from table_row import skip_row

CASES = [("llama", "Q8_0"), ("llama", "Q4_0"), ("llama-old", "Q8_0")]
LIMIT = within(0.03, noise=0.02)
RUNS, THREADS = 3, 1
# Prompt tokens, new tokens and depth. llama-bench times each stage in a context of just that size,
# and the size can change which kernels run, so we do the same.
STAGES = {"prompt": (64, 0, 0), "generation": (0, 8, 64)}


def measure(build: Path, library: str, kind: str, stage: str) -> None:
    prefix, model = DEPS / library, DEPS / f"models/SmolLM2-135M-{kind}.gguf"
    what = f"SmolLM2-135M's tokens a second in {kind}: {stage}"
    what += ", with an older llama.cpp" * library.endswith("old")
    if not (prefix / "bin/llama-bench").exists() or not model.exists():
        skip_row("tokens", what, "`make deps ONLY='llama smollm'`")
        return
    prompt, new, depth = STAGES[stage]
    facts = {}

    def ours() -> float:
        flags: list[object] = ["--runtime-lib", prefix, "--threads", THREADS, "--gpu-layers", 0]
        flags += ["--prompt-tokens", prompt, "--new-tokens", new, "--context-depth", depth]
        report = bench_report(build, "--warmup", 1, "--runs", RUNS, *flags, model)
        facts.update(facts_of(report))
        tokens = report["benchmarks"][0]["candidates"][0]["tokens"]
        return float(tokens["prompt_per_second" if prompt else "new_per_second"])

    def theirs() -> float:
        flags = ["-m", model, "-o", "json", "-t", THREADS, "-r", RUNS, "-ngl", 0]
        flags += [
            "-p",
            prompt,
            "-n",
            new,
            "-d",
            depth,
            "-fa",
            int(facts["flash attention"] == "on"),
        ]
        [result] = json.loads(output_of(prefix / "bin/llama-bench", *flags))
        return float(statistics.median(result["samples_ts"]))

    compare("tokens", what, LIMIT, ours, theirs, "`llama-bench`, {:.1f} a second")


def rates(build: Path) -> None:
    os.environ["MKL_NUM_THREADS"] = str(THREADS)  # The older llama-bench does not limit its BLAS.
    for library, kind in CASES:
        for stage in STAGES:
            measure(build, library, kind, stage)


if __name__ == "__main__":
    run_parts(rates)
