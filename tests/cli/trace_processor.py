"""Asks Perfetto's own trace processor about a trace. The numbers are trace_processor.proto's."""

import os
import struct
import subprocess
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
DEPS = HERE.parents[1] / ".deps"
DENO = DEPS / "deno" / "bin" / "deno"
ENGINE = next((DEPS / "perfetto").glob("**/web_dist/*/trace_processor.wasm"), None)

APPEND, FINALIZE, QUERY = 1, 2, 3
INTEGER, REAL, TEXT = 2, 3, 4


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(field, body):
    return varint(field << 3 | 2) + varint(len(body)) + body


def read_varint(data, at):
    number = shift = 0
    while data[at] >= 128:
        number |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def fields(message):
    found, at = defaultdict(list), 0
    while at < len(message):
        tag, at = read_varint(message, at)
        value, at = read_varint(message, at)
        if tag & 7 == 2:
            value, at = message[at : at + value], at + value
        found[tag >> 3].append(value)
    return found


def packed_integers(data):
    at = 0
    while at < len(data):
        number, at = read_varint(data, at)
        yield number - (number >> 63 << 64)


def cells(batch):
    types, integers, reals, texts = (b"".join(batch[field]) for field in (1, 2, 3, 5))
    values = {
        INTEGER: packed_integers(integers),
        REAL: (real for (real,) in struct.iter_unpack("<d", reals)),
        TEXT: iter(texts.decode().split("\0")),
    }
    return [next(values[kind]) if kind in values else None for kind in types]


def query(trace, *statements):
    """The rows of each statement, as tuples."""
    calls = [(APPEND, sized(101, Path(trace).read_bytes())), (FINALIZE, b"")]
    calls += [(QUERY, sized(103, sized(1, sql.encode()))) for sql in statements]
    requests = b"".join(
        sized(1, b"\x08" + varint(number) + b"\x10" + varint(method) + body)
        for number, (method, body) in enumerate(calls)
    )
    command = [DENO, "run", f"--allow-read={ENGINE.parent}", HERE / "trace_processor.ts"]
    settings = {**os.environ, "DENO_NO_UPDATE_CHECK": "1"}
    result = subprocess.run(
        [*command, ENGINE.parent], input=requests, capture_output=True, env=settings, check=False
    )
    assert result.returncode == 0, result.stderr.decode()

    loaded, _, *replies = map(fields, fields(result.stdout)[1])
    assert not fields(loaded[201][0])[2]
    tables, found, columns = [], [], 0
    for answer in (fields(reply[203][0]) for reply in replies):
        assert not answer[2], answer[2]
        columns = len(answer[1]) or columns
        for batch in map(fields, answer[3]):
            found += cells(batch)
            if batch[6] == [1]:
                tables.append(list(zip(*[iter(found)] * columns, strict=True)))
                found = []
    assert len(tables) == len(statements)
    return tables
