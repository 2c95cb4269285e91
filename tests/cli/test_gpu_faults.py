"""An NVML that crashes or hangs costs the GPU figures, with a warning, and nothing else.

A stand-in hangs for as long as the file `fault` exists, so a test that ends has not waited for it.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from gpu_standins import BUSY, CONTAINER, MIB, codes, output
from test_bench_support import FLOAT, accepting, bench_fixture, tensor  # noqa: F401
from watched_jobs import eventually

pytest_plugins = ["gpu_standins"]

SILENT = "NVIDIA's driver did not answer in time"
CRASHED = "NVIDIA's library crashed, or the process that runs it was killed"
REASONS = {"crash": CRASHED, "exit": CRASHED, "hang": SILENT}
STRIKE = "touch fault; until [ -e struck ]; do sleep 0.01; done"


def driver_warning(parsed):
    (message,) = [each["message"] for each in parsed["warnings"] if each["code"][:4] == "gpu_"]
    return message


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.fixture(autouse=True)
def nothing_stays_stuck():
    yield
    if Path("struck").exists():
        eventually(lambda: has_ended(Path("struck").read_text()), bool)


def run(lapwing, *arguments, fault):
    """With its output captured, this also waits for whoever holds its pipes."""
    settings = os.environ | {"STANDIN_FAULT": fault, "CUDA_VISIBLE_DEVICES": "0"}
    return subprocess.run(
        [lapwing, *arguments], capture_output=True, text=True, check=False, env=settings, timeout=60
    )


@pytest.mark.parametrize("step", ["load", "init", "memory", "energy"])
@pytest.mark.parametrize("kind", REASONS)
def test_run_survives_a_fault_from_the_start(standins, lapwing, report, kind, step):
    Path("fault").touch()
    script = "until [ -e struck ]; do sleep 0.01; done; echo out; exit 7"
    result = run(lapwing, "run", "-o", "out", "--", "sh", "-c", script, fault=f"{kind} {step}")
    assert (result.returncode, result.stdout) == (7, "out\n")
    assert "GPU figures are missing" in result.stderr
    parsed = report()
    assert REASONS[kind] in driver_warning(parsed)
    assert parsed["gpus"] == []
    assert parsed["processes"][0]["exit_status"] == 7
    assert sorted(path.name for path in Path().iterdir()) == ["fault", "out", "struck"]


@pytest.mark.parametrize("kind", REASONS)
def test_run_keeps_earlier_figures_and_its_other_samples(standins, lapwing, report, kind):
    def rss_samples():
        return max(each["samples"] for each in report()["series"] if each["name"] == "tree RSS")

    command = [lapwing, "run", "-o", "out", "--interval=5ms", "sh", "-c", f"{STRIKE}; cat"]
    settings = os.environ | {"STANDIN_FAULT": f"{kind} memory", "CUDA_VISIBLE_DEVICES": "0"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=settings) as launcher:
        eventually(Path("struck").exists, bool)
        eventually(lambda: "gpu_driver" in codes(report()), bool)
        before = rss_samples()
        eventually(rss_samples, lambda samples: samples > before + 5)
        metrics = output(lapwing, "report", "out", "--format", "prometheus")
        assert "lapwing_gpu_peak_memory_bytes{" in metrics
        assert "lapwing_gpu_memory_bytes{" not in metrics
    assert launcher.returncode == 0
    parsed = report()
    assert REASONS[kind] in driver_warning(parsed)
    assert [gpu["peak_memory_bytes"] for gpu in parsed["gpus"]] == [100 * MIB]


def test_sampling_begins_late_with_a_driver_that_starts_late(standins, lapwing, report):
    Path("fault").touch()
    Path("uuid").write_text(BUSY)  # Not in the command, which the report also holds.
    seen = f"{shlex.quote(str(lapwing))} report out --format json | grep -qf uuid"
    script = f"rm fault; until {seen}; do sleep 0.05; done"
    assert run(lapwing, "run", "-o", "out", "sh", "-c", script, fault="hang init").returncode == 0
    assert [gpu["uuid"] for gpu in report()["gpus"]] == [BUSY]


@pytest.mark.parametrize("kind", ["crash", "hang"])
def test_bench_survives(standins, lapwing, report, kind):
    command = ["bench", "-o", "out", "--runs=3", "--warmup=0", "--shell", "-c", STRIKE]
    assert run(lapwing, *command, fault=f"{kind} memory").returncode == 0
    parsed = report()
    assert REASONS[kind] in driver_warning(parsed)
    assert parsed["benchmarks"][0]["candidates"][0]["runs"] == 3


@pytest.mark.parametrize("fault", ["crash init", "hang memory"])
def test_a_model_is_still_timed(standins, bench, fault):
    Path("fault").touch()
    model = accepting(tensor("x", FLOAT, [1]))
    parsed = bench.report(model, env=os.environ | {"STANDIN_FAULT": fault})
    assert REASONS[fault.split()[0]] in driver_warning(parsed)
    assert parsed["phases"]["execute"]["runs"] == 2


def test_the_driver_runs_outside_the_tree_and_its_signals(standins, lapwing, report):
    steps = ["read", "make=ready", "await=done"]
    command = [lapwing, "run", "-o", "out", "--interval=5ms", standins / "gpu_probe", *steps]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as launcher:
        eventually(Path("ready").exists, bool)
        children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
        servers = [
            int(pid)
            for pid in children
            if Path(f"/proc/{pid}/comm").read_text() == "lapwing-nvml\n"
        ]
        for server in servers:
            os.kill(server, signal.SIGTERM)
        sessions = [os.getsid(server) for server in servers]
        Path("done").touch()
    assert sessions == servers
    assert len(servers) == 2
    parsed = report()
    assert [code for code in codes(parsed) if code != "no_scopes"] == []
    assert [process["command"].split()[-1] for process in parsed["processes"]] == ["await=done"]
    for server in servers:
        eventually(lambda pid=server: has_ended(pid), bool)


def test_without_a_driver_nothing_is_started(standins, lapwing, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH")
    if "libnvidia-ml.so.1" in output("/sbin/ldconfig", "-p"):
        pytest.skip("this machine has a driver")
    log = subprocess.run(
        [lapwing, "run", "true"],
        env=os.environ | {"LD_DEBUG": "files"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert "libnvidia-ml.so.1" in log
    assert "lapwing-nvml" not in log


# In a host


@pytest.mark.parametrize("kind", REASONS)
def test_a_reading_gives_the_fault_as_its_reason(probe, kind):
    steps = ["read", "make=fault", "read", "fork", "say=forked"]
    before, after, last = probe(*steps, STANDIN_FAULT=f"{kind} memory")
    assert json.loads(before)[0]["used"] == 100
    assert [(gpu["used"], gpu["own"], gpu["watts"]) for gpu in json.loads(after)] == [
        (REASONS[kind],) * 3
    ] * 3
    assert last == "forked"


@pytest.mark.parametrize("fault", ["crash load", "crash init", "hang load"])
def test_a_host_has_no_gpus_if_the_driver_cannot_start(probe, report, fault):
    lines = probe("make=fault", "read", "open=1", "sample", "memory", STANDIN_FAULT=fault)
    reason = REASONS[fault.split()[0]]
    assert lines == [f'"{reason}"', "-1"]
    assert reason in driver_warning(report())


def test_sampling_goes_on_after_a_hang_and_leaves_that_time_out(probe, report):
    steps = "open=1 sample make=fault sample own=700 remove=fault resample"
    probe(*steps.split(), STANDIN_FAULT="hang memory")
    parsed = report()
    assert SILENT in driver_warning(parsed)
    assert [(gpu["peak_memory_bytes"], gpu["watched_ns"]) for gpu in parsed["gpus"]] == [
        (800 * MIB, 0)
    ]


@pytest.mark.parametrize("kind", ["crash", "hang"])
def test_a_monitor_and_a_phase_go_on(standins, compile_c, report, kind):
    program = compile_c(
        """#include <lapwing/lapwing.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static uint64_t samples(lapwing_monitor *monitor) {
            lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
            lapwing_monitor_read(monitor, &figures);
            return figures.samples;
        }
        int main(void) {
            lapwing_monitor *monitor;
            lapwing_monitor_options options = {.size = sizeof options, .gpus = 1};
            if (lapwing_monitor_create(&options, &monitor) || lapwing_monitor_start(monitor))
                return 1;
            fclose(fopen("fault", "w"));
            while (access("struck", F_OK) != 0)
                usleep(1000);
            if (fork() == 0)
                _exit(0);
            wait(NULL);
            for (uint64_t before = samples(monitor); samples(monitor) < before + 5;)
                usleep(1000);
            { LAPWING_PHASE("execute"); }
            lapwing_monitor_free(monitor);
            return wait(NULL) != -1;
        }"""
    )
    output(program, LAPWING_OUTPUT="out", STANDIN_FAULT=f"{kind} memory")
    parsed = report()
    assert REASONS[kind] in driver_warning(parsed)
    assert [gpu["peak_memory_bytes"] for gpu in parsed["gpus"]] == [100 * MIB]
    (phase,) = parsed["phases"]
    assert (phase["runs"], phase["unknown"]["start_gpu_bytes"]) == (1, REASONS[kind])


def test_a_host_gains_no_child(probe):
    assert probe("read", "children")[-1] == "no child"


def test_a_host_may_reuse_the_descriptors(read):
    assert read("read", "reuse", "own=700 80")[0]["own"] == 700
    assert Path("reused").read_bytes() == b""


def test_the_shared_library_finds_the_program_after_a_move(standins, prefix, compile_c):
    program = compile_c(
        """#include <lapwing/lapwing.h>
        #include <stdio.h>
        int main(void) {
            const char *why_none;
            return lapwing_gpu_count(&why_none) || puts(why_none) < 0;
        }""",
        "-Wl,--enable-new-dtags",
    )
    Path("fault").touch()
    path = f"{next(prefix.rglob('liblapwing.so')).parent}:{os.environ['LD_LIBRARY_PATH']}"
    assert output(program, STANDIN_FAULT="crash init", LD_LIBRARY_PATH=path) == CRASHED + "\n"


@pytest.mark.parametrize("place", ["away from libexec", "first in a container"])
def test_a_thread_stands_in_for_the_process(standins, require, tmp_path, place):
    if place == "away from libexec":
        command = [shutil.copy(standins / "gpu_probe", tmp_path)]
    else:
        require(subprocess.run([*CONTAINER, "true"], check=False).returncode == 0, "pid namespaces")
        command = [*CONTAINER, standins / "gpu_probe"]
    steps = ["read", "children", "make=fault", "read", "fork", "remove=struck"]
    before, children, after = output(*command, *steps, STANDIN_FAULT="hang memory").splitlines()
    assert (json.loads(before)[0]["used"], json.loads(after)[0]["used"]) == (100, SILENT)
    assert children == "no child"
