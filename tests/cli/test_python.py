"""The Python package, but for tasks and generators."""

import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from python_programs import Run, python, with_interpreter  # noqa: F401

# ruff: noqa: F811


def test_scopes_share_one_tree_with_c_and_end_on_exceptions(python):
    run = python("""
        @scope("fails")
        def fails():
            raise KeyError("gone")

        kept = scope("kept")
        for i in range(3):
            with lapwing.phase("step"):
                native("c", lambda: leaf("python"))
                with raises(KeyError, "gone"):
                    fails()
                with kept, kept:
                    lapwing.counter("depth", i)
    """)
    paths = ["", "/c", "/c/python", "/fails", "/kept", "/kept/kept"]
    run.check({f"step{path}": 3 for path in paths})
    assert [(each["name"], each["runs"]) for each in run.report["phases"]] == [("step", 3)]
    assert [(each["count"], each["last"]) for each in run.report["counters"]] == [(3, 2)]


def test_nvtx_ranges_share_the_tree(with_interpreter, source_dir, build_dir, require):
    interpreter = source_dir / ".deps/nvtx-python/bin/python"
    require(interpreter.exists(), "the nvtx package: make deps ONLY=nvtx")
    source = """
        import nvtx
        with scope("outer"), nvtx.annotate("range"), scope("inner"):
            pass
    """
    adapter = str(build_dir / "libexec/lapwing/lapwing-nvtx.so")
    run = with_interpreter(interpreter)(source, NVTX_INJECTION64_PATH=adapter)
    run.check({"outer": 1, "outer/range": 1, "outer/range/inner": 1})


def test_decorators_keep_what_inspect_and_pickle_see(python):
    python("""
        import copy, functools, inspect, pickle

        @scope("plain")
        def plain(x: int, *, y: str = "a") -> int:
            "Its words."
            return x

        @scope
        async def coroutine(): ...
        @scope
        def generator(): yield
        @lapwing.phase
        async def async_generator(): yield

        class Model:
            @scope
            def method(self): return self
            @scope("class")
            @classmethod
            def made(cls): return cls
            @scope
            @staticmethod
            def static(): return 3

        assert (plain.__name__, plain.__doc__) == ("plain", "Its words.")
        assert str(inspect.signature(plain)) == "(x: int, *, y: str = 'a') -> int"
        kinds = [inspect.iscoroutinefunction, inspect.isgeneratorfunction]
        kinds += [inspect.isasyncgenfunction]
        for index, each in enumerate([coroutine, generator, async_generator, plain]):
            assert [kind(each) for kind in kinds] == [index == i for i in range(3)]
            assert pickle.loads(pickle.dumps(each)) is each
        model = Model()
        assert (plain(1), model.method(), model.made(), model.static()) == (1, model, Model, 3)
        assert scope("partial")(functools.partial(max, 1))(2) == 2
        with copy.deepcopy(pickle.loads(pickle.dumps(scope("copied")))):
            pass
    """).check(
        dict.fromkeys(["plain", "Model.method", "class", "Model.static", "partial", "copied"], 1)
    )


def test_threads_share_a_scope_object(python):
    python("""
        sys.setswitchinterval(1e-5)
        shared, together = scope("shared"), threading.Barrier(4)

        def work():
            for _ in range(200):
                with shared:
                    together.wait()
                    leaf("inside")

        threads = [threading.Thread(target=work) for _ in range(4)]
        for each in threads: each.start()
        for each in threads: each.join()
    """).check({"shared": 800, "shared/inside": 800})


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_worker_processes_record_their_own_calls(python, method):
    run = python(f"""
        import multiprocessing

        @scope("work")
        def work(stat):
            stat.add(2)

        async def main():
            with scope("pool"), multiprocessing.get_context("{method}").Pool(2) as pool:
                pool.map(work, [lapwing.Stat("values")] * 6)

        if __name__ == "__main__":
            asyncio.run(main())
    """)
    assert run.counts == {"pool": 1, "work": 6}
    assert [each["total"] for each in run.report["stats"] if each["name"] == "values"] == [12]


