"""Shares are of the main thread's time, and the workers' scopes are apart."""

import csv
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import jsonschema
import pytest
from trace_files import HOST, call, save, training
from watched_jobs import SharedClock, build_clock, eventually

MS = 1_000_000
# The loop takes 1,000 ms, and hardly waits for workers that are in scopes for 1,600 ms.
LOADER = (
    "x2 { step { wait { 10 } compute { 90 WORKER { fetch { 100 augment { 300 } } } } } } "
    "x2 { WORKER { fetch { 100 augment { 300 } } } }"
)
SHARED = "solve { 100 check { 100 } } x2 { thread { solve { 300 } idle { 100 } } } save { 200 }"


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c((Path(__file__).parent / "programs/with_workers.c").read_text())


@pytest.fixture(scope="module")
def clock_library(tmp_path_factory):
    return build_clock(tmp_path_factory.mktemp("clock"))


@pytest.fixture
def settings(clock_library, tmp_path):
    clock = SharedClock(clock_library, tmp_path / "clock")
    return {**os.environ, **clock.settings, "LAPWING_OUTPUT": "out"}


@pytest.fixture
def record(program, settings):
    def run(script):
        command = [program, *shlex.split(script)]
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def show(lapwing):
    def run(*options, source="out"):
        return subprocess.check_output([lapwing, "report", source, *options], encoding="utf-8")

    return run


@pytest.fixture
def data(show):
    return lambda *options, **where: json.loads(show("--format=json", *options, **where))


def totals(rows):
    return {"/".join(row["path"]): (row["total_ns"] + row["open_ns"]) / MS for row in rows}


def sides(report):
    """The names on each side, or None if they are not apart."""
    if "workers" not in report:
        return None
    return tuple({row["name"] for row in report[key]} for key in ("main_flat", "worker_flat"))


def headline(text):
    return " ".join(text.split("\n\n")[0].split())


def shares(text):
    """For each heading, each row's last percentage."""
    tables = {}
    for heading, *rows in (block.splitlines() for block in text.strip().split("\n\n")):
        found = (re.match(r"[│├└─ ]*(\w+) .* ([\d.]+%)", row) for row in rows)
        tables[heading.split("  ")[0]] = {row[1]: row[2] for row in found if row}
    return tables


@pytest.mark.parametrize("worker", ["thread", "fork", "spawn"])
def test_a_loop_is_not_told_about_its_workers_first(record, show, data, worker):
    record(LOADER.replace("WORKER", worker))
    text = show()
    assert headline(text) == (
        "compute has the most self time: 980 ms, 98.0% of the main thread's time in scopes."
    )
    tables = shares(text)
    assert tables["Call tree, main thread"] == {"step": "100%", "wait": "2.0%", "compute": "98.0%"}
    assert tables["Call tree, workers"] == {"fetch": "100%", "augment": "75.0%"}
    assert "Workers are other threads and child processes." in text
    assert data()["workers"] == {
        "threads": 4,
        "scopes_ns": 1600 * MS,
        "main_threads": 1,
        "main_scopes_ns": 1000 * MS,
        "lead": False,
    }


def test_a_path_of_both_has_each_sides_own_figures_and_keeps_its_sum(record, data, source_dir):
    record(SHARED)
    report = data()
    jsonschema.validate(report, json.loads((source_dir / "docs/report.schema.json").read_text()))
    assert totals(report["scopes"]) == {"solve": 800, "solve/check": 100, "idle": 200, "save": 200}
    assert totals(report["main_scopes"]) == {"solve": 200, "solve/check": 100, "save": 200}
    assert totals(report["worker_scopes"]) == {"solve": 600, "idle": 200}
    figures = [
        (row["count"], row["threads"], row["self_ns"] / MS, row["max_ns"] / MS)
        for row in (report[key][0] for key in ("scopes", "main_scopes", "worker_scopes"))
    ]
    assert figures == [(3, 3, 700, 300), (1, 1, 100, 200), (2, 2, 600, 300)]


