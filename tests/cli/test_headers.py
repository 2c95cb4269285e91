"""The public headers, under each compiler and language that they promise to serve."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = sorted(header.name for header in (INCLUDE / "lapwing").glob("*.h"))
PROGRAMS = Path(__file__).parent / "programs"

WARNINGS = "-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wcast-qual"
WARNINGS += " -Wundef -Wformat=2 -Wredundant-decls -Wwrite-strings -Wdouble-promotion"
C11 = "-x c -std=c11 -Wstrict-prototypes -Wmissing-prototypes"
CXX11 = "-x c++ -std=c++11 -Wold-style-cast -Wzero-as-null-pointer-constant"
COMPILERS = {"gcc": C11, "clang": C11, "g++": CXX11, "clang++": CXX11}

every_level = pytest.mark.parametrize("level", ["-O0", "-O2"])


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(params=COMPILERS)
def compiler(request, require):
    """The start of a command line that compiles with strict warnings."""
    name = request.param
    require(shutil.which(name), name)
    return [name, *COMPILERS[name].split(), *WARNINGS.split(), f"-I{INCLUDE}"]


@pytest.fixture
def calls(build_dir):
    """Builds and runs a program from programs/, and gives {path: (count, open)}."""

    def build_and_run(compiler, source, *flags):
        library = [f"-L{build_dir / 'lib'}", f"-Wl,-rpath,{build_dir / 'lib'}", "-llapwing"]
        run(*compiler, *flags, PROGRAMS / source, "-o", "program", *library)
        lines = [line.split("\t") for line in run("./program").splitlines()]
        return {path: (int(count), int(still_open)) for path, count, still_open in lines}

    return build_and_run


def test_each_header_stands_alone(compiler):
    for header in HEADERS:
        source = f"#include <lapwing/{header}>\n" * 2 + "extern int not_empty;\n"
        run(*compiler, "-fsyntax-only", "-", input=source)
        run(*compiler, "-fsyntax-only", "-DLAPWING_DISABLE", "-", input=source)


def test_the_umbrella_header_includes_the_others():
    umbrella = (INCLUDE / "lapwing" / "lapwing.h").read_text()
    assert [name for name in HEADERS if f"<lapwing/{name}>" not in umbrella] == ["lapwing.h"]


@every_level
def test_every_macro_compiles_cleanly_and_evaluates_arguments_once(compiler, level, build_dir):
    library = [f"-L{build_dir / 'lib'}", f"-Wl,-rpath,{build_dir / 'lib'}", "-llapwing"]
    run(*compiler, level, PROGRAMS / "every_macro.c", "-o", "program", *library)
    assert run("./program") == "19 arguments evaluated\n"


@every_level
def test_disabled_macros_need_no_library_and_leave_no_trace(compiler, level):
    run(*compiler, level, "-DLAPWING_DISABLE", PROGRAMS / "every_macro.c", "-o", "program")
    assert "lapwing" not in run("nm", "--undefined-only", "program").lower()
    assert b"a literal name" not in Path("program").read_bytes()
    # Unoptimised, the empty inline functions stay.
    assert level == "-O0" or "lapwing" not in run("nm", "program").lower()
    assert (
        run("./program", env={**os.environ, "LAPWING_OUTPUT": "out"}) == "0 arguments evaluated\n"
    )
    assert not Path("out").exists()


@every_level
def test_scopes_close_however_their_block_is_left(compiler, level, calls):
    assert calls(compiler, "leaving_blocks.c", level) == {
        "return": (3, 0),
        "return/rest": (1, 0),
        "loop": (3, 0),
        "goto": (1, 0),
        "phase": (2, 0),
        "a": (1, 0),
        "a/b": (1, 0),
        "a/b/c": (1, 0),
        "last": (1, 0),
    }


@every_level
def test_a_wrapper_records_each_callers_name(compiler, level, calls):
    expected = {}
    for macro in ["scope", "sampled", "begin", "next", "dynamic"]:
        expected |= {macro: (1, 0), f"{macro}/one": (2, 0), f"{macro}/two": (1, 0)}
    expected["next/before"] = (3, 0)
    expected |= {"buffer": (1, 0), "buffer/a": (1, 0), "buffer/b": (1, 0)}
    expected |= {"choice": (1, 0), "choice/even": (2, 0), "choice/odd": (1, 0)}
    assert calls(compiler, "varying_names.c", level) == expected


@every_level
@pytest.mark.parametrize("compiler", ["g++", "clang++"], indirect=True)
def test_exceptions_close_scopes(compiler, level, calls):
    assert calls(compiler, "exceptions.cpp", level) == {
        "outer": (3, 0),
        "outer/phase": (3, 0),
        "outer/phase/sampled": (3, 0),
        "outer/phase/sampled/dynamic": (3, 0),
        "outer/handler": (2, 0),
        "lambda": (1, 0),
        "lambda/template": (2, 0),
    }


def test_the_shared_library_exports_only_its_api_and_needs_only_libc(build_dir):
    library = build_dir / "lib" / "liblapwing.so"
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    assert any(symbol.startswith("lapwing_version") for symbol in symbols)
    assert [symbol for symbol in symbols if not symbol.lower().startswith("lapwing_")] == []
    needed = [
        line.split()[1] for line in run("objdump", "-p", library).splitlines() if "NEEDED" in line
    ]
    allowed = ("libc.", "libm.", "libdl.", "libpthread.", "ld-linux")
    assert [name for name in needed if not name.startswith(allowed)] == []
