"""A sampled program sees no change, and one that cannot be sampled runs all the same."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from sampled_runs import SOURCES


@pytest.mark.parametrize("more", [[], ["urgent"]], ids=["plain", "urgent"])
def test_a_program_that_checks_all_it_can_see(sample, sampled, more):
    alone = subprocess.check_output([sampled / "harmless", "0.1", *more], text=True)
    run = sample(sampled / "harmless", "3", *more, options=["--stacks=10000"])
    assert run.out == alone
    assert run.total("work") > 0.3e9


@pytest.mark.parametrize("race", ["interrupt", "ignore", "unmap", "old_names"])
def test_a_sample_at_the_worst_moment(sample, sampled, race):
    assert sample(sampled / "races", race, options=["--stacks=10000"]).out == "done\n"


def test_no_wrapper_waits_for_the_loader(sample, sampled):
    assert sample(sampled / "races", "load", sampled / "waiting_constructor.so").out == "done\n"


def check_unharmed(run, cause):
    __tracebackhide__ = True
    assert run.out == "done\n"
    assert [text for text in run.warnings.values() if cause in text], run.warnings
    sampling = run.report["sampling"]
    assert sampling["unexplained_ns"] > sampling["cpu_ns"]


def compile_busy(*flags, compiler="cc"):
    command = [compiler, "-D_GNU_SOURCE", "-pthread", *flags, SOURCES / "busy.c", "-o", "busy"]
    subprocess.run(command, check=True)
    return Path("busy").resolve()


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_a_static_program(sample, flag):
    check_unharmed(sample(compile_busy(flag)), "static")


def test_a_program_with_another_c_library(sample, require):
    require(shutil.which("musl-gcc"), "musl-gcc")
    check_unharmed(sample(compile_busy(compiler="musl-gcc")), "not glibc")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_program_under_a_sanitizer(sample, require, sanitizer):
    """Older runtimes cannot place their shadow memory among widely randomised addresses."""
    command = ["setarch", "-R", compile_busy(f"-fsanitize={sanitizer}")]
    probe = subprocess.run(command, capture_output=True, check=False)
    require(probe.returncode == 0, f"a machine on which -fsanitize={sanitizer} starts")
    check_unharmed(sample(*command), "sanitizer")


def test_a_setuid_program(sample, sampled, require):
    is_possible = os.geteuid() == 0 and not os.statvfs(".").f_flag & os.ST_NOSUID
    require(is_possible, "root, to give a program to another user, and a disk that honours that")
    program = Path(shutil.copy(sampled / "busy", ".")).resolve()
    os.chown(program, 65534, 65534)
    program.chmod(0o4755)
    check_unharmed(sample(program), "setuid")


@pytest.mark.parametrize("linker", ["internal", "external"])
def test_a_go_program(sample, require, tmp_path_factory, linker):
    """The first is static, and the second loads the C library."""
    require(shutil.which("go"), "go")
    settings = {"GOCACHE": str(tmp_path_factory.getbasetemp() / "go"), "GOFLAGS": ""}
    command = ["go", "build", f"-ldflags=-linkmode={linker}", "-o", "busy", SOURCES / "busy.go"]
    subprocess.run(command, env=os.environ | settings, check=True)
    check_unharmed(sample("./busy"), "Go")
