"""Starts recording a PyTorch that has just been imported. No failure stops the program."""

import contextlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .imports import after_import

_LAUNCH_TIMES = (
    "With CUDA, a scope's time is that of launching its work, and the GPU's time shows wherever "
    "the program next waits for it. For the kernels, save a few steps with torch.profiler's "
    'export_chrome_trace("trace.json"), which works beside --torch, and run: '
    "lapwing import trace.json"
)


def _hook(torch: Any) -> str | None:
    """Returns why it could not."""
    from . import collectives, compiler, loop, modules, native

    fault: bytes | None = native.attach()
    if fault:
        return fault.decode()
    after_import("torch._dynamo.eval_frame", lambda it: _try(compiler.hide_wrappers, it))
    after_import("torch._dynamo.convert_frame", lambda it: _try(compiler.watch, it))
    loop.watch(torch)
    collectives.watch(torch)
    after_import("torch._dynamo.eval_frame", lambda it: _try(collectives.hide_renamed, it))
    torch.cuda._lazy_call(lambda: native.warn("launch_times", _LAUNCH_TIMES))
    modules.watch(torch)
    return None


def _try(action: Callable[[Any], str | None], module: ModuleType) -> None:
    try:
        fault = action(module)
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
    if fault is None:
        return
    version = getattr(sys.modules.get("torch"), "__version__", "")
    message = (
        f"--torch cannot record PyTorch {version} ({fault}). The program runs on, and its report "
        "is incomplete. Use a newer Lapwing, or a torch.profiler trace with lapwing import."
    )
    with contextlib.suppress(OSError):
        os.write(2, f"lapwing: {message}\n".encode(errors="replace"))
    if native := sys.modules.get(f"{__package__}.native"):
        native.warn("torch_off", message)


def attach(torch: ModuleType) -> None:
    _try(_hook, torch)
