"""An installed Lapwing serves programs built outside the checkout, even after it is moved."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.long

SAMPLES_STACKS = os.uname().machine == "x86_64"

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

UNMARKED_PROGRAM = """
#include <time.h>
void spin(void) __asm__("_ZN3app4spinEv");
void spin(void) { while (clock() < CLOCKS_PER_SEC / 10) {} }
int main(void) { spin(); }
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
if(TARGET lapwing::command)
  add_custom_target(profile COMMAND lapwing::command run -o recording -- $<TARGET_FILE:shared>)
endif()
"""

FETCH = """
include(FetchContent)
set(LAPWING_BUILD_COMMAND ON)
FetchContent_Declare(lapwing GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(lapwing)
"""


def run(*command, **settings):
    environment = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(params=LANGUAGES)
def language(request, require):
    compiler, source, text = LANGUAGES[request.param]
    require(shutil.which(compiler), compiler)
    Path(source).write_text(text)
    return request.param


def check_recording(command, recording):
    scopes = json.loads(run(command, "report", recording, "--format", "json"))["scopes"]
    assert [(scope["path"], scope["count"]) for scope in scopes] == [(["installed"], 3)]


def check_stacks(command):
    """It finds its unwinder, which can read DWARF and demangle."""
    if not SAMPLES_STACKS:
        return
    Path("unmarked.c").write_text(UNMARKED_PROGRAM)
    run("cc", "-g", "unmarked.c", "-o", "unmarked")
    run(command, "run", "--stacks", "-o", "stacks", "--", "./unmarked")
    functions = json.loads(run(command, "report", "stacks", "--format", "json"))["functions"]
    assert {each["name"]: each["line"] for each in functions}["app::spin"] == 4


def check_program(program, prefix, *, shared):
    """It runs, links as asked, and the installed command reads what it recorded."""
    assert ("liblapwing.so" in run("objdump", "-p", program)) == shared
    command, recording = prefix / "bin" / "lapwing", f"{program}.recording"
    version = run(command, "run", "-o", recording, "--", f"./{program}").strip()
    check_recording(command, recording)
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


def configure_host(language, get_lapwing, *options, **settings):
    _, source, text = LANGUAGES[language]
    Path(source).write_text(text)
    project = PROJECT.format(language=language, source=source, get_lapwing=get_lapwing)
    Path("CMakeLists.txt").write_text(project)
    run("cmake", "-B", "build", *options, **settings)


def test_find_package(prefix, language):
    find = "find_package(lapwing 0.1 REQUIRED)"
    configure_host(language, find, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build", "--target", "all", "profile")
    check_recording(prefix / "bin/lapwing", "build/recording")
    check_program("build/shared", prefix, shared=True)
    check_program("build/static", prefix, shared=False)


def test_a_c_project_can_embed_the_library_without_a_cxx_compiler(prefix, source_dir):
    configure_host("C", f'add_subdirectory("{source_dir}" lapwing)', CXX="false")
    run("cmake", "--build", "build", "--parallel", "2")
    check_program("build/shared", prefix, shared=True)
    check_program("build/static", prefix, shared=False)
    assert not Path("build/lapwing/bin").exists(), "an embedded build makes only the libraries"


def test_embedding_forces_nothing_on_the_parent(source_dir):
    embed = f'enable_testing()\nadd_subdirectory("{source_dir}" lapwing)'
    show_flags = "\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)"
    configure_host("C", embed + show_flags, "-GUnix Makefiles", CFLAGS="")

    commands = json.loads(Path("build/compile_commands.json").read_text())
    assert {Path(each["file"]).name for each in commands} == {"main.c"}
    for each in commands:
        flags = [word for word in shlex.split(each["command"]) if word.startswith("-")]
        assert flags == [f"-I{source_dir}/include", "-o", "-c"]
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("build/CMakeCache.txt").read_text()
    assert "Total Tests: 0" in run("ctest", "--test-dir", "build", "--show-only")
    targets = {each.stem for each in Path("build/lapwing").rglob("*.dir")}
    assert targets == {"lapwing_objects", "lapwing_shared", "lapwing_static"}


def commit_working_tree(source_dir):
    """A new repository of the working tree, whether or not that has been committed."""
    ignored = shutil.ignore_patterns(".*", "build", "build-*", "dist", "*-runs", "__pycache__")
    shutil.copytree(source_dir, "origin", ignore=ignored)
    git = ["git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ["init --initial-branch=main", "add .", "commit --no-gpg-sign --message=Import"]:
        run(*git, *step.split())
    return Path("origin").resolve()


def test_a_cxx_project_fetches_the_library_and_the_command_by_a_git_url(source_dir, require):
    require(shutil.which("git") and shutil.which("c++"), "git and a C++ compiler")
    without_elfutils = "-DLIBDW_LIBRARY=OFF"
    url = commit_working_tree(source_dir).as_uri()
    configure_host("CXX", FETCH.format(url=url), without_elfutils)
    run("cmake", "--build", "build", "--parallel", "2", "--target", "profile")
    command = "build/_deps/lapwing-build/bin/lapwing"
    check_recording(command, "build/recording")
    sample = [command, "run", "--stacks", "--", "true"]
    result = subprocess.run(sample, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert "libdw-dev" in result.stderr


def test_the_installed_command_samples_stacks(prefix, require):
    require((prefix / "libexec/lapwing/lapwing-unwinder").exists(), "elfutils, on x86-64")
    check_stacks(prefix / "bin/lapwing")
    assert (prefix / "share/doc/lapwing/libiberty.txt").exists()


def test_the_package_files_name_no_folder_of_the_build(prefix, source_dir, build_dir):
    files = [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]
    assert files
    for file in files:
        for folder in [source_dir, build_dir, prefix.parent]:
            assert str(folder) not in file.read_text(), file


def test_the_installed_command_benchmarks_a_model(prefix, source_dir, require):
    model = source_dir / ".deps" / "models" / "resnet50.onnx"
    require(model.exists(), "ResNet-50 (make deps)")
    require((source_dir / ".deps/onnxruntime").exists(), "ONNX Runtime (make deps)")
    command = prefix / "bin" / "lapwing"
    run(command, "bench", "-o", "out", "--runs", "2", "--warmup", "0", model)
    phases = json.loads(run(command, "report", "out", "--format", "json"))["phases"]
    assert {phase["name"]: phase["runs"] for phase in phases}["execute"] == 2
