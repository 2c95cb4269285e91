"""What MPI 4 and 5 added: large counts, sessions and the standard ABI. Also MPICH's relatives."""

import os
import sys
from pathlib import Path

import pytest
from mpi_jobs import LAUNCHERS, counts, find_mpi, rounds, warnings

# Rank 0 uses the ordinary form. 2^32 items of no size are not an empty call.
MIXED_COUNTS = """
#include <mpi.h>
int main(void)
{
    int rank, sum, none[2];
    MPI_Datatype empty;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    for (int i = 0; i < 5; i++) {
        if (rank)
            MPI_Allreduce_c(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        else
            MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allreduce_c(&rank, &sum, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allgather_c(none, 1LL << 32, empty, none + 1, 1LL << 32, empty, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return sum != 6;
}
"""
TOO_LARGE = """
#include <mpi.h>
#include <stdint.h>
__attribute__((weak)) int MPI_Bcast_c(void *, int64_t, MPI_Datatype, int, MPI_Comm);
__attribute__((weak)) int MPI_Reduce_scatter_c(void *, void *, const int64_t *, MPI_Datatype,
                                               MPI_Op, MPI_Comm);
int main(void)
{
    int64_t count = (1LL << 32) + 1;
    char bytes[2];
    MPI_Init(0, 0);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int one = MPI_Bcast_c(bytes, count, MPI_BYTE, 0, MPI_COMM_SELF);
    int array = MPI_Reduce_scatter_c(bytes, bytes + 1, &count, MPI_BYTE, MPI_BOR, MPI_COMM_SELF);
    MPI_Finalize();
    return one != MPI_ERR_ARG || array != MPI_ERR_ARG;
}
"""
SESSIONS = """
#include <mpi.h>
int main(int argc, char **argv)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all;
    if (argc > 1)
        MPI_Init(0, 0);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(all);
    MPI_Comm_free(&all);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    return argc > 1 ? MPI_Finalize() : 0;
}
"""
# As a Fortran program with a library in C does.
UNSEEN_INIT = """
#include <mpi.h>
int main(void)
{
    PMPI_Init(0, 0);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return PMPI_Finalize();
}
"""
HALVES = """
#include <mpi.h>
int main(void)
{
    int rank;
    MPI_Comm half, copy;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(half);
    for (int i = 0; i < 3; i++)
        MPI_Barrier(copy);
    MPI_Comm_free(&half);
    MPI_Comm_free(&copy);
    return MPI_Finalize();
}
"""
ABI_VERSION = "int PMPI_Abi_get_version(int *major, int *minor) { *major = %d; return 0; }"
RENAMED = """
#include <string.h>
int PMPI_Get_library_version(char *text, int *length) { strcpy(text, "%s"); return 0; }
"""
LARGE_FORMS = """Allreduce Allgather Alltoall Allgatherv Alltoallv Alltoallw Bcast Reduce
Reduce_scatter Reduce_scatter_block Gather Gatherv Scatter Scatterv Scan Exscan Send Ssend Recv
Sendrecv Sendrecv_replace Mrecv"""


@pytest.fixture
def mpi5(source_dir, require):
    prefix = source_dir / ".deps" / "mpi5"
    require((prefix / ".complete").exists(), "MPICH 5 and mpi4py (make deps)")
    return prefix


@pytest.fixture
def mpi(request, build_dir, require):
    if request.param in LAUNCHERS:
        return find_mpi(request.param, build_dir, require)
    found, folder = find_mpi("mpich", build_dir, require), request.getfixturevalue("mpi5") / "bin"
    found.mpirun = [folder / "mpiexec", *found.mpirun[1:]]
    found.compiler = folder / ("mpicc_abi" if request.param == "standard" else "mpicc")
    return found


def under(*names):
    return pytest.mark.parametrize("mpi", names, indirect=True)


def build(mpi, source, *flags):
    Path("app.c").write_text(source)
    mpi.compile("app.c", *flags, "-o", "app")
    return "./app"


@under("mpich", "mpich5", "standard")
def test_large_count_calls_are_the_same_scopes_and_rounds_as_the_others(mpi):
    report = mpi.report_of(build(mpi, MIXED_COUNTS))
    expected = {"MPI_Init": 4, "MPI_Allreduce": 40, "MPI_Allgather": 20, "MPI_Finalize": 4}
    assert counts(report) == expected
    assert rounds(report) == {"MPI_Allreduce": 4, "MPI_Allgather": 4}
    assert not warnings(report)


