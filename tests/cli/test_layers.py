"""The table of folders in docs/architecture.md agrees with the #include lines."""

import re
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = "include/lapwing/"
SOURCES = [
    path.relative_to(ROOT).as_posix()
    for top in ["include", "src", "cli", "worker", "adapters", "examples"]
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in {".c", ".h", ".cpp", ".inc"}
]


def read_table():
    """{folder: patterns of what it may include}. A bare word is a folder of src/."""
    page = (ROOT / "docs/architecture.md").read_text()
    table = {}
    for folder, cell in re.findall(r"^\| `([\w/]+/)` \|.*\|(.*)\|$", page, re.MULTILINE):
        if cell.strip() == "all of the above":
            table[folder] = [f"{above}*" for above in table]
        else:
            words = re.findall(r"[^\s,]+", cell)
            table[folder] = [word.strip("`") if "`" in word else f"src/{word}/*" for word in words]
    return table


TABLE = read_table()


def folder_of(file):
    return next((folder for folder in TABLE if file.startswith(folder)), None)


def includes(file):
    """The project's own files that it includes, wherever the build could find them."""
    path = ROOT / file
    lines = re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', path.read_text(), re.MULTILINE)
    for bracket, name in lines:
        places = [ROOT / "src", ROOT / "include", ROOT]
        places += [path.parent] if bracket == '"' else []  # The system has a <spawn.h> too.
        if found := [place / name for place in places if (place / name).is_file()]:
            yield found[0].resolve().relative_to(ROOT).as_posix()


INCLUDES = [(file, header) for file in SOURCES for header in includes(file)]


def test_the_table_has_every_folder_and_no_other():
    assert [file for file in SOURCES if not folder_of(file)] == []
    assert [folder for folder in TABLE if not (ROOT / folder).is_dir()] == []


def test_each_folder_includes_only_what_it_may():
    def is_allowed(file, header):
        own = folder_of(file)
        return any(fnmatch(header, each) for each in [f"{own}*", f"{PUBLIC}*", *TABLE[own]])

    assert [each for each in INCLUDES if not is_allowed(*each)] == []


def test_each_folder_includes_all_that_its_row_names():
    unused = [
        (folder, pattern)
        for folder in {folder_of(file) for file in SOURCES}
        for pattern in TABLE[folder]
        if not any(folder_of(file) == folder and fnmatch(to, pattern) for file, to in INCLUDES)
    ]
    # "All of the above" is a limit, and the others are descriptions.
    assert [each for each in unused if f"{PUBLIC}*" not in TABLE[each[0]]] == []


def test_only_the_os_layer_looks_inside_a_systems_folder():
    inside = [(file, header) for file, header in INCLUDES if fnmatch(header, "src/os/*/*")]
    assert inside
    assert [each for each in inside if folder_of(each[0]) != "src/os/"] == []
