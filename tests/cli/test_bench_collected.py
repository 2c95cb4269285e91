"""What `lapwing bench` keeps of the scopes, phases and stats that its commands record."""

import json
import os
import shlex
import signal
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest

MIB = 1 << 20


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/collected.c").read_text())


@pytest.fixture
def run(lapwing):
    def call(*words):
        command = [str(word) for word in (lapwing, *words)]
        result = subprocess.run(
            command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return call


@pytest.fixture
def bench(run):
    def call(*commands, runs=3, warmup=1, flags=()):
        words = ["-o", "out", "--gpus=none", "--runs", runs, "--warmup", warmup, *flags]
        words += [f"--command={command}" for command in commands]
        return json.loads(run("bench", "--format=json", *words))

    return call


def shell(script):
    return f"sh -c {shlex.quote(script)}"


def candidates(report):
    return report["benchmarks"][-1]["candidates"]


def rows(candidate, kind="scope"):
    """{path: runs}. A path starts with any set."""
    paths, found = [], {}
    for row in candidate["collected"]:
        above = row["set"] if row["parent"] is None else paths[row["parent"]]
        paths.append(f"{above}/{row['name']}".lstrip("/"))
        if row["kind"] == kind:
            found[paths[-1]] = row["runs"]
    return found


def warnings(report, code):
    return [each["message"] for each in report["warnings"] if each["code"] == code]


def size_of_recording():
    (file,) = Path("out").iterdir()
    return file.stat().st_size


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_every_kind_is_kept_for_each_timed_run(bench, program, source_dir):
    report = bench(f"{program} kinds 4", f"{program} kinds 40", "true")
    jsonschema.validate(report, json.loads((source_dir / "docs/report.schema.json").read_text()))
    few, many, silent = candidates(report)
    assert report["benchmarks"][0]["collects"] and silent["collected"] == []
    for candidate, steps in ((few, 4), (many, 40)):
        scopes = rows(candidate)
        assert list(scopes) == ["execute", "execute/step", "execute/step/attention"]
        assert scopes["execute/step/attention"]["calls"]["count"] == [steps] * 3
        assert rows(candidate, "phase")["execute"]["runs"] == [1] * 3
        token = rows(candidate, "durations")["model/token"]["calls"]
        assert token["total"] == [500 * steps * (steps + 1)] * 3
        assert token["first_total"] == [1000] * 3
        assert rows(candidate, "values")["loss"]["calls"]["total"] == [-0.1] * 3
        assert rows(candidate, "counter")["queue"]["calls"]["total"] == [1e-9] * 3
        (starts,) = {tuple(row["runs"]["started_unix_ns"]) for row in candidate["collected"]}
        assert report["benchmarks"][0]["started_unix_ns"] < starts[0] < starts[1] < starts[2]
        assert all(row["runs"]["round"] == [0, 1, 2] for row in candidate["collected"])
        assert candidate["unclean_runs"] == 0


def test_appended_benchmarks_keep_their_own(bench, program):
    bench(f"{program} kinds 2")
    report = bench(f"{program} roots 1 a", f"{program} roots 1 b", flags=["--append"])
    names = [[next(iter(rows(one))) for one in each["candidates"]] for each in report["benchmarks"]]
    assert names == [["execute"], ["agggggggg", "bgggggggg"]]


def test_only_the_commands_record_and_their_folder_goes(bench, program):
    note = 'echo "[$LAPWING_OUTPUT]" >> '
    steps = ["--setup", shell(f"{note}steps"), "--prepare", shell(f"{note}steps")]
    command = shell(f'{note}runs; {program} kinds 1; ls "$LAPWING_OUTPUT/.." >> listed')
    bench(command, flags=steps)
    assert Path("steps").read_text().split() == ["[]"] * 5
    folders = [Path(line[1:-1]) for line in Path("runs").read_text().split()]
    assert Path("listed").read_text().split() == [folder.name for folder in folders]
    assert len(set(folders)) == 4 and not folders[0].parent.exists()


def test_recording_can_be_turned_off(bench, program, monkeypatch):
    monkeypatch.setenv("LAPWING_ENABLE", "0")
    report = bench(shell(f'{program} kinds 1 && test -z "$LAPWING_OUTPUT"'))
    assert not report["benchmarks"][0]["collects"] and "collected" not in candidates(report)[0]


def test_a_run_around_the_benchmark_gets_no_file_of_its_runs(run, lapwing, program):
    inner = [lapwing, "bench", "-o", "out", "--runs", 3, "--", program, "kinds", 1]
    run("run", "-o", "outer", "--", *inner)
    assert len(list(Path("outer").glob("*.lapwing"))) == 1


def test_a_process_left_behind_is_in_no_later_run(bench, program):
    first = f"touch started; {program} linger > /dev/null 2>&1 &"
    later = "touch go; until test -e done; do sleep 0.01; done"
    script = f"{program} kinds 1; if test -e started; then {later}; else {first} fi"
    (only,) = candidates(bench(shell(script), warmup=0))
    assert Path("done").exists() and "left behind" not in rows(only)
    assert rows(only)["execute"]["calls"]["count"] == [1, 1, 1]


def test_a_live_or_killed_benchmark_shows_its_runs_and_leaves_no_folder(run, lapwing, program):
    hang = 'echo "$LAPWING_OUTPUT" > new; mv new folder; exec sleep 100'
    script = f"{program} kinds 1; echo >> runs; if test $(wc -l < runs) = 4; then {hang}; fi"
    words = [lapwing, "bench", "-o", "out", "--runs=9", "--warmup=0", "-c", shell(script)]

    def rounds():
        (only,) = candidates(json.loads(run("report", "out", "--format=json")))
        return rows(only)["execute"]["round"]

    with subprocess.Popen(words, stdin=subprocess.DEVNULL, start_new_session=True) as launcher:
        try:
            wait_until(Path("folder").exists)
            scratch = Path(Path("folder").read_text().strip()).parent
            assert scratch.stat().st_mode & 0o777 == 0o700
            assert rounds() == [0, 1, 2]
        finally:
            os.killpg(launcher.pid, signal.SIGKILL)
    wait_until(lambda: not scratch.exists())
    assert rounds() == [0, 1, 2]


@pytest.mark.parametrize("mode", ["exit", "_exit"])
def test_the_command_itself_may_end_inside_a_scope(bench, program, mode):
    (only,) = candidates(bench(f"{program} {mode}"))
    assert only["unclean_runs"] == 0
    assert rows(only, "phase")["work"]["runs"] == [0, 0, 0]
    assert rows(only)["work"]["calls"]["count"] == [1, 1, 1]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("{} die; true", 'a process died inside the scope "work"'),
        ("{} fail", 'a callback failed the phase "load"'),
        ("LAPWING_MEMORY_LIMIT=1M {} roots 9000", "the recording was full"),
        ('{} kinds 1; truncate -s 2000 "$LAPWING_OUTPUT"/*.lapwing', "could not be read whole"),
        ('{} kinds 1; truncate -s 0 "$LAPWING_OUTPUT"/*.lapwing', "could not be read whole"),
    ],
)
def test_an_unclean_run_is_counted_and_not_kept(bench, program, script, cause):
    report = bench(
        f"{program} kinds 1", shell(script.format(program)), flags=["--name=a", "--name=b"]
    )
    clean, unclean = candidates(report)
    assert (clean["unclean_runs"], unclean["unclean_runs"], unclean["collected"]) == (0, 3, [])
    (message,) = warnings(report, "unclean_runs")
    assert message.startswith("In a run of b, ") and cause in message


