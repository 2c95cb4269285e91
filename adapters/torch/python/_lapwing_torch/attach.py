"""Starts recording a PyTorch that has just been imported. No failure stops the program."""

import contextlib
import os
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .imports import after_import

_LAUNCH_TIMES = (
    "With CUDA, a scope's time is that of launching its work, and the GPU's time shows wherever "
    "the program next waits for it. For the kernels, save a few steps with torch.profiler's "
    'export_chrome_trace("trace.json"), which works beside --torch, and run: '
    "lapwing import trace.json"
)


def _codes_in(code: CodeType) -> list[CodeType]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [code, *(found for each in inner for found in _codes_in(each))]


def _hide_from_compiler(eval_frame: Any) -> None:
    """Otherwise torch.compile would compile our wrappers, and all models would share their
    limit of recompilations."""
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__package__}."):
            for value in list(vars(module).values()):
                if isinstance(value, FunctionType) and value.__module__ == name:
                    for code in _codes_in(value.__code__):
                        eval_frame.skip_code(code)


def _hook(torch: Any) -> str | None:
    """Returns why it could not."""
    from . import loop, modules, native  # noqa: PLC0415

    fault: bytes | None = native.attach()
    if fault:
        return fault.decode()
    after_import("torch._dynamo.eval_frame", _hide_from_compiler)
    modules.watch(torch)
    loop.watch(torch)
    torch.cuda._lazy_call(lambda: native.warn("launch_times", _LAUNCH_TIMES))
    return None


def attach(torch: ModuleType) -> None:
    try:
        fault = _hook(torch)
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
    if fault is None:
        return
    message = (
        f"--torch cannot record PyTorch {getattr(torch, '__version__', '')} ({fault}). The program "
        "runs on as it is. Use a newer Lapwing, or a torch.profiler trace with lapwing import."
    )
    with contextlib.suppress(OSError):
        os.write(2, f"lapwing: {message}\n".encode(errors="replace"))
    if native := sys.modules.get(f"{__package__}.native"):
        native.warn("torch_off", message)
