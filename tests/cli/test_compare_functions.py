"""`lapwing compare` on sampled stacks: which function got slower."""

import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from made_up_reports import compare_both_ways
from made_up_stacks import Site, Stacks

pytestmark = pytest.mark.usefixtures("yajl")

MS = 10**6
USUAL = {"parse read.c:41": 1000, "solve math.c:7": 2000, "emit out.c:9": 500}


def program(times, **settings):
    made = Stacks(**settings)
    for frames, ms in times.items():
        made.add(f"main main.c:3;{frames}", ms)
    return made


@pytest.fixture
def compare(lapwing, build_dir):
    """compare(base, new, FLAG...) takes Stacks, their times or paths. It gives JSON and text."""
    folders = (f"side{number}" for number in range(100))

    def path_of(side):
        side = program(side) if isinstance(side, dict) else side
        return side if isinstance(side, str) else side.write(build_dir, next(folders))

    def both(base, new, *flags):
        found, text = compare_both_ways(lapwing, path_of(base), path_of(new), *flags)
        return found | {
            "status": text.returncode,
            "lead": " ".join(text.stdout.split("\n\n")[0].split()),
            "text": text.stdout,
            "changes": [
                (c["name"], c["of"], c["what"], c["change_ns"] / MS)
                for c in found["function_changes"]
            ],
            "codes": [each["code"] for each in found["warnings"]],
        }

    return both


def row(found, name):
    cells = re.search(rf"^{re.escape(name)}  +(.*)", found["text"], re.MULTILINE)
    assert cells, found["text"]
    return re.split("  +", cells[1])


def test_the_lead_names_the_function_and_its_line(compare):
    found = compare(USUAL, USUAL | {"parse read.c:41": 2000})
    assert (
        "parse (read.c:41) is slower: its own CPU time went from 1.00 s to 2.00 s (+100%)."
    ) in found["lead"]
    assert found["changes"] == [("parse", "cpu", "time", 1000)]
    assert row(found, "parse") == ["1.00 s", "2.00 s", "+1.00 s", "±84.5 ms", "slower"]
    assert "solve" not in found["text"]


def test_a_gain_does_not_hide_a_loss(compare):
    found = compare(USUAL, USUAL | {"solve math.c:7": 200, "emit out.c:9": 1200})
    assert re.search("solve .* is faster.* emit .* is slower", found["lead"])


def test_new_and_vanished_functions(compare):
    found = compare(USUAL | {"old": 300}, USUAL | {"check": 700})
    assert found["changes"] == [("check", "cpu", "added", 700), ("old", "cpu", "removed", -300)]
    assert "check is new" in found["lead"]
    assert row(found, "old")[-1] == "gone"


def waiting(ms, idle_ms):
    made = program(USUAL)
    made.add(
        "main main.c:3;retry net.c:20;usleep @libc.so.6;clock_nanosleep @libc.so.6", ms, "sleep"
    )
    made.thread(101, "pool")
    return made.add("work pool.c:5;pthread_cond_wait @libc.so.6", idle_ms, "lock")


def test_a_wait_is_the_users_function_and_idle_time_is_nobodys(compare):
    found = compare(waiting(200, 3000), waiting(1500, 9000))
    assert found["changes"] == [("retry", "blocked", "time", 1300)]
    assert "retry (net.c:20) waits longer" in found["lead"]


def test_a_saved_report_gives_what_its_recording_does(compare, lapwing, build_dir):
    sides = [waiting(200, 3000), waiting(1500, 9000).add("main main.c:3;parse read.c:41", 900)]
    for name, side in zip("ab", sides, strict=True):
        side.write(build_dir, name)
        subprocess.run([lapwing, "report", name, "-o", f"{name}.json"], check=True)
    recorded, saved = compare("a", "b"), compare("a.json", "b.json")
    assert len(recorded["changes"]) == 2
    assert (saved["functions"], saved["lead"]) == (recorded["functions"], recorded["lead"])


def drawn(chance, weights, samples):
    counts = Counter(chance.choices(range(len(weights)), weights, k=samples))
    return program({f"f{number}": count for number, count in counts.items()})


@pytest.mark.parametrize("samples", [200, 20_000])
def test_one_program_with_thousands_of_functions_names_nobody(compare, samples):
    chance, weights = random.Random(1), [1 / rank for rank in range(1, 3001)]
    found = compare(drawn(chance, weights, samples), drawn(chance, weights, samples))
    assert found["changes"] == []
    assert "No function stands out as changed." in found["lead"]


@pytest.mark.parametrize("factor", [1.2, 2])
def test_a_slower_machine_names_nobody(compare, factor):
    found = compare(USUAL, {name: ms * factor for name, ms in USUAL.items()})
    assert found["changes"] == []
    assert "all changed alike" in found["lead"]


def test_functions_that_slow_down_together_are_not_blamed(compare):
    found = compare(USUAL, USUAL | {"parse read.c:41": 1900, "solve math.c:7": 3000})
    assert "Several functions took more time together" in found["lead"]
    assert row(found, "parse")[-1] == "*inconclusive" and "parse" not in found["lead"]


