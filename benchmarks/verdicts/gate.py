"""Counts the gate's false alarms and finds on real processes, under a varying load."""

import shlex
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from commands import bench_report, run_parts
from load import varying_load
from table_row import add_row
from trials import ALARMS, MISSES, count_trials, steps_of_work

SCOPES = 10
GATE = ("--fail-above", "3%")
SAME_FLAGS = ("--budget", "2s", "--min-runs", "60")  # With fewer runs, a p99 is not tested.
MOST_SECONDS = 30
SLOWER_SCOPE, SCOPE_FLAGS = 1.1, ("--precision", "1%")
MORE_WORK, SMALL_FLAGS = 1.01, ("--tolerance", "0.5%", "--precision", "0.4%", "--budget", "29s")


@contextmanager
def two_builds(build: Path, program: str, old: list[int], new: list[int]) -> Iterator[list[str]]:
    """The flags for two sides, each a file of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        flags = []
        for name, arguments in [("old", old), ("new", new)]:
            copy = shutil.copy(build / "benchmarks/verdicts" / program, Path(scratch, name))
            flags += ["-c", shlex.join(map(str, [copy, *arguments]))]
        yield flags


def run_gate(build: Path, steps: int, slowdown: float, *flags: str) -> Any:
    with two_builds(build, "server", [steps, steps], [steps, round(steps * slowdown)]) as sides:
        return bench_report(build, *GATE, *flags, *sides, statuses=(0, 1))


def alarms(build: Path) -> None:
    steps, rows = steps_of_work(build) // SCOPES, []

    def passes() -> bool:
        gate = run_gate(build, steps, 1, *SAME_FLAGS)["gate"]
        rows.append(gate["rows_tested"])
        return bool(gate["outcome"] != "failed")

    with varying_load():
        count = count_trials(ALARMS, passes, at_once=2)
    what = f"False alarms, A against A, with {statistics.median(rows):.0f} rows tested"
    add_row("gate", what, count.of_wrong, f"{ALARMS.most:.0%}", "", count.is_met)


def scope(build: Path) -> None:
    steps = steps_of_work(build) // SCOPES

    def names_it_alone() -> bool:
        found = run_gate(build, steps, SLOWER_SCOPE, *SCOPE_FLAGS)
        return [row["name"] for row in found["scopes"] if row["fails"]] == ["sample"]

    with varying_load():
        count = count_trials(MISSES, names_it_alone, MOST_SECONDS)
    what = f"A tenth of the program that is 10% slower, named within {MOST_SECONDS} s"
    what += f", with `{' '.join(SCOPE_FLAGS)}`"
    add_row("gate", what, count.of_right, f"{1 - MISSES.most:.0%}", count.time, count.is_met)


def small(build: Path) -> None:
    steps, reaches = steps_of_work(build), []

    def finds_it() -> bool:
        with two_builds(build, "work", [steps], [round(steps * MORE_WORK)]) as sides:
            found = bench_report(build, *SMALL_FLAGS, *sides)["comparison"]
        reaches.append((found["high"] - found["low"]) / 2)
        return bool(found["verdict"] == "slower")

    with varying_load():
        count = count_trials(MISSES, finds_it, MOST_SECONDS)
    what = f"1% more work, found within {MOST_SECONDS} s, with `{' '.join(SMALL_FLAGS)}`"
    beside = f"The median interval was ±{statistics.median(reaches):.2%}"
    add_row("gate", what, count.of_right, f"{1 - MISSES.most:.0%}", beside, count.is_met)


if __name__ == "__main__":
    run_parts(alarms, scope, small)
