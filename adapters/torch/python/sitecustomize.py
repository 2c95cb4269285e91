"""Every interpreter under `lapwing run --torch` imports this as it starts, so it must parse in any
Python. It leaves the path as it would have been, and then makes way for the user's own."""

import os
import sys

if sys.version_info[:2] >= (3, 10):  # noqa: UP036
    __import__("_lapwing_torch")
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
this_module = sys.modules.pop("sitecustomize")
__import__("sitecustomize")  # The site module expects the error if there is no other.