def test_one_run_cannot_prove_a_small_change_that_five_can(compare, build_dir):
    slower = USUAL | {"solve math.c:7": 2600}
    found = compare(USUAL, slower)
    assert "solve (math.c:7) may be slower" in found["lead"]
    assert row(found, "solve")[-1] == "*inconclusive"
    for folder, times, runs in (("a", USUAL, 5), ("b", slower, 7)):
        for _ in range(runs):
            program(times, wall=0.01).write(build_dir, folder)
    found = compare("a", "b")
    assert found["changes"] == [("solve", "cpu", "time", 600)]
    assert row(found, "solve")[-1] == "slower"


def test_functions_match_across_folders_and_twins_stay_apart(compare):
    def build(name, ms):
        return {
            f"solve /{name}/math.c:{ms} @{name}": 1000,
            f"run /{name}/load.py:4": ms,
            f"run /{name}/save.py:8": 3000 - ms,
        }

    found = compare(build("old", 500), build("new", 1500))
    assert sorted(change[3] for change in found["changes"]) == [-1000, 1000]
    assert row(found, "run in load.py")[-1] == "slower"
    assert [each["name"] for each in found["functions"]].count("solve") == 1


def test_addresses_match_only_within_one_build(compare):
    base = {"xz+0x10 @xz": 1000, "xz+0x80 @xz": 500, "crc": 1000}
    assert compare(base, base | {"xz+0x80 @xz": 1500})["changes"] == [
        ("xz+0x80", "cpu", "time", 1000)
    ]
    moved = {"xz+0x80 @xz": 1000, "xz+0xf0 @xz": 500, "crc": 1000}
    assert compare(base, moved)["changes"] == []
    assert compare(base, moved | {"xz+0xf0 @xz": 2500})["changes"] == [
        ("(code without names)", "cpu", "time", 2000)
    ]


def test_patterns_choose_functions(compare):
    slower = USUAL | {"parse read.c:41": 3000, "emit out.c:9": 1500}
    for flag in ("--only=e*", "--ignore=parse"):
        found = compare(USUAL, slower, flag)
        assert found["changes"] == [("emit", "cpu", "time", 1000)]
        assert "unused_pattern" not in found["codes"]


def test_by_takes_a_function_with_its_callees(compare):
    found = compare(USUAL, USUAL | {"parse read.c:41;lex": 2000}, "--by=parse", "--by=emit")
    assert "is slower: its CPU time with its callees went from 1.00 s to 3.00 s" in found["lead"]
    assert "emit (out.c:9) is inconclusive" in found["lead"]
    assert "lex" not in found["text"]


def test_a_gate_lists_functions_but_does_not_judge_them(compare, build_dir):
    for folder, times in (
        ("a", USUAL),
        ("b", USUAL | {"parse read.c:41": 2500, "solve math.c:7": 500}),
    ):
        for _ in range(5):
            program(times, wall=0.01).write(build_dir, folder)
    found = compare("a", "b", "--fail-above=50%")
    assert (found["status"], found["gate"]["rows_tested"]) == (0, 2)
    assert "parse (read.c:41) is slower" in found["text"]
    found = compare("a", "b", "--fail-above=50%", "--by=parse")
    assert found["status"] == 2
    assert "a gate does not judge" in found["gate"]["obstacles"][0]["message"]


def test_stacks_on_one_side_get_a_note(compare, lapwing):
    subprocess.run([lapwing, "run", "-o", "plain", "true"], check=True, capture_output=True)
    found = compare("plain", USUAL)
    assert "stacks_on_one_side" in found["codes"]
    assert (found["functions"], "stands out" in found["text"]) == ([], False)


def test_a_side_that_was_barely_sampled_is_not_faster(compare):
    found = compare(USUAL, program({"parse read.c:41": 100}, unexplained=3400))
    assert (found["changes"], "stacks_unfit" in found["codes"]) == ([], True)


def test_a_change_on_the_kernels_tick_has_a_warning(compare):
    found = compare(USUAL, program(USUAL | {"check": 900}, on_tick=True))
    assert "stacks_on_tick" in found["codes"]


def test_a_librarys_function_comes_with_its_caller(compare):
    copying = "parse read.c:44;memcpy @libc.so.6"
    found = compare(USUAL | {copying: 100}, USUAL | {copying: 900})
    assert re.search(r"memcpy is slower.*Most of it is under parse \(read.c:44\)", found["lead"])


def test_names_stay_text_in_every_format(lapwing, build_dir):
    name = "<img src=x>|\033[31m`"
    for folder, ms in (("a", 500), ("b", 2500)):
        program(USUAL).add([Site(name, "<b>.c", 1)], ms).write(build_dir, folder)
    for form in ("text", "markdown", "html"):
        subprocess.run([lapwing, "compare", "a", "b", f"--format={form}", "-o", form], check=True)
        shown = Path(form).read_text()
        assert "Own CPU time" in shown and "img src=x" in shown
        assert "\033" not in shown and (form != "html" or "<img" not in shown)
