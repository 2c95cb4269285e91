"""Fixtures for the tests that drive the built command and libraries from outside."""

import functools
import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import made_up_tokens
import pytest
import sampled_runs
import surface
from browser import Browser, Page
from watched_jobs import Worker

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("LAPWING_BUILD_DIR", ROOT / "build")).resolve()


def pytest_collection_modifyitems(items):
    """A long file that started late would leave the other workers with nothing to do."""
    items.sort(key=lambda item: item.get_closest_marker("long") is None)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test runs in an empty folder of its own, without the caller's settings."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("LAPWING_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def source_dir():
    return ROOT


@pytest.fixture(scope="session")
def build_dir():
    return BUILD_DIR


@pytest.fixture(scope="session")
def lapwing(build_dir):
    command = build_dir / "bin" / "lapwing"
    assert command.exists(), f"{command} is not built: run make, or set LAPWING_BUILD_DIR"
    return command


@pytest.fixture(scope="session")
def require():
    """require(condition, what) skips a test that lacks an optional part. In CI it fails."""

    def check(condition, what):
        __tracebackhide__ = True
        if condition:
            return
        if os.environ.get("CI"):
            pytest.fail(f"missing in CI: {what}")
        pytest.skip(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def compile_c(build_dir, tmp_path_factory):
    """compile_c(source_text, *flags) builds a program against the shared library."""
    folder = tmp_path_factory.mktemp("programs")
    numbers = itertools.count()
    library_dir = build_dir / "lib"

    def build(source_text, *flags):
        program = folder / f"program{next(numbers)}"
        source = program.with_suffix(".c")
        source.write_text(source_text, encoding="utf-8")
        command = [os.environ.get("CC", "cc"), "-std=c11", "-D_GNU_SOURCE", "-O2", "-pthread"]
        command += [f"-I{ROOT / 'include'}", source, "-o", program, *flags]
        command += [f"-L{library_dir}", f"-Wl,-rpath,{library_dir}", "-llapwing", "-lm"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return program

    return build


@pytest.fixture
def comma_locale(require, tmp_path):
    """The settings of a locale whose decimal point is a comma."""
    require(shutil.which("localedef"), "localedef")
    (tmp_path / "comma.def").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    (tmp_path / "comma.map").write_text(
        "<code_set_name> ASCII\nCHARMAP\n"
        + "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
        + "END CHARMAP\n"
    )
    command = ["localedef", "-c", "-i", "./comma.def", "-f", "./comma.map", "./comma"]
    subprocess.run(command, capture_output=True, check=False)  # It warns of the other categories.
    return {"LOCPATH": tmp_path, "LC_NUMERIC": "comma"}


@pytest.fixture(scope="session")
def yajl(lapwing, require):
    command = [lapwing, "report", "/dev/stdin"]
    result = subprocess.run(command, input=b"{}", capture_output=True, check=False)
    require(b"built without yajl" not in result.stderr, "yajl and zlib")


@pytest.fixture(scope="session")
def name_addresses(build_dir, require):
    program = build_dir / "tests/symbols/name_addresses"
    require(program.exists(), "elfutils, on x86-64")
    return program


@pytest.fixture(scope="session")
def clang(require):
    require(shutil.which("clang"), "clang")


# With a wider scope, pytest would sort the tests by version, across files, and so make each file's
# own fixtures again.
@pytest.fixture(params=["torch", "torch-old"])
def torch_python(request, require):
    """An interpreter that has PyTorch. A test runs once for each version."""
    python = ROOT / ".deps" / request.param / "bin" / "python"
    require(python.exists(), "PyTorch: make deps ONLY=torch")
    return python


@pytest.fixture(params=range(10, 15), ids="3.{}".format)
def each_python(request, require):
    """A test runs once for each version whose frames are sampled."""
    python = sampled_runs.find_pythons().get(request.param)
    require(python, f"Python 3.{request.param} with its headers: make deps")
    return python


@pytest.fixture(scope="session")
def sampled(build_dir, require):
    """The folder of the programs that are built from tests/stacks/."""
    if os.uname().machine != "x86_64":
        pytest.skip("stacks are sampled only on x86-64 Linux")
    require((build_dir / "tests/stacks/python_probe.so").exists(), "a build with the tests")
    return build_dir / "tests/stacks"


@pytest.fixture
def sample(lapwing, sampled, build_dir, require):
    """sample(*command, **settings) gives a SampledRun."""
    require((build_dir / "libexec/lapwing/lapwing-unwinder").exists(), "elfutils")
    return functools.partial(sampled_runs.SampledRun, lapwing)


@pytest.fixture(params=["perf-events", "tick"])
def sample_each_way(request, sample, sampled):
    """Likewise. A test runs once as the kernel allows, and once with perf_event_open denied."""
    under = [sampled / "without_perf_events"] if request.param == "tick" else []
    return functools.partial(sample, under=under)


@pytest.fixture(scope="session")
def option_tables(lapwing, yajl, compile_c):
    source = (ROOT / "tests/cli/programs/option_table.c").read_text()
    return surface.option_tables(lapwing, compile_c(source, "-shared", "-fPIC"))


@pytest.fixture(scope="session")
def prefix(build_dir, tmp_path_factory):
    """An installation, which has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.check_output(["cmake", "--install", build_dir, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved prefix")


@pytest.fixture(scope="session")
def watched_program(compile_c):
    return compile_c((ROOT / "tests/cli/programs/watched.c").read_text())


@pytest.fixture(scope="session")
def record_tokens(build_dir, tmp_path_factory):
    """record_tokens(folder, models, **options) is made_up_tokens.write."""
    program = made_up_tokens.compile_program(build_dir, tmp_path_factory.mktemp("tokens"))
    return functools.partial(made_up_tokens.write, program)


@pytest.fixture(scope="session")
def gated(compile_c):
    return compile_c((ROOT / "tests/cli/programs/gated.c").read_text())


@pytest.fixture
def worker(watched_program):
    """worker(rank) starts a process that records to the folder `job`."""
    started = []

    def start(rank=None, folder="job"):
        started.append(Worker(watched_program, folder, rank))
        return started[-1]

    yield start
    for each in started:
        each.kill()


@pytest.fixture(scope="session")
def browser(require, tmp_path_factory):
    require(shutil.which("chromium"), "chromium")
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture
def open_page(browser, request):
    """open_page(file, width=, dark=, scripts=) gives a browser.Page. The test fails if that logs,
    throws or fetches anything. With SCREENSHOTS=FOLDER, each page's last state is saved there."""
    pages = []

    def open_one(file, **options):
        pages.append(Page(browser, file, **options))
        return pages[-1]

    yield open_one
    problems = []
    for number, page in enumerate(pages):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(ROOT / folder / f"{request.node.name}-{number}.png")
        page.settle()
        problems += page.problems()
        page.close()
    assert not problems


@pytest.fixture
def open_report(lapwing, open_page, tmp_path):
    """open_report(recording, **options) gives its page, with its JSON report as `page.report`."""
    numbers = itertools.count()

    def open_one(recording, **options):
        file = tmp_path / f"report{next(numbers)}.html"
        command = [lapwing, "report", recording, "--format"]
        subprocess.run([*command, "html", "-o", file], check=True)
        page = open_page(file, **options)
        page.report = json.loads(subprocess.check_output([*command, "json"]))
        return page

    return open_one
