"""In tasks and greenlets, each call keeps its own time and its own parent."""

import json
import subprocess
import sys
from collections import Counter

import pytest
from python_programs import ROOT, python, with_interpreter  # noqa: F401

# ruff: noqa: F811

MS = 1_000_000


def test_hundreds_of_tasks_keep_their_parents_and_times(python):
    run = python("""
        import random

        @scope("query")
        async def query():
            await asyncio.sleep(0.02)
            leaf("parse")

        async def handle(kind):
            await asyncio.sleep(random.random() / 100)
            with scope(kind):
                leaf("before")
                await query()
                with scope("reply"):
                    await asyncio.sleep(0.01)
                    leaf("send")
                leaf("after")
            leaf("log")

        async def main():
            with scope("serve"):
                await asyncio.gather(*(handle(kind) for kind in ["get", "put"] * 300))
                leaf("done")

        with scope("main"):
            asyncio.run(main())
            leaf("exit")
    """)
    below = ["", "/before", "/query", "/query/parse", "/reply", "/reply/send", "/after"]
    counts = {f"main/serve/{kind}{path}": 300 for kind in ("get", "put") for path in below}
    counts |= {"main": 1, "main/exit": 1, "main/serve": 1, "main/serve/done": 1}
    run.check(counts | {"main/serve/log": 600})
    assert run.scopes["main/serve/get"]["min_ns"] > 29 * MS
    assert run.scopes["main/serve/get/query"]["min_ns"] > 19 * MS
    assert run.scopes["main/serve/get"]["shared_ns"] > 0
    assert run.scopes["main"]["total_ns"] == run.scopes["main"]["max_ns"]


def test_each_call_has_the_time_between_its_own_ends(python):
    run = python("""
        async def work(name, seconds):
            before = time.monotonic_ns()
            with scope(name):
                await asyncio.sleep(seconds)
            print(name, time.monotonic_ns() - before)

        async def main():
            await asyncio.gather(work("short", 0.01), work("long", 0.3), work("middle", 0.1))

        asyncio.run(main())
    """)
    run.check({"short": 1, "long": 1, "middle": 1})
    around = dict(line.split() for line in run.output.splitlines())
    for name, least in {"short": 9, "middle": 99, "long": 299}.items():
        assert least * MS < run.scopes[name]["max_ns"] < 1.01 * int(around[name])


@pytest.mark.parametrize(
    "opener",
    [
        "with shared:",
        "with generated():",
        "async with generated_async():",
        "with Wrapped():",
        "with contextlib.ExitStack() as stack:\n                stack.enter_context(shared)",
        "with Deep():",
        "with contextlib.ExitStack() as stack:\n                push_onto(stack)",
        "with lapwing.phase('task'):",
    ],
    ids=[
        "shared",
        "contextmanager",
        "asynccontextmanager",
        "class",
        "ExitStack",
        "deep",
        "helper",
        "phase",
    ],
)
def test_other_ways_to_open_a_block_in_a_task(python, opener):
    run = python(f"""
        shared = scope("task")

        @contextlib.contextmanager
        def generated():
            with scope("task"):
                yield

        @contextlib.asynccontextmanager
        async def generated_async():
            with scope("task"):
                await asyncio.sleep(0)
                yield

        class Wrapped:
            def __enter__(self):
                shared.__enter__()

            def __exit__(self, *exception):
                shared.__exit__(*exception)

        class Deep:
            def start(self):
                shared.__enter__()

            def stop(self):
                shared.__exit__(None, None, None)

            def __enter__(self):
                self.start()

            def __exit__(self, *exception):
                self.stop()

        def push_onto(stack):
            stack.enter_context(shared)

        async def work(seconds):
            {opener}
                await asyncio.sleep(seconds)
                leaf("inside")
            leaf("outside")

        async def main():
            await asyncio.gather(*(work(0.01 + i / 1000) for i in range(50)))

        asyncio.run(main())
    """)
    run.check({"task": 50, "task/inside": 50, "outside": 50})
    assert run.scopes["task"]["min_ns"] > 9 * MS
    assert [each["runs"] for each in run.report["phases"]] == [50] * ("phase" in opener)