@pytest.mark.parametrize(("options", "unclean"), [("ro", 0), ("size=4k", 3), ("size=128k", 3)])
def test_dev_shm_may_be_closed_or_full(require, lapwing, program, options, unclean):
    unshare = ["unshare", "--map-root-user", "--mount"]
    require(subprocess.run([*unshare, "true"], check=False).returncode == 0, "mount namespaces")
    script = f'mount -t tmpfs -o {options} small /dev/shm && exec "$@"'
    words = [lapwing, "bench", "-o", "out", "--runs=3", "--format=json", "--warmup=0", "--"]
    command = [*unshare, "sh", "-c", script, "sh", *words, program, "roots", "900"]
    (only,) = candidates(json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL)))
    assert (only["unclean_runs"], len(only["collected"])) == (unclean, 0 if unclean else 900)
    assert len(os.listdir("out")) == 1


def test_an_unclean_warm_up_does_not_count(bench, program):
    report = bench(shell(f"test -e warm || {program} die; touch warm; {program} kinds 1"))
    assert candidates(report)[0]["unclean_runs"] == 0 and not warnings(report, "unclean_runs")


def test_the_runs_own_warning_is_given_once(bench, program):
    (message,) = warnings(bench(f"{program} stray", f"{program} stray 2"), "stray_end")
    assert "had nothing to end" in message


