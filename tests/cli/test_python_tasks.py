"""In tasks and generators, each call keeps its own time and its own parent."""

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


def test_a_context_manager_made_of_a_generator_holds_its_body(python):
    python("""
        @contextlib.contextmanager
        def timed(name):
            with scope(name):
                yield

        with timed("outer"), timed("inner"):
            leaf("python")
            native("c")
    """).check({"outer": 1, "outer/inner": 1, "outer/inner/python": 1, "outer/inner/c": 1})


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


def test_generators_that_take_turns(python):
    python("""
        def blocks(name):
            with scope(name):
                for _ in range(3):
                    leaf("make")
                    yield

        @scope("decorated")
        def decorated(source):
            for each in source:
                leaf("make")
                yield

        with scope("first"):
            early = blocks("early")
            next(early)
        with scope("loop"):
            for _ in zip(blocks("a"), blocks("b"), decorated(blocks("source")), strict=True):
                with scope("use"):
                    next(early, None)
                    leaf("rest")
    """).check(
        {f"loop/{name}": 1 for name in ("a", "b", "decorated", "decorated/source")}
        | {f"loop/{name}/make": 3 for name in ("a", "b", "decorated", "decorated/source")}
        | {"first": 1, "first/early": 1, "first/early/make": 3}
        | {"loop": 1, "loop/use": 3, "loop/use/rest": 3},
        outlasted=["first"],
    )


def test_generators_of_one_path_that_feed_each_other(python):
    run = python("""
        def stage():
            with scope("stage"):
                source = yield
                with scope("work"):
                    if source:
                        native("c", lambda: next(source, None))

        first, second = stage(), stage()
        next(first), next(second)
        with contextlib.suppress(StopIteration):
            second.send(first)
    """)
    flat = {each["name"]: each["count"] for each in run.report["flat"]}
    assert (flat, run.warnings) == ({"stage": 2, "work": 2, "c": 1}, [])


@pytest.mark.parametrize("is_async", [False, True])
def test_a_decorated_generator_leaves_out_its_consumers_time(python, is_async):
    keyword, pause = ("async ", "await asyncio.sleep") if is_async else ("", "time.sleep")
    run = python(f"""
        @scope("produce")
        {keyword}def produce():
            with scope("block"):
                for _ in range(3):
                    {pause}(0.01)
                    yield

        async def main():
            consuming, before = 0, time.monotonic_ns()
            {keyword}for _ in produce():
                consuming -= time.monotonic_ns()
                with scope("consume"):
                    {pause}(0.1)
                consuming += time.monotonic_ns()
            print(time.monotonic_ns() - before, consuming)

        asyncio.run(main())
    """)
    run.check({"produce": 1, "produce/block": 1, "consume": 3})
    whole, consuming = map(int, run.output.split())
    for path in ("produce", "produce/block"):
        assert 27 * MS < run.scopes[path]["max_ns"] < whole - 0.95 * consuming


def test_async_generators_and_the_tasks_that_they_and_their_consumers_start(python):
    python("""
        async def child(name):
            with scope(name):
                await asyncio.sleep(0)

        @scope("decorated")
        async def decorated():
            for _ in range(2):
                await asyncio.gather(child("fetch"))
                yield

        async def block():
            with scope("block"):
                for _ in range(2):
                    await child("fetch")
                    yield

        async def consume(source):
            with scope("consumer"):
                async for _ in source:
                    await asyncio.gather(child("store"))
                    leaf("use")

        async def main():
            await asyncio.gather(*(consume(each()) for each in [decorated, block] * 10))

        asyncio.run(main())
    """).check(
        {"consumer": 20, "consumer/store": 40, "consumer/use": 40}
        | {f"consumer/{name}": 10 for name in ("decorated", "block")}
        | {f"consumer/{name}/fetch": 20 for name in ("decorated", "block")}
    )


def test_generators_get_what_is_sent_and_thrown(python):
    python("""
        import types, weakref

        @scope("sync")
        def echo():
            try:
                yield (yield 1) + 1
            except KeyError:
                yield "caught"
            return "result"

        steps = echo()
        assert [next(steps), steps.send(5), steps.throw(KeyError())] == [1, 6, "caught"]
        with raises(StopIteration, "result"):
            next(steps)

        class Batch:
            pass

        steps = scope("batches")(lambda: (yield Batch()))()
        assert weakref.ref(next(steps))() is None
        steps.close()

        closed = []

        @scope("async")
        async def echo():
            try:
                yield (yield 1) + 1
            except KeyError:
                yield "caught"
            finally:
                await asyncio.sleep(0)
                closed.append(True)

        @scope("old")
        @types.coroutine
        def old():
            yield
            return 7

        async def main():
            global left
            steps, left = echo(), echo()
            assert [await anext(steps), await steps.asend(5)] == [1, 6]
            assert await steps.athrow(KeyError()) == "caught"
            await steps.aclose()
            assert await old() == 7
            await anext(left)  # The loop closes it.

        asyncio.run(main())
        assert closed == [True, True]
    """).check({"sync": 1, "batches": 1, "async": 2, "old": 1})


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


