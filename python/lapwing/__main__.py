"""`python -m lapwing` becomes the command, less what Python did to the process as it started."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from lapwing import _command


def _first_environment() -> dict[bytes, bytes]:
    """Unlike os.environ, it lacks the LC_CTYPE that Python sets in the C locale."""
    entries = (
        each.partition(b"=") for each in Path("/proc/self/environ").read_bytes().split(b"\0")
    )
    return {name: value for name, equals, value in entries if name and equals}


def _become_command() -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(_command.path(), ["lapwing", *sys.argv[1:]], _first_environment())


if __name__ == "__main__":
    _become_command()
