"""Benchmarks of callables."""

import enum
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lapwing import _native
from lapwing._figures import check_range, known

_MOST_CANDIDATES = 256
_MOST_RUNS = 10**9


class Verdict(str, enum.Enum):
    """It equals its text."""

    INCONCLUSIVE = "inconclusive"
    SAME = "same"
    FASTER = "faster"
    SLOWER = "slower"

    def __str__(self) -> str:
        return str(self.value)


_VERDICTS = (None, *Verdict)  # In the order of lapwing_verdict.


class Candidate(NamedTuple):
    """Times are those of one call. The verdict and ratios are against the first candidate. A figure
    with too few runs behind it is None."""

    name: str
    verdict: Verdict | None
    runs_needed: int | None
    runs: int
    calls_per_run: int
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    min_ns: float | None
    mean_ns: float | None
    p50_ns: float | None
    p90_ns: float | None
    p99_ns: float | None
    max_ns: float | None
    p50_low_ns: float | None
    p50_high_ns: float | None
    items_per_second: float | None


def _format_time(ns: float | None) -> str:
    if ns is None:
        return "an unknown time"
    units = ((1e9, "s"), (1e6, "ms"), (1e3, "µs"))
    scale, unit = next((each for each in units if ns >= 0.9995 * each[0]), (1, "ns"))
    return f"{ns / scale:.3g} {unit}"


def _describe(candidate: Candidate, first: Candidate) -> str:
    line = f"{candidate.name!r}: {_format_time(candidate.p50_ns)}"
    if candidate.verdict:
        line += f", {candidate.verdict}"
    if candidate.ratio is not None:
        line += f", {candidate.ratio:.3g} times that of {first.name!r}"
    if candidate.ratio_low is not None and candidate.ratio_high is not None:
        line += f" ({candidate.ratio_low:.3g} to {candidate.ratio_high:.3g})"
    return line


class BenchResult:
    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates

    @property
    def verdict(self) -> Verdict | None:
        """Of the second candidate against the first."""
        return self.candidates[1].verdict if len(self.candidates) > 1 else None

    @property
    def ratio(self) -> float | None:
        """The second candidate's time over the first's."""
        return self.candidates[1].ratio if len(self.candidates) > 1 else None

    def __getitem__(self, name: str) -> Candidate:
        return {each.name: each for each in self.candidates}[name]

    def __repr__(self) -> str:
        return "\n".join(_describe(each, self.candidates[0]) for each in self.candidates)


def _check_callable(what: str, function: Any) -> None:
    if not callable(function):
        raise TypeError(f"{what} must be callable, not {type(function).__name__}")
    lazy = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    if any(is_lazy(function) for is_lazy in lazy):
        raise TypeError(f"calling {what} would not run its body: pass a function that runs it")


def _check_candidates(candidates: Mapping[str, Callable[[], object]]) -> None:
    if not isinstance(candidates, Mapping):
        kind = type(candidates).__name__
        raise TypeError(f"the candidates must be a dict of names and callables, not {kind}")
    check_range("the number of candidates", len(candidates), 1, _MOST_CANDIDATES)
    for name, function in candidates.items():
        _check_callable(f"the candidate {name!r}", function)


def bench(
    candidates: Mapping[str, Callable[[], object]],
    *,
    name: str = "",
    wait: Callable[[], object] | None = None,
    runs: int | None = None,
    warmup: int | None = None,
    budget: float | None = None,
    tolerance: float = 0.02,
    items: float | None = None,
) -> BenchResult:
    """Runs the callables in turns, in a random order, and judges each against the first.

    `wait`, such as `torch.cuda.synchronize`, ends each call and is part of its time. The runs go on
    until the result is precise, or for `budget` seconds in all, or else exactly `runs` times.
    `tolerance` is the largest change that counts as the same. Each call handles `items`.
    """
    _check_candidates(candidates)
    check_range("tolerance", tolerance, 1e-06, 0.99)
    for what, value, least, most, whole in (
        ("runs", runs, 1, _MOST_RUNS, True),
        ("warmup", warmup, 2, _MOST_RUNS, True),
        ("budget, in seconds,", budget, 1e-06, 10**7, False),
        ("items", items, 1e-09, 10**18, False),
    ):
        if value is not None:
            check_range(what, value, least, most, whole)
    names = list(candidates)
    pairs = tuple((_native.encode(each, "a candidate's name"), candidates[each]) for each in names)
    title = _native.encode(name, "a benchmark's name")
    if wait is not None:
        _check_callable("wait", wait)
        wait()  # Earlier work is no candidate's.
    budget_ns = round((budget or 0) * 1e9)
    rows = _native.bench(
        title, pairs, wait, runs or 0, warmup or 0, budget_ns, tolerance, items or 0
    )
    return BenchResult(
        [
            Candidate(each, _VERDICTS[row[0]], row[1] or None, *known(row[2:]))
            for each, row in zip(names, rows, strict=True)
        ]
    )
