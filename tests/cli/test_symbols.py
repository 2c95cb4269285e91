"""The unwinder names code from symbols and DWARF, and gives the lines that LLVM's reader does."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from test_install import run

SUBJECTS = Path(__file__).resolve().parents[1] / "symbols"
C_CHAIN = ("outer", "middle", "leaf")


class Answer(NamedTuple):
    extent: tuple[int, int]
    functions: tuple[str, ...]
    lines: tuple[tuple[str, int], ...]


@pytest.fixture(scope="module")
def ask(name_addresses):
    """ask(file, addresses) gives an Answer for each."""

    def answer(line):
        start, end, *places = line.split("\t")
        lines = zip(places[1::3], map(int, places[2::3]), strict=True)
        return Answer((int(start, 16), int(end, 16)), tuple(places[::3]), tuple(lines))

    def ask_all(file, addresses):
        text = "".join(f"{each:x}\n" for each in addresses)
        command = [name_addresses, file]
        output = subprocess.check_output(command, input=text, text=True, timeout=60)
        return [answer(line) for line in output.splitlines()]

    return ask_all


@pytest.fixture
def build(require):
    """build(compiler, subject, *flags) gives a program in the working folder."""

    def build_one(compiler, subject, *flags, output="program"):
        require(shutil.which(compiler), compiler)
        run(compiler, SUBJECTS / subject, "-o", output, *flags)
        return Path(output)

    return build_one


def functions_of(file):
    """{symbol: its addresses}"""
    rows = re.findall(r"^(\w+) (\w+) [tTwW] (.*)", run("nm", "-S", file), re.M)
    return {name: range(int(at, 16), int(at, 16) + int(size, 16)) for at, size, name in rows}


def code_of(file, pattern=""):
    functions = functions_of(file).items()
    return [at for name, addresses in functions if re.search(pattern, name) for at in addresses]


def chains(answers):
    return {each.functions for each in answers}


@pytest.fixture
def checked_chains(ask, require):
    """Each chain of functions in a program's code, whose lines must be those that LLVM gives."""
    require(shutil.which("llvm-symbolizer"), "llvm-symbolizer")

    def known(lines):
        return [(os.path.normpath(file), line) for file, line in lines if line]

    def check(file, pattern=""):
        addresses = code_of(file, pattern)
        answers = ask(file, addresses)
        command = ["llvm-symbolizer", "--output-style=JSON", "-e", file, *map(hex, addresses)]
        theirs = [
            known((place["FileName"], place["Line"]) for place in reversed(each["Symbol"]))
            for each in json.loads(run(*command))
        ]
        assert any(theirs)
        assert [known(each.lines) for each in answers] == theirs
        return chains(answers)

    return check


def assemble(text, *flags):
    Path("code.s").write_text(f".text\n{text}\n")
    run("cc", "-shared", "-nostdlib", "code.s", "-o", "code.so", *flags)
    return Path("code.so")


def function(name, binding="globl", size=4):
    text = f'.type "{name}", @function\n"{name}": .skip {size}, 0x90\n.size "{name}", {size}\n'
    return f'.{binding} "{name}"\n{text}'


@pytest.mark.parametrize(
    "command",
    [
        "gcc -gdwarf-4",
        "gcc -gdwarf-5 -gz",
        "gcc -g -flto",
        "gcc -g1 -no-pie",
        "gcc -g -gsplit-dwarf",
        "clang -gdwarf-4",
        "clang -gdwarf-5",
        "clang -gline-tables-only",
    ],
)
def test_c(build, ask, checked_chains, command):
    compiler, *flags = command.split()
    program = build(compiler, "subject.c", "-O2", *flags)
    # LLVM 14 misses the inlined calls in GCC's split DWARF.
    is_split = "-gsplit-dwarf" in flags
    found = chains(ask(program, code_of(program))) if is_split else checked_chains(program)
    assert found >= {C_CHAIN, ("leaf",), ("main",), ("_start",)}
    assert {name for chain in found for name in chain if "." in name} == set()


def test_a_program_of_two_compilers_with_discarded_code(build, ask):
    Path("other.c").write_text(
        "extern volatile unsigned sink;\n"
        f"void discarded(void) {{ {'sink++;' * 600} }}\n"
        "__attribute__((constructor)) void other(void) { sink = 2; }\n"
    )
    build("clang", "subject.c", "-O2", "-g", "-c", output="subject.o")
    flags = ["-g", "-O2", "-ffunction-sections", "-Wl,--gc-sections"]
    run("gcc", "other.c", "subject.o", "-o", "program", *flags)
    found = chains(ask("program", code_of("program")))
    assert found >= {C_CHAIN, ("other",)}
    assert not [chain for chain in found if "discarded" in chain]


