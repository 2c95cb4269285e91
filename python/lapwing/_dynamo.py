"""Tells torch.compile to leave the recording calls out of its graphs, where it would otherwise stop
at them. That waits until the program itself imports the compiler."""

import importlib.util
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from lapwing import _decorators, _native

_COMPILER = "torch._dynamo"
_RECORDING_CALLS = (
    _native.counter,
    _native.encode,
    _native.get_stat,
    _native.add_value,
    _native.add_duration,
    _native.get_barrier,
    _native.arrive,
    _native.add_work,
    _native.set_fact,
)


def _open_nothing(name: Any) -> Any:
    return nullcontext() if isinstance(name, str) else name


def _do_nothing(*args: Any) -> None:
    return None


def _pass_steps(manager: Any, steps: Any, is_idle: bool) -> Any:
    return steps


def _take_scope_objects(compiler: Any) -> None:
    """For those that were made outside the compiled code. No public call can do this."""
    variables = compiler.variables

    def build(builder: Any, _scope: _native.Scope) -> Any:
        builder.install_guards(compiler.guards.GuardBuilder.TYPE_MATCH)
        return variables.ctx_manager.NullContextVariable(source=builder.source)

    variables.builder.VariableBuilder._type_dispatch()[_native.Scope] = build


def _register(compiler: ModuleType) -> None:
    substitute = getattr(compiler, "substitute_in_graph", None)  # New in PyTorch 2.5.
    if substitute is None:
        return
    stand_ins: dict[Any, Any] = dict.fromkeys(_RECORDING_CALLS, _do_nothing)
    stand_ins |= {_native.scope: _open_nothing, _native.phase: _open_nothing}
    stand_ins[_decorators.drive] = _pass_steps
    try:
        for call, stand_in in stand_ins.items():
            substitute(call, skip_signature_check=True)(stand_in)
        _take_scope_objects(compiler)
    except Exception as error:  # It must not fail the program's import.
        warnings.warn(f"Lapwing's scopes may break compiled graphs: {error}", stacklevel=1)


class _Loader:
    """Stands in for the compiler's loader until that has run."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        _register(module)


class _Finder:
    """It stays in sys.meta_path, since another thread may be going through that list."""

    _is_searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _COMPILER or self._is_searching or name in sys.modules:
            return None
        self._is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec is None or spec.loader is None:
            return None
        spec.loader = _Loader(spec)
        found: ModuleSpec = spec
        return found


def install() -> None:
    if sys.modules.get(_COMPILER):
        _register(importlib.import_module(_COMPILER))  # It waits, if another thread is importing.
    else:
        sys.meta_path.insert(0, _Finder())
