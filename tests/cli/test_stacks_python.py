"""Python's frames lie among the native ones in their true order, in each version."""

import re

from sampled_runs import SOURCES

CALLBACK = ("outer", "native_middle", "inner")
IN_MAIN, IN_THREAD = ("<module>", "in_main"), ("in_thread",)
NAMES = {*CALLBACK, *IN_MAIN, *IN_THREAD, "native_leaf", "native_rest"}
NAMES |= {"coroutine", "generator", "größe"}
INTERPRETER = re.compile(r"_?PyEval_(Eval|Vector)|_?PyFunction_Vectorcall|_?PyObject_.*[cC]all")


CONTENDING = """
import threading, time
lock = threading.Lock()
def spin():
    while time.thread_time() < 0.05: pass
def take_turns():
    with lock: time.sleep(0.05)
for work in spin, take_turns:
    threads = [threading.Thread(target=work) for _ in range(5)]
    for each in threads: each.start()
    for each in threads: each.join()
"""


def line_of(text):
    lines = (SOURCES / "mixed.py").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_frames_of_both_kinds_are_in_their_true_order(sample, sampled, each_python):
    run = sample(each_python.path, SOURCES / "mixed.py", sampled / "callback.so")

    def paths(name, activity):
        stacks = [each for each in run.stacks if name in each.names and each.activity == activity]
        return {each.among(NAMES) for each in stacks if "[cut]" not in each.names}

    for name, activity in [("native_leaf", "running"), ("native_rest", "sleep")]:
        assert paths(name, activity) == {(*root, *CALLBACK, name) for root in (IN_MAIN, IN_THREAD)}
    assert paths("größe", "running") == {(*IN_MAIN, "coroutine", "generator", "größe")}
    assert run.share(lambda stack: "[cut]" in stack.names) < 0.03
    assert run.share(lambda stack: "[cut]" in stack.names, "sleep") < 0.03

    for name, text in [("größe", "The hottest line"), ("outer", "native.native_middle")]:
        function = run.function(name)
        assert (function["kind"], function["file"]) == ("python", str(SOURCES / "mixed.py"))
        assert function["line"] == line_of(text)
    assert run.function("native_leaf")["file"].endswith("callback.c")
    # What an extension inlines from Python's headers is its own code.
    names = [
        each["name"] for each in run.report["functions"] if not str(each["file"]).endswith(".h")
    ]
    assert list(filter(INTERPRETER.match, names)) == []


def test_waits_for_the_gil_and_for_a_lock_are_not_idle(sample, each_python):
    run = sample(each_python.path, "-c", CONTENDING)
    waits = {
        each.among({"spin", "take_turns", "[GIL]"})
        for each in run.stacks
        if each.activity == "lock"
    }
    assert {("spin", "[GIL]"), ("take_turns",)} <= waits
    assert "› [GIL]" in run.render("text")


def test_a_generator_that_native_code_resumes_keeps_its_callers(sample, each_python):
    script = "sum(i * i for i in range(6_000_000))"
    run = sample(each_python.path, "-c", script, options=["--stacks=4000"])
    assert run.share(lambda stack: "[cut]" in stack.names) < 0.005
