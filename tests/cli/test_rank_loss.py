"""Where a straggler loses its time, in real MPI jobs on the exact clock of tests/mpi/clock.c."""

import json
from pathlib import Path

import pytest
from mpi_jobs import find_mpi

MS = 1_000_000


@pytest.fixture
def mpi(build_dir, require):
    return find_mpi("mpich", build_dir, require)


@pytest.fixture
def record(mpi):
    return lambda place: mpi.report_of(*mpi.exactly, mpi.jobs.with_name("late_rank-mpich"), place)


def headline(mpi, recording):
    return " ".join(mpi.run(mpi.lapwing, "report", recording).stdout.split("\n\n")[0].split())


def test_the_scope_is_named_and_a_slow_start_is_not(mpi, record):
    report = record("solve")
    (barrier,) = report["barriers"]
    loss = barrier["loss"]
    assert loss["path"] == report["scopes"][loss["scope"]]["path"] == ["epoch", "step", "solve"]
    assert loss["excess_ns"] == pytest.approx(29 * 19 * MS, rel=0.001)
    assert headline(mpi, "out").endswith(
        " of the time. It spent 551 ms more than the others in epoch › step › solve."
    )


def test_a_scope_that_runs_once_around_the_rounds_can_be_the_place(record):
    assert record("epoch")["barriers"][0]["loss"]["path"] == ["epoch"]


def test_a_saved_report_keeps_the_place_unless_a_filter_hid_it(mpi, record, yajl):
    Path("whole.json").write_text(json.dumps(record("load")))
    Path("cut.json").write_text(json.dumps(mpi.report("out", "--depth", "1")))
    assert headline(mpi, "whole.json").endswith(" in epoch › step › load.")
    assert headline(mpi, "cut.json").endswith(" of the time.")


def test_a_job_without_scopes_of_its_own_names_no_place(mpi):
    (barrier,) = mpi.report_of(*mpi.exactly, mpi.example)["barriers"]
    assert barrier["straggler"] == 2
    assert "loss" not in barrier