@pytest.mark.parametrize("command", ["g++ -g", "g++ -gdwarf-4 -flto", "clang++ -g"])
def test_cxx_names_a_function_alike_inlined_and_apart(build, checked_chains, command):
    compiler, *flags = command.split()
    found = checked_chains(build(compiler, "subject.cpp", "-O2", *flags))
    inlined = {chain[1] for chain in found if chain[0] == "shapes::draw" and len(chain) > 1}
    inlined = {name for name in inlined if not name.startswith("keep<")}
    lambdas = {name for name in inlined if re.fullmatch(r"shapes::draw::.*::operator\(\)", name)}
    assert len(lambdas) == 2
    assert inlined - lambdas == {
        "shapes::Box<unsigned int>::area",
        "shapes::(anonymous namespace)::Hidden::operator<<",
        "shapes::local",
    }
    assert {(name,) for name in inlined} <= found


def test_cxx_keeps_its_namespace_where_dwarf_has_only_lines(build, checked_chains):
    found = checked_chains(build("clang++", "subject.cpp", "-O2", "-gline-tables-only"))
    assert ("shapes::draw", "local") in found


@pytest.mark.parametrize(
    ("flags", "method"),
    [([], r"<?subject::shapes::Square>?::mark"), (["-Csymbol-mangling-version=v0"], r"<.*>::mark")],
)
def test_rust(build, checked_chains, flags, method):
    program = build("rustc", "subject.rs", "-O", "-g", *flags)
    found = checked_chains(program, "7subject")
    (mark,) = {name for chain in found for name in chain if re.fullmatch(method, name)}
    starts = {chain[:2] for chain in found} | {chain[:1] for chain in found}
    assert starts >= {("subject::shapes::draw", mark), (mark,)}
    assert not [name for chain in found for name in chain if re.search(r"^_[RZ]|::h\w{16}", name)]


def test_the_names_of_symbols(ask):
    doubling = "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUV")
    names = {
        "work.constprop.0.isra.0": "work",
        "work.part.1.cold": "work",
        "work.lto_priv.0": "work",
        "work.llvm.123456": "work",
        "main._omp_fn.1": "main._omp_fn.1",
        "runtime.partial": "runtime.partial",
        "_Zebra": "_Zebra",
        "_ZN1a1bEi.cold": "a::b",
        "_ZN1a1fIiEET_S1_": "a::f<int>",
        "_ZNK1aclEv": "a::operator()",
        "_ZN1aD2Ev": "a::~a",
        "_ZN1a4nameB5cxx11Ev": "a::name",
        "_ZThn8_N1a1fEi": "non-virtual thunk to a::f",
        "_ZZNK1a1fEiENKUlPFviEE0_clES1_": "a::f::{lambda#2}::operator()",
        f"_ZN1altI1bI150{'c' * 150}EEEbv": "a::operator< <b<...>>",
        f"_ZZN1aI2000{'c' * 2000}E1fEvENKUlvE_clEv": "a<...>::f::{lambda#1}::operator()",
        f"_Z1fI1aIiE{doubling}Evv": "f<...>",
        "_ZN4core3ptr4read17h0123456789abcdefE.llvm.42": "core::ptr::read",
        "_ZN25_$LT$a..part..B$u20$C$GT$1f17h0123456789abcdefE": "<a::part::B C>::f",
        "_RNvNtCs1234_5crate6module4work": "crate::module::work",
    }
    library = assemble("".join(map(function, names)))
    starts = [functions_of(library)[symbol][0] for symbol in names]
    assert [each.functions[0] for each in ask(library, starts)] == list(names.values())


def test_the_public_alias_is_chosen(ask):
    aliases = {"__libc_take": "globl", "take": "weak", "t": "local", "take64": "weak"}
    text = "".join(f".{kind} {name}\n.set {name}, __GI_take\n" for name, kind in aliases.items())
    versioned = function("_old") + ".symver _old, old@V1\n"
    Path("versions").write_text("V1 { local: _old; };")
    library = assemble(
        function("__GI_take", "local") + text + versioned, "-g", "-Wl,--version-script=versions"
    )
    starts = [functions_of(library)[name][0] for name in ["take", "_old"]]
    assert chains(ask(library, starts)) == {("take",), ("old",)}


