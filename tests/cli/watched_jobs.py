"""Live jobs for the tests of `top` and of metrics."""

import os
import struct
import subprocess
import time
from pathlib import Path

CLOCK_SOURCE = Path(__file__).parent / "programs/shared_clock.c"


class SharedClock:
    """The only time of the processes that have `settings`: see programs/shared_clock.c."""

    def __init__(self, library, path):
        self.path = path
        path.write_bytes(struct.pack("q", 10**12))
        self.settings = {
            "LD_PRELOAD": str(library),
            "SHARED_CLOCK": str(path),
            "LAPWING_CYCLE_COUNTER": "0",
        }

    def wait(self, seconds):
        with self.path.open("r+b") as file:
            (now_ns,) = struct.unpack("q", file.read())
            file.seek(0)
            file.write(struct.pack("q", now_ns + round(seconds * 1e9)))


def build_clock(folder):
    library = folder / "shared_clock.so"
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-O2", CLOCK_SOURCE, "-o", library]
    subprocess.run(command, check=True)
    return library


class Worker:
    """One process of programs/watched.c, which records to `folder`."""

    def __init__(self, program, folder, rank=None, clock=None):
        settings = {**os.environ, "LAPWING_OUTPUT": str(folder)}
        settings |= clock.settings if clock else {}
        if rank is not None:
            settings |= {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "4"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([program], env=settings, bufsize=0, **pipes)

    def tell(self, verb, name="", count=1, microseconds=0):
        name = name if isinstance(name, bytes) else name.encode()
        self.process.stdin.write(f"{verb} {count} {microseconds} ".encode() + name + b"\n")
        assert self.process.stdout.readline() == b"done\n"
        return self

    def end(self):
        self.process.communicate()

    def kill(self):
        if self.process.poll() is None:
            self.process.kill()
            self.process.communicate()


def eventually(probe, check=bool):
    deadline = time.monotonic() + 30
    while not check(found := probe()):
        assert time.monotonic() < deadline, found
        time.sleep(0.02)
    return found
