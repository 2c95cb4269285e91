"""The table in adapters/stacks/capture/python_layouts.c, as {minor: {"frame.code": offset}}."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "adapters/stacks/capture/python_layouts.c"


def read_layouts():
    _, *parts = re.split(r"/\* 3\.(\d+) \*/", SOURCE.read_text())
    return {
        int(minor): {
            f"{group}.{member}": int(offset)
            for group, members in re.findall(r"\.(\w+) = \{(.*?)\}", text, re.DOTALL)
            for member, offset in re.findall(r"\.(\w+) = (\d+)", members)
        }
        for minor, text in zip(parts[::2], parts[1::2], strict=True)
    }
