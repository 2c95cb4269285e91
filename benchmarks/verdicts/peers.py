"""Runs hyperfine and Google Benchmark, and reads their output as their users would."""

import json
import tempfile
from pathlib import Path
from typing import Any

from commands import output_of
from scipy.stats import mannwhitneyu

ALPHA = 0.05
HYPERFINE_RUNS, GBENCH_REPETITIONS = 40, 10  # About as long as one of Lapwing's trials.


def hyperfine(*flags: object) -> Any:
    with tempfile.NamedTemporaryFile() as file:
        output_of("hyperfine", "-N", "--style", "none", "--export-json", file.name, *flags)
        return json.loads(Path(file.name).read_bytes())["results"]


def gbench(build: Path, steps: int, *flags: str) -> list[list[float]]:
    flags += (f"--benchmark_repetitions={GBENCH_REPETITIONS}", "--benchmark_format=json")
    rows = json.loads(output_of(build / "benchmarks/verdicts/gbench", *flags, steps))["benchmarks"]
    rows = [row for row in rows if row["run_type"] == "iteration"]
    return [[row["real_time"] for row in rows if row["name"][0] == side] for side in "ab"]


def differ_by_u_test(first: list[float], second: list[float]) -> bool:
    """The test and the threshold of Google Benchmark's compare.py."""
    return bool(mannwhitneyu(first, second, alternative="two-sided").pvalue < ALPHA)


def differ_by_summary(first: Any, second: Any) -> bool:
    """Whether the range in hyperfine's "ran X ± Y times faster" leaves out 1."""
    ratio = max(first["mean"], second["mean"]) / min(first["mean"], second["mean"])
    spread = sum((side["stddev"] / side["mean"]) ** 2 for side in (first, second)) ** 0.5
    return bool(ratio - ratio * spread > 1)


def count_alarms(build: Path, command: str, steps: int, trials: int) -> str:
    readings = []
    for _ in range(trials):
        first, second = hyperfine("--warmup", 2, "--runs", HYPERFINE_RUNS, command, command)
        readings.append(
            [
                differ_by_u_test(first["times"], second["times"]),
                differ_by_summary(first, second),
                differ_by_u_test(*gbench(build, steps)),
                differ_by_u_test(
                    *gbench(build, steps, "--benchmark_enable_random_interleaving=true")
                ),
            ]
        )
    tested, summed, in_order, shuffled = map(sum, zip(*readings, strict=True))
    return (
        f"Of {trials} trials, hyperfine {tested} by a U test and {summed} by its summary;"
        f" Google Benchmark {in_order}, or {shuffled} with random interleaving"
    )