def assert_whole(run, path, least_ns):
    __tracebackhide__ = True
    assert run.scopes[path]["total_ns"] > least_ns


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
    assert_whole(run, "request/handler/background/resize", 190 * MS)
    assert run.scopes["request/handler/background/resize"]["shared_ns"] < MS


def test_a_generators_block_that_outlasts_its_parents_keeps_its_time(python):
    run = python("""
        def steps():
            with scope("steps"):
                yield
                with scope("make"):
                    time.sleep(0.2)

        with scope("outer"), scope("first"):
            next(early := steps())
        with scope("loop"):
            next(early, None)
    """)
    assert_whole(run, "outer/first/steps/make", 190 * MS)
    assert run.scopes["outer/first/steps/make"]["shared_ns"] < MS


@pytest.mark.parametrize("is_async", [False, True])
def test_a_decorated_generator_is_inside_each_consumer(python, is_async):
    keyword, advance = ("async ", "await anext") if is_async else ("", "next")
    run = python(f"""
        @scope("source")
        def source():
            while True:
                yield

        @scope("loader")
        {keyword}def loader():
            with scope("epoch"), scope("file"):
                for _ in source():
                    time.sleep(0.05)
                    native("read")
                    yield

        async def main():
            batches = loader()
            with scope("warmup"):
                {advance}(batches)
            for _ in range(4):
                with scope("step"):
                    {advance}(batches)
                    leaf("use")
            {"await batches.aclose()" if is_async else "batches.close()"}

        asyncio.run(main())
    """)
    below = ["loader", "loader/epoch", "loader/epoch/file", "loader/epoch/file/source"]
    run.check(
        {f"{consumer}/{path}": 1 for consumer in ("warmup", "step") for path in below}
        | {"warmup": 1, "warmup/loader/epoch/file/read": 1}
        | {"step": 4, "step/use": 4, "step/loader/epoch/file/read": 4}
    )
    assert_whole(run, "warmup/loader/epoch/file", 45 * MS)
    assert_whole(run, "step/loader/epoch/file", 180 * MS)


@pytest.mark.parametrize(
    "ending",
    ["os._exit(0)", "(thread := threading.Thread(target=batches.close)).start(); thread.join()"],
    ids=["killed", "on another thread"],
)
def test_an_endless_generator_has_its_turns_however_it_ends(python, ending):
    run = python(f"""
        import os

        @scope("loader")
        def loader():
            with scope("epoch"):
                while True:
                    time.sleep(0.02)
                    yield

        batches, loading = loader(), 0
        for _ in range(5):
            with scope("step"):
                loading -= time.monotonic_ns()
                next(batches)
                loading += time.monotonic_ns()
                time.sleep(0.05)
        print(loading, flush=True)
        {ending}
    """)
    flat = {each["name"]: each for each in run.report["flat"]}
    for row in (run.scopes["step/loader/epoch"], flat["epoch"]):
        assert 95 * MS < row["total_ns"] + row["open_ns"] < int(run.output) + 100 * MS
    assert run.scopes["step"]["self_ns"] > 240 * MS


def test_a_generator_that_its_own_task_resumes_stays_in_place(python):
    python("""
        async def consume():
            with scope("consume"):
                await anext(steps, None)

        @scope("steps")
        async def generate():
            yield asyncio.create_task(consume())
            leaf("last")

        async def main():
            await (await anext(steps))

        steps = generate()
        asyncio.run(main())
    """).check({"steps": 1, "steps/consume": 1, "steps/consume/last": 1}, outlasted=["steps"])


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


@pytest.mark.parametrize(
    "opener", ['with scope("steps"):', 'if timer := scope("steps").__enter__():']
)
def test_an_abandoned_generator_that_refers_to_itself_is_collected(python, opener):
    python(f"""
        import gc

        def steps(holder):
            {opener}
                yield

        holder = []
        holder.append(steps(holder))
        next(holder[0])
        del holder
        gc.collect()
        gc.collect()  # The first may only close it.
        assert [each["count"] for each in lapwing.report().scopes] == [1]
    """).check({"steps": 1})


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


@pytest.mark.parametrize("kept", ["0", "100"])
@pytest.mark.parametrize("decorated", [False, True])
def test_a_generator_that_moves_between_threads(python, decorated, kept):
    python(
        f"""
        def steps():
            with contextlib.nullcontext() if {decorated} else scope("steps"):
                for _ in range(3):
                    leaf("step")
                    yield

        moving = (scope("steps")(steps) if {decorated} else steps)()

        def advance(name):
            with scope(name):
                next(moving, None)
                leaf("after")

        for name in ("first", "later", "later", "later"):
            thread = threading.Thread(target=advance, args=[name])
            thread.start()
            thread.join()
        """,
        LAPWING_KEEP_THREADS=kept,
    ).check(
        {"first": 1, "first/steps": 1, "first/steps/step": 3, "first/after": 1}
        | {"later": 3, "later/after": 3}
        | ({"first/steps/step": 1, "later/steps": 1, "later/steps/step": 2} if decorated else {}),
        outlasted=["first/steps", "later/steps"] if decorated else ["first"],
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
