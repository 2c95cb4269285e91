"""The reader gives what the unwinder logs: live, after a kill, at the bounds and damaged."""

import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from made_up_stacks import PID, Site, Stacks, of_every_kind
from test_damaged_files import File
from trace_files import report

MS = 10**6
STACKS_RECORD, FIRST_LIST = 32, 16 + 16
TEXTS, SITES, FRAMES, THREADS, WEIGHTS, PRESENTS = range(6)
PAGE_COUNT, PAGE_ITEMS = 4, 16


@pytest.fixture
def read(lapwing, build_dir):
    return lambda made: report(lapwing, made.write(build_dir))


def by_name(parsed, key):
    return {row["name"]: row[key] / MS for row in parsed["functions"] if row[key]}


def warnings(parsed):
    return [each["code"] for each in parsed["warnings"]]


def test_a_total_counts_recursion_once(read):
    made = Stacks().add("main;walk;walk;dot", 30).add("main;walk", 20).add("main", 5)
    parsed = read(made.add("main;walk;walk;read", 25, "read"))
    assert by_name(parsed, "self_cpu_ns") == {"dot": 30, "walk": 20, "main": 5}
    assert by_name(parsed, "total_cpu_ns") == {"dot": 30, "walk": 50, "main": 55}
    assert by_name(parsed, "total_blocked_ns") == {"read": 25, "walk": 25, "main": 25}
    assert [(row["samples"], row["stacks"]) for row in parsed["functions"][:2]] == [
        (30, 30),
        (20, 50),
    ]


def test_a_name_in_two_modules_or_python_files_is_two_functions(read):
    made = Stacks().add("f a.c:1", 4).add("f a.h:9", 5).add("f @libz.so", 3)
    found = read(made.add("f a.py:1", 2).add("f b.py:1", 1))["functions"]
    assert [(row["kind"], row["module"], row["file"], row["line"]) for row in found] == [
        ("native", "app", "a.h", 9),
        ("native", "libz.so", None, None),
        ("python", None, "a.py", 1),
        ("python", None, "b.py", 1),
    ]


def test_the_error_is_wilsons_and_grows_with_unequal_weights(lapwing, build_dir):
    def error(folder, samples):
        made = Stacks().add("a", 500, samples=500).add("b", 500, samples=samples)
        parsed = report(lapwing, made.write(build_dir, folder))
        return by_name(parsed, "self_cpu_error_ns")["a"]

    assert error("equal", 500) == pytest.approx(30.9, abs=0.1)
    assert error("unequal", 5) > 150


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"unexplained": 7}, 7 * MS), ({"unexplained": -7}, 0), ({"wall": 0}, None)],
)
def test_unexplained_time_is_the_rest_of_the_commands(read, options, expected):
    assert read(Stacks(**options).add("main", 50))["sampling"]["unexplained_ns"] == expected


def test_appended_runs_add_up_and_stay_in_order(lapwing, build_dir):
    for rate in (100, 200, 300, 400):
        Stacks({"step": 20}, rate=rate, wall=0).add("main;f", 10, scope="step").write(build_dir)
    parsed = report(lapwing, "stacks")
    sampling = parsed["sampling"]
    assert by_name(parsed, "self_cpu_ns") == {"f": 40}
    assert [each["rate_hz"] for each in sampling["commands"]] == [100, 200, 300, 400]
    assert sorted(each["command"] for each in sampling["threads"]) == [0, 1, 2, 3]
    assert [(each["path"], each["self_ns"]) for each in sampling["scope_functions"]] == [
        (["step"], 40 * MS)
    ]


def test_each_rank_has_its_own_stacks(lapwing, build_dir):
    for rank in "01":
        job = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": "2"}
        Stacks({"step": 20}).add(f"f{rank}", 10, scope="step").write(
            build_dir, env=os.environ | job
        )
    assert {each["rank"] for each in report(lapwing, "stacks")["sampling"]["threads"]} == {0, 1}
    assert by_name(report(lapwing, "stacks", "--rank=1"), "self_cpu_ns") == {"f1": 10}


def test_a_file_of_stacks_adds_no_process_run_or_usage(lapwing, build_dir):
    subprocess.run([lapwing, "run", "-o", "stacks", "true"], check=True, capture_output=True)
    before = report(lapwing, "stacks")
    after = report(lapwing, Stacks(wall=0).add("main", 5).write(build_dir))
    assert {key for key in before if before[key] != after[key]} == {"sampling", "functions"}


