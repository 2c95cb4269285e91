"""`lapwing run` measures an unmodified command's whole process tree, with known loads."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

MIB = 1 << 20

RECORDING_PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <unistd.h>

int main(void)
{
    for (int i = 0; i < 3000000; i++) {
        LAPWING_SCOPE("tick");
    }
    return usleep(500000);
}
"""


@pytest.fixture(scope="module")
def loads(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/loads.c").read_text(), "-Wl,--as-needed")


@pytest.fixture
def report(lapwing, source_dir):
    schema = json.loads((source_dir / "docs/report.schema.json").read_text())

    def read():
        parsed = json.loads(subprocess.check_output([lapwing, "report", "--format", "json"]))
        jsonschema.validate(parsed, schema)
        return parsed | {"text": subprocess.check_output([lapwing, "report"], text=True)}

    return read


@pytest.fixture
def measure(lapwing, report):
    def run(*arguments, wrapper=(), status=0):
        command = [*wrapper, lapwing, "run", *arguments]
        result = subprocess.run(command, capture_output=True, timeout=120, check=False)
        assert result.returncode == status, result.stderr
        return report()

    return run


def cpu_ms(report):
    return (report["usage"]["user_ns"] + report["usage"]["system_ns"]) / 1e6


def mib(figures, key):
    return figures[f"peak_{key}_bytes"] / MIB


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def series(report, name):
    return next(each for each in report["series"] if each["name"] == name)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("steps", "pss"),
    [
        (["hold=96", "workers=3"], 96),
        (["share=96", "workers=3", "touch"], 96),
        (["hold=96", "workers=2", "touch"], 3 * 96),
    ],
)
def test_forked_workers_count_a_shared_page_once(measure, loads, steps, pss):
    result = measure(loads, *steps, "sleep=1500")
    assert mib(result["usage"], "pss") == pytest.approx(pss, abs=4)
    assert mib(result["usage"], "rss") == pytest.approx(96, abs=4)
    assert result["process_tree"]["processes_seen"] == 1 + int(steps[1][-1])


def test_workers_that_come_and_go_never_count_a_page_twice(measure, loads):
    result = measure("--interval=1ms", loads, "hold=64", "serial=150", "workers=3", "sleep=2")
    assert mib(result["usage"], "pss") == pytest.approx(64, abs=4)


def test_a_child_of_vfork_has_no_memory_of_its_own(measure, loads):
    result = measure(loads, "hold=64", "vfork=500")
    assert mib(result["usage"], "pss") == pytest.approx(64, abs=4)
    assert result["process_tree"]["largest"][1]["peak_rss_bytes"] is None


def test_children_too_brief_to_sample_still_count(measure, loads):
    result = measure("--interval=1h", loads, "serial=100", "spin=2")
    assert 200 < cpu_ms(result) < 500
    result = measure("sh", "-c", f"sleep 0.2; {loads} hold=32; sleep 0.1")
    assert mib(result["usage"], "rss") == pytest.approx(32, abs=4)


@pytest.mark.parametrize("steps", [["spin=15"], ["spin=700"], ["serial=300", "spin=2"]])
def test_one_busy_process_never_shows_as_more_than_a_core(measure, loads, steps):
    result = measure("--interval=1ms", loads, *steps)
    cpu = series(result, "tree CPU")
    assert cpu["mean"] == pytest.approx(result["usage"]["cpu_cores"], rel=0.01)
    assert cpu["mean"] <= cpu["peak"] < 1.25
    assert sum(point[1] for point in cpu["points"]) == pytest.approx(
        result["usage"]["wall_ns"], rel=0.01
    )


def test_the_series_follow_the_load(measure, loads):
    result = measure(loads, "sleep=800", "hold=48", "workers=1", "spin=300", "sleep=800")
    cpu, rss, pss = (series(result, f"tree {name}") for name in ["CPU", "RSS", "PSS"])
    assert cpu["points"][0][2] < 0.1 < cpu["peak"]
    assert rss["points"][0][2] < 4 * MIB
    assert rss["peak"] / MIB == pytest.approx(2 * 48, abs=8)
    assert pss["peak"] / MIB == pytest.approx(48, abs=4)


def test_the_pss_series_goes_on_between_its_readings(measure, loads):
    result = measure(loads, "hold=128", "workers=2", "sleep=1000")
    rss, pss = series(result, "tree RSS"), series(result, "tree PSS")
    spans = [each[:2] for each in pss["points"]]
    assert spans == [each[:2] for each in rss["points"][-len(spans) :]]
    shared = [each[0] for each in rss["points"] if each[2] > 3 * 128 * MIB]
    meanwhile = [each[2] / MIB for each in pss["points"] if each[0] in shared]
    assert meanwhile == pytest.approx([128] * len(meanwhile), abs=6)
    assert meanwhile


