"""What the benchmarks of models share: `lapwing bench` must give the same figure as a peer."""

import statistics
from collections.abc import Callable
from typing import Any

from stopping import Limit, typical
from table_row import add_row
from turns import take_turns, use_one_core

MOST_PAIRS = 30


def within(tolerance: float, noise: float) -> Limit:
    return Limit(least=1 - tolerance, most=1 + tolerance, noise=noise)


def median_run_ms(report: Any) -> float:
    return next(float(row["p50_ns"]) for row in report["phases"] if row["name"] == "execute") / 1e6


def median_line_ms(nanoseconds: str) -> float:
    return statistics.median(map(int, nanoseconds.split())) / 1e6


def facts_of(report: Any) -> dict[str, str]:
    return {fact["key"]: fact["value"] for fact in report["facts"]}


def compare(
    name: str,
    what: str,
    limit: Limit,
    ours: Callable[[], float],
    theirs: Callable[[], float],
    beside: str,
) -> None:
    """Adds the row. Ours runs first, and `beside` is a format for the peer's figure."""
    use_one_core()
    ratios: list[float] = []
    figures = []
    while len(ratios) < MOST_PAIRS and not limit.is_clear(ratios):
        our, their = take_turns(len(ratios), ours, theirs)
        ratios.append(our / their)
        figures.append(their)
    beside = f"{beside.format(statistics.median(figures))}; {len(ratios)} pairs"
    target = f"Within {limit.most - 1:.0%}"
    add_row(name, what, f"{typical(ratios):.3f} times", target, beside, limit.is_met(ratios))
