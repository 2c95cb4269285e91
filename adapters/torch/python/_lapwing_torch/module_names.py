"""Names a module by the attribute that holds it, such as `fc1` or `layers.3`. One that no other
module holds has its class's name."""

import sys
import weakref
from typing import Any, NamedTuple

from . import native


class Entry(NamedTuple):
    name: Any  # As native.name gives it.
    text: str
    is_held: bool  # Then its name stays, though a slice of a Sequential may hold it too.
    is_model: bool  # It has state or parts, unlike a loss or an image's transform.
    reference: Any  # Its callback drops the entry, before the id can be used again.


known: dict[int, Entry] = {}


def _remember(module: Any, text: str, is_held: bool, torch: Any) -> None:
    key, state, entries = id(module), vars(module), known
    is_model = isinstance(module, torch.jit.ScriptModule) or any(
        state.get(part) for part in ("_parameters", "_buffers", "_modules")
    )
    reference = weakref.ref(module, lambda _: entries.pop(key, None))
    known[key] = Entry(native.name(text), text, is_held, is_model, reference)


def _name_children(parent: Any, torch: Any, seen: set[int]) -> None:
    """A list or a dictionary of modules is never called, so its name joins its children's."""
    is_container = isinstance(parent, (torch.nn.ModuleList, torch.nn.ModuleDict))
    for attribute, child in list(vars(parent).get("_modules", {}).items()):
        if child is None or id(child) in seen:
            continue
        seen.add(id(child))
        is_joined = is_container or attribute.isdigit()
        text = f"{known[id(parent)].text}.{attribute}" if is_joined else attribute
        if id(child) not in known or not known[id(child)].is_held:
            _remember(child, text, True, torch)
        _name_children(child, torch, seen)


def _caller() -> Any:
    """The module whose call is making this one, or None."""
    frame = sys._getframe(2)
    wrapper = frame.f_code
    while frame.f_back:
        frame = frame.f_back
        if frame.f_code is wrapper:
            return frame.f_locals["self"]
    return None


def learn(module: Any, torch: Any) -> Entry:
    """Its caller may hold it, if it was added after the caller's first call."""
    if not known:  # No sooner, or a launcher such as torchrun would get a recording too.
        native.set_fact("PyTorch", str(torch.__version__))
    caller = _caller()
    if id(caller) in known and any(module is each for each in caller.modules()):
        _name_children(caller, torch, {id(caller)})
    if id(module) not in known:
        _remember(module, type(module).__name__, False, torch)
        _name_children(module, torch, {id(module)})
    return known[id(module)]
