"""Live jobs for the tests of `top` and of metrics."""

import os
import subprocess
import time


class Worker:
    """One process of programs/watched.c, which records to `folder`."""

    def __init__(self, program, folder, rank=None):
        settings = {**os.environ, "LAPWING_OUTPUT": str(folder)}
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
