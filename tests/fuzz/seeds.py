"""Usage: python tests/fuzz/seeds.py BUILD_FOLDER FOLDER

Writes each target's first inputs to FOLDER/TARGET, with the programs of an ordinary build.
"""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import python_memory
from packed import pack

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "cli"))

import made_up_stacks  # noqa: E402
import trace_files  # noqa: E402
from python_layouts import read_layouts  # noqa: E402


def record(build):
    """Fills the working folder with recordings. Those that need optional parts are archived."""

    def lapwing(name, words, status=0, **settings):
        subcommand, *options = shlex.split(words)
        command = [
            build / "bin/lapwing",
            subcommand,
            "-o",
            name,
            "--append",
            "--gpus=none",
            *options,
        ]
        result = subprocess.run(
            command, env=os.environ | settings, capture_output=True, check=False
        )
        assert result.returncode == status, result.stderr

    source = ROOT / "tests/cli/programs/every_kind.c"
    library = [build / "lib/liblapwing.a", "-pthread", "-lm", "-ldl"]
    subprocess.run(["cc", f"-I{ROOT / 'include'}", source, *library, "-o", "program"], check=True)
    run = "run --timeline=64K -- ./program"
    lapwing("whole", run, -9, LAPWING_KEEP_THREADS="2")
    for rank in "01":
        lapwing("ranks", run, -9, RANK=rank, LOCAL_RANK=rank, WORLD_SIZE="2")
    for _ in range(6):
        for name in ("before", "after"):
            lapwing(name, f"run -- {build}/examples/quickstart")
    for example in ("barriers", "stats", "steps", "timeline", "timers"):
        lapwing(example, f"run --timeline=64K -- {build}/examples/{example}")
    for runs in (3, 100):
        lapwing("sweep", f"bench --runs {runs} --items 3 --sweep n=1,2 -c 'true {{n}}'")
    trace = trace_files.save(Path("gpu.json"), trace_files.training(2))
    command = [build / "bin/lapwing", "import", "-o", "imported", trace]
    subprocess.run(command, capture_output=True, check=True)
    lapwing("collected", "bench --runs 3 --warmup 0 -c './program exit' -c './program exit'")
    for _ in range(2):
        made_up_stacks.of_every_kind().write(build, "stacks")
    archives = ROOT / "tests/released"
    for released in [
        *archives.glob("format-*.tar.xz"),
        archives / "torch.tar.xz",
        archives / "stacks.tar.xz",
        archives / "tokens.tar.xz",
    ]:
        with tarfile.open(released) as archive:
            for member in archive:
                if member.name.endswith(".lapwing"):
                    path = Path(f"{released.name}-{Path(member.name)}")
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes(archive.extractfile(member).read())
    return sorted(path for path in Path().iterdir() if path.is_dir())


def report(build, name):
    return subprocess.check_output([build / "bin/lapwing", "report", name, "--format", "json"])


def report_pairs(build, recordings):
    pairs = [("before", "after"), ("whole", "ranks"), *[(name, name) for name in recordings]]
    return [report(build, base) + b"\0" + report(build, new) for base, new in pairs]


def traces():
    """PyTorch's kinds of event, and then the format's other phases."""
    header = {"distributedInfo": {"rank": 1, "world_size": 2}, "baseTimeNanoseconds": 10**18}
    others = [
        {"ph": phase, "name": "a", "pid": "p", "tid": 1, "ts": at / 3, "id": 1, "args": {"n": at}}
        for at, phase in enumerate("BbBCiEeMsXE")
    ]
    yield trace_files.save(Path("trace"), trace_files.training(2), **header).read_bytes()
    yield from (json.dumps(events).encode() for events in [others, {"traceEvents": others}])


def arguments():
    """Values of each kind, and the manual's examples."""
    lines = [
        *["1.5ms", "64MiB", "0.5%", "0,2", "run=train", "matmul=*gemm*", "'s\t/é\x7f\n\x1b[6~'"],
        "1M 9 3 8 0 0",
        "bench --shell --sweep 'n=a b,c\\,d' -c 'echo \"$(echo {n})\" {n}' --timeout 1s",
        "bench m --shape x=1x3 --range y=-1:1.5 --dim n=2 --sweep threads=1,2 --precision 1%",
    ]
    for page in sorted((ROOT / "docs").glob("*.md")):
        lines += re.findall(r"^(?:\$ )?lapwing (bench .*[^\\\n])$", page.read_text(), re.MULTILINE)
    return ["\0".join(shlex.split(line, comments=True)).encode() for line in lines]