def test_cancelled_failed_and_abandoned_calls_end(python):
    python("""
        import gc

        @scope("decorated")
        async def decorated(error):
            try:
                with scope("block"):
                    await asyncio.sleep(0 if error else 100)
                    raise error
            finally:
                leaf("cleanup")

        @scope("generator")
        def generator():
            try:
                with scope("block"):
                    yield
            finally:
                leaf("cleanup")

        async def main():
            tasks = [asyncio.create_task(decorated(error)) for error in (None, KeyError())]
            await asyncio.sleep(0)
            tasks[0].cancel()
            results = await asyncio.gather(*tasks, return_exceptions=True)
            assert [type(each) for each in results] == [asyncio.CancelledError, KeyError]

        asyncio.run(main())
        cycle = [generator()]
        cycle.append(cycle)
        next(cycle[0])
        del cycle
        with scope("collect"):
            gc.collect()
            leaf("after")
    """).check(
        {f"decorated{path}": 2 for path in ("", "/block", "/cleanup")}
        | {f"generator{path}": 1 for path in ("", "/block", "/cleanup")}
        | {"collect": 1, "collect/after": 1}
    )


def test_coroutines_that_are_driven_by_hand(python):
    python("""
        async def work():
            with scope("work"):
                await asyncio.sleep(0)
                leaf("inside")

        coroutines = [work() for _ in range(500)]
        for each in coroutines * 2:
            with contextlib.suppress(StopIteration):
                each.send(None)
    """).check({"work": 500, "work/inside": 500})


def test_tasks_that_each_start_the_next_take_bounded_depth_and_memory(python):
    run = python("""
        import gc

        async def tick(left, done):
            with scope("tick"):
                if left:
                    running.add(task := asyncio.create_task(tick(left - 1, done)))
                    task.add_done_callback(running.remove)
                else:
                    done.set()
                await asyncio.sleep(0)

        async def main(count):
            await tick(count - 1, done := asyncio.Event())
            await done.wait()
            await asyncio.gather(*running)
            gc.collect()
            return sys.getallocatedblocks()

        running = set()
        assert -asyncio.run(main(1000)) + asyncio.run(main(20000)) < 1000
    """)
    assert (sum(run.counts.values()), run.warnings) == (21000, [])
    assert len(run.counts) <= 6


def test_a_task_that_starts_after_its_creators_block_has_ended_is_outside_it(python):
    python("""
        async def later():
            leaf("later")

        async def main():
            with scope("outer"):
                with scope("inner"):
                    task = asyncio.create_task(later())
                await task
                await asyncio.to_thread(leaf, "thread")

        asyncio.run(main())
    """).check({"outer": 1, "outer/inner": 1, "outer/later": 1, "thread": 1})


@pytest.mark.parametrize("ends", [True, False], ids=["ended", "open"])
def test_a_task_that_outlasts_its_parents_keeps_its_time(python, ends):
    run = python(f"""
        import os

        async def background(go):
            with scope("background"):
                await go.wait()
                with scope("resize"):
                    time.sleep(0.2)
                if not {ends}:
                    os._exit(0)

        async def main():
            with scope("request"), scope("handler"):
                task = asyncio.create_task(background(go := asyncio.Event()))
                await asyncio.sleep(0)
            go.set()
            await task

        asyncio.run(main())
    """)
    run.check_at_least("request/handler/background/resize", 190 * MS)
    assert run.scopes["request/handler/background/resize"]["shared_ns"] < MS


