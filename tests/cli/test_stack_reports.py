"""The text, JSON, CSV and folded reports of sampled stacks."""

import csv
import io
import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
from made_up_stacks import PID, Site, Stacks, of_every_kind
from test_import_reports import assert_saved_is_the_same, headline, table
from test_report import closed, explain_nulls
from trace_files import report

MS = 10**6
SLEEP = "usleep @libc.so.6;clock_nanosleep @libc.so.6"
CONDITION = "work w.c:3;pthread_cond_wait @libc.so.6"


@pytest.fixture
def show(lapwing):
    def run(*words):
        return subprocess.check_output([lapwing, "report", *words], encoding="utf-8")

    return run


@pytest.fixture
def text(show, build_dir):
    return lambda made, *flags: show(made.write(build_dir), *flags)


def test_the_hot_function_leads_with_its_line_and_error(text):
    made = (
        Stacks(rate=250).add("main a.c:3;hot src/a.c:12", 500).add("main a.c:3;hot src/a.c:11", 100)
    )
    shown = text(made.add("main a.c:4;cold a.c:22", 400))
    assert headline(shown) == "hot (a.c:12) has the most CPU time: 60.0% ±6.1 of 1.00 s."
    assert [row[:4] for row in table(shown, "Functions")] == [
        ["hot (a.c:12)", "600 ms", "600 ms", "60.0%"],
        ["cold (a.c:22)", "400 ms", "400 ms", "40.0%"],
        ["250 samples at 250 Hz."],
    ]
    assert len(shown.split("\n\n")) == 3


@pytest.mark.parametrize(
    ("stack", "under"),
    [
        ("main a.c:3;copy a.c:8;std::copy a.h:1;memcpy @libc.so.6", "copy (a.c:8)"),
        ("main;deflate @libz.so.1;longest_match @libz.so.1", "main (app)"),
        ("main;f job.py:4;dot /v/site-packages/np.py:9;gemm g.c:1 @libblas.so", "f (job.py:4)"),
        ("main;f job.py:4;loads /usr/lib/python3.11/json.py:9", "f (job.py:4)"),
    ],
)
def test_a_hot_library_function_is_placed_in_the_programs_own_code(text, stack, under):
    assert headline(text(Stacks().add(stack, 900))).endswith(f"of 900 ms, under {under}.")


def test_a_blocked_program_says_where_and_for_what_but_not_that_its_shell_waits(text):
    made = Stacks().add("main @sh;wait4 @libc.so.6", 1000, "child").thread(200, "nap", pid=200)
    shown = text(made.add(f"main a.c:3;nap a.c:12;{SLEEP}", 900, "sleep").add("main a.c:4", 20))
    assert (
        headline(shown)
        == "The program mostly waits. nap (a.c:12) waited ~900 ms asleep, in usleep."
    )
    assert "Threads" in shown
    assert table(shown, "Waits") == [
        ["main (sh) › wait4", "child", "1.00 s"],
        ["nap (a.c:12) › usleep", "sleep", "900 ms"],
    ]


def test_a_thread_that_joins_a_busy_one_is_no_finding(text):
    made = Stacks().add("main;pthread_join @libc.so.6", 1000, "lock")
    assert headline(text(made.thread(101, "w").add("work w.c:1", 900))).startswith(
        "work (w.c:1) has"
    )


def test_a_program_that_is_queued_for_a_cpu_does_not_mostly_wait(text):
    made = Stacks().add("hot", 200).add("main", 300, "read").queued(500)
    assert headline(text(made)).startswith("hot (app) has")


def test_what_samples_cannot_tell_is_said(text):
    made = (
        Stacks(unexplained=600, on_tick=True).add("[cut] +cut;f", 100).add("main;f +guessed", 300)
    )
    shown = " ".join(text(made).split())
    assert "most sampled CPU time: 40.0% ±0.2 of 1.00 s. No sample explains 60.0%." in shown
    assert "(unexplained) 600 ms 60.0%" in shown and "400 samples on the kernel's tick" in shown
    assert "25.0% have a cut stack. 75.0% have a guessed caller." in shown


def test_a_run_with_no_samples_is_all_unexplained(text):
    shown = text(Stacks(unexplained=600))
    assert headline(shown).startswith("Ran for") and "No scopes" not in shown
    assert table(shown, "Functions")[0][:2] == ["(unexplained)", "600 ms"]


