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
    handles: set[Any]
    on_cpu: bool


# The engine's callback keeps a pass alive.
_passes: weakref.WeakValueDictionary[int, _Pass] = weakref.WeakValueDictionary()


def _describe(torch: Any, call: str, handles: set[Any], on_cpu: bool) -> waits.Collective:
    if len(handles) > 1:
        groups.warn_once("unknown_group", _SEVERAL_GROUPS)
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
    on_failure.atexit = False
    torch.autograd.Variable._execution_engine.queue_callback(after_wait)


def _reach_model(torch: Any, handle: Any, on_cpu: bool, _gradients: Any) -> None:
    if torch.compiler.is_compiling() or (task := torch._C._current_graph_task_id()) < 0:
        return
    if this := _passes.get(task):
        this.handles.add(handle)
        this.on_cpu &= on_cpu
        return
    this = _passes[task] = _Pass(waits.launches(), {handle}, on_cpu)
    engine = torch.autograd.Variable._execution_engine
    engine.queue_callback(functools.partial(_before_wait, torch, this))


def watch(torch: Any) -> None:
    module, is_compiling = torch.nn.parallel.distributed, torch.compiler.is_compiling
    owner = module.DistributedDataParallel
    post_forward, broadcast = owner._post_forward, owner._distributed_broadcast_coalesced

    @functools.wraps(post_forward)
    def watch_outputs(self: Any, output: Any) -> Any:
        output = post_forward(self, output)
        if is_compiling() or not (torch.is_grad_enabled() and self.require_backward_grad_sync):
            return output
        hook = functools.partial(_reach_model, torch, self.process_group, self.device_type == "cpu")
        for tensor in module._find_tensors(output):
            if isinstance(tensor, torch.Tensor) and tensor.grad_fn:
                tensor.grad_fn.register_prehook(hook)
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

    owner._post_forward, owner._distributed_broadcast_coalesced = watch_outputs, time_broadcast
