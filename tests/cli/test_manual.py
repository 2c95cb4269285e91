"""The manual's code is the examples' code, its links lead somewhere, and its first page works."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
GUIDES = [ROOT / "README.md", *MANUAL]
SOURCES = ["adapters", "cli", "include", "packaging", "scripts", "src", "web", "worker"]


def name_of(page):
    return str(page.relative_to(ROOT))


def squeezed(code):
    return " ".join(code.split())


def holds(source, block):
    """A line of `...` in the block stands for any code."""
    parts = re.split(r"^\s*\.\.\.\s*$", block, flags=re.MULTILINE)
    return all(squeezed(part) in source for part in parts)


@pytest.mark.parametrize("page", GUIDES, ids=name_of)
def test_c_code_comes_from_one_example(page):
    sources = [squeezed(path.read_text()) for path in (ROOT / "examples").rglob("*.c*")]
    blocks = re.findall(r"^```c\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert [block for block in blocks if not any(holds(s, block) for s in sources)] == []


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def links(page):
    """Each link within the project, as its file and its anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [(page.parent / path if path else page, anchor) for path, anchor in found]


def leads_somewhere(target, anchor):
    """An anchor that two headings share may lead to the wrong one."""
    return target.exists() and (not anchor or anchors(target).count(anchor) == 1)


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *MANUAL], ids=name_of)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_pages_that_the_sources_name_exist():
    files = [file for folder in SOURCES for file in (ROOT / folder).rglob("*") if file.is_file()]
    texts = [file.read_text(errors="replace") for file in files]
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w.-]+\.(?:md|json)", text)}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def figures_in(text):
    """Each number that has a unit, or is a count out of another."""
    number = r"\d+(?:[.,]\d+)*"
    unit = rf"%|×| times\b| [nµm]?s\b| [KMG]i?B\b| of {number}"
    return set(re.findall(rf"(?<![\w.,-]){number}(?:{unit})", squeezed(text)))


def test_the_figures_of_the_readme_are_in_the_table():
    table = re.split("<!-- table: .* -->", (ROOT / "docs/performance.md").read_text())[1]
    rows = [line.split("|") for line in table.splitlines() if line.startswith("|")]
    measured = figures_in(" | ".join(cell for row in rows for cell in row[2:4] + row[5:]))
    readme = prose(ROOT / "README.md")
    assert re.findall(r"\?[×%]", readme) == [], "a figure has not been filled in"
    quoted = figures_in(readme.replace("at most 256 MiB", ""))
    assert quoted
    assert quoted - measured == set()


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(MANUAL) - {target for target, _ in links(index)} == {index}


def test_the_commands_of_getting_started_work(build_dir, require, tmp_path):
    require(shutil.which("pkg-config"), "pkg-config")
    prefix = tmp_path / ".local"
    install = ["cmake", "--install", build_dir, "--prefix", prefix]
    subprocess.run(install, capture_output=True, check=True)
    if not (prefix / "lib").exists():
        (prefix / "lib").symlink_to("lib64")

    page = (ROOT / "docs/getting-started.md").read_text()
    *steps, gate = re.findall(r"^\$ (.*)", page, re.MULTILINE)
    # Whether the gate passes or fails depends on the times, but it must be able to judge.
    script = "\n".join([*steps, f"{gate} || [ $? = 1 ]"])
    result = subprocess.run(
        ["bash", "-ec", script],
        cwd=ROOT,
        env={**os.environ, "HOME": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr

    # The program gives the page's answer before and after the change.
    answers = re.compile(r"^smallest key: .*", re.MULTILINE)
    assert set(answers.findall(result.stdout)) == set(answers.findall(page))
    tour = tmp_path / "lapwing-tour"
    assert "qsort" not in (tour / "quickstart.c").read_text()
    assert (tour / "profile.html").exists()
    report = [prefix / "bin/lapwing", "report", tour / "runs", "--format", "json"]
    (benchmark,) = json.loads(subprocess.check_output(report))["benchmarks"]
    assert [each["name"] for each in benchmark["candidates"]] == ["./before", "./after"]
