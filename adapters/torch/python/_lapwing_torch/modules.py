"""Makes each call of an nn.Module a scope. Nothing is stored on a module, so that it copies,
pickles and compiles as before."""

from typing import Any

from . import module_names, native


def watch(torch: Any) -> None:
    """Takes the place of Module.__call__, and does not wrap it. One more frame for each module
    would bring the recursion limit nearer, and send warnings to the wrong line."""
    if torch.nn.Module.__call__.__code__.co_names != ("_compiled_call_impl", "_call_impl"):
        raise RuntimeError("the call of a module has changed")
    is_compiling = torch.compiler.is_compiling
    known, learn = module_names.known, module_names.learn
    enter_inner, enter_outer = native.enter_inner_module, native.enter_outer_module
    leave = native.leave

    # The compiler knows this function by its name.
    def _wrapped_call_impl(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        call = self._call_impl if self._compiled_call_impl is None else self._compiled_call_impl
        if is_compiling():
            return call(*args, **kwargs)
        entry = known.get(id(self)) or learn(self, torch)
        try:
            if not enter_inner(entry.name):
                has_gradients = torch.is_grad_enabled()
                is_evaluation = not has_gradients and not getattr(self, "training", True)
                model = id(self) if entry.is_model else 0
                enter_outer(entry.name, model, has_gradients, is_evaluation)
            return call(*args, **kwargs)
        finally:
            leave()

    def note_holder(holder: Any, _attribute: str, child: Any) -> None:
        if not is_compiling():
            module_names.note_holder(holder, child)

    torch.nn.modules.module.register_module_module_registration_hook(note_holder)
    torch.nn.Module.__call__ = torch.nn.Module._wrapped_call_impl = _wrapped_call_impl
