"""How `make bench` decides that it has measured enough, and the table that it writes."""

import importlib
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    monkeypatch.syspath_prepend(BENCHMARKS / "verdicts")
    return importlib.import_module


def chance_of_passing(rate, true_rate):
    """Exact: it follows every count of wrong trials that is still undecided."""
    passing, trials, undecided = 0, 0, {0: 1}
    while undecided:
        trials, following = trials + 1, Counter()
        for wrong, chance in undecided.items():
            following[wrong] += chance * (1 - true_rate)
            following[wrong + 1] += chance * true_rate
        passing += sum(c for wrong, c in following.items() if rate.is_met(wrong, trials))
        undecided = {w: c for w, c in following.items() if rate.is_met(w, trials) is None}
    assert trials <= rate.most_trials
    return passing


@pytest.mark.parametrize(
    ("name", "good", "most_failing", "bad", "most_passing"),
    [("ALARMS", 0.02, 1 / 100, 0.1, 1 / 20), ("MISSES", 0.1, 1 / 35, 0.4, 1 / 20)],
)
def test_a_count_of_trials_has_the_manuals_risks(load, name, good, most_failing, bad, most_passing):
    rate = getattr(load("trials"), name)
    assert 1 - chance_of_passing(rate, good) <= most_failing
    assert chance_of_passing(rate, bad) <= most_passing


@pytest.mark.parametrize(("truth", "is_met"), [(1.01, True), (1.05, False), (0.95, False)])
def test_noise_seldom_decides_a_ratio(load, truth, is_met):
    """One round in ten is disturbed, on either side."""
    limit, chance = load("stopping").Limit(least=0.97, most=1.03, noise=0.02), random.Random(1)
    right = rounds = 0
    for _ in range(200):
        ratios = []
        while len(ratios) < 30 and not limit.is_clear(ratios):
            disturbance = chance.choices([1, 1.3, 1 / 1.3], [18, 1, 1])[0]
            ratios.append(truth * chance.gauss(1, 0.02) * disturbance)
        right += limit.is_met(ratios) == is_met
        rounds += len(ratios)
    assert right >= 197
    assert rounds < 200 * 15


def run_table(*arguments):
    command = [sys.executable, "-B", BENCHMARKS / "table.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_rows_become_the_manuals_table(load, monkeypatch, tmp_path):
    rows, table, page = tmp_path / "rows", tmp_path / "table.md", tmp_path / "page.md"
    page.write_text("above\n<!-- table: start -->\nstale\n<!-- table: end -->\nbelow\n")
    assert run_table("publish", table, page).returncode == 1

    monkeypatch.setenv("BENCH_ROWS", str(rows))
    load("table_row").add_row("merge", "Fast", "2 times", "3 times", "A floor")
    load("table_row").add_row("merge", "Slow", "4 times", "3 times", is_met=False)
    summary = run_table("write", rows, table, "cc").stdout
    assert summary.startswith("MISSED merge: Slow: 4 times, for a target of 3 times\n1 of 2 ")

    assert run_table("publish", table, page).returncode == 0
    assert page.read_text().startswith("above\n<!-- table: start -->\n\nOne run on ")
    assert page.read_text().endswith(
        "| [`merge`](#merging-ranks) | Fast | 2 times | 3 times | A floor |\n"
        "| | Slow | **4 times** | 3 times | |\n\n<!-- table: end -->\nbelow\n"
    )


def test_each_method_has_its_heading(load):
    page = (BENCHMARKS.parent / "docs/performance.md").read_text().lower().replace("'", "")
    methods = load("table").METHODS.values()
    assert [each for each in methods if f"### {each.replace('-', ' ')}\n" not in page] == []
