"""The Python half of the PyTorch adapter. It does nothing until the program imports torch."""

from types import ModuleType

from .imports import after_import


def _attach(torch: ModuleType) -> None:
    from .attach import attach

    attach(torch)


after_import("torch", _attach)
