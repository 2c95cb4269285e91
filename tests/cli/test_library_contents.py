"""The library is a guest in its host, so it brings no code that only the command uses."""

import re
import subprocess


def read_objects(archive):
    """(name, symbols defined, symbols needed) for each member. Names repeat across folders."""
    listing = subprocess.check_output(["nm", "--extern-only", "--portability", archive], text=True)
    pieces = re.split(r"^.*\[(.*)\]:$", listing, flags=re.MULTILINE)[1:]
    for name, symbols in zip(pieces[::2], pieces[1::2], strict=True):
        rows = [line.split()[:2] for line in symbols.strip().splitlines()]
        needed = {symbol for symbol, kind in rows if kind in "Uw"}
        yield name, {symbol for symbol, _ in rows} - needed, needed


def test_the_exports_reach_every_object(build_dir):
    """The static library has the same objects as the shared one."""
    command = ["nm", "--dynamic", "--defined-only", build_dir / "lib/liblapwing.so"]
    wanted = set(re.findall(r"\blapwing_\w+", subprocess.check_output(command, text=True)))
    left = list(read_objects(build_dir / "lib/liblapwing.a"))
    assert left
    while reached := [each for each in left if each[1] & wanted]:
        wanted.update(*(needed for _, _, needed in reached))
        left = [each for each in left if each not in reached]
    assert [name for name, _, _ in left] == [], "move these to cli/, or see src/CMakeLists.txt"


def test_the_shared_library_lacks_functions_that_only_the_command_calls(build_dir):
    def functions(library):
        return set(subprocess.check_output(["nm", build_dir / "lib" / library], text=True).split())

    of_command = {"lw_recorder_start_launcher", "lw_page_init_html", "lw_parse_percent"}
    assert of_command <= functions("liblapwing.a")
    assert of_command.isdisjoint(functions("liblapwing.so"))
