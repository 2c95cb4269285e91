"""An installed Lapwing serves programs built outside the checkout, even after it is moved."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

C_PROGRAM = """
#include <lapwing/lapwing.h>
int main(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("installed");
    }
    puts(lapwing_version());
    return 0;
}
"""

CXX_PROGRAM = """
#include <lapwing/lapwing.h>
#include <iostream>
int main()
{
    for (const char *name : {"installed", "installed", "installed"}) {
        LAPWING_SCOPE_DYNAMIC(name);
    }
    std::cout << lapwing_version() << '\\n';
}
"""

LANGUAGES = {"C": ("cc", "main.c", C_PROGRAM), "CXX": ("c++", "main.cpp", CXX_PROGRAM)}

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(host LANGUAGES {language})
{get_lapwing}
add_executable(shared {source})
target_link_libraries(shared PRIVATE lapwing::lapwing)
add_executable(static {source})
target_link_libraries(static PRIVATE lapwing::static)
"""


def run(*command, **settings):
    environment = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved prefix")


@pytest.fixture(params=LANGUAGES)
def language(request, require):
    compiler, source, text = LANGUAGES[request.param]
    require(shutil.which(compiler), compiler)
    Path(source).write_text(text)
    return request.param


def check_program(program, prefix, *, shared):
    """It runs, links as asked, and the installed command reads what it recorded."""
    assert ("liblapwing.so" in run("objdump", "-p", program)) == shared
    command, recording = prefix / "bin" / "lapwing", f"{program}.recording"
    version = run(command, "run", "-o", recording, "--", f"./{program}").strip()
    scopes = json.loads(run(command, "report", recording, "--format", "json"))["scopes"]
    assert [(scope["path"], scope["count"]) for scope in scopes] == [(["installed"], 3)]
    return version


@pytest.mark.parametrize("shared", [True, False], ids=["shared", "static"])
def test_pkg_config(prefix, language, shared, require):
    require(shutil.which("pkg-config"), "pkg-config")
    compiler, source, _ = LANGUAGES[language]
    search = {"PKG_CONFIG_PATH": next(prefix.rglob("pkgconfig"))}
    query, link = ([], []) if shared else (["--static"], ["-static"])
    flags = shlex.split(run("pkg-config", *query, "--cflags", "--libs", "lapwing", **search))
    run(compiler, source, "-o", "program", *link, *flags)
    version = check_program("program", prefix, shared=shared)
    assert run("pkg-config", "--modversion", "lapwing", **search).strip() == version


def test_find_package(prefix, language):
    get_lapwing = "find_package(lapwing 0.1 REQUIRED)"
    project = PROJECT.format(
        language=language, source=LANGUAGES[language][1], get_lapwing=get_lapwing
    )
    Path("CMakeLists.txt").write_text(project)
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    check_program("build/shared", prefix, shared=True)
    check_program("build/static", prefix, shared=False)


def test_a_c_project_can_embed_the_library_without_a_cxx_compiler(prefix, source_dir):
    get_lapwing = f'add_subdirectory("{source_dir}" lapwing)'
    Path("main.c").write_text(C_PROGRAM)
    Path("CMakeLists.txt").write_text(
        PROJECT.format(language="C", source="main.c", get_lapwing=get_lapwing)
    )
    run("cmake", "-B", "build", CXX="false")
    run("cmake", "--build", "build", "--parallel", "2")
    check_program("build/shared", prefix, shared=True)
    check_program("build/static", prefix, shared=False)
    assert not Path("build/lapwing/bin").exists(), "an embedded build makes only the libraries"


def test_the_package_files_name_no_folder_of_the_build(prefix, source_dir, build_dir):
    files = [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]
    assert files
    for file in files:
        for folder in [source_dir, build_dir, prefix.parent]:
            assert str(folder) not in file.read_text(), file


def test_the_installed_command_benchmarks_a_model(prefix, source_dir, require):
    model = source_dir / ".deps" / "models" / "resnet50.onnx"
    require(model.exists(), "ResNet-50 (make deps)")
    require(any(prefix.rglob("lapwing-onnxruntime")), "ONNX Runtime (make deps)")
    command = prefix / "bin" / "lapwing"
    run(command, "bench", "-o", "out", "--runs", "2", "--warmup", "0", model)
    phases = json.loads(run(command, "report", "out", "--format", "json"))["phases"]
    assert {phase["name"]: phase["runs"] for phase in phases}["execute"] == 2
