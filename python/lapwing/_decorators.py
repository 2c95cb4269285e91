"""Wraps a function in a scope. The wrapper is a function of the same kind, so that inspect, pickle
and torch.compile take it as they took the original."""

import builtins
import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any, cast

from lapwing._native import Scope, hand_over, join_consumer, resume, suspend

Function = Callable[..., Any]
Opener = Callable[[str], Scope]
Steps = Generator[Any, Any, Any]


def _drive(manager: AbstractContextManager[Scope], steps: Steps, is_idle: bool) -> Steps:
    """As `yield from steps`, and tells the scope of each stop. The block is in this frame, since
    the frames around it are not on the stack while it is being closed."""
    with manager as scope:
        resume(scope)
        advance: Function = steps.send
        passed: list[Any] = [None]  # Taken out as it is passed on, so that nothing here keeps it.
        while True:
            try:
                passed.append(advance(passed.pop()))
            except StopIteration as end:
                return end.value
            suspend(scope, is_idle)
            try:
                passed.append((yield passed.pop()))
                advance = steps.send
            except GeneratorExit:
                resume(scope)
                steps.close()
                raise
            except BaseException as error:
                passed.append(error)
                advance = steps.throw
            if is_idle:
                join_consumer(scope)
            resume(scope)


def _copy_drive() -> Function:
    """With names of its own, since a generator may run after Python has emptied every module."""
    return types.FunctionType(_drive.__code__, vars(builtins) | globals())


drive: Callable[[AbstractContextManager[Scope], Steps, bool], Steps] = _copy_drive()
_drive_awaited = cast(
    Callable[[AbstractContextManager[Scope], Steps, bool], Awaitable[Any]],
    types.coroutine(_copy_drive()),
)


def _wrap_plain(function: Function, opener: Opener, name: str) -> Function:
    def timed(*args: Any, **kwargs: Any) -> Any:
        with opener(name):
            return function(*args, **kwargs)

    return timed


def _wrap_coroutine(function: Function, opener: Opener, name: str) -> Function:
    async def timed(*args: Any, **kwargs: Any) -> Any:
        return await _drive_awaited(opener(name), function(*args, **kwargs).__await__(), False)

    return timed


def _wrap_passing(function: Function, opener: Opener, name: str) -> Function:
    """For a plain wrapper of a coroutine function. It may return the coroutine, or have run it."""

    def call(args: Any, kwargs: Any) -> Steps:
        result = function(*args, **kwargs)
        if not inspect.iscoroutine(result):
            return result
        with closing(result):  # Its task may be cancelled before it starts.
            yield
            return (yield from result.__await__())

    async def finish(steps: Steps) -> Any:
        return await cast(Awaitable[Any], steps)

    def timed(*args: Any, **kwargs: Any) -> Any:
        scope = opener(name)
        steps = cast(Steps, _drive_awaited(scope, call(args, kwargs), False))
        try:
            next(steps)
        except StopIteration as end:
            return end.value
        hand_over(scope)
        return finish(steps)

    return timed


def _wrap_generator(function: Function, opener: Opener, name: str) -> Function:
    run = drive  # The last finalizers run without this module's globals.

    def timed(*args: Any, **kwargs: Any) -> Steps:
        return (yield from run(opener(name), function(*args, **kwargs), True))

    def awaited(*args: Any, **kwargs: Any) -> Steps:
        steps = _drive_awaited(opener(name), function(*args, **kwargs), False)
        return (yield from cast(Steps, steps))

    flags = function.__code__.co_flags if inspect.isfunction(function) else 0
    return types.coroutine(awaited) if flags & inspect.CO_ITERABLE_COROUTINE else timed


def _first_step(steps: AsyncGenerator[Any, Any]) -> Awaitable[Any]:
    """Hides the generator from the event loop, which would close it and its wrapper at once."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(None, lambda _: None)
    try:
        return steps.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _wrap_async_generator(function: Function, opener: Opener, name: str) -> Function:
    async def timed(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        steps = function(*args, **kwargs)
        step = _first_step(steps)
        with opener(name) as scope:
            while True:
                try:
                    passed = [await _drive_awaited(nullcontext(scope), step.__await__(), False)]
                except StopAsyncIteration:
                    return
                suspend(scope, True)
                try:
                    step = steps.asend((yield passed.pop()))
                except BaseException as error:
                    step = steps.athrow(error)
                    if isinstance(error, GeneratorExit):
                        continue
                join_consumer(scope)

    return timed


def _wrapper_for(function: Function) -> Callable[[Function, Opener, str], Function]:
    for each in (function, type(function).__call__):
        if inspect.iscoroutinefunction(each):
            return _wrap_coroutine
        if inspect.isasyncgenfunction(each):
            return _wrap_async_generator
        if inspect.isgeneratorfunction(each):
            return _wrap_generator
    return _wrap_passing if inspect.iscoroutinefunction(inspect.unwrap(function)) else _wrap_plain


def _lend_methods(wrapper: Function, owner: object) -> None:
    """Such as the `cache_clear` of a cached function."""
    for name in dir(type(owner)):
        if not name.startswith("_") and inspect.isroutine(getattr(type(owner), name, None)):
            setattr(wrapper, name, getattr(owner, name))


def decorate(function: Any, opener: Opener, name: str | None) -> object:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(cast(Function, decorate(function.__func__, opener, name)))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"lapwing.{opener.__name__} decorates a function, not {function!r}")
    if name is None:
        name = getattr(function, "__qualname__", type(function).__qualname__)
    wrapper = _wrapper_for(function)(function, opener, name)
    # torch.compile keeps its graphs with the code, and allows each code only a few.
    wrapper.__code__ = wrapper.__code__.replace()
    _lend_methods(wrapper, function)
    attributes = functools.WRAPPER_UPDATES if inspect.isfunction(function) else ()
    return functools.update_wrapper(wrapper, function, updated=attributes)
