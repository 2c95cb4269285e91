"""Names a module by the attribute that holds it, such as `fc1` or `layers.3`. One that no other
module is known to hold has its class's name."""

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
_holders: dict[int, tuple[Any, Any]] = {}  # Weak references to a holder and to its child.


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


def note_holder(holder: Any, child: Any) -> None:
    """For modules whose holder is never called, as a LightningModule is not."""
    key, holders = id(child), _holders
    if child is not None and (key not in holders or holders[key][0]() is None):
        holders[key] = weakref.ref(holder), weakref.ref(child, lambda _: holders.pop(key, None))


def _top_holder(module: Any) -> Any:
    seen = set()
    while id(module) in _holders and id(module) not in seen:
        seen.add(id(module))
        holder = _holders[id(module)][0]()
        if holder is None:
            break
        module = holder
    return module


def _name_all(top: Any, torch: Any) -> None:
    if id(top) not in known:
        _remember(top, type(top).__name__, False, torch)
    _name_children(top, torch, {id(top)})


def learn(module: Any, torch: Any) -> Entry:
    if not known:  # No sooner, or a launcher such as torchrun would get a recording too.
        native.set_fact("PyTorch", str(torch.__version__))
    _name_all(_top_holder(module), torch)
    if id(module) not in known:  # Its holder has let it go.
        _name_all(module, torch)
    return known[id(module)]
