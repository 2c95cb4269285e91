"""Usage: python tests/released/freeze.py BUILD_FOLDER ARCHIVE.tar.xz [KIND]

Records a sample of everything that a format can hold, with what this build reads from it.
Run it as root, once for each new format version or feature that every file uses.
A released archive is never made again.
With the kind `imported`, it makes the archive of files that the command wrote from traces.
With `examples`, it makes the archive of the example programs, of repeats and of ranks.
With `torch`, it makes the archive of a PyTorch job and of Python's tasks.
With `stacks`, it makes the archive of sampled stacks.
With `tokens`, it makes the archive of language models.
"""

import os
import shutil
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

import made_up_tokens  # noqa: E402
import mpi_jobs  # noqa: E402
import test_bench_support as models  # noqa: E402
import trace_files  # noqa: E402

BUILD = Path("/opt/lapwing")
TASKS = """
import asyncio, lapwing

@lapwing.scope("fetch")
async def fetch():
    await asyncio.sleep(0.01)

@lapwing.scope("main")
async def main():
    await asyncio.gather(fetch(), fetch(), fetch())

asyncio.run(main())
"""
SAMPLED = """
import threading, time, lapwing

def add_up():
    return sum(n * n for n in range(3_000_000))

threading.Thread(target=threading.Event().wait, daemon=True).start()
with lapwing.scope("step"):
    add_up()
    with lapwing.scope("rest"):
        time.sleep(0.2)
"""


def hide_this_machine(build):
    """Recordings hold the host's name and some paths, so this process gets neutral ones."""
    os.unshare(os.CLONE_NEWUTS | os.CLONE_NEWNS)
    socket.sethostname("example")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "none", "/opt"], check=True)
    parts = [(ROOT / ".deps" / part, f"/opt/{part}") for part in ("onnxruntime", "torch")]
    for source, target in [(build, BUILD), *parts]:
        subprocess.run(["mount", "--bind", "--mkdir", source, target], check=True)
    os.chdir("/opt")


def compile_every_kind():
    library = [BUILD / "lib/liblapwing.a", "-pthread", "-lm", "-ldl"]
    command = [
        "cc",
        f"-I{ROOT / 'include'}",
        ROOT / "tests/cli/programs/every_kind.c",
        *library,
        "-o",
        "program",
    ]
    subprocess.run(command, check=True)


def save_models():
    for name, operator in [("a.onnx", "Relu"), ("b.onnx", "Abs")]:
        inputs = [models.tensor("x", models.FLOAT, [64, 64])]
        models.save([models.node(operator, ["x"], ["y"])], inputs, path=name)


def lapwing(name, subcommand, options, status=0, **settings):
    command = [BUILD / "bin/lapwing", subcommand, "-o", f"recordings/{name}", *options.split()]
    result = subprocess.run(command, env=os.environ | settings, check=False)
    assert result.returncode == status, command


def record_every_kind():
    compile_every_kind()
    save_models()
    gpus = {"LD_LIBRARY_PATH": str(BUILD / "tests/gpu/580"), "LAPWING_KEEP_THREADS": "2"}
    lapwing("killed", "run", "--timeline=256K -- ./program", status=-9, **gpus)
    ranges = f"{BUILD}/tests/nvtx/nvtx_script +Aload +Bcopy ~ -A -B +0step ~ -0"
    lapwing("nvtx", "run", f"--timeline=256K -- {ranges}", LAPWING_KEEP_THREADS="misspelt")
    job = f"--mpi --timeline=256K -- mpirun.openmpi -n 3 {BUILD}/examples/straggler-openmpi"
    lapwing("mpi", "run", job, **mpi_jobs.SETTINGS)
    lapwing("commands", "bench", "--runs 12 -c true -c false --ignore-failure")
    runtime = "--runtime-lib onnxruntime/lib/libonnxruntime.so"
    lapwing("models", "bench", f"--runs 12 --operators {runtime} a.onnx b.onnx")


def record_examples():
    compile_every_kind()
    examples = BUILD / "examples"
    for name in ["barriers", "benchmark", "phases", "resources", "stats", "steps", "timers"]:
        lapwing(name, "run", f"-- {examples / name}")
    lapwing("every_kind", "run", "--timeline=256K -- ./program", -9, LAPWING_KEEP_THREADS="2")
    for rank in "012":
        lapwing("repeats", "run", "--append -- ./program", -9)
        job = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": "3"}
        lapwing("ranks", "run", "--append -- ./program", -9, **job)
    lapwing("collected", "bench", f"--runs 6 --warmup 1 -c {examples}/stats -c {examples}/phases")
    lapwing("failing", "bench", "--runs 6 --items 3 --ignore-failure -c true -c false")


def record_python():
    for program in ("tests/cli/programs/torch_ranks.py", "tests/torch/loops.py"):
        shutil.copy(ROOT / program, ".")
    Path("tasks.py").write_text(TASKS)
    python = "--torch --gpus=none -- /opt/torch/bin/python"
    lapwing("ranks", "run", f"{python} torch_ranks.py fork 2 train data", GLOO_SOCKET_IFNAME="lo")
    for name in ("leak", "workers"):
        lapwing(name, "run", f"{python} loops.py {name}")
    lapwing("tasks", "run", "-- /opt/torch/bin/python tasks.py", PYTHONPATH=str(BUILD / "python"))


def record_stacks():
    Path("sampled.py").write_text(SAMPLED)
    command = "--stacks --gpus=none -- /usr/bin/python3 sampled.py"
    lapwing("python", "run", command, PYTHONPATH=str(BUILD / "python"))


def record_tokens():
    program = made_up_tokens.compile_program(BUILD, ".")
    Path("recordings").mkdir()
    made_up_tokens.write(program, "recordings/tokens", made_up_tokens.quantisations(), runs=6)


def import_traces():
    others = [
        {"ph": phase, "name": phase, "pid": "server", "tid": "io", "ts": at, "args": {"n": at}}
        for at, phase in enumerate("BiCSFEB")
    ]
    others[4]["name"] = "S"
    others += [trace_files.call(*each) for each in [("loop", 0, 16), ("a", 1, 10), ("b", 5, 10)]]
    traces = [
        trace_files.save(Path("gpu.json"), trace_files.training(), baseTimeNanoseconds=10**18),
        trace_files.save(Path("others.json"), others),
    ]
    for name, trace in zip(["gpu", "others"], traces, strict=True):
        command = [BUILD / "bin/lapwing", "import", "-o", f"recordings/{name}", trace]
        subprocess.run(command, check=True)


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def save_reports(traced):
    for name in sorted(os.listdir()):
        report = [BUILD / "bin/lapwing", "report", name, "--format"]
        subprocess.run([*report, "json", "-o", f"{name}.json"], check=True)
        if name in traced:
            subprocess.run([*report, "chrome", "-o", f"{name}.trace"], check=True)


def main(build, archive, kind=None):
    build, archive = Path(build).resolve(), Path(archive).resolve()
    hide_this_machine(build)
    kinds = {
        "imported": import_traces,
        "examples": record_examples,
        "torch": record_python,
        "stacks": record_stacks,
        "tokens": record_tokens,
    }
    (kinds[kind] if kind else record_every_kind)()
    os.chdir("recordings")
    if kind != "examples":
        save_reports(traced=["killed", "nvtx", "mpi", "gpu", "others"])
    with tarfile.open(archive, "x:xz") as packed:
        packed.add(".", filter=anonymous)


if __name__ == "__main__":
    main(*sys.argv[1:])
