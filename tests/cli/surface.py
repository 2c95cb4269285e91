"""Reads what users can depend on, from the built command and library and from the sources."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = ["-std=c11", f"-I{ROOT / 'include'}", ROOT / "include/lapwing/lapwing.h"]
LINKAGE = {"LAPWING_API", "LAPWING_DATA", "LAPWING_OPTIONAL_API"}


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def option_tables(lapwing, shim):
    """{subcommand: {flag: whether its value is none, required or optional}}."""
    names = re.findall(r"^  (\w+)  ", output(lapwing, "--help"), re.M)
    preloaded = {**os.environ, "LD_PRELOAD": str(shim)}
    return {
        name: dict(line.split() for line in output(lapwing, name, env=preloaded).splitlines())
        for name in names
    }


def documented_flags(text, indent):
    """The same table for one subcommand, from the terms of its help or man page."""
    term = rf"^ {{1,{indent}}}(?:(-\w), )?(--[a-z-]+)(\[=| [A-Z])?"
    values = {"": "none", "[": "optional", " ": "required"}
    uses = re.findall(term, text, re.M)
    return {flag: values[value[:1]] for *flags, value in uses for flag in flags if flag}


def choices(build_dir):
    """{(subcommand, flag): the words that it takes}, as the completion for bash lists them."""
    script = (build_dir / "packaging/lapwing.bash").read_text()
    rows = re.findall(r"^ +(\w+):(--[\w-]+)=.* offer=\(-W '(.+)'\)", script, re.M)
    return {(command, flag): words.split() for command, flag, words in rows}


def settings():
    """The environment variables that the library and the unwinder read."""
    files = [*(ROOT / "src").rglob("*.c"), *(ROOT / "cli/stacks").rglob("*.c")]
    sources = "".join(path.read_text() for path in files)
    return sorted(set(re.findall(r'(?:\{|setting\(|getenv\()"(LAPWING_[A-Z_]+)"', sources)))


def symbols(library):
    return output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()


def macros():
    """{name: its parameters, or else its value}, without include guards and the macros' helpers."""
    found = re.findall(
        r"^#define (LAPWING_\w*[A-Z])\b(\(.*?\))? ?(.*)",
        output("clang", "-dM", "-E", *HEADER),
        re.M,
    )
    named = {name: parameters or value for name, parameters, value in found}
    return {name: rest for name, rest in named.items() if rest and name not in LINKAGE}


def declarations():
    """Lapwing's top-level nodes in Clang's syntax tree of the public headers."""
    tree = json.loads(output("clang", "-fsyntax-only", "-Xclang", "-ast-dump=json", *HEADER))
    return [node for node in tree["inner"] if node.get("name", "").startswith("lapwing_")]


def children(node, kind):
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def enum_values(node):
    def constant(expression):
        is_folded = expression["kind"] == "ConstantExpr"
        return int(expression["value"]) if is_folded else constant(expression["inner"][0])

    value = -1
    for each in children(node, "EnumConstantDecl"):
        given = [child for child in each.get("inner", []) if "Comment" not in child["kind"]]
        value = constant(given[0]) if given else value + 1
        yield each["name"], value


def fields(record):
    """Each as "TYPE NAME", in order. Together they fix the layout on every target."""
    for node in record.get("inner", []):
        if node["kind"] == "RecordDecl":
            yield from fields(node)
        elif node["kind"] == "FieldDecl":
            yield re.sub(r" ?\(unnamed.*", "", node["type"]["qualType"]) + " " + node["name"]


def json_keys(schema, node=None, place=""):
    """Each key's path, with the types or values that the schema allows there."""
    node = schema if node is None else node
    if "$ref" in node:
        yield from json_keys(schema, schema["$defs"][node["$ref"].split("/")[-1]], place)
    for each in node.get("anyOf", []) + node.get("oneOf", []) + node.get("allOf", []):
        yield from json_keys(schema, each, place)
    types = node.get("type", [])
    if types and place and not place.endswith("[]"):
        yield f"{place}: {types if isinstance(types, str) else ' or '.join(sorted(types))}"
    for value in node.get("enum", [node["const"]] if "const" in node else []):
        yield f"{place} = {json.dumps(value)}"
    for key, each in node.get("properties", {}).items():
        yield from json_keys(schema, each, f"{place}.{key}")
    if "items" in node:
        yield from json_keys(schema, node["items"], f"{place}[]")
