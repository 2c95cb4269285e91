"""Without --runtime-lib, `lapwing bench` finds the runtime wherever pip put it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# It stands in for the runtime, and its version says which copy it is.
TOO_OLD = """
#include <stdio.h>
static const char *version(void) { fputs("tried " NAME "\\n", stderr); return "1.0"; }
static const struct { void *api; const char *(*version)(void); } base = {0, version};
const void *OrtGetApiBase(void) { return &base; }
"""
SITE = "lib/python3.12/site-packages"


@pytest.fixture
def bench(prefix, require):
    """bench(command, **settings) gives the copies that were tried, and the message."""
    system = ["usr/lib/*", "usr/lib", "usr/local/lib", "opt/onnxruntime/lib"]
    system += ["usr/local/lib/python3*/*/onnxruntime/capi", "usr/lib/python3*/*/onnxruntime/capi"]
    copies = [file for each in system for file in Path("/").glob(f"{each}/libonnxruntime.so*")]
    require(not copies, "a system with no ONNX Runtime of its own")
    Path("model.onnx").write_text("not a model")

    def run(command=prefix / "bin/lapwing", **settings):
        settings = {"PATH": "/nowhere", "HOME": Path("home").resolve(), **settings}
        result = subprocess.run(
            [command, "bench", "model.onnx"],
            env=settings,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 2
        lines = result.stderr.splitlines()
        return [line[6:] for line in lines if line.startswith("tried ")], result.stderr

    return run


def add_copy(name, packages, mark=None):
    folder = Path(name, packages, "onnxruntime/capi")
    folder.mkdir(parents=True)
    build = ["cc", "-shared", "-fPIC", f'-DNAME="{name}"', "-xc", "-", "-o"]
    subprocess.run([*build, folder / "libonnxruntime.so.1.0"], input=TOO_OLD.encode(), check=True)
    if mark:
        Path(name, mark).touch()
    Path(name, "bin").mkdir(exist_ok=True)
    return Path(name).resolve()


def without_fallback(prefix, folder):
    """Copies the installation to `folder`, with the path that the build found made useless."""
    shutil.copytree(prefix / "bin", folder / "bin")
    shutil.copytree(prefix / "libexec", folder / "libexec")
    worker = folder / "libexec/lapwing/lapwing-onnxruntime"
    worker.write_bytes(worker.read_bytes().replace(b"/.deps/", b"/.gone/"))
    return folder / "bin/lapwing"


@pytest.mark.parametrize("is_isolated", [True, False], ids=["in a venv", "for the user"])
def test_the_places_are_tried_in_order(bench, prefix, is_isolated):
    own = add_copy("own", SITE, "pyvenv.cfg" if is_isolated else None)
    command = without_fallback(prefix, own / SITE / "lapwing")
    (own / SITE / "lapwing/__init__.py").touch()
    add_copy("home/.local", "lib/python3/dist-packages")
    on_path = [
        add_copy("no environment", SITE),
        add_copy("venv [on] PATH", "lib64/python3.13/site-packages", "pyvenv.cfg"),
        add_copy("conda on PATH", SITE, "conda-meta"),
    ]
    tried, _ = bench(
        command,
        VIRTUAL_ENV=add_copy("active", SITE),
        CONDA_PREFIX=add_copy("conda", SITE),
        PATH=":".join(f"{each}/bin" for each in on_path),
    )
    chosen = ["active", "conda", "venv [on] PATH", "conda on PATH"]
    assert tried == [*(["own", *chosen] if is_isolated else [*chosen, "own"]), "home/.local"]


def test_python_is_asked_last_and_not_for_the_current_folder(bench, prefix):
    command = without_fallback(prefix, Path("copy").resolve())
    add_copy(".", "")
    Path("bin/python3").symlink_to(os.path.realpath(sys.executable))
    tried, _ = bench(
        command,
        PATH=Path("bin").resolve(),
        PYTHONPATH=add_copy("imported", ""),
        PYTHONUSERBASE=add_copy("user", "lib/python3.0/site-packages"),
    )
    assert tried == ["user", "imported"]


def test_without_a_runtime_the_error_says_to_install_it_with_pip(bench, prefix):
    _, message = bench(without_fallback(prefix, Path("copy").resolve()))
    assert "found no usable ONNX Runtime: run pip install onnxruntime" in message
    assert len(message.splitlines()) == 1
