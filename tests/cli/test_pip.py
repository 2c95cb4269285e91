"""Each way of installing with pip gives the command, its adapters and the module."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from mpi_jobs import find_mpi, rounds
from test_install import (
    SAMPLES_STACKS,
    check_program,
    check_stacks,
    commit_working_tree,
    configure_host,
    run,
)

pytestmark = pytest.mark.long

SHARED_TREE = """
import ctypes, lapwing
with lapwing.scope("python"):
    ctypes.CDLL("./user.so").work()
print(*{line.split(None, 5)[5] for line in open("/proc/self/maps") if "liblapwing" in line}, end="")
"""
USERS_LIBRARY = """
#include <lapwing/lapwing.h>
#include <nvtx3/nvToolsExt.h>
void work(void) { LAPWING_SCOPE("c"); nvtxRangePushA("nvtx"); nvtxRangePop(); }
"""
INHERITANCE = """
#include <dirent.h>
#include <stdio.h>
#include <string.h>
extern char **environ;
int main(void)
{
    for (char **each = environ; *each; each++)
        puts(*each);
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *each; (each = readdir(descriptors));)
        puts(each->d_name);
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strstr(line, "SigIgn") || strstr(line, "SigBlk"))
            fputs(line, stdout);
}
"""
LICENCES = {
    "liblapwing": "LICENSE",
    "libyajl": "yajl.txt",
    "libz": "zlib.txt",
    "libdw": "elfutils.txt",
    "libelf": "elfutils.txt",
    "libbz2": "bzip2.txt",
    "liblzma": "xz.txt",
    "libzstd": "zstd.txt",
}
# Debian's folders, so that a build finds none of yajl, zlib and elfutils.
MULTIARCH = f"{os.uname().machine}-linux-gnu"
HIDE_LIBRARIES = f"-DCMAKE_IGNORE_PATH=/usr/include;/usr/lib/{MULTIARCH};/lib/{MULTIARCH}"


def readme_example(source_dir):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (source_dir / "README.md").read_text(), re.M | re.S
    )
    return next(block for block in blocks if "import lapwing" in block)


class Environment:
    """A new virtual environment, which is never activated."""

    def __init__(self, folder, python=sys.executable):
        run(python, "-m", "venv", "--without-pip", folder)
        self.folder = Path(folder).resolve()
        self.python, self.lapwing = self.folder / "bin/python", self.folder / "bin/lapwing"
        self.packages = next(self.folder.glob("lib/python3*/site-packages"))
        self.package = self.packages / "lapwing"

    def pip(self, *arguments, **settings):
        return run(sys.executable, "-m", "pip", "--python", self.python, *arguments, **settings)


@pytest.fixture(autouse=True)
def default_python_settings(monkeypatch):
    for name in [
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "LD_LIBRARY_PATH",
        "PYTHONPATH",
        "PYTHONDONTWRITEBYTECODE",
    ]:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def cached(tmp_path_factory, source_dir, require):
    """Settings under which the builds share their objects, so that a file is compiled once."""
    require(shutil.which("ccache"), "ccache")
    require((source_dir / ".deps/wheel-tools/.complete").exists(), "make deps ONLY=wheel-tools")
    folder = tmp_path_factory.mktemp("pip")
    return {
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CCACHE_DIR": folder / "ccache",
        "CCACHE_BASEDIR": tmp_path_factory.getbasetemp(),
        "TMPDIR": folder,
        "SKBUILD_BUILD_DIR": "build/wheel",
        "CMAKE_BUILD_PARALLEL_LEVEL": 2,
    }


@pytest.fixture(scope="module")
def wheel(source_dir, tmp_path_factory, cached):
    dist = tmp_path_factory.mktemp("dist")
    return Path(run("make", "-sC", source_dir, "wheel", f"DIST={dist}", **cached).strip())


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv") / "a new one")
    environment.pip("install", wheel)
    return environment


@pytest.fixture
def model(source_dir, require):
    file = source_dir / ".deps/models/resnet50.onnx"
    require(file.exists(), "ResNet-50 (make deps)")
    return file


def report_of(command, recording):
    return json.loads(run(command, "report", recording, "--format", "json"))


def runtime_used(command, model, **settings):
    run(command, "bench", "-o", "model", "--runs", "2", "--warmup", "0", model, **settings)
    report = report_of(command, "model")
    assert {phase["name"]: phase["runs"] for phase in report["phases"]}["execute"] == 2
    return Path({fact["key"]: fact["value"] for fact in report["facts"]}["library"])


@pytest.fixture
def check(source_dir, prefix, model):
    """check(environment) tries what a new user would."""

    def files_in(folder):
        files = [each for each in folder.rglob("*") if "__pycache__" not in each.parts]
        return {each.relative_to(folder) for each in files}

    def check_one(environment):
        lapwing = environment.lapwing
        assert files_in(environment.package / "libexec") == files_in(prefix / "libexec")
        Path("example.py").write_text(readme_example(source_dir))
        run(environment.python, "example.py")
        run(lapwing, "run", "-o", "example", "--", environment.python, "example.py")
        run(lapwing, "report", "example", "--format", "json", "-o", "saved.json")
        assert report_of(lapwing, "saved.json")["scopes"]  # yajl reads it.
        check_stacks(lapwing)

        environment.pip("install", "--no-deps", "--no-compile", "onnxruntime")
        assert runtime_used(lapwing, model).is_relative_to(environment.packages)

    return check_one


def test_the_wheel_serves_old_and_new_pythons(wheel, torch_python, check):
    environment = Environment("venv", torch_python)
    environment.pip("install", wheel)
    check(environment)


def test_the_source_archive(wheel, cached, check):
    environment = Environment("venv")
    environment.pip("install", "--no-cache-dir", next(wheel.parent.glob("*.tar.gz")), **cached)
    check(environment)


def test_a_checkout(source_dir, cached, check):
    environment = Environment("venv")
    environment.pip("install", commit_working_tree(source_dir), **cached)
    check(environment)


def test_a_git_url_on_a_machine_without_the_libraries(source_dir, cached, check, require):
    require(shutil.which("apt-get"), "apt-get")
    environment = Environment("venv")
    url = f"git+{commit_working_tree(source_dir).as_uri()}"
    environment.pip("install", url, CMAKE_ARGS=HIDE_LIBRARIES, **cached)
    assert not re.search(
        r"libyajl|libz\b", run("objdump", "-p", environment.package / "bin/lapwing")
    )
    assert (environment.package / "lib/bundled/libdw.so.1").exists() == SAMPLES_STACKS
    check(environment)


def test_a_build_that_cannot_get_yajl_fails_and_says_what_to_install(source_dir):
    Path("apt-get").symlink_to(shutil.which("false"))
    result = subprocess.run(
        ["cmake", "-S", source_dir, "-B", "build", "-DLAPWING_WHEEL=ON", HIDE_LIBRARIES],
        env={**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode != 0
    assert "Install libyajl-dev and zlib1g-dev" in " ".join(result.stderr.split())


def test_the_wheels_name_gives_the_version_and_the_glibc_that_it_needs(wheel, installed):
    name, version, python, abi, platform = wheel.stem.split("-")
    assert (name, python, abi) == ("lapwing_profiler", "cp310", "abi3")
    assert run(installed.lapwing, "--version") == f"lapwing {version}\n"
    headers = run("objdump", "-p", installed.lapwing, *binaries(installed.package))
    needed = max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers))
    assert min(int(minor) for minor in re.findall(r"manylinux_2_(\d+)", platform)) >= needed


def binaries(folder):
    return [
        each for each in folder.rglob("*") if each.is_file() and each.read_bytes()[:4] == b"\177ELF"
    ]


def test_the_wheel_carries_all_that_it_links_but_the_c_library(wheel, installed):
    users = [each for each in binaries(installed.package) if each.parent.name != "bundled"]
    linked = re.findall(r"(\S+)\.so\S* => (.*?)(?: \(0x|$)", run("ldd", *users), re.M)
    carried = {name for name, file in linked if file.startswith(str(installed.package))}
    others = {name for name, file in linked if not file.startswith(str(installed.package))}
    assert carried >= {"liblapwing", "libyajl", "libz", *["libdw", "libelf"] * SAMPLES_STACKS}
    assert others <= {"libc", "libm", "libdl", "libpthread", "librt"}
    licences = {
        Path(each).name for each in zipfile.ZipFile(wheel).namelist() if "licenses/" in each
    }
    assert licences >= {"libiberty.txt", *(LICENCES[name] for name in carried)}


def test_the_wheel_names_no_folder_of_the_build(installed, source_dir, cached):
    folders = [bytes(source_dir / ".deps"), bytes(cached["TMPDIR"]) + b"/"]
    files = [
        each for each in installed.package.rglob("*") if each.is_file() and each.suffix != ".pyc"
    ]
    assert [each for each in files if any(name in each.read_bytes() for name in folders)] == []


@pytest.mark.parametrize(
    ("way", "ignored"),
    [("command", signal.SIGHUP), ("command", signal.SIGPIPE), ("module", signal.SIGHUP)],
)
def test_a_program_inherits_what_it_would_from_the_native_command(
    installed, compile_c, way, ignored
):
    program = compile_c(INHERITANCE)

    def inherited(*command):
        def prepare():
            signal.signal(ignored, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})

        shutil.rmtree("out", ignore_errors=True)
        command = [*command, "run", "-o", "out", "--", program]
        options = {"env": {"ONLY": "this"}, "pass_fds": [extra.fileno()], "preexec_fn": prepare}
        lines = subprocess.check_output(command, text=True, **options).splitlines()
        # Lapwing's own settings hold the launcher's process id.
        return [line.partition("=")[0] if line.startswith("LAPWING_") else line for line in lines]

    with open(os.devnull) as extra:
        native = inherited(installed.package / "bin/lapwing")
        assert {"ONLY=this", str(extra.fileno())} <= set(native)
        commands = {"command": [installed.lapwing], "module": [installed.python, "-m", "lapwing"]}
        assert inherited(*commands[way]) == native


def test_python_c_and_nvtx_share_one_library_and_one_tree(installed, source_dir, require):
    headers = list(source_dir.glob(".deps/nvtx/targets/*/include"))
    require(headers and shutil.which("pkg-config"), "NVTX's headers and pkg-config")
    search = {"PKG_CONFIG_PATH": installed.package / "lib/pkgconfig"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "lapwing", **search))
    Path("user.c").write_text(USERS_LIBRARY)
    run("cc", "-shared", "-fPIC", "user.c", "-o", "user.so", f"-I{headers[0]}", *flags)
    loaded = run(installed.lapwing, "run", "-o", "out", "--", installed.python, "-c", SHARED_TREE)
    assert loaded == f"{installed.package}/lib/liblapwing.so.0\n"
    paths = [scope["path"] for scope in report_of(installed.lapwing, "out")["scopes"]]
    assert paths == [["python"], ["python", "c"], ["python", "c", "nvtx"]]


def test_cmake_finds_the_library_in_the_package(installed):
    configure_host(
        "C", "find_package(lapwing REQUIRED)", f"-DCMAKE_PREFIX_PATH={installed.package}"
    )
    run("cmake", "--build", "build")
    check_program("build/shared", installed.folder, shared=True)
    check_program("build/static", installed.folder, shared=False)


def test_the_wheel_records_an_mpi_job(installed, build_dir, require):
    mpi = find_mpi("openmpi", build_dir, require)
    mpi.lapwing = installed.lapwing
    assert rounds(mpi.report_of(mpi.jobs, "slow_last")) == {"MPI_Barrier": 29}


def test_it_records_pytorch_in_another_environment_and_uninstalls_whole(wheel, torch_python):
    environment = Environment("venv")
    environment.pip("install", wheel)
    program = [torch_python, "-c", "import torch; torch.ones(2).add(1)"]
    run(environment.lapwing, "run", "--torch", "-o", "out", "--", *program)
    scopes = report_of(environment.lapwing, "out")["scopes"]
    assert ["aten::add"] in [each["path"] for each in scopes]
    environment.pip("uninstall", "--yes", "lapwing-profiler")
    assert list(environment.folder.rglob("*lapwing*")) == []


def test_for_the_user_it_works_through_a_link_and_uninstalls_whole(wheel, model):
    base = Path("user").resolve()
    settings = {"PYTHONUSERBASE": base, "PIP_BREAK_SYSTEM_PACKAGES": 1}
    python = sys._base_executable  # A virtual environment has no user's folder.
    run(
        python,
        "-m",
        "pip",
        "install",
        "--user",
        "--ignore-installed",
        "--no-deps",
        wheel,
        "onnxruntime",
        **settings,
    )
    Path("link").symlink_to(base / "bin/lapwing")
    assert runtime_used("./link", model).is_relative_to(base)
    run("./link", "run", "-o", "out", "--", python, "-c", "import lapwing", **settings)
    run(python, "-m", "pip", "uninstall", "--yes", "lapwing-profiler", **settings)
    assert list(base.rglob("*lapwing*")) == []


def test_the_command_of_a_shared_prefix_is_the_one_installed_last(wheel):
    def add_other(version):
        other = Path(f"a [prefix]/lib/python{version}/site-packages/lapwing/bin/lapwing")
        other.parent.mkdir(parents=True)
        shutil.copy(shutil.which("false"), other)

    add_other("3.0")
    add_other("3.999")
    install = ["install", "--ignore-installed", "--prefix", "a [prefix]", wheel]
    run(sys.executable, "-m", "pip", *install, DEB_PYTHON_INSTALL_LAYOUT="deb")
    assert run("a [prefix]/bin/lapwing", "--version").startswith("lapwing ")

    shutil.rmtree("a [prefix]/lib")
    result = subprocess.run(["a [prefix]/bin/lapwing"], capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "cannot find the Python package under" in result.stderr


def test_a_target_folder(wheel):
    run(sys.executable, "-m", "pip", "install", "--target", "target", wheel)
    version = run("target/bin/lapwing", "--version")
    assert version.startswith("lapwing ")
    assert run(sys.executable, "-m", "lapwing", "--version", PYTHONPATH="target") == version