def test_a_forked_child_leaves_its_parents_blocks_without_counting_them(python):
    run = python("""
        import os

        def steps():
            with scope("call"):
                yield

        with lapwing.phase("phase"), scope("block"):
            for _ in steps():
                child = os.fork()
        leaf("both")
        if child:
            assert os.waitpid(child, 0)[1] == 0
    """)
    run.check({"phase": 1, "phase/block": 1, "phase/block/call": 1, "both": 2})
    assert run.report["phases"][0]["runs"] == 1


def test_wrong_arguments_get_clear_errors(python):
    python("""
        for kind, text, call in [
            (TypeError, "a scope's name must be a str, not int", lambda: scope(3)),
            (TypeError, "a phase's name must be a str, not bytes", lambda: lapwing.phase(b"a")),
            (TypeError, "decorates a function, not 3", lambda: scope("a")(3)),
            (TypeError, "decorates a function, not <class", lambda: scope(dict)),
            (TypeError, "must be str", lambda: lapwing.counter(1, 1)),
            (TypeError, "number, not str", lambda: lapwing.counter("a", "1")),
            (TypeError, "a fact's key must be a str", lambda: lapwing.fact(None, 1)),
            (TypeError, "a name must be a str", lambda: lapwing.Stat(1)),
            (TypeError, "cannot create", lapwing.Scope),
            (RuntimeError, "'a' is not open", lambda: scope("a").__exit__(None, None, None)),
            (ValueError, "from 2 to 65,536, not 1", lambda: lapwing.Barrier("a", 1)),
            (ValueError, "interval", lambda: lapwing.Monitor(0)),
            (TypeError, "a dict of names", lambda: lapwing.bench([print])),
            (ValueError, "number of candidates", lambda: lapwing.bench({})),
            (TypeError, "'a' must be callable", lambda: lapwing.bench({"a": 1})),
            (TypeError, "would not run", lambda: lapwing.bench({"a": asyncio.sleep})),
            (TypeError, "runs must be an int", lambda: lapwing.bench({"a": int}, runs=1.5)),
            (ValueError, "tolerance", lambda: lapwing.bench({"a": int}, tolerance=float("nan"))),
            (FileNotFoundError, "missing", lambda: lapwing.read("missing")),
            (ValueError, "program.py", lambda: lapwing.read("program.py")),
            (ValueError, "not 'pdf'", lambda: lapwing.report().render("pdf")),
            (ValueError, "not 'all'", lambda: lapwing.report().render(view="all")),
        ]:
            with raises(kind, text):
                call()
        leaf("after")
    """).check({"after": 1})


def test_odd_names_stay_apart(python):
    run = python(r"""
        for name in ["a\0b", "a\0c", "\udcff", "", "é🙂", "x" * 10**6, "x" * 10**6 + "y"]:
            leaf(name)
        lapwing.fact("k\0", "\ud800")
    """)
    assert list(run.counts.values()) == [1] * 7
    assert {r"a\x00b", r"a\x00c", r"\udcff", "é🙂"} < run.counts.keys()
    assert {"key": r"k\x00", "value": r"\ud800"} in run.report["facts"]


def test_names_without_bound_lose_no_call_and_take_bounded_memory(python):
    run = python(
        """
        def record(numbers):
            for i in numbers:
                leaf(f"request {i}")
                lapwing.fact("model", "the same")
            return sys.getallocatedblocks()

        assert -record(range(10000)) + record(range(10000, 100000)) < 100
        """,
        LAPWING_MAX_NAMES="100",
    )
    assert sum(run.counts.values()) == 100000
    assert len(run.counts) < 200
    assert run.report["processes"][0]["recording_bytes"] < 2**20


