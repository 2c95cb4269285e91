"""`make deb` gives a package that is complete, and holds nothing of the machine that built it."""

import json
import re
import shutil
import stat
from pathlib import Path

import pytest
from test_install import C_PROGRAM, SAMPLES_STACKS, check_program, check_stacks, run

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def package(source_dir, tmp_path_factory, yajl, require):
    require(shutil.which("dpkg-shlibdeps") and shutil.which("file"), "dpkg-dev and file")
    folder = tmp_path_factory.mktemp("deb")
    return Path(run("make", "-sC", source_dir, "deb", f"BUILD={folder}").strip())


@pytest.fixture(scope="module")
def usr(package):
    run("dpkg-deb", "--raw-extract", package, package.parent / "root")
    return package.parent / "root/usr"


def test_it_depends_on_what_it_links_and_no_more(package):
    depends = run("dpkg-deb", "--field", package, "Depends")
    expected = ["libc6", *["libdw1", "libelf1"] * SAMPLES_STACKS, "libyajl2", "zlib1g"]
    assert re.findall(r"(\S+) \(>= ", depends) == expected
    assert depends.count(",") == len(expected) - 1


def test_its_files_are_where_debian_looks(package, usr, prefix):
    library_dir = f"lib/{run('dpkg-architecture', '-qDEB_HOST_MULTIARCH').strip()}"
    expected = [
        f"{library_dir}/liblapwing.so.0",
        f"{library_dir}/pkgconfig/lapwing.pc",
        f"{library_dir}/cmake/lapwing/lapwing-config.cmake",
        "share/man/man1/lapwing.1.gz",
        "share/bash-completion/completions/lapwing",
        "share/zsh/vendor-completions/_lapwing",
        "share/fish/vendor_completions.d/lapwing.fish",
        "share/doc/lapwing/copyright",
        "share/doc/lapwing/docs/api.md",
        *(adapter.relative_to(prefix) for adapter in prefix.glob("libexec/lapwing/*")),
    ]
    assert [each for each in expected if not (usr / each).exists()] == []
    assert "ldconfig" in (usr.parent / "DEBIAN/postinst").read_text()
    entries = [line.split() for line in run("dpkg-deb", "--contents", package).splitlines()]
    assert {entry[1] for entry in entries} == {"root/root"}
    modes = {stat.S_IMODE(each.stat().st_mode) for each in usr.rglob("*")}
    assert modes == {0o644, 0o755}


def test_it_names_no_folder_of_the_build(package, usr, source_dir):
    folders = [source_dir, (source_dir / ".deps").resolve(), package.parent]
    # A checkout may have a path, such as /lapwing, that ends many a path of the package's own.
    named = re.compile(rb"(?<![\w}])(%s)/" % b"|".join(re.escape(bytes(each)) for each in folders))
    files = [each for each in usr.parent.rglob("*") if each.is_file()]
    assert [each for each in files if named.search(each.read_bytes())] == []
    for binary in [usr / "bin/lapwing", *filter(Path.is_file, usr.glob("libexec/lapwing/*"))]:
        assert not re.search("R(UN)?PATH", run("objdump", "-p", binary))


def test_it_profiles_a_program(usr):
    Path("main.c").write_text(C_PROGRAM)
    library_dir = next(usr.glob("lib/*"))
    link = [f"-L{library_dir}", f"-Wl,-rpath,{library_dir}", "-llapwing"]
    run("cc", "main.c", "-o", "program", f"-I{usr}/include", *link)
    check_program("program", usr, shared=True)
    check_stacks(usr / "bin/lapwing")


def test_it_benchmarks_a_model_with_the_runtime_of_the_active_environment(usr, source_dir, require):
    model, runtime = source_dir / ".deps/models/resnet50.onnx", source_dir / ".deps/onnxruntime"
    require(model.exists() and runtime.exists(), "ResNet-50 and ONNX Runtime (make deps)")
    command = usr / "bin/lapwing"
    run(command, "bench", "-o", "out", "--runs", "2", "--warmup", "0", model, CONDA_PREFIX=runtime)
    phases = json.loads(run(command, "report", "out", "--format", "json"))["phases"]
    assert {phase["name"]: phase["runs"] for phase in phases}["execute"] == 2
