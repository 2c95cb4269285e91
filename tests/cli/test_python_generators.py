"""In generators, each call keeps its own time and its own parent."""

import pytest
from python_programs import python, with_interpreter  # noqa: F401

# ruff: noqa: F811

MS = 1_000_000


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
    run.check_at_least("outer/first/steps/make", 190 * MS)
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
    run.check_at_least("warmup/loader/epoch/file", 45 * MS)
    run.check_at_least("step/loader/epoch/file", 180 * MS)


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
