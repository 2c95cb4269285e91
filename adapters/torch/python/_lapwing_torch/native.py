"""The C half of the adapter. See exports.c."""

import ctypes
import functools
from pathlib import Path
from typing import Any

DATA, FORWARD, BACKWARD, OPTIMIZER, COMMUNICATION, OTHER = range(6)

library = ctypes.PyDLL(str(Path(__file__).parents[2] / "lapwing-torch.so"))


def declare(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(library, f"lapwing_torch_{name}")
    function.restype = result
    function.argtypes = arguments
    return function


_flag, _text, _pointer = ctypes.c_bool, ctypes.c_char_p, ctypes.c_void_p
attach = declare("attach", _text)
enter = declare("enter", None, _pointer, ctypes.c_int)
enter_loader = declare("enter_loader", None, _pointer)
enter_compiler = declare("enter_compiler", None, _pointer, _flag)
enter_inner_module = declare("enter_inner_module", _flag, _pointer)
enter_outer_module = declare("enter_outer_module", None, _pointer, ctypes.c_uint64, _flag, _flag)
leave = declare("leave", None)
identify_optimizer = declare("identify_optimizer", None, ctypes.c_uint64)
_name = declare("name", _pointer, _text)
_warn = declare("warn", None, _text, _text)


@functools.cache
def name(text: str) -> ctypes.c_void_p:
    """What the `enter` calls take for a scope's name."""
    return _pointer(_name(text.encode(errors="replace")))


def set_fact(key: str, value: str) -> None:
    library.lapwing_fact_set(key.encode(), value.encode(errors="replace"))


def warn(code: str, message: str) -> None:
    _warn(code.encode(), message.encode(errors="replace"))