def test_the_pss_series_has_a_peak_that_fell_between_its_readings(measure, loads):
    result = measure("--interval=2ms", loads, "sleep=300", "hold=64", "free", "sleep=100")
    assert series(result, "tree PSS")["peak"] == result["usage"]["peak_pss_bytes"]


def test_an_orphan_counts_and_is_reaped(measure, loads):
    script = f"({loads} say hold=48 spin=200 > pid &); until test -s pid; do sleep 0.02; done; "
    result = measure("sh", "-c", script + "while test -e /proc/$(cat pid); do sleep 0.1; done")
    assert 200 < cpu_ms(result) < 600
    assert mib(result["usage"], "rss") == pytest.approx(48, abs=4)
    assert result["process_tree"]["largest"][0]["pid"] == int(Path("pid").read_text())
    assert codes(result) == []


def test_it_returns_with_the_command_and_leaves_a_daemon_running(measure, loads):
    script = f"mkfifo pid; setsid {loads} spin=100 say sleep=100000 > pid 2>&- & head -1 pid > id"
    result = measure("sh", "-c", script)
    os.kill(int(Path("id").read_text()), signal.SIGKILL)
    assert cpu_ms(result) > 100
    assert codes(result) == ["left_running"]


@pytest.mark.parametrize(("work", "expected"), [("sleep=30", []), ("spin=200", ["left_running"])])
def test_a_helper_may_exit_after_the_command_but_not_work(measure, loads, work, expected):
    script = f"mkfifo pipe; (cat pipe; exec {loads} {work}) & exec 3> pipe"
    assert codes(measure("sh", "-c", script)) == expected


def test_children_that_nobody_waits_for_count_as_sampled(measure, loads):
    result = measure(loads, "unwaited", "workers=2", "spin=150", "sleep=400")
    assert 290 < cpu_ms(result) < 400


def test_a_child_that_the_launcher_inherited_is_not_the_command(measure, loads):
    script = f'{loads} hold=64 spin=100 & echo $! > pid; exec "$@"'
    wait = "while test -e /proc/$(cat pid); do sleep 0.1; done"
    result = measure("sh", "-c", wait, wrapper=["sh", "-c", script, "sh"])
    assert cpu_ms(result) < 100
    assert mib(result["usage"], "rss") < 8


@pytest.mark.parametrize("name", ["a) R 1 (b", "x\nVmRSS: 9 kB", ")", " ", "\x1b[31m<é>"])
def test_an_odd_name_spoils_nothing(measure, loads, name):
    result = measure(loads, f"name={name}", "workers=1", "hold=32", "spin=50", "sleep=400")
    largest = result["process_tree"]["largest"][0]
    assert largest["name"] == name
    assert mib(largest, "rss") == pytest.approx(32, abs=4)
    assert 50e6 <= largest["cpu_ns"] < 400e6
    assert largest["parent_pid"] == result["processes"][0]["pid"]
    assert "\x1b" not in result["text"]


def test_a_process_whose_first_thread_has_exited_is_still_sampled(measure, loads):
    result = measure(loads, "thread", "share=32", "workers=1", "sleep=1000")
    assert mib(result["usage"], "pss") == pytest.approx(32, abs=4)
    assert result["process_tree"]["processes_seen"] == 2