@pytest.mark.parametrize(
    ("mpi", "library"),
    [("openmpi", "libmpi.so.40"), ("mpich5", "libmpi.so.12")],
    indirect=["mpi"],
)
def test_mpi4py_is_timed_whether_or_not_its_mpi_has_large_counts(mpi, library, mpi5, source_dir):
    """Open MPI 4 has none, and mpi4py takes ours for its."""
    [packages] = {each.parent for each in mpi5.glob("**/mpi4py") if (each / "__init__.py").exists()}
    mpi.settings["PYTHONPATH"] = str(packages)
    mpi.settings["MPI4PY_LIBMPI"] = library
    if library == "libmpi.so.12":
        folders = [str(mpi5 / "lib"), os.environ.get("LD_LIBRARY_PATH")]
        mpi.settings["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    script = source_dir / "tests" / "mpi" / "collectives.py"
    report = mpi.report_of(sys.executable, "-B", "-m", "mpi4py", script)
    once = [*LARGE_FORMS.split(), "Init_thread", "Comm_split", "Mprobe", "Finalize"]
    twice = ["Alltoallv", "Gatherv"]
    assert counts(report) == {f"MPI_{name}": 8 if name in twice else 4 for name in once}
    assert rounds(report) == dict.fromkeys(["MPI_Allreduce", "MPI_Allgather", "MPI_Alltoall"], 0)
    assert not warnings(report)


@under("openmpi")
def test_a_count_too_large_for_an_older_mpi_is_an_error_and_is_not_cut(mpi):
    assert counts(mpi.report_of(build(mpi, TOO_LARGE))) == {"MPI_Init": 4, "MPI_Finalize": 4}


@under("mpich", "mpich5", "standard")
def test_a_program_with_only_sessions_is_timed_and_told_why_it_has_no_barriers(mpi):
    report = mpi.report_of(build(mpi, SESSIONS))
    assert (counts(report), report["barriers"]) == ({"MPI_Barrier": 20}, [])
    assert [each["code"] for each in report["warnings"]].count("mpi_sessions") == 1
    assert warnings(report) == {"mpi_sessions"}


@under("mpich", "mpich5", "standard")
def test_sessions_have_barriers_after_mpi_init_as_that_warning_says(mpi):
    report = mpi.report_of(build(mpi, SESSIONS), "init")
    assert rounds(report) == {"MPI_Barrier (copy 1)": 4}
    assert not warnings(report)


@under(*LAUNCHERS)
def test_a_job_whose_mpi_init_was_not_seen_still_has_barriers(mpi):
    report = mpi.report_of(build(mpi, UNSEEN_INIT))
    assert (counts(report), rounds(report)) == ({"MPI_Barrier": 20}, {"MPI_Barrier": 4})
    assert not warnings(report)


@under("mpich5")
@pytest.mark.parametrize(("compiler", "abi"), [("mpicc", "MPICH"), ("mpicc_abi", "STANDARD")])
def test_the_adapters_declarations_are_those_of_mpi_5(mpi, compiler, abi, source_dir):
    mpi.compiler = mpi.compiler.with_name(compiler)
    source = (source_dir / "tests/mpi/abi.c").read_text()
    program = build(mpi, source, f"-I{source_dir}/adapters", f"-DLW_MPI_ABI_{abi}")
    assert mpi.run(program, check=False).returncode == 0


@under("standard")
def test_under_the_standard_abi_communicators_are_told_apart(mpi):
    report = mpi.report_of(build(mpi, HALVES))
    assert sorted(rounds(report).values()) == [2, 4, 4]
    assert not warnings(report)


@under("standard")
@pytest.mark.parametrize("version", [-1, 2], ids=["draft", "later"])
def test_another_version_of_the_standard_abi_is_refused_with_its_remedy(mpi, version):
    Path("version.c").write_text(ABI_VERSION % version)
    mpi.run("cc", "-shared", "-fPIC", "version.c", "-o", "version.so")
    program = build(mpi, MIXED_COUNTS)
    mpi.settings["LD_PRELOAD"] += f":{Path('version.so').resolve()}"
    result = mpi.run(*mpi.record(), program, check=False)
    assert result.returncode == 2
    assert "app uses another version of MPI's standard ABI" in result.stderr
    assert "with mpicc instead of mpicc_abi" in result.stderr


@under("mpich")
@pytest.mark.parametrize(
    "version", ["Intel(R) MPI Library 2021.19 for Linux* OS", "MVAPICH2 Version      : 2.3.7"]
)
def test_an_mpi_with_mpichs_abi_and_another_name_is_accepted(mpi, version):
    Path("renamed.c").write_text(RENAMED % version)
    mpi.compile("-shared", "-fPIC", "renamed.c", "-o", "renamed.so")
    mpi.settings["LD_PRELOAD"] += f":{Path('renamed.so').resolve()}"
    assert rounds(mpi.report_of(mpi.jobs, "slow_last")) == {"MPI_Barrier": 29}
