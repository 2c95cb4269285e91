"""Four real ranks under each MPI: scopes, barriers and clocks."""

import json
import os
import random
import shutil
import signal
import statistics
import time
from pathlib import Path

import pytest
import trace_processor
from mpi_jobs import LAUNCHERS, counts, find_mpi, stragglers, warnings

SKEWS = [3600, -86400, 0, 7]  # Of each rank's clocks, in seconds.
SKEWED = """
rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
case $rank in 0) skew=+3600;; 1) skew=-86400;; 2) skew=+0;; 3) skew="+7 x1.02";; esac
FAKETIME_DONT_FAKE_MONOTONIC=0 exec faketime -f "$skew" "$@"
"""
LINGERING = """
#include <mpi.h>
#include <unistd.h>
int MPI_Barrier(MPI_Comm comm)
{
    int rank, result = PMPI_Barrier(comm);
    PMPI_Comm_rank(comm, &rank);
    if (rank == 0)
        usleep(40000);
    return result;
}
"""


@pytest.fixture(params=LAUNCHERS)
def mpi(request, build_dir, require):
    return find_mpi(request.param, build_dir, require)


@pytest.mark.parametrize("inside", [False, True], ids=["around mpirun", "as each rank"])
def test_a_rank_that_is_a_tenth_slower_is_named(mpi, inside):
    start = [*mpi.mpirun, *mpi.record()] if inside else [*mpi.record(), *mpi.mpirun]
    result = mpi.run(*start, mpi.example)
    assert result.stdout == "The sum is 6.\n"
    report = mpi.report()
    assert stragglers(report) == {"MPI_Allreduce": (39, 2)}
    assert counts(report) == {"MPI_Init": 4, "MPI_Allreduce": 160, "MPI_Finalize": 4}
    ranks = [process for process in report["processes"] if process["rank"] is not None]
    assert [process["clock_offset_ns"] for process in ranks] == [0] * 4
    assert not warnings(report)


def test_skewed_clocks_change_no_verdict_and_line_up_in_a_trace(mpi, require):
    require(shutil.which("faketime"), "faketime (make deps)")
    mpi.run(*mpi.record("--timeline"), *mpi.mpirun, "sh", "-c", SKEWED, "sh", mpi.example)
    report = mpi.report()
    assert stragglers(report) == {"MPI_Allreduce": (39, 2)}
    offsets = {each["rank"]: each["clock_offset_ns"] for each in report["processes"]}
    expected = [skew - SKEWS[0] for skew in SKEWS]
    assert [offsets[rank] / 1e9 for rank in range(4)] == pytest.approx(expected, abs=1)

    mpi.run(mpi.lapwing, "report", "out", "--format", "perfetto", "-o", "trace")
    require(trace_processor.ENGINE, "Perfetto's trace processor (make deps)")
    [calls] = trace_processor.query(
        "trace", "select ts, ts + dur from slice where name = 'MPI_Allreduce' order by track_id, ts"
    )
    assert len(calls) == 160
    rounds = [calls[number::40] for number in range(40)]
    # Rank 3's clock gains over 80 ms from the first round to the last.
    for part in rounds[:10], rounds[-10:]:
        exits = [sorted(end for _, end in each) for each in part]
        assert statistics.median(ends[-1] - ends[0] for ends in exits) < 15e6
    assert min(start for start, _ in calls) > 0
    assert max(end for _, end in calls) < 120e9


def test_uneven_exits_do_not_shift_the_blame_within_a_host(mpi):
    """Rank 0 leaves late and so comes last, though rank 3 spends least time inside."""
    Path("lingering.c").write_text(LINGERING)
    mpi.compile("-shared", "-fPIC", "lingering.c", "-o", "lingering.so")
    mpi.settings["LD_PRELOAD"] += f":{Path('lingering.so').resolve()}"
    assert stragglers(mpi.report_of(mpi.jobs, "slow_last")) == {"MPI_Barrier": (29, 0)}


def test_a_programs_own_scopes_hold_its_mpi_calls(mpi):
    report = mpi.report_of(mpi.jobs, "calls")
    once = ["Barrier", "Allgather", "Alltoall", "Bcast", "Sendrecv", "Send", "Wait"]
    assert counts(report) == {
        "MPI_Init": 4,
        "step": 12,
        "step/MPI_Allreduce": 24,
        **{f"step/MPI_{name}": 12 for name in once},
        "MPI_Finalize": 4,
    }
    waited_for = ["Barrier", "Allreduce", "Allgather", "Alltoall"]
    assert stragglers(report) == {f"MPI_{name}": (2, None) for name in waited_for}


def test_each_communicator_has_its_own_rounds(mpi):
    assert stragglers(mpi.report_of(mpi.jobs, "communicators")) == {
        "MPI_Barrier (ranks 0,2)": (29, 2),
        "MPI_Barrier (ranks 1,3)": (29, 1),
        "MPI_Barrier (ranks 1-3)": (29, 1),
        "MPI_Barrier on step (copy 1)": (29, 3),
        "MPI_Barrier on merged (copy 1)": (29, 0),
    }