def test_a_secret_in_a_name_is_not_stored(bench, program):
    Path("script").write_text(f"{program} roots 1 password=hunter2")
    assert list(rows(candidates(bench("sh script"))[0])) == ["password=***"]
    assert b"hunter2" not in next(Path("out").iterdir()).read_bytes()


def test_of_200000_paths_the_costliest_are_kept_and_no_time_is_lost(bench, program, monkeypatch):
    monkeypatch.setenv("LAPWING_MAX_NAMES", "300000")
    report = bench(f"{program} paths 200000 a", f"{program} paths 200000 b", runs=2, warmup=0)
    for candidate, stem in zip(candidates(report), "ab", strict=True):
        scopes = rows(candidate)
        assert f"main/{stem}/costly" in scopes and 400 < len(scopes) < 1000
        selves = sum(runs["calls"]["self"][0] for runs in scopes.values() if runs["round"][0] == 0)
        assert selves == pytest.approx(scopes["main"]["calls"]["total"][0], rel=1e-4)
    assert len(warnings(report, "scopes_folded")) == 1 and size_of_recording() < MIB


def test_one_candidate_leaves_room_for_the_other(bench, program):
    report = bench(f"{program} roots 1000 a", f"{program} roots 1000 b")
    assert all(len(rows(candidate)) >= 500 for candidate in candidates(report))


def test_names_that_differ_in_every_run_stay_bounded(bench, program):
    (only,) = candidates(bench(f"{program} varying 100", runs=300))
    scopes = rows(only)
    assert len(scopes) <= 1501 and size_of_recording() < MIB
    assert sum(sum(runs["calls"]["count"]) for runs in scopes.values()) == 300 * 100
    assert scopes["(other scopes)"]["round"][-1] == 299


def test_stats_have_an_allowance_of_their_own(bench, program):
    report = bench(shell(f"{program} roots 3000; {program} stats 3000"))
    assert len(rows(candidates(report)[0], "values")) == 300
    assert len(warnings(report, "rows_left_out")) == 1


def test_thousands_of_runs_keep_fewer_and_fewer_whole_rounds(bench, program):
    report = bench(f"{program} roots 200", f"{program} roots 200 b", runs=1500)
    first, second = [next(iter(rows(each).values()))["round"] for each in candidates(report)]
    gaps = [later - earlier for earlier, later in pairwise(first)]
    assert first == second and first[:300] == list(range(300))
    assert gaps[-1] >= 8 and first[-1] + 2 * gaps[-1] >= 1500
    assert [each["runs"] for each in candidates(report)] == [1500, 1500]
    assert size_of_recording() < 14 * MIB


def test_a_low_memory_limit_costs_whole_rounds_and_no_times(bench, program, monkeypatch):
    monkeypatch.setenv("LAPWING_MEMORY_LIMIT", "1M")
    report = bench(f"{program} roots 300", f"{program} roots 300", runs=200)
    first, second = [next(iter(rows(each).values()))["round"] for each in candidates(report)]
    assert first == second == list(range(len(first))) and 0 < len(first) < 30
    assert [each["runs"] for each in candidates(report)] == [200, 200]
    (message,) = warnings(report, "collection_full")
    assert f"after {len(first)} rounds" in message and not warnings(report, "no_room")


def test_the_report_has_one_short_table(bench, run, program):
    bench(f"{program} kinds 3", shell(f"{program} kinds 5; {program} paths 50 a"))
    text = run("report", "out")
    table = text[text.index("In the median run") : text.index("The columns are")].splitlines()
    cells = [line.split() for line in table]
    assert len(table) == 12 and cells[0][-3:] == ["figure", "1st", "2nd"]
    assert cells[1][:3] == ["execute", "phase", "total"]
    assert ["token", "(model)", "mean", "2.00", "µs", "3.00", "µs"] in cells
    assert any(line[:3] == ["costly", "self", "time"] and len(line) == 5 for line in cells)
    assert "lapwing compare DIR" in " ".join(text.split())
    assert "In the median run" in run("report", "out", "--format=markdown")
    page = run("report", "out", "--format=html")
    assert "In the median run" in page and '"collected"' not in page


def test_silent_commands_have_no_table(bench, run):
    bench("true", "true")
    assert "In the median run" not in run("report", "out")
