"""Four real ranks under each MPI: scopes, barriers and clocks.

Where times matter, the ranks run on the clock of tests/mpi/clock.c, and so the figures are exact.
"""

import json
import os
import random
import signal
import time
from pathlib import Path

import pytest
import trace_processor
from mpi_jobs import LAUNCHERS, blame, counts, find_mpi, stragglers, warnings

MS = 1_000_000
LATENCY_NS = 1000  # Of a collective, on the exact clock.


@pytest.fixture(params=LAUNCHERS)
def mpi(request, build_dir, require):
    return find_mpi(request.param, build_dir, require)


def slow(rank):
    """The blame for 30 rounds in which a rank of tests/mpi/jobs.c works 20 ms, and the rest 1."""
    return 29, rank, {rank: (29, 29 * 19 * MS)}


def offsets(report):
    ranks = [each for each in report["processes"] if each["rank"] is not None]
    return [each["clock_offset_ns"] for each in sorted(ranks, key=lambda each: each["rank"])]


@pytest.mark.parametrize("inside", [False, True], ids=["around mpirun", "as each rank"])
def test_a_rank_that_is_a_tenth_slower_is_named(mpi, inside):
    start = [*mpi.mpirun, *mpi.record()] if inside else [*mpi.record(), *mpi.mpirun]
    result = mpi.run(*start, *mpi.exactly, mpi.example)
    assert result.stdout == "The sum is 6.\n"
    report = mpi.report()
    assert blame(report) == {"MPI_Allreduce": (39, 2, {2: (39, 39 * 10 * MS)})}
    [barrier] = report["barriers"]
    assert barrier["total_ns"] == 39 * (110 * MS + LATENCY_NS)
    assert barrier["gap_first_ns"] == barrier["gap_second_to_last_ns"] == 10 * MS
    assert counts(report) == {"MPI_Init": 4, "MPI_Allreduce": 160, "MPI_Finalize": 4}
    [calls] = [scope for scope in report["scopes"] if scope["path"] == ["MPI_Allreduce"]]
    assert calls["total_ns"] == 40 * (3 * 10 * MS + 4 * LATENCY_NS)
    assert offsets(report) == [0] * 4
    assert not warnings(report)


def test_on_the_real_clock_every_round_is_whole_and_no_clock_is_moved(mpi):
    report = mpi.report_of(mpi.jobs, "slow_last")
    [barrier] = report["barriers"]
    assert (barrier["rounds"], barrier["incomplete_rounds"], barrier["open_rounds"]) == (29, 0, 0)
    assert offsets(report) == [0] * 4
    assert not warnings(report)


def test_skewed_clocks_are_measured_and_change_no_figure(mpi):
    skews = [3600 * 10**9, -86400 * 10**9, 0, 7 * MS]
    for rank, skew in enumerate(skews):
        mpi.set_clock(rank, skew=skew)
    report = mpi.report_of(*mpi.exactly, mpi.jobs, "slow_last")
    assert blame(report) == {"MPI_Barrier": slow(3)}
    assert offsets(report) == [skew - skews[0] for skew in skews]


def test_skewed_and_drifting_clocks_line_up_in_a_trace(mpi, require):
    mpi.set_clock(0, skew=3600 * 10**9)
    mpi.set_clock(1, skew=-86400 * 10**9)
    mpi.set_clock(3, skew=7 * 10**9, gain=2000)
    mpi.run(*mpi.record("--timeline"), *mpi.mpirun, *mpi.exactly, mpi.example)
    # Rank 3's clock makes 10.02 ms of each wait, and gains 8.8 ms in all.
    waiting = 39 * (10 * MS + 20_002 / 3)
    assert blame(mpi.report()) == {
        "MPI_Allreduce": (39, 2, {2: (39, pytest.approx(waiting, abs=39))})
    }

    mpi.run(mpi.lapwing, "report", "out", "--format", "perfetto", "-o", "trace")
    require(trace_processor.ENGINE, "Perfetto's trace processor (make deps)")
    [calls] = trace_processor.query(
        "trace", "select ts + dur from slice where name = 'MPI_Allreduce' order by track_id, ts"
    )
    first = min(end for [end] in calls)
    exits = [first + number * (110 * MS + LATENCY_NS) for number in range(40)]
    assert [end for [end] in calls] == pytest.approx(4 * exits, rel=0, abs=10)


def test_uneven_exits_do_not_shift_the_blame_within_a_host(mpi):
    """Rank 0 leaves 40 ms late and so comes last, though rank 3 spends least time inside."""
    mpi.set_clock(0, linger=40 * MS)
    waiting = pytest.approx(29 * (40 + 40 + 21) * MS / 3, abs=1)
    report = mpi.report_of(*mpi.exactly, mpi.jobs, "slow_last")
    assert blame(report) == {"MPI_Barrier": (29, 0, {0: (29, waiting)})}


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
    assert blame(mpi.report_of(*mpi.exactly, mpi.jobs, "communicators")) == {
        "MPI_Barrier (ranks 0,2)": slow(2),
        "MPI_Barrier (ranks 1,3)": slow(1),
        "MPI_Barrier (ranks 1-3)": slow(1),
        "MPI_Barrier on step (copy 1)": slow(3),
        "MPI_Barrier on merged (copy 1)": slow(0),
    }


def test_threads_keep_their_communicators_apart(mpi):
    report = mpi.report_of(*mpi.exactly, mpi.jobs, "threads")
    assert counts(report)["MPI_Init_thread"] == 4
    assert blame(report) == {
        "MPI_Barrier (copy 1)": slow(1),
        "MPI_Barrier (copy 2)": slow(3),
    }


def test_jobs_in_one_recording_stay_apart(mpi):
    together = '"$@" slow_first & "$@" slow_last; wait; "$@" slow_last'
    mpi.run(*mpi.record(), "sh", "-c", together, "sh", *mpi.mpirun, *mpi.exactly, mpi.jobs)
    found = blame(mpi.report())
    first, second, third = (found[f"MPI_Barrier (job {number})"] for number in (1, 2, 3))
    assert (first, second) in [(slow(0), slow(3)), (slow(3), slow(0))]
    assert third == slow(3)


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
    with mpi.start(*mpi.record(), *mpi.mpirun, *mpi.exactly, mpi.jobs, "hang") as job:
        try:
            live = wait_for_hang(mpi)
            top = mpi.run(mpi.lapwing, "top", "out", "--stuck", "100ms", "--interval", "300ms")
            os.kill(next(p["pid"] for p in live["processes"] if p["rank"] == 3), signal.SIGKILL)
            job.communicate(timeout=60)
        finally:
            job.terminate()
    for report in live, mpi.report():
        assert blame(report) == {"MPI_Barrier": slow(1)}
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