def test_threads_keep_their_communicators_apart(mpi):
    report = mpi.report_of(mpi.jobs, "threads")
    assert counts(report)["MPI_Init_thread"] == 4
    assert stragglers(report) == {
        "MPI_Barrier (copy 1)": (29, 1),
        "MPI_Barrier (copy 2)": (29, 3),
    }


def test_jobs_in_one_recording_stay_apart(mpi):
    together = '"$@" slow_first & "$@" slow_last; wait; "$@" slow_last'
    mpi.run(*mpi.record(), "sh", "-c", together, "sh", *mpi.mpirun, mpi.jobs)
    found = stragglers(mpi.report())
    assert {found["MPI_Barrier (job 1)"], found["MPI_Barrier (job 2)"]} == {(29, 0), (29, 3)}
    assert found["MPI_Barrier (job 3)"] == (29, 3)


def test_windows_are_bounded_and_say_so(mpi):
    report = mpi.report_of(mpi.jobs, "overflow")
    assert stragglers(report)["MPI_Barrier"][0] == 4094
    assert len(report["barriers"]) == 1 + 64
    assert counts(report)["MPI_Barrier"] == 4 * (4200 + 66)
    assert warnings(report) == {"rounds_dropped", "barriers_full"}
    assert "only the latest 4094 of its 4200 rounds" in json.dumps(report["warnings"])


def test_one_rank_or_one_file_has_scopes_but_no_barriers(mpi):
    mpi.run(*mpi.mpirun, *mpi.record(), mpi.jobs, "slow_first")
    pid = next(each["pid"] for each in mpi.report()["processes"] if each["rank"] == 2)
    for what in ["out", "--rank", "2"], [next(Path("out").glob(f"{pid}-*"))]:
        report = mpi.report(*what)
        assert (counts(report)["MPI_Barrier"], report["barriers"]) == (30, [])
        assert not warnings(report)
        view = mpi.run(mpi.lapwing, "report", *what, "--view", "barriers").stdout
        assert "need every rank" in view
    assert not warnings(mpi.report(next(Path("out").glob("0-*"))))


def wait_for_hang(mpi):
    for _ in range(600):
        result = mpi.run(mpi.lapwing, "report", "out", "--format", "json", check=False)
        report = json.loads(result.stdout) if result.returncode == 0 else {"scopes": []}
        calls = [(scope["count"], scope["open"]) for scope in report["scopes"]]
        if (120, 3) in calls:
            return mpi.report()
        time.sleep(0.1)
    pytest.fail("the job never reached its hang")


def test_a_hang_names_the_rank_that_is_awaited_even_after_a_kill(mpi):
    with mpi.start(*mpi.record(), *mpi.mpirun, mpi.jobs, "hang") as job:
        try:
            live = wait_for_hang(mpi)
            top = mpi.run(mpi.lapwing, "top", "out", "--stuck", "100ms", "--interval", "300ms")
            os.kill(next(p["pid"] for p in live["processes"] if p["rank"] == 3), signal.SIGKILL)
            job.communicate(timeout=60)
        finally:
            job.terminate()
    for report in live, mpi.report():
        assert stragglers(report) == {"MPI_Barrier": (29, 1)}
        assert report["barriers"][0]["awaited"] == [3]
    assert "rank 0, rank 1, rank 2 in MPI_Barrier\n" in top.stdout
    assert "\nMPI_Barrier is waiting for rank 3\n" in top.stdout
    assert "\nMPI_Barrier was waiting for rank 3\n" in mpi.run(mpi.lapwing, "top", "out").stdout


def test_a_job_runs_on_when_only_some_ranks_are_recorded(mpi):
    job = [mpi.jobs, "slow_first"]
    mpi.run(*mpi.launcher, "-n", "2", *mpi.record(), *job, ":", "-n", "2", *job)
    report = mpi.report()
    assert stragglers(report) == {"MPI_Barrier": (0, None)}
    assert report["barriers"][0]["incomplete_rounds"] == 30
    assert [each["code"] for each in report["warnings"]].count("missing_ranks") == 1


def test_a_cut_file_is_not_blamed_on_how_the_job_was_started(build_dir, require):
    mpi = find_mpi("mpich", build_dir, require)
    mpi.report_of(mpi.jobs, "slow_first")
    first, *others = Path("out").glob("[1-9]*.lapwing")
    for size in 2048, 100:
        os.truncate(first, size)
        messages = {each["code"]: each["message"] for each in mpi.report()["warnings"]}
        assert messages["missing_ranks"].startswith("Only 3 of 4 MPI ranks could be read")
    for path in others:
        os.truncate(path, 100)
    assert warnings(mpi.report()) == set()


def test_damaged_windows_never_crash_the_reader(build_dir, require):
    mpi = find_mpi("mpich", build_dir, require)
    mpi.report_of(mpi.jobs, "slow_first")
    path = max(Path("out").glob("*.lapwing"))
    sound, generator = path.read_bytes(), random.Random(6)
    window = sound.index(b"MPI_COMM_WORLD") - 64
    for _ in range(100):
        data = bytearray(sound)
        for reach in 32, 1200:
            at = window + generator.randrange(0, reach, 4)
            data[at : at + 4] = generator.choice([b"\xff" * 4, bytes(4), generator.randbytes(4)])
        path.write_bytes(data)
        assert counts(mpi.report())["MPI_Barrier"] == 120
