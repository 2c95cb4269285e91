"""The #include lines keep to the layers, and docs/architecture.md lists the folders that exist."""

import re
from fnmatch import fnmatch
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = "include/lapwing/"
SOURCES = [
    path.relative_to(ROOT).as_posix()
    for top in ["include", "src", "cli", "worker", "adapters", "python", "examples"]
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in {".c", ".h", ".cpp", ".inc"}
]

# What each layer may include besides itself, the public headers and src/base/. A bare word is a
# layer of src/, and anything else is a pattern of paths. A folder with no row is in its parent.
SHOWS = "stats profile profile/view render/document"
COMMAND = "'src/*' 'cli/*' 'worker/*'"
MAY_USE = {
    PUBLIC: "",
    "src/text/": "",
    "src/base/": "text",
    "src/stats/": "",
    "src/os/": "stats text",
    "src/format/": "stats",
    "src/record/": "os stats text format",
    "src/monitor/": "os stats text format record",
    "src/bench/": "os stats format record monitor",
    "src/profile/": "stats 'src/format/device.h'",
    "src/profile/view/": "os profile",
    "src/profile/builder/": "stats format profile",
    "src/profile/read/": "os stats text format profile profile/builder",
    "src/profile/merge/": "stats format profile profile/builder",
    "src/profile/load.": "os profile profile/read profile/merge",
    "src/profile/timeline/": "os stats format profile 'src/profile/read/file.h'",
    "src/render/document/": "text",
    "src/render/data/": SHOWS,
    "src/render/sections/": f"{SHOWS} text render/data",
    "src/render/trace/": "profile/timeline render/document",
    "src/render/": "render/data render/sections render/trace",
    "src/api/": "'src/*'",
    "worker/": "stats text os 'src/api/private.h' 'src/format/model.h'",
    "cli/": "'src/*'",
    "cli/options/": COMMAND,
    "cli/json/": "'cli/cli.h' text os",
    "cli/writer/": "'cli/cli.h' 'cli/memory.h' text os stats format",
    "cli/import/": COMMAND,
    "cli/saved/": COMMAND,
    "cli/html/": COMMAND,
    "cli/report/": COMMAND,
    "cli/launch/": "'src/*' 'cli/cli.h' 'cli/shell_words.h' 'cli/stacks/stacks.h'",
    "cli/stacks/": "'src/*' 'cli/cli.h' 'cli/memory.h' 'adapters/stacks/capture/*'",
    "cli/compare/": COMMAND,
    "cli/top/": COMMAND,
    "cli/bench/": COMMAND,
    "cli/commands/": COMMAND,
    "adapters/nvml/": "monitor",
    "adapters/nvtx/": "'src/api/ranges.h'",
    "adapters/mpi/": "stats text format 'src/api/private.h'",
    "adapters/torch/": "stats format 'src/api/private.h'",
    "adapters/onnxruntime/": "text 'src/api/private.h' 'worker/*'",
    "adapters/openvino/": "text 'src/api/private.h' 'worker/*'",
    "adapters/llama/": "text 'src/api/private.h' 'worker/*'",
    "adapters/stacks/": "stats format 'src/record/stack_agent.h'",
    "python/native/": "",
    "examples/": "",
}
# Each drives other layers, and so lies above them.
PLACED_IN = {
    "cli/launch/record.c": "cli/commands/",
    "cli/launch/record.h": "cli/commands/",
    "cli/main.c": "cli/commands/",
}


def layer_of(file):
    holders = [layer for layer in MAY_USE if file.startswith(layer)]
    return PLACED_IN.get(file) or max(holders, key=len, default=None)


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


def test_every_source_is_in_a_layer():
    assert [file for file in SOURCES if not layer_of(file)] == []


def test_the_documented_folders_are_those_that_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    listed = set()
    for row in re.findall(r"^\| `[\w/]+/`.*", page, re.MULTILINE):
        first, *others = re.findall(r"`([\w/]+/)`", row)
        listed |= {first, *(each if (ROOT / each).is_dir() else first + each for each in others)}
    assert [folder for folder in listed if not (ROOT / folder).is_dir()] == []
    assert {layer_of(file) for file in SOURCES} - listed == {"src/profile/load."}


def test_each_layer_includes_only_what_it_may():
    def is_allowed(file, header):
        own, theirs = layer_of(file), layer_of(header)
        return theirs in {own, PUBLIC, "src/base/"} or any(
            fnmatch(header, word.strip("'")) or theirs[:-1] == f"src/{word}"
            for word in MAY_USE[own].split()
        )

    assert [each for each in INCLUDES if not is_allowed(*each)] == []


def test_no_layers_include_each_other():
    graph = TopologicalSorter()
    for file, header in INCLUDES:
        if layer_of(file) != layer_of(header):
            graph.add(layer_of(file), layer_of(header))
    order = list(graph.static_order())  # A cycle raises an error that names its layers.
    assert order.index("src/record/") < order.index("src/api/") < order.index("cli/commands/")


def test_only_the_os_layer_looks_inside_a_systems_folder():
    inside = [(file, header) for file, header in INCLUDES if fnmatch(header, "src/os/*/*")]
    assert inside
    assert [each for each in inside if layer_of(each[0]) != "src/os/"] == []
