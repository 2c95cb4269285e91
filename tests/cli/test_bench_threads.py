"""A model stays inside the CPUs and the quota that `lapwing bench` was given."""

import io
import os
import subprocess
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    accepting,
    bench_fixture,  # noqa: F401
    np,
    tensor,
)
from watched_jobs import eventually

CPUS = sorted(os.sched_getaffinity(0))
PARALLEL = ["--session-option", "execution_mode=parallel"]


def worker_of(launcher):
    children = Path(f"/proc/{launcher}/task/{launcher}/children").read_text().split()
    return next(pid for pid in children if "onnx" in Path(f"/proc/{pid}/comm").read_text())


def open_if_read(path):
    try:
        return os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return None


@pytest.fixture
def watch(bench):
    """Gives the masks of a worker's threads once its model has loaded, and then the report."""

    def run(cpus, *flags, **settings):
        os.mkfifo("x.npy")
        command = ["taskset", "-c", ",".join(map(str, cpus)), bench.lapwing, "bench", "-o", "out"]
        command += ["--runs=1", "--warmup=0", "--input", "x=x.npy", *flags]
        command.append(accepting(tensor("x", FLOAT, [1])))
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | settings
        ) as launcher:
            pipe = eventually(lambda: open_if_read("x.npy"), bool)
            threads = Path(f"/proc/{worker_of(launcher.pid)}/task").iterdir()
            masks = [os.sched_getaffinity(int(thread.name)) for thread in threads]
            array = io.BytesIO()
            np.save(array, np.ones(1, np.float32))
            os.write(pipe, array.getvalue())
            os.close(pipe)
            text = " ".join(launcher.communicate()[0].split())
        assert launcher.returncode == 0
        report = bench.saved_report("out")
        facts = {fact["key"]: fact["value"] for fact in report["facts"]}
        return masks, facts["threads"], text

    return run


@pytest.fixture
def machine(compile_c, source_dir, require):
    """machine(...) gives the settings that show Lapwing a saved machine with two of our CPUs."""
    require(len(CPUS) > 1, "two CPUs")
    source = (source_dir / "tests/cli/programs/saved_files.c").read_text()

    def save(quota="max", is_one_core=False, has_more=False):
        online = [*CPUS[:2], CPUS[-1] + 1] if has_more else CPUS[:2]
        files = {
            "proc/thread-self/cgroup": "0::/",
            "proc/thread-self/mountinfo": "3 2 0:9 / /cg rw - cgroup2 cgroup2 rw",
            "cg/cpu.max": f"{quota} 100000",
            "sys/devices/system/cpu/online": ",".join(map(str, online)),
        }
        for cpu in CPUS[:2]:
            siblings = f"{CPUS[0]},{CPUS[1]}" if is_one_core else str(cpu)
            files[f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"] = siblings
        for name, text in files.items():
            Path("saved", name).parent.mkdir(parents=True, exist_ok=True)
            Path("saved", name).write_text(text + "\n")
        return {"LD_PRELOAD": str(compile_c(source, "-shared", "-fPIC"))}

    return save


@pytest.mark.parametrize("cpu", [CPUS[0], CPUS[-1]])
@pytest.mark.parametrize(("flags", "count"), [([], 1), (PARALLEL, 1), (["--threads=3"], 3)])
def test_no_thread_leaves_the_mask(watch, require, cpu, flags, count):
    require(len(CPUS) > 1, "two CPUs")
    masks, threads, text = watch([cpu], *flags)
    assert (masks, threads) == ([{cpu}] * count, str(count))
    assert "on 1 CPU " in text


@pytest.mark.parametrize(
    ("limits", "count"),
    [
        ({"quota": 50000}, 1),
        ({"quota": 150000}, 1),
        ({"quota": 200000, "has_more": True}, 2),
        ({"has_more": True}, 2),
        ({"has_more": True, "is_one_core": True}, 1),
    ],
)
def test_there_is_a_thread_for_each_core_that_it_may_use(watch, machine, limits, count):
    masks, threads, text = watch(CPUS[:2], **machine(**limits))
    assert (masks, threads) == ([set(CPUS[:2])] * count, str(count))
    assert ("with a quota of" in text) == ("quota" in limits)


def test_the_fact_counts_the_threads_that_the_runtime_chose(watch):
    masks, threads, _ = watch(CPUS)
    assert threads == str(len(masks))


@pytest.mark.parametrize("cpus", ["{own};{next}", "{own}-{next};{own}", "0;{own}", "1-99999999999"])
def test_pinning_outside_the_mask_is_refused(bench, cpus):
    option = "session.intra_op_thread_affinities=" + cpus.format(own=CPUS[0] + 1, next=CPUS[0] + 2)
    model = accepting(tensor("x", FLOAT, [1]))
    message = bench.error(
        "--session-option", option, model, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1])
    )
    assert "names a CPU that this process may not use" in message


def test_pinning_inside_the_mask_is_taken(watch):
    option = f"session.intra_op_thread_affinities={CPUS[0] + 1}"
    assert watch(CPUS[:1], "--threads=2", "--session-option", option)[0] == [{CPUS[0]}] * 2
