"""Counts wrong and missed verdicts on real processes under a varying load, and times `true`."""

import shlex
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import peers
from commands import bench_report, run_parts, timed
from load import varying_load
from stopping import Limit, typical
from table_row import add_row
from trials import ALARMS, MISSES, count_trials, steps_of_work
from turns import ratios_of, take_turns

SAME_FLAGS, FEWEST_SAME_TRIALS, PEER_TRIALS = ("--budget", "0.8s"), 100, 20
MORE_WORK, MOST_SECONDS = 1.03, 10
TRUE_RUNS, TRUE_LIMIT, MOST_TRUE_PAIRS = 500, Limit(most=1, noise=0.08), 40


def work(build: Path, scale: float = 1) -> str:
    steps = round(steps_of_work(build) * scale)
    return shlex.join([str(build / "benchmarks/verdicts/work"), str(steps)])


def verdict(build: Path, first: str, second: str, *flags: str) -> str:
    return str(bench_report(build, "-c", first, "-c", second, *flags)["comparison"]["verdict"])


def alarms(build: Path) -> None:
    """The peers run meanwhile, so they meet the same load."""
    same = work(build)
    with varying_load(), ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(peers.count_alarms, build, same, steps_of_work(build), PEER_TRIALS)
        count = count_trials(
            ALARMS,
            lambda: verdict(build, same, same, *SAME_FLAGS) not in ("slower", "faster"),
            fewest=FEWEST_SAME_TRIALS,
        )
    target = f"{ALARMS.most:.0%}"
    what = f"False alarms, A against A, with `{' '.join(SAME_FLAGS)}`"
    add_row("verdicts", what, count.of_wrong, target, theirs.result(), count.is_met)


def power(build: Path) -> None:
    sides = work(build), work(build, MORE_WORK)
    with varying_load():
        count = count_trials(MISSES, lambda: verdict(build, *sides) == "slower", MOST_SECONDS)
    what = f"3% more work, found within {MOST_SECONDS} s with the default settings"
    add_row("verdicts", what, count.of_right, f"{1 - MISSES.most:.0%}", count.time, count.is_met)


def true(build: Path) -> None:
    """Compares the time that each tool reports for a run, and the time that it takes for one."""

    def ours() -> tuple[float, float]:
        report, took = timed(bench_report, build, "--warmup", 0, "--runs", TRUE_RUNS, "-c", "true")
        times = report["benchmarks"][0]["candidates"][0]["run_ns"]
        return statistics.median(times) / 1e9, took / TRUE_RUNS

    def theirs() -> tuple[float, float]:
        results, took = timed(peers.hyperfine, "--runs", TRUE_RUNS, "true")
        return results[0]["median"], took / TRUE_RUNS

    pairs: list[tuple[tuple[float, float], ...]] = []

    def column(side: int, figure: int) -> list[float]:
        return [pair[side][figure] for pair in pairs]

    for number in range(MOST_TRUE_PAIRS):
        pairs.append(take_turns(number, ours, theirs))
        ratios = [ratios_of(column(0, figure), column(1, figure)) for figure in (0, 1)]
        if all(map(TRUE_LIMIT.is_clear, ratios)):
            break
    titles = ["A run of `true`, as reported", "The same, with the tool's own work"]
    for figure, what in enumerate(titles):
        ratio = typical(ratios[figure])
        beside = f"`hyperfine -N`, {statistics.median(column(1, figure)) * 1e6:.0f} µs"
        add_row(
            "verdicts",
            what,
            f"{ratio:.2f} times",
            "At most 1",
            beside,
            TRUE_LIMIT.is_met(ratios[figure]),
        )


if __name__ == "__main__":
    run_parts(true, alarms, power)