def kernel_text():
    """In the order of the table in fuzz_kernel_text.c."""

    def real(name):
        path = Path("/proc", name)
        return path.read_bytes()[:3000] if path.exists() else b""

    texts = [
        *map(real, ["self/stat", "self/status", "self/io", "self/cmdline", "self/smaps_rollup"]),
        b"12 345 ",
        *map(real, ["self/status", "self/statm", "stat", "loadavg", "cpuinfo"]),
        b"pgfault 1\noom_kill 2\n",
        b"3:cpu,memory:/job\n" + real("self/cgroup"),
        real("self/mountinfo") + b"\n1 1 0:1 /job /a\\040b rw - cgroup2 none rw\n",
        b"50000 100000\n",
        b"usage_usec 5\nthrottled_usec 7\n",
        b"oom 1\noom_kill 1\n",
        b"12\n345\n",
        *map(real, ["self/statm", "self/maps"]),
        b"1234567\xa0" * 64,
    ]
    return [bytes([ord("a") + number]) + text for number, text in enumerate(texts)]


def secrets():
    """Each form of a made-up secret, as one text and as separate arguments."""
    lines = [
        "env API_KEY=abc sh -c 'x --token \"a b\" | y' --password 'a b' --key=a1b2c3d4e5f6g7h8i9",
        "curl -u me:abc -H 'Authorization: Bearer abc' -H 'Cookie: a=1; b=2' a://me:abc@b/?sig=a",
        'x \'{"auth": {"a": [1]}, "secret": "a\\"b"}\' \'["--token", "a"]\' me:abc@tcp(b)/c',
        "bench --sweep t=a,b -c 'mysql -p{t}' s" + "k-abcdefghijklmnopqrstuvwxyz",
    ]
    return [text.encode() for line in lines for text in (line, "\0".join(shlex.split(line)))]


def arrays():
    for array in [
        np.arange(6, dtype=">i4").reshape(2, 3),
        np.asfortranarray(np.ones((2, 3, 2), "f2")),
        np.array(["é", "two"]),
        np.array([b"bytes"]),
        np.array(True),
    ]:
        for version in [(1, 0), (3, 0)]:
            file = io.BytesIO()
            np.lib.format.write_array(file, array, version)
            yield file.getvalue()


def array_archives():
    for save in [np.savez, np.savez_compressed]:
        for limit in [10, zipfile.ZIP64_LIMIT]:
            file = io.BytesIO()
            with mock.patch.object(zipfile, "ZIP64_LIMIT", limit):
                save(file, np.arange(6.0), words=np.array(["é", "two"]))
            yield file.getvalue()


def onnx_values():
    array = np.ones((2, 3), "f4")
    yield onnx.numpy_helper.from_array(array, "x").SerializeToString()
    yield onnx.numpy_helper.from_list([array, array], "x").SerializeToString()
    for value in [array, [array], None]:
        yield onnx.numpy_helper.from_optional(value).SerializeToString()
    for name in ["FLOAT", "DOUBLE", "INT64", "UINT32", "FLOAT16", "INT4", "UINT2", "STRING"]:
        values = ["a", "", "é"] if name == "STRING" else [1, 0, 1]
        tensor = onnx.helper.make_tensor("x", getattr(onnx.TensorProto, name), [3], values)
        yield tensor.SerializeToString()


TYPED_VALUES = [b"0.667,1,-8e-1", b"array([[1 2]\n [nan True]], dtype=f4)", b"('a\\'', \"b\")"]


def operator_events():
    event = '{"cat" : "%s","pid" :1,"dur" :%d,"ts" :90,"ph" : "X","name" :"%s","args" : {%s}},\n'
    node = event % ("Node", 7, "two\nlines_kernel_time", '"op_name" : "Relu"')
    runs = [event % ("Session", length, "model_run", "") for length in (9, 2**63 - 1)]
    return [f"[\n{node}{run}]\n".encode() for run in runs]


