"""With no scopes, `lapwing run` suggests what fits the program that it saw."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from watched_jobs import eventually

ADVICE = {
    "c": "link with -llapwing",
    "python": 'install lapwing-profiler, import lapwing, and put code under with lapwing.scope("',
    "mpi": "use lapwing run --mpi",
    "torch": "use lapwing run --torch",
}
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
HOLD = "print(flush=True); import sys; sys.stdin.read()"


def advised(text):
    return [kind for kind, words in ADVICE.items() if words in " ".join(text.split())]


@pytest.fixture
def advice(lapwing):
    """The command prints a line when it is ready, and ends with its input."""

    def tree():
        command = [lapwing, "report", "out", "--format=json"]
        return json.loads(subprocess.check_output(command))["process_tree"]

    def run(*command, options=(), until=None):
        launch = [lapwing, "run", "-o", "out", *options, "--", *command]
        with subprocess.Popen(launch, text=True, **PIPES) as job:
            job.stdout.readline()
            samples = tree()["samples"]
            eventually(tree, lambda now: now["samples"] > samples + 2)
            eventually(tree, lambda now: until in (None, now["suggestion"]))
            summary = job.communicate()[1]
        later = subprocess.check_output([lapwing, "report", "out"], text=True)
        assert advised(later) == advised(summary) == [tree()["suggestion"]]
        return advised(summary)[0]

    return run


@pytest.fixture
def mpi_library(require):
    found = sorted(Path("/usr/lib").glob("*/libmpich.so.*"))
    require(found, "MPICH")
    return found[0]


def test_other_programs_get_the_advice_for_c(advice):
    assert advice("sh", "-c", "echo; cat") == "c"


def test_python_is_found_under_a_wrapper(advice):
    assert advice("sh", "-c", '"$0" -c "$1"; true', sys.executable, HOLD) == "python"


def test_the_briefest_python_is_known_by_its_name(lapwing):
    Path("python3.99").symlink_to("/bin/true")
    command = [lapwing, "run", "-o", "out", "--", "./python3.99"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert advised(result.stderr) == ["python"]
    assert "use lapwing run --stacks" in " ".join(result.stderr.split())


def test_a_file_that_is_only_read_is_no_library(advice):
    Path("libmpi.so").write_bytes(b"data")
    code = "import mmap; f = open('libmpi.so'); m = mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ)"
    assert advice(sys.executable, "-c", f"{code}; {HOLD}") == "python"


@pytest.mark.parametrize(("options", "expected"), [([], "mpi"), (["--mpi"], "python")])
def test_mpi_is_suggested_unless_it_was_given(advice, mpi_library, options, expected):
    code = f"import ctypes; ctypes.CDLL('{mpi_library}'); {HOLD}"
    assert advice(sys.executable, "-c", code, options=options, until=expected) == expected


def test_pytorch_is_found_under_a_wrapper(advice, torch_python):
    command = ["sh", "-c", '"$0" -c "$1"; true', torch_python, f"import torch; {HOLD}"]
    assert advice(*command, until="torch") == "torch"


def test_torch_is_not_suggested_again(advice, torch_python):
    command = [torch_python, "-I", "-c", f"import torch; {HOLD}"]  # -I keeps the hook out.
    assert advice(*command, options=["--torch"]) == "python"


@pytest.mark.usefixtures("yajl")
def test_a_saved_report_gives_the_same_advice(advice, lapwing):
    advice("sh", "-c", '"$0" -c "$1"; true', sys.executable, HOLD)
    subprocess.run([lapwing, "report", "out", "-o", "saved.json"], check=True)
    text = subprocess.check_output([lapwing, "report", "saved.json"], text=True)
    assert advised(text) == ["python"]