@pytest.mark.parametrize(
    ("options", "title", "solve"),
    [
        (["--view=tree"], "Call tree", "50.0%"),
        (["--view=flat"], "By name", "25.0%"),
        (["--view=sums"], "Sums over laps", "25.0%"),
        (["--group=math=solve"], "Groups", "25.0%"),
    ],
)
def test_every_view_and_format_has_the_same_shares(record, show, options, title, solve):
    record(SHARED)
    tables = shares(show(*options))
    assert tables[f"{title}, main thread"]["solve"] == solve
    assert tables[f"{title}, workers"]["solve"] == "75.0%"
    main, workers = show("--format=markdown", *options).split(f"{title}, workers")
    assert re.search(f"solve.*{solve}", main) and re.search("solve.*75.0%", workers)
    rows = {row["name"]: row for row in csv.DictReader(show("--format=csv", *options).splitlines())}
    assert f"{float(rows['solve']['main_share']):.1%}" == solve
    assert (rows["solve"]["worker_share"], rows["idle"]["main_share"]) == ("0.75", "")
    assert float(rows["idle"]["share"]) == pytest.approx(200 / 1200)


@pytest.mark.usefixtures("yajl")
@pytest.mark.parametrize("saved_with", [[], ["--view=flat"], ["--view=sums"]])
def test_a_saved_report_reads_back_the_same(record, show, saved_with):
    record(f"{SHARED} add disk 100 thread {{ add disk 200 }}")
    Path("saved.json").write_text(show("--format=json", *saved_with))
    for options in [[], ["--view=flat"], ["--view=sums"], ["--group=io=disk"], ["--format=csv"]]:
        assert show(*options, source="saved.json") == show(*options)


@pytest.mark.usefixtures("yajl")
def test_a_report_saved_without_sides_has_one_tree(record, show, data):
    record(SHARED)
    kept = {key: rows for key, rows in data().items() if not key.startswith(("main_", "worker"))}
    Path("saved.json").write_text(json.dumps(kept))
    assert shares(show(source="saved.json"))["Call tree"]["solve"] == "66.7%"


def test_groups_count_a_stat_on_the_side_that_added_it(record, show):
    record("solve { 300 } add disk 100 thread { load { 100 } add disk 400 }")
    tables = shares(show("--group=io=disk"))
    assert tables["Groups, main thread"]["disk"] == "25.0%"
    assert tables["Groups, workers"]["disk"] == "80.0%"


@pytest.mark.parametrize("view", ["tree", "flat", "sums"])
def test_a_filter_goes_by_each_sides_share(record, show, view):
    record("step { 99 } log { 1 } thread { fetch { 9900 } lock { 100 } }")
    options = [f"--view={view}", "--min-share=5%"]
    assert re.findall("step|log|fetch|lock", show(*options)) == ["step", "fetch"]
    rows = csv.DictReader(show("--format=csv", *options).splitlines())
    assert {row["name"] for row in rows} == {"step", "fetch"}


@pytest.mark.parametrize(
    "script", ["step { 10 }", "x3 { thread { serve { 10 } } }", "x3 { fork { serve { 10 } } }"]
)
def test_scopes_on_one_side_alone_stay_one_tree(record, show, data, script):
    record(script)
    assert headline(show()).endswith("100% of the time in scopes.")
    assert "workers" not in show().lower().replace("with_workers", "")
    assert sides(data()) is None
    assert "main_share" not in show("--format=csv")


@pytest.mark.parametrize("worker", ["thread", "fork"])
def test_a_servers_start_up_is_not_its_headline(record, show, worker):
    record(f"start {{ 50 }} x4 {{ {worker} {{ request {{ 100 parse {{ 300 }} }} }} }}")
    assert headline(show()) == (
        "parse has the most self time: 1.20 s, 75.0% of the workers' time in scopes."
    )


def test_one_long_wait_is_followed_by_what_the_workers_did(record, show):
    record("join { x2 { fork { augment { 300 } } } }")
    assert headline(show()) == (
        "join has the most self time: 600 ms, 100% of the main thread's time in scopes. "
        "Meanwhile, augment took 600 ms, 100% of the workers' time in scopes."
    )


def test_each_rank_has_a_main_thread_whoever_started_it(record, show, data):
    rank = "spawn { step { 100 fork { fetch { 100 } } } }"
    record(f"plan {{ 1 }} rank 0 {rank} rank 1 {rank}")
    assert sides(data()) == ({"plan", "step"}, {"fetch"})
    assert "the main threads' time" in headline(show())
    assert sides(data("--rank=1")) == ({"step"}, {"fetch"})


def test_each_repeat_has_a_main_thread(record, data):
    for _ in range(3):
        record("step { 100 spawn { fetch { 100 } } }")
    report = data()
    assert (report["workers"]["main_threads"], report["workers"]["lead"]) == (3, False)