@pytest.mark.parametrize("opener", ["stack.enter_context(session)", "session.__enter__()"])
def test_a_block_that_outlasts_its_frame_holds_no_other_task(python, opener):
    python(f"""
        session = scope("session")

        async def connect(stack, is_session):
            if is_session:
                {opener}
            else:
                leaf("unrelated")

        async def client(done):
            with contextlib.ExitStack() as stack:
                await connect(stack, True)
                await done.wait()
                leaf("query")
                if "stack" not in "{opener}":
                    stack.push(session)

        async def other(done):
            for _ in range(5):
                await connect(None, False)
            done.set()

        async def main():
            await asyncio.gather(client(done := asyncio.Event()), other(done))

        asyncio.run(main())
    """).check({"session": 1, "session/query": 1, "unrelated": 5})


def test_a_block_that_is_never_closed_does_not_keep_its_frame(python):
    python("""
        import gc, weakref

        bodies = weakref.WeakSet()

        class Body:
            pass

        async def handle():
            bodies.add(body := Body())
            timer = scope("handle")
            timer.__enter__()
            await asyncio.sleep(0)

        async def main():
            await asyncio.gather(*(handle() for _ in range(100)))

        asyncio.run(main())
        gc.collect()
        assert not bodies
    """).check({"handle": 100})


def test_a_scope_above_a_plain_wrapper_of_a_coroutine_holds_only_its_own_task(python):
    python("""
        import functools, gc

        async def part():
            leaf("part")

        async def work():
            await asyncio.create_task(part())

        fetch = scope("fetch")(functools.wraps(work)(lambda: work()))

        async def main():
            with scope("gather"):
                await asyncio.gather(*(fetch() for _ in range(4)))
            with scope("task"):
                task = asyncio.create_task(fetch())
                with scope("own"):
                    await task
            with scope("await"):
                await fetch()
                leaf("own")
            with scope("cancel"):
                (task := asyncio.create_task(fetch())).cancel()
                await asyncio.wait([task])
                del task
                gc.collect()

        asyncio.run(main())
    """).check(
        {"gather": 1, "gather/fetch": 4, "gather/fetch/part": 4, "cancel": 1, "cancel/fetch": 1}
        | {
            parent + path: 1
            for parent in ("task", "await")
            for path in ("", "/own", "/fetch", "/fetch/part")
        }
    )


@pytest.mark.parametrize("entry", ["each.__aenter__()", "stack.enter_async_context(each)"])
def test_a_context_manager_that_is_entered_as_a_task_holds_no_other_task(python, entry):
    python(f"""
        @contextlib.asynccontextmanager
        async def connection(done):
            with scope("connect"):
                await done.wait()
                leaf("greet")
            yield

        async def other(done):
            for _ in range(5):
                with scope("other"):
                    await asyncio.sleep(0)
            done.set()

        async def main():
            done = asyncio.Event()
            managers = [connection(done), connection(done)]
            async with contextlib.AsyncExitStack() as stack:
                await asyncio.gather(*({entry} for each in managers), other(done))

        asyncio.run(main())
    """).check({"connect": 2, "connect/greet": 2, "other": 5})


def test_tasks_that_share_a_scope_may_leave_in_any_order(python):
    python("""
        import random

        shared = scope("shared")

        async def work(name):
            for _ in range(20):
                with scope(name), shared, shared:
                    for _ in range(random.randrange(9)):
                        await asyncio.sleep(0)
                    leaf(name)

        async def main():
            await asyncio.gather(*map(work, "ab" * 100))

        random.seed(1)
        asyncio.run(main())
    """).check(
        {
            name + path: 2000
            for name in "ab"
            for path in ("", "/shared", "/shared/shared", f"/shared/shared/{name}")
        }
    )


