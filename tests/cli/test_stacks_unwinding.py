"""Stacks are true, and reach their root, in optimised code that has no frame pointers."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sampled_runs import ROOT

OFTEN = ["--stacks=1000"]

QUERY = """
create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < 400000)
    select i, hex(randomblob(12)) as text, i * 7919 % 1000 as kind from n;
create index by_text on t(text);
select count(*) from (select kind, max(text), avg(i) from t group by kind);
select count(*) from t as a join t as b on a.text = b.text where a.text like '%A%';
"""

NUMPY = """
import time, numpy as np
a = np.random.default_rng(1).random((400, 400))
while time.process_time() < 2:
    a @ a, a.astype("f4") @ a.astype("f4"), np.linalg.solve(a, a), np.fft.fft2(a)
    np.sort(a), np.exp(a).sum()
"""

ONNX_RUNTIME = """
import sys, time, numpy as np, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 2
session = onnxruntime.InferenceSession(sys.argv[1], options)
inputs = {each.name: np.ones((1, 128), "i8") for each in session.get_inputs()}
while time.process_time() < 2.5:
    session.run(None, inputs)
"""


def is_cut(stack):
    return "[cut]" in stack.names


@pytest.mark.parametrize("program", ["shadow", "shadow_frame_pointers"])
def test_every_stack_is_one_that_the_program_had(sample, sampled, program):
    run = sample(sampled / program, "1200", options=OFTEN)
    routes = [f";{line};" for line in run.out.splitlines()]
    names = {name for route in routes for name in route.split(";")}

    def is_true(stack):
        """Of a cut one, only the part that was found."""
        path = ";".join(("", *stack.among(names), "")) if stack.among(names) else ";"
        return any(path in route if is_cut(stack) else route.startswith(path) for route in routes)

    assert [each for each in run.stacks if not is_true(each)] == []
    ends = {"finish", "finish_aligned"}
    assert {each.among(names)[-1] for each in run.stacks if each.activity == "sleep"} == ends
    assert {each.among(names)[-2] for each in run.stacks if "bare_kernel" in each.names} == ends
    assert run.share(lambda stack: stack.among(names)[:2] == ("main", "take_routes")) > 0.98
    print(f"cut: {run.share(is_cut):.2%} running, {run.share(is_cut, 'sleep'):.2%} blocked")
    assert run.share(is_cut) <= 0.01
    assert run.share(is_cut, "sleep") <= 0.1


def test_large_arrays_do_not_cut_a_stack(sample, sampled):
    run = sample(sampled / "large_frames")
    route = ("main", *["with_aligned_array"] * 3, "with_alloca", "innermost")
    found = {(each.among(route), each.activity) for each in run.stacks if "innermost" in each.names}
    assert found == {(route, "running"), (route, "sleep")}


def test_a_function_that_is_called_through_rcx_keeps_its_first_instruction(sample, sampled):
    run = sample(sampled / "through_rcx", options=OFTEN)
    below_main = {each.names[-1] for each in run.stacks if each.names[-2:-1] == ("main",)}
    assert below_main - {"clock", "clock@plt"} == {"callee"}
    assert run.share(is_cut) <= 0.01


def check_whole(run):
    __tracebackhide__ = True
    sampling = run.report["sampling"]
    print({key: sampling[key] for key in sampling if key.endswith(("_ns", "samples"))})
    assert sampling["samples"] > 50
    assert sampling["cut_ns"] <= sampling["cpu_ns"] / 100
    assert sampling["unexplained_ns"] <= sampling["cpu_ns"] / 5
    assert run.share(is_cut) <= 0.01


def test_sqlite(sample, require):
    require(shutil.which("sqlite3"), "sqlite3")
    check_whole(sample("sqlite3", ":memory:", QUERY, options=OFTEN))


def test_xz_whose_threads_block_every_signal(sample, require):
    require(shutil.which("xz"), "xz")
    chance = random.Random(1)
    words = [chance.randbytes(4).hex() for _ in range(5000)]
    Path("words").write_text(" ".join(chance.choices(words, k=600_000)))
    check_whole(sample("xz", "-T2", "--block-size=1MiB", "words", options=OFTEN))
    subprocess.run(["xz", "--test", "words.xz"], check=True)


def test_the_c_compiler(sample, require):
    require(shutil.which("gcc"), "gcc")
    sources = sorted(ROOT.glob("src/render/sections/*.c"))[:6]
    flags = ["-S", "-O2", "-D_GNU_SOURCE", f"-I{ROOT / 'src'}", f"-I{ROOT / 'include'}"]
    run = sample("gcc", *flags, *sources, options=OFTEN, CCACHE_DISABLE="1")
    check_whole(run)
    assert "cc1" in {each["program"] for each in run.report["sampling"]["threads"]}


def test_numpy(sample):
    check_whole(sample(sys.executable, "-c", NUMPY, options=OFTEN, OPENBLAS_NUM_THREADS="2"))


def test_onnx_runtime(sample, require):
    wheel, model = ROOT / ".deps/onnxruntime-wheel", ROOT / ".deps/models/all-MiniLM-L6-v2.onnx"
    is_usable = wheel.exists() and model.exists() and sys.version_info[:2] == (3, 12)
    require(is_usable, "ONNX Runtime and a model: make deps ONLY='python onnxruntime-wheel minilm'")
    command = [sys.executable, "-c", ONNX_RUNTIME, model]
    check_whole(sample(*command, options=OFTEN, PYTHONPATH=os.fspath(wheel)))
