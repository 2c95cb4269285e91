"""Usage: python tests/fuzz/packed.py INPUT FOLDER

Writes out the recording that an input of fuzz_recording stands for.
"""

import struct
import sys
from array import array
from pathlib import Path

MOST_FILES = 16
MOST_BYTES = 2 << 20
PLAN = struct.Struct(f"<II{MOST_FILES}I")
WORD = struct.Struct("<IIQ")


def pack(folder):
    files = [path.read_bytes() for path in sorted(folder.glob("*.lapwing"))[:MOST_FILES]]
    assert files and all(len(file) < MOST_BYTES for file in files), folder
    sizes = [len(file) for file in files] + [0] * (MOST_FILES - len(files))
    words = [
        WORD.pack(number, ref, value)
        for number, file in enumerate(files)
        for ref, value in enumerate(array("Q", file))
        if value
    ]
    return PLAN.pack(0, 0, *sizes) + b"".join(words)


def unpack(data, folder):
    files = [bytearray(size % MOST_BYTES) for size in PLAN.unpack_from(data)[2:]]
    for number, ref, value in WORD.iter_unpack(data[PLAN.size :]):
        if number < MOST_FILES and ref * 8 + 8 <= len(files[number]):
            struct.pack_into("<Q", files[number], ref * 8, value)
    folder.mkdir()
    for number, file in enumerate(files):
        if file:
            (folder / f"{number:02}.lapwing").write_bytes(file)


if __name__ == "__main__":
    unpack(Path(sys.argv[1]).read_bytes(), Path(sys.argv[2]))
