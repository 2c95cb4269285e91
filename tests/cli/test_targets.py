"""The command reads what a program on another target recorded.

scripts/test-cross.sh names that target's build and emulator. Without them, it is this machine.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

TARGET_BUILD = os.environ.get("LAPWING_TARGET_BUILD")
EMULATOR = os.environ.get("LAPWING_TARGET_EMULATOR", "").split()
ON_WINDOWS = EMULATOR == ["wine"]
CLOCK = os.environ.get("LAPWING_TARGET_CLOCK")

MIB = 1 << 20
MILLISECOND = 10**6
TICKS = 50 * MILLISECOND  # How far out a coarse CPU clock may be.
CALLS = 3 * 1000


class Run:
    """One run of tests/targets/workload.c: what it said of itself, and the command's report."""

    def __init__(self, lapwing, program, folder, *arguments):
        self.lapwing, self.recording = lapwing, folder / "new" / "recording"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LAPWING_")}
        settings = {"LAPWING_OUTPUT": "new/recording", "LAPWING_TIMELINE": "4M"}
        ended = subprocess.run(
            [*EMULATOR, program, *arguments],
            cwd=folder,
            env=inherited | settings,
            stdout=subprocess.PIPE,
            check=not arguments,
        )
        self.said = json.loads(ended.stdout)
        self.report = self.read("json")
        self.scopes = {"/".join(scope["path"]): scope for scope in self.report["scopes"]}
        self.phases = {phase["name"]: phase for phase in self.report["phases"]}

    def read(self, kind):
        command = [self.lapwing, "report", self.recording, "--format", kind]
        return json.loads(subprocess.check_output(command))


def workload(build_dir, library):
    name = f"workload_{library}{'.exe' if ON_WINDOWS else ''}"
    return Path(TARGET_BUILD or build_dir) / "bin" / name


@pytest.fixture(scope="module", params=["shared", "static"])
def run(request, lapwing, build_dir, tmp_path_factory):
    return Run(lapwing, workload(build_dir, request.param), tmp_path_factory.mktemp("target"))


def test_every_call_is_counted(run):
    expected = {"step": CALLS, "step/first": CALLS, "step/second": CALLS, "nap/asleep": 1}
    expected |= dict.fromkeys(["names", "hold", "nap", "burn"], 1)
    expected |= {f"names/näme {i}": 1 for i in range(3000)}
    assert {path: scope["count"] for path, scope in run.scopes.items()} == expected
    assert not any(scope["open"] for scope in run.scopes.values())
    assert run.report["warnings"] == []


def test_the_process_is_described(run):
    [process] = run.report["processes"]
    assert "workload_" in process["command"]
    assert process["state"] == "exited"
    assert process["clock"] == CLOCK or not CLOCK
    [file] = run.recording.iterdir()
    assert file.name.startswith(f"{process['pid']}-")
    # Wine shows an access list of one user as the rights of that user and their group.
    assert file.stat().st_mode & (0o007 if ON_WINDOWS else 0o077) == 0


def test_times_agree_with_the_programs_clock(run):
    assert 200 * MILLISECOND < run.scopes["nap/asleep"]["total_ns"] < run.said["nap_ns"] * 1.002


def test_stats_and_counters_keep_their_values(run):
    [stat] = [stat for stat in run.report["stats"] if stat["set"] == "queue"]
    assert (stat["count"], stat["min"], stat["max"]) == (CALLS, 1000, 10**6)
    assert stat["total"] == 3 * sum(range(1000, 10**6 + 1, 1000))
    assert stat["p50"] == pytest.approx(500_000, rel=0.02)
    assert [(each["name"], each["last"]) for each in run.report["counters"]] == [("depth", 7)]


def test_cpu_is_that_of_the_work(run):
    said, burn = run.said, run.phases["burn"]
    assert 400 * MILLISECOND - TICKS < said["cpu_ns"] < 800 * MILLISECOND
    assert said["cores"] == pytest.approx(said["cpu_ns"] / said["wall_ns"], abs=1e-5)
    assert 0 < said["allowed_cores"] <= os.cpu_count()
    assert said["utilization"] == pytest.approx(said["cores"] / said["allowed_cores"], abs=1e-5)
    assert said["cores"] / os.cpu_count() / 2 < said["system_utilization"] <= 1
    assert 400 * MILLISECOND - TICKS < burn["cpu_cores"] * burn["p50_ns"] < 800 * MILLISECOND
    assert run.phases["nap"]["cpu_cores"] < 0.3
    usage = run.report["usage"]
    assert usage["cpu_cores"] * usage["wall_ns"] > said["cpu_ns"] - TICKS


def test_memory_is_that_of_the_work(run):
    held = pytest.approx(64 * MIB, abs=4 * MIB)
    hold = run.phases["hold"]
    assert run.said["rss_growth_bytes"] == held
    assert run.said["hwm_growth_bytes"] == held
    assert hold["peak_rss_bytes"] - hold["start_rss_bytes"] == held
    assert run.report["usage"]["peak_rss_bytes"] >= hold["peak_rss_bytes"]
    assert run.said["pss_bytes"] is None if ON_WINDOWS else run.said["pss_bytes"] > 60 * MIB


def test_the_timeline_has_every_step_and_the_monitors_series(run):
    events = run.read("chrome")["traceEvents"]
    steps = [event for event in events if event.get("name") == "step" and event["ph"] in "XB"]
    assert (len(steps), len({step["tid"] for step in steps})) == (CALLS, 3)
    assert {"CPU", "system CPU", "RSS"} <= {series["name"] for series in run.report["series"]}


def test_a_kill_loses_nothing(lapwing, build_dir, tmp_path):
    killed = Run(lapwing, workload(build_dir, "shared"), tmp_path, "kill")
    assert killed.report["processes"][0]["state"] == "vanished"
    assert killed.scopes["step/second"]["count"] == CALLS
    assert killed.scopes["names/näme 2999"]["count"] == 1
    assert (killed.scopes["last"]["count"], killed.scopes["last"]["open"]) == (0, 1)
    assert killed.phases["burn"]["runs"] == 1
