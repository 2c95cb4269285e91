"""What a release offered, every later one offers unchanged. tests/released/surface lists it.

With EXTEND_SURFACE=1 these tests add what is new to the lists. Nothing takes a line away.
"""

import json
import os
import re

import pytest
import surface

LISTS = surface.ROOT / "tests/released/surface"


def check(name, lines):
    file = LISTS / f"{name}.txt"
    listed, present = set(file.read_text().splitlines()), set(lines)
    assert sorted(listed - present) == [], "removed or changed, which breaks users"
    if os.environ.get("EXTEND_SURFACE"):
        file.write_text("".join(f"{line}\n" for line in sorted(present)))
    else:
        assert sorted(present - listed) == [], (
            "new: to keep it for good, rerun with EXTEND_SURFACE=1"
        )


def test_exported_symbols(build_dir):
    check("symbols", surface.symbols(build_dir / "lib/liblapwing.so"))


def describe(node):
    name = node["name"]
    if node["kind"] == "EnumDecl":
        yield from (f"enum {name}: {each} = {value}" for each, value in surface.enum_values(node))
    elif node["kind"] == "RecordDecl":
        fields = list(surface.fields(node))
        yield from (f"struct {name} {index:02}: {each}" for index, each in enumerate(fields))
        if fields and fields[0] != "size_t size":
            yield f"struct {name} cannot grow past {len(fields)} fields"
    elif node["type"]["qualType"].split()[-1] != name:
        yield f"{node['kind'].removesuffix('Decl').lower()} {name}: {node['type']['qualType']}"


@pytest.mark.usefixtures("clang")
def test_prototypes_layouts_and_enum_values():
    check("declarations", [line for node in surface.declarations() for line in describe(node)])


@pytest.mark.usefixtures("clang")
def test_macros():
    macros = surface.macros().items()
    check("macros", [f"{name} {rest}" for name, rest in macros if "_VERSION_" not in name])


def test_flags_their_words_and_settings(option_tables, build_dir):
    lines = [f"setting {name}" for name in surface.settings()]
    for command, table in option_tables.items():
        lines += [f"{command} {flag}, value {value}" for flag, value in table.items()]
    for (command, flag), words in surface.choices(build_dir).items():
        lines += [f"{command} {flag}={word}" for word in words]
    check("command", lines)


@pytest.mark.parametrize("name", ["report", "compare"])
def test_json_keys(name):
    schema = json.loads((surface.ROOT / f"docs/{name}.schema.json").read_text())
    check(f"{name}-json", surface.json_keys(schema))


@pytest.mark.usefixtures("clang")
def test_the_reference_has_every_public_name_with_its_parameters_and_no_other():
    real = {name: rest * rest.startswith("(") for name, rest in surface.macros().items()}
    real |= {"LAPWING_UNKNOWN": "", "LAPWING_DISABLE": "", "LAPWING_DISABLE_GPU_RANGES": ""}
    for node in surface.declarations():
        parameters = ",".join(each["name"] for each in surface.children(node, "ParmVarDecl"))
        real[node["name"]] = f"({parameters})" if node["kind"] == "FunctionDecl" else ""
        if node["name"] == "lapwing_error":
            real |= {name: "" for name, _ in surface.enum_values(node)}
    public = {name + rest for name, rest in real.items() if not name.endswith("_")}

    page = (surface.ROOT / "docs/api.md").read_text()
    shown = {each.replace(" ", "") for each in re.findall(r"`(lapwing_[^`]*[^`_])`", page, re.I)}
    assert sorted(public - shown) == []
    assert sorted(shown - public - real.keys()) == []
