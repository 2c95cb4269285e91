"""`lapwing run --torch` leaves an interpreter as it was, and a PyTorch that it cannot read too."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from torch_runs import TorchRun

SHOW_STATE = """
import sys
print(sys.path, getattr(sys.modules.get("sitecustomize"), "__file__", None))
print([name for name in ("ctypes", "torch", "typing") if name in sys.modules])
"""


@pytest.mark.parametrize("path", [None, "", "own", "own::other"])
def test_the_users_path_and_sitecustomize_stay(lapwing, monkeypatch, path):
    Path("own").mkdir()
    Path("own/sitecustomize.py").write_text("print('customised')")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    if path is not None:
        monkeypatch.setenv("PYTHONPATH", path)
    plain = subprocess.check_output([sys.executable, "-c", SHOW_STATE], text=True)
    assert plain.count("customised") == bool(path)
    found = TorchRun(lapwing, sys.executable, "-c", SHOW_STATE)
    assert found.out == plain
    assert "sitecustomize" not in found.err.split("\n\n")[0].replace(SHOW_STATE, "")


def test_a_run_that_saw_no_pytorch_says_what_hides_it(lapwing):
    found = TorchRun(lapwing, sys.executable, "-I", "-c", "pass")
    assert "-I" in found.warnings["torch_off"]
    assert found.training is None


def test_looking_for_torch_imports_nothing(lapwing):
    Path("torch.py").write_text("raise SystemExit(3)")
    program = "from importlib.util import find_spec; print(find_spec('torch').origin)"
    assert TorchRun(lapwing, sys.executable, "-c", program).out.endswith("torch.py\n")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "its hook crashed"),
        ("abort", "its hook crashed"),
        ("silent", "its hook missed an operator"),
        ("renamed", "it lacks _ZNK2at14RecordFunction4nameEv"),
        ("absent", "it lacks libtorch_cpu.so"),
    ],
)
def test_a_pytorch_that_fails_the_test_runs_on(
    lapwing, compile_c, source_dir, monkeypatch, fault, cause
):
    flags = ["-shared", "-fPIC", "-Wl,-soname,libtorch_cpu.so"]
    flags += ["-DRENAMED"] * (fault == "renamed")
    source = (source_dir / "tests/cli/programs/changed_torch.c").read_text()
    load = f"import ctypes; ctypes.CDLL({str(compile_c(source, *flags))!r})"
    Path("torch.py").write_text(f"__version__ = '9.1'\n{load * (fault != 'absent')}")
    monkeypatch.setenv("FAULT", fault)
    program = "import torch; print(type(torch.__loader__).__name__)"
    found = TorchRun(lapwing, sys.executable, "-X", "faulthandler", "-c", program)
    assert found.out == "SourceFileLoader\n"
    assert f"cannot record PyTorch 9.1 ({cause}" in found.warnings["torch_off"]
    assert found.err.startswith("lapwing: --torch cannot record PyTorch 9.1")


def test_an_installation_that_was_moved_finds_its_adapter(prefix, torch_python):
    program = "import torch; torch.ones(1).neg()"
    assert TorchRun(prefix / "bin/lapwing", torch_python, "-c", program).calls["aten::neg"] == 1


def test_an_installation_without_the_adapter_says_so(lapwing, tmp_path):
    (tmp_path / "bin").mkdir()
    alone = shutil.copy(lapwing, tmp_path / "bin")
    command = [alone, "run", "--torch", "true"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "--torch needs libexec/lapwing/torch" in result.stderr
