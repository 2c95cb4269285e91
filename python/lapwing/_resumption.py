"""Has Python say when a generator or coroutine with a `with` block stops and goes on, so that the
scopes of C, NVTX and PyTorch find the right parent too. Only the code that has one pays."""

import functools
import sys
from types import CodeType

from lapwing import _decorators, _native

if sys.version_info >= (3, 12):
    _UNASSIGNED_TOOLS = (4, 3)

    @functools.cache
    def _claim_tool() -> int | None:
        monitoring = sys.monitoring
        tool = next((each for each in _UNASSIGNED_TOOLS if not monitoring.get_tool(each)), None)
        if tool is not None:
            monitoring.use_tool_id(tool, "lapwing")
            monitoring.register_callback(tool, monitoring.events.PY_RESUME, _native.on_resume)
            monitoring.register_callback(tool, monitoring.events.PY_YIELD, _native.on_yield)
        return tool

    def watch(code: CodeType) -> None:
        is_decorator = code.co_filename == _decorators.decorate.__code__.co_filename
        if not is_decorator and (tool := _claim_tool()) is not None:
            events = sys.monitoring.events
            sys.monitoring.set_local_events(tool, code, events.PY_RESUME | events.PY_YIELD)

else:

    def watch(code: CodeType) -> None:
        """Before 3.12, Python can say so only by slowing every call."""
