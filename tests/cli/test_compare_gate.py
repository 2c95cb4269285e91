"""Seeded simulations of the gate's false alarms and power."""

import json
import math
import random

import pytest
from made_up_reports import compare_reports, repeat, report

TRIALS = 100
SCOPES = 20

pytestmark = pytest.mark.usefixtures("jansson")


class Machine:
    """Its speed drifts between processes. Each process and each of its scopes has its own luck,
    one process in 20 is disturbed, and the runs of a process are correlated."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.drift = self.random.gauss(0, 0.03)
        self.second = 0

    def run(self, whole=1.0, one_scope=1.0):
        gauss = self.random.gauss
        self.second += 1
        self.drift = 0.95 * self.drift + gauss(0, 0.01)
        disturbed = self.random.expovariate(10) if self.random.random() < 0.05 else 0
        speed = whole * math.exp(self.drift + gauss(0, 0.01) + disturbed)
        costs = [speed * math.exp(gauss(0, 0.02)) for _ in range(SCOPES)]
        costs[0] *= one_scope
        runs, noise = [], 0.0
        for _ in range(20):
            noise = 0.8 * noise + gauss(0, 0.01)
            runs.append(round(1e6 * sum(costs) * math.exp(noise)))
        scopes = {f"scope {i}": (1000, round(2e7 * cost)) for i, cost in enumerate(costs)}
        return repeat(self.second, runs, scopes)


def record(seed, repeats, in_turns, **change):
    machine = Machine(seed)
    order = [0, 1] * repeats if in_turns else [0] * repeats + [None] * 100 + [1] * repeats
    sides = ([], [])
    for side in order:
        process = machine.run(**change) if side == 1 else machine.run()
        if side is not None:
            sides[side].append(process)
    return report(sides[0]), report(sides[1])


def failures(lapwing, threshold, *arguments, **change):
    statuses = [
        compare_reports(
            lapwing, *record(seed, *arguments, **change), "--fail-above", threshold
        ).returncode
        for seed in range(TRIALS)
    ]
    assert set(statuses) <= {0, 1}
    return sum(statuses) / TRIALS


@pytest.mark.parametrize("repeats", [1, 3, 5, 20])
def test_drift_between_two_times_rarely_fails(lapwing, repeats):
    assert failures(lapwing, "3%", repeats, False) <= 0.05


@pytest.mark.parametrize("repeats", [5, 8, 20])
def test_runs_in_turns_rarely_fail_even_at_no_threshold(lapwing, repeats):
    assert failures(lapwing, "0%", repeats, True) <= 0.05


def test_a_change_at_the_threshold_rarely_fails(lapwing):
    assert failures(lapwing, "3%", 20, True, whole=1.03) <= 0.05


@pytest.mark.parametrize(
    ("repeats", "in_turns", "change"),
    [
        (20, True, {"whole": 1.06}),
        (20, True, {"one_scope": 1.1}),
        (5, True, {"whole": 1.25}),
        (10, False, {"whole": 1.25}),
        (1, False, {"whole": 1.4}),
        (1, False, {"one_scope": 2.0}),
    ],
)
def test_regressions_are_caught(lapwing, repeats, in_turns, change):
    assert failures(lapwing, "3%", repeats, in_turns, **change) >= 0.9


def test_intervals_of_runs_in_turns_hold_together(lapwing):
    held = 0
    for seed in range(TRIALS):
        result = compare_reports(lapwing, *record(seed, 12, True, whole=1.1), "--format", "json")
        found = json.loads(result.stdout)
        held += all(r["low"] <= 1.1 <= r["high"] for r in found["phases"] + found["scopes"])
    assert held / TRIALS >= 0.93
