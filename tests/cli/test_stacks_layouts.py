"""The reader of Python's frames agrees with each version's headers, and with its interpreter."""

import subprocess

import pytest
from sampled_runs import SOURCES

HEADERS = """\
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#include "adapters/stacks/capture/python_layouts.c"
#define CHECK(claim) if (!(claim)) puts(#claim);
#define AT(ours, type, member) CHECK(ours == offsetof(type, member))
#define IN(group, ours, type, member) AT(layout->group.ours, type, member) \\
    CHECK(layout->group.bytes >= offsetof(type, member) + sizeof((type *)0)->member) \\
    CHECK(layout->group.bytes <= PYTHON_MOST_BYTES)
#define STATE(...) (*(uint8_t *)&(PyASCIIObject){.state = {__VA_ARGS__}}.state)
"""

# For the minor versions from the first to the second.
CLAIMS = {
    (10, 14): """
        AT(PYTHON_OBJECT_TYPE, PyObject, ob_type)
        AT(PYTHON_OBJECT_LENGTH, PyVarObject, ob_size)
        AT(PYTHON_OBJECT_LENGTH, PyASCIIObject, length)
        AT(PYTHON_BYTES_DATA, PyBytesObject, ob_sval)
        AT(PYTHON_TEXT_HASH, PyASCIIObject, hash)
        AT(PYTHON_TEXT_STATE, PyASCIIObject, state)
        CHECK(STATE(.kind = 7) == 7 << PYTHON_TEXT_WIDTH_SHIFT)
        CHECK(STATE(.compact = 1) == PYTHON_TEXT_IS_COMPACT)
        CHECK(STATE(.ascii = 1) == PYTHON_TEXT_IS_ASCII)
        CHECK(layout->text.ascii_data == sizeof(PyASCIIObject))
        CHECK(layout->text.compact_data == sizeof(PyCompactUnicodeObject))
        AT(layout->text.compact_data, PyUnicodeObject, data)
        AT(PYTHON_THREAD_PREVIOUS, PyThreadState, prev)
        AT(PYTHON_THREAD_NEXT, PyThreadState, next)
        AT(PYTHON_THREAD_INTERPRETER, PyThreadState, interp)
        IN(thread, id, PyThreadState, thread_id)
        IN(code, file, PyCodeObject, co_filename)
        IN(code, table, PyCodeObject, co_linetable)
        IN(code, first_line, PyCodeObject, co_firstlineno)""",
    (10, 10): """
        AT(layout->lists.interpreter_threads, PyInterpreterState, tstate_head)
        IN(thread, frame, PyThreadState, frame)
        IN(cframe, previous, CFrame, previous)
        IN(frame, code, PyFrameObject, f_code)
        IN(frame, previous, PyFrameObject, f_back)
        IN(frame, instruction, PyFrameObject, f_lasti)
        IN(code, name, PyCodeObject, co_name)""",
    (10, 11): "AT(layout->thread.root_cframe, PyThreadState, root_cframe)",
    (10, 12): """
        AT(layout->lists.interpreters, _PyRuntimeState, interpreters.head)
        AT(layout->lists.interpreter_next, PyInterpreterState, next)
        IN(thread, cframe, PyThreadState, cframe)""",
    (11, 12): """
        AT(layout->lists.interpreter_threads, PyInterpreterState, threads.head)
        IN(cframe, frame, _PyCFrame, current_frame)
        IN(cframe, previous, _PyCFrame, previous)
        IN(frame, code, _PyInterpreterFrame, f_code)
        IN(frame, instruction, _PyInterpreterFrame, prev_instr)""",
    (11, 14): """
        CHECK(PYTHON_OWNER_GENERATOR == (int)FRAME_OWNED_BY_GENERATOR)
        IN(frame, previous, _PyInterpreterFrame, previous)
        IN(frame, owner, _PyInterpreterFrame, owner)
        IN(code, name, PyCodeObject, co_qualname)
        IN(code, first_traceable, PyCodeObject, _co_firsttraceable)
        AT(layout->code.instructions, PyCodeObject, co_code_adaptive)""",
    (12, 13): "CHECK(PYTHON_OWNER_ENTRY == (int)FRAME_OWNED_BY_CSTACK)",
    (12, 14): "IN(code, version, PyCodeObject, co_version)",
    (13, 14): """
        AT(0, _PyRuntimeState, debug_offsets.cookie)
        AT(PYTHON_DEBUG_FREE_THREADED, _Py_DebugOffsets, free_threaded)
        AT(PYTHON_DEBUG_INTERPRETERS, _Py_DebugOffsets, runtime_state.interpreters_head)
        AT(PYTHON_DEBUG_INTERPRETER_NEXT, _Py_DebugOffsets, interpreter_state.next)
        AT(PYTHON_DEBUG_INTERPRETER_THREADS, _Py_DebugOffsets, interpreter_state.threads_head)
        IN(thread, frame, PyThreadState, current_frame)
        IN(frame, code, _PyInterpreterFrame, f_executable)
        IN(frame, instruction, _PyInterpreterFrame, instr_ptr)""",
    (14, 14): """
        CHECK(PYTHON_OWNER_ENTRY == (int)FRAME_OWNED_BY_INTERPRETER)
        CHECK(PYTHON_REFERENCE_TAGS == Py_TAG_BITS)""",
}


def test_the_offsets_are_those_of_the_headers(each_python, source_dir):
    minor = each_python.minor
    claims = "\n".join(text for (first, last), text in CLAIMS.items() if first <= minor <= last)
    layout = f"const struct python_layout *layout = python_layout({minor});"
    source = f"{HEADERS}\nint main(void) {{ {layout}\n{claims}\n}}"
    command = ["cc", "-w", f"-I{each_python.headers}", f"-I{source_dir}", "-xc", "-", "-o", "check"]
    subprocess.run(command, input=source, text=True, check=True)
    assert subprocess.check_output(["./check"], text=True) == ""


@pytest.mark.parametrize(
    "check", ["kinds_of_frame", "depth", "anchors", "threads", "names", "reused_addresses", "lines"]
)
def test_the_reader_agrees_with_the_interpreter(each_python, sampled, check):
    command = [each_python.path, SOURCES / "python_checks.py", sampled / "python_probe.so", check]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