@pytest.mark.parametrize("last", ["", "exec"])
@pytest.mark.parametrize("launcher", [[], ["run", "-o", "out", "--"]])
def test_a_shells_commands_are_all_main(lapwing, program, data, launcher, last):
    line = f"{program} first {{ 1 }}; {last} {program} second {{ 1 thread {{ help {{ 1 }} }} }}"
    command = [lapwing, *launcher] if launcher else ["env", "LAPWING_OUTPUT=out"]
    subprocess.run([*command, "sh", "-c", line], capture_output=True, check=True)
    assert sides(data()) == ({"first", "second"}, {"help"})


def test_a_parent_that_only_has_stats_is_no_main(record, data):
    record("add disk 1 spawn { step { 10 } thread { fetch { 10 } } }")
    assert sides(data()) == ({"step"}, {"fetch"})


def test_a_fork_is_a_worker_even_if_it_recorded_first_or_through_another(record, data):
    record("fork { early { 10 } } step { 10 } fork { fork { deep { 10 } } }")
    assert sides(data()) == ({"step"}, {"early", "deep"})


def test_the_launcher_follows_a_worker_through_a_shell(lapwing, program, data):
    line = f"{program} fetch {{ hold }}; true"
    command = [lapwing, "run", "-o", "out", "--", program, "step", "{", "shell", line, "}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as job:
        assert job.stdout.readline() == b"held\n"
        eventually(lambda: data()["process_tree"]["processes_seen"] >= 3)
        assert sides(data()) == ({"step"}, {"fetch"})
        job.communicate()
    assert sides(data()) == ({"step"}, {"fetch"})


def test_open_calls_of_a_killed_program_stay_on_their_side(record, data):
    record("solve { check { 100 } thread { solve { check { 300 } kill } } }")
    report = data()
    assert totals(report["main_scopes"]) == {"solve": 400, "solve/check": 100}
    assert totals(report["worker_scopes"]) == {"solve": 300, "solve/check": 300}
    assert [report[key][0]["open"] for key in ("main_scopes", "worker_scopes")] == [1, 1]


def test_forks_that_share_a_file_and_folded_threads_are_workers(record, data):
    record("step { 1 } x300 { fork { serve { 1 } } } x100 { thread { serve { 1 } } }")
    report = data()
    assert len(report["processes"]) < 300
    assert (totals(report["worker_scopes"]), report["workers"]["threads"]) == ({"serve": 400}, 400)


def test_forks_of_a_parent_without_scopes_are_alike_in_a_shared_file(record, data):
    record("x300 { fork { serve { 1 } } }")
    assert sides(data()) is None


def test_a_programs_own_report_has_its_threads_apart(record):
    tables = shares(record(f"{SHARED} print").stdout)
    assert tables["Call tree, workers"] == {"solve": "75.0%", "idle": "25.0%"}


@pytest.mark.usefixtures("yajl")
def test_a_traces_backward_pass_stays_with_its_caller(data, tmp_path):
    assert sides(data(source=save(tmp_path / "plain.json", training()))) is None
    events = [*training(), call("pin", 0, 2000, tid=HOST + 1)]
    report = data(source=save(tmp_path / "pinned.json", events))
    assert sides(report)[1] == {"pin"}
    launched = [report[key][0]["device_ns"] for key in ("scopes", "main_scopes")]
    assert launched == [3 * 610_000] * 2


@pytest.mark.usefixtures("yajl")
def test_a_trace_with_no_first_thread_has_no_workers(data, tmp_path):
    events = [call("a", 0, 10, pid=1, tid=1), call("b", 0, 10, pid=2, tid=7)]
    assert sides(data(source=save(tmp_path / "trace.json", events))) is None


def test_the_page_has_a_flame_graph_and_tables_for_each_side(record, open_report):
    record(SHARED)
    page = open_report("out")
    assert "of the main thread's time" in page.text("#summary")
    assert "By self time, workers" in page.text("#scopes")
    for side, expected in [
        ("scope", {"solve": "50.0%", "check": "25.0%", "save": "50.0%"}),
        ("worker", {"solve": "75.0%", "idle": "25.0%"}),
    ]:
        names = page.texts(f"#{side}-tree td:first-child span[title]")
        assert dict(zip(names, page.texts(f"#{side}-tree td.share"), strict=True)) == expected
        frames = page.each(f"#{side}-flame .frame", "e.ariaLabel.split(', ')[0]")
        assert set(frames[1:]) == set(expected)
    assert page.text("#workers h2") == "Flame graph, workers"
