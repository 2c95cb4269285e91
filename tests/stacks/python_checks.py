"""Usage: python python_checks.py PROBE CHECK

Holds the reader of frames, built with python_probe.c, to what the interpreter says of itself.
"""

import asyncio
import ctypes
import os
import struct
import sys
import threading
import types
import warnings
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

MINOR = sys.version_info.minor
CALLBACK = ctypes.CFUNCTYPE(None, c_uint64)


class Frame(ctypes.Structure):
    _fields_ = [(name, c_uint64) for name in ("code", "code_id", "anchor")] + [("offset", c_uint32)]


probe = ctypes.CDLL(sys.argv[1])
for name, result, *arguments in [
    ("probe_thread", c_uint64, c_uint32, c_uint64, c_uint64),
    ("probe_frames", c_size_t, c_uint32, POINTER(Frame), c_size_t, POINTER(c_bool)),
    ("probe_code", c_bool, c_uint32, c_uint64, c_char_p, c_size_t),
    ("python_line", c_uint32, c_uint32, c_char_p, c_size_t, c_uint32, c_uint32),
]:
    getattr(probe, name).restype, getattr(probe, name).argtypes = result, arguments


def read_code(address, room=1 << 16):
    buffer = ctypes.create_string_buffer(16 + room)
    if not probe.probe_code(MINOR, address, buffer, room):
        return None
    first_line, name, file, table = struct.unpack_from("4I", buffer)
    name, file, table = struct.unpack_from(f"{name}s{file}s{table}s", buffer, 16)
    return name.decode(), file.decode(), first_line, table


def line_at(first_line, table, offset):
    return probe.python_line(MINOR, table, len(table), first_line, offset)


def name_of(code):
    return getattr(code, "co_qualname", code.co_name)


def read_frames(most=2000):
    """The frames of its caller, which it checks against the interpreter's own."""
    frames, is_cut = (Frame * most)(), c_bool()
    frames = frames[1 : probe.probe_frames(MINOR, frames, most, is_cut)]
    expected, frame = [], sys._getframe(1)
    while frame:
        expected.append((name_of(frame.f_code), frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    codes = [(read_code(each.code), each.offset) for each in frames]
    seen = [(*code[:2], line_at(*code[2:], offset)) for code, offset in codes]
    assert seen == expected[: most - 1], (seen, expected)
    assert is_cut.value == (len(expected) >= most)
    anchors = [each.anchor for each in frames]
    assert anchors == sorted(anchors) and anchors[0], anchors
    return frames


def check_kinds_of_frame():
    class Made:
        def __init__(self):
            read_frames()

    def generator():
        try:
            yield read_frames()
        except KeyError:
            yield read_frames()

    def delegating():
        yield from generator()

    async def inner():
        await asyncio.sleep(0)
        return [read_frames() for _ in range(1)]

    async def outer():
        await asyncio.gather(inner())
        await inner()

    for _ in range(200):  # Enough for the interpreter to specialise the calls.
        Made()
        for _ in delegating():
            pass
    thrown = delegating()
    next(thrown)
    thrown.throw(KeyError())
    asyncio.run(outer())


def check_depth():
    def recurse(depth, most):
        return recurse(depth - 1, most) if depth else read_frames(most)

    whole, cut = [recurse(500, most) for most in (2000, 10)]
    assert [each.anchor for each in cut] == [each.anchor for each in whole[:9]]


def check_anchors():
    marks, found = [], []

    def called(mark):
        marks.append(mark)
        if len(marks) < 3:
            probe.probe_call(CALLBACK(called))
        else:
            found.extend(each.anchor for each in read_frames())

    probe.probe_call(CALLBACK(called))
    order = [found[0], marks[2], found[1], marks[1], found[2], marks[0], found[3]]
    assert order == sorted(order), order


def check_threads():
    ctypes.pythonapi.PyThreadState_Get.restype = c_void_p
    states, started, done = {}, threading.Barrier(9), threading.Event()

    def run():
        states[threading.get_ident()] = ctypes.pythonapi.PyThreadState_Get()
        started.wait()
        done.wait()

    threads = [threading.Thread(target=run, daemon=True) for _ in range(8)]
    for thread in threads:
        thread.start()
    started.wait()
    for ident, state in states.items():
        for hint in (0, 8, id(states), *states.values()):
            assert probe.probe_thread(MINOR, ident, hint) == state
    done.set()
    for thread in threads:
        thread.join()
    while len(os.listdir("/proc/self/task")) > 1:
        os.sched_yield()
    assert [probe.probe_thread(MINOR, *each) for each in states.items()] == [0] * 8


def check_names():
    class Text(str):
        pass

    def renamed(text):
        names = {"co_qualname": text} if MINOR > 10 else {}
        return name_of.__code__.replace(co_name=text, co_filename=text, **names)

    for text in [
        "",
        "plain" * 100,
        "café" * 99,
        "名前" * 150,
        "a🐦" * 150,
        Text("naïve"),
        Text("a"),
    ]:
        code = renamed(text)
        assert read_code(id(code))[:2] == (text, text)
    code = renamed("a\udc80b\0c\ud800")
    assert read_code(id(code))[:2] == ("a\ufffdb\ufffdc\ufffd",) * 2
    code = renamed("名" * 5000).replace(co_linetable=bytes(9000))
    name, file, _, table = read_code(id(code), 4096)
    assert {*name} == {*file} == {"名"}
    assert len((name + file).encode() + table) == 4096
    assert read_code(id(name)) is None


def check_reused_addresses():
    ids = {}
    for number in range(300):
        space = {"read_frames": read_frames}
        exec(f"def made{number}(): return read_frames()", space)
        frame = space.pop(f"made{number}")()[0]
        ids.setdefault(frame.code, []).append(frame.code_id)
    assert len(ids) < 300
    assert all(len(each) == len({*each}) for each in ids.values())


def check_lines():
    def codes_in(code):
        yield code
        for each in code.co_consts:
            if isinstance(each, types.CodeType):
                yield from codes_in(each)

    warnings.simplefilter("ignore")
    sources = [path.read_bytes() for path in sorted(Path(os.__file__).parent.glob("[a-d]*.py"))]
    sources.append("def f():\n while a(" + "\n" * 70000 + "b):" + "\n" * 300 + "  c()")
    count = 0
    for source in sources:
        for code in codes_in(compile(source, "file", "exec")):
            last, table = code.co_firstlineno, code.co_linetable
            for start, end, line in code.co_lines():
                if start < end:
                    last = line or last
                    for offset in (start, end - 2):
                        assert line_at(code.co_firstlineno, table, offset) == last, (code, offset)
                    count += 1
            assert line_at(code.co_firstlineno, table, len(code.co_code) + 100) == last
    assert count > 5000


def fail_at_once(unraisable):
    """ctypes would only print an error in a callback."""
    sys.__unraisablehook__(unraisable)
    os._exit(1)


sys.unraisablehook = fail_at_once
globals()[f"check_{sys.argv[2]}"]()
