"""What lapwing run --mpi does to the programs under it, and which adapter it gives them."""

import shutil
import sys
from pathlib import Path

import pytest
from mpi_jobs import LAUNCHERS, counts, find_mpi, rounds, stragglers, warnings

TOOL = """
#include <mpi.h>
#include <stdio.h>
int MPI_Finalize(void) { puts("the other tool"); return PMPI_Finalize(); }
"""
STUBS = "int MPI_Init(int *argc, char ***argv) { return 7; }\n"
FOREIGN = """
#include <string.h>
int PMPI_Init(int *argc, char ***argv) { return 0; }
int PMPI_Get_library_version(char *text, int *length) { strcpy(text, "%s\\nmore"); return 0; }
"""
CALLER = "int MPI_Init(int *, char ***); int main(void) { return MPI_Init(0, 0); }"
LOADER = """
import ctypes, sys
ctypes.CDLL("./jobs.so", ctypes.RTLD_LOCAL).main(2, (ctypes.c_char_p * 3)(b"jobs", b"slow_last"))
"""


@pytest.fixture(params=LAUNCHERS)
def mpi(request, build_dir, require):
    return find_mpi(request.param, build_dir, require)


@pytest.fixture
def any_mpi(build_dir, require):
    return find_mpi("mpich", build_dir, require)


def test_other_programs_load_nothing_more_and_keep_their_preload(any_mpi):
    script = 'echo "$LD_PRELOAD"; cat /proc/self/maps'
    preload, *maps = any_mpi.run(*any_mpi.record(), "sh", "-c", script).stdout.splitlines()
    ours, theirs = preload.split(":")
    assert theirs == str(any_mpi.polite)
    names = {Path(line.split()[-1]).name for line in maps}
    assert {name for name in names if "mpi" in name or "lapwing" in name} == {Path(ours).name}
    assert warnings(any_mpi.report()) == {"mpi_unseen"}


def test_a_program_under_address_sanitizer_still_starts(any_mpi, compile_c):
    program = compile_c("int main(void) { return 0; }", "-fsanitize=address")
    del any_mpi.settings["LD_PRELOAD"]
    any_mpi.settings["ASAN_OPTIONS"] = "help=1:detect_leaks=0"
    assert "Available flags" in any_mpi.run(*any_mpi.record(), program, check=False).stderr


def test_another_tools_wrappers_are_still_called(mpi):
    Path("tool.c").write_text(TOOL)
    mpi.compile("-shared", "-fPIC", "tool.c", "-o", "tool.so")
    mpi.settings["LD_PRELOAD"] += f" {Path('tool.so').resolve()}"
    result = mpi.run(*mpi.mpirun, *mpi.record(), mpi.jobs, "calls")
    assert result.stdout.count("the other tool") == 4
    assert counts(mpi.report())["MPI_Finalize"] == 4


@pytest.fixture
def jobs_source(source_dir):
    return [f"-I{source_dir / 'include'}", source_dir / "tests" / "mpi" / "jobs.c"]


def test_an_mpi_that_python_loads_privately(mpi, jobs_source):
    mpi.compile("-shared", "-fPIC", "-DLAPWING_DISABLE", *jobs_source, "-o", "jobs.so")
    assert rounds(mpi.report_of(sys.executable, "-c", LOADER)) == {"MPI_Barrier": 29}


@pytest.mark.parametrize(("flags", "path"), [([], "MPI_Bcast"), (["-rdynamic"], "step/MPI_Bcast")])
def test_a_static_lapwing_nests_if_it_is_exported(any_mpi, jobs_source, build_dir, flags, path):
    any_mpi.compile(*jobs_source, build_dir / "lib" / "liblapwing.a", "-lm", *flags, "-o", "app")
    report = any_mpi.report_of("./app", "calls")
    assert counts(report)[path] == counts(report)["step"] == 12
    assert stragglers(report)["MPI_Barrier"] == (2, None)


def test_an_installed_command_finds_its_adapters_or_says_which_it_lacks(
    mpi, build_dir, jobs_source
):
    mpi.compile("-DLAPWING_DISABLE", *jobs_source, "-o", "app")
    mpi.run("cmake", "--install", build_dir, "--prefix", "first")
    prefix = Path("first").rename("moved prefix").resolve()
    mpi.lapwing = prefix / "bin" / "lapwing"
    assert rounds(mpi.report_of("./app", "slow_last")) == {"MPI_Barrier": 29}

    shutil.rmtree("out")
    next(prefix.rglob(f"lapwing-mpi-{mpi.name}.so")).unlink()
    result = mpi.run(*mpi.record(), mpi.example, check=False)
    assert result.returncode == 2
    assert f"lapwing-mpi-{mpi.name}.so is missing. Install Lapwing again" in result.stderr

    next(prefix.rglob("lapwing-mpi.so")).unlink()
    result = mpi.run(*mpi.record(), "true", check=False)
    assert result.returncode == 2
    assert "--mpi needs libexec/lapwing/lapwing-mpi.so" in result.stderr


def test_the_other_mpis_launcher_is_an_error(mpi, build_dir, require):
    other = find_mpi(next(name for name in LAUNCHERS if name != mpi.name), build_dir, require)
    result = mpi.run(*mpi.record(), *other.mpirun, mpi.example, check=False)
    assert result.returncode != 0
    assert "started it, so each of the 4 ranks would run alone" in result.stderr
    assert "The sum" not in result.stdout


def run_with_library(mpi, compile_c, source):
    Path("library.c").write_text(source)
    mpi.run("cc", "-shared", "-fPIC", "library.c", "-o", "library.so")
    return mpi.run(*mpi.record(), compile_c(CALLER, Path("library.so").resolve()), check=False)


@pytest.mark.parametrize(
    ("version", "message"),
    [
        ("Acme MPI 1.0", "library.so (Acme MPI 1.0), and --mpi supports only Open MPI, MPICH,"),
        ("MPICH 0.1", "the MPICH adapter does not fit"),
    ],
)
def test_an_mpi_that_no_adapter_fits_is_an_error(any_mpi, compile_c, version, message):
    result = run_with_library(any_mpi, compile_c, STUBS + FOREIGN % version)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_serial_builds_stubs_are_left_alone(any_mpi, compile_c):
    assert run_with_library(any_mpi, compile_c, STUBS).returncode == 7
