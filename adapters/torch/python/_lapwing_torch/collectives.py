"""Times the waits for torch.distributed's calls. PyTorch's own records have only a call's launch,
and its work on a thread of the backend, and neither says which group it is of."""

import functools
import weakref
from collections.abc import Callable
from types import CodeType
from typing import Any

from . import ddp, groups, waits

# ProcessGroup's methods, by the call that they serve. A version of PyTorch has only some.
_BARRIERS = {
    "all_reduce": "allreduce allreduce_coalesced",
    "all_gather": "allgather allgather_coalesced _allgather_base allgather_into_tensor_coalesced "
    "all_gather_single all_gather_single_coalesced",
    "reduce_scatter": "reduce_scatter _reduce_scatter_base reduce_scatter_tensor_coalesced "
    "reduce_scatter_single reduce_scatter_single_coalesced",
    "all_to_all": "alltoall alltoall_base all_to_all_single",
    "barrier": "barrier",
}
_ROOTED = ("broadcast", "reduce", "gather", "scatter")
_PAIRED = {"send": "send to", "recv": "recv from", "recv_anysource": "recv from"}

_Describe = Callable[[Any, tuple[Any, ...]], waits.Collective]
_pending: weakref.WeakKeyDictionary[Any, waits.Collective] = weakref.WeakKeyDictionary()
_renamed: list[CodeType] = []


def _first_tensor(torch: Any, values: Any) -> Any:
    for value in values:
        found = _first_tensor(torch, value) if isinstance(value, list | tuple) else value
        if isinstance(found, torch.Tensor):
            return found
    return None


def _barrier_is_on_cpu(backends: str, arguments: tuple[Any, ...]) -> bool:
    """`backends` is such as "cpu:gloo,cuda:nccl". The only argument is the options, if any."""
    device = next((each.device.type for each in arguments if hasattr(each, "device")), "cpu")
    return f"{device}:gloo" in backends or (device == "cpu" and "cpu:" in backends)


def _describe_collective(
    torch: Any, call: str, handle: Any, arguments: tuple[Any, ...]
) -> waits.Collective:
    c10d = torch.distributed.distributed_c10d
    group, tensor = groups.find(c10d, handle), _first_tensor(torch, arguments)
    if tensor is not None:
        on_cpu = tensor.is_cpu
    else:
        on_cpu = _barrier_is_on_cpu(c10d._world.pg_backend_config.get(handle, ""), arguments)
    return waits.launched(call, group, call in _BARRIERS, on_cpu)


def _describe_pair(
    torch: Any, words: str, handle: Any, arguments: tuple[Any, ...]
) -> waits.Collective:
    """The arguments are the tensors, the peer unless it may be any, and a tag."""
    group = groups.find(torch.distributed.distributed_c10d, handle)
    if group and len(arguments) == 3 and arguments[1] in range(len(group.ranks)):
        return waits.Collective(f"{words} rank {group.ranks[arguments[1]]}")
    return waits.Collective(f"{words} a rank")


def _replace(owner: Any, name: str, wrapper: Any) -> None:
    """For a subclass in Python, pybind11 takes the wrapper for an override, and would call it
    again from the original unless the caller's frame has the method's name."""
    wrapper.__code__ = wrapper.__code__.replace(co_name=name)
    _renamed.append(wrapper.__code__)
    setattr(owner, name, functools.wraps(getattr(owner, name))(wrapper))


def hide_renamed(eval_frame: Any) -> None:
    """As compiler.hide_wrappers, which cannot find these."""
    for code in _renamed:
        eval_frame.skip_code(code)


def _watch_launch(torch: Any, method: str, describe: _Describe) -> None:
    original = getattr(torch.distributed.ProcessGroup, method, None)
    is_compiling, work_type = torch.compiler.is_compiling, torch.distributed.Work
    if original is None:
        return

    def launch(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        work = original(self, *args, **kwargs)
        if not is_compiling():
            collective = describe(self, (*args, *kwargs.values()))
            if isinstance(work, work_type):
                _pending[work] = collective
        return work

    _replace(torch.distributed.ProcessGroup, method, launch)


def _watch_wait(torch: Any) -> None:
    original, is_compiling = torch.distributed.Work.wait, torch.compiler.is_compiling
    unknown = waits.Collective("other work")

    def wait(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_compiling():
            return original(self, *args, **kwargs)
        collective, has_finished = _pending.pop(self, unknown), False
        begun = waits.begin(collective)
        try:
            result = original(self, *args, **kwargs)
            has_finished = True
            return result
        finally:
            waits.end(collective, begun, has_finished)

    _replace(torch.distributed.Work, "wait", wait)


def watch(torch: Any) -> None:
    if not torch.distributed.is_available():
        return
    groups.watch(torch.distributed.distributed_c10d)
    for call, methods in (_BARRIERS | {call: call for call in _ROOTED}).items():
        for method in methods.split():
            _watch_launch(torch, method, functools.partial(_describe_collective, torch, call))
    for method, words in _PAIRED.items():
        _watch_launch(torch, method, functools.partial(_describe_pair, torch, words))
    _watch_wait(torch)
    ddp.watch(torch)