def test_stats_barriers_facts_and_the_monitor(python):
    run = python("""
        leaf("forgotten")
        lapwing.reset()
        sizes, waits = lapwing.Stat("size", set="loader"), lapwing.Stat("wait")
        assert sizes.read() == lapwing.StatFigures()
        sizes.add(100)
        sizes.reset()
        for each in (-1, 3):
            sizes.add(each)
        waits.add_duration(5000)
        figures = sizes.read()
        assert (figures.samples, figures.total, figures.min, figures.p99) == (2, 2, -1, None)
        assert waits.read().max == 5000

        work, arrivals = lapwing.Barrier("work", 3), lapwing.Barrier("arrivals", 2)
        for round in range(50):
            for each in range(3):
                work.add_duration(each, round, 10**7 if each == 2 else 10**6)
            arrivals.arrive(0, round), arrivals.arrive(1, round)
        lapwing.fact("batch", 16)
        lapwing.fact("batch", 32)
        lapwing.fact("password", "hunter2")

        with lapwing.Monitor(0.001) as monitor:
            held = b"x" * 2**26
        figures = monitor.read()
        assert figures.samples >= 2 and figures.peak_rss_bytes > len(held)
        assert figures.peak_pss_bytes is None
    """)
    barriers = {each["name"]: each for each in run.report["barriers"]}
    assert (barriers["work"]["straggler"], barriers["arrivals"]["rounds"]) == (2, 49)
    facts = {each["key"]: each["value"] for each in run.report["facts"]}
    assert facts["batch"] == "32"
    assert "hunter2" not in facts["password"]
    assert run.report["series"]
    assert run.counts == {}


def test_with_recording_off_everything_still_runs(python):
    source = """
        @scope
        def steps():
            with lapwing.phase("a"):
                yield 1

        assert list(steps()) == [1]
        leaf("b"), lapwing.counter("c", 1), lapwing.fact("d", 1), lapwing.Stat("e").add(1)
        lapwing.Barrier("f", 2).arrive(0, 0)
        assert lapwing.Stat("e").read().samples == 0
        assert lapwing.bench({"g": int}, runs=3, warmup=2)["g"].runs == 3
        assert lapwing.report().scopes == []
    """
    done = python.start(source, LAPWING_ENABLE="0")
    assert (done.returncode, done.stderr) == (0, "")


def test_importing_and_decorating_record_nothing_and_import_no_torch(
    with_interpreter, torch_python
):
    source = """
        scope("name")(leaf)
        assert not [name for name in sys.modules if name.startswith("torch")]
    """
    done = with_interpreter(torch_python).start(source, LAPWING_OUTPUT="recording")
    assert (done.returncode, done.stderr, list(Path().glob("recording/*"))) == (0, "", [])


@pytest.mark.alone
def test_bench_interleaves_judges_and_waits(python):
    run = python("""
        order, pending = [], []

        def launch(name, seconds):
            order.append(name), pending.append(seconds), leaf("launch")

        def wait():
            while pending:
                time.sleep(pending.pop())

        candidates = {"slow": lambda: launch("slow", 0.1), "fast": lambda: launch("fast", 0.0002)}
        result = lapwing.bench(candidates, name="pair", wait=wait, runs=12, warmup=2, items=4)
        assert result.verdict == "faster" == f"{result.verdict}" == str(result.verdict), result
        assert result.ratio == result["fast"].ratio < result["fast"].ratio_high < 1
        assert result["slow"].verdict is None and result["slow"].min_ns > 10**8
        assert 0 < result["slow"].items_per_second < 40
        assert {*order[-4:]} == {"slow", "fast"}
        assert "faster" in repr(result)
    """)
    (benchmark,) = run.report["benchmarks"]
    assert [each["name"] for each in benchmark["candidates"]] == ["slow", "fast"]
    assert {count for path, count in run.counts.items() if path.endswith("/launch")} == {2, 12}


def test_exceptions_and_interrupts_leave_a_benchmark(python):
    run = python("""
        import signal

        with raises(ZeroDivisionError):
            lapwing.bench({"good": int, "bad": lambda: 1 / 0})
        with raises(KeyError):
            lapwing.bench({"good": int}, wait={1: 1, 2: 2}.popitem)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            lapwing.bench({"written in C": int}, runs=10**7)
        leaf("after")
    """)
    assert run.counts["after"] == 1
    assert [path for path, each in run.scopes.items() if each["open"]] == []


