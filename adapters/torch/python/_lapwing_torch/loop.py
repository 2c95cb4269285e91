"""Adds what PyTorch's own records lack for telling the parts of a step apart."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from . import native


def wrap(torch: Any, owner: Any, attribute: str, enter: Callable[[], None]) -> None:
    """Makes a function a scope, which `enter` opens."""
    original = getattr(owner, attribute)
    is_compiling, leave = torch.compiler.is_compiling, native.leave

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if is_compiling():
            return original(*args, **kwargs)
        try:
            enter()
            return original(*args, **kwargs)
        finally:
            leave()

    setattr(owner, attribute, wrapper)


def entering(name: str, part: int) -> Callable[[], None]:
    return functools.partial(native.enter, native.name(name), part)


def watch(torch: Any) -> None:
    # With CUDA the backward nodes run on other threads, while the caller waits here.
    wrap(torch, torch.autograd, "_engine_run_backward", entering("backward", native.BACKWARD))

    start_loader = functools.partial(native.enter_loader, native.name("DataLoader.__iter__"))
    wrap(torch, torch.utils.data.DataLoader, "__iter__", start_loader)
    fetchers = torch.utils.data._utils.fetch
    for fetcher in (fetchers._MapDatasetFetcher, fetchers._IterableDatasetFetcher):
        wrap(torch, fetcher, "fetch", entering("DataLoader.fetch", native.DATA))

    is_compiling = torch.compiler.is_compiling

    def identify(optimizer: Any, _args: Any, _kwargs: Any) -> None:
        """One that is made anew for the same parameters is the same."""
        if is_compiling():
            return
        for group in getattr(optimizer, "param_groups", ()):
            for parameter in group["params"]:
                native.identify_optimizer(id(parameter))
                return

    importlib.import_module("torch.optim.optimizer").register_optimizer_step_pre_hook(identify)