def test_a_huge_tree_is_counted_and_only_its_largest_are_listed(lapwing, loads, report):
    script = f"{loads} workers=1200 listen <&3 & {loads} say sleep=100 hold=24 listen; wait"
    command = [lapwing, "run", "--interval=2ms", "sh", "-c", f"exec 3<&0; {script}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        eventually(lambda: report()["process_tree"]["processes_seen"] >= 1203)
        eventually(lambda: mib(report()["process_tree"]["largest"][0], "rss") > 24)
    result = report()
    largest = result["process_tree"]["largest"]
    assert len(largest) == 64
    assert "hold=24" in largest[0]["command"]
    assert result["processes"][0]["pid"] in [process["pid"] for process in largest]
    assert "1,198 more" in result["text"]


def test_a_small_child_does_not_inherit_its_parents_peak(measure, loads):
    result = measure(loads, "hold=64", "workers=1", "sleep=200", "exec", "sleep=400")
    parent, child = result["process_tree"]["largest"]
    assert mib(parent, "rss") > 64
    assert mib(child, "rss") < 4


def test_a_small_command_does_not_inherit_the_peak_of_whatever_started_lapwing(measure):
    ballast = bytearray(b"x" * 200 * MIB)
    assert mib(measure("sleep", "0.2")["usage"], "rss") < 4 < len(ballast)


def test_a_tiny_command_has_its_own_peak_or_says_why_not(measure):
    source = "#include <unistd.h>\nvoid begin(void) { _exit(0); }"
    flags = ["-nostartfiles", "-static", "-fno-stack-protector", "-Wl,-e,begin"]
    subprocess.run(["cc", "-xc", "-", "-o", "tiny", *flags], input=source.encode(), check=True)
    for _ in range(10):
        usage = measure("./tiny")["usage"]
        if usage["peak_rss_bytes"] is None:
            assert "inherited" in usage["unknown"]["peak_rss_bytes"]
        else:
            assert mib(usage, "rss") < 0.25


def test_a_small_command_does_not_inherit_a_large_launchers_size(measure, loads, compile_c):
    source = """#include <string.h>
        char ballast[40 << 20];
        int unsetenv(const char *);
        __attribute__((constructor)) static void swell(void)
        { memset(ballast, 1, sizeof ballast); unsetenv("LD_PRELOAD"); }"""
    wrapper = ["env", f"LD_PRELOAD={compile_c(source, '-shared', '-fPIC')}"]
    assert mib(measure(loads, "hold=8", "sleep=400", wrapper=wrapper)["usage"], "rss") < 12
    assert (measure("true", wrapper=wrapper)["usage"]["peak_rss_bytes"] or 0) < 4 * MIB


def test_lapwings_own_pages_are_left_out(measure, compile_c):
    result = measure("--timeline=32M", compile_c(RECORDING_PROGRAM))
    assert result["processes"][0]["recording_bytes"] > 32 * MIB
    assert mib(result["usage"], "pss") < 4
    assert mib(result["process_tree"]["largest"][0], "rss") < 6


def test_whole_command_figures_agree_with_gnu_time(measure, loads, require):
    require(shutil.which("time"), "GNU time")
    timed = ["time", "-o", "figures", "-f", "%e %U %S %M %R %w %O"]
    steps = ["write=8", "serial=3", "hold=80", "free", "spin=150", "sleep=50"]
    usage = measure(*timed, loads, *steps)["usage"]
    wall, user, system, rss, faults, waits, blocks = map(float, Path("figures").read_text().split())
    assert usage["wall_ns"] / 1e9 == pytest.approx(wall, abs=0.25)
    assert usage["user_ns"] / 1e9 == pytest.approx(user, abs=0.03)
    assert usage["system_ns"] / 1e9 == pytest.approx(system, abs=0.03)
    assert usage["peak_rss_bytes"] / 1024 == pytest.approx(rss, rel=0.01)
    assert 0 <= usage["minor_faults"] - faults < 400
    assert 0 <= usage["voluntary_switches"] - waits < 40
    assert 0 <= usage["written_bytes"] - blocks * 512 < MIB


def test_figures_survive_the_launchers_own_death(lapwing, loads, report):
    command = [lapwing, "run", loads, "hold=48", "workers=2", "spin=100", "say", "listen"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        eventually(lambda: report()["usage"]["peak_pss_bytes"] and cpu_ms(report()) > 200)
        assert report()["processes"][0]["state"] == "running"
        launcher.kill()
    result = report()
    assert 200 < cpu_ms(result) < 700
    assert mib(result["usage"], "pss") == pytest.approx(48, abs=4)
    assert mib(result["usage"], "rss") == pytest.approx(48, abs=4)
    assert "seen to end" in result["usage"]["unknown"]["voluntary_switches"]
    assert codes(result) == ["launcher_killed"]
    assert result["text"].startswith("The process was not seen to end.")


def test_a_command_that_ends_at_once_says_why_it_has_no_pss(measure):
    usage = measure("true")["usage"]
    assert usage["peak_pss_bytes"] or "ended before" in usage["unknown"]["peak_pss_bytes"]


def test_the_interval_sets_how_often_it_samples(measure):
    rare, often = (
        measure(f"--interval={interval}", "sleep", "1")["process_tree"]["samples"]
        for interval in ["1s", "2ms"]
    )
    assert rare < 30 < often


@pytest.mark.parametrize(
    "option", ["--interval=5", "--interval=0", "--interval=2h", "--gpus=", "--gpus=0,", "--gpus=64"]
)
def test_a_bad_sampling_option_is_refused(lapwing, option):
    result = subprocess.run([lapwing, "run", option, "true"], capture_output=True, check=False)
    assert result.returncode == 2
    assert f"{option.split('=')[0]} takes".encode() in result.stderr
    assert not list(Path().iterdir())


def test_a_kill_by_hand_is_not_blamed_on_memory(measure):
    result = measure("sh", "-c", "kill -9 $$", status=-signal.SIGKILL)
    assert result["processes"][0]["oom_killed"] == "no"
    assert result["text"].startswith("The process was killed by SIGKILL.")


@pytest.fixture(params=[1, 2], ids=["cgroup-v1", "cgroup-v2"])
def saved_cgroup(request, compile_c, source_dir):
    """A wrapper that shows lapwing a saved cgroup, and a script that dies as an OOM victim does."""
    membership, mount, events = {
        1: ("4:memory:/", "cgroup cgroup rw,memory", "memory.oom_control"),
        2: ("0::/", "cgroup2 cgroup2 rw", "memory.events"),
    }[request.param]
    files = {
        "proc/thread-self/cgroup": membership,
        "proc/thread-self/mountinfo": f"3 2 0:9 / /cg rw - {mount}",
        "cg/cgroup.procs": "7",
        f"cg/{events}": "oom_kill 0",
    }
    for name, text in files.items():
        Path("saved", name).parent.mkdir(parents=True, exist_ok=True)
        Path("saved", name).write_text(text + "\n")
    Path("victim").write_text(
        f"read key kills < saved/cg/{events}\n"
        f"echo $key $((kills + 1)) > saved/cg/{events}\n"
        "kill -9 $$\n"
    )
    source = (source_dir / "tests/cli/programs/saved_files.c").read_text()
    return ["env", f"LD_PRELOAD={compile_c(source, '-shared', '-fPIC')}"], ["sh", "victim"]


@pytest.fixture
def real_cgroup():
    """A wrapper that runs a command in a new cgroup of 64 MiB, or None without that right."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    paths = {controllers: path for _, controllers, path in lines}
    parent = f"memory{paths['memory']}" if "memory" in paths else f".{paths.get('', '')}"
    group = Path("/sys/fs/cgroup", parent, f"lapwing-test-{os.getpid()}")
    limit = "memory.limit_in_bytes" if "memory" in paths else "memory.max"
    try:
        group.mkdir()
        with (group / limit).open("r+") as file:
            file.write("64M")
    except OSError:
        yield None
    else:
        for swap in ["memory.swappiness", "memory.swap.max"]:
            if (group / swap).exists():
                (group / swap).write_text("0")
        yield ["sh", "-c", f'echo $$ > {group}/cgroup.procs; exec "$@"', "sh"]
    if group.exists():
        group.rmdir()


def check_oom_verdicts(measure, wrapper, victim):
    """Returns the report of the victim itself."""
    killed = measure(*victim, wrapper=wrapper, status=-signal.SIGKILL)
    assert killed["processes"][0]["oom_killed"] == "yes"
    assert killed["text"].startswith("The process was killed by the OOM killer.")

    result = measure("sh", "-c", '"$@"; exit $?', "sh", *victim, wrapper=wrapper, status=137)
    assert result["processes"][0]["oom_killed"] == "probably"
    assert "exit status 137 (probably the OOM killer)" in result["text"]

    result = measure("sh", "-c", '"$@"; exit 0', "sh", *victim, wrapper=wrapper)
    assert (result["processes"][0]["oom_killed"], codes(result)) == ("no", ["oom_kill"])
    return killed


def test_the_oom_killer_is_named(measure, loads, saved_cgroup, real_cgroup):
    check_oom_verdicts(measure, *saved_cgroup)
    if real_cgroup:
        killed = check_oom_verdicts(measure, real_cgroup, [loads, "hold=200"])
        assert mib(killed["usage"], "rss") == pytest.approx(62, abs=6)


def test_a_child_that_another_thread_reaps_is_not_taken_for_the_command(lapwing, compile_c):
    """As when the sampler reaps a crashed NVML server that the launcher has just seen end."""
    thief = compile_c(
        """#include <stdio.h>
        #include <sys/syscall.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int waitid(idtype_t type, id_t id, siginfo_t *info, int options) {
            long result = syscall(SYS_waitid, type, id, info, options, NULL);
            if (result == 0 && info->si_pid && info->si_status == 42) {
                waitpid(info->si_pid, NULL, 0);
                fclose(fopen("reaped", "w"));
            }
            return (int)result;
        }""",
        "-shared",
        "-fPIC",
    )
    orphan = "(sh -c 'until [ -e adopted ]; do sleep 0.01; done; exit 42' &); touch adopted"
    script = f"{orphan}; until [ -e reaped ]; do sleep 0.01; done; exit 7"
    command = ["env", f"LD_PRELOAD={thief}", lapwing, "run", "-o", "out", "sh", "-c", script]
    assert subprocess.run(command, check=False, timeout=60).returncode == 7
