"""Measures until it is clear which side of its target a result is on. stopping.h is the C twin."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

CLEAR_ERRORS = 2.5
FEWEST_FOR_A_MISS = 4  # One disturbed round must not fail a run.
ASSUMED_ROUNDS = 2  # The weight of the usual noise, against that of the rounds so far.


def _middle_half(ratios: Sequence[float]) -> list[float]:
    cut = len(ratios) // 4
    return sorted(map(math.log, ratios))[cut : len(ratios) - cut]


def typical(ratios: Sequence[float]) -> float:
    """The geometric mean of the middle half, which a few disturbed rounds do not move."""
    return math.exp(statistics.fmean(_middle_half(ratios)))


class Limit(NamedTuple):
    """A target for a ratio.

    `noise` is the usual relative error of one round. It keeps the first few rounds from looking
    precise because they happen to agree."""

    noise: float
    most: float = math.inf
    least: float = 0

    def is_met(self, ratios: Sequence[float]) -> bool:
        return self.least <= typical(ratios) <= self.most

    def is_clear(self, ratios: Sequence[float]) -> bool:
        """Whether the typical ratio is far from both bounds, by Yuen's standard error."""
        count = len(ratios)
        if count < FEWEST_FOR_A_MISS and not (count and self.is_met(ratios)):
            return False
        middle = _middle_half(ratios)
        clamped = middle + [middle[0], middle[-1]] * (count // 4)
        squares = statistics.pvariance(clamped) * count * (count / len(middle)) ** 2
        variance = (squares + ASSUMED_ROUNDS * self.noise**2) / (count - 1 + ASSUMED_ROUNDS)
        reach, ratio = math.exp(CLEAR_ERRORS * math.sqrt(variance / count)), typical(ratios)
        return not any(ratio / reach <= bound <= ratio * reach for bound in (self.least, self.most))


class Rate(NamedTuple):
    """A target for the share of trials that go wrong, tested by Wald's sequential test."""

    most: float
    good: float  # A true rate of this fails at most `risk_of_failing` of the time,
    bad: float  # and one of this passes at most `risk_of_passing` of the time.
    risk_of_failing: float
    risk_of_passing: float
    most_trials: int  # The count itself decides a test that gets this far.

    def is_met(self, wrong: int, trials: int) -> bool | None:
        """None while more trials are needed."""
        odds_of_bad = (self.bad / self.good) ** wrong
        odds_of_bad *= ((1 - self.bad) / (1 - self.good)) ** (trials - wrong)
        allowed = math.floor(self.most * self.most_trials + 1e-9)
        if odds_of_bad >= 1 / self.risk_of_failing or wrong > allowed:
            return False
        if odds_of_bad <= self.risk_of_passing or wrong + self.most_trials - trials <= allowed:
            return True
        return None
