"""Counts the gate's false alarms and finds on real processes, under a varying load.

Usage: gate.py BUILD_DIR [alarms] [scope] [small]
Exits with 1 if a target is missed, and with 2 if a program fails.
"""

import json
import shlex
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from load import varying_load
from trials import outcome, output_of, run_parts, show_progress, steps_for, timed

WORK_SECONDS = 0.009
SCOPES = 10
GATE = ("--fail-above", "3%")

SAME_TRIALS, SAME_BUDGET, MOST_ALARMS = 100, "2s", 0.05
TRIALS, FEWEST_FOUND, MOST_SECONDS = 10, 0.8, 30
SLOWER_SCOPE, MORE_WORK = 1.1, 1.01
SMALL_FLAGS = ("--tolerance", "0.5%", "--budget", "29s")


class Programs:
    def __init__(self, build: Path) -> None:
        self.lapwing = build / "bin" / "lapwing"
        self.folder = build / "benchmarks" / "verdicts"
        self.steps = steps_for(self.folder, WORK_SECONDS)

    def bench(self, program: str, old: list[int], new: list[int], *flags: str) -> Any:
        """Each side is a file of its own, as two builds are."""
        with tempfile.TemporaryDirectory() as scratch:
            words: list[object] = ["bench", "-o", Path(scratch, "runs"), "--format", "json", *flags]
            for name, arguments in [("old", old), ("new", new)]:
                copy = shutil.copy(self.folder / program, Path(scratch, name))
                words += ["-c", shlex.join(map(str, [copy, *arguments]))]
            return json.loads(output_of(self.lapwing, *words, statuses=(0, 1)))

    def gate(self, slowdown: float, *flags: str) -> Any:
        steps = self.steps // SCOPES
        return self.bench("server", [steps, steps], [steps, round(steps * slowdown)], *GATE, *flags)


def under_load(title: str, count: int, trial: Callable[[], Any]) -> list[tuple[Any, float]]:
    results = []
    with varying_load():
        for number in range(count):
            show_progress(f"{title}: trial {number + 1} of {count}")
            results.append(timed(trial))
    show_progress("")
    print(title)
    return results


def alarms(programs: Programs) -> bool:
    trials = under_load(
        "The gate, A against A", SAME_TRIALS, lambda: programs.gate(1, "--budget", SAME_BUDGET)
    )
    gates = [found["gate"] for found, _ in trials]
    failed = sum(gate["outcome"] == "failed" for gate in gates)
    met: bool = failed <= MOST_ALARMS * SAME_TRIALS
    print(
        f"  failed in {failed} of {SAME_TRIALS} trials  at most {MOST_ALARMS:.0%}: {outcome(met)}\n"
        f"  median of {statistics.median(gate['rows_tested'] for gate in gates):.0f} rows tested"
    )
    return met


def count_finds(trials: list[tuple[Any, float]], is_found: Callable[[Any], bool]) -> bool:
    found = sum(is_found(one) and took <= MOST_SECONDS for one, took in trials)
    met: bool = found >= FEWEST_FOUND * len(trials)
    seconds = [took for _, took in trials]
    print(
        f"  found within {MOST_SECONDS} s in {found} of {len(trials)} trials"
        f"  at least {FEWEST_FOUND:.0%}: {outcome(met)}\n"
        f"  median time {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    )
    return met


def scope(programs: Programs) -> bool:
    def names_it_alone(found: Any) -> bool:
        return [row["name"] for row in found["scopes"] if row["fails"]] == ["sample"]

    title = f"The gate, with a tenth of the program {SLOWER_SCOPE - 1:.0%} slower"
    return count_finds(
        under_load(title, TRIALS, lambda: programs.gate(SLOWER_SCOPE)), names_it_alone
    )


def small(programs: Programs) -> bool:
    def trial() -> Any:
        steps = programs.steps
        return programs.bench("work", [steps], [round(steps * MORE_WORK)], *SMALL_FLAGS)[
            "comparison"
        ]

    trials = under_load(f"{MORE_WORK - 1:.0%} more work, at a tolerance of 0.5%", TRIALS, trial)
    met = count_finds(trials, lambda found: bool(found["verdict"] == "slower"))
    reach = statistics.median((found["high"] - found["low"]) / 2 for found, _ in trials)
    ratio = statistics.median(found["ratio"] for found, _ in trials)
    print(f"  median ratio {ratio:.4f}, median interval ±{reach:.2%}")
    return met


if __name__ == "__main__":
    sys.exit(run_parts(__doc__, Programs, alarms, scope, small))
