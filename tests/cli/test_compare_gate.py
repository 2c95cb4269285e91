"""Seeded simulations of the gate's false alarms and power."""

import json
import math
import os
import random
import statistics

import pytest
from made_up_reports import Scope, compare_reports, repeat, report, run_of, side_of

TRIALS = 100
SCOPES = 20

pytestmark = pytest.mark.usefixtures("yajl")


class Machine:
    """Its speed drifts between processes. Each process and each of its scopes has its own luck,
    one process in 20 is disturbed, and the runs of a process are correlated."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.drift = self.random.gauss(0, 0.03)
        self.second = 0

    def next_speed(self):
        gauss = self.random.gauss
        self.second += 1
        self.drift = 0.95 * self.drift + gauss(0, 0.01)
        disturbed = self.random.expovariate(10) if self.random.random() < 0.05 else 0
        return math.exp(self.drift + gauss(0, 0.01) + disturbed)

    def run(self, whole=1.0, one_scope=1.0):
        gauss = self.random.gauss
        speed = whole * self.next_speed()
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


# Set SIMULATED_SEEDS=FIRST:END for another range, and pytest -s to see the rates.
SEEDS = range(*map(int, os.environ.get("SIMULATED_SEEDS", "70000:70100").split(":")))
TOKENS = 200


class Server(Machine):
    """It has every kind of row. A call in 200 is preempted, and some runs meet a busy spell."""

    def calls(self, count, ns, cold=1.0):
        chance = self.random
        each = ns * math.exp(chance.gauss(0, 0.02))
        times = [each * chance.lognormvariate(0, 0.1) for _ in range(count)]
        times = [ns + chance.expovariate(1e-6) * (chance.random() < 0.005) for ns in times]
        first, later = times[0] * cold * chance.lognormvariate(0, 0.1), sorted(times[1:])
        tail = later[math.ceil(0.99 * len(later)) - 1] if later else None
        return Scope(count, statistics.mean(later) if later else first, first, tail)

    def run(self):
        gauss = self.random.gauss
        unit = 1e7 * self.next_speed()
        scopes = {"load": self.calls(1, unit), "execute": Scope(1, 1e3)}
        for i in range(4):
            scopes[f"execute/layer {i}"] = Scope(TOKENS, 100)
            scopes[f"execute/layer {i}/attention"] = self.calls(TOKENS, unit / TOKENS, cold=40)
            scopes[f"execute/layer {i}/mlp"] = self.calls(TOKENS, unit / TOKENS)
        scopes["execute/sample"] = self.calls(TOKENS, unit / TOKENS)
        stats = {"ttft": unit * math.exp(gauss(0, 0.05))}
        values = {"tokens/s": 1e9 / unit * math.exp(gauss(0, 0.02))}
        return run_of(self.second, scopes, stats, values)


def server_gates(lapwing, limit, rounds, in_turns):
    for seed in SEEDS:
        machine, sides = Server(seed), ([], [])
        order = [side for _ in range(rounds) for side in machine.random.sample([0, 1], 2)]
        for side in order if in_turns else sorted(order):
            if not in_turns and side == 1 and not sides[1]:
                machine.drift = machine.random.gauss(0, 0.03)
            sides[side].append(machine.run())
        flags = ("--format=json", "--fail-above", limit, "--higher-is-better=tokens/s")
        yield json.loads(compare_reports(lapwing, *map(side_of, sides), *flags).stdout)


@pytest.mark.parametrize(
    ("limit", "rounds", "in_turns"), [("0%", 6, True), ("0%", 20, True), ("3%", 10, False)]
)
def test_every_kind_of_row_together_rarely_fails(lapwing, limit, rounds, in_turns):
    gates = [found["gate"] for found in server_gates(lapwing, limit, rounds, in_turns)]
    assert min(gate["rows_tested"] for gate in gates) >= 30
    rate = statistics.mean(gate["outcome"] == "failed" for gate in gates)
    print(f"false alarms at {limit}, {rounds} rounds, in turns {in_turns}: {rate:.1%}")
    assert rate <= 0.05
