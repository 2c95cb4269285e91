"""Counts wrong and missed verdicts on real processes under a varying load, and times `true`.

Usage: verdicts.py BUILD_DIR [true] [alarms] [power]
Exits with 1 if a target is missed, and with 2 if a program fails.
"""

import json
import shlex
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from load import varying_load
from scipy.stats import mannwhitneyu
from trials import outcome, output_of, run_parts, show_progress, steps_for, timed

WORK_SECONDS = 0.009
ALPHA = 0.05

SAME_TRIALS, MOST_ALARMS = 100, 0.05
PEERS_EVERY = 2  # They have no target, and take three times as long.
SAME_BUDGET, PEER_RUNS, GBENCH_REPETITIONS = "0.8s", 40, 10  # About as long for each tool.

MORE_WORK, MORE_TRIALS, FEWEST_FOUND, MOST_SECONDS = 1.03, 20, 0.8, 10

TRUE_PAIRS, TRUE_RUNS = 15, 500


class Tools:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.programs = build / "benchmarks" / "verdicts"
        self.steps = steps_for(self.programs, WORK_SECONDS)

    def work(self, scale: float = 1) -> str:
        return shlex.join([str(self.programs / "work"), str(round(self.steps * scale))])

    def lapwing(self, *flags: object) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return output_of(self.build / "bin" / "lapwing", "bench", "-o", folder, *flags)

    def comparison(self, first: str, second: str, *flags: object) -> Any:
        report = self.lapwing("--format", "json", "-c", first, "-c", second, *flags)
        return json.loads(report)["comparison"]

    def hyperfine(self, *flags: object) -> Any:
        with tempfile.NamedTemporaryFile() as file:
            output_of("hyperfine", "-N", "--style", "none", "--export-json", file.name, *flags)
            return json.loads(Path(file.name).read_bytes())["results"]

    def gbench(self, *flags: str) -> list[list[float]]:
        flags += (f"--benchmark_repetitions={GBENCH_REPETITIONS}", "--benchmark_format=json")
        rows = json.loads(output_of(self.programs / "gbench", *flags, self.steps))["benchmarks"]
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


OURS = "lapwing: the verdict is slower or faster"


def our_alarm(tools: Tools) -> dict[str, bool]:
    found = tools.comparison(tools.work(), tools.work(), "--budget", SAME_BUDGET)
    return {OURS: found["verdict"] in ("slower", "faster")}


def peers_alarms(tools: Tools) -> dict[str, bool]:
    work = tools.work()
    first, second = tools.hyperfine("--warmup", 2, "--runs", PEER_RUNS, work, work)
    shuffled = tools.gbench("--benchmark_enable_random_interleaving=true")
    return {
        "hyperfine: U test of its times": differ_by_u_test(first["times"], second["times"]),
        "hyperfine: its X ± Y leaves out 1": differ_by_summary(first, second),
        "Google Benchmark: U test of its repetitions": differ_by_u_test(*tools.gbench()),
        "Google Benchmark, interleaved: the same": differ_by_u_test(*shuffled),
    }


def alarms(tools: Tools) -> bool:
    """The tools take turns, so each meets the same kind of load."""
    readings: defaultdict[str, list[bool]] = defaultdict(list)
    with varying_load():
        for trial in range(SAME_TRIALS):
            show_progress(f"A against A: trial {trial + 1} of {SAME_TRIALS}")
            peers = peers_alarms(tools) if trial % PEERS_EVERY == 0 else {}
            for reading, alarm in (our_alarm(tools) | peers).items():
                readings[reading].append(alarm)
    show_progress("")
    met = sum(readings[OURS]) <= MOST_ALARMS * SAME_TRIALS
    print("False alarms, with A against A")
    for reading, trials in readings.items():
        target = f"  at most {MOST_ALARMS:.0%}: {outcome(met)}" if reading == OURS else ""
        share = statistics.mean(trials)
        print(f"  {reading:<46}{sum(trials):>3} of {len(trials):<4}{share:>4.0%}{target}")
    return met


def power(tools: Tools) -> bool:
    trials = []
    with varying_load():
        for trial in range(MORE_TRIALS):
            show_progress(f"A against more work: trial {trial + 1} of {MORE_TRIALS}")
            trials.append(timed(tools.comparison, tools.work(), tools.work(MORE_WORK)))
    show_progress("")
    found = sum(one["verdict"] == "slower" and took <= MOST_SECONDS for one, took in trials)
    met: bool = found >= FEWEST_FOUND * MORE_TRIALS
    seconds = [took for _, took in trials]
    print(f"{MORE_WORK - 1:.0%} more work, with the default settings")
    print(
        f"  found within {MOST_SECONDS} s in {found} of {MORE_TRIALS} trials"
        f"  at least {FEWEST_FOUND:.0%}: {outcome(met)}\n"
        f"  median ratio {statistics.median(one['ratio'] for one, _ in trials):.3f},"
        f" median time {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    )
    return met


def true(tools: Tools) -> bool:
    """Compares the time that each tool reports for a run, and the time that it takes for one."""

    def ours() -> tuple[float, float]:
        flags = ["--warmup", 0, "--runs", TRUE_RUNS, "--format", "json", "-c", "true"]
        report, took = timed(tools.lapwing, *flags)
        times = json.loads(report)["benchmarks"][0]["candidates"][0]["run_ns"]
        return statistics.median(times) / 1e9, took / TRUE_RUNS

    def theirs() -> tuple[float, float]:
        results, took = timed(tools.hyperfine, "--runs", TRUE_RUNS, "true")
        return results[0]["median"], took / TRUE_RUNS

    pairs = [(ours(), theirs()) if i % 2 else (theirs(), ours())[::-1] for i in range(TRUE_PAIRS)]
    print(f"{'A run of true':<16}{'lapwing':>10}{'hyperfine -N':>15}{'ratio':>8}")
    all_met = True
    for column, name in enumerate(["reported", "taken"]):
        our, their = (statistics.median(pair[side][column] for pair in pairs) for side in (0, 1))
        ratio = statistics.median(pair[0][column] / pair[1][column] for pair in pairs)
        all_met &= ratio <= 1
        print(
            f"  {name:<14}{our * 1e6:>7.0f} µs{their * 1e6:>12.0f} µs{ratio:>8.2f}"
            f"  at most 1: {outcome(ratio <= 1)}"
        )
    return all_met


if __name__ == "__main__":
    sys.exit(run_parts(__doc__, Tools, true, alarms, power))