@pytest.mark.usefixtures("yajl")
def test_reports_of_this_process_a_recording_and_a_saved_report_agree(python):
    run = python("""
        import os, pathlib

        with lapwing.phase("outer"):
            leaf("inner"), lapwing.counter("depth", 3), lapwing.fact("model", "tiny")
        own = lapwing.report()
        pathlib.Path("-saved.json").write_text(own.render("json"))
        for each in own, lapwing.read(os.environ["LAPWING_OUTPUT"]), lapwing.read("-saved.json"):
            paths = [(row["path"], row["count"]) for row in each.scopes]
            assert paths == [(("outer",), 1), (("outer", "inner"), 1)]
            assert each.scopes[0]["p99_ns"] is None and "histogram" not in each.scopes[0]
            assert (each.counters[0]["last"], each.phases[0]["runs"]) == (3, 1)
            assert (each.facts["model"], each.warnings, len(each.flat)) == ("tiny", [], 2)
            assert "Call tree" in str(each)
        leaf("too late")
        print(own)

        saved = lapwing.read("-saved.json")
        assert own.render("markdown").count("|") == saved.render("markdown").count("|") > 0
        assert own.render("folded").splitlines()[1].startswith("outer;inner ")
        assert '"context"' in own.render("gbench") and "# TYPE" in own.render("prometheus")
        for view in filter(None, lapwing._report._VIEWS):
            if view != "groups":
                heads = [each.render("csv", view).split("\\n")[0] for each in (own, saved)]
                assert heads[0] == heads[1], view
    """)
    assert "inner" in run.output
    assert "too late" not in run.output


def test_a_record_that_is_too_deep_for_a_path_has_none(python):
    run = python(
        """
        with contextlib.ExitStack() as stack:
            for _ in range(1025):
                stack.enter_context(scope("level"))
        *_, deep, deepest = lapwing.report().scopes
        print(len(deep["path"]), deepest["path"], deepest["parent"])
        """,
        LAPWING_MAX_DEPTH="2000",
    )
    assert run.output == "1024 None 1023\n"


def test_pandas_takes_the_records(with_interpreter, source_dir, require):
    interpreter = source_dir / ".deps/torch/bin/python"
    require(interpreter.exists(), "pandas: make deps ONLY=torch")
    run = with_interpreter(interpreter)("""
        import pandas
        with scope("outer"):
            leaf("inner"), leaf("inner")
        table = pandas.DataFrame(lapwing.report().scopes)
        print(table.groupby("name")["count"].sum().to_dict(), table["total_ns"].dtype)
    """)
    assert run.output == "{'inner': 2, 'outer': 1} int64\n"


@pytest.mark.usefixtures("yajl")
def test_a_notebook_shows_the_page_in_a_frame(with_interpreter, open_page, tmp_path):
    run = with_interpreter(sys.executable)("""
        with lapwing.phase("phase"):
            leaf('"></iframe><b>bold</b>')
        print(lapwing.report()._repr_html_())
    """)
    # The page has an origin of its own, and so has to say for itself what it shows.
    tell = """<script>setInterval(() => {
        if (!document.documentElement.dataset.drawnMs) return;
        if (!location.hash) document.querySelector("a[href^='#']").click();
        else parent.postMessage([location.href, document.body.innerText], "*");
    }, 50)</script>"""
    listen = """<!doctype html><meta charset=utf-8><link rel=icon href="data:,"><script>
        onmessage = (event) => { told = event.data; document.documentElement.dataset.drawnMs = 1 }
    </script>"""
    (frame,) = re.fullmatch(r'(<iframe [^>]*srcdoc="[^"<>]*)"></iframe>\n', run.output).groups()
    (tmp_path / "notebook.html").write_text(f'{listen}{frame}{html.escape(tell)}"></iframe>')
    address, text = open_page(tmp_path / "notebook.html").evaluate("told")
    assert address.startswith("about:srcdoc#")
    assert "<b>bold</b>" in text


def test_other_callables_are_timed_as_what_they_return(with_interpreter):
    run = with_interpreter(sys.executable)(
        """
        import asyncio, functools

        async def work():
            await asyncio.sleep(0)
            with scope("inside"):
                return 7

        class App:
            async def __call__(self):
                return await work()

        passing = scope("passing")(functools.wraps(work)(lambda: work()))
        running = scope("running")(functools.wraps(work)(lambda: asyncio.run(work())))
        assert asyncio.run(scope("app")(App())()) == asyncio.run(passing()) == running() == 7
        cached = scope("cached")(functools.lru_cache(lambda: 1))
        cached(), cached()
        assert cached.cache_info().hits == 1
        """
    )
    assert run.counts["app/inside"] == run.counts["passing/inside"] == run.counts["running"] == 1
    assert run.warnings == []