def test_samples_are_there_live_and_after_a_kill(lapwing, build_dir):
    made = Stacks().add("main;a", 10)
    with made.live(build_dir) as writer:
        parsed = report(lapwing, "stacks")
        assert parsed["sampling"]["live"] and by_name(parsed, "self_cpu_ns") == {"a": 10}
        made.add("main;a", 5).add("main;b", 3)
        writer.flush()
        writer.kill()
    parsed = report(lapwing, "stacks")
    assert not parsed["sampling"]["live"] and by_name(parsed, "self_cpu_ns") == {"a": 15, "b": 3}


def test_later_threads_share_rows_by_name(read):
    made = Stacks()
    for number in range(1, 2000):
        made.thread(PID + number, "new").thread(
            PID + number, "pool" if number < 600 else f"t{number}"
        )
        made.add("work", 1).end_thread()
    threads = read(made)["sampling"]["threads"]
    assert len(threads) < 520 and sum(each["cpu_ns"] for each in threads) == 1999 * MS
    assert [each["members"] for each in threads if each["name"] == "pool"] == [1] * 255 + [344]


def test_a_very_deep_stack_keeps_both_ends(lapwing, build_dir):
    Stacks().add(["main", *["again"] * 3000, "leaf"], 5).write(build_dir)
    line = subprocess.check_output([lapwing, "report", "stacks", "--format=folded"], text=True)
    assert line == ";".join(
        ["main", *["again"] * 511, "[omitted]", *["again"] * 510, "leaf 5000000\n"]
    )


def test_own_times_stay_right_at_the_bound_and_a_late_hot_stack_is_whole(read):
    made, own, choose = Stacks(), Counter[str](), random.Random(1).choices
    sites = [Site(f"f{number // 4}", "a.c", number + 1) for number in range(800)]
    numbers = made.numbers(sites)
    for _ in range(60_000):
        stack = choose(numbers, k=12)
        made.say("add", 0, 1, MS, "", *stack)
        own[sites[stack[-1]].function] += 1
    for _ in range(200):
        made.add([*sites[:9], "middle a.c:1", "late a.c:2"], 1)
    parsed = read(made)
    assert by_name(parsed, "self_cpu_ns") == own + Counter(late=200)
    assert by_name(parsed, "total_cpu_ns")["middle"] > 190
    assert warnings(parsed) == ["stacks_shortened"]
    assert sum(file.stat().st_size for file in Path("stacks").iterdir()) < 2 << 20


def test_own_times_stay_right_under_very_many_scopes(read):
    made = Stacks()
    stack = made.numbers("main;f")
    for number in range(200_000):
        made.say("add", 0, 1, MS, f"s{number}", *stack)
    assert by_name(read(made), "self_cpu_ns") == {"f": 200_000}
    assert sum(file.stat().st_size for file in Path("stacks").iterdir()) < 5 << 20


@pytest.mark.parametrize(
    ("kind", "offset", "value"),
    [
        (SITES, PAGE_ITEMS + 20, 10**6),
        (FRAMES, PAGE_COUNT, 10**6),
        (FRAMES, PAGE_ITEMS, 1),
        (FRAMES, PAGE_ITEMS + 4, 10**6),
        (TEXTS, 0, 128),
        (THREADS, PAGE_COUNT, 0),
        (WEIGHTS, PAGE_ITEMS + 8, 10**6),
        (WEIGHTS, PAGE_ITEMS + 16, 99),
        (PRESENTS, PAGE_ITEMS + 16, 10**6),
    ],
)
def test_a_damaged_list_is_said_to_be_and_spares_the_scopes(
    lapwing, build_dir, kind, offset, value
):
    of_every_kind().write(build_dir)
    file = File(next(Path("stacks").glob("0-*")))
    file.put(file.get(file.record(STACKS_RECORD) + FIRST_LIST + 4 * kind) * 8 + offset, value)
    parsed = report(lapwing, "stacks")
    assert warnings(parsed) == ["damaged_file"] and len(parsed["scopes"]) == 2
    for form in ["text", "folded", "html"]:
        subprocess.run(
            [lapwing, "report", "stacks", "--format", form], check=True, capture_output=True
        )
