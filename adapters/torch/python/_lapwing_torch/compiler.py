"""Keeps torch.compile out of our wrappers, and its own work out of the parts of a step."""

import functools
import sys
from types import CodeType, FunctionType
from typing import Any

from . import native


def _codes_in(code: CodeType) -> list[CodeType]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [code, *(found for each in inner for found in _codes_in(each))]


def hide_wrappers(eval_frame: Any) -> None:
    """Otherwise it would compile them, and all models would share their limit of recompilations."""
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__package__}."):
            for value in list(vars(module).values()):
                if isinstance(value, FunctionType) and value.__module__ == name:
                    for code in _codes_in(value.__code__):
                        eval_frame.skip_code(code)


def watch(convert_frame: Any) -> None:
    original, name = convert_frame._compile, native.name("torch.compile")
    optimizer_type = sys.modules["torch.optim"].Optimizer

    @functools.wraps(original)
    def _compile(*args: Any, **kwargs: Any) -> Any:
        match args:
            case (CodeType(co_name="step"), _, {"self": owner}, *_):
                is_step = issubclass(type(owner), optimizer_type)
            case _:
                is_step = False
        try:
            native.enter_compiler(name, is_step)
            return original(*args, **kwargs)
        finally:
            native.leave()

    convert_frame._compile = _compile