def test_scopes_work_in_the_last_finalizers(python):
    done = python.start("""
        import logging, os

        class Client:
            def __init__(self):
                self.on_error, self.write, self.begun = self.close, os.write, self.parts()
                next(self.begun)

            @scope("parts")
            def parts(self):
                yield b"closed"

            @scope("close")
            def close(self, scope=scope):
                def whole():
                    with scope("whole"):
                        yield from self.parts()

                self.begun.close()
                self.write(1, *whole())

            def __del__(self):
                self.close()

        handler = logging.Handler()
        handler.client = Client()
        logging.getLogger().addHandler(handler)
        del handler
    """)
    assert (done.returncode, done.stdout, done.stderr) == (0, "closed", "")


COMPILED = """
    def double(x):
        return 2 * x

    @scope
    def parts(x):
        yield x

    sizes, kept = lapwing.Stat("sizes"), scope("kept")

    class Model(torch.nn.Module):
        @scope("forward")
        def forward(self, x):
            with scope("block"), lapwing.phase("phase"):
                with kept:
                    x = x + 0
                lapwing.counter("rows", x.shape[0]), sizes.add(1), lapwing.fact("a", 1)
                return decorated[0](*list(parts(x))).sin()

    def broken(x):
        with scope("block"), kept:
            x = x + 1
            torch._dynamo.graph_break()
            return x * 2

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    graphs, x = [], torch.ones(3)
    decorated = [scope(f"function {i}")(double) for i in range(12)]
    compiled = torch.compile(Model(), fullgraph=True, backend=backend)
    for _ in range(3):
        with scope("step"):
            assert torch.equal(compiled(x), (2 * x).sin())
    assert len(graphs) == 1
    for each in decorated:
        assert torch.equal(torch.compile(each, fullgraph=True, backend=backend)(x), 2 * x)
    graphs.clear()
    assert torch.equal(torch.compile(broken, backend=backend)(x), 4 * x) and len(graphs) == 2
    with scope("eager"):
        Model()(x)
"""


@pytest.mark.parametrize("first", ["import lapwing", "import torch._dynamo"])
def test_torch_compile_takes_whole_graphs(with_interpreter, torch_python, first):
    prelude = f"{first}\nimport torch, lapwing\nfrom lapwing import scope\n"
    run = with_interpreter(torch_python)(COMPILED, quiet=False, prelude=prelude)
    assert run.counts["step"] == 3
    assert run.counts["eager/forward/block/phase/function 0"] == 1
    assert [path for path in run.counts if path.startswith("step/")] == []
    assert run.warnings == []


def test_operators_nest_in_scopes_and_follow_a_generator(lapwing, build_dir, torch_python):
    Path("train.py").write_text(
        """import lapwing, torch
@lapwing.scope("load")
def batches():
    for _ in range(3):
        yield torch.ones(2)
with lapwing.scope("epoch"):
    for batch in batches():
        batch.sin()
"""
    )
    environment = os.environ | {"PYTHONPATH": str(build_dir / "python")}
    command = [lapwing, "run", "--torch", "-o", "out", "--", torch_python, "train.py"]
    subprocess.run(command, env=environment, capture_output=True, check=True)
    report = subprocess.check_output([lapwing, "report", "out", "--format", "json"])
    counts = Run("", json.loads(report)).counts
    assert (counts["epoch/load/aten::ones"], counts["epoch/aten::sin"]) == (3, 3)


def test_the_stub_matches_the_extension(with_interpreter, build_dir, require):
    require(subprocess.call([sys.executable, "-c", "import mypy"]) == 0, "mypy")
    command = [sys.executable, "-m", "mypy.stubtest", "lapwing._native"]
    path = str(build_dir / "python")
    environment = os.environ | {"PYTHONPATH": path, "MYPYPATH": path}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_the_manuals_program_is_the_example_and_runs(with_interpreter, source_dir):
    example = (source_dir / "examples/python/words.py").read_text()
    manual = (source_dir / "docs/python.md").read_text()
    assert re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1] in example
    run = with_interpreter(sys.executable)(example, prelude="")
    run.check({"step": 100, "step/load": 100, "step/count": 100})
    assert "Call tree" in run.output