def nvtx_names():
    """A name, and a schema whose second entry is a text with its length in the first."""
    name = b"aten::mm, seq = 1, op_id = 2, sizes = [[2, 3], []], input_op_ids = [(1,0), (0,-1)]"
    return [name, bytes([0, 0, 16, 0, 0, 0x30, 4, 75, 0, 0]) + bytes(11) + b"\4\0\0\0text"]


def onnx_graph():
    """A model with two inputs, of which one is a weight, and an output."""

    def field(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    shape = field(1, field(2, b"batch")) + field(1, b"\x08\x03") + field(1, b"")
    tensor = field(1, b"\x08\x01" + field(2, shape))
    inputs = [
        field(1, b"x") + field(2, field(9, field(1, tensor))),
        field(1, b"w") + field(2, tensor),
    ]
    graph = field(5, field(8, b"w")) + b"".join(field(11, each) for each in inputs)
    return [field(7, graph + field(12, field(1, b"y")) + field(15, field(1, field(8, b"v"))))]


def openvino_message():
    check = b"Exception from a.cpp:1:\nCheck 'false' failed at b.cpp:2:\n"
    return [check, check + b"FrontEnd API failed with Failure:\nSummary:\n-- No rule for: Frob\n"]


def perf_map():
    return [b"1000 100 JS:*f a.js:3\n0x1040 0x10 py::f:a.py\r\n800 1000 g\nffffffffffffffff 1 h\n"]


def symbol_names():
    lambda_name = b"(anonymous namespace)::f[abi:a](int (*)(b)) const &::{lambda(c)#1}::operator()"
    nested = b"a<b<c<d, fn() -> e> >, <f as g>::h>::<impl i>::operator<< <j>::" * 5
    return [lambda_name, nested, b"a..part..b.constprop.0.cold@@V1"]


def stack_messages(build):
    """What a launcher really sends, to an unwinder that only keeps it."""
    modules = Path("copy/libexec/lapwing")
    if not (build / "libexec/lapwing/lapwing-unwinder").exists():
        return
    modules.mkdir(parents=True)
    Path("copy/bin").mkdir()
    shutil.copy(build / "bin/lapwing", "copy/bin")
    shutil.copy(build / "libexec/lapwing/lapwing-stacks.so", modules)
    (modules / "lapwing-unwinder").write_text("#!/bin/sh\ncat >messages\n")
    (modules / "lapwing-unwinder").chmod(0o755)
    python = "import time; time.sleep(0.05); sum(range(2_000_000))"
    for command in ([sys.executable, "-S", "-c", python], [build / "examples/quickstart"]):
        run = ["copy/bin/lapwing", "run", "--stacks=100", "--", *command]
        subprocess.run(run, capture_output=True, check=True)
        yield Path("messages").read_bytes()
    yield b"202 0x1 0x80 0x2 0x0 0x0 0x0 0x7ffd1000 0x7f001000\n"


def main(build, folder):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        recordings = record(build)
        seeds = {
            "recording": map(pack, recordings),
            "comparison": report_pairs(build, recordings),
            "saved_report": [report(build, name) for name in recordings],
            "trace": traces(),
            "arguments": arguments(),
            "kernel_text": kernel_text(),
            "secrets": secrets(),
            "python": [python_memory.process(*each) for each in read_layouts().items()],
            "npy": arrays(),
            "npz": array_archives(),
            "onnx_value": onnx_values(),
            "typed_values": TYPED_VALUES,
            "nvtx_names": nvtx_names(),
            "operator_events": operator_events(),
            "onnx_graph": onnx_graph(),
            "openvino_message": openvino_message(),
            "perf_map": perf_map(),
            "prompt_file": ["Grüße,\r\n世界 🐦\n".encode(each) for each in ("utf-8-sig", "utf-16")],
            "symbol_names": symbol_names(),
            "stack_messages": stack_messages(build),
        }
        for target, inputs in seeds.items():
            (folder / target).mkdir(parents=True)
            for number, data in enumerate(inputs):
                (folder / target / str(number)).write_bytes(data)


if __name__ == "__main__":
    main(*[Path(argument).resolve() for argument in sys.argv[1:]])