def test_the_summary_is_short_and_the_view_is_whole(text, show):
    made = Stacks()
    for number in range(40):
        made.thread(PID + number, "w").add(f"main;f{number}", 50 + number)
        made.add(f"main;g{number}", 20, "disk")
    assert len(text(made).splitlines()) < 40
    whole = show("stacks", "--view=functions")
    assert [len(table(whole, title)) for title in ("Functions", "Waits", "Threads")] == [82, 40, 40]
    rows = list(csv.DictReader(io.StringIO(show("stacks", "--view=functions", "--format=csv"))))
    assert (len(rows), rows[0]["name"], rows[0]["self_cpu_ns"]) == (81, "f39", str(89 * MS))


def test_a_scopes_self_time_opens_into_functions(text):
    shown = text(of_every_kind())
    assert headline(shown).startswith("solve has the most self time: 600 ms")
    assert "in scopes. solve (a.c:12) has the most CPU time: 60.0%" in headline(shown)
    lines = shown.split("\n\n")[2].splitlines()
    assert [" ".join(line.rstrip(" ▏▎▍▌▋▊▉█").split()) for line in lines[1:-1]] == [
        "step 1 900 ms 300 ms 900 ms 100%",
        "├─ · load (a.c) [blocked: read] ~250 ms 27.8%",
        "└─ solve 1 600 ms 600 ms 600 ms 66.7%",
        "├─ · solve (a.c) ~450 ms 50.0%",
        "└─ · memcpy (libc.so.6) ~90.0 ms 10.0%",
    ]
    assert "sampled function" in lines[-1]


def threads_of(made, count, stack, activity, scope=""):
    for number in range(1, count + 1):
        made.thread(PID + number, "w").add(stack, 900, activity, scope=scope)
    return made


def processes_of(made, count):
    for number in range(1, count + 1):
        made.thread(PID + number, "w", pid=PID + number)
        made.add(f"get{min(number, 2)}", 900, "read" if number == 1 else "lock")
    return made


@pytest.mark.parametrize(
    ("made", "idle"),
    [
        (threads_of(Stacks(), 1, CONDITION, "lock"), 900),
        (Stacks().add(CONDITION, 900, "lock"), 0),
        (threads_of(Stacks({"s": 900}), 1, CONDITION, "lock", "s"), 0),
        (threads_of(Stacks(), 1, CONDITION, "lock").add("work", 901), 0),
        (threads_of(Stacks(), 4, "work;pthread_mutex_lock;futex", "lock"), 0),
        (threads_of(Stacks(), 3, f"work;{SLEEP}", "sleep"), 0),
        (threads_of(Stacks(), 1, "start;_recv /usr/lib/python3.11/pool.py:1", "read"), 900),
        (threads_of(Stacks(), 4, "_WorkItem.run t.py:1;fetch a.py:1", "read"), 0),
        (threads_of(Stacks(), 4, f"work;{SLEEP}", "sleep"), 3600),
        (threads_of(Stacks(), 4, "fsync", "disk"), 0),
        (threads_of(Stacks(), 4, CONDITION, "lock").thread(999, "io").add("f", 900, "read"), 3600),
        (processes_of(Stacks(), 3), 0),
        (processes_of(Stacks(), 4), 3600),
    ],
)
def test_which_waits_are_idle(lapwing, build_dir, made, idle):
    assert report(lapwing, made.write(build_dir))["sampling"]["idle_ns"] == idle * MS


def test_an_idle_pool_takes_one_line_but_stays_in_json(text, lapwing):
    shown = text(threads_of(Stacks().add("main", 900), 200, CONDITION, "lock"))
    assert shown.endswith("200 idle threads waited 180 s for work, longest in work (w.c:3).\n")
    assert "Waits" not in shown and "Threads" not in shown
    (work,) = (row for row in report(lapwing, "stacks")["functions"] if row["name"] == "work")
    assert work["total_blocked_ns"] == work["total_idle_ns"] == 200 * 900 * MS


def folded(output):
    pairs = [line.rsplit(" ", 1) for line in output.splitlines()]
    assert len(dict(pairs)) == len(pairs)
    return {stack: int(ns) / MS for stack, ns in pairs}


def test_folded_stacks_have_scopes_then_frames_and_count_no_time_twice(text, show):
    outside_solve = {
        "step": 50,
        "step;main;load;read;[blocked: read]": 250,
        "main;run;trace": 40,
        "[cut];gemm;[guessed];kernel": 100,
    }
    frames = {"main;solve": 450, "main;solve;dot": 50, "main;solve;memcpy": 90}
    assert folded(text(of_every_kind(), "--format=folded")) == outside_solve | {
        "step;solve": 10,
        **{f"step;solve;{stack}": ms for stack, ms in frames.items()},
    }
    assert folded(show("stacks", "--format=folded", "--depth=1")) == outside_solve | {
        "step": 60,
        **{f"step;{stack}": ms for stack, ms in frames.items()},
    }


