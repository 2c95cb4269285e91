"""What the benchmarks of verdicts and of the gate share."""

import functools
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from commands import output_of, timed
from stopping import Rate

WORK_SECONDS = 0.009

ALARMS = Rate(
    most=0.05, good=0.02, bad=0.1, risk_of_failing=0.01, risk_of_passing=0.05, most_trials=200
)
MISSES = Rate(
    most=0.2, good=0.1, bad=0.4, risk_of_failing=0.02, risk_of_passing=0.05, most_trials=30
)


class Count(NamedTuple):
    wrong: int
    seconds: list[float]  # Of each trial.
    is_met: bool

    @property
    def of_wrong(self) -> str:
        return f"{self.wrong} of {len(self.seconds)}"

    @property
    def of_right(self) -> str:
        return f"{len(self.seconds) - self.wrong} of {len(self.seconds)}"

    @property
    def time(self) -> str:
        return f"The median trial took {statistics.median(self.seconds):.1f} s"


@functools.cache
def steps_of_work(build: Path) -> int:
    """How many take about WORK_SECONDS."""
    probe, work = 5_000_000, build / "benchmarks/verdicts/work"
    took: float = min(timed(output_of, work, probe)[1] for _ in range(20))
    return round(probe * WORK_SECONDS / took)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def count_trials(
    rate: Rate,
    is_right: Callable[[], bool],
    most_seconds: float = 60,
    at_once: int = 1,
    fewest: int = 0,
) -> Count:
    """Makes trials until the rate is settled. One that takes too long is wrong."""
    wrong = 0
    seconds: list[float] = []
    with ThreadPoolExecutor(at_once) as pool:
        while (is_met := rate.is_met(wrong, len(seconds))) is None or len(seconds) < fewest:
            show_progress(f"{wrong} wrong in {len(seconds)} trials")
            for was_right, took in pool.map(timed, [is_right] * at_once):
                wrong += not was_right or took > most_seconds
                seconds.append(took)
    show_progress("")
    return Count(wrong, seconds, is_met)