def test_greenlets_keep_their_parents(with_interpreter, require):
    require((ROOT / ".deps/gevent/.complete").exists(), "make deps ONLY=gevent")
    run = with_interpreter(sys.executable)(f"""
        sys.path.append({str(ROOT / ".deps/gevent")!r})
        import gevent

        shared = scope("db")

        @scope("render")
        def render():
            gevent.sleep(0)
            leaf("row")

        @scope("rows")
        def rows():
            for _ in range(2):
                yield render()

        def request(name, seconds):
            with scope(name), contextlib.ExitStack() as stack:
                with shared:
                    gevent.sleep(seconds)
                stack.enter_context(scope("reply"))
                list(rows())

        with scope("serve"):
            jobs = [gevent.spawn(request, "ab"[i % 2], 0.05 + i / 1000) for i in range(20)]
            gevent.joinall(jobs, raise_error=True)
            leaf("done")
    """)
    below = {"": 10, "/db": 10, "/reply": 10, "/reply/rows": 10}
    below |= {"/reply/rows/render": 20, "/reply/rows/render/row": 20}
    counts = {f"serve/{name}{path}": count for name in "ab" for path, count in below.items()}
    run.check(counts | {"serve": 1, "serve/done": 1})


NATIVE_IN_TASKS = """
    async def body(name):
        for _ in range(3):
            await asyncio.sleep(0)
            native(name, lambda: leaf("callback"))

    def steps():
        for _ in range(3):
            native("make")
            yield

    {}

    async def main():
        await asyncio.gather(*(task(name) for name in "ab" * 20))

    asyncio.run(main())
    for _ in generator():
        native("use")
"""
NATIVE_COUNTS = {"generator": 1, "generator/make": 3, "use": 3} | {
    path: count
    for name in "ab"
    for path, count in [(name, 20), (f"{name}/{name}", 60), (f"{name}/{name}/callback", 60)]
}


def test_scopes_of_c_follow_decorated_calls(python):
    source = """
    task = lambda name: scope(name)(body)(name)
    generator = scope("generator")(steps)
    """
    python(NATIVE_IN_TASKS.format(source)).check(NATIVE_COUNTS)


def test_scopes_of_c_follow_blocks_where_python_has_events(python):
    source = """
    async def task(name):
        with scope(name):
            await body(name)

    def generator():
        with scope("generator"):
            yield from steps()
    """
    run = python(NATIVE_IN_TASKS.format(source))
    if python.has_events:
        run.check(NATIVE_COUNTS)
    flat = {each["name"]: each["count"] for each in run.report["flat"]}
    assert flat == {"a": 80, "b": 80, "callback": 120, "generator": 1, "make": 3, "use": 3}
    assert run.warnings == []


def test_recursion_past_the_depth_limit_is_dropped_and_counted(python):
    run = python(
        """
        async def descend(levels):
            with scope("level"):
                await asyncio.sleep(0)
                if levels:
                    await descend(levels - 1)

        asyncio.run(descend(9))
        leaf("after")
        """,
        LAPWING_MAX_DEPTH="3",
    )
    assert run.counts == {"level": 1, "level/level": 1, "level/level/level": 1, "after": 1}
    assert len(run.warnings) == 1


def test_the_timeline_has_each_call_as_a_span(python, lapwing):
    python(
        """
        async def work():
            with scope("work"):
                await asyncio.sleep(0.01)
                leaf("inside")

        async def main():
            await asyncio.gather(work(), work(), work())

        with scope("main"):
            asyncio.run(main())
        """,
        LAPWING_TIMELINE="1M",
    )
    trace = subprocess.check_output([lapwing, "report", "recording1", "--format", "chrome"])
    starts = [
        (each["name"], each["ph"])
        for each in json.loads(trace)["traceEvents"]
        if each["ph"] in "XBb"
    ]
    assert Counter(starts) == {("main", "X"): 1, ("work", "b"): 3, ("inside", "X"): 3}


def test_a_killed_program_shows_its_open_calls(python):
    run = python("""
        import os

        async def work(is_last):
            with scope("work"):
                await asyncio.sleep(0 if is_last else 100)
                os._exit(0)

        async def main():
            await asyncio.gather(*(work(i == 4) for i in range(5)))

        asyncio.run(main())
    """)
    assert (run.counts, run.scopes["work"]["open"]) == ({"work": 0}, 5)