def test_folded_lines_merge_and_fit_their_scope(text, show):
    made = Stacks({"big": 900, "s": 100}).add("f a.c:1", 30, scope="s").add("g", 50, scope="s")
    made.thread(101, "w").add("f a.c:2", 45, scope="s")
    assert folded(text(made, "--format=folded")) == {"big": 900, "s;f": 60, "s;g": 40}
    hidden = folded(show("stacks", "--format=folded", "--min-share=50%"))
    assert hidden == {"big": 900, "(hidden);f": 60, "(hidden);g": 40}


def test_names_stay_text(text, show):
    odd = Site("=a;b\x1b[2J|`", "\x1b<b>.c", 1, "\udcff")
    made = Stacks({"s": 9}).thread(PID, "\x1b|").add([odd], 9, scope="s").add([odd], 9, "sleep")
    made.thread(101, "\x1b").add([odd], 9)
    assert "\x1b" not in text(made)
    for form in ["text", "markdown", "csv"]:
        assert "\x1b" not in show("stacks", "--view=functions", f"--format={form}")
    assert "s;=a\\x3bb\\x1b[2J|` 9000000" in show("stacks", "--format=folded")


@pytest.mark.usefixtures("yajl")
def test_json_fits_its_schema_and_reads_back(lapwing, build_dir, source_dir, show):
    for _ in range(2):
        of_every_kind().write(build_dir)
    parsed = report(lapwing, "stacks")
    jsonschema.validate(
        parsed, closed(json.loads((source_dir / "docs/report.schema.json").read_text()))
    )
    worker = parsed["sampling"]["threads"][1]
    assert (worker["blocked_ns"]["lock"], worker["queued_ns"]) == (900 * MS, 15 * MS)
    assert parsed["functions"][worker["hottest"]["function"]]["name"] == "kernel"
    json.loads(show("stacks", "--format=json"), object_pairs_hook=explain_nulls)
    assert_saved_is_the_same(show, "stacks")


@pytest.mark.usefixtures("yajl")
def test_a_saved_wait_must_name_a_function(lapwing, build_dir):
    parsed = report(lapwing, of_every_kind().write(build_dir))
    parsed["sampling"]["waits"][0]["function"] = len(parsed["functions"])
    Path("saved.json").write_text(json.dumps(parsed))
    result = subprocess.run(
        [lapwing, "report", "saved.json"], capture_output=True, text=True, check=False
    )
    assert result.returncode == 2 and "the index of a function" in result.stderr


TEXT = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"


@pytest.mark.parametrize(
    ("name", "brief"),
    [
        (f"{TEXT}::compare", "std::__cxx11::basic_string<…>::compare"),
        (f"std::operator<< <{TEXT} >", "std::operator<< <…>"),
        (f"grid::Cells<{TEXT} >::operator<", "grid::Cells<…>::operator<"),
        (
            "<core::hash::sip::Hasher<S> as core::hash::Hasher>::finish",
            "core::hash::sip::Hasher<S>::finish",
        ),
        (
            "core::slice::unstable::sort::quicksort::PartitionState::step",
            "…::sort::quicksort::PartitionState::step",
        ),
        ("std::vector<int>::push_back", "std::vector<int>::push_back"),
    ],
)
def test_a_long_name_keeps_the_functions_own(text, show, name, brief):
    shown = text(Stacks().add([Site(name, "a.h", 1)], 900))
    assert headline(shown).startswith(f"{brief} (a.h:1) has")
    assert table(shown, "Functions")[0][0] == f"{brief} (a.h:1)"
    assert name in show("stacks", "--view=functions", "--format=csv")


def test_workers_that_the_main_thread_waits_to_join_are_not_an_idle_pool(text):
    made = Stacks().add("main a.c:3;pthread_join @libc.so.6", 1000, "lock")
    for tid in range(101, 106):
        made.thread(tid, "worker").add("fetch a.c:9;read @libc.so.6", 1000, "read")
    shown = text(made)
    assert "fetch (a.c:9) waited ~5.00 s to read over 5 threads" in headline(shown)
    assert "idle" not in shown


def test_a_deadlock_leads_rather_than_pythons_wait_for_it_at_exit(text):
    waits = "sem_wait @libc.so.6"
    made = Stacks().add(f"_shutdown /usr/lib/python3.11/threading.py:9;{waits}", 1000, "lock")
    made.thread(101, "worker").add(f"transfer job.py:6;{waits}", 900, "lock")
    assert "transfer (job.py:6) waited ~900 ms for a lock" in headline(text(made))
