"""Fixtures that run the GPU code against the stand-in drivers in tests/gpu. PYTEST_DONT_REWRITE"""

import json
import os
import subprocess

import jsonschema
import pytest

MIB = 1 << 20
BUSY = "GPU-aaaa1111-1111-1111-1111-111111111111"
CONTAINER = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]


def output(*command, **settings):
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | settings, timeout=60
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def standins(build_dir, require, monkeypatch, tmp_path):
    """Puts the newest stand-in drivers on the library path, and gives their folder."""
    folder = build_dir / "tests" / "gpu"
    require((folder / "gpu_probe").exists(), "NVIDIA's headers (make deps ONLY=cuda)")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{folder / '580'}:{folder / 'cuda'}")
    monkeypatch.setenv("STANDIN_LOAD", str(tmp_path / "load"))
    monkeypatch.setenv("STANDIN_LOG", "1")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.delenv("CUDA_DEVICE_ORDER", raising=False)
    return folder


@pytest.fixture
def no_driver(standins, tmp_path, monkeypatch):
    """The loader stops at a file that is no library, so this hides a real driver too."""
    for name in ["libnvidia-ml.so.1", "libcuda.so.1"]:
        (tmp_path / name).write_text("not a library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))


@pytest.fixture
def probe(standins):
    def run(*steps, driver=None, under=(), **settings):
        if driver is not None:
            settings["LD_LIBRARY_PATH"] = str(standins / str(driver))
        command = [*under, standins / "gpu_probe", *steps]
        return output(*command, LAPWING_OUTPUT="out", **settings).splitlines()

    return run


@pytest.fixture
def read(probe):
    """Every visible GPU after some steps, or why there is none."""
    return lambda *steps, **settings: json.loads(probe(*steps, "read", **settings)[-1])


@pytest.fixture
def report(lapwing, source_dir):
    def load():
        parsed = json.loads(output(lapwing, "report", "out", "--format", "json"))
        schema = json.loads((source_dir / "docs" / "report.schema.json").read_text())
        schema["$defs"]["gpu"]["additionalProperties"] = False
        jsonschema.validate(parsed, schema)
        for gpu in parsed["gpus"]:
            nulls = {key for key, value in gpu.items() if value is None} - {"mig_index"}
            assert set(gpu.get("unknown", {})) == nulls
        return parsed

    return load


def codes(report):
    return [warning["code"] for warning in report["warnings"]]
