"""The ranks of a job: where they come from, `run` as one of them, and their merged report."""

import csv
import io
import json
import os
import random
import shutil
import struct
import subprocess
from pathlib import Path

import jsonschema
import pytest

PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* "NAME" opens a scope, "." ends one, and a number sleeps for that many milliseconds. */
static char **follow(char **word)
{
    for (; *word && strcmp(*word, ".") != 0; word += *word != NULL) {
        if (strcmp(*word, "kill") == 0) {
            raise(SIGKILL);
        } else if (strcmp(*word, "fork") == 0) {
            if (fork() > 0)
                wait(NULL);
        } else if (strcmp(*word, "stat") == 0) {
            lapwing_stat_add_duration(lapwing_stat_get(NULL, "step"), 5);
        } else if (atoi(*word)) {
            usleep(atoi(*word) * 1000);
        } else {
            LAPWING_SCOPE_DYNAMIC(*word);
            word = follow(word + 1);
        }
    }
    return word;
}

int main(int argc, char **argv)
{
    return argc < 2 || *follow(argv + 1);
}
"""

MPIRUNS = {
    "openmpi": "mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader "
    "--mca oob_tcp_if_include lo",
    "mpich": "mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo",
}
HOST_OFFSET, STARTED_WALL_OFFSET = 80, 168  # In a file's header.


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture(autouse=True)
def outside_a_job(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OMPI_COMM", "PMI", "SLURM_", "RANK", "LOCAL_RANK", "WORLD_SIZE")):
            monkeypatch.delenv(name)


@pytest.fixture(params=MPIRUNS)
def mpirun(request, require):
    words = MPIRUNS[request.param].split()
    require(shutil.which(words[0]), words[0])
    return [*words, "-n", "4"]


def call(*command, **variables):
    env = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=False)


@pytest.fixture
def job(program):
    """job(script, ...) records a rank for each script."""

    def record(*scripts):
        for rank, script in enumerate(scripts):
            size = len(scripts)
            call(program, *script.split(), LAPWING_OUTPUT="job", PMI_RANK=rank, PMI_SIZE=size)

    return record


@pytest.fixture
def show(lapwing):
    def output(*options):
        result = call(lapwing, "report", "job", *options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return output


@pytest.fixture
def report(show, source_dir):
    schema = json.loads((source_dir / "docs" / "report.schema.json").read_text())

    def load(*options):
        parsed = json.loads(show("--format", "json", *options))
        jsonschema.validate(parsed, schema)
        return parsed

    return load


def over_ranks(report):
    return {" ".join(scope["path"]): scope["over_ranks"] for scope in report["scopes"]}


def ranks(report):
    return [rank["rank"] for rank in report["ranks"]]


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def files_by_rank(report):
    return {p["rank"]: next(Path("job").glob(f"{p['pid']}-*")) for p in report["processes"]}


STEP = "SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2"


@pytest.mark.parametrize(
    ("variables", "rank"),
    [
        (STEP, 1),
        ("SLURM_PROCID=0 SLURM_NTASKS=4", None),
        ("SLURM_PROCID=0 SLURM_STEP_ID=4294967290", None),
        ("SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1", None),
        (f"{STEP} RANK=5 WORLD_SIZE=8 LOCAL_RANK=1", 5),
        (f"{STEP} OMPI_COMM_WORLD_RANK=6", 6),
        (f"{STEP} PMI_RANK=7", 7),
        ("OMPI_COMM_WORLD_RANK=1 RANK=5 WORLD_SIZE=8 LOCAL_RANK=1", 5),
        ("OMPI_COMM_WORLD_RANK=3 RANK=0 WORLD_SIZE=2", 3),
        ("RANK=1 WORLD_SIZE=2", 1),
        ("RANK=3", None),
        ("PMI_RANK=-1", None),
        ("PMI_RANK=2x", None),
        ("PMI_RANK=99999999999", None),
    ],
)
def test_the_innermost_launcher_gives_the_rank(program, report, variables, rank):
    call("env", *variables.split(), program, "step", LAPWING_OUTPUT="job")
    assert report()["processes"][0]["rank"] == rank


@pytest.mark.parametrize("is_inside", [True, False])
def test_run_works_inside_and_around_mpirun(lapwing, mpirun, program, report, is_inside):
    run = [lapwing, "run", "-o", "job", "--"]
    result = call(*(mpirun + run if is_inside else run + mpirun), program, "step", "1")
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("To see this again") == 1
    assert "over 4 ranks" in result.stderr
    merged = report()
    assert (ranks(merged), codes(merged)) == ([0, 1, 2, 3], [])
    assert over_ranks(merged)["step"]["ranks"] == 4
    assert all(path.suffix == ".lapwing" for path in Path("job").iterdir())


def test_without_a_folder_each_job_gets_one(lapwing, mpirun, program):
    for _ in range(2):
        assert call(*mpirun, lapwing, "run", "--", program, "step").returncode == 0
    assert [len(list(folder.iterdir())) for folder in Path("lapwing-runs").iterdir()] == [8, 8]


def test_racing_ranks_share_one_new_folder_and_one_summary(lapwing):
    script = 'for r in $(seq 0 23); do PMI_RANK=$r "$0" run -- true & done; wait'
    result = call("sh", "-c", script, lapwing, PMI_SIZE=24)
    assert result.stderr.count("To see this again") == 1
    assert [len(list(folder.iterdir())) for folder in Path("lapwing-runs").iterdir()] == [24]


@pytest.mark.parametrize("folder", [["-o", "job"], []])
def test_ranks_whose_clocks_disagree_share_one_summary(lapwing, require, folder):
    require(shutil.which("faketime"), "faketime (make deps)")
    run = [lapwing, "run", *folder, "--", "true"]
    results = [
        call("faketime", "-f", skew, *run, PMI_RANK=rank, PMI_SIZE=4)
        for rank, skew in enumerate(["-1d", "+1h", "+1m", "+0"])
    ]
    assert ["To see this again" in result.stderr for result in results] == [False] * 3 + [True]
    assert [len(list(path.iterdir())) for path in Path().glob("job" if folder else "*/*")] == [4]


@pytest.mark.parametrize(("idle_seconds", "folders"), [(60, 1), (700, 2)])
def test_a_long_idle_job_file_is_of_an_earlier_job(lapwing, idle_seconds, folders):
    call(lapwing, "run", "--", "true", PMI_RANK=0, PMI_SIZE=3)
    [job_file] = Path("lapwing-runs").glob(".job-*")
    os.utime(job_file, (0, job_file.stat().st_mtime - idle_seconds))
    result = call(lapwing, "run", "--", "true", PMI_RANK=1, PMI_SIZE=3)
    assert len(list(Path("lapwing-runs").glob("2*"))) == folders
    # In one job, rank 2 is by now taken to be on a host with a disk of its own.
    assert ("To see this again" in result.stderr) == (folders == 1)


def test_the_first_rank_to_fail_prints_the_summary(lapwing, program):
    results = [
        call(lapwing, "run", "-o", "job", "--", program, *words, PMI_RANK=rank, PMI_SIZE=3)
        for rank, words in enumerate([["step"], ["step", "kill"], ["step"]])
    ]
    assert [bool(result.stderr) for result in results] == [False, True, False]
    assert "Rank 1 was killed by SIGKILL in step" in results[1].stderr


def test_a_second_job_is_kept_and_warned_of(lapwing, program, report):
    for rank in [0, 1, 0, 1]:
        call(lapwing, "run", "-o", "job", "--", program, "step", PMI_RANK=rank, PMI_SIZE=2)
    merged = report()
    assert codes(merged) == ["several_jobs"]
    assert [repeat["count"] for repeat in merged["scopes"][0]["repeats"]] == [2, 2]


def test_a_task_around_torchrun_is_not_one_of_its_ranks(lapwing, program, report):
    workers = 'for r in 0 1; do RANK=$r LOCAL_RANK=$r WORLD_SIZE=2 "$0" step; done'
    call("env", *STEP.split(), lapwing, "run", "-o", "job", "--", "sh", "-c", workers, program)
    assert [process["rank"] for process in report()["processes"]] == [None, 0, 1]
    assert codes(report()) == []
    assert [process["rank"] for process in report("--rank", "1")["processes"]] == [1]


def test_a_rank_that_skips_a_path_counts_as_zero(job, report):
    job("step 1", "step save 300", "step 1")
    merged = report()
    save, step = over_ranks(merged)["step save"], over_ranks(merged)["step"]
    total = merged["scopes"][1]["total_ns"]
    assert (save["ranks"], save["slowest_rank"], save["each_ns"]) == (1, 1, [0, total, 0])
    assert (save["min_ns"], save["max_ns"]) == (0, total)
    assert save["mean_ns"] == pytest.approx(total / 3, abs=1)
    assert (step["ranks"], step["slowest_rank"]) == (3, 1)
    assert (step["min_ns"], step["max_ns"]) == (min(step["each_ns"]), max(step["each_ns"]))
    assert [rank["scopes_ns"] for rank in merged["ranks"]] == step["each_ns"]
    assert "repeats" not in merged["scopes"][0]


def test_no_child_is_above_its_parent(job, report):
    chance = random.Random(6)

    def tree(depth):
        names = chance.sample("abcd", chance.randint(1, 3)) if depth else []
        return " ".join(f"{name} {tree(depth - 1)} ." for name in names)

    job(*(tree(4) + chance.choice(["", " a b c 2 kill"]) for _ in range(12)))
    scopes = report()["scopes"]
    assert sum("each_ns" in scope["over_ranks"] for scope in scopes) == 32 < len(scopes)
    for scope in (scope for scope in scopes if scope["parent"] is not None):
        child, parent = scope["over_ranks"], scopes[scope["parent"]]["over_ranks"]
        assert all(child[key] <= parent[key] for key in ["ranks", "min_ns", "mean_ns", "max_ns"])
        assert "each_ns" in parent or "each_ns" not in child


def test_a_ranks_children_count_with_it(job, report):
    job("step", "fork step 1")
    merged = report()
    assert [rank["processes"] for rank in merged["ranks"]] == [1, 2]
    assert over_ranks(merged)["step"]["ranks"] == 2
    one = report("--rank", "1")
    assert (ranks(one), codes(one), one["scopes"][0]["count"]) == ([1], [], 2)
    assert one["scopes"][0]["total_ns"] == over_ranks(merged)["step"]["each_ns"][1]


def test_every_format_has_the_same_figures(job, show, report):
    job("step 1", "step save 300")
    save = over_ranks(report())["step save"]
    row = list(csv.DictReader(io.StringIO(show("--view", "ranks", "--format", "csv"))))[1]
    assert (row["path"], row["ranks"], row["slowest_rank"]) == ("step > save", "1", "1")
    assert (int(row["mean_ns"]), row["estimated"]) == (save["mean_ns"], "false")
    assert show("--view", "ranks").splitlines()[2].split()[-2:] == ["2.00×", "1"]
    assert "| slowest |" in show("--format", "markdown")
    assert "save" not in show("--view", "ranks", "--depth", "1")


def test_the_view_of_processes(job, show):
    job("step 1", "step save 300 kill")
    rows = csv.DictReader(io.StringIO(show("--view", "processes", "--format", "csv")))
    assert [(row["rank"], row["state"]) for row in rows] == [("0", "exited"), ("1", "vanished")]
    assert "└─ step" in show("--view", "processes")


@pytest.mark.parametrize(("rank", "message"), [("5", "has no rank 5"), ("0,1", "one rank's")])
def test_a_wrong_rank_is_an_error(job, lapwing, rank, message):
    job("step", "step")
    result = call(lapwing, "report", "job", "--rank", rank)
    assert result.returncode == 2
    assert message in result.stderr


def test_hosts_merge_though_their_clocks_disagree(job, report, show):
    job("step 1", "step 1")
    path = files_by_rank(report())[1]
    data = bytearray(path.read_bytes())
    struct.pack_into("64s", data, HOST_OFFSET, b"other")
    (started,) = struct.unpack_from("<q", data, STARTED_WALL_OFFSET)
    struct.pack_into("<q", data, STARTED_WALL_OFFSET, started + 3600 * 10**9)
    path.write_bytes(data)
    shutil.copy(path, "job/copied twice.lapwing")
    merged = report()
    assert (merged["ranks"][1]["host"], merged["scopes"][0]["count"]) == ("other", 2)
    longest = max(process["wall_ns"] for process in merged["processes"])
    assert merged["usage"]["wall_ns"] == longest
    assert "repeats" not in merged["usage"]
    assert "(other)" in show("--view", "processes")


def test_a_damaged_file_costs_only_its_rank(job, report):
    job("step 1", "step 1", "step 1")
    whole = report()
    files_by_rank(whole)[1].write_bytes(b"rubbish" * 500)
    merged = report()
    assert (ranks(merged), codes(merged)) == ([0, 2], ["unreadable_file", "missing_ranks"])
    assert over_ranks(merged)["step"]["each_ns"] == over_ranks(whole)["step"]["each_ns"][::2]
    assert "the first that it lacks is 1" in merged["warnings"][1]["message"]


def test_a_stat_includes_the_scopes_of_its_name_in_other_ranks(job, report):
    job("step", "stat")
    assert [(stat["name"], stat["count"]) for stat in report()["stats"]] == [("step", 2)]
