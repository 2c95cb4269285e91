"""The manual's code is the examples' code, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def squeezed(code):
    return " ".join(code.split())


def holds(source, block):
    """A line of `...` in the block stands for any code."""
    parts = re.split(r"^\s*\.\.\.\s*$", block, flags=re.MULTILINE)
    return all(squeezed(part) in source for part in parts)


@every_page
def test_c_code_comes_from_one_example(page):
    sources = [squeezed(path.read_text()) for path in (ROOT / "examples").rglob("*.c*")]
    blocks = re.findall(r"^```c\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert [block for block in blocks if not any(holds(s, block) for s in sources)] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@every_page
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