def test_code_with_no_symbol_is_not_given_its_neighbours(ask):
    library = assemble(
        '.file "code.s"\n'
        ".globl sized\n.type sized, @function\nsized: nop\nlabel: nop\n.size sized, 2\nnop\n"
        ".globl bare\nbare: nop\nnop\n" + function("hidden", "local", 1)
    )
    start = functions_of(library)["sized"][0]

    def names():
        return [each.functions[0] for each in ask(library, range(start - 1, start + 7))]

    assert names() == ["", "sized", "sized", "", "bare", "bare", "hidden", ""]
    extents = [each.extent for each in ask(library, [start + 1, start + 2, start + 4])]
    assert extents == [(start, start + 2), (0, 0), (start + 3, start + 5)]
    run("strip", library)
    assert names() == ["", "sized", "sized", "", "", "", "", ""]


@pytest.mark.parametrize("flags", [[], ["-fcf-protection", "-Wl,-z,ibtplt,-z,now"]])
def test_stubs_are_named_for_their_targets(build, ask, flags):
    program = build("gcc", "subject.c", "-O2", "-s", *flags)
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", run("objdump", "-d", program), re.M)
    assert {name for _, name in stubs} >= {"puts@plt", "__cxa_finalize@plt"}
    answers = ask(program, [int(address, 16) + 5 for address, _ in stubs])
    assert [each.functions[0] for each in answers] == [name for _, name in stubs]


def split_off(program, debug_file, link):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    run("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug_file}"] * link, program)


@pytest.mark.parametrize(
    ("build_id", "place"),
    [
        ("0xabcdef12", "root/.build-id/ab/cdef12.debug"),
        ("0xabcdef12", "program.debug"),
        ("none", ".debug/program"),
        ("none", "root{folder}/program.debug"),
    ],
)
def test_a_separate_debug_file_is_used_if_it_belongs(build, ask, monkeypatch, build_id, place):
    monkeypatch.setenv("LAPWING_DEBUG_PATH", f"/missing::{Path.cwd()}/root")
    place = place.format(folder=Path.cwd())
    program = build("gcc", "subject.c", "-O2", "-g", f"-Wl,--build-id={build_id}")
    addresses = code_of(program)
    whole = ask(program, addresses)
    assert C_CHAIN in chains(whole)
    split_off(program, place, link=".build-id" not in place)
    assert ask(program, addresses) == whole

    other = build("gcc", "subject.c", "-O2", "-g", "-Wl,--build-id=0xabcdef13", output="other")
    split_off(other, place, link=False)
    assert chains(ask(program, addresses)) == {("",)}
    Path(place).unlink()
    os.mkfifo(place)
    assert chains(ask(program, addresses)) == {("",)}


def test_what_dwz_has_moved_to_a_shared_file(build, ask, require):
    require(shutil.which("dwz"), "dwz")
    program = build("g++", "subject.cpp", "-O2", "-g")
    addresses = code_of(program)
    whole = ask(program, addresses)
    run("dwz", "-m", "shared.debug", program, shutil.copy(program, "twin"))
    assert b"Hidden" not in run("readelf", "-p.debug_str", program).encode()
    assert ask(program, addresses) == whole

    build("gcc", "subject.c", "-g", output="shared.debug")
    from_symbols = chains(ask(program, addresses))
    assert ("shapes::draw",) in from_symbols
    assert max(map(len, from_symbols)) == 1


def test_of_too_many_inlined_calls_the_first_and_the_last_are_kept(ask):
    inlined = "static inline __attribute__((always_inline)) void"
    calls = "".join(f"{inlined} f{n}(void) {{ f{n + 1}(); }}\n" for n in reversed(range(50)))
    last = f"volatile int sink; {inlined} f50(void) {{ sink = 1; }}"
    Path("deep.c").write_text(f"{last}\n{calls}int main(void) {{ f0(); }}")
    run("gcc", "-O2", "-g", "deep.c", "-o", "deep")
    deepest = max(chains(ask("deep", code_of("deep", "main"))), key=len)
    assert deepest == ("main", *(f"f{n}" for n in range(20, 51)))


def test_damaged_files(build, name_addresses):
    program = build("g++", "subject.cpp", "-O2", "-g")
    questions = "".join(f"{each:x}\n" for each in [*code_of(program)[::3], *range(0x1020, 0x1050)])
    whole, choices = program.read_bytes(), random.Random(1)
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(12):
            damaged[choices.randrange(whole.index(b"GCC: "), len(whole))] = choices.randrange(256)
        Path("damaged").write_bytes(damaged)
        command = [name_addresses, "damaged"]
        output = subprocess.check_output(command, input=questions.encode(), timeout=60)
        assert output.count(b"\n") >= questions.count("\n")
