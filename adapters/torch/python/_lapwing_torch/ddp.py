"""Times the two waits that DistributedDataParallel makes from C++.

It waits for the gradients in a callback that the autograd engine runs at the end of a backward
pass. Those callbacks run in the order they were queued. So one that is queued as the pass reaches
the model's outputs runs just before that wait, and one that it queues in turn just after.
"""

import functools
import weakref
from dataclasses import dataclass
from typing import Any

from . import groups, waits

_GRADIENTS, _BUFFERS = "DDP all_reduce", "DDP broadcast"
_SEVERAL_GROUPS = (
    "One backward pass reduced gradients in several process groups, so its wait is no round of "
    "any of them. To find a straggler, call torch.distributed.barrier() in each step."
)


@dataclass
class _Pass:
    launches: int  # Before it reached a model.
    handles: set[Any]  # The process groups of the models that it reached.
    on_cpu: bool


# The engine's callback keeps a pass alive.
_passes: weakref.WeakValueDictionary[int, _Pass] = weakref.WeakValueDictionary()


def _describe(torch: Any, call: str, handles: set[Any], on_cpu: bool) -> waits.Collective:
    if len(handles) > 1:
        groups.warn_once("unknown_group", _SEVERAL_GROUPS)
    if len(handles) != 1:
        return waits.Collective(call)
    group = groups.find(torch.distributed.distributed_c10d, *handles)
    return waits.launched(call, group, call == _GRADIENTS, on_cpu)


def _before_wait(torch: Any, this: _Pass) -> None:
    if waits.launches() == this.launches:  # As in torch.autograd.grad, nothing was reduced.
        return
    collective = _describe(torch, _GRADIENTS, this.handles, this.on_cpu)
    begun = waits.begin(collective)

    def after_wait() -> None:
        if on_failure.detach():
            waits.end(collective, begun, True)

    # If the wait fails, the engine drops the later callbacks.
    on_failure = weakref.finalize(after_wait, waits.end, collective, begun, False)
    torch.autograd.Variable._execution_engine.queue_callback(after_wait)


def _reach_outputs(torch: Any, handles: set[Any], on_cpu: bool, _gradients: Any) -> None:
    if torch.compiler.is_compiling() or (task := torch._C._current_graph_task_id()) < 0:
        return
    if task not in _passes:
        begun = _passes[task] = _Pass(waits.launches(), set(), True)
        engine = torch.autograd.Variable._execution_engine
        engine.queue_callback(functools.partial(_before_wait, torch, begun))
    _passes[task].handles |= handles
    _passes[task].on_cpu &= on_cpu


def _watch_outputs(torch: Any, outputs: Any, handles: set[Any], on_cpu: bool) -> None:
    hook = functools.partial(_reach_outputs, torch, handles, on_cpu)
    for tensor in torch.nn.parallel.distributed._find_tensors(outputs):
        if isinstance(tensor, torch.Tensor) and tensor.grad_fn:
            tensor.grad_fn.register_prehook(hook)


def _watch_inner_passes(torch: Any) -> None:
    """A reentrant checkpoint runs a pass of its own, at whose end DDP may wait. That wait is no
    round, and so counts in the outer pass's."""
    original, is_compiling = torch.autograd._engine_run_backward, torch.compiler.is_compiling

    @functools.wraps(original)
    def run_backward(outputs: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not is_compiling() and _passes and torch._C._current_graph_task_id() in _passes:
            _watch_outputs(torch, outputs, set(), True)
        return original(outputs, *args, **kwargs)

    torch.autograd._engine_run_backward = run_backward


def watch(torch: Any) -> None:
    owner, is_compiling = torch.nn.parallel.DistributedDataParallel, torch.compiler.is_compiling
    post_forward, broadcast = owner._post_forward, owner._distributed_broadcast_coalesced

    @functools.wraps(post_forward)
    def end_forward(self: Any, output: Any) -> Any:
        output = post_forward(self, output)
        if not is_compiling() and torch.is_grad_enabled() and self.require_backward_grad_sync:
            _watch_outputs(torch, output, {self.process_group}, self.device_type == "cpu")
        return output

    @functools.wraps(broadcast)
    def time_broadcast(self: Any, /, *args: Any, **kwargs: Any) -> None:
        if is_compiling():
            broadcast(self, *args, **kwargs)
            return
        collective = _describe(torch, _BUFFERS, {self.process_group}, self.device_type == "cpu")
        begun, has_finished = waits.begin(collective), False
        try:
            broadcast(self, *args, **kwargs)
            has_finished = True
        finally:
            waits.end(collective, begun, has_finished)

    owner._post_forward, owner._distributed_broadcast_coalesced = end_forward, time_broadcast
    _watch_inner_passes(torch)
