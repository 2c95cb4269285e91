"""`lapwing run` leaves the kernel's peak RSS alone, and samples the phases that it hides."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

MIB = 1 << 20
RESETTING = {"LAPWING_RESET_PEAK": "1"}


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    source = (source_dir / "tests/cli/programs/peaks.c").read_text()
    return compile_c(source, f"-I{source_dir / 'src'}")


@pytest.fixture
def run(lapwing):
    """Gives what the program printed, and the report's phases by name."""

    def call(*arguments, before=(), settings=None):
        command = [*before, lapwing, "run", "-o", "out", *arguments]
        env = os.environ | (settings or {})
        said = subprocess.run(command, env=env, capture_output=True, check=True).stdout
        report = json.loads(subprocess.check_output([lapwing, "report", "out", "--format=json"]))
        assert report["usage"]["peak_rss_bytes"] / MIB == pytest.approx(98, abs=3)
        return json.loads(said), {phase["name"]: phase for phase in report["phases"]}

    return call


def peaks(phases):
    return {name: phase["peak_rss_bytes"] / MIB for name, phase in phases.items()}


def methods(phases):
    return {phase["peak_rss_method"] for phase in phases.values()}


OWN_PEAKS = pytest.approx({"both": 50, "larger": 50, "smaller": 18}, abs=3)


def test_the_program_and_gnu_time_on_either_side_see_the_true_peak(run, program, require):
    require(shutil.which("time"), "GNU time")
    timed = ["time", "-f", "%M", "-o"]
    said, _ = run(*timed, "inner", program, before=[*timed, "outer"])
    seen = [said["maxrss"], said["hwm"], *(int(Path(n).read_text()) for n in ["inner", "outer"])]
    assert [kib / 1024 for kib in seen] == pytest.approx([98] * 4, abs=3)


@pytest.mark.parametrize(("options", "settings"), [([], None), (["--keep-peak"], RESETTING)])
def test_each_hidden_phase_gets_its_own_sampled_peak(run, program, options, settings):
    said, phases = run(*options, program, settings=settings)
    assert (peaks(phases), methods(phases)) == (OWN_PEAKS, {"sampled"})
    assert (said["smaller"], said["sampled"]) == (phases["smaller"]["peak_rss_bytes"], 1)
    assert said["threads"] == 1
    assert said["hwm"] > 96 * 1024


def test_a_reset_on_request_makes_the_peaks_exact(run, program):
    said, phases = run(program, "hasty", settings=RESETTING)
    assert (peaks(phases), methods(phases)) == (OWN_PEAKS, {"exact"})
    assert said["hwm"] < 24 * 1024


def test_without_a_launcher_nothing_passes_for_a_sample(program):
    env = os.environ | {"LAPWING_OUTPUT": "out"}
    said = json.loads(subprocess.check_output([program, "hasty"], env=env))
    assert (said["smaller"], said["sampled"]) == (-1, 0)
