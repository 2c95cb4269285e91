"""Makes up the memory of a Python process, in which fuzz_python.c finds a thread and its frames."""

import struct

RUNTIME, CODE_TYPE, PTHREAD = 8, 0x7770, 0x7771
INTERPRETER, THREAD, CODE, NAME, FILE, TABLE = 128, 256, 640, 864, 960, 1056
FRAMES, CFRAMES = range(1120, 1760, 104), range(1760, 1904, 24)


def process(minor, layout):
    memory = bytearray([minor]).ljust(CFRAMES.stop, b"\0")

    def put(address, values, form="Q"):
        """A key is an offset, or a name in the layout. One that the version lacks is left out."""
        for key, value in values.items():
            if (offset := key if isinstance(key, int) else layout.get(key)) is not None:
                struct.pack_into(form, memory, address + offset, value)

    if minor >= 13:
        layout = layout | {"lists.interpreters": 88, "lists.interpreter_threads": 8}
        put(RUNTIME, {0: int.from_bytes(b"xdebugpy", "little"), 40: 88, 72: 8})
    put(RUNTIME, {"lists.interpreters": INTERPRETER})
    put(INTERPRETER, {"lists.interpreter_threads": THREAD})
    put(THREAD, {16: INTERPRETER, "thread.id": PTHREAD})
    put(THREAD, {"thread.frame": FRAMES[0], "thread.cframe": CFRAMES[0]})
    put(CODE, {8: CODE_TYPE, 16: 9, "code.name": NAME, "code.file": FILE, "code.table": TABLE})
    for text, state in [(NAME, 0x64), (FILE, 0x28)]:
        put(text, {16: 4, 32: state, "text.ascii_data": 0x656D616E})
        put(text, {"text.compact_data": 0x0041_00E9_540D_DC80})
    put(TABLE, {16: 8, 32: 0x0001_D801_43E8_0080})
    root = THREAD + layout.get("thread.root_cframe", 0)
    for number, (frame, cframe) in enumerate(zip(FRAMES, CFRAMES, strict=False)):
        is_last = cframe == CFRAMES[-1]
        put(frame, {"frame.code": CODE, "frame.previous": 0 if is_last else frame + FRAMES.step})
        put(frame, {"frame.instruction": CODE + layout.get("code.instructions", -CODE) + 2})
        put(frame, {"frame.owner": 3 if minor >= 12 and number % 3 == 2 else 0}, "B")
        put(cframe, {"cframe.frame": frame})
        put(cframe, {"cframe.previous": root if is_last else cframe + CFRAMES.step})
    return bytes(memory)
